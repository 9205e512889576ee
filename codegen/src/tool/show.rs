//! `cargo codegen show`.

use super::{size::Body, slice::Slicer, source::Source};
use crate::{
    checkout::Checkout,
    emit::{
        self,
        deserializers::{GENERIC_FUNCTION, body_name},
    },
    error::{Error, Result},
    model::{Model, Op, short_name},
    spelling::{did_you_mean, distance},
};
use serde_json::{Value, json};

const MOST_SUGGESTIONS: usize = 8;

pub(super) fn run(library: &Checkout, source: &Source, name: &str) -> Result<Value> {
    let model = source.grammar.model(library)?;
    let options = source.form.options();
    // A slice passes over what it lacks, so only the whole shows every mistake in the definitions.
    emit::check(&model, &options)?;
    let op = find(&model, name)?;
    let code = Slicer::new(&model, op.set, options)?.code(&[op.opcode])?;
    let artefacts: Vec<_> = code
        .iter()
        .map(|artefact| json!({ "name": artefact.file_name(), "code": artefact.source }))
        .collect();
    let body = Body::of(op, options.form);
    let function = match body {
        Body::Delegated => GENERIC_FUNCTION.to_owned(),
        _ => body_name(&model, op).to_string(),
    };
    let definitions = &op.definitions;
    let entries = definitions.by_pattern.iter().chain(&definitions.by_name);
    Ok(json!({
        "name": model.full_name(op),
        "opcode": op.opcode,
        "has_opcode": op.has_opcode,
        "autogen_serialization": op.autogen_serialization,
        "body": body.name(),
        "function": function,
        "definitions": entries.map(|entry| entry.place()).collect::<Vec<_>>(),
        "artefacts": artefacts,
    }))
}

fn find<'a>(model: &'a Model, wanted: &str) -> Result<&'a Op> {
    let mut near = Vec::new();
    for op in model.ops() {
        if op.set == 0 && wanted.parse() == Ok(op.opcode) {
            return Ok(op);
        }
        for name in op.names() {
            let full = model.sets[op.set].qualify(name);
            if full == wanted || short_name(&full) == wanted {
                return Ok(op);
            }
            let is_near =
                |it: &str| it.len().abs_diff(wanted.len()) < 2 && distance(it, wanted) < 2;
            if is_near(&full) || is_near(name) || is_near(short_name(name)) {
                near.push(full);
            }
        }
    }
    near.sort();
    near.truncate(MOST_SUGGESTIONS);
    let advice = did_you_mean(&near.iter().map(String::as_str).collect::<Vec<_>>());
    let message = format!("the grammar has no such op{advice}");
    Err(Error::new(wanted, message))
}
