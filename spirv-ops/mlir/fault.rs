//! The error passed around inside a translation, and the guard on recursion.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use super::options::type_limit;
use crate::Limit;

pub(super) type Result<T> = core::result::Result<T, Fault>;

/// A place, a message, and the limit to raise. The place is a byte of the text, or the index of an
/// op being printed.
#[derive(Clone)]
pub(super) struct Fault(pub Box<(usize, String, Option<Limit>)>);

impl Fault {
    #[cold]
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self(Box::new((at, message.into(), None)))
    }

    pub fn past(mut self, limit: Option<Limit>) -> Self {
        self.0.2 = limit;
        self
    }

    pub fn too_deep(at: usize, what: &str, limit: usize) -> Self {
        Self::new(
            at,
            format!("{what} nested deeper than the limit of {limit}"),
        )
    }
}

/// How deep a recursion is, and may go.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    now: usize,
    limit: usize,
    slack: usize,
    setting: Option<Limit>,
}

impl Depth {
    pub fn new(limit: usize) -> Self {
        Self {
            now: 0,
            limit,
            slack: 0,
            setting: type_limit(limit),
        }
    }

    /// For a bound that users cannot raise.
    pub fn fixed(limit: usize) -> Self {
        Self {
            setting: None,
            ..Self::new(limit)
        }
    }

    /// For words, where the innermost array's length is a constant, which has a type in turn.
    pub fn with_slack(limit: usize) -> Self {
        Self {
            slack: 2,
            ..Self::new(limit)
        }
    }

    pub fn is_outermost(self) -> bool {
        self.now == 0
    }

    pub fn enter(&mut self, at: usize, what: &str) -> Result<()> {
        if self.now > self.limit.saturating_add(self.slack) {
            return Err(Fault::too_deep(at, what, self.limit).past(self.setting));
        }
        self.now += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.now -= 1;
    }
}
