//! `cargo codegen show`.

use super::{Source, outline, size::Body, slice::Slicer};
use crate::{
    checkout::Checkout,
    emit::deserializers::body_name,
    error::{Error, Result},
    model::{Model, Op, short_name},
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) fn run(checkout: &Checkout, source: &Source, name: &str) -> Result<Value> {
    let (folder, files) = checkout.sources(source.folder()?.as_deref())?;
    checkout.checked(&folder, &files)?;
    let slicer = Slicer::new(&folder, &files, source.options())?;
    let (model, op) = (&slicer.model, find(&slicer.model, name)?);
    let mut artefacts = Vec::new();
    for artefact in slicer.emit(&[op], |_| true)? {
        let code = outline::added(&artefact.source, slicer.bare_source(artefact.name));
        if !code.is_empty() {
            artefacts.push(json!({ "name": artefact.file_name(), "code": code }));
        }
    }
    let entries = op
        .definitions
        .by_pattern
        .iter()
        .chain(&op.definitions.by_name);
    Ok(json!({
        "name": model.full_name(op),
        "opcode": op.opcode,
        "has_opcode": op.has_opcode,
        "autogen_serialization": op.autogen_serialization,
        "body": Body::of(op, source.no_delegation).name(),
        "function": body_name(model, op).to_string(),
        "definitions": entries.map(|entry| entry.place()).collect::<Vec<_>>(),
        "artefacts": artefacts,
    }))
}

fn find<'a>(model: &'a Model, wanted: &str) -> Result<&'a Op> {
    let all = || {
        model.ops().flat_map(|op| {
            op.names()
                .map(move |name| (model.sets[op.set].qualify(name), name, op))
        })
    };
    let is_opcode = |op: &Op| op.set == 0 && wanted.parse() == Ok(op.opcode);
    if let Some((.., op)) =
        all().find(|(full, _, op)| full == wanted || short_name(full) == wanted || is_opcode(op))
    {
        return Ok(op);
    }
    let near = all().filter(|(full, name, _)| {
        [full, *name, short_name(name)]
            .iter()
            .any(|it| is_near(it, wanted))
    });
    let near: Vec<_> = near
        .map(|(full, ..)| full)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .take(8)
        .collect();
    let advice = if near.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", near.join(" or "))
    };
    Err(Error::new(
        wanted,
        format!("the grammar has no such op{advice}"),
    ))
}

/// Whether the names differ by no more than case and one letter, or two neighbours swapped.
fn is_near(a: &str, b: &str) -> bool {
    let (a, b) = (
        a.to_ascii_lowercase().into_bytes(),
        b.to_ascii_lowercase().into_bytes(),
    );
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a
        .iter()
        .rev()
        .zip(b.iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    a.len().max(b.len()) <= 1 || a.len() == 2 && a.iter().eq(b.iter().rev())
}
