//! Building composites, taking them apart, and casting their bits.

use super::{
    Checked, Verifier, require,
    types::{Ty, class, is_continued},
};
use crate::{
    OpRef,
    spec::{Capability, Opcode},
};
use alloc::string::String;

const COMPOSITE: u32 = class::VECTOR
    | class::COOPERATIVE
    | class::MATRIX
    | class::ARRAY
    | class::RUNTIME_ARRAY
    | class::STRUCT;

impl Verifier<'_> {
    /// The type one level down. Only a struct needs the index.
    pub(super) fn constituent(&self, ty: &Ty, index: Option<u64>) -> Result<&Ty, String> {
        require!(
            ty.is(COMPOSITE),
            "there are more indexes than levels: {} is not a composite",
            self.show(ty)
        );
        if !ty.is_surely(class::STRUCT) {
            return Ok(self.inner(ty));
        }
        let Some(index) = index else {
            return Err(alloc::format!(
                "an index into {} must be an OpConstant",
                self.show(ty)
            ));
        };
        self.in_range(ty, index)?;
        Ok(self.member(ty, index as usize))
    }

    fn in_range(&self, ty: &Ty, index: u64) -> Checked {
        require!(
            ty.count.is_none_or(|count| index < count.into()),
            "index {index} is out of range for {}",
            self.show(ty)
        );
        Ok(())
    }

    fn indexed(&self, composite: u32, indexes: &[u32]) -> Result<&Ty, String> {
        require!(!indexes.is_empty(), "there must be at least one index");
        indexes
            .iter()
            .try_fold(self.type_of(composite), |ty, &index| {
                let inner = self.constituent(ty, Some(index.into()))?;
                self.in_range(ty, index.into()).map(|()| inner)
            })
    }

    pub(super) fn extract(&self, words: &[u32]) -> Checked {
        self.expect_type(
            "the result",
            self.type_of(words[1]),
            self.indexed(words[3], &words[4..])?,
            "the type that the indexes lead to",
        )
    }

    pub(super) fn insert(&self, words: &[u32]) -> Checked {
        let (object, wanted) = (words[3], self.indexed(words[4], &words[5..])?);
        self.expect_type(
            format_args!("object %{object}"),
            self.type_of(object),
            wanted,
            "the type that the indexes lead to",
        )
    }

    pub(super) fn construct(&self, op: OpRef) -> Checked {
        let (ty, parts) = (self.type_of(op.words()[1]), &op.words()[3..]);
        self.expect_class("the result", ty, COMPOSITE & !class::RUNTIME_ARRAY)?;
        let is_constant = op.opcode() != Opcode::CompositeConstruct;
        let mut count = 0u64;
        for (index, &id) in parts.iter().enumerate() {
            let mut part = self.type_of(id);
            // Vectors are spliced into a vector.
            if ty.is_surely(class::VECTOR) && !is_constant && part.is(class::VECTOR) {
                count = part
                    .count
                    .map_or(u64::MAX, |own| count.saturating_add(own.into()));
                part = self.inner(part);
            } else {
                count = count.saturating_add(1);
            }
            let wanted = if ty.is_surely(class::STRUCT) {
                self.member(ty, index)
            } else {
                self.inner(ty)
            };
            self.expect_type(
                format_args!("constituent %{id}"),
                part,
                wanted,
                "the type of its place",
            )?;
        }
        let wanted = if ty.is_surely(class::COOPERATIVE) {
            Some(1)
        } else {
            ty.count
        };
        if let Some(wanted) = wanted.filter(|_| count != u64::MAX && !is_continued(op)) {
            require!(
                count == wanted.into(),
                "{} takes {wanted} constituents, and is given {count}",
                self.show(ty)
            );
        }
        Ok(())
    }

    pub(super) fn shuffle(&self, words: &[u32]) -> Checked {
        let (ty, picks) = (self.type_of(words[1]), &words[5..]);
        require!(
            ty.has_count(Some(picks.len() as u32)),
            "{} components are picked for {}",
            picks.len(),
            self.show(ty)
        );
        let Some((first, second)) = self
            .type_of(words[3])
            .count
            .zip(self.type_of(words[4]).count)
        else {
            return Ok(());
        };
        let count = first.saturating_add(second);
        picks.iter().try_for_each(|&pick| {
            require!(
                pick < count || pick == u32::MAX,
                "component {pick} is out of range: the vectors have {count}"
            );
            Ok(())
        })
    }

    pub(super) fn copy_logical(&self, words: &[u32]) -> Checked {
        let (to, from) = (self.type_of(words[1]), self.type_of(words[3]));
        // A type that is continued, or that an unknown op declares, has no shape.
        if to.shape == 0
            || from.shape == 0
            || self.module.may_be_opaque()
            || self.declared.enables(Capability::LongCompositesINTEL)
        {
            return Ok(());
        }
        require!(
            to.id != from.id,
            "the result must have another type than the operand"
        );
        require!(
            to.shape == from.shape,
            "{} does not match {} member for member",
            self.show(to),
            self.show(from)
        );
        Ok(())
    }

    pub(super) fn bitcast(&self, words: &[u32]) -> Checked {
        let (to, from) = (self.type_of(words[1]), self.type_of(words[3]));
        let pointers = class::POINTER | class::POINTER_VECTOR;
        for (one, other) in [(to, from), (from, to)] {
            require!(
                !one.is_surely(pointers) || other.is(pointers | class::INTS),
                "a pointer cannot be cast to or from {}",
                self.show(other)
            );
        }
        let bits = |ty: &Ty| {
            ty.count
                .filter(|_| ty.width != 0)
                .map(|count| u64::from(count) * u64::from(ty.width))
        };
        if let Some((to, from)) = bits(to).zip(bits(from)) {
            require!(
                to == from,
                "the result has {to} bits, and the operand has {from}"
            );
        }
        Ok(())
    }
}
