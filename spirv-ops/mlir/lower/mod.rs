//! Ops to words, each as soon as it is parsed.

mod blocks;
mod body;
mod constants;
mod control;
mod decorations;
mod function;
mod lowerer;
mod module;
mod operands;
mod region;
mod scope;
mod symbols;
mod types;
mod words;

pub(super) use self::lowerer::Source;
pub(super) use self::module::{Lowered, lower};
