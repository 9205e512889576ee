//! The locations and components that the inputs and outputs of a stage take.

mod locations;
mod slots;

pub(crate) use {
    locations::{Locations, components},
    slots::{Slot, StageVariable},
};
