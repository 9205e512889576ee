//! Khronos assembly, as `spirv-as` reads it and `spirv-dis` writes it.
//!
//! Both directions work on instructions and need no [`Module`], so fragments and broken modules are
//! fine.
//!
//! ```
//! use spirv_ops::asm::{assemble, disassemble_words};
//!
//! let words = assemble("%f = OpTypeFloat 32\n%c = OpConstant %f 0x1.8p1")?;
//! assert!(disassemble_words(&words)?.ends_with("%float_3 = OpConstant %float 3\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembler;
mod disassembler;
mod dot;
mod facts;
mod layout;
mod lexer;
mod literal;
mod mistakes;
mod names;
mod numbering;
mod operand_cache;
mod options;
mod scope;
mod short_word;

pub use dot::DotOptions;
pub use options::{AssembleOptions, DisassembleOptions};

use crate::{
    Limit, Module,
    binary::{Binary, Deserializer},
    diagnostic::{Cause, Error, TextErrors},
    spec::HEADER_WORDS,
};
use alloc::{string::String, vec, vec::Vec};
use assembler::Assembler;
use core::ops::ControlFlow;
use mistakes::Mistake;

/// The words of the binary that a text spells, header and all.
///
/// # Errors
///
/// The mistakes in the text, each with its line and column.
pub fn assemble(text: &str) -> Result<Vec<u32>, TextErrors> {
    assemble_with(text, &AssembleOptions::default())
}

/// [`assemble`] with options. The text may be bytes, since a string in it need not be UTF-8.
///
/// # Errors
///
/// As [`assemble`].
pub fn assemble_with(
    text: &(impl AsRef<[u8]> + ?Sized),
    options: &AssembleOptions,
) -> Result<Vec<u32>, TextErrors> {
    assemble_bytes(text.as_ref(), options)
}

fn assemble_bytes(text: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, TextErrors> {
    mistakes::refuse_other_formats(text)?;
    Assembler::new(text, options)
        .run()
        .map_err(|found| mistakes::locate(text, found))
}

/// The text of a binary in either byte order. Bytes of a string that are not UTF-8 become U+FFFD.
///
/// # Errors
///
/// If the header is wrong, or an instruction is cut short, malformed or unknown.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    disassemble_with(bytes, &DisassembleOptions::default())
}

/// [`disassemble`] for words.
///
/// # Errors
///
/// As [`disassemble`].
pub fn disassemble_words(words: &[u32]) -> Result<String, Error> {
    disassemble(bytemuck::cast_slice(words))
}

/// [`disassemble`] with options.
///
/// # Errors
///
/// As [`disassemble`].
pub fn disassemble_with(bytes: &[u8], options: &DisassembleOptions) -> Result<String, Error> {
    // Starting in proportion to the input keeps what doubling wastes in proportion too.
    let mut text = Vec::with_capacity(bytes.len().min(options.limits.max_module_bytes) * 2);
    disassemble_to(bytes, options, |lines| {
        text.extend_from_slice(lines);
        ControlFlow::Continue(())
    })?;
    Ok(into_string(text))
}

/// Hands the text to `sink` some lines at a time, until it ends or `sink` breaks off. Strings keep
/// their exact bytes.
///
/// # Errors
///
/// As [`disassemble`]. By then `sink` has the text of all that came before the fault.
pub fn disassemble_to(
    bytes: &[u8],
    options: &DisassembleOptions,
    mut sink: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Error> {
    let limit = options.limits.max_module_bytes;
    if bytes.len() > limit {
        return Err(Cause::Limit {
            what: Limit::ModuleBytes,
            limit,
        }
        .into());
    }
    // A binary that was cut within a word is read up to that word.
    let whole = if bytes.len() < HEADER_WORDS * 4 {
        bytes
    } else {
        &bytes[..bytes.len() & !3]
    };
    disassembler::run(&Binary::new(whole)?, options, &mut sink)?;
    if whole.len() < bytes.len() {
        return Err(Error::from(Cause::PartialWord { bytes: bytes.len() }).at_word(whole.len() / 4));
    }
    Ok(())
}

/// Writes the text as it is made. Strings keep their exact bytes.
///
/// # Errors
///
/// That of the writer, or else one of the kind `InvalidData` that holds the [`Error`] of
/// [`disassemble`]. By then the text of all that came before the fault is written.
#[cfg(feature = "std")]
pub fn disassemble_into(
    bytes: &[u8],
    options: &DisassembleOptions,
    mut out: impl std::io::Write,
) -> std::io::Result<()> {
    let mut written = Ok(());
    let read = disassemble_to(bytes, options, |lines| {
        written = out.write_all(lines);
        match written {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    });
    written?;
    Ok(read?)
}

fn into_string(text: Vec<u8>) -> String {
    String::from_utf8(text)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

impl Module {
    /// The module as assembly text with friendly names. What the grammar does not know is written
    /// as `OpUnknown`.
    ///
    /// # Errors
    ///
    /// As [`Module::serialize`].
    pub fn to_assembly(&self) -> Result<String, Error> {
        let limits = self.limits();
        self.to_assembly_with(&DisassembleOptions {
            handle_unknown_opcodes: true,
            limits,
            ..Default::default()
        })
    }

    /// [`Module::to_assembly`] with options.
    ///
    /// # Errors
    ///
    /// As [`Module::serialize`] and [`disassemble`].
    pub fn to_assembly_with(&self, options: &DisassembleOptions) -> Result<String, Error> {
        disassemble_with(bytemuck::cast_slice(&self.serialize_words()?), options)
    }

    /// Writes the text of [`Module::to_assembly_with`] as it is made.
    ///
    /// # Errors
    ///
    /// As [`disassemble_into`].
    #[cfg(feature = "std")]
    pub fn write_assembly(
        &self,
        options: &DisassembleOptions,
        out: impl std::io::Write,
    ) -> std::io::Result<()> {
        disassemble_into(bytemuck::cast_slice(&self.serialize_words()?), options, out)
    }

    /// The module that an assembly text spells.
    ///
    /// Unlike `spirv-as`, it takes `%a=OpLabel`, `0X1P1`, integers of up to 128 bits, unknown sets
    /// with their ops by number, the name `DebugBreak`, the NaN of `Float8UnsignedE8M0EXT`, the -2
    /// of `MXInt8EXT`, any op in `OpSpecConstantOp`, several memory bits in NV's tensor loads and
    /// stores, and a constant whose type is an `OpUnknown`.
    ///
    /// # Errors
    ///
    /// The mistakes in the text, or else what [`deserialize`](crate::deserialize) refuses, at its
    /// line.
    pub fn from_assembly(text: &str) -> Result<Self, TextErrors> {
        Self::from_assembly_with(text, &AssembleOptions::default())
    }

    /// [`Module::from_assembly`] with options.
    ///
    /// # Errors
    ///
    /// As [`Module::from_assembly`].
    pub fn from_assembly_with(text: &str, options: &AssembleOptions) -> Result<Self, TextErrors> {
        let words = assemble_with(text, options)?;
        Deserializer::new()
            .limits(options.limits)
            .deserialize_words(&words)
            .map_err(|error| {
                let at = Assembler::new(text.as_bytes(), options)
                    .source_of(error.offset().unwrap_or(0) / 4);
                mistakes::locate(text.as_bytes(), vec![Mistake::new(at, error.cause())])
            })
    }
}
