//! Where each section before the functions ends, which is where its next op goes.

use crate::{
    ir::{Module, OpRef},
    spec::{Section, Trait},
};

const COUNT: usize = Section::Global as usize + 1;

/// For each section, the op after which the next one goes; 0 for the very start. Later sections
/// never end earlier.
#[derive(Clone)]
pub(super) struct Sections([u32; COUNT]);

/// The section whose end the op extends. A location belongs with what follows it, which may be a
/// function.
fn section_of(op: OpRef) -> Option<usize> {
    op.info()
        .filter(|info| !info.is(Trait::Location))
        .map(|info| info.section as usize)
        .filter(|&it| it < COUNT)
}

impl Sections {
    fn build(module: &Module) -> Self {
        let mut ends = [0; COUNT];
        for op in module
            .globals()
            .take_while(|op| op.section() != Some(Section::Graph))
        {
            // An unknown op may be a type that later ops need.
            let section = if op.info().is_none() {
                Some(COUNT - 1)
            } else {
                section_of(op)
            };
            if let Some(section) = section {
                ends[section..].fill(op.index);
            }
        }
        Self(ends)
    }

    pub fn linked(&mut self, op: OpRef, previous: u32) {
        let Some(section) = section_of(op) else {
            return;
        };
        self.0[section..]
            .iter_mut()
            .filter(|end| **end == previous)
            .for_each(|end| *end = op.index);
    }

    pub fn unlinked(&mut self, op: u32, previous: u32) {
        self.0
            .iter_mut()
            .filter(|end| **end == op)
            .for_each(|end| *end = previous);
    }
}

impl Module {
    /// The op after which the next op of a section goes; 0 for the very start.
    pub(crate) fn section_end(&self, section: Section) -> u32 {
        self.indexes.sections.get(|| Sections::build(self)).0[(section as usize).min(COUNT - 1)]
    }
}
