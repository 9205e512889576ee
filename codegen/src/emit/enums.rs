//! Enums and masks: a marker a kind, a constant a name, and constructors and getters.

use super::{
    Options,
    rust::{Usage, describe_needs, describe_operands, doc, marker, number, operand_type},
};
use crate::{
    error::Result,
    model::{Enumerant, Kind, Model},
    names::{self, ident},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Methods that the library gives every parameterised kind.
const TAKEN: &[&str] = &["kind", "contains", "parameters", "from_words", "split"];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let markers = model.kinds.iter().enumerate().map(|(index, kind)| {
        let marker = marker(model, kind);
        let index = number(index);
        let mask = kind.is_mask.then(|| quote!(impl MaskKind for #marker {}));
        quote! {
            #[derive(PartialEq)]
            pub enum #marker {}
            impl Sealed for #marker {}
            impl EnumKind for #marker { const INDEX: u16 = #index; }
            #mask
        }
    });
    let mut items = quote! {
        pub(crate) mod kind {
            use super::{EnumKind, MaskKind, Sealed};
            #(#markers)*
        }
    };
    for (index, set) in model.sets.iter().enumerate() {
        let kinds: TokenStream = model
            .kinds
            .iter()
            .filter(|it| it.set == index)
            .map(|it| of_kind(model, it))
            .collect();
        if index == 0 {
            items.extend(kinds);
        } else if !kinds.is_empty() {
            let module = ident(&set.module);
            let doc = doc(&format!("The enums and masks of the `{}` set.", set.prefix));
            items.extend(quote!(#doc pub mod #module { use super::*; #kinds }));
        }
    }
    Ok(items)
}

fn of_kind(model: &Model, kind: &Kind) -> TokenStream {
    let name = ident(&kind.name);
    let marker = marker(model, kind);
    let what = if kind.is_mask { "mask" } else { "enum" };
    let mut enumerants = kind.enumerants.clone();
    if kind.is_mask && kind.enumerant("None").is_none() {
        let mut none = Enumerant {
            name: "None".into(),
            ..Enumerant::default()
        };
        none.needs.version = Some((1, 0));
        enumerants.insert(0, none);
    }
    if !kind.has_parameters() {
        let doc = doc(&format!("The `{}` {what}.", kind.name));
        let constants = enumerants.iter().map(|it| constants(kind, it));
        return quote!(#doc pub type #name = Enum<kind::#marker>; impl #name { #(#constants)* });
    }
    let bare = format_ident!(
        "{}{}",
        kind.name,
        if kind.is_mask { "Bits" } else { "Kind" }
    );
    let full_doc = doc(&format!("The `{}` {what}, with its parameters.", kind.name));
    let bare_doc = doc(&format!(
        "[`{name}`] without its parameters, to compare and `match`."
    ));
    let full = enumerants.iter().map(|it| {
        if it.parameters.is_empty() {
            constants(kind, it)
        } else {
            functions(model, kind, it)
        }
    });
    let constants = enumerants.iter().map(|it| constants(kind, it));
    quote! {
        #full_doc pub type #name = Parameterized<kind::#marker>;
        impl #name { #(#full)* }
        #bare_doc pub type #bare = Enum<kind::#marker>;
        impl #bare { #(#constants)* }
    }
}

fn constants(kind: &Kind, enumerant: &Enumerant) -> TokenStream {
    let value = number(enumerant.value);
    let doc = doc(&describe_needs(&enumerant.needs));
    let names = enumerant
        .names()
        .map(|name| ident(&kind.constant_name(name)));
    names
        .map(|name| quote!(#doc pub const #name: Self = Self::of(#value);))
        .collect()
}

fn functions(model: &Model, kind: &Kind, enumerant: &Enumerant) -> TokenStream {
    let value = number(enumerant.value);
    let parameters = &enumerant.parameters;
    let arguments: Vec<_> = parameters.iter().map(|it| ident(&it.name)).collect();
    let written: Vec<_> = parameters
        .iter()
        .map(|it| operand_type(model, it, Usage::Write))
        .collect();
    let read: Vec<_> = parameters
        .iter()
        .map(|it| operand_type(model, it, Usage::Read))
        .collect();
    let read = if let [only] = &read[..] {
        only.clone()
    } else {
        quote!((#(#read),*))
    };
    let (generics, receiver) = match read.to_string().contains("'m") {
        true => (quote!(<'m>), quote!(&'m self)),
        false => (quote!(), quote!(&self)),
    };
    let needs = doc(&describe_needs(&enumerant.needs));
    let of_name = |name: &str| {
        let constant = kind.constant_name(name);
        let getter = names::snake(&constant);
        let is_taken = TAKEN.contains(&getter.as_str()) || getter == constant;
        let getter = ident(&if is_taken {
            format!("{getter}_parameters")
        } else {
            getter
        });
        let getter_doc = doc(&format!(
            "The {} of `{name}`.",
            describe_operands(parameters)
        ));
        let constructor = ident(&constant);
        quote! {
            #needs
            pub fn #constructor(#(#arguments: #written),*) -> Self {
                Self::with(#value, &[#(&#arguments),*])
            }
            #getter_doc
            pub fn #getter #generics(#receiver) -> Option<#read> { self.read(#value) }
        }
    };
    enumerant.names().map(of_name).collect()
}
