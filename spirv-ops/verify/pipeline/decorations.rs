//! What the table of decorations says: their targets, and which may stand together.
//!
//! Follows SPIR-V 3.2.19 "Decoration", 3.3.3 "Annotation Instructions".

use super::{
    decorated::Decorated,
    tables::{DecorationRow, Limit, decoration_row, distinct, enumerants, takes_ids},
};
use crate::{spec::OperandKind, verify::prelude::*};
use hashbrown::HashSet;

rules!(
    /// A decoration is on the kind of thing that it is for.
    #[rule(Decorations)]
    fn decoration_target(cx: &Context, decorated: Decorated) -> Outcome {
        let Applied { kind, target, .. } = *decorated;
        let row = decoration_row(kind);
        if !row.in_groups && decorated.is_from_group() {
            return Ok(());
        }
        if decorated.member.is_some() {
            ensure!(row.on_members, "{kind} cannot be on a member of a struct");
            return Ok(());
        }
        let Limit::Only(targets) = row.targets else {
            return Ok(());
        };
        let Some(opcode) = cx.opcode_of(target) else {
            return Ok(());
        };
        ensure!(
            !targets.is_empty(),
            "{kind} is only for the members of a struct"
        );
        ensure!(
            targets.contains(&opcode),
            "{kind} is for {}, but {target} is an {opcode}",
            row.targets
        );
        if opcode == Opcode::FunctionParameter {
            ensure!(
                cx.type_of(target).is_pointer(),
                "{kind} needs {target} to be a pointer"
            );
        }
        Ok(())
    }

    /// `OpDecorateId` gives the decorations that take ids, and `OpDecorate` the others.
    #[rule(Decorations, among(ops![Decorate, DecorateId]))]
    fn decoration_op_fits_operands(_: &Context, applied: Applied) -> Outcome {
        let kind = applied.kind;
        let opcode = applied.op.opcode();
        if opcode == Opcode::Decorate && applied.parameters.is_empty() {
            return Ok(());
        }
        let needed = match takes_ids(kind) {
            Some(true) if !decoration_row(kind).id_in_decorate => Opcode::DecorateId,
            Some(_) => Opcode::Decorate,
            None => return Ok(()),
        };
        ensure!(opcode == needed, "{kind} must be given by {needed}");
        Ok(())
    }

    /// `OpDecorateString` and its member form give only decorations that take a string.
    #[rule(Decorations, among(ops![DecorateString, MemberDecorateString]))]
    fn string_decoration_takes_string(_: &Context, applied: Applied) -> Outcome {
        let kind = applied.kind;
        if let Some(info) = kind.info() {
            let mut kinds = info.parameters().iter().map(|it| it.kind());
            ensure!(
                kinds.any(|it| it == OperandKind::String),
                "{kind} takes no string"
            );
        }
        Ok(())
    }

    /// The ids that a decoration takes are defined before its target.
    #[rule(Decorations, among(ops![DecorateId, MemberDecorateIdEXT]))]
    fn decoration_ids_come_first(cx: &Context, applied: Applied) -> Outcome {
        let position = |id: Id| Some(cx.definitions.get(id)?.site.position);
        let target = applied.target;
        for id in applied
            .op
            .operands()
            .filter_map(|operand| operand.id())
            .skip(1)
        {
            ensure!(
                position(id) < position(target),
                "{id} must be defined before {target}"
            );
        }
        Ok(())
    }

    /// Vulkan forbids some decorations.
    #[rule(Decorations, vulkan(), vuid_table(|| vuids(|row| !row.in_vulkan)))]
    fn decoration_is_in_vulkan(_: &Context, applied: Applied) -> Outcome {
        let row = decoration_row(applied.kind);
        if row.in_vulkan {
            return Ok(());
        }
        Err(finding!("Vulkan does not allow {}", applied.kind).vuid(row.vuid))
    }

    /// A decoration is on a variable of a storage class that it is for.
    #[rule(Decorations, vulkan(), vuid_table(|| vuids(|row| row.in_vulkan)))]
    fn decoration_storage_class(cx: &Context, decorated: Decorated) -> Outcome {
        let Applied { kind, target, .. } = *decorated;
        let row = decoration_row(kind);
        let classes = row.storage_classes;
        if classes == Limit::Any || decorated.member.is_some() {
            return Ok(());
        }
        // A target of the wrong kind is reported as that.
        if cx
            .opcode_of(target)
            .is_none_or(|opcode| !row.targets.allows(opcode))
        {
            return Ok(());
        }
        let finding = match cx.type_of(target).storage_class() {
            Some(class) if classes.allows(class) => return Ok(()),
            Some(class) => finding!("{kind} is for {classes}, but {target} is in {class}"),
            None => finding!("{kind} is for variables in {classes}, and {target} is none"),
        };
        Err(finding.vuid(row.vuid))
    }

    /// An id or a member has each decoration once.
    #[rule(Decorations, among(ops![Decorate, MemberDecorate, MemberDecorateIdEXT]))]
    fn decoration_is_given_once(cx: &Context, applied: Applied) -> Outcome {
        let kind = applied.kind;
        if decoration_row(kind).repeats {
            return Ok(());
        }
        let first = beside(cx, &applied, kind).filter(|it| it.op.handle() != applied.op.handle());
        // What a group gives may be given again.
        let first = first.and_then(|first| Applied::of(first.op));
        let is_repeat = first.is_some_and(|first| first.target == applied.target);
        ensure!(
            !is_repeat || kind.info().is_none(),
            "{} has {kind} already",
            describe(&applied)
        );
        Ok(())
    }

    /// An id or a member has no two decorations that exclude each other.
    #[rule(Decorations)]
    fn decorations_agree(cx: &Context, applied: Applied) -> Outcome {
        let kind = applied.kind;
        for &rival in decoration_row(kind).exclusive {
            let other = beside(cx, &applied, rival);
            // Of the two, only one is reported.
            let is_second = other.is_some_and(|other| other.op.index() < applied.op.index());
            ensure!(
                !is_second,
                "{} cannot have both {rival} and {kind}",
                describe(&applied)
            );
        }
        Ok(())
    }

    /// A decoration group gets its decorations from `OpDecorate` alone.
    #[rule(Decorations, among(ops![DecorateId, DecorateString, GroupDecorate]))]
    fn decoration_group_uses(cx: &Context, op: OpRef) -> Outcome {
        let own_groups = usize::from(op.opcode() == Opcode::GroupDecorate);
        for id in op
            .operands()
            .filter_map(|operand| operand.id())
            .skip(own_groups)
        {
            ensure!(
                cx.opcode_of(id) != Some(Opcode::DecorationGroup),
                "{} cannot decorate the group {id}",
                op.opcode()
            );
        }
        Ok(())
    }

    /// `OpGroupDecorate` lists each target once.
    #[rule(Decorations)]
    fn group_targets_are_distinct(_: &Context, group: op::GroupDecorate) -> Outcome {
        let mut seen = HashSet::new();
        for target in group.targets() {
            ensure!(seen.insert(target), "the target {target} is listed twice");
        }
        Ok(())
    }
);

fn vuids(is_picked: fn(&DecorationRow) -> bool) -> Vec<&'static str> {
    let rows = enumerants().map(decoration_row);
    distinct(rows.filter(|row| is_picked(row)).filter_map(|row| row.vuid))
}

/// The first decoration of a kind on the same id or member.
fn beside<'m>(cx: &Context<'m>, applied: &Applied, kind: DecorationKind) -> Option<Applied<'m>> {
    match applied.member {
        Some(member) => cx
            .decorations()
            .find_on_member(Type(applied.target.0), member, kind),
        None => cx.decorations().find(applied.target, kind),
    }
}

fn describe(applied: &Applied) -> String {
    match applied.member {
        Some(member) => format!("member {member} of {}", applied.target),
        None => format!("{}", applied.target),
    }
}
