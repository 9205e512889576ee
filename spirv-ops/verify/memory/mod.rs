//! The rules about memory, pointers, images and groups.

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[];
