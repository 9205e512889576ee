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
    /// branches, reads as volatile, or nobody has described it.
    pub fn has_effects(&self) -> bool {
        let info = if self.opcode().is_ext_inst() {
            self.extended_info()
        } else {
            self.info()
        };
        info.is_none_or(|info| info.has_effects() || self.is_volatile())
    }

    /// Whether its memory operands or its image operands say that the access is volatile.
    pub fn is_volatile(&self) -> bool {
        let may_have_masks = self.info().is_some_and(|info| {
            let last = info.operands.last();
            // Masks come last, and most ops leave them out.
            last.is_some_and(|operand| matches!(operand.kind, OperandKind::Enum(_)))
        });
        may_have_masks && self.operands().any(says_volatile)
    }

    /// Whether it is an op of one of the extended sets that only carry debug information.
    pub fn is_debug_info(&self) -> bool {
        let set = self.import().and_then(|import| import.set);
        set.is_some_and(|set| set.debug)
    }
}

fn says_volatile(operand: Operand<'_>) -> bool {
    let (OperandKind::Enum(kind), &[mask]) = (operand.kind(), operand.words()) else {
        return false;
    };
    let volatile = match kind.info().name() {
        "MemoryAccess" => MemoryAccessBits::Volatile.get(),
        "ImageOperands" => ImageOperandsBits::VolatileTexel.get(),
        _ => 0,
    };
    mask & volatile != 0
}
