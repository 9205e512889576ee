//! What enables each capability and extension in Vulkan, from the table that is made of vk.xml.

use super::values::{strings, version};
use crate::{
    definitions::Node,
    emit::{Keys, Options, rust::number},
    error::Result,
    model::Model,
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const KEYS: Keys = Keys {
    tables: &["vulkan"],
    ..Keys::NONE
};

/// The capitals at the end of a struct's name, such as `EXT`.
pub(crate) fn vendor_of(name: &str) -> &str {
    &name[name
        .trim_end_matches(|c: char| c.is_ascii_uppercase())
        .len()..]
}

pub(super) struct Registry<'m> {
    table: Option<&'m Node>,
    /// For each feature, the number of each struct that has it, and its place there.
    features: BTreeMap<&'m str, Vec<(usize, i64)>>,
}

impl<'m> Registry<'m> {
    pub fn new(model: &'m Model) -> Result<Self> {
        let table = model.tables.iter().find(|(key, _)| key == "vulkan");
        let mut registry = Self {
            table: table.map(|it| &it.1),
            features: BTreeMap::new(),
        };
        for (at, (_, facts)) in registry.section("structs")?.iter().enumerate() {
            for (name, place) in facts.require("features")?.table()? {
                registry
                    .features
                    .entry(name)
                    .or_default()
                    .push((at, place.integer()?));
            }
        }
        Ok(registry)
    }

    fn get(&self, key: &str) -> Option<&'m Node> {
        self.table?.get(key)
    }

    fn section(&self, key: &str) -> Result<&'m [(String, Node)]> {
        self.get(key).map_or(Ok(&[]), Node::table)
    }

    /// A list of alternatives, as the library's `&[Enable]`.
    pub fn enables(&self, list: &Node) -> Result<TokenStream> {
        let enables = list.list()?.iter().map(|it| self.enable(it));
        let enables = enables.collect::<Result<Vec<_>>>()?;
        Ok(quote!(&[#(#enables),*]))
    }

    fn enable(&self, node: &Node) -> Result<TokenStream> {
        let text = node.str()?;
        let minor = text
            .strip_prefix("VK_VERSION_1_")
            .and_then(|it| it.parse::<u8>().ok());
        Ok(match (minor.map(number), text.split_once(' ')) {
            (Some(minor), _) => quote!(Enable::Version(1, #minor)),
            (_, Some((name, "VK_TRUE"))) => quote!(Enable::Property(#name, Demand::IsTrue)),
            (_, Some((name, flag))) => quote!(Enable::Property(#name, Demand::Has(#flag))),
            _ if text.starts_with("VK_") => quote!(Enable::Extension(#text)),
            _ => {
                let index = self.features.keys().position(|&it| it == text);
                let advice = "`cargo codegen update --vulkan` adds it to the table";
                let index = index
                    .ok_or_else(|| node.error(format!("unknown feature {text:?}; {advice}")))?;
                let index = number(index);
                quote!(Enable::Feature(Feature(#index)))
            }
        })
    }

    fn feature_rows(&self) -> Result<Vec<TokenStream>> {
        let structs = self.section("structs")?;
        let row = |(&name, places): (&&str, &Vec<(usize, i64)>)| {
            let mut places = places.clone();
            places.sort_by_key(|it| structs[it.0].0.starts_with("VkPhysicalDeviceVulkan1"));
            let member = name
                .strip_suffix(vendor_of(&structs[places[0].0].0))
                .unwrap_or(name);
            let owners = places.iter().map(|it| number(it.0));
            let indexes = places.iter().map(|it| number(it.1));
            quote!((#member, &[#((#owners, #indexes)),*]))
        };
        Ok(self.features.iter().map(row).collect())
    }
}

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let registry = Registry::new(model)?;
    let release = registry.get("release").map_or(Ok(""), Node::str)?;
    let mut lists = BTreeMap::new();
    for name in registry.get("absent").map_or(Ok(Vec::new()), strings)? {
        lists.insert(name, quote!(&[]));
    }
    for (name, list) in registry.section("enabled_by")? {
        lists.insert(name, registry.enables(list)?);
    }
    let listed: BTreeSet<_> = registry
        .section("enabled_by")?
        .iter()
        .map(|it| &*it.0)
        .collect();
    let mut capabilities = Vec::new();
    for capability in model
        .core_kind("Capability")
        .into_iter()
        .flat_map(|it| &it.enumerants)
    {
        let name = capability.names().find(|it| listed.contains(it));
        let list = name
            .into_iter()
            .chain(capability.names())
            .find_map(|it| lists.get(it));
        let value = number(capability.value);
        capabilities.extend(list.map(|list| quote!((#value, #list))));
    }
    let extensions = lists.iter().filter(|it| it.0.starts_with("SPV_"));
    let extensions = extensions.map(|(name, list)| quote!((#name, #list)));
    let structs = registry.section("structs")?.iter().map(feature_struct);
    let structs = structs.collect::<Result<Vec<_>>>()?;
    let features = registry.feature_rows()?;
    let mut dependencies = Vec::new();
    for (name, others) in registry.section("dependencies")? {
        for (other, last) in others.table()? {
            let last = version(last)?;
            dependencies.push(quote!((#name, #other, (#last))));
        }
    }
    Ok(quote! {
        /// The release of Vulkan whose registry the table was made from.
        pub const RELEASE: &str = #release;
        static CAPABILITIES: &[(u32, &[Enable])] = &[#(#capabilities),*];
        static EXTENSIONS: &[(&str, &[Enable])] = &[#(#extensions),*];
        static STRUCTS: &[FeatureStruct] = &[#(#structs),*];
        static FEATURES: &[(&str, &[(u16, u16)])] = &[#(#features),*];
        static DEPENDENCIES: &[(&str, &str, (u8, u8))] = &[#(#dependencies),*];
    })
}

fn feature_struct((name, facts): &(String, Node)) -> Result<TokenStream> {
    let s_type = number(facts.require("s_type")?.integer()?);
    let members = number(facts.require("members")?.integer()?);
    let version = facts.get("version").map(version).transpose()?;
    let version = version.map_or(quote!(None), |it| quote!(Some((#it))));
    let extensions = facts.get("extensions").map_or(Ok(Vec::new()), strings)?;
    let aliases = facts.get("aliases").map_or(Ok(Vec::new()), strings)?;
    Ok(quote!(FeatureStruct {
        name: #name,
        aliases: &[#(#aliases),*],
        s_type: #s_type,
        members: #members,
        version: #version,
        extensions: &[#(#extensions),*],
    }))
}
