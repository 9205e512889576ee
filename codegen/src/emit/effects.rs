//! Which ops have effects: all but those whose definition says `effects = false`.

use super::{Keys, Options, rust::number};
use crate::{error::Result, model::Model};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) const KEYS: Keys = Keys {
    ops: &["effects"],
    ..Keys::NONE
};

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    // Runs of keys, as their first and their last.
    let mut runs: Vec<(u32, u32)> = Vec::new();
    for op in model.ops() {
        if op.definitions.flag("effects", true)? {
            continue;
        }
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == op.key() => *last += 1,
            _ => runs.push((op.key(), op.key())),
        }
    }
    let arms = runs.into_iter().map(|(first, last)| {
        let first = number(first);
        let last = number(last);
        quote!(#first..=#last => false,)
    });
    Ok(quote! {
        /// Whether the op with this key has effects.
        #[allow(clippy::match_like_matches_macro, clippy::match_single_binding)]
        fn key_has_effects(key: u32) -> bool {
            match key {
                #(#arms)*
                _ => true,
            }
        }
    })
}
