//! One SPIR-V IR that is typed, editable and byte-exact.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]
// The verifier, builder and text forms use the rest of the core.
#![allow(dead_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod analysis;
#[cfg(feature = "asm")]
pub mod asm;
pub mod binary;
pub mod builder;
pub mod diagnostic;
pub mod ir;
mod limits;
#[cfg(feature = "mlir")]
pub mod mlir;
pub mod passes;
pub mod spec;
pub mod verify;

pub use binary::{deserialize, deserialize_words};
pub use builder::Builder;
pub use diagnostic::Error;
pub use ir::{Module, Op, OpRef, view::op};
pub use limits::Limits;
pub use spec::id::{Block, Function, Id, Type, Value};
