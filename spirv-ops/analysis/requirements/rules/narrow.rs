//! 8- and 16-bit numbers. A shader that only stores, moves and converts them needs the capability
//! of each storage class, and one that does more needs that of the type.

use crate::{
    OpRef, Type, Value,
    analysis::{
        Class, Holds, Ty, Variable,
        requirements::{
            context::{Context, Rule},
            facts::NARROW,
            need::{Requirement, needs},
            tables,
        },
    },
    match_op, op,
    spec::{Capability, Capability as C, DecorationKind, Opcode, Role, StorageClass, Trait},
};

/// One kind of narrow number.
struct Number {
    holds: Holds,
    is_byte: bool,
    /// The capability to compute with it, alone.
    capability: &'static [Capability; 1],
    computing: &'static str,
    variable: &'static str,
}

const NUMBERS: [Number; 3] = [
    Number {
        holds: Holds::INT8,
        is_byte: true,
        capability: &[C::Int8],
        computing: "computing with 8-bit integers",
        variable: "a variable of 8-bit integers",
    },
    Number {
        holds: Holds::INT16,
        is_byte: false,
        capability: &[C::Int16],
        computing: "computing with 16-bit integers",
        variable: "a variable of 16-bit integers",
    },
    Number {
        holds: Holds::HALF,
        is_byte: false,
        capability: &[C::Float16],
        computing: "computing with 16-bit floats",
        variable: "a variable of 16-bit floats",
    },
];

fn numbers(holds: Holds) -> impl Iterator<Item = &'static Number> {
    NUMBERS
        .iter()
        .filter(move |number| holds.intersects(number.holds))
}

/// The narrow numbers of the module that may have needs. The verifier asks nothing of one that can
/// be computed with.
fn restricted(cx: &Context) -> Holds {
    let held = numbers(cx.facts.types().held_anywhere() & NARROW);
    held.filter(|number| !cx.is_verified_with(number.capability[0]))
        .filter(|_| cx.is_deducing() || cx.is_shader())
        .fold(Holds::empty(), |all, number| all | number.holds)
}

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    let is_restricted = restricted(cx) != Holds::empty();
    let has_untyped = cx
        .facts
        .types()
        .held_anywhere()
        .intersects(Holds::UNTYPED_POINTER);
    Some(match opcode {
        Opcode::CopyMemorySized if cx.is_shader() => sized_copy,
        _ if !is_restricted => return None,
        Opcode::Variable | Opcode::UntypedVariableKHR => variable,
        Opcode::CopyMemory => copy,
        Opcode::TypePointer if cx.is_deducing() => physical_pointer,
        Opcode::Load | Opcode::Store if cx.is_deducing() && has_untyped => untyped_access,
        _ => return None,
    })
}

/// What lets a storage class hold 8-bit data, or else 16-bit data.
fn storage(class: StorageClass, is_byte: bool) -> Option<Requirement> {
    use StorageClass as S;
    Some(match (class, is_byte) {
        (S::StorageBuffer | S::PhysicalStorageBuffer, true) => {
            needs("8-bit data in a storage buffer").any_of(&[C::StorageBuffer8BitAccess])
        }
        (S::StorageBuffer | S::PhysicalStorageBuffer, false) => {
            needs("16-bit data in a storage buffer").any_of(&[C::StorageBuffer16BitAccess])
        }
        (S::Uniform, true) => {
            needs("8-bit data in a uniform buffer").any_of(&[C::UniformAndStorageBuffer8BitAccess])
        }
        (S::Uniform, false) => needs("16-bit data in a uniform buffer")
            .any_of(&[C::UniformAndStorageBuffer16BitAccess]),
        (S::PushConstant, true) => {
            needs("8-bit data in push constants").any_of(&[C::StoragePushConstant8])
        }
        (S::PushConstant, false) => {
            needs("16-bit data in push constants").any_of(&[C::StoragePushConstant16])
        }
        (S::Workgroup, true) => needs("8-bit data in a workgroup block")
            .any_of(&[C::WorkgroupMemoryExplicitLayout8BitAccessKHR]),
        (S::Workgroup, false) => needs("16-bit data in a workgroup block")
            .any_of(&[C::WorkgroupMemoryExplicitLayout16BitAccessKHR]),
        (S::Input | S::Output, false) => {
            needs("a 16-bit input or output").any_of(&[C::StorageInputOutput16])
        }
        _ => return None,
    })
}

fn variable<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(variable) = Variable::of(op) else {
        return;
    };
    let Some(declared_type) = variable.data_type else {
        return;
    };
    let held = cx.facts.types().holds(declared_type);
    // A variable that holds a pointer stands for what that points into.
    let mut class = variable.storage_class;
    let mut data = cx.facts.types().get(declared_type);
    if let (Some(inner_class), Some(pointee)) = (data.storage_class(), data.pointee()) {
        class = inner_class;
        data = pointee;
    }
    for number in numbers(cx.facts.narrow_reach(declared_type) & restricted(cx)) {
        let of_type = needs(number.variable).any_of(number.capability);
        if !cx.is_shader() {
            // A kernel has no storage capabilities, and may keep halves in buffers.
            if number.holds != Holds::HALF && held.intersects(number.holds) {
                cx.add(op, of_type.deduced_only());
            }
            continue;
        }
        let is_only_reached = !held.intersects(number.holds) && data.id() == declared_type;
        let of_class =
            class_of_data(cx, class, data.id(), number).and_then(|it| storage(it, number.is_byte));
        let requirement = match of_class {
            Some(_) if is_only_reached && cx.is_deducing() => of_type,
            Some(of_class) => of_class,
            None => of_type,
        };
        cx.add(op, requirement);
    }
}

/// The storage class whose capability counts, if one does.
fn class_of_data(
    cx: &Context,
    class: StorageClass,
    data: Type,
    number: &Number,
) -> Option<StorageClass> {
    match class {
        // The extension gives buffer blocks no 8-bit data, but spirv-val does.
        StorageClass::Uniform if number.is_byte && cx.is_deducing() => Some(class),
        StorageClass::Uniform if cx.facts.is_block_with(data, DecorationKind::BufferBlock) => {
            Some(StorageClass::StorageBuffer)
        }
        StorageClass::Workgroup if cx.is_deducing() => {
            let is_laid_out = cx.facts.is_block_with(data, DecorationKind::Block);
            is_laid_out.then_some(class)
        }
        _ => Some(class),
    }
}

fn add_storage<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>, class: StorageClass, data: Type) {
    for number in numbers(cx.facts.types().holds(data)) {
        if let Some(requirement) = storage(class, number.is_byte) {
            cx.add(op, requirement.deduced_only());
        }
    }
}

/// Physical buffers have no variable.
fn physical_pointer<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(pointer) = op.cast::<op::TypePointer>()
        && pointer.storage_class() == StorageClass::PhysicalStorageBuffer
    {
        add_storage(cx, op, pointer.storage_class(), pointer.pointee());
    }
}

/// With an untyped pointer, only the access tells what is stored.
fn untyped_access<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let (pointer, data) = match_op!(op {
        load: op::Load => (load.pointer(), load.result_type()),
        store: op::Store => (store.pointer(), cx.type_of(store.object()).id()),
        _ => return,
    });
    let pointer = cx.type_of(pointer);
    if let Some(class) = pointer.storage_class()
        && pointer.is_untyped_pointer()
        && cx.is_shader()
    {
        add_storage(cx, op, class, data);
    }
}

fn copy<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(copy) = op.cast::<op::CopyMemory>() else {
        return;
    };
    let pointees = [copy.target(), copy.source()].map(|it| cx.type_of(it).pointee());
    let Some(data) = pointees.into_iter().flatten().find(|it| !it.is_pointer()) else {
        return;
    };
    for number in numbers(cx.facts.narrow_reach(data.id()) & restricted(cx)) {
        if cx.is_shader() || number.holds != Holds::HALF {
            cx.add(
                op,
                needs("copying narrow numbers").any_of(number.capability),
            );
        }
    }
}

/// A copy that is no whole number of words moves 8 or 16 bits at a time.
fn sized_copy<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(copy) = op.cast::<op::CopyMemorySized>() else {
        return;
    };
    let Some(size) = cx.facts.constant(copy.size()).filter(|size| size % 4 != 0) else {
        return;
    };
    let is_byte = size % 2 != 0;
    if cx.is_verified_with(C::Int8) || !is_byte && cx.is_verified_with(C::Int16) {
        return;
    }
    let classes = [copy.target(), copy.source()].map(|it| cx.type_of(it).storage_class());
    for class in classes.into_iter().flatten() {
        let halves = needs("copying 16 bits at a time");
        let requirement = match class {
            _ if is_byte => {
                storage(class, true).unwrap_or(needs("copying single bytes").any_of(&[C::Int8]))
            }
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                halves.any_of(&[C::StorageBuffer16BitAccess, C::StorageBuffer8BitAccess])
            }
            StorageClass::Uniform => halves.any_of(&[
                C::UniformAndStorageBuffer16BitAccess,
                C::UniformAndStorageBuffer8BitAccess,
            ]),
            StorageClass::PushConstant => {
                halves.any_of(&[C::StoragePushConstant16, C::StoragePushConstant8])
            }
            _ => storage(class, false).unwrap_or(halves.any_of(&[C::Int16, C::Int8])),
        };
        cx.add(op, requirement);
    }
}

/// Watches every op, until each kind of narrow number has been computed with.
pub(in crate::analysis::requirements) struct NarrowValues {
    unused: Holds,
}

impl NarrowValues {
    pub fn new(cx: &Context) -> Self {
        Self {
            unused: restricted(cx),
        }
    }

    #[inline]
    pub fn visit<'m>(&mut self, cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
        if self.unused == Holds::empty() {
            return;
        }
        for number in numbers(computed(cx, op) & self.unused) {
            let others = numbers(self.unused).filter(|it| it.holds != number.holds);
            self.unused = others.fold(Holds::empty(), |all, it| all | it.holds);
            cx.add(op, needs(number.computing).any_of(number.capability));
        }
    }
}

/// The narrow numbers that the op does more with than their storage capabilities allow.
fn computed(cx: &Context, op: OpRef) -> Holds {
    let is_shader = cx.is_shader();
    // spirv-val counts a name or debug information as a use, but not a decoration.
    let is_decoration = matches!(op.opcode(), Opcode::Decorate | Opcode::DecorateId);
    let is_advisory = op.import().is_some_and(|import| import.is_advisory());
    if op.is(Trait::Type) || is_decoration || !is_shader && is_advisory {
        return Holds::empty();
    }
    let is_move = is_shader && tables::is_storage_only(op.opcode());
    let narrow_in = |ty: Ty| {
        if ty.is_pointer() || is_move && !ty.is(Class::STRUCT | Class::ARRAYS) {
            Holds::empty()
        } else if is_shader {
            cx.facts.narrow_reach(ty.id())
        } else {
            cx.facts.types().holds(ty.id())
        }
    };
    let mut computed = Holds::empty();
    op.for_each_id(|at, role| {
        if role == Role::Value || is_shader && role != Role::Type {
            computed |= narrow_in(cx.type_of(Value(op.words()[at])));
        }
    });
    match op
        .result_type()
        .filter(|_| cx.is_deducing() || makes_number(op))
    {
        Some(made) => computed | narrow_in(cx.facts.types().get(made)),
        None => computed,
    }
}

/// Whether the verifier counts the op's result, even if nothing uses it.
fn makes_number(op: OpRef) -> bool {
    op.is(Trait::Constant)
        || matches!(
            op.opcode(),
            Opcode::Undef
                | Opcode::Load
                | Opcode::CompositeConstruct
                | Opcode::Bitcast
                | Opcode::ConvertFToS
                | Opcode::ConvertFToU
                | Opcode::ConvertSToF
                | Opcode::ConvertUToF
        )
}
