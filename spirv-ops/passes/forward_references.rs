//! Mending the ops that must refer to something later, after a pass has moved or replaced that.

use crate::{
    Error, Module,
    ir::{IdTable, NewOp},
    op,
    spec::Opcode,
};
use alloc::vec::Vec;

/// Makes each `OpExtInstWithForwardRefsKHR` that refers to nothing later an `OpExtInst`.
pub(super) fn mend(module: &mut Module) -> Result<(), Error> {
    if !module
        .vce()
        .has_extension("SPV_KHR_relaxed_extended_instruction")
    {
        return Ok(());
    }
    let mut is_defined = IdTable::<bool>::new(module);
    let mut plain = Vec::new();
    for op in module.ops() {
        if let Some(it) = op.cast::<op::ExtInstWithForwardRefsKHR>()
            && it.arguments().all(|id| is_defined[id])
        {
            let new = NewOp::new(Opcode::ExtInst).typed(it.result_type());
            plain.push((
                op.handle(),
                new.operands(op.operands().map(|it| it.words())),
            ));
        }
        if let Some(id) = op.result() {
            is_defined[id] = true;
        }
    }
    let mut plain = plain.into_iter();
    plain.try_for_each(|(op, new)| module.set_op(op, new))
}
