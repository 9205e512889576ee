//! What a shader asks of a Vulkan device, and whether a device has it.
//!
//! ```
//! use spirv_ops::needs::{Device, Needs};
//!
//! let module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
//! let needs = Needs::new(&module, &module.reflect()?);
//! for need in needs.iter() {
//!     println!("{need}, for {}", need.subject);
//! }
//! let selection = Device::new((1, 3)).select(&needs).expect("it needs no feature");
//! assert!(selection.features.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod declarations;
mod device;
mod finder;
mod interface;
mod layout;
mod lines;
mod need;
mod numbers;
#[cfg(feature = "serde")]
mod profile;
mod resources;
mod rows;
mod selection;
#[cfg(feature = "serde")]
mod stored;
mod workgroups;

pub use crate::analysis::vulkan::{Demand, Enable, Feature, FeatureStruct};
pub use device::{Device, PropertyValue, Verdict};
pub use need::{Need, Needs};
#[cfg(feature = "serde")]
pub use profile::{ProfileError, Profiles};
pub use selection::Selection;
