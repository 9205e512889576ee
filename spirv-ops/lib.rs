//! One SPIR-V IR that is typed, editable and byte-exact: what you do not edit comes out as it went
//! in.
//!
//! | To | Start at |
//! |---|---|
//! | Read and write binaries | [`deserialize`], [`Module::serialize`] |
//! | Look at ops, types and decorations | [`Module`], [`op`], [`match_op!`] |
//! | Edit | [`Module::replace_with`], [`Module::erase`], [`Module::set_operand`] |
//! | Build | [`Builder`] |
//! | Check, also for Vulkan, OpenCL or OpenGL | [`Module::verify`], [`Module::verify_with`] |
//! | Deduce versions and capabilities | [`analysis::Requirements`] |
//! | Make a pipeline layout | `reflect`, behind the cargo feature of its name |
//! | Ask what a shader needs of a Vulkan device | `needs`, behind the feature `reflect` |
//! | Optimize, link, inline, specialize | [`passes`], with the feature `transform` |
//! | Read and write text | `asm` and `mlir`, each behind the cargo feature of its name |
//! | Ask what the grammar says | [`spec`] |
//!
//! It has no loop optimizations and translates no shading language: use `spirv-opt` and naga.
//!
//! ```
//! use spirv_ops::{op, spec::Decoration};
//!
//! let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
//! for load in module.ops_of::<op::Load>() {
//!     println!("{} from {:?}", load.result_type(), module.name(load.pointer()));
//! }
//! let albedo = module.global_variables().find(|&it| module.name(it).as_deref() == Some("albedo"));
//! module.decorate(albedo.ok_or("no albedo")?, Decoration::DescriptorSet(2))?;
//! let bytes = module.serialize()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(feature = "analysis")]
pub mod analysis;
#[cfg(feature = "asm")]
pub mod asm;
pub mod binary;
#[cfg(feature = "builder")]
pub mod builder;
pub mod diagnostic;
pub mod ir;
mod limits;
#[cfg(feature = "mlir")]
pub mod mlir;
#[cfg(feature = "reflect")]
pub mod needs;
#[cfg(feature = "analysis")]
pub mod passes;
#[cfg(feature = "reflect")]
pub mod reflect;
pub mod spec;
#[cfg(feature = "verify")]
pub mod verify;

pub use binary::{deserialize, deserialize_words};
#[cfg(feature = "builder")]
pub use builder::Builder;
pub use diagnostic::Error;
pub use ir::{Module, Op, OpRef, view::op};
pub use limits::{Limit, Limits};
pub use spec::id::{Block, Function, Id, Type, Value};

/// Runs the code in the README and the guides.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/import.md")]
#[cfg_attr(feature = "analysis", doc = include_str!("../docs/architecture.md"))]
#[cfg_attr(feature = "builder", doc = include_str!("../docs/edit.md"))]
#[cfg_attr(feature = "builder", doc = include_str!("../docs/build.md"))]
#[cfg_attr(feature = "verify", doc = include_str!("../docs/validate.md"))]
#[cfg_attr(feature = "transform", doc = include_str!("../docs/optimize.md"))]
#[cfg_attr(feature = "reflect", doc = include_str!("../docs/reflect.md"))]
#[cfg_attr(feature = "reflect", doc = include_str!("../docs/needs.md"))]
struct Manual;
