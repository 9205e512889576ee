//! The ways to print a module.

use alloc::string::String;
use core::fmt;

use super::fault::Fault;
use super::lift::write_module;
use super::options::PrintOptions;
use crate::diagnostic::Cause;
use crate::spec::HEADER_WORDS;
use crate::{Error, Module};

/// Why [`print_to`] stopped.
#[derive(Debug)]
#[non_exhaustive]
pub enum PrintError {
    /// The module has no text, as for [`print()`].
    Module(Error),
    /// The writer failed.
    Output(fmt::Error),
}

impl fmt::Display for PrintError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(error) => error.fmt(f),
            Self::Output(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for PrintError {}

/// The module as a `spirv.module`.
///
/// - As in MLIR, constants, `spirv.Undef`, addresses and specialization constant operations appear
///   before each use.
/// - A selection or loop is a region if it is left only through its merge block, and a loop's
///   continue construct is one block apart from regions nested in it. Phis are block arguments, and
///   a value used after its region is a result. As in MLIR, a region that follows other ops starts
///   a block of its own.
/// - An op takes its custom form if that holds all of it, and the generic form otherwise: `IAdd` of
///   an `i32` and an `si32`.
/// - A type of over 512 bytes gets an alias, and so does a constant or a string of that length that
///   is used again.
/// - `spirv.INTEL.SubgroupBlockWrite` has its storage class, which MLIR does not print but needs to
///   read the op.
/// - Ops and enumerants keep their names in the text when a grammar update renames them.
/// - An entry point's function is named for the entry point. Colliding names get a number, a
///   struct's name is made an identifier, and a symbol without a name is `spirv_var_0` or the like,
///   which does not become an `OpName`.
/// - A function is printed flat below four levels if its values would leave regions over four times
///   for each of its words, or over 16,384 times and once for every four words.
///
/// # Errors
///
/// If it holds words that the grammar does not describe, is too malformed to have a reading, or
/// nests types deeper than its [`Limits`](crate::Limits) allow.
pub fn print(module: &Module) -> Result<String, Error> {
    print_with(module, &PrintOptions::default())
}

/// [`print()`] with options.
///
/// # Errors
///
/// As [`print()`].
pub fn print_with(module: &Module, options: &PrintOptions) -> Result<String, Error> {
    let mut text = String::new();
    stream(module, options, &mut |piece| {
        text.push_str(piece);
        Ok(())
    })?;
    Ok(text)
}

/// Writes the text as it is made, some lines at a time.
///
/// # Errors
///
/// That of the writer, or as [`print()`]. By then a part of the text may be written.
pub fn print_to(
    module: &Module,
    options: &PrintOptions,
    mut out: impl fmt::Write,
) -> Result<(), PrintError> {
    let mut written = Ok(());
    let printed = stream(module, options, &mut |piece| {
        written = out.write_str(piece);
        written
    });
    written.map_err(PrintError::Output)?;
    printed.map_err(PrintError::Module)
}

/// [`print_to`] for files and the like.
///
/// # Errors
///
/// That of the writer, or else one of the kind `InvalidData` that holds the [`Error`] of
/// [`print()`]. By then a part of the text may be written.
#[cfg(feature = "std")]
pub fn print_into(
    module: &Module,
    options: &PrintOptions,
    mut out: impl std::io::Write,
) -> std::io::Result<()> {
    let mut written = Ok(());
    let printed = stream(module, options, &mut |piece| {
        written = out.write_all(piece.as_bytes());
        written.as_ref().copied().map_err(|_| fmt::Error)
    });
    written?;
    printed.map_err(|error| std::io::Error::new(std::io::ErrorKind::InvalidData, error))
}

fn stream(
    module: &Module,
    options: &PrintOptions,
    sink: &mut dyn FnMut(&str) -> fmt::Result,
) -> Result<(), Error> {
    module.checked_word_count()?;
    write_module(module, options, sink).map_err(|Fault(fault)| {
        let (index, what, limit) = *fault;
        let error = Error::from(Cause::NoDialectText { what, limit });
        let mut word = HEADER_WORDS;
        for op in module.ops() {
            if op.index() as usize == index {
                return error.at_word(word);
            }
            word += op.words().len();
        }
        error
    })
}
