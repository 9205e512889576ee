//! A stack of handlers. It belongs to one reader, so nothing is global.

use super::Error;
use alloc::{boxed::Box, vec::Vec};
use core::fmt;

/// Whether reading goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Reading goes on.
    Warning,
    /// Reading stops. The error is returned whether or not a handler takes it.
    Error,
}

/// An error or a warning, as a handler sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) error: Error,
}

impl Diagnostic {
    /// Whether reading goes on.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause and the place.
    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Warning {
            "warning"
        } else {
            "error"
        };
        write!(f, "{severity}: {}", self.error)
    }
}

/// A handler's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handling {
    /// No other handler sees the diagnostic.
    Handled,
    /// The handler pushed before this one sees it next.
    PassOn,
}

type Handler<'h> = Box<dyn FnMut(&Diagnostic) -> Handling + 'h>;

#[derive(Default)]
pub(crate) struct Handlers<'h>(pub Vec<Handler<'h>>);

impl Handlers<'_> {
    /// Offers the diagnostic to each handler, newest first.
    pub fn emit(&mut self, diagnostic: &Diagnostic) -> Handling {
        let handled = self
            .0
            .iter_mut()
            .rev()
            .any(|handler| handler(diagnostic) == Handling::Handled);
        if handled {
            Handling::Handled
        } else {
            Handling::PassOn
        }
    }
}

impl fmt::Debug for Handlers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} handlers", self.0.len())
    }
}
