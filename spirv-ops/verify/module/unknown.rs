//! Words that the grammar does not describe.

use crate::verify::{definitions::is_non_semantic, prelude::*};

cited_rules!(
    /// For a named environment, the grammar knows every opcode, enumerant and semantic extended
    /// set.
    #[rule(Requirements)]
    const KNOWN: &str = "words_are_known";
);

pub(super) fn check(cx: &Context, report: &mut Report) {
    if !cx.options.refuse_unknown_words {
        return;
    }
    for import in cx.module.import_ids().filter_map(|id| cx.def(Id::new(id))) {
        let set = import
            .cast::<op::ExtInstImport>()
            .map(|it| Import::named(&it.name()));
        if set.is_some_and(|set| set.set.is_none() && !set.non_semantic) {
            report.add(import, finding!("this extended set is not known").of(KNOWN));
        }
    }
    // The reader has met every unknown word, which spares other modules a walk over all operands.
    if !cx.module.may_be_opaque() && cx.module.warnings().is_empty() {
        return;
    }
    let is_of_unknown_set = |op: OpRef| op.import().is_some_and(|import| import.set.is_none());
    for op in cx.module.ops().filter(has_unknown_words) {
        if !is_non_semantic(op) && !is_of_unknown_set(op) {
            report.add(
                op,
                finding!("the op has words that are not known").of(KNOWN),
            );
        }
    }
}

fn has_unknown_words(op: &OpRef) -> bool {
    let mut slots = op.slots();
    slots.by_ref().for_each(drop);
    op.info().is_none() || slots.problem.is_some()
}
