//! Words that the grammar does not describe.
//!
//! Follows SPIR-V 3 "Binary Form".

use crate::verify::{definitions::is_non_semantic, prelude::*};

cited_rules!(
    /// The grammar knows every opcode, enumerant and semantic extended set.
    #[rule(Requirements)]
    const KNOWN: &str = "words_are_known";
);

pub(super) fn check(cx: &Context, report: &mut Report) {
    if cx.options.allow_unknown {
        return;
    }
    for import in cx.module.import_ids().filter_map(|id| cx.def(Id::new(id))) {
        let Some(name) = import.cast::<op::ExtInstImport>().map(|it| it.name()) else {
            continue;
        };
        let set = Import::named(&name);
        if set.set.is_none() && !set.non_semantic {
            let cause = format_args!("unknown extended instruction set \"{}\"", quote(name));
            report.add(import, unchecked(cause));
        }
    }
    // Reading and editing meet every unknown word, which spares other modules this walk.
    if !cx.module.may_be_opaque() && cx.module.warnings().is_empty() {
        return;
    }
    for op in cx.module.ops() {
        let is_of_unknown_set = op.import().is_some_and(|import| import.set.is_none());
        let mut slots = op.slots();
        slots.by_ref().for_each(drop);
        if let Some(cause) = slots
            .problem
            .filter(|_| !is_non_semantic(op) && !is_of_unknown_set)
        {
            report.add(op, unchecked(cause));
        }
    }
}

fn unchecked(cause: impl core::fmt::Display) -> RawFinding {
    finding!(
        "{cause}, which cannot be checked; update the grammar with `cargo codegen update`, or \
         describe it in an overlay"
    )
    .of(KNOWN)
}
