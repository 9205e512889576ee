//! Masks with parameters, read in place. The views' own accessors allocate, and loads are many.

use crate::{
    OpRef, Value,
    spec::{Enum, EnumKind, MaskKind, OperandKind},
};

/// Memory operands or image operands.
pub(super) struct Mask<'m, K> {
    pub bits: Enum<K>,
    /// The rest of the op, which starts with the parameters.
    rest: &'m [u32],
}

impl<'m, K: MaskKind> Mask<'m, K> {
    /// The op's first mask of this kind. Each operand before it must be one word.
    #[inline]
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let info = op.info()?;
        let operand = info.operands.iter().position(|it| is_kind::<K>(it.kind))?;
        Self::leading(op.words().get(1 + info.defines.words() + operand..)?)
    }

    fn leading(words: &'m [u32]) -> Option<Self> {
        let (&bits, rest) = words.split_first()?;
        Some(Self {
            bits: Enum::new(bits),
            rest,
        })
    }

    /// The mask that follows its parameters.
    pub fn next<Next: MaskKind>(&self) -> Option<Mask<'m, Next>> {
        let length: usize = self.parts().map(|(_, words)| words.len()).sum();
        Mask::leading(self.rest.get(length..)?)
    }

    /// Whether one of these bits is set.
    #[inline]
    pub fn has(&self, bits: Enum<K>) -> bool {
        self.bits.intersects(bits)
    }

    /// Each bit that is set, with the words of its parameters.
    pub fn parts(&self) -> impl Iterator<Item = (Enum<K>, &'m [u32])> + use<'m, K> {
        let parts = Enum::<K>::kind_info().split(self.bits.get(), self.rest);
        parts.map(|(bit, words)| (Enum::new(bit), words))
    }

    /// The first parameter of a bit, if that is set.
    pub fn literal(&self, bit: Enum<K>) -> Option<u32> {
        if !self.has(bit) {
            return None;
        }
        let (_, words) = self.parts().find(|(own, _)| *own == bit)?;
        words.first().copied()
    }

    /// Every parameter with its bit, for a mask whose parameters are all values.
    pub fn values(&self) -> impl Iterator<Item = (Enum<K>, Value)> + use<'m, K> {
        self.parts()
            .flat_map(|(bit, words)| words.iter().map(move |&id| (bit, Value(id))))
    }
}

/// Whether an operand is of this enum or mask.
#[inline]
pub(super) fn is_kind<K: EnumKind>(operand: OperandKind) -> bool {
    matches!(operand, OperandKind::Enum(kind) if kind.0 == K::INDEX)
}
