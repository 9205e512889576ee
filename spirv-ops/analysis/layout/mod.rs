//! Where data lies in memory: as a module declares it, and as std140, std430 and scalar layout
//! would have it.

mod computed;
mod declared;
mod error;
mod rules;

pub use computed::{Layouts, MemberLayout, StructLayout, TypeLayout};

pub(crate) use declared::{DeclaredLayouts, DeclaredMember, MatrixLayout};
pub use error::LayoutError;
pub use rules::{LayoutRules, MatrixOrder};
