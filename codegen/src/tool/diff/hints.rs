//! Guesses, from names and classes, what the grammar leaves unsaid about something new.

use crate::{
    compatibility::items::{Group, Item},
    definitions::Definitions,
    emit::EMITTERS,
    model::{Defines, Kind, Op, OperandKind, Role, Set},
    names,
    tool::unchecked::{has_type_rules, is_typed},
};
use serde_json::{Value, json};

struct Hint {
    text: String,
    /// Whether the definitions, or their defaults, say so already.
    is_covered: bool,
}

const ENDS_A_BLOCK: [&str; 8] = [
    "abort",
    "branch",
    "ignore",
    "kill",
    "return",
    "switch",
    "terminate",
    "unreachable",
];
const MODULE_LEVEL: [&str; 4] = ["Annotation", "Debug", "Extension", "Mode-Setting"];

fn has_word(name: &str, words: &[&str]) -> bool {
    names::snake(name)
        .split('_')
        .any(|word| words.contains(&word))
}

fn row(name: &str, hint: &Hint) -> Value {
    json!({ "name": name, "hint": hint.text, "covered": hint.is_covered })
}

/// The hints for all that `group` has and `before`, its form in the old grammar, lacks.
pub(super) fn of_new(group: &Group, before: Option<&Group>) -> Vec<Value> {
    let mut rows = Vec::new();
    if before.is_none() && group.kind.is_none() {
        rows.push(row(&group.set.file, &of_set(group.set)));
    }
    for item in group.new_since(before) {
        let mut hints = of_item(item);
        if let (Some(kind), Some(old)) = (group.kind, before.and_then(|it| it.kind)) {
            hints.extend(usual_keys(old).map(|key| of_key(kind, item, key)));
        }
        let name = group.qualify(item.name);
        rows.extend(hints.iter().map(|hint| row(&name, hint)));
    }
    rows
}

/// The keys that most values of the kind are given.
fn usual_keys(kind: &Kind) -> impl Iterator<Item = &'static str> {
    let keys = EMITTERS.iter().flat_map(|emitter| emitter.keys.enumerants);
    keys.copied().filter(|key| {
        let given = kind
            .enumerants
            .iter()
            .filter(|it| is_given(&it.definitions, key));
        2 * given.count() > kind.enumerants.len()
    })
}

fn is_given(definitions: &Definitions, key: &str) -> bool {
    definitions.all(key).next().is_some()
}

fn of_key(kind: &Kind, item: &Item, key: &str) -> Hint {
    Hint {
        text: format!("most values of {} have a row: set `{key}`", kind.name),
        is_covered: is_given(item.definitions, key),
    }
}

fn of_set(set: &Set) -> Hint {
    let text =
        "its JSON does not say what it is imported as: set `import`, `prefix` and `module`".into();
    Hint {
        text,
        is_covered: !set.definitions.by_name.is_empty(),
    }
}

fn of_item(item: &Item) -> Vec<Hint> {
    let mut hints = item
        .op
        .filter(|op| op.set == 0)
        .map_or(Vec::new(), of_core_op);
    for operand in item.operands {
        let role = match operand.kind {
            OperandKind::Id(role) => role,
            OperandKind::Number
            | OperandKind::Case
            | OperandKind::ExtInstruction
            | OperandKind::SpecOpcode => {
                let text = format!(
                    "operand {} depends on other ops: it needs a hand-written body",
                    operand.name
                );
                hints.push(Hint {
                    text,
                    is_covered: item.op.is_some_and(|op| !op.autogen_serialization),
                });
                continue;
            }
            _ => continue,
        };
        // An enumerant's only parameter often has no name.
        let name = names::snake(if item.op.is_none() && operand.name == "id" {
            item.name
        } else {
            &operand.name
        });
        let likely = match name.rsplit('_').next() {
            Some("type" | "types") => Role::Type,
            Some("label" | "block") => Role::Block,
            Some("func" | "function") => Role::Function,
            _ => continue,
        };
        if role == Role::Value || role == likely {
            let text = format!(
                "operand {} is likely a {}: set `roles`",
                operand.name,
                likely.name()
            );
            hints.push(Hint {
                text,
                is_covered: role == likely,
            });
        }
    }
    if let Some(op) = item.op.filter(|op| is_typed(op)) {
        hints.push(Hint {
            text: "needs type rules: set `types`".into(),
            is_covered: has_type_rules(op),
        });
    }
    hints
}

fn of_core_op(op: &Op) -> Vec<Hint> {
    let name = op.name.as_str();
    let class = op.class.as_str();
    let is_placed = op.section != "function";
    let has_result = op.defines != Defines::Nothing;
    let is_type = has_result && (name.starts_with("OpType") || class == "Type-Declaration");
    let is_constant = has_result && (class == "Constant-Creation" || has_word(name, &["constant"]));
    let ends_block = !has_result
        && (class == "Control-Flow" || has_word(name, &ENDS_A_BLOCK) && !name.contains("Query"));
    let is_module_level =
        MODULE_LEVEL.contains(&class) || op.defines == Defines::Id || has_word(name, &["decorate"]);
    let guesses = [
        (
            is_type,
            "likely a type: check `traits`, and `roles` for operands that are types",
            op.has_trait("type") && (op.operands.is_empty() || !op.definitions.by_name.is_empty()),
        ),
        (
            ends_block,
            "likely a terminator: set `traits`",
            op.has_trait("terminator") || op.has_trait("merge"),
        ),
        (
            is_constant,
            "likely a constant: set `traits`",
            op.has_trait("constant"),
        ),
        (
            has_word(name, &["continued"]),
            "likely continues the op before it: set `traits`",
            op.has_trait("continued"),
        ),
        (
            is_module_level && !is_type,
            "likely stands outside functions: set `section`",
            is_placed,
        ),
    ];
    guesses
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, text, is_covered)| Hint {
            text: text.into(),
            is_covered,
        })
        .collect()
}
