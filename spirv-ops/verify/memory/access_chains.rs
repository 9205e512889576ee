//! Access chains and the lengths of runtime arrays.
//!
//! Follows SPIR-V 3.3.8 "Memory Instructions"; SPV_KHR_untyped_pointers.

use super::{
    common::{class_of, has_variable_pointers, limits_pointers, operands_of, same, variable_data},
    contents::Contents,
};
use crate::verify::prelude::*;
use StorageClass as C;

/// A chain that first steps over whole objects.
#[derive(Clone)]
struct Stepping<'c> {
    chain: Chain<'c>,
    element: Value,
    class: StorageClass,
}

impl<'c> Subject<'c> for Stepping<'c> {
    const OPS: Ops = ops![
        PtrAccessChain,
        UntypedPtrAccessChainKHR,
        UntypedInBoundsPtrAccessChainKHR
    ];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(chain) = Chain::of(op)
            && let Some((element, class)) = chain.element.zip(class_of(cx, chain.base))
        {
            visit(Self {
                chain,
                element,
                class,
            });
        }
    }
}

family!(
    /// An untyped access chain.
    struct UntypedChain { base_type: Type, base: Value } of UntypedAccessChainKHR,
    UntypedInBoundsAccessChainKHR, UntypedPtrAccessChainKHR, UntypedInBoundsPtrAccessChainKHR
);

/// The question for the length of a struct's runtime array.
#[derive(Clone, Copy)]
struct Length<'c> {
    pointer: Value,
    /// Absent if a typed op has an untyped pointer.
    structure: Option<Ty<'c>>,
    member: u32,
    is_untyped: bool,
}

impl<'c> Subject<'c> for Length<'c> {
    const OPS: Ops = ops![ArrayLength, UntypedArrayLengthKHR];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        visit(match_op!(op {
            it: op::ArrayLength => Self {
                pointer: it.structure(),
                structure: cx.pointee_of(it.structure()),
                member: it.array_member(),
                is_untyped: false,
            },
            it: op::UntypedArrayLengthKHR => Self {
                pointer: it.pointer(),
                structure: Some(cx.ty(it.structure())),
                member: it.array_member(),
                is_untyped: true,
            },
            _ => return,
        }));
    }
}

/// Whether a value is a chain from a buffer address through a struct into a row-major matrix.
fn enters_row_major(cx: &Context, pointer: Value) -> bool {
    let is_address = class_of(cx, pointer) == Some(C::PhysicalStorageBuffer);
    let Some(chain) = cx.def(pointer).filter(|_| is_address).and_then(Chain::of) else {
        return false;
    };
    let mut is_row_major = false;
    for (ty, index) in chain.path(cx).zip(chain.indexes.clone()) {
        if ty.is_matrix() {
            return is_row_major;
        }
        if let Some(member) = cx.integer(index).filter(|_| ty.is_struct()) {
            is_row_major =
                cx.decorations()
                    .member_has(ty.id(), member as u32, DecorationKind::RowMajor);
        }
    }
    false
}

#[cold]
fn bad_index(cx: &Context, ty: Ty, index: Value) -> RawFinding {
    match Integer::of(cx.module, index) {
        _ if !ty.is_struct() => finding!("index {index} goes into {ty}, which is no composite"),
        Some(number) => finding!("index {} is out of range for {ty}", number.signed()),
        None => finding!("index {index} selects a member of {ty}, so it must be an OpConstant"),
    }
}

rules!(
    /// The indexes of an access chain lead through composites to the pointee of its result.
    #[rule(Types)]
    fn chain_leads_to_result(cx: &Context, chain: Chain) -> Outcome {
        let Some(result) = chain.op.result_type().map(|ty| cx.ty(ty)) else {
            return Ok(());
        };
        let is_untyped = chain.base_type.is_some();
        let wanted = if is_untyped { "an untyped" } else { "a typed" };
        ensure!(
            result.is_untyped_pointer() == is_untyped,
            "the result must be {wanted} pointer, but has {result}"
        );
        let Some(mut ty) = chain.start(cx) else {
            return Err(finding!("base {} must be a typed pointer", chain.base));
        };
        for index in chain.indexes {
            if !ty.is_known() {
                return Ok(());
            }
            ty = cx
                .indexed(ty, index)
                .ok_or_else(|| bad_index(cx, ty, index))?;
        }
        let pointee = result.inner_id().map_or(ty, |id| cx.ty(id));
        ensure!(
            same(pointee, ty),
            "the pointee of the result must be the type that the indexes lead to, {ty}, \
             but is {pointee}"
        );
        Ok(())
    }

    /// An access chain has no more indexes than the limit, and no negative one if it is logical.
    #[rule(Memory)]
    fn chain_index_range(cx: &Context, chain: Chain) -> Outcome {
        let limit = cx.options.limits.max_access_chain_indexes;
        let count = chain.indexes.clone().count();
        ensure!(
            count <= limit as usize,
            "the chain has {count} indexes, and the limit is {limit}"
        );
        if !limits_pointers(cx) || cx.type_of(chain.base).logical_class().is_none() {
            return Ok(());
        }
        for index in chain.indexes.filter(|&index| cx.type_of(index).is_signed()) {
            let number = Integer::of(cx.module, index).map_or(0, Integer::signed);
            ensure!(
                number >= 0,
                "index {index} is {number}, but a logical pointer has no negative indexes"
            );
        }
        Ok(())
    }

    /// The base type of an untyped chain is no pointer, and neither makes nor reinterprets an
    /// array of blocks.
    #[rule(Memory)]
    fn untyped_chain_base_type(cx: &Context, chain: UntypedChain) -> Outcome {
        let base_type = cx.ty(chain.base_type);
        ensure!(
            !base_type.is_pointer(),
            "the base type cannot be a pointer, but is {base_type}"
        );
        let Some(data) = variable_data(cx, cx.pointer(chain.base).original()) else {
            return Ok(());
        };
        let is_block_array = |ty: Ty| ty.is_array() && Contents::of(cx, ty).has_block;
        ensure!(
            data == base_type || !is_block_array(data) && !is_block_array(base_type),
            "an array of blocks cannot be reinterpreted, but the variable holds {data} and the \
             base type is {base_type}"
        );
        Ok(())
    }

    /// A pointer to a block cannot step to another block.
    #[rule(Memory)]
    fn element_of_block_is_zero(cx: &Context, it: Stepping) -> Outcome {
        let Stepping { chain, element, .. } = it;
        ensure!(
            cx.integer(element).is_none_or(|number| number == 0)
                || !chain.start(cx).is_some_and(|ty| cx.is_block(ty)),
            "element {element} must be 0, since the base points at a block"
        );
        Ok(())
    }

    /// A pointer that steps through explicitly laid out memory has an ArrayStride on its type.
    #[rule(Memory, shader)]
    fn stepping_pointer_has_stride(cx: &Context, it: Stepping) -> Outcome {
        let is_laid_out = match it.class {
            C::Uniform | C::StorageBuffer | C::PhysicalStorageBuffer | C::PushConstant => true,
            C::Workgroup => cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            _ => false,
        };
        let ty = cx.type_of(it.chain.base);
        let has = |kind| cx.decorations().has(ty.id(), kind);
        ensure!(
            !is_laid_out
                || has(DecorationKind::ArrayStride)
                || has(DecorationKind::ArrayStrideIdEXT),
            "the type of the base, {ty}, needs an ArrayStride"
        );
        Ok(())
    }

    /// In Vulkan, only buffer addresses and variable pointers step over objects.
    #[rule(
        Memory,
        vulkan(
            "VUID-StandaloneSpirv-Base-07650",
            "VUID-StandaloneSpirv-Base-07651",
            "VUID-StandaloneSpirv-Base-07652"
        )
    )]
    fn vulkan_stepping_pointer(cx: &Context, it: Stepping) -> Outcome {
        let class = it.class;
        let vuid = match class {
            _ if it.chain.base_type.is_some() || has_variable_pointers(cx, class) => return Ok(()),
            C::PhysicalStorageBuffer => return Ok(()),
            C::Workgroup => "VUID-StandaloneSpirv-Base-07651",
            C::StorageBuffer => "VUID-StandaloneSpirv-Base-07652",
            _ => "VUID-StandaloneSpirv-Base-07650",
        };
        Err(
            finding!("the base points into {class}, for which the module has no variable pointers")
                .vuid(vuid),
        )
    }

    /// In Vulkan, a buffer address inside a row-major matrix is only loaded or stored through.
    #[rule(
        Memory,
        vulkan("VUID-StandaloneSpirv-PhysicalStorageBuffer64-04709"),
        pedantic,
        when(|cx| cx.addressing() == AddressingModel::PhysicalStorageBuffer64),
        among(Ops::Where(|info| info.section == Section::Function)),
        taking(Class::POINTER)
    )]
    fn row_major_address_use(cx: &Context, op: OpRef) -> Outcome {
        if matches!(op.opcode(), Opcode::Load | Opcode::Store) {
            let stored = op.cast::<op::Store>().map(|store| store.object());
            ensure!(stored.is_none_or(|it| !enters_row_major(cx, it)));
        } else {
            ensure!(!operands_of(op, Role::Value).any(|it| enters_row_major(cx, it)));
        }
        Ok(())
    }

    /// A raw access chain points at a scalar or a vector in a buffer.
    #[rule(Memory)]
    fn raw_chain_result(cx: &Context, chain: op::RawAccessChainNV) -> Outcome {
        let result = cx.ty(chain.result_type());
        ensure!(matches!(
            result.storage_class(),
            Some(C::StorageBuffer | C::PhysicalStorageBuffer | C::Uniform)
        ));
        ensure!(
            result
                .pointee()
                .is_some_and(|it| !it.is(Class::ARRAY | Class::MATRIX | Class::STRUCT))
        );
        Ok(())
    }

    /// A raw access chain has one kind of robustness at most, and none for a buffer address.
    #[rule(Memory)]
    fn raw_chain_robustness(cx: &Context, chain: op::RawAccessChainNV) -> Outcome {
        let operands = chain.raw_access_chain_operands().unwrap_or_default();
        let per_element = operands.contains(RawAccessChainOperands::RobustnessPerElementNV);
        let per_component = operands.contains(RawAccessChainOperands::RobustnessPerComponentNV);
        let is_address = class_of(cx, chain.result()) == Some(C::PhysicalStorageBuffer);
        ensure!(
            !(per_element && per_component),
            "robustness is per element or per component, not both"
        );
        ensure!(
            !is_address || !(per_element || per_component),
            "a buffer address has no bounds to be robust in"
        );
        ensure!(
            !per_element || cx.integer(chain.byte_stride()) != Some(0),
            "robustness per element needs a stride that is not 0"
        );
        Ok(())
    }

    /// An array length is that of a runtime array which is the last member of a struct.
    #[rule(Types)]
    fn length_of_last_member(cx: &Context, length: Length) -> Outcome {
        let Length {
            pointer, member, ..
        } = length;
        let Some(structure) = length.structure else {
            return Err(finding!("{pointer} must be a typed pointer"));
        };
        ensure!(
            !length.is_untyped || cx.type_of(pointer).is_untyped_pointer(),
            "{pointer} must be an untyped pointer"
        );
        ensure!(
            structure.is_struct(),
            "the structure must be a struct, but is {structure}"
        );
        ensure!(
            structure.count() == member.checked_add(1),
            "member {member} is not the last of {structure}"
        );
        ensure!(
            structure
                .member(member)
                .is_some_and(|it| it.is_runtime_array()),
            "member {member} of {structure} must be a runtime array"
        );
        Ok(())
    }

    /// In Vulkan, the length of an array in a uniform buffer cannot be asked.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpArrayLength-11805"))]
    fn length_in_uniform_buffer(cx: &Context, length: Length) -> Outcome {
        let is_block = length
            .structure
            .is_some_and(|it| cx.decorations().has(it.id(), DecorationKind::Block));
        ensure!(!is_block || class_of(cx, length.pointer) != Some(C::Uniform));
        Ok(())
    }
);
