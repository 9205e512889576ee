//! Quoting an op or a name in a message.

use crate::limits::MAX_QUOTED_BYTES;
use alloc::string::String;
use core::fmt::{self, Display, Write};

/// The text, cut short if it is very long. Writing stops there, so the cost is bounded too.
pub(crate) fn quote(text: impl Display) -> String {
    let mut short = Short(String::new());
    if write!(short, "{text}").is_err() {
        short.0.push_str("...");
    }
    short.0
}

struct Short(String);

impl Write for Short {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            self.0.push(character);
            if self.0.len() >= MAX_QUOTED_BYTES {
                return Err(fmt::Error);
            }
        }
        Ok(())
    }
}
