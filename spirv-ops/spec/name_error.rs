//! The error of parsing an opcode or an enumerant.

use crate::diagnostic::suggest;
use alloc::string::String;
use core::{error::Error, fmt};

/// Text that names no [`Opcode`](super::Opcode), or no value of an [`Enum`](super::Enum).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseNameError {
    what: &'static str,
    text: String,
    nearest: Option<&'static str>,
}

impl ParseNameError {
    pub(super) fn new(
        what: &'static str,
        text: &str,
        names: impl Iterator<Item = &'static str>,
    ) -> Self {
        Self {
            what,
            text: text.into(),
            nearest: suggest(text, names),
        }
    }
}

impl fmt::Display for ParseNameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} {:?}", self.what, self.text)?;
        match self.nearest {
            Some(nearest) => write!(f, "; did you mean {nearest}?"),
            None => Ok(()),
        }
    }
}

impl Error for ParseNameError {}
