//! Reading the values of keys, and spelling them as the library does.

use crate::{
    definitions::Node,
    emit::rust::{marker, number},
    error::Result,
    model::{Kind, Model},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;

/// A list's items, or the value alone.
pub(super) fn items(node: &Node) -> &[Node] {
    node.list().unwrap_or(std::slice::from_ref(node))
}

pub(super) fn strings(node: &Node) -> Result<Vec<&str>> {
    items(node).iter().map(Node::str).collect()
}

/// The major and the minor version, with a comma between them.
pub(super) fn version(node: &Node) -> Result<TokenStream> {
    let parse =
        |(major, minor): (&str, &str)| major.parse::<u8>().ok().zip(minor.parse::<u8>().ok());
    let parts = node.str()?.split_once('.').and_then(parse);
    let (major, minor) = parts.ok_or_else(|| node.error("expected a version such as \"1.3\""))?;
    let major = number(major);
    let minor = number(minor);
    Ok(quote!(#major, #minor))
}

/// The constant of an enumerant.
pub(super) fn constant(model: &Model, kind: &Kind, name: &str) -> TokenStream {
    let constant = ident(&kind.constant_name(name));
    if kind.name == "Capability" {
        return quote!(Capability::#constant);
    }
    let marker = marker(model, kind);
    quote!(Enum::<kind::#marker>::#constant)
}

/// The constants of those that this grammar has.
pub(super) fn enumerants(model: &Model, kind: &str, node: &Node) -> Result<Vec<TokenStream>> {
    let known = model.core_kind(kind);
    let mut found = Vec::new();
    for item in items(node) {
        let name = item.str()?;
        match known.and_then(|kind| Some((kind, kind.enumerant(name)?))) {
            Some((kind, enumerant)) => found.push(constant(model, kind, &enumerant.name)),
            None => {
                let all = known.iter().flat_map(|kind| &kind.enumerants);
                item.misspelt(kind, name, all.map(|it| it.name.as_str()))?;
            }
        }
    }
    Ok(found)
}
