//! One op for each type, constant and undefined value.

use crate::{
    Error, Module, OpRef, op,
    spec::{Opcode, Section, Trait},
};
use alloc::{vec, vec::Vec};
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

/// What two ops must agree in to be one: their words but for the result, their decorations, and a struct's names.
type Key<'m> = (Vec<u32>, Vec<(Option<u32>, Opcode, &'m [u32])>);

impl Module {
    /// Hoists undefined values to module level, one a type, and drops those unused. Merges equal types and constants.
    ///
    /// Types and constants stay apart if their decorations or groups differ, and structs also if their names do.
    /// Specialization constants and pointers that are declared ahead are never merged.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids.
    pub fn canonicalize(&mut self) -> Result<(), Error> {
        self.refuse_opaque("canonicalizing")?;
        let mut survivors = vec![0; self.id_capacity()];
        // Decorations may name constants that come later, so only a merge of those can call for another round.
        let has_id_decorations = self.globals().any(|op| {
            matches!(
                op.opcode(),
                Opcode::DecorateId | Opcode::MemberDecorateIdEXT
            )
        });
        let was_any_merged = self.merge_duplicates(&mut survivors);
        while was_any_merged && has_id_decorations && self.merge_duplicates(&mut survivors) {}
        self.settle_undefs();
        if was_any_merged {
            super::same_type_copies::mend(self)?;
        }
        Ok(())
    }

    /// Whether anything was merged.
    fn merge_duplicates(&mut self, survivors: &mut [u32]) -> bool {
        let merged = self.find_duplicates(survivors);
        if merged.is_empty() {
            return false;
        }
        for &id in &merged {
            // A name that only the duplicate had is not lost.
            let survivor = survivors[id as usize];
            let is_wanted = |module: &Self, member: Option<u32>, note: OpRef| {
                note.section() == Some(Section::Name)
                    && module
                        .annotations(survivor, member, Section::Name)
                        .next()
                        .is_none()
            };
            self.carry_notes(id, survivor, is_wanted);
        }
        self.forget_indexes();
        self.drop_notes_of(|id| survivors[id as usize] != 0);
        let changed: Vec<_> = self
            .ops()
            .filter_map(|op| Some((op.index(), renumbered(op, survivors)?)))
            .collect();
        changed
            .into_iter()
            .for_each(|(op, words)| self.rewrite(op, &words));
        let duplicates: Vec<_> = merged
            .iter()
            .filter_map(|&id| self.def(id))
            .map(|op| op.index())
            .collect();
        duplicates.into_iter().for_each(|op| self.remove(op));
        true
    }

    /// The ids that an earlier one can stand for, each entered in `survivors` with that one.
    fn find_duplicates(&self, survivors: &mut [u32]) -> Vec<u32> {
        let forward = self
            .globals()
            .filter_map(OpRef::cast::<op::TypeForwardPointer>);
        let declared_ahead: HashSet<u32> = forward.map(|op| op.pointer_type().0).collect();
        let is_candidate = |op: &OpRef| {
            let is_shareable = op
                .info()
                .is_some_and(|info| info.is_shareable() && info.section == Section::Global);
            is_shareable && op.continuations().next().is_none()
        };
        // Only a hash and an id are kept of each op, since whole keys would push the table out of the cache.
        let (mut first, mut merged) = (HashTable::<(u64, u32)>::new(), Vec::new());
        let hasher = DefaultHashBuilder::default();
        // An op may have many annotations and many duplicates, so its key is made again at most once.
        let mut matched = HashMap::new();
        for op in self.ops().filter(is_candidate) {
            let Some(id) = op
                .result()
                .map(|id| id.0)
                .filter(|id| !declared_ahead.contains(id))
            else {
                continue;
            };
            let key = self.key(op, id, survivors);
            let hash = hasher.hash_one(&key);
            let is_equal = |&(own, other): &(u64, u32)| {
                let other_key = || self.def(other).map(|op| self.key(op, other, survivors));
                own == hash && matched.entry(other).or_insert_with(other_key).as_ref() == Some(&key)
            };
            let survivor = first
                .entry(hash, is_equal, |it| it.0)
                .or_insert((hash, id))
                .get()
                .1;
            if survivor != id {
                survivors[id as usize] = survivor;
                merged.push(id);
            }
        }
        merged
    }

    fn key<'m>(&'m self, op: OpRef, id: u32, survivors: &[u32]) -> Key<'m> {
        let mut words = renumbered(op, survivors).unwrap_or_else(|| op.words().to_vec());
        words.remove(if op.is(Trait::Type) { 1 } else { 2 });
        let counts = |note: &OpRef| match note.section() {
            Some(Section::Name) => op.opcode() == Opcode::TypeStruct,
            _ => op.opcode() != Opcode::Undef,
        };
        // A group counts by its id: spelling it out for each of its targets would be quadratic.
        let describe = |(member, note): (Option<u32>, OpRef<'m>)| {
            let words = note
                .applied_group()
                .map_or(note.payload(member.is_some()), |_| &note.words()[1..2]);
            (member, note.opcode(), words)
        };
        let mut annotations: Vec<_> = self
            .all_annotations(id)
            .filter(|(_, note)| counts(note))
            .map(describe)
            .collect();
        annotations.sort_unstable();
        (words, annotations)
    }

    /// Each type has one undefined value left. It goes if it is unused, and else to module level.
    fn settle_undefs(&mut self) {
        let [mut is_used, mut is_undef] = [(); 2].map(|()| vec![false; self.id_capacity()]);
        let (mut undefs, mut is_in_function) = (Vec::new(), false);
        for op in self.ops() {
            is_in_function |= op.opcode() == Opcode::Function;
            op.for_each_id(|at, role| is_used[op.words()[at] as usize] |= !role.is_target());
            if op.opcode() == Opcode::Undef {
                is_undef[op.words()[2] as usize] = true;
                undefs.push((op.index(), op.words()[2], is_in_function));
            }
        }
        if undefs.iter().any(|&(_, id, _)| !is_used[id as usize]) {
            self.drop_notes_of(|id| is_undef[id as usize] && !is_used[id as usize]);
        }
        for (op, id, is_in_function) in undefs {
            if !is_used[id as usize] {
                self.remove(op);
            } else if is_in_function {
                self.relink(op, self.section_end(Section::Global));
            }
        }
    }
}

/// The op's words with each merged id replaced, if it uses any.
fn renumbered(op: OpRef, survivors: &[u32]) -> Option<Vec<u32>> {
    let mut words = None;
    op.for_each_id(|at, _| match survivors[op.words()[at] as usize] {
        0 => {}
        survivor => words.get_or_insert_with(|| op.words().to_vec())[at] = survivor,
    });
    words
}
