//! Writes the version, capabilities and extensions that a module needs.

use crate::{
    Error, Module,
    analysis::{FULL_INTERFACES, GlobalUses, Requirements, Target, Vce, belongs_in_interface},
    op,
    spec::{
        Opcode, Section, Version,
        words::{Words, string_words},
    },
};
use alloc::{collections::BTreeSet, vec::Vec};

impl Module {
    /// Declares the version, capabilities and extensions that the module needs, within the target, and returns them.
    ///
    /// A declaration goes only if a rule proves it unused. The version rises only if no allowed extension can stand in,
    /// and falls only if the target asks for that. Where it crosses 1.4, the interfaces of entry points follow.
    ///
    /// # Errors
    ///
    /// Names the op that does not fit the target, or that the needed version no longer has. The module is unchanged.
    pub fn update_vce(&mut self, target: &Target) -> Result<Vce, Error> {
        let (declared, needed) = (
            self.vce(),
            Requirements::new(self).deduce(target)?.vce().clone(),
        );
        let is_full = |vce: &Vce| vce.version() >= FULL_INTERFACES;
        let entry_points = if is_full(&declared) == is_full(&needed) {
            Vec::new()
        } else {
            self.interfaces(needed.version())?
        };

        let mut added = Vec::new();
        for capability in needed
            .capabilities()
            .filter(|&it| !declared.has_capability(it))
        {
            added.push((
                Section::Capability,
                Words::of(&[&Opcode::Capability, &capability]).into_instruction()?,
            ));
        }
        for name in needed
            .extensions()
            .filter(|name| !declared.has_extension(name))
        {
            added.push((
                Section::Extension,
                Words::of(&[&Opcode::Extension, &name]).into_instruction()?,
            ));
        }
        self.reserve(
            added
                .iter()
                .map(|it| it.1.len())
                .chain(entry_points.iter().map(|it| it.1.len()))
                .sum(),
        )?;

        let unused = self.globals().filter(|op| {
            op.cast::<op::Capability>()
                .is_some_and(|op| !needed.has_capability(op.capability()))
                || op
                    .cast::<op::Extension>()
                    .is_some_and(|op| !needed.has_extension(&op.name()))
        });
        for op in unused.map(|op| op.index()).collect::<Vec<_>>() {
            self.remove(op);
        }
        for (section, instruction) in added {
            self.append_to(section, &instruction);
        }
        for (op, instruction) in entry_points {
            self.rewrite(op, &instruction);
        }
        if needed.version() != declared.version() {
            self.set_version(needed.version());
        }
        Ok(needed)
    }

    /// Each `OpEntryPoint` as the version wants it. What it lists already keeps its order.
    pub(crate) fn interfaces(&self, version: Version) -> Result<Vec<(u32, Vec<u32>)>, Error> {
        self.refuse_opaque("listing the variables of entry points")?;
        let uses = GlobalUses::for_version(self, version);
        let rewrite = |entry: op::EntryPoint| {
            let words = entry.words();
            let (head, listed) = words.split_at(3 + string_words(&words[3..]).unwrap_or(0));
            let used = uses.interface(entry.entry_point(), version);
            let all = listed
                .iter()
                .copied()
                .chain(used.iter().map(|variable| variable.0));
            let (mut out, mut seen) = (Words::new(), BTreeSet::new());
            out.words.extend(head);
            out.words.extend(
                all.filter(|&id| belongs_in_interface(self, id, version) && seen.insert(id)),
            );
            Ok((
                entry.index(),
                out.into_instruction().map_err(|cause| entry.error(cause))?,
            ))
        };
        self.entry_points().map(rewrite).collect()
    }
}
