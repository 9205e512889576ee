//! How a rule says that it is broken.

use super::rule::Rule;
use crate::{
    Function, Op, OpRef,
    analysis::{EntryPoint, Reached, Ty},
};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

/// How many functions of a call path a finding keeps, which keeps the report linear.
const MAX_CALL_PATH: usize = 16;

pub(super) type Outcome = Result<(), RawFinding>;

/// A finding as a rule gives it, before names and lines are looked up. It is boxed, so that an
/// outcome fits in a register.
#[derive(Debug)]
pub(super) struct RawFinding(pub Box<Details>);

#[derive(Debug, Default)]
pub(super) struct Details {
    /// The driver names the rule that it ran, and a walk that decides several names its own.
    pub rule: Option<&'static Rule>,
    /// Without one, the rule's statement says it all.
    pub message: Option<String>,
    /// Without one, the op that the rule was run on.
    pub op: Option<Op>,
    /// The member that it is about, if the op is a struct.
    pub member: Option<u32>,
    /// Without one, the rule's first.
    pub vuid: Option<&'static str>,
    pub entry_point: Option<Op>,
    /// From the op's function up to the entry point's. A long path loses its middle.
    pub callers: Vec<Function>,
}

impl RawFinding {
    #[cold]
    pub fn new(message: fmt::Arguments) -> Self {
        let mut finding = Self::plain();
        finding.0.message = Some(alloc::fmt::format(message));
        finding
    }

    #[cold]
    pub fn plain() -> Self {
        Self(Box::default())
    }

    /// Names the rule that is broken.
    pub fn of(mut self, rule: &'static Rule) -> Self {
        self.0.rule = Some(rule);
        self
    }

    /// Blames another op than the one that the rule was run on.
    pub fn at(mut self, op: OpRef) -> Self {
        self.0.op = Some(op.handle());
        self
    }

    /// Blames a type, or a member of it.
    pub fn at_type(mut self, ty: Ty, member: Option<u32>) -> Self {
        self.0.op = ty.op().map(|op| op.handle());
        self.0.member = member;
        self
    }

    /// Cites this one of the rule's VUIDs.
    pub fn vuid(mut self, vuid: impl Into<Option<&'static str>>) -> Self {
        self.0.vuid = vuid.into();
        self
    }

    /// Names the entry point that makes it a finding.
    pub fn in_entry(mut self, entry: &EntryPoint) -> Self {
        self.0.entry_point = Some(entry.op.handle());
        self
    }

    /// Names the entry point that makes it a finding, and the calls that lead from there.
    pub fn reached_from(mut self, reached: Reached) -> Self {
        self.0.callers = reached.callers().take(MAX_CALL_PATH).collect();
        if self.0.callers.last() != Some(&reached.function) {
            self.0.callers.push(reached.function);
        }
        self.in_entry(&reached)
    }
}

/// A finding with a formatted message, or with the rule's statement.
macro_rules! finding {
    () => {
        $crate::verify::outcome::RawFinding::plain()
    };
    ($($message:tt)+) => {
        $crate::verify::outcome::RawFinding::new(format_args!($($message)+))
    };
}

/// Returns a finding unless the condition holds.
macro_rules! ensure {
    ($condition:expr $(, $($message:tt)+)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::outcome::finding!($($($message)+)?));
        }
    };
}

/// Returns a finding of the rule unless the condition holds.
macro_rules! require {
    ($condition:expr, $rule:expr $(, $($message:tt)+)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::outcome::finding!($($($message)+)?).of($rule));
        }
    };
}

pub(super) use {ensure, finding, require};
