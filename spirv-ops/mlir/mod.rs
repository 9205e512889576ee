//! MLIR's `spirv` dialect as text, through which MLIR can exchange a [`Module`](crate::Module).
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
//! The trip through text keeps what a module means, not its ids or all its debug information.
//! `docs/mlir.md` lists what is left out, and the additions for what MLIR cannot spell.

// text ──parse──▶ one op ──lower──▶ words ──▶ Module
// text ◀──print── one op ◀──lift─────────── Module
mod enums;
mod fault;
mod float;
mod growth;
mod infer;
mod instruction;
mod interned;
mod interner;
mod lift;
mod lower;
mod op;
mod options;
mod parse;
mod print;
mod reading;
mod spell;
mod syntax;
mod writing;

pub use self::options::{ParseOptions, PrintOptions};
pub use self::reading::{SPLIT_MARKER, parse, parse_split, parse_with};
#[cfg(feature = "std")]
pub use self::writing::print_into;
pub use self::writing::{PrintError, print, print_to, print_with};
