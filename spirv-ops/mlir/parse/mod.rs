//! Text to ops, one at a time. The parser knows syntax and types, and nothing of values.
//!
//! A first pass finds the aliases and the module's own ops, and passes over function bodies.

mod attrs;
mod cursor;
mod custom;
mod elements;
mod locations;
mod ops;
mod outline;
mod parser;
mod statement;
mod types;

pub(super) use self::cursor::{Cursor, name_at};
pub(super) use self::outline::{Outline, Summary};
pub(super) use self::parser::{Definitions, Parser};
pub(super) use self::statement::{BlockHead, Item, Mention, Operand, Statement};
