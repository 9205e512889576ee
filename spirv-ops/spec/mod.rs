//! What the grammar says: opcodes, enums, masks and the tables that describe them.
//!
//! Enums are open: any number is a value, and each name and alias is a constant that `match`
//! accepts. So a grammar update adds constants and breaks no caller.

mod enums;
pub(crate) mod float;
pub(crate) mod id;
mod info;
#[cfg(feature = "spirv")]
mod interop;
mod kinds;
pub(crate) mod literal;
mod lookup;
mod matching;
mod name_error;
pub(crate) mod number;
pub(crate) mod numbered;
mod opcode;
pub(crate) mod print;
mod tables;
mod version;
mod vocabulary;
pub(crate) mod walk;
pub(crate) mod words;

pub(crate) use enums::generated::kind;
pub use enums::{Enum, EnumKind, MaskKind, Parameterized, generated::*};
pub use info::{Count, Needs, OpInfo, OperandInfo, OperandKind, SetInfo};
pub(crate) use info::{Defines, Import};
#[cfg(feature = "spirv")]
pub use interop::UnknownValueError;
pub use kinds::{EnumerantInfo, KindId, KindInfo};
pub use lookup::nearest_name;
pub use name_error::ParseNameError;
pub use opcode::Opcode;
pub use version::{GRAMMAR, OVERLAY, ParseVersionError, Version};
pub use vocabulary::{Role, Section, Trait};
pub use words::{Encode, List};

/// The first word of every module.
pub(crate) const MAGIC: u32 = 0x0723_0203;

/// How many words the header takes.
pub(crate) const HEADER_WORDS: usize = 5;

/// The generator word of modules made here: tool 0 is for tools that Khronos has not registered.
pub(crate) const GENERATOR: u32 = 0;
