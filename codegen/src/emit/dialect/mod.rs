//! The syntax of MLIR's `spirv` dialect: one table for both the parser and the printer.

mod inference;
mod template;

use super::{Keys, Options, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::{Model, Op, short_name},
    names,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["syntax", "infer", "bind", "vendor", "wrappable"],
    enumerants: &["dialect_type"],
    tables: &["dialect_ops", "dialect_enums"],
    ..Keys::NONE
};

struct Row {
    /// `None` for an op that mirrors no single instruction.
    code: Option<u32>,
    family: Ident,
    wrappable: bool,
}

/// The ops that MLIR has, by mnemonic.
#[derive(Default)]
struct Table {
    rows: BTreeMap<String, Row>,
    /// The names of the distinct families, each of which is written once.
    families: BTreeMap<String, Ident>,
    items: TokenStream,
}

/// MLIR's spelling of one enumeration.
#[derive(Default)]
struct Spelling {
    mnemonic: Option<String>,
    names: Vec<(u32, String)>,
}

fn items(list: Option<&Node>) -> Result<&[Node]> {
    Ok(list.map(Node::list).transpose()?.unwrap_or_default())
}

fn entries<'a>(model: &'a Model, key: &str) -> Result<Vec<&'a Node>> {
    let mut entries = Vec::new();
    for (_, list) in model.tables.iter().filter(|(own, _)| own == key) {
        entries.extend(list.list()?);
    }
    Ok(entries)
}

/// The number of the op's set above its opcode.
fn code(op: &Op) -> u32 {
    (op.set as u32) << 16 | u32::from(op.opcode)
}

fn code_tokens(code: u32) -> TokenStream {
    let code = number(code);
    quote!(Code(#code))
}

fn optional(tokens: Option<TokenStream>) -> TokenStream {
    tokens.map_or(quote!(None), |tokens| quote!(Some(#tokens)))
}

fn mnemonic(model: &Model, op: &Op) -> Result<String> {
    let Some(node) = op.definitions.one("vendor")? else {
        return Ok(match op.set {
            0 => short_name(op.dialect_name()).into(),
            set => model.sets[set].qualify(op.dialect_name()),
        });
    };
    // A promoted op keeps the vendor's name as an alias.
    let vendor = node.str()?;
    let mut names = [op.dialect_name()].into_iter().chain(op.names());
    match names.find_map(|name| short_name(name).strip_suffix(vendor)) {
        Some(stem) => Ok(format!("{vendor}.{stem}")),
        None => Err(node.error(format!("{} has no such suffix", op.name))),
    }
}

impl Table {
    fn family(&mut self, syntax: &Node, rules: &[TokenStream], bound: &[Node]) -> Result<Ident> {
        let pieces = template::pieces(syntax)?;
        let bindings = bound
            .iter()
            .map(template::binding)
            .collect::<Result<Vec<_>>>()?;
        let fields = quote!(pieces: #pieces, rules: &[#(#rules),*], bindings: &[#(#bindings),*]);
        let next = format_ident!("F{}", self.families.len());
        let name = self.families.entry(fields.to_string()).or_insert_with(|| {
            self.items
                .extend(quote!(static #next: Family = Family { #fields };));
            next
        });
        Ok(name.clone())
    }

    fn add(&mut self, node: &Node, mnemonic: String, row: Row) -> Result<()> {
        match self.rows.insert(mnemonic.clone(), row) {
            Some(_) => Err(node.error(format!("`spirv.{mnemonic}` is declared twice"))),
            None => Ok(()),
        }
    }

    fn add_op(&mut self, model: &Model, op: &Op, syntax: &Node) -> Result<()> {
        let keys = &op.definitions;
        let bound = items(keys.one("bind")?)?;
        let rules = match keys.one("infer")? {
            Some(list) => list
                .list()?
                .iter()
                .map(template::rule)
                .collect::<Result<_>>()?,
            None => inference::rules(model, op, syntax.str()?, bound)?,
        };
        let row = Row {
            code: Some(code(op)),
            family: self.family(syntax, &rules, bound)?,
            wrappable: keys.flag("wrappable", false)?,
        };
        self.add(syntax, mnemonic(model, op)?, row)
    }

    fn add_dialect_ops(&mut self, entry: &Node) -> Result<()> {
        entry.only_keys(&["mnemonics", "syntax", "infer"])?;
        let rules = items(entry.get("infer"))?.iter().map(template::rule);
        let family = self.family(
            entry.require("syntax")?,
            &rules.collect::<Result<Vec<_>>>()?,
            &[],
        )?;
        for mnemonic in entry.require("mnemonics")?.list()? {
            let row = Row {
                code: None,
                family: family.clone(),
                wrappable: false,
            };
            self.add(mnemonic, mnemonic.str()?.to_owned(), row)?;
        }
        Ok(())
    }
}

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut table = Table::default();
    let mut renamed = Vec::new();
    for op in model.ops() {
        if let Some(syntax) = op.definitions.one("syntax")? {
            table.add_op(model, op, syntax)?;
        }
        if op.dialect_name() != op.name {
            let code = code_tokens(code(op));
            let name = op.dialect_name();
            renamed.push(quote!((#code, #name)));
        }
    }
    for entry in entries(model, "dialect_ops")? {
        table.add_dialect_ops(entry)?;
    }
    let arms = table.rows.values().enumerate().filter_map(|(at, row)| {
        let code = number(row.code?);
        let at = number(at);
        Some(quote!(#code => #at,))
    });
    let ops = table
        .rows
        .iter()
        .map(|(mnemonic, row)| op_row(mnemonic, row));
    let enums = spellings(model)?
        .into_iter()
        .map(|(kind, it)| enum_row(&kind, &it));
    let mut floats = Vec::new();
    for (value, node) in model.enumerant_rows("FPEncoding", "dialect_type")? {
        let value = number(value);
        let name = node.str()?;
        if !names::is_identifier(name) {
            return Err(node.error("`dialect_type` must be a name of letters, digits and `_`"));
        }
        floats.push(quote!((#value, #name)));
    }
    let families = &table.items;
    Ok(quote! {
        #families
        static OPS: &[Syntax] = &[#(#ops),*];
        fn row_of(code: Code) -> Option<usize> {
            Some(match code.0 { #(#arms)* _ => return None })
        }
        static RENAMED: &[(Code, &str)] = &[#(#renamed),*];
        static ENUMS: &[EnumSyntax] = &[#(#enums),*];
        pub(super) static ENCODED_FLOATS: &[(u32, &str)] = &[#(#floats),*];
    })
}

fn op_row(mnemonic: &str, row: &Row) -> TokenStream {
    let Row {
        family, wrappable, ..
    } = row;
    let code = optional(row.code.map(code_tokens));
    quote!(Syntax { mnemonic: #mnemonic, code: #code, family: &#family, wrappable: #wrappable })
}

/// `Name = number`.
fn named_value(node: &Node) -> Result<(u32, String)> {
    let parts = node
        .str()?
        .split_once(" = ")
        .filter(|(name, _)| names::is_identifier(name));
    let parts = parts.and_then(|(name, value)| Some((value.parse().ok()?, name.into())));
    parts.ok_or_else(|| node.error("expected \"Name = number\""))
}

/// By kind. Of two names for one value, the first is printed.
fn spellings(model: &Model) -> Result<BTreeMap<String, Spelling>> {
    let mut spellings = BTreeMap::<String, Spelling>::new();
    for entry in entries(model, "dialect_enums")? {
        entry.only_keys(&["kind", "mnemonic", "values"])?;
        let spelling = spellings
            .entry(entry.require("kind")?.str()?.into())
            .or_default();
        if let Some(mnemonic) = entry.get("mnemonic") {
            spelling.mnemonic.get_or_insert(mnemonic.str()?.into());
        }
        for node in entry.require("values")?.list()? {
            spelling.names.push(named_value(node)?);
        }
    }
    // A grammar update does not rename anything in the text.
    for kind in &model.kinds {
        for renamed in kind
            .enumerants
            .iter()
            .filter(|it| it.dialect_name() != it.name)
        {
            let spelling = spellings.entry(kind.name.clone()).or_default();
            spelling
                .names
                .push((renamed.value, renamed.dialect_name().into()));
        }
    }
    Ok(spellings)
}

fn enum_row(kind: &str, spelling: &Spelling) -> TokenStream {
    let mnemonic = optional(spelling.mnemonic.as_ref().map(|it| quote!(#it)));
    let names = spelling
        .names
        .iter()
        .map(|(value, name)| quote!((#value, #name)));
    quote!(EnumSyntax { kind: #kind, mnemonic: #mnemonic, names: &[#(#names),*] })
}
