//! Finds names that differ in the grammar and are the same in Rust, before the compiler does.

use super::tokens;
use crate::{
    error::{Error, Result},
    model::{Model, short_name},
    names,
};
use proc_macro2::TokenStream;
use std::collections::BTreeSet;

pub(super) fn check(model: &Model, artefact: &str, tokens: TokenStream) -> Result<()> {
    let Some(name) = repeated_name(tokens) else {
        return Ok(());
    };
    let place = origin(model, &name).unwrap_or(artefact);
    let message = format!("two names in the grammar both become `{name}`");
    Err(Error::new(place, message))
}

fn repeated_name(scope: TokenStream) -> Option<String> {
    let mut types = BTreeSet::new();
    let mut values = BTreeSet::new();
    for item in tokens::items(scope) {
        if let Some(name) = item.members().and_then(|it| repeated_name(it.stream())) {
            return Some(name);
        }
        let seen = match &*item.keyword {
            "const" | "static" | "fn" if item.name != "_" => &mut values,
            "type" | "enum" | "struct" | "mod" => &mut types,
            _ => continue,
        };
        if !seen.insert(item.name.clone()) {
            return Some(item.name);
        }
    }
    None
}

/// Where the last op or enumerant is declared that the Rust name may come from.
fn origin<'a>(model: &'a Model, rust_name: &str) -> Option<&'a str> {
    let wanted = names::snake(rust_name);
    let is_source = |name: &str| names::snake(name) == wanted;
    let mut found = None;
    for op in model.ops() {
        if op.names().any(|name| is_source(short_name(name))) {
            found = Some(&*op.place);
        }
    }
    for kind in &model.kinds {
        for enumerant in &kind.enumerants {
            if is_source(&kind.name)
                || enumerant
                    .names()
                    .any(|it| is_source(&kind.constant_name(it)))
            {
                found = Some(&enumerant.place);
            }
        }
    }
    found
}
