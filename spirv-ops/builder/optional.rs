//! The optional operands of an op, set by name.

use crate::spec::words::{Encode, Words};
use alloc::vec::Vec;
use core::{fmt, marker::PhantomData};

/// An op's optional operands, with a setter each. Name it by its alias in
/// [`options`](super::options).
///
/// Its type parameters are no part of the API.
pub struct Options<Shape, const COUNT: usize> {
    given: Vec<(usize, Words)>,
    shape: PhantomData<fn() -> Shape>,
}

impl<Shape, const COUNT: usize> Options<Shape, COUNT> {
    /// None of them.
    pub fn new() -> Self {
        Self {
            given: Vec::new(),
            shape: PhantomData,
        }
    }

    pub(super) fn with(mut self, index: usize, operand: &dyn Encode) -> Self {
        self.given.push((index, Words::of(&[operand])));
        self
    }
}

impl<Shape, const COUNT: usize> Encode for Options<Shape, COUNT> {
    fn encode(&self, out: &mut Words) {
        for index in 0..COUNT {
            self.given
                .iter()
                .rfind(|(own, _)| *own == index)
                .map(|(_, words)| words)
                .encode(out);
        }
    }
}

impl<Shape, const COUNT: usize> Default for Options<Shape, COUNT> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Shape, const COUNT: usize> Clone for Options<Shape, COUNT> {
    fn clone(&self) -> Self {
        Self {
            given: self.given.clone(),
            shape: PhantomData,
        }
    }
}

impl<Shape, const COUNT: usize> fmt::Debug for Options<Shape, COUNT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                self.given
                    .iter()
                    .map(|(index, operand)| (index, &operand.words)),
            )
            .finish()
    }
}
