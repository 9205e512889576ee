//! The ways to read a text.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::fault::{self, Fault};
use super::lower::{Lowered, Source, lower};
use super::options::{ParseOptions, deepest_type};
use super::parse::Cursor;
use crate::analysis::Target;
use crate::binary::Deserializer;
use crate::diagnostic::{TextError, TextErrors};
use crate::{Error, Module};

/// The line that parts the modules of one text, for [`parse_split`].
pub const SPLIT_MARKER: &str = "// -----";

/// Reads the one `spirv.module` of a text, which may stand inside builtin modules.
///
/// - Other dialects' ops around it are passed over.
/// - Without a `requires` clause, the version, capabilities and extensions are deduced.
/// - As in MLIR, an attribute in snake case is a decoration. Any other attribute is an error on a
///   global or on an op with a result. It is ignored on the module, a function, a constant, and an
///   op of MLIR's that has no result. Attributes with another dialect's prefix are ignored,
///   whatever their value.
/// - A memory access that is left out before a second one is `None`. An alignment without its
///   memory access is an error.
/// - As in MLIR, `i32` and `ui32` are one type, variables move to the start of their function,
///   unreachable blocks are dropped, and a struct behind a `Uniform`, `StorageBuffer`,
///   `PushConstant` or `PhysicalStorageBuffer` pointer is a `Block`. Unlike MLIR, a struct inside
///   another block is not made one.
/// - `spirv.Bitcast` between types that are one in the binary is `OpCopyObject`.
///   `spirv.ExecutionMode` of a mode that takes ids is `OpExecutionModeId`, with constants for its
///   values. A tensor of zeros is `OpConstantNull`.
/// - With `SPV_INTEL_long_composites`, a struct or a constant that no instruction holds goes on in
///   `…ContinuedINTEL`.
/// - Equal constants become one instruction, and so do all `spirv.Undef` of a type.
/// - Of a call site, the callee's location counts; of a fused location, the first that is known.
///
/// # Errors
///
/// A mistake in the text, with its line and column. Names, types and the shape of ops and regions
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

/// Reads each part of a text that lines starting with [`SPLIT_MARKER`], or with the marker of the
/// options, divide. Lines are counted through the whole.
pub fn parse_split<'a>(
    text: &'a str,
    options: &'a ParseOptions,
) -> impl Iterator<Item = Result<Module, TextErrors>> + 'a {
    let marker = options
        .split_marker
        .as_deref()
        .unwrap_or(SPLIT_MARKER)
        .trim_start();
    let mut parts = Vec::new();
    let mut start = 0;
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if !marker.is_empty()
            && line
                .trim_start_matches([' ', '\t', '\u{feff}'])
                .starts_with(marker)
        {
            parts.push(start..at);
            start = at + line.len();
        }
        at += line.len();
    }
    parts.push(start..at);
    // A heading comment or a final marker makes a part with nothing in it.
    parts.retain(|part| Cursor::new(&text[part.clone()], 0).peek().is_some());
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
        let mut line_starts = alloc::vec![0];
        if options.lines && options.source_name.is_some() {
            line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        }
        Self {
            text,
            options,
            line_starts,
        }
    }

    fn read(&self, part: Range<usize>) -> Result<Module, TextErrors> {
        let module = self.translate(part);
        module.map_err(|Fault(fault)| {
            let (at, message, limit) = *fault;
            let mut error = TextError::new(self.text, at, message);
            error.limit = limit;
            error.into()
        })
    }

    fn translate(&self, part: Range<usize>) -> fault::Result<Module> {
        if u32::try_from(part.end).is_err() {
            return Err(Fault::new(part.start, "a text must be shorter than 4 GiB"));
        }
        let limits = self.options.limits;
        let Lowered {
            words,
            at,
            states_requirements,
        } = lower_with_stack(Source {
            text: &self.text[..part.end],
            start: part.start,
            line_starts: &self.line_starts,
            options: self.options,
            max_type_nesting: deepest_type(&limits),
        })?;
        let refuse = |error: Error| {
            let op = error
                .op()
                .map(|name| format!("{name}: "))
                .unwrap_or_default();
            Fault::new(at, format!("{op}{}", error.cause())).past(error.limit())
        };
        let mut module = Deserializer::new()
            .limits(limits)
            .deserialize_words(&words)
            .map_err(refuse)?;
        drop(words);
        if !states_requirements {
            module.update_vce(&Target::default()).map_err(refuse)?;
        }
        Ok(module)
    }
}

/// Reading recurses on types, so for a raised limit it runs on a stack of a size to match.
#[cfg(feature = "std")]
fn lower_with_stack(source: Source) -> fault::Result<Lowered> {
    /// With room to spare in a build without optimisation. Only what is used takes memory.
    const STACK_PER_LEVEL: usize = 16 << 10;
    let levels = source
        .max_type_nesting
        .min(source.text.len() - source.start);
    if levels <= crate::Limits::default().max_type_nesting {
        return lower(source);
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(levels * STACK_PER_LEVEL);
        match thread.spawn_scoped(scope, || lower(source)) {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let message = format!("no stack for types nested {levels} deep: {error}");
                Err(Fault::new(source.start, message))
            }
        }
    })
}

#[cfg(not(feature = "std"))]
fn lower_with_stack(source: Source) -> fault::Result<Lowered> {
    lower(source)
}
