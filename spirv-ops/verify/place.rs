//! The places that the `types` rows of the op definitions speak of: an operand's type, or a part
//! of it.

use super::context::Context;
use crate::{
    Id, OpRef,
    analysis::{Part, Ty},
};
use alloc::{format, string::String};

#[derive(Clone, Copy)]
pub(super) struct Place {
    name: &'static str,
    /// Where the operand is in the instruction.
    pub word: usize,
    /// Whether every later word is another such operand.
    pub repeats: bool,
    part: Part,
}

/// The result's type. A type declaration stands for itself.
pub(super) const RESULT: Place = operand("the result", 1);

pub(super) const fn operand(name: &'static str, word: usize) -> Place {
    Place {
        name,
        word,
        repeats: false,
        part: Part::Whole,
    }
}

/// The generated rows are written with these.
#[allow(dead_code, reason = "the definitions choose which parts are used")]
impl Place {
    pub const fn each(self) -> Self {
        Self {
            repeats: true,
            ..self
        }
    }

    const fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }

    pub const fn pointee(self) -> Self {
        self.part(Part::Pointee)
    }

    pub const fn component(self) -> Self {
        self.part(Part::Component)
    }

    pub const fn column(self) -> Self {
        self.part(Part::Column)
    }

    pub const fn element(self) -> Self {
        self.part(Part::Element)
    }

    pub const fn image(self) -> Self {
        self.part(Part::Image)
    }

    pub const fn sampled(self) -> Self {
        self.part(Part::Sampled)
    }

    pub const fn texel(self) -> Self {
        self.part(Part::Texel)
    }

    pub const fn member0(self) -> Self {
        self.part(Part::Member(0))
    }

    pub const fn member1(self) -> Self {
        self.part(Part::Member(1))
    }
}

impl Place {
    /// The ids at this place: none if the operand is absent, and several if it repeats.
    #[inline]
    pub fn ids<'m>(&self, op: OpRef<'m>) -> impl Iterator<Item = Id> + use<'m> {
        let rest = op.words().get(self.word..).unwrap_or_default();
        let count = if self.repeats {
            rest.len()
        } else {
            rest.len().min(1)
        };
        rest[..count].iter().copied().map(Id::new)
    }

    /// The type at this place, given the operand. A type without such a part gives none.
    #[inline]
    pub fn ty<'c, 'm>(&self, cx: &'c Context<'m>, id: Id) -> Option<&'c Ty<'m>> {
        let whole = cx.type_ref(id);
        let ty = match self.part {
            Part::Whole => whole,
            part => cx.type_ref(part.of(whole)?.id()),
        };
        ty.is_known().then_some(ty)
    }

    /// Such as `the pointee of pointer %7`.
    #[cold]
    pub fn describe(&self, id: Id) -> String {
        let whole = match self.name {
            name if name == RESULT.name => name.into(),
            name => format!("{name} {id}"),
        };
        let part = match self.part {
            Part::Whole | Part::Texel => return whole,
            Part::Member(index) => return format!("member {index} of {whole}"),
            Part::Pointee => "the pointee",
            Part::Component => "a component",
            Part::Column => "a column",
            Part::Element => "an element",
            Part::Image => "the image",
            Part::Sampled => "the sampled type",
        };
        format!("{part} of {whole}")
    }
}
