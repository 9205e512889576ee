//! The width and the fields of each float encoding.

use super::{Keys, Options, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::Model,
    names::{camel, ident},
};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) const KEYS: Keys = Keys {
    enumerants: &["float"],
    ..Keys::NONE
};

const FORMS: [&str; 5] = ["ieee", "no_infinity", "finite", "power", "fixed"];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut arms = Vec::new();
    for (value, row) in model.enumerant_rows("FPEncoding", "float")? {
        row.only_keys(&["name", "width", "exponent", "fraction", "form"])?;
        let value = number(value);
        let name = row.require("name")?.str()?;
        let format = format(row)?;
        arms.push(quote!(#value => Some((#name, #format)),));
    }
    Ok(quote! {
        /// The short name and the format of the encoding with this value.
        #[allow(clippy::match_single_binding)]
        fn encoding_row(value: u32) -> Option<(&'static str, FloatFormat)> {
            match value { #(#arms)* _ => None }
        }
    })
}

fn format(row: &Node) -> Result<TokenStream> {
    let width = row.require("width")?.integer()?;
    let exponent = row.require("exponent")?.integer()?;
    let fraction = row.require("fraction")?.integer()?;
    let form = row.require("form")?.choice("form", &FORMS)?;
    // The library computes in doubles, which hold every value of such a format.
    if !(2..=32).contains(&width) || !(0..=10).contains(&exponent) {
        return Err(row.error("a float has 2 to 32 bits, and at most 10 of them for its exponent"));
    }
    let fits = match form {
        "power" => exponent == width && fraction == 0,
        "fixed" => exponent == 0 && (0..width).contains(&fraction),
        _ => exponent > 1 && fraction > 0 && fraction == width - 1 - exponent,
    };
    if !fits {
        return Err(row.error(format!("these fields make no {form} float of {width} bits")));
    }
    let [width, exponent, fraction] = [width, exponent, fraction].map(|bits| number(bits as u32));
    let form = ident(&camel(form));
    Ok(quote!(FloatFormat::new(#width, #exponent, #fraction, FloatForm::#form)))
}
