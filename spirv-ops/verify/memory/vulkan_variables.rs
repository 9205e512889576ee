//! What Vulkan adds for storage classes and variables.
//!
//! Follows Vulkan, "Standalone SPIR-V Validation".

use super::{
    common::{descriptor_of, is_bindable},
    contents::Contents,
    variables::holding,
};
use crate::verify::prelude::*;
use StorageClass as C;

const VULKAN_CLASSES: &[StorageClass] = &[
    C::Function,
    C::Input,
    C::Output,
    C::Uniform,
    C::UniformConstant,
    C::StorageBuffer,
    C::Private,
    C::Workgroup,
    C::PushConstant,
    C::Image,
    C::PhysicalStorageBuffer,
    C::RayPayloadKHR,
    C::IncomingRayPayloadKHR,
    C::HitAttributeKHR,
    C::CallableDataKHR,
    C::IncomingCallableDataKHR,
    C::ShaderRecordBufferKHR,
    C::TaskPayloadWorkgroupEXT,
    C::HitObjectAttributeNV,
    C::HitObjectAttributeEXT,
    C::TileImageEXT,
    C::NodePayloadAMDX,
    C::TileAttachmentQCOM,
];

family!(
    /// The declaration of a pointer type.
    struct PointerType { storage_class: StorageClass } of TypePointer, TypeUntypedPointerKHR
);

/// A variable outside functions whose data type is known. Locals are many, and need few rules.
#[derive(Clone, Copy)]
struct Global<'c> {
    variable: Variable<'c>,
    class: StorageClass,
    data: Ty<'c>,
}

impl<'c> Subject<'c> for Global<'c> {
    const OPS: Ops = ops![Variable, UntypedVariableKHR];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(variable) = Variable::of(op)
            && variable.storage_class != C::Function
            && let Some(data) = variable
                .data_type
                .map(|data| cx.ty(data))
                .filter(Ty::is_known)
        {
            visit(Self {
                variable,
                class: variable.storage_class,
                data,
            });
        }
    }
}

fn has_explicit_layout(class: StorageClass) -> bool {
    matches!(
        class,
        C::StorageBuffer
            | C::PhysicalStorageBuffer
            | C::Uniform
            | C::PushConstant
            | C::ShaderRecordBufferKHR
    )
}

/// What the direct members of each struct are like. Many variables may share one wide struct.
struct Members(IdTable<MemberSummary>);

#[derive(Clone, Copy, Default)]
struct MemberSummary {
    has_runtime_array: bool,
    has_invariant: bool,
}

impl Fact for Members {
    fn new(cx: &Context) -> Self {
        let mut table = IdTable::new(cx.module);
        for ty in cx.types().iter().filter(Ty::is_struct) {
            let mut decorations = cx.decorations().with_members(ty.id());
            let summary = MemberSummary {
                has_runtime_array: ty.member_ids().any(|id| cx.ty(id).is_runtime_array()),
                has_invariant: decorations.any(|it| it.kind == DecorationKind::Invariant),
            };
            table[ty.id()] = summary;
        }
        Self(table)
    }
}

fn members_of(cx: &Context, ty: Ty) -> MemberSummary {
    cx.fact::<Members>().0[ty.id()]
}

rules!(
    /// Vulkan has only some of the storage classes.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-None-04643"))]
    fn vulkan_storage_class(_cx: &Context, pointer: PointerType) -> Outcome {
        let class = pointer.storage_class;
        ensure!(
            VULKAN_CLASSES.contains(&class) || class.info().is_none(),
            "Vulkan has no storage class {class}"
        );
        Ok(())
    }

    /// In Vulkan, an untyped pointer points into memory with an explicit layout or a descriptor
    /// heap.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpTypeUntypedPointerKHR-11417"))]
    fn vulkan_untyped_pointer(cx: &Context, pointer: op::TypeUntypedPointerKHR) -> Outcome {
        let class = pointer.storage_class();
        let needed = match class {
            C::StorageBuffer | C::PhysicalStorageBuffer | C::Uniform | C::PushConstant => {
                return Ok(());
            }
            C::Workgroup => Capability::WorkgroupMemoryExplicitLayoutKHR,
            C::UniformConstant | C::Image => Capability::DescriptorHeapEXT,
            _ => return Err(finding!("Vulkan has no untyped pointers into {class}")),
        };
        ensure!(
            cx.has(needed),
            "an untyped pointer into {class} needs capability {needed}"
        );
        Ok(())
    }

    /// In Vulkan, only Output, Private, Function and Workgroup variables have initializers.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpVariable-04651"))]
    fn vulkan_initializer_class(_cx: &Context, global: Global) -> Outcome {
        let class = global.class;
        ensure!(
            global.variable.initializer.is_none()
                || matches!(class, C::Output | C::Private | C::Workgroup),
            "a variable of class {class} cannot have an initializer in Vulkan"
        );
        Ok(())
    }

    /// In Vulkan, the initializer of a Workgroup variable is OpConstantNull.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpVariable-04734"))]
    fn workgroup_initializer_is_null(cx: &Context, global: Global) -> Outcome {
        let initializer = global.variable.initializer.and_then(|it| cx.def(it));
        ensure!(
            global.class != C::Workgroup
                || initializer.is_none_or(|it| it.opcode() == Opcode::ConstantNull)
        );
        Ok(())
    }

    /// In Vulkan, only a descriptor heap is an untyped variable without a data type.
    #[rule(
        Memory,
        vulkan(
            "VUID-StandaloneSpirv-OpUntypedVariableKHR-11167",
            "VUID-StandaloneSpirv-OpUntypedVariableKHR-11347"
        )
    )]
    fn vulkan_untyped_variable(cx: &Context, variable: op::UntypedVariableKHR) -> Outcome {
        let vuid = match variable.storage_class() {
            _ if variable.data_type().is_some() => return Ok(()),
            // These need one in every environment.
            C::Function | C::Private | C::Workgroup => return Ok(()),
            C::UniformConstant => "VUID-StandaloneSpirv-OpUntypedVariableKHR-11347",
            _ => "VUID-StandaloneSpirv-OpUntypedVariableKHR-11167",
        };
        let built_in = cx
            .decorations()
            .literal(variable.result(), DecorationKind::BuiltIn);
        let is_heap = matches!(
            built_in.map(BuiltIn::new),
            Some(BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT)
        );
        if is_heap && variable.storage_class() == C::UniformConstant {
            return Ok(());
        }
        Err(finding!("an untyped variable that is no descriptor heap needs a data type").vuid(vuid))
    }

    /// In Vulkan, push constants are a struct.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-PushConstant-06808"))]
    fn push_constant_is_struct(_cx: &Context, global: Global) -> Outcome {
        let data = global.data;
        ensure!(
            global.class != C::PushConstant || data.is_struct(),
            "push constants must be a struct, but are {data}"
        );
        Ok(())
    }

    /// In Vulkan, a Uniform or StorageBuffer variable is a struct or an array of structs.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Uniform-06807"))]
    fn buffer_is_struct(_cx: &Context, global: Global) -> Outcome {
        let Global { class, data, .. } = global;
        ensure!(
            !matches!(class, C::Uniform | C::StorageBuffer) || descriptor_of(data).is_struct(),
            "a variable of class {class} must be a struct or an array of structs, but is {data}"
        );
        Ok(())
    }

    /// In Vulkan, a UniformConstant variable is an image, a sampler, a tensor or an acceleration
    /// structure, or an array of them.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-UniformConstant-04655"))]
    fn uniform_constant_is_handle(_cx: &Context, global: Global) -> Outcome {
        if global.class != C::UniformConstant {
            return Ok(());
        }
        let ty = descriptor_of(global.data);
        ensure!(
            is_bindable(ty) || !ty.is_known(),
            "a UniformConstant variable must hold images, samplers, tensors or acceleration \
             structures, but holds {ty}"
        );
        Ok(())
    }

    /// In Vulkan, only inputs and outputs are Invariant.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Invariant-04677"))]
    fn invariant_is_input_or_output(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        if matches!(class, C::Input | C::Output) {
            return Ok(());
        }
        let structure = variable
            .data_type
            .map(|data| cx.ty(data))
            .filter(Ty::is_struct);
        ensure!(
            !cx.decorations()
                .has(variable.result, DecorationKind::Invariant)
                && structure.is_none_or(|it| !members_of(cx, it).has_invariant),
            "a variable of class {class} and its members cannot be Invariant"
        );
        Ok(())
    }

    /// In Vulkan, a runtime array is an array of descriptors or a member of a buffer's block.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"))]
    fn runtime_array_variable(cx: &Context, variable: Variable) -> Outcome {
        let Some(data) = holding(cx, variable, Holds::RUNTIME_ARRAY) else {
            return Ok(());
        };
        let class = variable.storage_class;
        if data.opcode() == Opcode::TypeRuntimeArray {
            ensure!(
                matches!(class, C::StorageBuffer | C::Uniform | C::UniformConstant),
                "a variable of class {class} cannot be a runtime array"
            );
            ensure!(
                cx.has(Capability::RuntimeDescriptorArray),
                "a runtime array of descriptors needs capability RuntimeDescriptorArray"
            );
        } else if members_of(cx, data).has_runtime_array {
            let is_block = cx.decorations().has(data.id(), DecorationKind::Block);
            ensure!(
                class == C::Uniform || class == C::StorageBuffer && is_block,
                "{data} holds a runtime array, so it must be the block of a buffer"
            );
        }
        Ok(())
    }

    /// In Vulkan, vectors of more than four components stay out of the interfaces between stages.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Type-12297"))]
    fn long_vector_variable(cx: &Context, global: Global) -> Outcome {
        let Global { class, data, .. } = global;
        if class == C::Private {
            return Ok(());
        }
        if !cx.has(Capability::LongVectorEXT) {
            ensure!(
                !cx.holds(data, Holds::COOPERATIVE_VECTOR),
                "a variable of class {class} cannot hold a cooperative vector"
            );
        } else if class != C::Workgroup && !has_explicit_layout(class) {
            ensure!(
                !Contents::of(cx, data).has_long_vector,
                "a variable of class {class} cannot hold a vector of more than four components"
            );
        }
        Ok(())
    }

    /// In Vulkan, memory with an explicit layout holds no vector whose length can be specialized.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Function-12294"))]
    fn specialized_vector_variable(cx: &Context, global: Global) -> Outcome {
        let Global { class, data, .. } = global;
        if !cx.holds(data, Holds::COOPERATIVE_VECTOR) || !cx.has(Capability::LongVectorEXT) {
            return Ok(());
        }
        let is_shared_block =
            class == C::Workgroup && cx.decorations().has(data.id(), DecorationKind::Block);
        let is_laid_out = has_explicit_layout(class) || is_shared_block;
        ensure!(!is_laid_out || !Contents::of(cx, data).has_specialized_vector);
        Ok(())
    }

    /// In Vulkan, only the outermost array of a buffer or a handle has a length that can be
    /// specialized.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Function-04681"), pedantic)]
    fn specialized_array_variable(cx: &Context, global: Global) -> Outcome {
        let Global { class, data, .. } = global;
        let is_exempt = match class {
            C::Workgroup => !cx.decorations().has(data.id(), DecorationKind::Block),
            // A stage may add a level of arrays to its interface.
            C::Private | C::Input | C::Output => true,
            _ => false,
        };
        let inner = descriptor_of(data);
        ensure!(
            is_exempt || !cx.holds(inner, Holds::SPECIALIZED_ARRAY),
            "{inner} holds an array whose length can be specialized, which {class} does not allow"
        );
        Ok(())
    }
);
