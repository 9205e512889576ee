//! The values of constants: integers read where they stand, and specialization constants evaluated.

mod conditions;
mod error;
mod evaluate;
mod fold;
mod integer;
mod operation;
mod scalar;
mod specialization;
mod store;

pub use error::{ConstantError, ConstantProblem};
pub use evaluate::{Constants, Evaluated};
pub use fold::Literal;
pub use integer::Integer;
pub use specialization::{ParseSpecValueError, SpecKey, SpecValue, Specialization};
