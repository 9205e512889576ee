//! Needs that the grammar does not state, what each client has, and what may be dropped.

mod conditions;
pub(super) mod device;
mod values;
pub(crate) mod vulkan;

use super::{
    Keys, Options,
    rust::{Shared, number},
};
use crate::{
    definitions::{Definitions, Node},
    error::Result,
    model::{Enumerant, Model, Op, short_name},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;
use values::{constant, enumerants, strings, version};

pub(super) const KEYS: Keys = Keys {
    ops: &["requires", "grammar_capabilities", "storage_only"],
    enumerants: &[
        "requires",
        "grammar_capabilities",
        "droppable",
        "vulkan",
        "opencl",
        "opencl_embedded",
        "opencl_with",
    ],
    sets: &[],
    tables: &["extensions"],
};

const RULE_KEYS: &[&str] = &[
    "subject",
    "when",
    "unless",
    "capabilities",
    "version",
    "last_version",
    "extensions",
    "waived_by",
    "enforced",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let rows = rows(model)?;
    let all_facts = conditions::all_facts();
    let capabilities = capabilities(model)?;
    let extensions = extensions(model)?;
    let mut storage_only = Vec::new();
    for op in &model.sets[0].ops {
        if op.definitions.flag("storage_only", false)? {
            storage_only.push(ident(short_name(&op.name)));
        }
    }
    Ok(quote! {
        #rows
        #all_facts
        #capabilities
        #extensions
        pub(super) fn is_storage_only(opcode: Opcode) -> bool {
            [#(Opcode::#storage_only),*].contains(&opcode)
        }
    })
}

/// The arms of a `match`, where patterns with one value share an arm.
#[derive(Default)]
struct Arms(BTreeMap<String, (TokenStream, Vec<TokenStream>)>);

impl Arms {
    fn add(&mut self, pattern: TokenStream, value: TokenStream) {
        let (_, patterns) = self
            .0
            .entry(value.to_string())
            .or_insert((value, Vec::new()));
        patterns.push(pattern);
    }
}

impl quote::ToTokens for Arms {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for (value, patterns) in self.0.values() {
            tokens.extend(quote!(#(#patterns)|* => #value,));
        }
    }
}

fn rows(model: &Model) -> Result<TokenStream> {
    let mut table = Table {
        model,
        numbers: Shared::new(),
        rows: Vec::new(),
    };
    let mut of_core = Arms::default();
    let mut of_sets = Arms::default();
    for op in model.ops() {
        let Some(rows) = table.rows(&op.definitions, Some(op))? else {
            continue;
        };
        if op.set == 0 {
            let name = ident(short_name(&op.name));
            of_core.add(quote!(Opcode::#name), rows);
        } else {
            let set = &model.sets[op.set].import;
            let name = &op.name;
            of_sets.add(quote!((#set, #name)), rows);
        }
    }
    let mut of_enumerants = Arms::default();
    for (index, kind) in model.kinds.iter().enumerate() {
        for enumerant in &kind.enumerants {
            if let Some(rows) = table.rows(&enumerant.definitions, None)? {
                let index = number(index);
                let value = number(enumerant.value);
                of_enumerants.add(quote!((#index, #value)), rows);
            }
        }
    }
    let rows = table.rows;
    Ok(quote! {
        #(#rows)*
        pub(super) fn rows_of_op(op: &crate::spec::OpInfo) -> Rows {
            match op.set() {
                None => match Opcode::new(op.opcode) { #of_core _ => Rows::NONE },
                Some(set) => match (set.name(), op.name()) { #of_sets _ => Rows::NONE },
            }
        }
        pub(super) fn rows_of_enumerant(kind: u16, value: u32) -> Rows {
            match (kind, value) { #of_enumerants _ => Rows::NONE }
        }
    })
}

struct Table<'a> {
    model: &'a Model,
    numbers: Shared<String>,
    rows: Vec<TokenStream>,
}

impl Table<'_> {
    /// The library's `Rows` for an op or an enumerant, unless those are the default.
    fn rows(&mut self, definitions: &Definitions, op: Option<&Op>) -> Result<Option<TokenStream>> {
        let mut names = Vec::new();
        for list in definitions.all("requires") {
            for rule in list.list()? {
                let Some(row) = row(self.model, rule, op)? else {
                    continue;
                };
                let (place, is_new) = self.numbers.number(row.to_string());
                let name = ident(&format!("ROW_{place}"));
                self.rows
                    .extend(is_new.then(|| quote!(const #name: Row = #row;)));
                names.push(name);
            }
        }
        let grammar_capabilities = definitions.flag("grammar_capabilities", true)?;
        Ok((!names.is_empty() || !grammar_capabilities).then(
            || quote!(Rows { rows: &[#(&#names),*], grammar_capabilities: #grammar_capabilities }),
        ))
    }
}

/// `None` if the rule was written for another grammar and means nothing in this one.
fn row(model: &Model, rule: &Node, op: Option<&Op>) -> Result<Option<TokenStream>> {
    rule.only_keys(RULE_KEYS)?;
    let subject = rule.require("subject")?.str()?;
    let mut requirement = quote!(needs(#subject));
    if let Some(list) = rule.get("capabilities") {
        let capabilities = enumerants(model, "Capability", list)?;
        if capabilities.is_empty() {
            return Ok(None);
        }
        requirement.extend(quote!(.any_of(&[#(#capabilities),*])));
    }
    for (key, method) in [("version", quote!(since)), ("last_version", quote!(until))] {
        if let Some(version) = rule.get(key).map(version).transpose()? {
            requirement.extend(quote!(.#method(#version)));
        }
    }
    for (key, method) in [
        ("extensions", quote!(via)),
        ("waived_by", quote!(waived_by)),
    ] {
        if let Some(names) = rule.get(key).map(strings).transpose()? {
            requirement.extend(quote!(.#method(&[#(#names),*])));
        }
    }
    if !rule.get("enforced").map_or(Ok(true), Node::bool)? {
        requirement.extend(quote!(.deduced_only()));
    }
    let condition = match conditions::tests(model, rule, op)? {
        None => return Ok(None),
        Some(tests) if tests.is_empty() => quote!(None),
        Some(tests) => quote!(Some(|it| #(#tests)&&*)),
    };
    Ok(Some(
        quote!(Row { requirement: #requirement, condition: #condition }),
    ))
}

fn all_capabilities(model: &Model) -> impl Iterator<Item = (TokenStream, &Enumerant)> {
    model
        .core_kind("Capability")
        .into_iter()
        .flat_map(move |kind| {
            kind.enumerants
                .iter()
                .map(move |it| (constant(model, kind, &it.name), it))
        })
}

fn capabilities(model: &Model) -> Result<TokenStream> {
    let mut droppable = Vec::new();
    let mut availability = Arms::default();
    for (constant, capability) in all_capabilities(model) {
        let definitions = &capability.definitions;
        if definitions.flag("droppable", false)? {
            droppable.push(constant.clone());
        }
        let mut fields = Vec::new();
        for client in ["vulkan", "opencl"] {
            if let Some(version) = definitions.one(client)?.map(version).transpose()? {
                let client = ident(client);
                fields.push(quote!(#client: Some((#version))));
            }
        }
        if !definitions.flag("opencl_embedded", true)? {
            fields.push(quote!(opencl_embedded: false));
        }
        if let Some(list) = definitions.one("opencl_with")? {
            let companions = enumerants(model, "Capability", list)?;
            fields.push(quote!(opencl_with: &[#(#companions),*]));
        }
        if !fields.is_empty() {
            availability.add(
                constant,
                quote!(Availability { #(#fields,)* ..Availability::NOWHERE }),
            );
        }
    }
    Ok(quote! {
        pub(super) fn is_droppable(capability: Capability) -> bool {
            [#(#droppable),*].contains(&capability)
        }
        pub(super) fn availability(capability: Capability) -> Availability {
            match capability { #availability _ => Availability::NOWHERE }
        }
    })
}

fn extensions(model: &Model) -> Result<TokenStream> {
    // An extension is as well understood as the least understood capability that it brings.
    let mut droppable = BTreeMap::new();
    for (_, capability) in all_capabilities(model) {
        for name in &capability.needs.extensions {
            *droppable.entry(name.as_str()).or_insert(true) &=
                capability.definitions.flag("droppable", false)?;
        }
    }
    let mut extensions = BTreeMap::<&str, BTreeMap<&str, TokenStream>>::new();
    for (name, _) in droppable.into_iter().filter(|&(_, can_drop)| can_drop) {
        extensions
            .entry(name)
            .or_default()
            .insert("droppable", quote!(true));
    }
    for (_, list) in model.tables.iter().filter(|(key, _)| key == "extensions") {
        for entry in list.list()? {
            let fields = extension_fields(entry)?;
            for name in strings(entry.require("names")?)? {
                extensions.entry(name).or_default().extend(fields.clone());
            }
        }
    }
    let rows = extensions.into_iter().map(|(name, fields)| {
        let keys = fields.keys().map(|key| ident(key));
        let values = fields.values();
        quote!(Extension { name: #name, #(#keys: #values,)* ..Extension::PLAIN })
    });
    Ok(quote!(static EXTENSIONS: &[Extension] = &[#(#rows),*];))
}

fn extension_fields(entry: &Node) -> Result<Vec<(&'static str, TokenStream)>> {
    entry.only_keys(&["names", "version", "enforced", "droppable", "legacy"])?;
    let mut fields = Vec::new();
    if let Some(version) = entry.get("version").map(version).transpose()? {
        fields.push(("version", quote!(Some(Version::new(#version)))));
    }
    for key in ["enforced", "droppable", "legacy"] {
        if let Some(flag) = entry.get(key).map(Node::bool).transpose()? {
            fields.push((key, quote!(#flag)));
        }
    }
    Ok(fields)
}
