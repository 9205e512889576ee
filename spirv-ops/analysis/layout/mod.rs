//! Where data lies in memory: as a module declares it, and as std140, std430 and scalar layout
//! would have it.

mod computed;
#[cfg(any(feature = "verify", feature = "reflect"))]
mod declared;
#[cfg(any(feature = "verify", feature = "reflect"))]
mod descriptors;
mod error;
#[cfg(any(feature = "verify", feature = "reflect"))]
mod placement;
mod rules;

pub use computed::{Layouts, MemberLayout, StructLayout, TypeLayout};

#[cfg(any(feature = "verify", feature = "reflect"))]
pub(crate) use declared::{DeclaredLayouts, DeclaredMember};
#[cfg(feature = "reflect")]
pub(crate) use descriptors::DescriptorKind;
#[cfg(any(feature = "verify", feature = "reflect"))]
pub use descriptors::{DescriptorLayout, DescriptorLayouts};
pub use error::LayoutError;
#[cfg(any(feature = "verify", feature = "reflect"))]
pub(crate) use placement::{BlockRules, Placed, Placements};
pub use rules::{LayoutRules, MatrixOrder};
