//! What may be imported and exported.
//!
//! Follows SPIR-V 2.13 "Linkage".

use crate::verify::prelude::*;

rules!(
    /// A function has a body unless it is imported, and then it has none.
    #[rule(Layout)]
    fn function_is_defined_or_imported(cx: &Context, function: op::Function) -> Outcome {
        let mut rest = core::iter::successors(function.next(), OpRef::next);
        let end = rest.find(|op| matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd));
        let has_body = end.is_some_and(|op| op.opcode() == Opcode::Label);
        let is_imported = is_imported(cx, function.result().id());
        ensure!(
            has_body || is_imported,
            "a function without a body needs Import linkage"
        );
        ensure!(
            !has_body || !is_imported,
            "an imported function cannot have a body"
        );
        Ok(())
    }

    /// An imported variable has no initializer.
    #[rule(Decorations)]
    fn import_has_no_initializer(cx: &Context, variable: Variable) -> Outcome {
        ensure!(variable.initializer.is_none() || !is_imported(cx, variable.result.id()));
        Ok(())
    }

    /// The function of an entry point has no `LinkageAttributes`.
    #[rule(EntryPoints)]
    fn entry_point_has_no_linkage(cx: &Context, entry: EntryPoint) -> Outcome {
        ensure!(
            !cx.decorations()
                .has(entry.function, DecorationKind::LinkageAttributes)
        );
        Ok(())
    }
);

fn is_imported(cx: &Context, id: Id) -> bool {
    let linkage = cx.decorations().find(id, DecorationKind::LinkageAttributes);
    let linkage_type = linkage.and_then(|linkage| linkage.parameters.last().copied());
    linkage_type.map(LinkageType::new) == Some(LinkageType::Import)
}
