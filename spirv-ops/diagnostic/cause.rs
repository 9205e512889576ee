//! Every cause of an error or a warning, with its wording.

use alloc::string::String;

/// The cause of an [`Error`](super::Error) or a warning. Ids are given as plain numbers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant's message says what it and its fields mean"
)]
pub enum Cause {
    #[error("the input has {bytes} bytes, too few for the 5-word header")]
    NoHeader { bytes: usize },
    #[error("wrong magic number {found:#010x}: this is not a SPIR-V binary")]
    WrongMagic { found: u32 },
    #[error("the size, {bytes} bytes, is not a multiple of 4")]
    PartialWord { bytes: usize },
    #[error("the word count is zero")]
    ZeroWordCount,
    #[error("insufficient words: the instruction has {needed}, and the input ends after {left}")]
    InsufficientWords { needed: usize, left: usize },

    #[error("too few operands: missing {name}")]
    MissingOperand { name: &'static str },
    #[error("too many operands: trailing words after the last one")]
    TrailingWords,
    #[error("a string has no terminating NUL")]
    UnterminatedString,
    #[error("0 is not an id")]
    ZeroId,
    #[error("%{id} is already defined")]
    DuplicateId { id: u32 },
    #[error("unknown {role} id %{id}: nothing defines it")]
    UndefinedId { id: u32, role: &'static str },
    #[error("%{id} is not {expected}")]
    WrongId { id: u32, expected: &'static str },
    #[error("{op} cannot be the operation of a specialization constant")]
    InvalidSpecOp { op: &'static str },

    #[error("missing OpFunctionEnd for function %{function}")]
    MissingFunctionEnd { function: u32 },
    #[error("missing OpFunctionParameter: the function's type has {missing} more")]
    MissingParameter { missing: usize },
    #[error("the function's type has no further parameter")]
    ExtraParameter,
    #[error("a block must start with OpLabel")]
    MissingLabel,
    #[error("this op cannot stand outside a function")]
    OutsideFunction,

    #[error("unknown opcode {opcode}")]
    UnknownOpcode { opcode: u32 },
    #[error("unknown {kind} {value}")]
    UnknownEnumerant { kind: &'static str, value: u32 },
    #[error("unknown {kind} bits {bits:#x}")]
    UnknownMaskBits { kind: &'static str, bits: u32 },
    #[error("unknown extended instruction set {name:?}")]
    UnknownSet { name: String },
    #[error("unknown instruction {number} of {set}")]
    UnknownExtInstruction { set: &'static str, number: u32 },

    #[error("{what} is above the limit of {limit}")]
    Limit { what: &'static str, limit: usize },
    #[error("the instruction has {words} words, and the format allows 65,535")]
    InstructionTooLong { words: usize },
    #[error("a string holds a NUL, which would end it")]
    NulInString,

    #[error("dialect text cannot hold {what}")]
    NoDialectText { what: String },

    #[error("{reason}; the op is `{op}`")]
    Requirement { reason: String, op: String },

    #[error("the op was erased, or belongs to another module")]
    Erased,
    #[error("%{id} is still used by {user}")]
    StillUsed { id: u32, user: &'static str },
    #[error(
        "{action} must understand every id, and this op has words that the grammar does not describe"
    )]
    Opaque { action: &'static str },
    #[error("{reason}")]
    InvalidEdit { reason: String },
}
