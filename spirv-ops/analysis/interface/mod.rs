//! The locations and components that the inputs and outputs of a stage take.

mod locations;
mod slots;

#[allow(unused_imports, reason = "its users are on their way")]
pub(crate) use {
    locations::{Locations, components},
    slots::{Slot, StageVariable},
};
