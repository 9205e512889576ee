//! Type declarations, and what else a module declares once.
//!
//! Follows SPIR-V 3.3.2 "Debug Instructions", 3.3.6 "Type-Declaration Instructions"; Vulkan,
//! "Standalone SPIR-V Validation".

use crate::verify::prelude::*;
use hashbrown::HashMap;

family!(
    /// An op that says something of one member of a struct.
    struct OfMember { structure_type: Type, member: u32 }
        of MemberName, MemberDecorate, MemberDecorateString, MemberDecorateIdEXT
);

family!(
    struct Array { element_type: Type } of TypeArray, TypeRuntimeArray
);

/// For each type that repeats an earlier one, that earlier one.
struct RepeatedTypes(HashMap<Type, Type>);

impl Fact for RepeatedTypes {
    fn new(cx: &Context) -> Self {
        let may_repeat = Class::POINTER | Class::ARRAYS | Class::STRUCT;
        let mut first_of = HashMap::new();
        let mut repeats = HashMap::new();
        for ty in cx.types().iter().filter(|ty| !ty.is(may_repeat)) {
            let Some(op) = ty.op() else { continue };
            let operands: Vec<_> = op.operands().map(|operand| operand.words()).collect();
            let first = *first_of.entry((op.opcode(), operands)).or_insert(ty.id());
            if first != ty.id() {
                repeats.insert(ty.id(), first);
            }
        }
        Self(repeats)
    }
}

rules!(
    /// A type that is no aggregate and no pointer is declared only once.
    #[rule(
        Types,
        among(Ops::Where(|info| info.is(Trait::Type))),
        when(|cx| !cx.has_extension("SPV_VALIDATOR_ignore_type_decl_unique"))
    )]
    fn type_is_unique(cx: &Context, op: OpRef) -> Outcome {
        let repeats = cx.fact::<RepeatedTypes>();
        match op.result().and_then(|id| repeats.0.get(&Type(id.0))) {
            Some(first) => Err(finding!("this type is already declared as {first}")),
            None => Ok(()),
        }
    }

    /// An integer has at least one bit.
    #[rule(Types)]
    fn int_width(_: &Context, int: op::TypeInt) -> Outcome {
        // Which other widths a module may use is a matter of its capabilities.
        ensure!(int.width() != 0);
        Ok(())
    }

    /// The signedness of an integer is 0 or 1, and always 0 in a kernel.
    #[rule(Types)]
    fn int_signedness(cx: &Context, int: op::TypeInt) -> Outcome {
        ensure!(int.signedness() <= 1, "signedness must be 0 or 1");
        let is_kernel = cx.has(Capability::Kernel);
        ensure!(
            int.signedness() == 0 || !is_kernel,
            "integers have no signedness in a kernel"
        );
        Ok(())
    }

    /// A float has a width that its encoding has: 16, 32 or 64 bits for IEEE floats.
    #[rule(Types)]
    fn float_width(_: &Context, float: op::TypeFloat) -> Outcome {
        let width = float.width();
        let Some(encoding) = float.floating_point_encoding() else {
            ensure!(
                matches!(width, 16 | 32 | 64),
                "an IEEE float cannot have {width} bits"
            );
            return Ok(());
        };
        ensure!(
            encoding.width().is_none_or(|own| own == width),
            "a float in the encoding {encoding} cannot have {width} bits"
        );
        Ok(())
    }

    /// A vector has at least one component.
    #[rule(Types, vuid("VUID-StandaloneSpirv-None-12295"))]
    fn vector_length(_: &Context, vector: op::TypeVector) -> Outcome {
        // Which other lengths a module may use is a matter of its capabilities.
        ensure!(vector.component_count() != 0);
        Ok(())
    }

    /// A length that an id gives is at least 1, and so is its default.
    #[rule(Types, on(Opcode::TypeArray, Opcode::TypeVectorIdEXT))]
    fn length_is_positive(cx: &Context, op: OpRef) -> Outcome {
        let length = match_op!(op {
            array: op::TypeArray => array.length(),
            vector: op::TypeVectorIdEXT => vector.component_count(),
            _ => return Ok(()),
        });
        let value = Integer::of(cx.module, length).map(Integer::to::<u128>);
        ensure!(
            value.is_none_or(|it| it.is_some_and(|it| it != 0)),
            "the length must be at least 1"
        );
        Ok(())
    }

    /// In Vulkan, a runtime array is not the element of an array.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"))]
    fn runtime_array_is_outermost(cx: &Context, array: Array) -> Outcome {
        ensure!(cx.ty(array.element_type).opcode() != Opcode::TypeRuntimeArray);
        Ok(())
    }

    /// In Vulkan, a runtime array in a struct is the last member of a Block or a BufferBlock.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"))]
    fn runtime_array_ends_block(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let ty = cx.ty(structure.result());
        let is_runtime_array = |member| cx.ty(member).opcode() == Opcode::TypeRuntimeArray;
        let Some(index) = ty.member_ids().position(is_runtime_array) else {
            return Ok(());
        };
        let is_last = ty.count() == Some(index as u32 + 1);
        ensure!(
            is_last,
            "member {index} is a runtime array, and so must be the last"
        );
        let has = |kind| cx.decorations().has(ty.id(), kind);
        ensure!(
            has(DecorationKind::Block) || has(DecorationKind::BufferBlock),
            "a struct that ends in a runtime array must be a Block or a BufferBlock"
        );
        Ok(())
    }

    /// In Vulkan, a struct holds no image, sampler or other opaque type.
    #[rule(
        Types,
        vulkan("VUID-StandaloneSpirv-None-04667", "VUID-StandaloneSpirv-DescriptorHeapEXT-11482"),
        when(|cx| !cx.options.before_hlsl_legalization)
    )]
    fn struct_is_transparent(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let has_heaps = cx.has(Capability::DescriptorHeapEXT);
        let is_bindless = cx.has(Capability::BindlessTextureNV);
        let is_allowed = |ty: Ty| match ty.opcode() {
            Opcode::TypeImage | Opcode::TypeSampler => has_heaps || is_bindless,
            Opcode::TypeSampledImage => is_bindless,
            Opcode::TypeAccelerationStructureKHR | Opcode::TypeBufferEXT => has_heaps,
            Opcode::TypeTensorARM | Opcode::TypeTensorLayoutNV | Opcode::TypeTensorViewNV => true,
            _ => !ty.is(Class::RAY_QUERY | Class::OPAQUE),
        };
        for member in structure
            .members()
            .map(|member| cx.types().under_arrays(member))
        {
            if !is_allowed(member) {
                let vuid = has_heaps.then_some("VUID-StandaloneSpirv-DescriptorHeapEXT-11482");
                return Err(finding!("a struct cannot hold {member}").vuid(vuid));
            }
        }
        Ok(())
    }

    /// A pointer to a function type needs the capability FunctionPointersINTEL.
    #[rule(Types, when(|cx| !cx.has(Capability::FunctionPointersINTEL)))]
    fn pointee_is_no_function(cx: &Context, pointer: op::TypePointer) -> Outcome {
        ensure!(!cx.ty(pointer.pointee()).is(Class::FUNCTION));
        Ok(())
    }

    /// A forward pointer has the storage class of its pointer type, which points at a struct.
    #[rule(Types)]
    fn forward_pointer_matches(cx: &Context, forward: op::TypeForwardPointer) -> Outcome {
        let pointer = cx.ty(forward.pointer_type());
        let is_same_class = pointer.storage_class() == Some(forward.storage_class());
        ensure!(is_same_class, "the storage class must be that of {pointer}");
        let is_to_struct = pointer.pointee().is_some_and(|pointee| pointee.is_struct());
        ensure!(is_to_struct, "{pointer} must point at a struct");
        Ok(())
    }

    /// In Vulkan, a forward pointer has the storage class PhysicalStorageBuffer.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeForwardPointer-04711"))]
    fn forward_pointer_is_physical(_: &Context, forward: op::TypeForwardPointer) -> Outcome {
        ensure!(forward.storage_class() == StorageClass::PhysicalStorageBuffer);
        Ok(())
    }

    /// A member that is named or decorated is a member of a struct.
    #[rule(Types)]
    fn member_exists(cx: &Context, described: OfMember) -> Outcome {
        has_member(cx, described.structure_type, described.member)
    }

    /// A member that a group decorates is a member of a struct.
    #[rule(Types)]
    fn group_member_exists(cx: &Context, group: op::GroupMemberDecorate) -> Outcome {
        let mut targets = group.targets();
        targets.try_for_each(|(structure, member)| has_member(cx, structure, member))
    }

    /// OpSamplerImageAddressingModeNV is given once, with 32 or 64 bits.
    #[rule(Layout)]
    fn image_addressing_mode(_: &Context, mode: op::SamplerImageAddressingModeNV) -> Outcome {
        ensure!(
            matches!(mode.bit_width(), 32 | 64),
            "the width must be 32 or 64 bits"
        );
        let is_repeated = mode
            .previous()
            .is_some_and(|op| op.opcode() == mode.opcode());
        ensure!(!is_repeated, "a module has only one {}", mode.opcode());
        Ok(())
    }

    /// A module with the capability BindlessTextureNV has an OpSamplerImageAddressingModeNV.
    #[rule(Layout, when(|cx| cx.has(Capability::BindlessTextureNV)))]
    fn bindless_has_addressing_mode(cx: &Context, _: op::MemoryModel) -> Outcome {
        let mut globals = cx.module.globals();
        ensure!(globals.any(|op| op.opcode() == Opcode::SamplerImageAddressingModeNV));
        Ok(())
    }

    /// OpSourceContinued follows an OpSource or another OpSourceContinued.
    #[rule(Layout)]
    fn continued_source_has_start(_: &Context, continued: op::SourceContinued) -> Outcome {
        let previous = continued.previous().map(|op| op.opcode());
        ensure!(matches!(
            previous,
            Some(Opcode::Source | Opcode::SourceContinued)
        ));
        Ok(())
    }
);

fn has_member(cx: &Context, structure: Type, member: u32) -> Outcome {
    let ty = cx.ty(structure);
    ensure!(ty.is_struct(), "{structure} has no members: it is {ty}");
    ensure!(
        ty.count().is_none_or(|count| member < count),
        "{ty} has no member {member}"
    );
    Ok(())
}
