//! The rules about ops that compute values.

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[];
