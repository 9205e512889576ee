//! The values of constants: integers read where they stand, and specialization constants evaluated.

mod error;
mod evaluate;
mod integer;
mod operation;
mod scalar;
mod specialization;
mod store;

pub use error::{ConstantError, ConstantProblem};
pub use evaluate::{Constants, Evaluated};
pub use integer::Integer;
pub use specialization::{ParseSpecValueError, SpecValue, Specialization};
