//! Tests of the library, through its public API.

#[cfg(feature = "asm")]
mod asm;
mod driver;
#[cfg(feature = "mlir")]
mod mlir;
mod vulkan;
