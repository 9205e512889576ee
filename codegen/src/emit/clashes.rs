//! Finds names that differ in the grammar and are the same in Rust, before the compiler does.

use crate::{
    error::{Error, Result},
    model::{Model, short_name},
    names,
};
use std::collections::BTreeSet;
use syn::{Ident, ImplItem, Item};

pub(super) fn check(model: &Model, artefact: &str, file: &syn::File) -> Result<()> {
    let Some(name) = repeated_name(&file.items) else {
        return Ok(());
    };
    let place = origin(model, &name).unwrap_or_else(|| artefact.to_owned());
    let message = format!("two names in the grammar both become `{name}`");
    Err(Error::new(place, message))
}

/// The name that the item declares.
pub(crate) fn name_of(item: &Item) -> Option<&Ident> {
    value_name(item).or(type_name(item))
}

fn value_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) if item.ident != "_" => Some(&item.ident),
        Item::Static(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        _ => None,
    }
}

fn type_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Type(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Mod(item) => Some(&item.ident),
        _ => None,
    }
}

fn member_name(member: &ImplItem) -> Option<&Ident> {
    match member {
        ImplItem::Const(member) => Some(&member.ident),
        ImplItem::Fn(member) => Some(&member.sig.ident),
        _ => None,
    }
}

fn repeated_name(scope: &[Item]) -> Option<String> {
    let within = |item: &Item| match item {
        Item::Mod(item) => repeated_name(&item.content.as_ref()?.1),
        Item::Impl(item) => repeated(item.items.iter().filter_map(member_name)),
        _ => None,
    };
    repeated(scope.iter().filter_map(value_name))
        .or_else(|| repeated(scope.iter().filter_map(type_name)))
        .or_else(|| scope.iter().find_map(within))
}

fn repeated<'a>(names: impl Iterator<Item = &'a Ident>) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut names = names.map(Ident::to_string);
    names.find(|name| !seen.insert(name.clone()))
}

/// The file and name of the last op or enumerant that the Rust name may come from.
fn origin(model: &Model, rust_name: &str) -> Option<String> {
    let wanted = names::snake(rust_name);
    let is_source = |name: &str| names::snake(name) == wanted;
    let mut found = None;
    for op in model.ops() {
        if op.names().any(|name| is_source(short_name(name))) {
            found = Some(format!("{}: {}", op.place, op.name));
        }
    }
    for kind in &model.kinds {
        for enumerant in &kind.enumerants {
            if is_source(&kind.name)
                || enumerant
                    .names()
                    .any(|it| is_source(&kind.constant_name(it)))
            {
                found = Some(format!("{}: {}", enumerant.place, enumerant.name));
            }
        }
    }
    found
}
