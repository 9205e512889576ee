//! What the optimizer may assume: the laws of ops, and what decorations and modes do to values.

use super::{Keys, Options, rust::number};
use crate::{
    error::Result,
    model::{Model, Op},
    names::{camel, ident},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub(crate) const KEYS: Keys = Keys {
    ops: &[
        "purity",
        "commutative",
        "involution",
        "neutral",
        "absorbing",
        "with_itself",
    ],
    enumerants: &["bearing", "float_control"],
    ..Keys::NONE
};

const ELEMENTS: &[&str] = &["zero", "negative_zero", "one", "all_bits"];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut rows: BTreeMap<String, (TokenStream, Vec<_>)> = BTreeMap::new();
    for op in model.ops() {
        let fields = fields(op)?;
        if !fields.is_empty() {
            let row = rows.entry(fields.to_string());
            row.or_insert((fields, Vec::new())).1.push(number(op.key()));
        }
    }
    let laws = rows
        .into_values()
        .map(|(fields, keys)| quote!(#(#keys)|* => Algebra { #fields ..Algebra::default() },));
    let mut bearings = Vec::new();
    for (value, row) in model.enumerant_rows("Decoration", "bearing")? {
        let value = number(value);
        let bearing = row.choice("bearing", &["none", "hint", "constraint", "result"])?;
        let bearing = ident(&camel(bearing));
        bearings.push(quote!(#value => Bearing::#bearing,));
    }
    let modes = float_controls(model, "ExecutionMode")?;
    let decorations = float_controls(model, "Decoration")?;
    Ok(quote! {
        /// The laws of the op with this key.
        #[allow(clippy::manual_range_patterns, clippy::match_single_binding, clippy::needless_update)]
        fn algebra(key: u32) -> Algebra {
            match key {
                #(#laws)*
                _ => Algebra::default(),
            }
        }

        #[allow(clippy::match_single_binding)]
        fn bearing(decoration: u32) -> Bearing {
            match decoration {
                #(#bearings)*
                _ => Bearing::Unknown,
            }
        }

        pub(super) const FLOAT_MODES: &[(u32, FloatControls)] = &[#(#modes),*];
        pub(super) const FLOAT_DECORATIONS: &[(u32, FloatControls)] = &[#(#decorations),*];
    })
}

/// Those fields of the op's `Algebra` that are not the default.
fn fields(op: &Op) -> Result<TokenStream> {
    let mut fields = TokenStream::new();
    for key in ["commutative", "involution"] {
        if op.definitions.flag(key, false)? {
            let field = ident(&format!("is_{key}"));
            fields.extend(quote!(#field: true,));
        }
    }
    let choices: [(&str, &str, &[&'static str]); 4] = [
        ("purity", "Purity", &["pure", "in_block"]),
        ("neutral", "Element", ELEMENTS),
        ("absorbing", "Element", ELEMENTS),
        ("with_itself", "Element", &["operand", "zero", "all_bits"]),
    ];
    for (key, ty, words) in choices {
        let Some(node) = op.definitions.one(key)? else {
            continue;
        };
        let field = ident(key);
        let ty = ident(ty);
        fields.extend(match node.choice(key, words)? {
            "operand" => quote!(is_idempotent: true,),
            word => {
                let variant = ident(&camel(word));
                quote!(#field: Some(#ty::#variant),)
            }
        });
    }
    Ok(fields)
}

fn float_controls(model: &Model, kind: &str) -> Result<Vec<TokenStream>> {
    let mut rows = Vec::new();
    for (value, row) in model.enumerant_rows(kind, "float_control")? {
        let value = number(value);
        let control = row.choice("float control", &["rounding", "denormals", "any"])?;
        let control = ident(&control.to_uppercase());
        rows.push(quote!((#value, FloatControls::#control)));
    }
    Ok(rows)
}
