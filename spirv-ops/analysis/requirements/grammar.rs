//! The needs that the grammar and the rows of the definitions give to ops and enumerants.

use super::{
    conditions::Asked,
    context::Context,
    need::{Requirement, Subject, needs},
    rules,
    tables::{self, Rows},
};
use crate::{
    OpRef, Value,
    spec::{Count, EnumKind, KindId, OpInfo, OperandKind, Role, Scope, kind},
};
use hashbrown::HashSet;

/// The needs that every use of the op has. `is_enforced` is false inside `OpSpecConstantOp`.
pub(super) fn add_op<'m>(
    cx: &mut Context<'_, 'm>,
    op: OpRef<'m>,
    info: &'static OpInfo,
    is_enforced: bool,
) {
    let versions = needs(info.name())
        .enforced_if(is_enforced)
        .versions_of(info.needs());
    let capabilities = info.needs().capabilities();
    if tables::rows_of_op(info).grammar_capabilities {
        cx.add(op, versions.without_first_version().any_of(capabilities));
    }
    cx.add(op, versions.without_first_version());
    // An op that came with its capability comes wherever that does.
    let first = capabilities
        .first()
        .and_then(|capability| capability.info());
    let came_with_capability = info.needs().extensions().is_empty()
        && first.is_some_and(|first| first.needs().version() == info.needs().version());
    if !came_with_capability {
        let stands_alone = first.is_none() && info.set().is_none();
        cx.add(op, versions.enforced_if(is_enforced && stands_alone));
    }
}

/// Adds the rows whose conditions hold.
pub(super) fn add_rows<'m>(
    cx: &mut Context<'_, 'm>,
    op: OpRef<'m>,
    rows: Rows,
    is_memory_scope: bool,
) {
    for row in rows.rows {
        let asked = Asked {
            facts: &cx.facts,
            op,
            is_memory_scope,
        };
        if (row.requirement.is_enforced || cx.is_deducing())
            && row.condition.is_none_or(|holds| holds(asked))
        {
            cx.add(op, row.requirement);
        }
    }
}

/// How many operands come before the first that can have needs; `None` if none can.
pub(super) fn plain_operands(info: &OpInfo) -> Option<usize> {
    let can_have_needs = |kind| {
        matches!(
            kind,
            OperandKind::Id(Role::Scope | Role::Semantics)
                | OperandKind::Enum(_)
                | OperandKind::SpecOpcode
        )
    };
    info.operands()
        .iter()
        .find(|it| can_have_needs(it.kind()))?;
    let is_plain = |operand: &&crate::spec::OperandInfo| {
        matches!(operand.kind(), OperandKind::Id(_))
            && operand.count() == Count::One
            && operand.second().is_none()
            && !can_have_needs(operand.kind())
    };
    Some(info.operands().iter().take_while(is_plain).count())
}

/// Finds the needs of operands, and remembers the enumerants that it has dealt with.
#[derive(Default)]
pub(super) struct Operands {
    /// By kind and value, and whether the value was given as a constant.
    settled: HashSet<(u16, u32, bool)>,
    /// Whether some op has words that the grammar does not describe.
    pub has_unknowns: bool,
}

impl Operands {
    /// Says whether another op with the same operands could have other needs.
    pub fn add<'m>(&mut self, cx: &mut Context<'_, 'm>, op: OpRef<'m>) -> bool {
        let mut has_conditions = false;
        let mut slots = op.slots();
        while let Some(slot) = slots.next() {
            let word = op.words()[slot.at];
            let constant = || cx.facts.constant(Value(word));
            let (kind, value) = match slot.kind {
                OperandKind::Enum(kind) if kind.0 != kind::Capability::INDEX => (kind, Some(word)),
                OperandKind::Id(Role::Scope) => (KindId(kind::Scope::INDEX), constant()),
                OperandKind::Id(Role::Semantics) => {
                    (KindId(kind::MemorySemantics::INDEX), constant())
                }
                OperandKind::SpecOpcode => {
                    slots
                        .nested
                        .into_iter()
                        .for_each(|nested| add_op(cx, op, nested, false));
                    continue;
                }
                _ => continue,
            };
            let Some(value) = value else { continue };
            let is_constant = matches!(slot.kind, OperandKind::Id(_));
            // A scope that is the parameter of a memory or image operand has no index.
            let is_memory_scope = slot.kind == OperandKind::Id(Role::Scope)
                && (slot.index.is_none() || slot.name.starts_with("memory"));
            if is_memory_scope {
                rules::memory_scope(cx, op, Scope::new(value));
            }
            for part in kind.info().parts(value) {
                let rows = tables::rows_of_enumerant(kind.0, part);
                add_rows(cx, op, rows, is_memory_scope);
                has_conditions |= rows.has_conditions();
                if self.settled.insert((kind.0, part, is_constant)) {
                    add_enumerant(cx, op, kind, part, is_constant);
                }
            }
        }
        // What a non-semantic op is called does not matter.
        let is_non_semantic = op.import().is_some_and(|import| import.non_semantic);
        self.has_unknowns |= slots.problem.is_some() && !is_non_semantic;
        has_conditions
    }
}

fn add_enumerant<'m>(
    cx: &mut Context<'_, 'm>,
    op: OpRef<'m>,
    kind: KindId,
    value: u32,
    is_constant: bool,
) {
    let Some(info) = kind.info().enumerant(value) else {
        return;
    };
    let subject = Subject::Named(kind.info().name(), info.name());
    let mut requirement = Requirement::of(subject).versions_of(info.needs());
    // The grammar omits the extensions of scopes and semantics, so only the capability counts.
    if is_constant {
        requirement = requirement.without_first_version();
    }
    if tables::rows_of_enumerant(kind.0, value).grammar_capabilities {
        requirement = requirement.any_of(info.needs().capabilities());
    }
    cx.add(op, requirement);
}
