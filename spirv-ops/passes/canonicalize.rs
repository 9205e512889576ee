//! One op for each type, constant and undefined value.

use super::{forward_references, same_type_copies};
use crate::{
    Error, Id, Module, OpRef,
    ir::{IdMap, IdTable},
    op,
    spec::{Opcode, Section},
};
use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

/// What two ops must agree in to be one.
#[derive(PartialEq, Eq, Hash)]
struct Key<'m> {
    /// But for the result.
    words: Vec<u32>,
    /// The decorations, and a struct's names, each with its member.
    annotations: Vec<(Option<u32>, Opcode, Statement<'m>)>,
}

/// What an annotation says. A group counts by its id, since spelling it out for each of its targets
/// would be quadratic.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Statement<'m> {
    Words(&'m [u32]),
    Group(u32),
}

impl Module {
    /// Hoists undefined values to module level, one a type, and drops those unused. Merges equal
    /// types and constants.
    ///
    /// Types and constants stay apart if their decorations or groups differ, and structs also if
    /// their names do. Specialization constants and pointers that are declared ahead are never
    /// merged. A cast between types that are merged becomes an `OpCopyObject`.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids.
    pub fn canonicalize(&mut self) -> Result<(), Error> {
        self.refuse_opaque("canonicalizing")?;
        let mut survivors = IdMap::new(self);
        // Decorations may name constants that come later, so only a merge of those can call for
        // another round.
        let names_ids = |op: OpRef| {
            matches!(
                op.opcode(),
                Opcode::DecorateId | Opcode::MemberDecorateIdEXT
            )
        };
        let has_id_decorations = self.globals().any(names_ids);
        let was_any_merged = self.merge_duplicates(&mut survivors);
        while was_any_merged && has_id_decorations && self.merge_duplicates(&mut survivors) {}
        self.settle_undefs();
        if was_any_merged {
            same_type_copies::mend(self)?;
            forward_references::mend(self)?;
        }
        Ok(())
    }

    /// Whether anything was merged.
    fn merge_duplicates(&mut self, survivors: &mut IdMap) -> bool {
        let merged = self.find_duplicates(survivors);
        if merged.is_empty() {
            return false;
        }
        for &(duplicate, survivor) in &merged {
            // A name that only the duplicate had is not lost.
            let is_wanted = |module: &Self, member: Option<u32>, annotation: OpRef| {
                let mut names = module.annotations(survivor.0, member, Section::Name);
                annotation.section() == Some(Section::Name) && names.next().is_none()
            };
            self.carry_annotations(duplicate, survivor, is_wanted);
        }
        self.forget_indexes();
        self.drop_annotations_of(|id| survivors.get(id).is_some());
        let changed = self
            .ops()
            .filter_map(|op| Some((op.index(), renumbered(op, survivors)?)));
        for (op, words) in changed.collect::<Vec<_>>() {
            self.rewrite(op, &words);
        }
        for (duplicate, _) in merged {
            if let Some(op) = self.def(duplicate.0).map(|op| op.index()) {
                self.remove(op);
            }
        }
        true
    }

    /// The ids that an earlier one can stand for, each with that one, also entered in `survivors`.
    fn find_duplicates(&self, survivors: &mut IdMap) -> Vec<(Id, Id)> {
        let forward = self
            .globals()
            .filter_map(OpRef::cast::<op::TypeForwardPointer>);
        let declared_ahead: HashSet<Id> = forward.map(|op| op.pointer_type().id()).collect();
        let is_candidate = |op: &OpRef| {
            let is_shareable = op
                .info()
                .is_some_and(|info| info.is_shareable() && info.section == Section::Global);
            is_shareable && op.continuations().next().is_none()
        };
        // Only a hash and an id are kept of each op: whole keys would push the table out of the
        // cache.
        let mut firsts = HashTable::<(u64, Id)>::new();
        let mut merged = Vec::new();
        let hasher = DefaultHashBuilder::default();
        // An op may have many annotations and many duplicates, so its key is made again at most
        // once.
        let mut matched = HashMap::new();
        for op in self.ops().filter(is_candidate) {
            let Some(id) = op.result().filter(|id| !declared_ahead.contains(id)) else {
                continue;
            };
            let key = Key::new(op, id, survivors);
            let hash = hasher.hash_one(&key);
            let is_equal = |&(own, other): &(u64, Id)| {
                let other_key = || self.def(other.0).map(|op| Key::new(op, other, survivors));
                own == hash && matched.entry(other).or_insert_with(other_key).as_ref() == Some(&key)
            };
            let first = firsts.entry(hash, is_equal, |&(hash, _)| hash);
            let (_, survivor) = *first.or_insert((hash, id)).get();
            if survivor != id {
                survivors.insert(id, survivor);
                merged.push((id, survivor));
            }
        }
        merged
    }

    /// Each type has one undefined value left. It goes if it is unused, and else to module level.
    fn settle_undefs(&mut self) {
        let mut is_used = IdTable::<bool>::new(self);
        let mut undefs = Vec::new();
        let mut is_in_function = false;
        for op in self.ops() {
            is_in_function |= op.opcode() == Opcode::Function;
            op.for_each_use(|id| is_used[id] = true);
            if let Some(undef) = op.cast::<op::Undef>() {
                undefs.push((op.index(), undef.result().id(), is_in_function));
            }
        }
        let ids = undefs.iter().map(|&(_, id, _)| id);
        let unused: HashSet<Id> = ids.filter(|&id| !is_used[id]).collect();
        if !unused.is_empty() {
            self.drop_annotations_of(|id| unused.contains(&id));
        }
        for (op, id, is_in_function) in undefs {
            if !is_used[id] {
                self.remove(op);
            } else if is_in_function {
                self.relink(op, self.section_end(Section::Global));
            }
        }
    }
}

impl<'m> Key<'m> {
    fn new(op: OpRef<'m>, id: Id, survivors: &IdMap) -> Self {
        let mut words = renumbered(op, survivors).unwrap_or_else(|| op.words().to_vec());
        words.remove(words.len() - op.operand_words().len() - 1);
        let counts = |(_, annotation): &(_, OpRef)| match annotation.section() {
            Some(Section::Name) => op.opcode() == Opcode::TypeStruct,
            _ => op.opcode() != Opcode::Undef,
        };
        let describe = |(member, annotation): (Option<u32>, OpRef<'m>)| {
            let statement = match annotation.applied_group() {
                Some(group) => Statement::Group(group),
                None => Statement::Words(annotation.payload(member.is_some())),
            };
            (member, annotation.opcode(), statement)
        };
        let annotations = op.module().all_annotations(id.0).filter(counts);
        let mut annotations: Vec<_> = annotations.map(describe).collect();
        annotations.sort_unstable();
        Self { words, annotations }
    }
}

/// The op's words with each merged id replaced, if it uses any.
fn renumbered(op: OpRef, survivors: &IdMap) -> Option<Vec<u32>> {
    let mut words = None;
    op.for_each_id(|at, _| {
        if let Some(survivor) = survivors.get(Id(op.words()[at])) {
            words.get_or_insert_with(|| op.words().to_vec())[at] = survivor.0;
        }
    });
    words
}
