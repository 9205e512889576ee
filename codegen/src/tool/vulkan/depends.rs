//! The `depends` of an extension: names between `+` (and), `,` (or) and brackets, read from left to
//! right.

use std::collections::{BTreeMap, BTreeSet};

/// Deeper than any real chain of extensions, so that one that needs itself ends.
const MAX_DEPTH: usize = 16;

pub(super) struct Extension<'x> {
    pub number: u32,
    pub is_of_device: bool,
    pub depends: Option<&'x str>,
}

/// The device extensions to enable. None if the version is too low for any to do.
type Choice<'x> = Option<BTreeSet<&'x str>>;

pub(super) struct Solver<'r, 'x> {
    pub extensions: &'r BTreeMap<&'x str, Extension<'x>>,
    /// The name of the device's version, such as `VK_VERSION_1_2`.
    pub version: &'r str,
    pub known: BTreeMap<&'x str, Choice<'x>>,
}

impl<'x> Solver<'_, 'x> {
    /// What it takes to have a version or an extension, which is among it.
    pub fn solve(&mut self, name: &'x str, depth: usize) -> Choice<'x> {
        if name.starts_with("VK_VERSION_") {
            return (name <= self.version).then(BTreeSet::new);
        }
        if let Some(known) = self.known.get(name) {
            return known.clone();
        }
        let extension = self.extensions.get(name).filter(|_| depth < MAX_DEPTH)?;
        let mut choice = match extension.depends {
            Some(mut text) => self.expression(&mut text, depth + 1),
            None => Some(BTreeSet::new()),
        };
        if let Some(names) = choice.as_mut().filter(|_| extension.is_of_device) {
            names.insert(name);
        }
        self.known.insert(name, choice.clone());
        choice
    }

    /// Reads up to the end of the text, or past its closing bracket.
    fn expression(&mut self, text: &mut &'x str, depth: usize) -> Choice<'x> {
        let mut choice = self.operand(text, depth);
        while let Some((operator, rest)) = text.split_at_checked(1) {
            *text = rest;
            choice = match operator {
                "+" => choice.zip(self.operand(text, depth)).map(|(a, b)| &a | &b),
                "," => {
                    let alternatives = choice.into_iter().chain(self.operand(text, depth));
                    alternatives.min_by_key(|it| self.cost(it))
                }
                _ => break,
            };
        }
        choice
    }

    fn operand(&mut self, text: &mut &'x str, depth: usize) -> Choice<'x> {
        if let Some(rest) = text.strip_prefix('(').filter(|_| depth < MAX_DEPTH) {
            *text = rest;
            return self.expression(text, depth + 1);
        }
        let name;
        (name, *text) = text.split_at(text.find(['+', ',', ')']).unwrap_or(text.len()));
        self.solve(name, depth)
    }

    /// Older extensions are more widely supported.
    fn cost(&self, names: &BTreeSet<&str>) -> Option<u32> {
        names.iter().map(|&it| self.extensions[it].number).max()
    }
}
