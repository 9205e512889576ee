//! What keeps stages from making one pipeline.

use super::{
    data::Scalar,
    payloads::PayloadKind,
    vectors::MAX_VECTORS,
    vulkan::{DescriptorType, Stages},
};
use crate::Value;
use core::fmt;

/// Something that keeps stages from making one pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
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
    RepeatedStage {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
    },
    /// An input of `stage`, the `variable`, has a component at `location` that `previous` has no
    /// output for. Or the stage reads it, and `previous` never writes that output.
    #[non_exhaustive]
    UnwrittenInput {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        previous: Stages,
        variable: Value,
        location: u32,
        component: u32,
    },
    /// An input of `stage`, the `variable`, reads other scalars at `location` than `previous`
    /// writes.
    #[non_exhaustive]
    InputMismatch {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        previous: Stages,
        variable: Value,
        location: u32,
        read: Scalar,
        written: Scalar,
    },
    /// Of an input of `stage`, the `variable`, and the output of `previous` at `location`, only one
    /// is for each primitive.
    #[non_exhaustive]
    PerPrimitiveMismatch {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        previous: Stages,
        variable: Value,
        location: u32,
    },
    /// No stage provides the structure that `stage` expects in its `payload`, the `variable`.
    /// `entry` is the place of the stage among those given.
    ///
    /// Which shader a ray reaches is decided at run time, so any provider among the stages will do.
    /// A struct around a single member matches that member. These need no provider:
    /// - a `vec2` hit attribute, which triangles give. Without an intersection stage a `vec3`
    ///   passes too, as samples declare one;
    /// - ray payloads and callable data, among stages without a ray generation stage.
    #[non_exhaustive]
    PayloadMismatch {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
        entry: usize,
        variable: Value,
        payload: PayloadKind,
    },
    /// The inputs of `stage`, or the outputs before it, have too many vectors to be matched.
    #[non_exhaustive]
    TooManyLocations {
        #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
        stage: Stages,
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
            Self::PerPrimitiveMismatch {
                stage,
                previous,
                location,
                ..
            } => write!(
                f,
                "location {location} is per primitive in only one of the {previous} stage \
                 and the {stage} stage"
            ),
            Self::PayloadMismatch { stage, payload, .. } => write!(
                f,
                "no stage provides the structure of the {stage} stage's {payload}"
            ),
            Self::TooManyLocations { stage } => write!(
                f,
                "the number of vectors that lead into the {stage} stage \
                 is above the limit of {MAX_VECTORS}"
            ),
        }
    }
}

impl core::error::Error for Problem {}
