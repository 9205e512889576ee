//! Finds names that differ in the grammar and are the same in Rust, before the compiler does.

use proc_macro2::Ident;
use std::collections::HashSet;
use syn::{ImplItem, Item};

pub(super) fn check(items: &[Item]) -> syn::Result<()> {
    let (mut types, mut values) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Const(item) if item.ident != "_" => values.push(&item.ident),
            Item::Static(item) => values.push(&item.ident),
            Item::Fn(item) => values.push(&item.sig.ident),
            Item::Type(item) => types.push(&item.ident),
            Item::Enum(item) => types.push(&item.ident),
            Item::Struct(item) => types.push(&item.ident),
            Item::Mod(item) => {
                types.push(&item.ident);
                item.content
                    .iter()
                    .try_for_each(|(_, items)| check(items))?;
            }
            Item::Impl(item) => distinct(item.items.iter().filter_map(|member| match member {
                ImplItem::Const(member) => Some(&member.ident),
                ImplItem::Fn(member) => Some(&member.sig.ident),
                _ => None,
            }))?,
            _ => {}
        }
    }
    distinct(types).and(distinct(values))
}

fn distinct<'a>(names: impl IntoIterator<Item = &'a Ident>) -> syn::Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(syn::Error::new(
            name.span(),
            format!("two names in the grammar both become `{name}`"),
        )),
        None => Ok(()),
    }
}
