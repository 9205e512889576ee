//! What keeps stages from making one pipeline.

use super::{
    data::Scalar,
    vulkan::{DescriptorType, Stages},
};
use crate::Value;
use core::fmt;

/// Something that keeps stages from making one pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields mean")]
pub enum Problem {
    /// No one type of descriptor serves both uses of a binding. Each comes with its stages.
    #[non_exhaustive]
    BindingConflict {
        set: u32,
        binding: u32,
        first: (Stages, DescriptorType),
        second: (Stages, DescriptorType),
    },
    /// A graphics stage is there twice. Its inputs and outputs are taken from the first.
    #[non_exhaustive]
    RepeatedStage { stage: Stages },
    /// An input of `stage`, the `variable`, has a component at `location` that `previous` has no
    /// output for, or an output that it never writes.
    #[non_exhaustive]
    UnwrittenInput {
        stage: Stages,
        previous: Stages,
        variable: Value,
        location: u32,
        component: u32,
    },
    /// An input of `stage`, the `variable`, reads other scalars at `location` than `previous`
    /// writes.
    #[non_exhaustive]
    InputMismatch {
        stage: Stages,
        previous: Stages,
        variable: Value,
        location: u32,
        read: Scalar,
        written: Scalar,
    },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BindingConflict {
                set,
                binding,
                first: (first_stages, first),
                second: (second_stages, second),
            } => write!(
                f,
                "set {set}, binding {binding} has conflicting types: \
                 {first} in {first_stages}, and {second} in {second_stages}"
            ),
            Self::RepeatedStage { stage } => write!(f, "there is more than one {stage} stage"),
            Self::UnwrittenInput {
                stage,
                previous,
                location,
                component,
                ..
            } => write!(
                f,
                "the {stage} stage has an input at location {location}, component {component}, \
                 which the {previous} stage does not write"
            ),
            Self::InputMismatch {
                stage,
                previous,
                location,
                read,
                written,
                ..
            } => write!(
                f,
                "the {stage} stage reads {read} at location {location}, \
                 where the {previous} stage writes {written}"
            ),
        }
    }
}

impl core::error::Error for Problem {}
