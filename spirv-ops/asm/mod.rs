//! Khronos assembly, as `spirv-as` reads it and `spirv-dis` writes it.
//!
//! Both directions work on instructions and need no [`Module`], so fragments and broken modules are fine.
//!
//! ```
//! use spirv_ops::asm::assemble;
//!
//! let words = assemble("OpCapability Shader")?;
//! assert_eq!(words[5..], [0x0002_0011, 1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembler;
mod id_map;
mod lexer;
mod literal;
mod mistakes;
mod numbering;
mod scope;

use crate::{Limits, Module, binary::Deserializer, diagnostic::TextErrors, spec::Version};
use alloc::{vec, vec::Vec};
use assembler::Assembler;
use mistakes::Mistake;

/// How text is assembled. The default is that of `spirv-as`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The version in the header. Without one, it is that of a leading `; Version: 1.N` comment, or else the newest.
    pub version: Option<Version>,
    /// Whether `%7` is id 7, and other names fill the gaps. Otherwise ids count up in the order of first mention.
    pub preserve_numeric_ids: bool,
    /// The limits of the module that [`Module::from_assembly_with`] makes.
    pub limits: Limits,
}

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
pub fn assemble_with(text: &(impl AsRef<[u8]> + ?Sized), options: &AssembleOptions) -> Result<Vec<u32>, TextErrors> {
    assemble_bytes(text.as_ref(), options)
}

fn assemble_bytes(text: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, TextErrors> {
    mistakes::refuse_other_formats(text)?;
    Assembler::new(text, options).run().map_err(|found| mistakes::locate(text, found))
}

impl Module {
    /// The module that an assembly text spells.
    ///
    /// # Errors
    ///
    /// The mistakes in the text, or else what [`deserialize`](crate::deserialize) refuses, at its line.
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
        Deserializer::new().limits(options.limits).deserialize_words(&words).map_err(|error| {
            let at = Assembler::new(text.as_bytes(), options).source_of(error.offset().unwrap_or(0) / 4);
            mistakes::locate(text.as_bytes(), vec![Mistake::new(at, error.cause())])
        })
    }
}
