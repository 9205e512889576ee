//! Writes the version, capabilities and extensions that a module needs.

use crate::{
    Error, Module, OpRef, Value,
    analysis::{Analyses, EntryPoint, FULL_INTERFACES, Requirements, Target, Variable, Vce},
    diagnostic::Cause,
    match_op, op,
    spec::{
        Opcode, Section, Version,
        words::{Encode, Words},
    },
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// How many variables the entry points may come to list beyond as many as they do. Each may use
/// every variable, which would square the module's size.
const MAX_NEWLY_LISTED: usize = 1_000_000;

impl Module {
    /// Declares the version, capabilities and extensions that the module needs, within the target,
    /// and returns them.
    ///
    /// A declaration goes only if a rule proves it unused. The version rises only if no allowed
    /// extension can stand in, and falls only if the target asks for that. Where it crosses 1.4,
    /// the interfaces of entry points follow.
    ///
    /// # Errors
    ///
    /// Names the op that does not fit the target, or that the needed version no longer has. The
    /// module is unchanged.
    pub fn update_vce(&mut self, target: &Target) -> Result<Vce, Error> {
        let declared = self.vce();
        let needed = Requirements::new(self).deduce(target)?.vce().clone();
        self.transaction(|module| {
            module.remove_declarations_beyond(&needed);
            for capability in needed
                .capabilities()
                .filter(|&it| !declared.has_capability(it))
            {
                module.add_declaration(Section::Capability, Opcode::Capability, &capability)?;
            }
            for name in needed
                .extensions()
                .filter(|name| !declared.has_extension(name))
            {
                module.add_declaration(Section::Extension, Opcode::Extension, &name)?;
            }
            let is_full = |vce: &Vce| vce.version() >= FULL_INTERFACES;
            if is_full(&declared) != is_full(&needed) {
                for (entry_point, words) in module.interfaces(needed.version())? {
                    module.reserve(words.len())?;
                    module.rewrite(entry_point, &words);
                }
            }
            Ok::<_, Error>(())
        })?;
        if needed.version() != declared.version() {
            self.set_version(needed.version());
        }
        Ok(needed)
    }

    fn remove_declarations_beyond(&mut self, needed: &Vce) {
        let is_unused = |&op: &OpRef| {
            match_op!(op {
                it: op::Capability => !needed.has_capability(it.capability()),
                it: op::Extension => !needed.has_extension(&it.name()),
                _ => false,
            })
        };
        let unused: Vec<_> = self
            .globals()
            .filter(is_unused)
            .map(|op| op.index())
            .collect();
        for op in unused {
            self.remove(op);
        }
    }

    fn add_declaration(
        &mut self,
        section: Section,
        opcode: Opcode,
        what: &dyn Encode,
    ) -> Result<(), Error> {
        let words = Words::of(&[&opcode, what]).into_instruction()?;
        self.reserve(words.len())?;
        self.append_to(section, &words);
        Ok(())
    }

    /// Each entry point as the version wants it. What it lists already keeps its order.
    pub(crate) fn interfaces(&self, version: Version) -> Result<Vec<(u32, Vec<u32>)>, Error> {
        self.refuse_opaque("listing the variables of entry points")?;
        let facts = Analyses::new(self);
        let is_listed = |variable: &Variable| variable.belongs_in_interface(version);
        let entries = facts.entry_points().all();
        let listed: usize = entries.iter().map(|it| it.interface().count()).sum();
        let most = listed + MAX_NEWLY_LISTED;
        let uses = facts.global_uses_up_to(most, is_listed);
        let used: usize = entries.iter().map(|it| uses.of(it.function).len()).sum();
        if used > most || !entries.iter().all(|it| uses.covers(it.function)) {
            let what = "the number of variables to add to entry points";
            let limit = MAX_NEWLY_LISTED;
            return Err(Cause::FixedLimit { what, limit }.into());
        }
        let rewrite = |entry: &EntryPoint| {
            let mut seen = HashSet::new();
            let belongs = |&it: &Value| {
                facts.variable(it).is_some_and(|it| is_listed(&it)) && seen.insert(it)
            };
            let listed = entry
                .interface()
                .chain(uses.of(entry.function).iter().copied());
            // The name keeps its bytes, which need not be UTF-8.
            let before_interface = entry.op.words().len() - entry.interface().count();
            let mut out = Words::new();
            out.words.extend(&entry.op.words()[..before_interface]);
            out.words
                .extend(listed.filter(belongs).map(|variable| variable.0));
            let words = out
                .into_instruction()
                .map_err(|cause| entry.op.error(cause))?;
            Ok((entry.op.index(), words))
        };
        entries.iter().map(rewrite).collect()
    }
}
