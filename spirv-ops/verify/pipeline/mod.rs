//! The rules about entry points, their stages, their interfaces and decorations.

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[];
