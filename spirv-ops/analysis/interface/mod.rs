//! The inputs and outputs of a stage: their locations and components, and the types of built-ins.

#[cfg(feature = "verify")]
mod built_ins;
mod locations;
mod slots;

#[cfg(feature = "verify")]
pub(crate) use {
    built_ins::{Scalar, Shape, built_in_shape},
    locations::components,
};
pub(crate) use {
    locations::Locations,
    slots::{Slot, StageVariable},
};
