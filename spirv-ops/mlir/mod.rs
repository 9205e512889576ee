//! MLIR's `spirv` dialect as text: a view of a [`Module`] that real MLIR can exchange with this library.
//!
//! ```
//! use spirv_ops::mlir;
//!
//! let text = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
//!   spirv.func @main() "None" {
//!     spirv.Return
//!   }
//!   spirv.EntryPoint "GLCompute" @main
//!   spirv.ExecutionMode @main "LocalSize", 8, 8, 1
//! }
//! "#;
//! let module = mlir::parse(text)?;
//! assert_eq!(mlir::print(&module)?, text);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The trip through text keeps what a module means, not its ids or all its debug information. `docs/mlir.md`
//! lists what is left out, and the additions for what MLIR cannot spell.

// text ──parse──▶ operation tree ──lower──▶ words ──▶ Module
// text ◀──print── operation tree ◀──lift─── words ◀── Module
mod ast;
mod enums;
mod fault;
mod float;
mod instruction;
mod lift;
mod lower;
mod parse;
mod print;
mod syntax;
mod terms;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use self::fault::{Depth, Fault};
use crate::analysis::Target;
use crate::binary::Deserializer;
use crate::diagnostic::{Cause, TextError, TextErrors};
use crate::{Error, Limits, Module};

/// The line that parts the modules of one text, for [`parse_split`].
pub const SPLIT_MARKER: &str = "// -----";

/// How [`print_with`] writes a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Writes every op in MLIR's generic form.
    pub generic: bool,
    /// Writes `loc(…)` after every op, from the `OpLine` in force.
    pub locations: bool,
}

/// How [`parse_with`] reads a text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Turns locations into `OpLine`.
    pub lines: bool,
    /// With `lines`, an op without `loc(…)` is located where it stands in the text, in a file of this name.
    pub source_name: Option<String>,
    /// The limits for reading, which the module then keeps.
    pub limits: Limits,
}

/// The module as a `spirv.module`.
///
/// # Errors
///
/// If it holds words that the grammar does not describe, is too malformed to have a reading, or nests types
/// deeper than its [`Limits`] allow.
pub fn print(module: &Module) -> Result<String, Error> {
    print_with(module, &PrintOptions::default())
}

/// [`print()`] with options.
///
/// # Errors
///
/// As [`print()`].
pub fn print_with(module: &Module, options: &PrintOptions) -> Result<String, Error> {
    let limits = module.limits();
    let document = lift::lift(&module.serialize_words()?, &limits);
    let text = document
        .and_then(|document| print::print(document, options, Depth::new(limits.max_type_nesting)));
    text.map_err(|Fault(fault)| {
        let (word, what) = *fault;
        let error = Error::from(Cause::NoDialectText { what });
        if word == 0 {
            error
        } else {
            error.at_word(word)
        }
    })
}

/// Reads the one `spirv.module` of a text, which may stand inside builtin modules.
///
/// Without a `requires` clause, the version, capabilities and extensions are deduced.
///
/// # Errors
///
/// The first mistake in the text, with its line and column. Names, types and the shape of ops and regions
/// are checked; whether the module is valid SPIR-V is the verifier's to say.
pub fn parse(text: &str) -> Result<Module, TextErrors> {
    parse_with(text, &ParseOptions::default())
}

/// [`parse()`] with options.
///
/// # Errors
///
/// As [`parse()`].
pub fn parse_with(text: &str, options: &ParseOptions) -> Result<Module, TextErrors> {
    Reader::new(text, options).read(0..text.len())
}

/// Reads each part of a text that lines starting with [`SPLIT_MARKER`] divide. Lines are counted through the whole.
pub fn parse_split<'a>(
    text: &'a str,
    options: &'a ParseOptions,
) -> impl Iterator<Item = Result<Module, TextErrors>> + 'a {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with(SPLIT_MARKER) {
            parts.push(core::mem::replace(&mut start, at)..at);
        }
        at += line.len();
    }
    parts.push(start..at);
    // A heading comment or a final marker makes a part with nothing in it.
    parts.retain(|part| !parse::is_blank(&text[part.clone()]));
    parts.extend(parts.is_empty().then_some(0..at));
    let reader = Reader::new(text, options);
    parts.into_iter().map(move |part| reader.read(part))
}

struct Reader<'a> {
    text: &'a str,
    options: &'a ParseOptions,
    /// Where each line starts, if ops are to be located in the text.
    line_starts: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, options: &'a ParseOptions) -> Self {
        let breaks = options
            .source_name
            .iter()
            .filter(|_| options.lines)
            .flat_map(|_| text.match_indices('\n'));
        Self {
            text,
            options,
            line_starts: [0]
                .into_iter()
                .chain(breaks.map(|(at, _)| at + 1))
                .collect(),
        }
    }

    fn read(&self, part: Range<usize>) -> Result<Module, TextErrors> {
        self.translate(part)
            .map_err(|Fault(fault)| TextError::new(self.text, fault.0, fault.1).into())
    }

    fn translate(&self, part: Range<usize>) -> fault::Result<Module> {
        let limits = self.options.limits;
        let ast::Document { tables, module: op } =
            parse::parse(&self.text[..part.end], part.start, &limits)?;
        let words = lower::lower(tables, &op, &self.line_starts, self.options)?;
        let refuse = |error: Error| {
            let place = error
                .op()
                .map(|name| format!("{name}: "))
                .unwrap_or_default();
            Fault::new(op.at, format!("{place}{}", error.cause()))
        };
        let mut module = Deserializer::new()
            .limits(limits)
            .deserialize_words(&words)
            .map_err(refuse)?;
        if op.attr("vce_triple").is_none() {
            module.update_vce(&Target::default()).map_err(refuse)?;
        }
        Ok(module)
    }
}
