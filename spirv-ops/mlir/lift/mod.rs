//! A module to ops, each handed to the printer at once.
//!
//! Every choice prefers what MLIR accepts, and falls back on an addition only to keep what has
//! meaning. Aliases must come before the module, so all types and constants are lifted first.

mod blocks;
mod body;
mod constants;
mod control;
mod declarations;
mod function;
mod globals;
mod inline;
mod labels;
mod layout;
mod lifter;
mod locals;
mod module;
mod operands;
mod steps;
mod survey;
mod symbols;
mod types;

pub(super) use self::module::write_module;
