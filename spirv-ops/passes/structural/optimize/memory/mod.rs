//! Taking local variables out of memory: scalar replacement, and promotion to SSA form.

mod debug;
mod locals;
mod privates;
mod promote;
mod split;

pub(super) use locals::is_plain_access;
pub(super) use privates::localize_privates;
pub(super) use promote::promote;
pub(super) use split::split;
