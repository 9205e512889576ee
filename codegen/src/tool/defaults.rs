//! The facts about an op that no definition gives, and what is assumed in their place.

use super::unchecked::is_typed;
use crate::{
    emit::{EMITTERS, algebra},
    model::{Defines, Model, Op, OperandKind, Role},
    resolve::SPELLING_KEYS,
};
use serde_json::{Value, json};

struct Fact {
    /// Any of these gives it.
    keys: &'static [&'static str],
    applies: fn(&Op) -> bool,
    default: &'static str,
}

const fn fact(
    keys: &'static [&'static str],
    applies: fn(&Op) -> bool,
    default: &'static str,
) -> Fact {
    Fact {
        keys,
        applies,
        default,
    }
}

const FACTS: &[Fact] = &[
    fact(
        &["effects"],
        |_| true,
        "it has effects, so no pass removes it",
    ),
    fact(
        algebra::KEYS.ops,
        gives_value,
        "the optimizer neither folds nor merges it",
    ),
    fact(
        &["traits"],
        is_core,
        "none, but for a type or a constant by its name",
    ),
    fact(
        &["section"],
        is_core,
        "global for a type, constant or variable, else in a function",
    ),
    fact(&["roles"], takes_values, "its ids are values"),
    fact(
        &["types", "operand_types", "check"],
        is_typed,
        "its types are not checked",
    ),
    fact(
        &["result_type", "result_type_from"],
        gives_value,
        "the builder takes the result type",
    ),
    fact(
        &["interned"],
        is_declaration,
        "the builder reuses an equal one, unless it is `distinct`",
    ),
    fact(
        &["spec_operation"],
        gives_value,
        "it is no operation of OpSpecConstantOp",
    ),
    fact(
        &["takes_pointers"],
        takes_values,
        "it may take logical pointers until it is seen",
    ),
    fact(
        &["gives_pointer"],
        gives_value,
        "it may give a logical pointer until it is seen",
    ),
    fact(
        &["reads", "writes", "queries"],
        takes_values,
        "it may read and write through any operand",
    ),
    fact(
        &["stages", "except_stages", "modes", "modes_in"],
        |_| true,
        "any entry point may use it",
    ),
    fact(
        &["requires", "grammar_capabilities"],
        |_| true,
        "it needs only what the grammar says",
    ),
    fact(
        &["device"],
        is_core,
        "it asks no more of a Vulkan device than its capability does",
    ),
    fact(
        &["storage_only"],
        is_typed,
        "it computes with any 8- and 16-bit numbers",
    ),
    fact(
        &["syntax"],
        |_| true,
        "dialect text has it in the generic form",
    ),
];

fn is_core(op: &Op) -> bool {
    op.set == 0
}

fn is_declaration(op: &Op) -> bool {
    op.has_trait("type") || op.has_trait("constant")
}

fn gives_value(op: &Op) -> bool {
    op.defines == Defines::Value
}

fn takes_values(op: &Op) -> bool {
    let mut kinds = op.operands.iter().map(|operand| operand.kind);
    kinds.any(|kind| kind == OperandKind::Id(Role::Value))
}

/// The op's row in a report.
pub(super) fn of(model: &Model, op: &Op) -> Value {
    let applying = FACTS.iter().filter(|fact| (fact.applies)(op));
    let mut rows: Vec<_> = applying
        .filter_map(|fact| row(op, fact.keys, fact.default))
        .collect();
    // An emitter's new key is reported before it has a row above.
    for &key in EMITTERS.iter().flat_map(|emitter| emitter.keys.ops) {
        if !SPELLING_KEYS.contains(&key) && FACTS.iter().all(|it| !it.keys.contains(&key)) {
            rows.extend(row(op, &[key], "none"));
        }
    }
    json!({ "name": model.full_name(op), "seen": !op.is_foreign, "facts": rows })
}

fn row(op: &Op, keys: &[&str], default: &str) -> Option<Value> {
    let mut patterns = Vec::new();
    for entry in &op.withheld {
        let withheld = keys.iter().filter(|key| !SPELLING_KEYS.contains(key));
        patterns.extend(withheld.filter_map(|key| Some(entry.get(key)?.place())));
    }
    let is_given = |key: &&str| op.definitions.all(key).next().is_some();
    let is_open = !patterns.is_empty() || !keys.iter().any(is_given);
    is_open.then(|| json!({ "key": keys[0], "default": default, "patterns": patterns }))
}
