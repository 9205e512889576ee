//! The constants of `Opcode`.

use super::{
    Options,
    rust::{describe_needs, doc, number},
};
use crate::{
    error::Result,
    model::{Model, Op, short_name},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let constants = model.sets[0].ops.iter().map(constants);
    Ok(quote!(impl Opcode { #(#constants)* }))
}

/// One constant for the op's name and one for each alias.
pub(crate) fn constants(op: &Op) -> TokenStream {
    let opcode = number(op.opcode);
    let doc = doc(&describe_needs(&op.needs));
    op.names()
        .map(|name| ident(short_name(name)))
        .map(|name| quote!(#doc pub const #name: Self = Self(#opcode);))
        .collect()
}
