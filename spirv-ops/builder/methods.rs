//! The generated per-op methods, which are the per-op serializers, and their options.

#![allow(
    clippy::too_many_arguments,
    reason = "an op has as many operands as the grammar gives it"
)]

use super::{Builder, infer::Infer::*};
use crate::{Block, Function, Id, Type, Value, spec};

/// Stands for optional operands that are left out before a list.
#[allow(dead_code, reason = "only some grammars have such an op")]
const ABSENT: Option<u32> = None;

include!(concat!(env!("OUT_DIR"), "/builders.rs"));
