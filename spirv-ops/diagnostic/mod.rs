//! Errors, warnings and the handlers that receive them.

mod cause;
mod handlers;
mod text;

pub use cause::Cause;
pub(crate) use handlers::Handlers;
pub use handlers::{Diagnostic, Handling, Severity};
#[cfg(feature = "asm")]
pub(crate) use text::is_active;
pub(crate) use text::suggest;
pub use text::{Escaped, TextError, TextErrors};

use crate::Limit;
use alloc::boxed::Box;
use core::fmt;

pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

/// A call of one of the builder's methods.
pub(crate) type Call = &'static core::panic::Location<'static>;

/// What went wrong, and where. `Debug` prints the message, as `Display` does.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Eq)]
struct Details {
    cause: Cause,
    offset: Option<usize>,
    op: Option<&'static str>,
    /// The index of the op, for the builder to find the call that added it.
    culprit: Option<u32>,
    call: Option<Call>,
}

/// The same mistake is the same error, whichever call made it.
impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        self.cause == other.cause && self.offset == other.offset && self.op == other.op
    }
}

impl Error {
    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The limit that was passed, if [`Limits`](crate::Limits) can raise it.
    pub fn limit(&self) -> Option<Limit> {
        match self.0.cause {
            Cause::Limit { what, .. } => Some(what),
            Cause::NoDialectText { limit, .. } => limit,
            _ => None,
        }
    }

    /// The offset of the instruction in the binary, in bytes, if the error is about a binary.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The name of the op, such as `OpLoad`, if the error is about one that the grammar knows.
    pub fn op(&self) -> Option<&'static str> {
        self.0.op
    }

    /// The place in your source that called the builder, if the error is a mistake in building.
    pub fn call(&self) -> Option<&'static core::panic::Location<'static>> {
        self.0.call
    }

    #[cfg(feature = "builder")]
    pub(crate) fn made_by(mut self, call: Option<Call>) -> Self {
        self.0.call = call;
        self
    }

    #[cfg(feature = "builder")]
    pub(crate) fn culprit(&self) -> Option<u32> {
        self.0.culprit
    }

    /// Names the op at fault by its index.
    pub(crate) fn about(mut self, op: u32) -> Self {
        self.0.culprit = Some(op);
        self
    }

    pub(crate) fn at_word(mut self, word: usize) -> Self {
        self.0.offset = Some(word * 4);
        self
    }

    pub(crate) fn in_op(mut self, name: Option<&'static str>) -> Self {
        self.0.op = name;
        self
    }
}

impl From<Cause> for Error {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(Details {
            cause,
            offset: None,
            op: None,
            culprit: None,
            call: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(offset) = self.0.offset {
            write!(f, "at byte {offset}: ")?;
        }
        if let Some(op) = self.0.op {
            write!(f, "{op}: ")?;
        }
        self.0.cause.fmt(f)?;
        match self.0.call {
            Some(call) => write!(f, " (built at {call})"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {}
