//! Formatted sources, which are what every size is counted on.

use crate::{
    emit::{self, Artefact, Options},
    error::Result,
    model::Model,
};
use proc_macro2::TokenStream;

pub(super) fn format(items: TokenStream) -> Result<String, String> {
    let file = syn::parse2(items).map_err(|error| error.to_string())?;
    Ok(prettyplease::unparse(&file))
}

pub(super) fn artefacts(model: &Model, options: &Options) -> Result<Vec<Artefact>> {
    emit::run(model, options, format, &|_| true)
}
