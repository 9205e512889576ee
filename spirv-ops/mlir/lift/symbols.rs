//! Which ids become symbols, and their names: unique, although debug names need not be.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::inline::Inline;
use super::survey::{Survey, is_plain, text_of};
use crate::mlir::interned::{Attr, AttrId};
use crate::mlir::interner::Interner;
use crate::spec::{Opcode, Trait};
use crate::{Id, OpRef, match_op, op};

/// A name is repeated at every use, so a longer debug name is cut.
pub(super) const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<Vec<u8>>,
    /// The next number to try after each stem.
    counters: HashMap<Vec<u8>, usize>,
}

impl Names {
    /// `name` if it is free; otherwise with a number after it.
    pub fn unique(&mut self, name: Vec<u8>) -> Vec<u8> {
        if self.taken.insert(name.clone()) {
            name
        } else {
            self.numbered(name)
        }
    }

    /// A name such as `spirv_var_0`, for an id that has none.
    pub fn made_up(&mut self, kind: &str) -> Vec<u8> {
        self.numbered(format!("spirv_{kind}").into())
    }

    fn numbered(&mut self, stem: Vec<u8>) -> Vec<u8> {
        let counter = self.counters.entry_ref(&stem[..]).or_default();
        loop {
            let name = [&stem, format!("_{counter}").as_bytes()].concat();
            *counter += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// What a made-up name calls the op, if it defines a symbol.
fn kind(survey: &Survey, inline: &Inline, op: OpRef, id: Id) -> Option<&'static str> {
    match op.opcode() {
        _ if op.is(Trait::Type) || is_plain(op) || inline.ids.contains(&id) => None,
        Opcode::ExtInstImport | Opcode::DecorationGroup => None,
        Opcode::String if !survey.is_decorated(id) => None,
        Opcode::Function => Some("fn"),
        Opcode::GraphARM => Some("graph"),
        _ if op.is(Trait::Variable) => Some("var"),
        _ if op.is(Trait::Specialization) => Some("spec_const"),
        _ => Some("id"),
    }
}

/// A reference for each id that is a symbol.
pub(super) fn assign(
    survey: &Survey,
    inline: &Inline,
    interner: &mut Interner,
) -> HashMap<Id, AttrId> {
    let mut names = Names::default();
    let mut symbols = HashMap::new();
    // The dialect takes an entry point's name from its function, so those come first.
    for op in survey.outer() {
        let id: Id = match_op!(op {
            entry: op::EntryPoint => entry.entry_point().into(),
            entry: op::GraphEntryPointARM => entry.graph().into(),
            _ => continue,
        });
        let name = text_of(op);
        if (1..=LONGEST_NAME).contains(&name.len()) {
            symbols
                .entry(id)
                .or_insert_with(|| interner.attr(Attr::Symbol(names.unique(name))));
        }
    }
    let mut nameless = Vec::new();
    for op in survey.outer() {
        let Some(id) = op.result().filter(|id| !symbols.contains_key(id)) else {
            continue;
        };
        let Some(kind) = kind(survey, inline, op, id) else {
            continue;
        };
        match survey.name(id) {
            Some(mut name) => {
                name.truncate(LONGEST_NAME);
                symbols.insert(id, interner.attr(Attr::Symbol(names.unique(name))));
            }
            None => nameless.push((id, kind)),
        }
    }
    for (id, kind) in nameless {
        symbols.insert(id, interner.attr(Attr::Symbol(names.made_up(kind))));
    }
    symbols
}
