//! The verifier's tables of built-ins, decorations, execution modes and stages.

use super::{Keys, Options};
use crate::{error::Result, model::Model};
use proc_macro2::TokenStream;

pub(super) const KEYS: Keys = Keys::NONE;

pub(crate) fn emit(_: &Model, _: &Options) -> Result<TokenStream> {
    Ok(TokenStream::new())
}
