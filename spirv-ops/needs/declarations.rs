//! The version, the capabilities and the extensions that a module declares.

use super::{
    Need,
    finder::{Finder, need},
    rows,
};
use crate::{
    OpRef,
    analysis::{
        Requirements, quote,
        vulkan::{self, Support},
    },
    match_op, op,
};
use core::fmt::Display;
use hashbrown::HashMap;

impl Finder<'_, '_> {
    pub(super) fn add_declarations(&mut self) {
        let version = self.facts.module.header().version();
        match (version.major, version.minor) {
            (1, 0) => {}
            (1, 1..=3) => self.add_rule(rows::SPIRV_1_3, None),
            (1, 4) => self.add_rule(rows::SPIRV_1_4, None),
            (1, 5) => self.add_rule(rows::SPIRV_1_5, None),
            (1, 6) => self.add_rule(rows::SPIRV_1_6, None),
            _ => self.add_declared(Support::NotKnown, format_args!("SPIR-V {version}"), None),
        }
        // The op that needs a capability says more than its declaration.
        let mut users = HashMap::new();
        for need in Requirements::of(self.facts).needs().iter().rev() {
            users.extend(need.capabilities().iter().map(|&it| (it, need.op())));
        }
        for op in self.facts.module.globals() {
            match_op!(op {
                it: op::Capability => {
                    let capability = it.capability();
                    let cause = users.get(&capability).copied().or(Some(op));
                    let support = vulkan::capability(capability);
                    self.add_declared(support, format_args!("capability {capability}"), cause);
                },
                it: op::Extension => {
                    let name = quote(it.name());
                    let support = vulkan::extension(&name);
                    self.add_declared(support, format_args!("extension {name}"), Some(op));
                },
                _ => {},
            });
        }
    }

    fn add_declared(&mut self, support: Support, subject: impl Display, op: Option<OpRef>) {
        match support {
            Support::By(any_of) => self.add(any_of, subject, "", op),
            _ => self.needs.add(Need {
                is_known: support == Support::Absent,
                ..need(&[], subject, "", op)
            }),
        }
    }
}
