//! Whether an op does more than give its result.

use super::{OpRef, Operand};
use crate::spec::{ImageOperandsBits, MemoryAccessBits, OpInfo, OperandKind};

include!(concat!(env!("OUT_DIR"), "/effects.rs"));

impl OpInfo {
    /// Whether such an op may do more than give its result. Any op does unless its definition says
    /// `effects = false`.
    pub fn has_effects(&self) -> bool {
        key_has_effects(self.key())
    }
}

impl OpRef<'_> {
    /// Whether it must stay even if nothing uses its result: it writes, synchronises, calls,
    /// branches, reads as volatile, makes memory visible, or nobody has described it.
    pub fn has_effects(&self) -> bool {
        let info = if self.opcode().is_ext_inst() {
            self.extended_info()
        } else {
            self.info()
        };
        // Later reads may rely on the visibility operation of an earlier one.
        let memory = MemoryAccessBits::Volatile | MemoryAccessBits::MakePointerVisible;
        let image = ImageOperandsBits::VolatileTexel | ImageOperandsBits::MakeTexelVisible;
        info.is_none_or(|info| info.has_effects() || self.has_access_bits(memory, image))
    }

    /// Whether its memory operands or its image operands say that the access is volatile.
    pub fn is_volatile(&self) -> bool {
        self.has_access_bits(MemoryAccessBits::Volatile, ImageOperandsBits::VolatileTexel)
    }

    fn has_access_bits(&self, memory: MemoryAccessBits, image: ImageOperandsBits) -> bool {
        let operands = self.info().map_or(&[][..], |info| info.operands);
        // Masks come last, and most ops leave them out.
        if !operands
            .last()
            .is_some_and(|it| matches!(it.kind, OperandKind::Enum(_)))
        {
            return false;
        }
        // Most that are there have none of the bits in any word, which is quicker to see.
        let ids = operands
            .iter()
            .take_while(|it| matches!(it.kind, OperandKind::Id(_)));
        let mut rest = self.operand_words().iter().skip(ids.count());
        rest.any(|word| word & (memory.get() | image.get()) != 0)
            && self.operands().any(|it| has_bits(it, memory, image))
    }

    /// Whether it is an op of one of the extended sets that only carry debug information.
    pub fn is_debug_info(&self) -> bool {
        let set = self.import().and_then(|import| import.set);
        set.is_some_and(|set| set.debug)
    }
}

fn has_bits(operand: Operand<'_>, memory: MemoryAccessBits, image: ImageOperandsBits) -> bool {
    let (OperandKind::Enum(kind), &[mask]) = (operand.kind(), operand.words()) else {
        return false;
    };
    let wanted = match kind.info().name() {
        "MemoryAccess" => memory.get(),
        "ImageOperands" => image.get(),
        _ => 0,
    };
    mask & wanted != 0
}
