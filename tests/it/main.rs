//! Tests of the library, through its public API.

#[cfg(feature = "asm")]
mod analysis;
mod asm;
mod builder;
mod case_files;
mod codec;
mod corpus;
mod driver;
mod edit;
mod floats;
mod layers;
#[cfg(feature = "mlir")]
mod mlir;
mod modules;
mod needs;
mod op_set;
mod passes;
mod properties;
mod read;
mod reflect;
mod repeated_edits;
mod rules;
mod transform;
#[cfg(feature = "asm")]
mod vce;
#[cfg(feature = "asm")]
mod verify;
mod vulkan;
