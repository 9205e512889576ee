//! `cargo codegen unchecked`.

use super::{defaults, source::GrammarOption};
use crate::{
    checkout::Checkout,
    error::Result,
    model::{Op, OperandKind, Role},
};
use serde_json::{Value, json};

pub(super) fn run(library: &Checkout, grammar: &GrammarOption) -> Result<Value> {
    let model = grammar.model(library)?;
    let typed: Vec<_> = model.ops().filter(|op| is_typed(op)).collect();
    let unchecked = typed.iter().filter(|op| !has_type_rules(op));
    let ops: Vec<_> = unchecked
        .map(|op| json!({ "name": model.full_name(op), "opcode": op.opcode, "class": op.class }))
        .collect();
    let unseen = model.ops().filter(|op| op.is_foreign);
    let defaults: Vec<_> = unseen.map(|op| defaults::of(&model, op)).collect();
    Ok(json!({ "count": ops.len(), "typed_count": typed.len(), "ops": ops, "defaults": defaults }))
}

/// Whether it takes or gives a value, so that there are types to have rules about.
pub(super) fn is_typed(op: &Op) -> bool {
    let mut kinds = op.operands.iter().map(|operand| operand.kind);
    op.defines.has_result_type() || kinds.any(|kind| kind == OperandKind::Id(Role::Value))
}

pub(super) fn has_type_rules(op: &Op) -> bool {
    let has = |key| op.definitions.all(key).next().is_some();
    has("types") || has("operand_types") || has("check")
}
