//! Whole-module transforms. Each is a method of [`Module`](crate::Module): `canonicalize`, `strip_debug`,
//! `compact_ids` and `update_vce`. Running one a second time changes nothing.

mod canonicalize;
mod compact_ids;
mod interfaces;
mod strip_debug;
mod update_vce;

pub use crate::ir::IdMap;
