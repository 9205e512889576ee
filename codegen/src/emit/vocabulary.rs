//! The library's enums for the words of the definition files.

use super::{Options, rust::doc};
use crate::{
    error::Result,
    model::Model,
    names::{camel, ident},
    vocabulary::{Role, SECTIONS, TRAITS, Word},
};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) fn emit(_: &Model, _: &Options) -> Result<TokenStream> {
    let roles = variants(&Role::ALL.map(Role::word));
    let sections = variants(SECTIONS);
    let traits = variants(TRAITS);
    let trait_names = TRAITS.iter().map(|(word, _)| ident(&camel(word)));
    Ok(quote! {
        /// What an id operand refers to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Role { #roles }
        /// The parts of a module, in their order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Section { #sections }
        /// Something that an op is or does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Trait { #traits }
        pub(super) const TRAITS: &[Trait] = &[#(Trait::#trait_names),*];
    })
}

fn variants(words: &[Word]) -> TokenStream {
    let mut variants = TokenStream::new();
    for (word, meaning) in words {
        let name = ident(&camel(word));
        let doc = doc(meaning);
        variants.extend(quote!(#doc #name,));
    }
    variants
}
