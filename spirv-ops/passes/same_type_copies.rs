//! Mending the ops that must change a type, after two types have become one.

use crate::{Error, Module, ir::NewOp, match_op, op, spec::Opcode};
use alloc::vec::Vec;

/// Makes each `OpBitcast` and `OpCopyLogical` between equal types an `OpCopyObject`.
pub(super) fn mend(module: &mut Module) -> Result<(), Error> {
    let mut copies = Vec::new();
    for op in module.ops() {
        let operand = match_op!(op {
            cast: op::Bitcast => cast.operand(),
            copy: op::CopyLogical => copy.operand(),
            _ => continue,
        });
        if let Some(ty) = op
            .result_type()
            .filter(|&ty| module.type_of(operand) == Some(ty))
        {
            let copy = NewOp::new(Opcode::CopyObject).typed(ty).operand(operand);
            copies.push((op.handle(), copy));
        }
    }
    let mut copies = copies.into_iter();
    copies.try_for_each(|(op, copy)| module.set_op(op, copy))
}
