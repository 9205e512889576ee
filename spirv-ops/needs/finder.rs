//! Finding the needs of a module: what every part of that reads, and adds to.

use super::{Demand, Enable, Need, Needs, lines};
use crate::{
    Module, OpRef,
    analysis::{Analyses, Constants, Specialization, quote},
    reflect::{EntryPoint, Reflection},
};
use alloc::{format, string::ToString};
use core::fmt::Display;

/// A need as the definitions state it. What they leave out is empty.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub subject: &'static str,
    /// What follows `VUID-RuntimeSpirv-`.
    pub vuid: &'static str,
    pub any_of: &'static [Enable],
}

impl Rule {
    pub const fn new(subject: &'static str, vuid: &'static str, any_of: &'static [Enable]) -> Self {
        Self {
            subject,
            vuid,
            any_of,
        }
    }
}

pub(super) struct Finder<'a, 'm> {
    pub facts: &'a Analyses<'m>,
    pub constants: &'m Constants<'m>,
    pub reflection: &'a Reflection,
    pub needs: Needs,
}

impl Needs {
    /// What a module needs, under the specialization of its reflection.
    ///
    /// To ask for some entry points only, drop the others from the reflection. What the module
    /// declares counts in any case, since Vulkan takes it whole.
    ///
    /// Limits are those of one entry point, and the least that it can need:
    /// - A runtime array of descriptors counts as one. The limits for update-after-bind sets are
    ///   not offered as alternatives.
    /// - Built-ins take no locations.
    /// - Mesh output memory is for one view, before a device rounds up the numbers of vertices and
    ///   primitives.
    pub fn new(module: &Module, reflection: &Reflection) -> Self {
        let changed = reflection
            .spec_constants
            .iter()
            .filter(|it| it.value != it.default);
        let given = changed.fold(Specialization::new(), |all, it| {
            all.with(it.spec_id, it.value.clone())
        });
        let constants = Constants::new(module, &given);
        let constants = constants.unwrap_or_else(|_| Constants::with_defaults(module));
        let mut finder = Finder {
            facts: &Analyses::new(module),
            constants: &constants,
            reflection,
            needs: Self::default(),
        };
        finder.add_declarations();
        finder.add_ops();
        finder.add_layouts();
        finder.add_images();
        finder.add_streams();
        finder.add_reserved_memory();
        for entry in &reflection.entry_points {
            finder.add_float_modes(entry);
            finder.add_resources(entry);
            finder.add_interface(entry);
            finder.add_workgroup(entry);
        }
        lines::locate(finder.facts, finder.needs.named_mut());
        finder.needs
    }
}

impl<'m> Finder<'_, 'm> {
    pub fn add(&mut self, any_of: &[Enable], subject: impl Display, vuid: &str, op: Option<OpRef>) {
        if !self.needs.covers(any_of) {
            self.needs.add(need(any_of, subject, vuid, op));
        }
    }

    pub fn add_rule(&mut self, rule: Rule, op: Option<OpRef>) {
        self.add(rule.any_of, rule.subject, rule.vuid, op);
    }

    /// Every device has none of something.
    pub fn add_limit(&mut self, name: &'static str, amount: u64, subject: &str, op: Option<OpRef>) {
        if amount != 0 {
            let demand = Demand::AtLeast(amount.try_into().unwrap_or(i64::MAX));
            self.add(&[Enable::Property(name, demand)], subject, "", op);
        }
    }

    pub fn op_of(&self, entry: &EntryPoint) -> Option<OpRef<'m>> {
        let declaration = self.facts.module.op(entry.op).ok();
        declaration.or_else(|| self.facts.def(entry.function))
    }
}

pub(super) fn need(
    any_of: &[Enable],
    subject: impl Display,
    vuid: &str,
    op: Option<OpRef>,
) -> Need {
    Need {
        any_of: any_of.to_vec(),
        is_known: true,
        subject: subject.to_string(),
        vuid: (!vuid.is_empty()).then(|| format!("VUID-RuntimeSpirv-{vuid}")),
        op: op.map(|op| op.handle()),
        op_text: op.map(quote),
        location: None,
        module: 0,
    }
}
