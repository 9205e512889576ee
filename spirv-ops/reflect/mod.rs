//! What a pipeline needs to know of a module: descriptors, push constants, inputs and outputs,
//! specialization constants and workgroups.
//!
//! A [`Reflection`] borrows nothing, and each item has the handle of its variable or type, so the
//! module can be edited by what was found in it. With the feature `serde`, the answers can be stored.
//!
//! ```
//! use spirv_ops::reflect::PipelineLayout;
//! use spirv_ops::spec::Decoration;
//!
//! let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
//! let reflection = module.reflect()?;
//! for binding in &reflection.bindings {
//!     println!("{}.{}: {:?}", binding.set, binding.binding, binding.descriptor_type);
//!     module.decorate(binding.variable, Decoration::DescriptorSet(binding.set + 1))?;
//! }
//! let layout = PipelineLayout::new([(&reflection, &reflection.entry_points[0])]);
//! assert!(layout.problems.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bindings;
mod context;
mod data;
mod describe;
mod entry_points;
mod error;
mod format;
mod heaps;
mod interface;
mod linkage;
mod payloads;
mod pipeline;
mod problem;
mod reflection;
mod spec_constants;
#[cfg(feature = "serde")]
mod stored;
mod vectors;
mod vulkan;
mod workgroup;

pub use crate::analysis::{Access, Heap, MemberAccess, Sampling};
pub use bindings::{Binding, BufferBlock, Image};
pub use data::{DataType, Dimension, Member, Pointee, Scalar, ScalarKind, Shape, Struct};
pub use entry_points::{BindingUse, EntryPoint, PushConstantUse};
pub use error::{Cause, Error};
pub use format::Format;
pub use heaps::{HeapUse, MemberUse};
pub use interface::InterfaceVariable;
pub(crate) use interface::is_primitive_indices;
pub use payloads::{Payload, PayloadKind};
pub use pipeline::{LayoutBinding, PipelineLayout, PushConstantRange};
pub use problem::Problem;
pub use reflection::Reflection;
pub use spec_constants::SpecConstant;
pub use vectors::VertexAttribute;
pub use vulkan::{DescriptorType, Stages};
pub use workgroup::WorkgroupSize;
