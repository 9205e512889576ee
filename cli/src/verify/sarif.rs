//! `verify --format sarif`: a log in OASIS' Static Analysis Results Interchange Format 2.1.0.

use super::Checked;
use crate::io;
use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use spirv_ops::{
    diagnostic::Severity,
    verify::{Finding, Rule},
};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// What is escaped in the path of a URI.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The id of the result for a file that holds no module.
const UNREADABLE: &str = "module_is_readable";

pub fn log(outcomes: &[(PathBuf, Result<Checked>)]) -> Value {
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    for (path, outcome) in outcomes {
        let module = json!({ "uri": uri(&path.to_string_lossy()) });
        match outcome {
            Ok(checked) => {
                for finding in checked.errors.iter().chain(&checked.advice) {
                    rules
                        .entry(finding.rule().id())
                        .or_insert_with(|| rule(finding.rule()));
                    results.push(result(finding, &module));
                }
            }
            Err(error) => {
                let description = json!({ "text": "The file can be read as a module." });
                rules.insert(
                    UNREADABLE,
                    json!({ "id": UNREADABLE, "shortDescription": description }),
                );
                results.push(json!({
                    "ruleId": UNREADABLE,
                    "level": "error",
                    "message": message(&io::message(error)),
                    "locations": [{ "physicalLocation": { "artifactLocation": module } }],
                }));
            }
        }
    }
    let driver = json!({
        "name": "spirv-ops",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().collect::<Value>(),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": { "text": rule.statement() },
        "properties": { "tags": [rule.category().to_string()] },
    })
}

fn result(finding: &Finding, module: &Value) -> Value {
    let mut place = json!({ "artifactLocation": module });
    if let Some(at) = finding.location() {
        place = json!({
            "artifactLocation": { "uri": uri(&at.file) },
            "region": { "startLine": at.line },
        });
        // Compilers write 0 for no column, and SARIF counts from 1.
        if at.column != 0 {
            place["region"]["startColumn"] = at.column.into();
        }
    }
    let mut text = finding.message().to_owned();
    text.extend(finding.vuid().map(|vuid| format!(" ({vuid})")));
    if finding.unlisted() != 0 {
        text += &format!("; {} more are not listed", finding.unlisted());
    }
    json!({
        "ruleId": finding.rule().id(),
        "level": if finding.severity() == Severity::Error { "error" } else { "warning" },
        "message": message(&text),
        "analysisTarget": module,
        "locations": [{ "physicalLocation": place }],
        "properties": {
            "vuid": finding.vuid(),
            "op": finding.assembly(),
            "function": finding.function_name(),
            "entryPoint": finding.entry_point(),
        },
    })
}

/// In a message, brackets make a link and braces a placeholder. A name must make neither.
fn message(text: &str) -> Value {
    let text = text
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

/// A relative path stays relative, so that a reviewer's tool finds it in its checkout.
fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let encoded = utf8_percent_encode(&path, RESERVED);
    if Path::new(&path).is_absolute() {
        format!("file:///{}", encoded.to_string().trim_start_matches('/'))
    } else {
        encoded.to_string()
    }
}
