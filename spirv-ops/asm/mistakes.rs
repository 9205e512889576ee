//! The wording of the assembler's errors.

use super::{
    lexer::{Kind, Token, line_end},
    literal::Unfit,
};
use crate::{
    diagnostic::{TextError, TextErrors, suggest},
    spec::{MAGIC, OpInfo, OperandKind, number::NumberType, walk::Next},
};
use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::fmt::Display;

/// How many bytes of a token a message repeats.
const QUOTED_BYTES: usize = 60;

/// An offset in the source and what is wrong there. It is boxed to keep results small.
#[derive(Debug)]
pub(super) struct Mistake(Box<(usize, String)>);

impl Mistake {
    #[cold]
    pub fn new(at: usize, message: impl Display) -> Self {
        Self(Box::new((at, message.to_string())))
    }

    #[cold]
    pub fn expected(what: impl Display, found: Token<'_>) -> Self {
        let shown = match found.kind {
            Kind::OpenString => return Self::new(found.at, "this string has no closing quote"),
            Kind::End => "the end of the text".into(),
            _ => quote(found.text),
        };
        Self::new(found.at, format_args!("expected {what}, found {shown}"))
    }

    #[cold]
    pub fn not_an_id(found: Token<'_>) -> Self {
        match found.text {
            [b'%', ..] => Self::expected("an id's name of letters, digits and `_`", found),
            _ => Self::expected("an id, which starts with `%`", found),
        }
    }

    #[cold]
    pub fn not_an_instruction(found: Token<'_>) -> Self {
        match found.text {
            [b'%', ..] => Self::new(
                found.at,
                format_args!("expected `=` after {}", quote(found.text)),
            ),
            _ => Self::expected("an instruction", found).or_rather(found.text, op_names()),
        }
    }

    #[cold]
    pub fn unknown<'a>(
        what: impl Display,
        at: usize,
        name: &[u8],
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        Self::new(at, format_args!("unknown {what} {}", quote(name))).or_rather(name, known)
    }

    #[cold]
    pub fn missing(op: &OpInfo, at: usize, operand: Next) -> Self {
        let what = match operand.kind {
            OperandKind::Enum(kind) => format!("a name from {}", kind.info().name),
            OperandKind::Id(_) | OperandKind::ResultType => "an id".into(),
            OperandKind::String => "a string".into(),
            OperandKind::ExtInstruction | OperandKind::SpecOpcode => "an instruction's name".into(),
            _ => "a number".into(),
        };
        Self::new(
            at,
            format_args!(
                "too few operands for {}: expected {what} ({})",
                op.name, operand.name
            ),
        )
    }

    /// `ty` is `None` for a string.
    #[cold]
    pub fn literal(unfit: Unfit, found: Token<'_>, ty: Option<NumberType>) -> Self {
        let what = match ty {
            Some(NumberType::Int {
                width,
                signed: true,
            }) => format!("a signed {width}-bit integer"),
            Some(NumberType::Int {
                width,
                signed: false,
            }) => format!("an unsigned {width}-bit integer"),
            Some(NumberType::Float { width, .. }) => format!("a float of {width} bits"),
            None => "a string in double quotes".into(),
        };
        let at = found.at;
        let text = quote(found.text);
        match unfit {
            Unfit::Malformed => Self::expected(what, found),
            Unfit::Negative => {
                Self::new(at, format_args!("expected {what}, and {text} is negative"))
            }
            Unfit::OutOfRange => Self::new(at, format_args!("{text} does not fit in {what}")),
            Unfit::Inexact => Self::new(at, format_args!("{what} cannot be exactly {text}")),
            Unfit::Unsupported => Self::new(
                at,
                format_args!("{what} has no literal form: write each word as `!N`"),
            ),
            Unfit::HoldsNul => Self::new(at, "a string cannot hold a NUL"),
        }
    }

    fn or_rather<'a>(mut self, name: &[u8], known: impl Iterator<Item = &'a str>) -> Self {
        if let Some(meant) = suggest(&String::from_utf8_lossy(name), known) {
            self.0.1 += &format!("; did you mean `{meant}`?");
        }
        self
    }
}

pub(super) fn op_names() -> impl Iterator<Item = &'static str> {
    OpInfo::core().iter().flat_map(OpInfo::names)
}

pub(super) fn quote(text: &[u8]) -> String {
    let line = text
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .next()
        .unwrap_or_default();
    let shown = &line[..line.len().min(QUOTED_BYTES)];
    format!(
        "`{}{}`",
        String::from_utf8_lossy(shown),
        if shown.len() < text.len() { "..." } else { "" }
    )
}

/// Gives each mistake its line and column.
pub(super) fn locate(source: &[u8], mut mistakes: Vec<Mistake>) -> TextErrors {
    let is_coloured = |&at: &usize| {
        source[at..]
            .iter()
            .take_while(|it| !it.is_ascii_whitespace())
            .any(|&it| it == 0x1b)
    };
    if let Some(at) = mistakes.first().map(|first| first.0.0).filter(is_coloured) {
        mistakes = vec![Mistake::new(
            at,
            "the text holds a terminal's colour codes; disassemble without colour",
        )];
    }
    let text = String::from_utf8_lossy(source).replace(char::from(line_end(source)), "\n");
    let place = |mistake: Mistake| {
        let (at, message) = *mistake.0;
        TextError::new(&text, String::from_utf8_lossy(&source[..at]).len(), message)
    };
    TextErrors::new(mistakes.into_iter().map(place).collect())
}

/// One error for an input that is no assembly text at all, in place of one for each piece of it.
pub(super) fn refuse_other_formats(source: &[u8]) -> Result<(), TextErrors> {
    let message = match source {
        _ if source.starts_with(&MAGIC.to_le_bytes())
            || source.starts_with(&MAGIC.to_be_bytes()) =>
        {
            "this is a SPIR-V binary, not assembly text; `dis` turns it into text"
        }
        [] => "the text is empty",
        _ => return Ok(()),
    };
    Err(TextError::new("", 0, message).into())
}
