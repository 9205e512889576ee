//! The syntax of MLIR's `spirv` dialect: one table for both the parser and the printer.

mod template;

use super::{Keys, Options, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::{Model, short_name},
    names,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["syntax", "infer", "bind", "vendor", "wrappable"],
    tables: &["dialect_ops", "dialect_enums"],
    ..Keys::NONE
};

struct Row {
    /// Empty for the core, with the opcode; `None` for an op that mirrors no single instruction.
    code: Option<(String, u16)>,
    family: usize,
    wrappable: bool,
}

/// The distinct families, each written once.
#[derive(Default)]
struct Families {
    numbers: BTreeMap<String, usize>,
    items: TokenStream,
}

impl Families {
    fn number(
        &mut self,
        syntax: &Node,
        infer: Option<&Node>,
        bind: Option<&Node>,
    ) -> Result<usize> {
        let (next, place) = (self.numbers.len(), syntax.place());
        if let Some(&known) = self.numbers.get(&place) {
            return Ok(known);
        }
        let each =
            |list: Option<&Node>, read: fn(&Node) -> Result<TokenStream>| -> Result<Vec<_>> {
                list.map(Node::list)
                    .transpose()?
                    .unwrap_or_default()
                    .iter()
                    .map(read)
                    .collect()
            };
        let (name, pieces) = (format_ident!("F{next}"), template::pieces(syntax)?);
        let (rules, bindings) = (each(infer, template::rule)?, each(bind, template::binding)?);
        self.items.extend(quote! {
            static #name: Family = Family { pieces: #pieces, rules: &[#(#rules),*], bindings: &[#(#bindings),*] };
        });
        self.numbers.insert(place, next);
        Ok(next)
    }
}

fn entries<'a>(model: &'a Model, key: &str) -> Result<Vec<&'a Node>> {
    let lists = model
        .tables
        .iter()
        .filter(|(own, _)| own == key)
        .map(|(_, node)| node.list());
    Ok(lists
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let (mut families, mut rows) = (Families::default(), BTreeMap::new());
    let mut add = |node: &Node, mnemonic: String, row| match rows.insert(mnemonic.clone(), row) {
        Some(_) => Err(node.error(format!("`spirv.{mnemonic}` is declared twice"))),
        None => Ok(()),
    };
    for op in model.ops() {
        let keys = &op.definitions;
        let Some(syntax) = keys.one("syntax")? else {
            continue;
        };
        let mut mnemonic = if op.set == 0 {
            short_name(&op.name).to_owned()
        } else {
            model.full_name(op)
        };
        if let Some(node) = keys.one("vendor")? {
            // A promoted op keeps the vendor's name as an alias.
            let vendor = node.str()?;
            let stem = op
                .names()
                .find_map(|name| short_name(name).strip_suffix(vendor));
            mnemonic = format!(
                "{vendor}.{}",
                stem.ok_or_else(|| node.error(format!("{} has no such suffix", op.name)))?
            );
        }
        let prefix = if op.set == 0 {
            String::new()
        } else {
            model.sets[op.set].prefix.clone()
        };
        let family = families.number(syntax, keys.one("infer")?, keys.one("bind")?)?;
        add(
            syntax,
            mnemonic,
            Row {
                code: Some((prefix, op.opcode)),
                family,
                wrappable: keys.flag("wrappable", false)?,
            },
        )?;
    }
    for entry in entries(model, "dialect_ops")? {
        entry.only_keys(&["mnemonics", "syntax", "infer"])?;
        let family = families.number(entry.require("syntax")?, entry.get("infer"), None)?;
        for mnemonic in entry.require("mnemonics")?.list()? {
            add(
                mnemonic,
                mnemonic.str()?.to_owned(),
                Row {
                    code: None,
                    family,
                    wrappable: false,
                },
            )?;
        }
    }
    let mut by_code: Vec<_> = rows
        .values()
        .enumerate()
        .filter_map(|(at, row)| Some((row.code.as_ref()?, at)))
        .collect();
    by_code.sort();
    let by_code = by_code.into_iter().map(|(_, at)| number(at));
    let ops = rows.iter().map(|(mnemonic, row)| op_row(mnemonic, row));
    let enums = entries(model, "dialect_enums")?
        .into_iter()
        .map(enum_row)
        .collect::<Result<Vec<_>>>()?;
    let families = families.items;
    Ok(quote! {
        #families
        static OPS: &[Syntax] = &[#(#ops),*];
        static BY_CODE: &[u16] = &[#(#by_code),*];
        static ENUMS: &[EnumSyntax] = &[#(#enums),*];
    })
}

fn op_row(
    mnemonic: &str,
    Row {
        code,
        family,
        wrappable,
    }: &Row,
) -> TokenStream {
    let code = match code
        .as_ref()
        .map(|(prefix, opcode)| (prefix.as_str(), number(*opcode)))
    {
        None => quote!(None),
        Some(("", opcode)) => quote!(Some(Code::Core(#opcode))),
        Some((prefix, opcode)) => quote!(Some(Code::Extended(#prefix, #opcode))),
    };
    let family = format_ident!("F{family}");
    quote!(Syntax { mnemonic: #mnemonic, code: #code, family: &#family, wrappable: #wrappable })
}

fn enum_row(entry: &Node) -> Result<TokenStream> {
    entry.only_keys(&["kind", "mnemonic", "values"])?;
    let kind = entry.require("kind")?.str()?;
    let mnemonic = entry
        .get("mnemonic")
        .map(Node::str)
        .transpose()?
        .map_or(quote!(None), |it| quote!(Some(#it)));
    let value = |node: &Node| {
        let parts = node
            .str()?
            .split_once(" = ")
            .filter(|(name, _)| names::is_identifier(name));
        let parts = parts.and_then(|(name, value)| Some((name, value.parse::<u32>().ok()?)));
        parts
            .map(|(name, value)| quote!((#value, #name)))
            .ok_or_else(|| node.error("expected \"Name = number\""))
    };
    let values = entry
        .require("values")?
        .list()?
        .iter()
        .map(value)
        .collect::<Result<Vec<_>>>()?;
    Ok(quote!(EnumSyntax { kind: #kind, mnemonic: #mnemonic, names: &[#(#values),*] }))
}
