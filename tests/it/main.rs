//! Tests of the library, through its public API.

mod driver;
mod vulkan;
