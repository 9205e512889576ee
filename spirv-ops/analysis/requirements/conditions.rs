//! The facts that `when` and `unless` can ask about in op definitions. The generator turns each key
//! into a call of the method of that name.

use super::facts::{Facts, has_two_masks};
use crate::{
    Id, OpRef, Value,
    analysis::{Applied, Holds, Ty},
    op,
    spec::{
        AccessQualifier, AddressingModel, DecorationKind, Dim, ExecutionModel, FPEncoding,
        ImageFormat, MemoryModel, Opcode, StorageClass, Trait, walk::Context,
    },
};

/// Whether the fact applies, and has one of the values.
pub(crate) fn is<T: PartialEq>(fact: Option<T>, values: &[T]) -> bool {
    fact.is_some_and(|fact| values.contains(&fact))
}

/// The op that a condition is asked of, with the keys under `op` and `module`.
#[derive(Clone, Copy)]
pub(crate) struct Asked<'a, 'm> {
    pub facts: &'a Facts<'a, 'm>,
    pub op: OpRef<'m>,
    /// Whether the row is that of a scope, and the scope that of a memory access.
    pub is_memory_scope: bool,
}

fn flag(is_set: bool) -> Option<u32> {
    Some(is_set.into())
}

impl<'a, 'm> Asked<'a, 'm> {
    /// The operand that starts at this word.
    pub fn operand(self, place: usize) -> Operand<'a, 'm> {
        Operand {
            facts: self.facts,
            word: self.op.words().get(place).copied(),
        }
    }

    pub fn non_uniform(self) -> Option<u32> {
        flag(self.facts.is_non_uniform(self.op.result()?))
    }

    pub fn non_semantic(self) -> Option<u32> {
        flag(self.facts.module.import(self.op.result()?.0)?.non_semantic)
    }

    pub fn accessed(self) -> Option<u32> {
        let member = Applied::of(self.op).and_then(|applied| applied.member);
        flag(self.facts.is_accessed(Id(self.operand(1).word?), member))
    }

    pub fn same_labels(self) -> Option<u32> {
        flag(self.operand(2).word == self.operand(3).word)
    }

    pub fn two_masks(self) -> Option<u32> {
        flag(has_two_masks(self.op))
    }

    pub fn memory_scope(self) -> Option<u32> {
        flag(self.is_memory_scope)
    }

    pub fn derived_workgroup_argument(self) -> Option<u32> {
        flag(
            self.op
                .cast()
                .is_some_and(|call| self.facts.passes_part_of_workgroup(call)),
        )
    }

    pub fn mixes_variables(self) -> Option<u32> {
        flag(self.facts.mixes_variables(self.op))
    }

    pub fn addressing(self) -> Option<AddressingModel> {
        Some(self.facts.models()?.0)
    }

    pub fn model(self) -> Option<MemoryModel> {
        Some(self.facts.models()?.1)
    }

    /// The execution model that all entry points share.
    pub fn stage(self) -> Option<ExecutionModel> {
        match self.facts.entry_points().models() {
            &[only] => Some(only),
            _ => None,
        }
    }

    pub fn entry_points(self) -> Option<u32> {
        flag(!self.facts.entry_points().all().is_empty())
    }
}

/// An operand that may be absent, with the keys under its name.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a, 'm> {
    facts: &'a Facts<'a, 'm>,
    word: Option<u32>,
}

impl<'m> Operand<'_, 'm> {
    pub fn literal(self) -> Option<u32> {
        self.word
    }

    pub fn literal_bits(self, bits: u32) -> bool {
        self.word.is_some_and(|word| word & bits != 0)
    }

    pub fn value(self) -> Option<u32> {
        self.facts.constant(Value(self.word?))
    }

    pub fn bits(self, bits: u32) -> bool {
        self.value().is_some_and(|value| value & bits != 0)
    }

    pub fn constant(self) -> Option<u32> {
        flag(self.op()?.is(Trait::Constant))
    }

    pub fn op(self) -> Option<Opcode> {
        Some(self.facts.module.def(self.word?)?.opcode())
    }

    fn own_type(self) -> Option<Ty<'m>> {
        Some(self.facts.type_or_type_of(Id(self.word?))).filter(Ty::is_known)
    }

    /// What a typed pointer points at; any other type is itself.
    fn target(self) -> Option<Ty<'m>> {
        let ty = self.own_type()?;
        Some(ty.pointee().unwrap_or(ty))
    }

    /// What is one level down in the target, unless that is a struct or has no parts.
    fn scalar(self) -> Option<Ty<'m>> {
        let target = self.target()?;
        Some(
            target
                .inner_id()
                .map_or(target, |id| self.facts.types().get(id)),
        )
    }

    fn under_arrays(self) -> Option<Ty<'m>> {
        Some(self.facts.types().under_arrays(self.target()?.id()))
    }

    fn image(self) -> Option<op::TypeImage<'m>> {
        self.under_arrays()?.image()
    }

    pub fn r#type(self) -> Option<Opcode> {
        Some(self.own_type()?.opcode())
    }

    pub fn int(self) -> Option<u32> {
        self.scalar().filter(Ty::is_int)?.width()
    }

    pub fn float(self) -> Option<u32> {
        self.scalar()
            .filter(|it| it.is_float() && it.encoding().is_none())?
            .width()
    }

    pub fn encoding(self) -> Option<FPEncoding> {
        self.scalar().filter(Ty::is_float)?.encoding()
    }

    pub fn count(self) -> Option<u32> {
        let vector = self.own_type()?.cast::<op::TypeVector>();
        Some(vector.map_or(1, |it| it.component_count()))
    }

    pub fn class(self) -> Option<StorageClass> {
        self.own_type()?.storage_class()
    }

    /// Of an `OpSampledImage`, it is asked of the image.
    pub fn loaded_from(self) -> Option<StorageClass> {
        let source = |value| self.facts.def(self.facts.pointer(value).original());
        let mut op = source(Value(self.word?))?;
        if let Some(joined) = op.cast::<op::SampledImage>() {
            op = source(joined.image())?;
        }
        let pointer = op.cast::<op::Load>()?.pointer();
        self.facts.type_of(pointer).storage_class()
    }

    pub fn pointee(self) -> Option<Opcode> {
        Some(self.target()?.opcode())
    }

    pub fn element(self) -> Option<Opcode> {
        Some(self.under_arrays()?.opcode())
    }

    pub fn holds(self, wanted: Holds) -> bool {
        self.target()
            .is_some_and(|ty| self.facts.types().holds(ty.id()).intersects(wanted))
    }

    pub fn decorated(self, kind: DecorationKind) -> bool {
        self.target()
            .is_some_and(|ty| self.facts.is_block_with(ty.id(), kind))
    }

    pub fn dim(self) -> Option<Dim> {
        Some(self.image()?.dim())
    }

    pub fn arrayed(self) -> Option<u32> {
        Some(self.image()?.arrayed())
    }

    pub fn multisampled(self) -> Option<u32> {
        Some(self.image()?.ms())
    }

    pub fn sampled(self) -> Option<u32> {
        Some(self.image()?.sampled())
    }

    pub fn format(self) -> Option<ImageFormat> {
        Some(self.image()?.image_format())
    }

    pub fn access(self) -> Option<AccessQualifier> {
        self.image()?.access_qualifier()
    }
}
