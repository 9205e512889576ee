//! The generated per-op methods, which are the per-op serializers, and their options.

#![allow(
    clippy::too_many_arguments,
    reason = "an op has as many operands as the grammar gives it"
)]

#[cfg(not(doc))]
use super::Builder;
use super::{
    OrValue,
    infer::Rule::{self, *},
    rules,
};
use crate::{
    Block, Function, Id, Type, Value,
    analysis::Part,
    spec::{self, MemorySemantics, Scope},
};

/// Stands for optional operands that are left out before a list.
#[allow(dead_code, reason = "only some grammars have such an op")]
const ABSENT: Option<u32> = None;

/// The methods of [`Builder`](super::Builder) that add one op each.
///
/// Call them on a builder: `b.i_add(x, y)`. This type exists only in the documentation, to give
/// them a page of their own.
#[cfg(doc)]
pub struct OpMethods;
#[cfg(doc)]
use OpMethods as Builder;

include!(concat!(env!("OUT_DIR"), "/builders.rs"));
