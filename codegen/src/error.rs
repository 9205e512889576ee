//! The generator's one error: a place in its input and what is wrong there.

use std::{fmt, path::Path};

/// Why nothing was generated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    place: String,
    message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self {
            place: place.to_string(),
            message: message.to_string(),
        }
    }

    pub(crate) fn in_file(path: &Path, message: impl fmt::Display) -> Self {
        Self::new(path.display(), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", inert(&self.place), inert(&self.message))
    }
}

impl std::error::Error for Error {}

/// The text with its control characters spelt out, so that a terminal does not act on them.
pub(crate) fn inert(text: impl fmt::Display) -> String {
    let spell = |c: char| {
        if c.is_control() {
            c.escape_debug().to_string()
        } else {
            c.into()
        }
    };
    text.to_string().chars().map(spell).collect()
}
