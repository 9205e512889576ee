//! Every cause of an error or a warning, with its wording.

use crate::Limit;
use alloc::string::String;
use core::fmt;

/// The cause of an [`Error`](super::Error) or a warning. Ids are given as plain numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant's message says what it and its fields mean"
)]
pub enum Cause {
    NoHeader { bytes: usize },
    WrongMagic { found: u32 },
    PartialWord { bytes: usize },
    ZeroWordCount,
    InsufficientWords { needed: usize, left: usize },

    MissingOperand { name: &'static str },
    TrailingWords,
    UnterminatedString,
    ZeroId,
    DuplicateId { id: u32 },
    UndefinedId { id: u32, role: &'static str },
    WrongId { id: u32, expected: &'static str },
    InvalidSpecOp { op: &'static str },

    MissingFunctionEnd { function: u32 },
    MissingParameter { missing: usize },
    ExtraParameter,
    MissingLabel,
    OutsideFunction,

    UnknownOpcode { opcode: u32 },
    UnknownEnumerant { kind: &'static str, value: u32 },
    UnknownMaskBits { kind: &'static str, bits: u32 },
    UnknownSet { name: String },
    UnknownExtInstruction { set: &'static str, number: u32 },

    Limit { what: Limit, limit: usize },
    FixedLimit { what: &'static str, limit: usize },
    InstructionTooLong { words: usize },
    NulInString,

    NoDialectText { what: String, limit: Option<Limit> },

    Requirement { reason: String, op: String },

    Erased,
    StillUsed { id: u32, user: &'static str },
    Opaque { action: &'static str },
    InvalidEdit { reason: String },
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoHeader { bytes } => write!(
                f,
                "the input has {bytes} bytes, too few for the 5-word header"
            ),
            Self::WrongMagic { found } => write!(
                f,
                "wrong magic number {found:#010x}: this is not a SPIR-V binary"
            ),
            Self::PartialWord { bytes } => {
                write!(f, "the size, {bytes} bytes, is not a multiple of 4")
            }
            Self::ZeroWordCount => write!(f, "the word count is zero"),
            Self::InsufficientWords { needed, left } => write!(
                f,
                "insufficient words: the instruction has {needed}, and the input ends after {left}"
            ),
            Self::MissingOperand { name } => write!(f, "too few operands: missing {name}"),
            Self::TrailingWords => {
                write!(f, "too many operands: trailing words after the last one")
            }
            Self::UnterminatedString => write!(f, "a string has no terminating NUL"),
            Self::ZeroId => write!(f, "0 is not an id"),
            Self::DuplicateId { id } => write!(f, "%{id} is already defined"),
            Self::UndefinedId { id, role } => {
                write!(f, "unknown {role} id %{id}: nothing defines it")
            }
            Self::WrongId { id, expected } => write!(f, "%{id} is not {expected}"),
            Self::InvalidSpecOp { op } => write!(
                f,
                "{op} cannot be the operation of a specialization constant"
            ),
            Self::MissingFunctionEnd { function } => {
                write!(f, "missing OpFunctionEnd for function %{function}")
            }
            Self::MissingParameter { missing } => write!(
                f,
                "missing OpFunctionParameter: the function's type has {missing} more"
            ),
            Self::ExtraParameter => write!(f, "the function's type has no further parameter"),
            Self::MissingLabel => write!(f, "a block must start with OpLabel"),
            Self::OutsideFunction => write!(f, "this op cannot stand outside a function"),
            Self::UnknownOpcode { opcode } => write!(f, "unknown opcode {opcode}"),
            Self::UnknownEnumerant { kind, value } => write!(f, "unknown {kind} {value}"),
            Self::UnknownMaskBits { kind, bits } => write!(f, "unknown {kind} bits {bits:#x}"),
            Self::UnknownSet { name } => write!(f, "unknown extended instruction set {name:?}"),
            Self::UnknownExtInstruction { set, number } => {
                write!(f, "unknown instruction {number} of {set}")
            }
            Self::Limit { what, limit } => {
                write!(f, "{} is above the limit of {limit}", what.subject())
            }
            Self::FixedLimit { what, limit } => write!(f, "{what} is above the limit of {limit}"),
            Self::InstructionTooLong { words } => write!(
                f,
                "the instruction has {words} words, and the format allows 65,535"
            ),
            Self::NulInString => write!(f, "a string holds a NUL, which would end it"),
            Self::NoDialectText { what, .. } => write!(f, "dialect text cannot hold {what}"),
            Self::Requirement { reason, op } => write!(f, "{reason}; the op is `{op}`"),
            Self::Erased => write!(f, "the op was erased, or belongs to another module"),
            Self::StillUsed { id, user } => write!(f, "%{id} is still used by {user}"),
            Self::Opaque { action } => write!(
                f,
                "{action} must understand every id, and this op has words that the grammar \
                 does not describe"
            ),
            Self::InvalidEdit { reason } => write!(f, "{reason}"),
        }
    }
}

impl core::error::Error for Cause {}
