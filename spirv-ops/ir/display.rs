//! One op as a line of Khronos assembly, with ids as numbers.

use super::OpRef;
use crate::spec::{OperandKind, words::Decode};
use alloc::borrow::Cow;
use core::fmt;

impl fmt::Display for OpRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(result) = self.result() {
            write!(f, "{result} = ")?;
        }
        write!(f, "{}", self.opcode())?;
        let mut slots = self.slots();
        while let Some(slot) = slots.next() {
            let mut words = &self.words[slot.at..][..slot.len];
            match (slot.kind, slots.nested) {
                (OperandKind::Result, _) => {}
                (OperandKind::ResultType | OperandKind::Id(_), _) => write!(f, " %{}", words[0])?,
                (OperandKind::String, _) => write!(f, " {:?}", Cow::decode(&mut words))?,
                (OperandKind::Enum(kind), _) => f.write_str(" ").and_then(|()| kind.info().write_value(f, words[0]))?,
                (OperandKind::ExtInstruction | OperandKind::SpecOpcode, Some(op)) => write!(f, " {}", op.name)?,
                _ => words.iter().try_for_each(|word| write!(f, " {word}"))?,
            }
        }
        Ok(())
    }
}
