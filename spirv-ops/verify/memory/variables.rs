//! Variables in every environment: their storage classes, contents and initializers.
//!
//! Follows SPIR-V 3.3.8 "Memory Instructions", 2.16.1 "Universal Validation Rules".

use super::{
    common::{limits_pointers, module_has, need_variable_pointers, same},
    contents::Contents,
};
use crate::verify::prelude::*;
use StorageClass as C;

/// Whether memory of this class is never seen outside the shaders, so that it needs no bit pattern.
fn is_internal(class: StorageClass) -> bool {
    matches!(
        class,
        C::Workgroup
            | C::CrossWorkgroup
            | C::Private
            | C::Function
            | C::UniformConstant
            | C::RayPayloadKHR
            | C::IncomingRayPayloadKHR
            | C::HitAttributeKHR
            | C::CallableDataKHR
            | C::IncomingCallableDataKHR
            | C::TaskPayloadWorkgroupEXT
            | C::HitObjectAttributeNV
            | C::HitObjectAttributeEXT
            | C::NodePayloadAMDX
    )
}

/// The variable's data type, if that holds one of these things.
pub(super) fn holding<'c>(cx: &'c Context, variable: Variable, what: Holds) -> Option<Ty<'c>> {
    let data = variable
        .data_type
        .filter(|&data| cx.types().holds(data).intersects(what))?;
    Some(cx.ty(data))
}

family!(
    /// The start or the end of an object's lifetime.
    struct Lifetime { pointer: Value, size: u32 } of LifetimeStart, LifetimeStop
);

rules!(
    /// A variable has the storage class of its type, and is untyped exactly if its type is.
    #[rule(Types)]
    fn variable_matches_its_type(cx: &Context, variable: Variable) -> Outcome {
        let pointer = cx.ty(variable.pointer_type);
        ensure!(
            pointer
                .storage_class()
                .is_none_or(|class| class == variable.storage_class),
            "the storage class must be that of {pointer}"
        );
        let is_untyped = variable.op.opcode() == Opcode::UntypedVariableKHR;
        let wanted = if is_untyped { "an untyped" } else { "a typed" };
        ensure!(
            pointer.is_untyped_pointer() == is_untyped,
            "the result must be {wanted} pointer, but has {pointer}"
        );
        Ok(())
    }

    /// Exactly the variables in functions are of class Function, and no variable is Generic or
    /// PhysicalStorageBuffer.
    #[rule(Types)]
    fn variable_storage_class(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        if cx.is_in_function() {
            ensure!(
                class == C::Function,
                "a variable in a function must have the storage class Function"
            );
        } else {
            ensure!(
                class != C::Function,
                "a variable outside functions cannot have the storage class Function"
            );
        }
        ensure!(
            !matches!(class, C::Generic | C::PhysicalStorageBuffer),
            "a variable cannot have the storage class {class}"
        );
        Ok(())
    }

    /// An untyped variable in Function, Private or Workgroup memory names its data type.
    #[rule(Memory)]
    fn untyped_variable_has_data_type(_cx: &Context, variable: op::UntypedVariableKHR) -> Outcome {
        let class = variable.storage_class();
        ensure!(
            variable.data_type().is_some()
                || !matches!(class, C::Function | C::Private | C::Workgroup),
            "an untyped variable of class {class} needs a data type"
        );
        Ok(())
    }

    /// An initializer is a constant or a global variable of the variable's data type, and memory
    /// that the pipeline fills has none.
    #[rule(Types)]
    fn variable_initializer(cx: &Context, variable: Variable) -> Outcome {
        let Some(initializer) = variable.initializer else {
            return Ok(());
        };
        let source = cx.def(initializer).and_then(Variable::of);
        ensure!(
            cx.is_constant(initializer) || source.is_some_and(|it| it.storage_class != C::Function),
            "initializer {initializer} must be a constant or a global variable"
        );
        let found = cx.type_of(initializer);
        let wanted = variable.data_type.map_or(found, |data| cx.ty(data));
        ensure!(
            same(found, wanted),
            "initializer {initializer} must have the variable's type, {wanted}, but has {found}"
        );
        let class = variable.storage_class;
        ensure!(
            !matches!(
                class,
                C::Input
                    | C::TaskPayloadWorkgroupEXT
                    | C::HitObjectAttributeNV
                    | C::HitObjectAttributeEXT
            ),
            "a variable of class {class} cannot have an initializer"
        );
        Ok(())
    }

    /// Memory that the host or another stage sees holds no bools, built-ins aside.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-Input-07290"))]
    fn visible_variable_has_no_bool(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        let Some(data) = holding(cx, variable, Holds::BOOL) else {
            return Ok(());
        };
        let is_built_in = || {
            cx.decorations()
                .has(variable.result, DecorationKind::BuiltIn)
                || !Contents::of(cx, data).has_user_bool
        };
        ensure!(
            is_internal(class) || matches!(class, C::Input | C::Output) && is_built_in(),
            "a bool has no bit pattern, so a variable of class {class} cannot hold {data}"
        );
        Ok(())
    }

    /// With logical addressing, only Function and Private variables hold pointers, and only
    /// variable pointers.
    #[rule(Memory, when(limits_pointers))]
    fn variable_holds_pointer(cx: &Context, variable: Variable) -> Outcome {
        let Some(data) = holding(cx, variable, Holds::LOGICAL_POINTER) else {
            return Ok(());
        };
        let holds = cx.types().holds(data.id());
        let classes = [
            Contents::of(cx, data).fixed_pointer,
            holds
                .intersects(Holds::BUFFER_POINTER)
                .then_some(C::StorageBuffer),
            holds
                .intersects(Holds::WORKGROUP_POINTER)
                .then_some(C::Workgroup),
        ];
        for class in classes.into_iter().flatten() {
            need_variable_pointers(cx, class, "a stored pointer")?;
        }
        let class = variable.storage_class;
        ensure!(
            matches!(class, C::Function | C::Private),
            "a variable of class {class} cannot hold a logical pointer"
        );
        Ok(())
    }

    /// Only Function and Private variables hold cooperative matrices.
    #[rule(Memory, when(|cx| module_has(cx, Holds::COOPERATIVE_MATRIX)))]
    fn cooperative_matrix_variable(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        ensure!(
            matches!(class, C::Function | C::Private)
                || holding(cx, variable, Holds::COOPERATIVE_MATRIX).is_none(),
            "a variable of class {class} cannot hold a cooperative matrix"
        );
        Ok(())
    }

    /// A lifetime is that of typed memory, and has a size only with capability Addresses.
    #[rule(Memory)]
    fn lifetime_is_typed(cx: &Context, lifetime: Lifetime) -> Outcome {
        let ty = cx.type_of(lifetime.pointer);
        ensure!(
            !ty.is_untyped_pointer(),
            "the pointer must be typed, but has {ty}"
        );
        ensure!(
            lifetime.size == 0 || cx.has(Capability::Addresses),
            "a size other than 0 needs capability Addresses"
        );
        Ok(())
    }

    /// A tile attachment is a 2D sampled or storage image, with a set and a binding and no
    /// Component.
    #[rule(
        Memory,
        vuid(
            "VUID-StandaloneSpirv-OpTypeImage-10693",
            "VUID-StandaloneSpirv-OpTypeImage-10694",
            "VUID-StandaloneSpirv-TileAttachmentQCOM-10695",
            "VUID-StandaloneSpirv-TileAttachmentQCOM-10696"
        )
    )]
    fn tile_attachment_variable(cx: &Context, variable: Variable) -> Outcome {
        if variable.storage_class != C::TileAttachmentQCOM {
            return Ok(());
        }
        let image = variable
            .data_type
            .and_then(|data| cx.ty(data).cast::<op::TypeImage>());
        let has = |kind| cx.decorations().has(variable.result, kind);
        let (problem, vuid) = if image.is_some_and(|it| it.dim() != Dim::Dim2D) {
            (
                "must be a 2D image",
                "VUID-StandaloneSpirv-OpTypeImage-10693",
            )
        } else if image.is_some_and(|it| it.sampled() == 0) {
            (
                "must have Sampled 1 or 2",
                "VUID-StandaloneSpirv-OpTypeImage-10694",
            )
        } else if !has(DecorationKind::DescriptorSet) || !has(DecorationKind::Binding) {
            (
                "needs DescriptorSet and Binding",
                "VUID-StandaloneSpirv-TileAttachmentQCOM-10695",
            )
        } else if has(DecorationKind::Component) {
            (
                "cannot have a Component",
                "VUID-StandaloneSpirv-TileAttachmentQCOM-10696",
            )
        } else {
            return Ok(());
        };
        Err(finding!("a tile attachment {problem}").vuid(vuid))
    }
);
