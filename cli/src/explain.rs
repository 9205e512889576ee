//! `spirv-ops explain`.

mod rules;

use crate::io;
use anyhow::{Result, bail};
use spirv_ops::spec::{
    Count, EnumerantInfo, KindInfo, Needs, OpInfo, Opcode, OperandInfo, OperandKind, Role, SetInfo,
    nearest_name,
};
use std::{iter::once, process::ExitCode};

const AFTER_HELP: &str = "\
Examples:
  spirv-ops explain OpLoad
  spirv-ops explain 61
  spirv-ops explain GL.Sqrt
  spirv-ops explain StorageClass.Uniform
  spirv-ops explain MemoryAccess
  spirv-ops explain id_dominates_use
  spirv-ops explain VUID-StandaloneSpirv-None-04633
  spirv-ops explain --rules";

/// Describe an op, an enumerant, or a rule of the verifier
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// An op, an opcode, an enum, an enumerant, a rule or a VUID; `SET.` or `ENUM.` before a name
    /// narrows the search
    #[arg(
        value_name = "NAME|OPCODE|RULE|VUID",
        required_unless_present = "rules"
    )]
    name: Option<String>,
    /// List every rule of the verifier
    #[arg(long, conflicts_with = "name")]
    rules: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Some(given) = &args.name else {
        io::print(rules::list())?;
        return Ok(ExitCode::SUCCESS);
    };
    let query = given.trim().replace("::", ".");
    let (scope, name) = query.rsplit_once('.').unwrap_or(("", &query));
    let mut found = find(scope, name);
    if found.is_empty() {
        found = rules::find(&query)?;
    }
    if !found.is_empty() {
        io::print(found.join("\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    if scope.is_empty() && number(name).is_some() {
        bail!("no op has opcode {name}");
    }
    // A core op may be written without its `Op`.
    let near = [name.to_owned(), format!("Op{name}")]
        .into_iter()
        .filter_map(|name| nearest_name(&name));
    let near = near.min_by_key(|near| {
        !near
            .strip_prefix("Op")
            .unwrap_or(near)
            .eq_ignore_ascii_case(name)
    });
    let advice = match near.filter(|_| !name.is_empty()) {
        Some(near) if !scope.is_empty() && !find(scope, near).is_empty() => {
            format!("; did you mean {scope}.{near}?")
        }
        Some(near) => format!("; did you mean {near}?"),
        None => String::new(),
    };
    bail!("no op, enum or enumerant is named {given:?}{advice}")
}

fn number(text: &str) -> Option<u32> {
    text.to_ascii_lowercase()
        .strip_prefix("0x")
        .map_or(text.parse(), |hex| u32::from_str_radix(hex, 16))
        .ok()
}

/// A description of everything that the name may mean.
fn find(scope: &str, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    let number = number(name);
    if scope.is_empty() {
        let numbered = number.and_then(|number| Opcode::new(number.try_into().ok()?).info());
        found.extend(
            numbered
                .or(OpInfo::named(name))
                .or(OpInfo::named(&format!("Op{name}")))
                .map(op),
        );
    }
    // A bare number is an opcode. Any part of a set's name stands for the set, as `GL` does for
    // `GLSL.std.450`.
    let number = number.filter(|_| !scope.is_empty());
    let is_set = |set: Option<&SetInfo>, scope: &str| {
        scope.is_empty() || set.is_some_and(|set| set.name().contains(scope))
    };
    for set in SetInfo::all().iter().filter(|set| is_set(Some(set), scope)) {
        found.extend(set.named(name).or_else(|| set.op(number?)).map(op));
    }
    let (outer, inner) = scope.rsplit_once('.').unwrap_or(("", scope));
    for own in KindInfo::all() {
        found.extend((own.name() == name && is_set(own.set(), scope)).then(|| kind(own)));
        if scope.is_empty() || own.name() == inner && is_set(own.set(), outer) {
            // The constant for `2D` is `Dim2D`.
            let bare = name
                .strip_prefix(own.name())
                .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            let item = own
                .named(bare.unwrap_or(name))
                .or_else(|| own.enumerant(number?));
            found.extend(item.map(|item| enumerant(own, item)));
        }
    }
    found
}

fn of_set(set: Option<&SetInfo>) -> String {
    set.map_or(String::new(), |set| format!(" of {}", set.name()))
}

fn op(op: &OpInfo) -> String {
    let result = match (op.has_result(), op.has_result_type()) {
        (true, true) => "an id, with a result type",
        (true, false) => "an id",
        (false, _) => "none",
    };
    let what = if op.set().is_some() {
        "instruction"
    } else {
        "opcode"
    };
    let rows = [
        row("Result", [result]),
        operands("Operands", op.operands()),
        needs(op.needs(), "Capabilities"),
    ];
    format!(
        "{}: {what} {}{}\n{}{}",
        op.name(),
        op.number(),
        of_set(op.set()),
        rows.concat(),
        aliases(op.aliases())
    )
}

fn value(kind: &KindInfo, item: &EnumerantInfo) -> String {
    if kind.is_mask() {
        format!("{:#x}", item.value())
    } else {
        item.value().to_string()
    }
}

fn enumerant(kind: &KindInfo, item: &EnumerantInfo) -> String {
    let what = if kind.is_mask() { "mask bit" } else { "value" };
    let capabilities = if kind.name() == "Capability" {
        "Implies"
    } else {
        "Capabilities"
    };
    let rows = [
        operands("Parameters", item.parameters()),
        needs(item.needs(), capabilities),
        aliases(item.aliases()),
    ];
    format!(
        "{}.{}: {what} {}{}\n{}",
        kind.name(),
        item.name(),
        value(kind, item),
        of_set(kind.set()),
        rows.concat()
    )
}

fn kind(kind: &KindInfo) -> String {
    let line = |item: &EnumerantInfo| {
        let names: Vec<_> = once(item.name())
            .chain(item.aliases().iter().copied())
            .collect();
        format!("  {:>10}  {}\n", value(kind, item), names.join(", "))
    };
    let what = if kind.is_mask() { "mask" } else { "enum" };
    format!(
        "{}: {what}{}\n{}",
        kind.name(),
        of_set(kind.set()),
        kind.enumerants().iter().map(line).collect::<String>()
    )
}

/// A heading, and beside it one line a value.
fn row(heading: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let values: Vec<_> = values
        .into_iter()
        .map(|value| value.to_string())
        .filter(|value| !value.is_empty())
        .collect();
    let text = if values.is_empty() {
        "none".into()
    } else {
        values.join(&format!("\n{:16}", ""))
    };
    format!("  {heading:14}{text}\n")
}

fn aliases(aliases: &[&str]) -> String {
    row("Aliases", [aliases.join(", ")])
}

fn needs(needs: &Needs, heading: &str) -> String {
    let version = match (needs.version(), needs.last_version()) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (Some(first), None) => format!("{first} and later"),
        (None, _) => "in no core version".into(),
    };
    let capabilities: Vec<_> = needs
        .capabilities()
        .iter()
        .map(ToString::to_string)
        .collect();
    let capabilities = capabilities.join(if heading == "Implies" { ", " } else { " or " });
    [
        row("Version", [version]),
        row(heading, [capabilities]),
        row("Extensions", [needs.extensions().join(" or ")]),
    ]
    .concat()
}

fn operands(heading: &str, operands: &[OperandInfo]) -> String {
    let line = |operand: &OperandInfo| {
        let kinds: Vec<_> = once(operand.kind())
            .chain(operand.second())
            .map(operand_kind)
            .collect();
        let count = match operand.count() {
            Count::Optional => ", optional",
            Count::Any => ", repeated",
            _ => "",
        };
        format!("{}: {}{count}", operand.name(), kinds.join(" and "))
    };
    row(heading, operands.iter().map(line))
}

fn operand_kind(kind: OperandKind) -> &'static str {
    match kind {
        OperandKind::Id(Role::Value) => "value id",
        OperandKind::Id(Role::Type | Role::MemberTarget) => "type id",
        OperandKind::Id(Role::Block) => "block id",
        OperandKind::Id(Role::Function) => "function id",
        OperandKind::Id(Role::Scope) => "Scope id",
        OperandKind::Id(Role::Semantics) => "MemorySemantics id",
        OperandKind::Id(_) => "id",
        OperandKind::Integer => "integer",
        OperandKind::Float => "float",
        OperandKind::String => "string",
        OperandKind::Number => "number as wide as the result type",
        OperandKind::Case => "number as wide as the selector",
        OperandKind::ExtInstruction => "instruction of the set",
        OperandKind::SpecOpcode => "opcode, then its operands",
        OperandKind::Enum(kind) => kind.info().name(),
        _ => "words",
    }
}
