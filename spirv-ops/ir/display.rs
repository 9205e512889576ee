//! One op as a line of Khronos assembly, with ids as numbers.

use super::OpRef;
use crate::spec::print::{self, Plain};
use alloc::{string::String, vec::Vec};
use core::fmt;

/// The op as Khronos assembly with raw ids, such as `%7 = OpLoad %2 %5 Aligned 4`.
///
/// Words that the grammar does not describe are written as `!N`, and an unknown op as `OpUnknown`.
/// Strings are written as they are, line breaks and all; bytes that are not UTF-8 become U+FFFD.
impl fmt::Display for OpRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Vec::new();
        print::instruction(&mut line, self.words(), self.module(), &Plain);
        f.pad(&String::from_utf8_lossy(&line))
    }
}
