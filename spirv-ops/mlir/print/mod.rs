//! Ops to text, one at a time.

mod aliases;
mod custom;
mod generic;
mod plan;
mod printer;
mod statement;

pub(super) use self::printer::{Opened, Printer, Sink};
pub(super) use self::statement::{Name, Statement, Successor, Value};
