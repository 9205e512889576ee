//! How a rule says that it is broken.

use super::stages::Reached;
use crate::{Function, Op, OpRef, analysis::EntryPoint};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

/// How many functions of a call path a finding keeps, which keeps the report linear.
const MAX_CALL_PATH: usize = 16;

pub(super) type Verdict = Result<(), Fault>;

/// One breach of a rule. It is boxed, so that a verdict fits in a register.
#[derive(Debug)]
pub(super) struct Fault(pub Box<Details>);

#[derive(Debug, Default)]
pub(super) struct Details {
    /// Without one, the rule's statement says it all.
    pub message: Option<String>,
    /// Without one, the op that the rule was run on.
    pub op: Option<Op>,
    /// Without one, the rule's first.
    pub vuid: Option<&'static str>,
    pub entry_point: Option<Op>,
    /// From the op's function up to the entry point's. A long path loses its middle.
    pub callers: Vec<Function>,
}

impl Fault {
    #[cold]
    pub fn new(message: fmt::Arguments) -> Self {
        let mut fault = Self::plain();
        fault.0.message = Some(alloc::fmt::format(message));
        fault
    }

    #[cold]
    pub fn plain() -> Self {
        Self(Box::default())
    }

    /// Blames another op than the one that the rule was run on.
    pub fn at(mut self, op: OpRef) -> Self {
        self.0.op = Some(op.handle());
        self
    }

    /// Cites this one of the rule's VUIDs.
    pub fn vuid(mut self, vuid: impl Into<Option<&'static str>>) -> Self {
        self.0.vuid = vuid.into();
        self
    }

    /// Names the entry point that makes it a fault.
    pub fn in_entry(mut self, entry: &EntryPoint) -> Self {
        self.0.entry_point = Some(entry.op.handle());
        self
    }

    /// Names the entry point that makes it a fault, and the calls that lead from there.
    pub fn reached_from(mut self, reached: Reached) -> Self {
        self.0.callers = reached.callers().take(MAX_CALL_PATH).collect();
        if self.0.callers.last() != Some(&reached.function) {
            self.0.callers.push(reached.function);
        }
        self.in_entry(&reached)
    }
}

/// A fault with a formatted message, or with the rule's statement.
macro_rules! fault {
    () => {
        $crate::verify::fault::Fault::plain()
    };
    ($($message:tt)+) => {
        $crate::verify::fault::Fault::new(format_args!($($message)+))
    };
}

/// Returns a fault unless the condition holds.
macro_rules! ensure {
    ($condition:expr $(, $($message:tt)+)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::fault::fault!($($($message)+)?));
        }
    };
}

pub(super) use {ensure, fault};
