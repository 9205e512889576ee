//! The classes of types that `types` rows name. The library's `Class` is generated from these
//! lists.

use crate::{
    emit::{
        Options,
        rust::{doc, number},
    },
    error::Result,
    model::Model,
    names::ident,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// Each class, and what messages call it. A type is of exactly one.
const CLASSES: &[(&str, &str)] = &[
    ("void", "void"),
    ("bool", "a bool"),
    ("int", "an integer"),
    ("float", "a float"),
    ("pointer", "a pointer"),
    ("bool_vector", "a vector of bools"),
    ("int_vector", "a vector of integers"),
    ("float_vector", "a vector of floats"),
    ("pointer_vector", "a vector of pointers"),
    ("int_cooperative", "a cooperative matrix of integers"),
    ("float_cooperative", "a cooperative matrix of floats"),
    ("matrix", "a matrix"),
    ("array", "an array"),
    ("runtime_array", "a runtime array"),
    ("struct", "a struct"),
    ("image", "an image"),
    ("sampler", "a sampler"),
    ("sampled_image", "a sampled image"),
    ("acceleration_structure", "an acceleration structure"),
    ("ray_query", "a ray query"),
    ("function", "a function type"),
    ("opaque", "an opaque type"),
];

/// Names for several classes, each in terms of those above it.
const GROUPS: &[(&str, &str)] = &[
    ("bools", "bool|bool_vector"),
    ("ints", "int|int_vector"),
    ("floats", "float|float_vector"),
    ("pointers", "pointer|pointer_vector"),
    ("scalar", "bool|int|float|pointer"),
    (
        "vector",
        "bool_vector|int_vector|float_vector|pointer_vector",
    ),
    ("cooperative", "int_cooperative|float_cooperative"),
    ("arrays", "array|runtime_array"),
    ("composite", "vector|cooperative|matrix|arrays|struct"),
    (
        "handle",
        "image|sampler|sampled_image|acceleration_structure|ray_query|opaque",
    ),
    ("object", "scalar|composite|handle"),
];

pub(super) fn names() -> Vec<&'static str> {
    CLASSES
        .iter()
        .chain(GROUPS)
        .map(|(name, _)| *name)
        .collect()
}

fn constant(name: &str) -> Ident {
    ident(&name.to_uppercase())
}

/// Such as `Class::INT.union(Class::FLOAT)`.
pub(super) fn union<'a>(names: impl IntoIterator<Item = &'a str>) -> TokenStream {
    let mut classes = names.into_iter().map(constant);
    let first = classes.next();
    quote!(Class::#first #(.union(Class::#classes))*)
}

pub(crate) fn emit(_: &Model, _: &Options) -> Result<TokenStream> {
    let mut constants = TokenStream::new();
    let mut nouns = Vec::new();
    for (bit, (name, noun)) in CLASSES.iter().enumerate() {
        let name = constant(name);
        let bits = number(1u32 << bit);
        let doc = doc(&format!("The type is {noun}."));
        constants.extend(quote!(#doc pub const #name: Self = Self(#bits);));
        nouns.push(quote!((Self::#name, #noun)));
    }
    for (name, members) in GROUPS {
        let name = constant(name);
        let doc = doc(&format!("Any of `{}`.", members.to_uppercase()));
        let members = union(members.split('|'));
        constants.extend(quote!(#doc pub const #name: Self = #members;));
    }
    Ok(quote! {
        impl Class {
            #constants
            const NOUNS: &[(Self, &str)] = &[#(#nouns),*];
        }
    })
}
