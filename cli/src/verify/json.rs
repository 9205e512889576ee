//! `verify --format json`.

use super::{Checked, is_valid};
use crate::io;
use anyhow::Result;
use serde_json::{Value, json};
use spirv_ops::verify::Finding;
use std::path::{Path, PathBuf};

pub fn modules(outcomes: &[(PathBuf, Result<Checked>)]) -> Value {
    outcomes
        .iter()
        .map(|(path, outcome)| module(path, outcome))
        .collect()
}

fn module(path: &Path, outcome: &Result<Checked>) -> Value {
    let checked = outcome.as_ref().ok();
    let errors = checked.map_or(&[][..], |checked| &checked.errors);
    let advice = checked.map_or(&[][..], |checked| &checked.advice);
    json!({
        "path": path.to_string_lossy(),
        "valid": is_valid(outcome),
        "error": outcome.as_ref().err().map(io::message),
        "warnings": checked.map_or(&[][..], |checked| &checked.warnings),
        "findings": errors.iter().map(finding).collect::<Value>(),
        "pedantic": advice.iter().map(finding).collect::<Value>(),
        "unlisted": errors.iter().chain(advice).map(Finding::unlisted).sum::<usize>(),
    })
}

fn finding(finding: &Finding) -> Value {
    let named =
        |id: spirv_ops::Id, name: Option<&str>| json!({ "id": id.to_string(), "name": name });
    let names = finding.names().map(|(id, name)| named(id, Some(name)));
    let call_path = finding
        .call_path()
        .map(|(function, name)| named(function.id(), name));
    let location = finding
        .location()
        .map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
    json!({
        "rule": finding.rule().id(),
        "vuid": finding.vuid(),
        "category": finding.category().to_string(),
        "message": finding.message(),
        "op": finding.assembly(),
        "names": names.collect::<Value>(),
        "member": finding.member().map(|(index, name)| json!({ "index": index, "name": name })),
        "function": finding.function().map(|it| named(it.id(), finding.function_name())),
        "location": location,
        "entry_point": finding.entry_point(),
        "call_path": call_path.collect::<Value>(),
    })
}
