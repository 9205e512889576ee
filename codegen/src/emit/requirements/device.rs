//! What ops and enumerants ask of a Vulkan device beside their capabilities. docs/definitions.md
//! has the keys.

use super::{
    Arms,
    conditions::{fixed_place, tests},
    values::enumerants,
    vulkan::Registry,
};
use crate::{
    definitions::{Definitions, Node},
    emit::{
        Keys, Options,
        rust::{Shared, number},
    },
    error::Result,
    model::{Model, Op, short_name},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) const KEYS: Keys = Keys {
    ops: &["device"],
    enumerants: &["device"],
    sets: &[],
    tables: &["device_rules"],
};

const RULE_KEYS: [&str; 3] = ["subject", "vuid", "enabled_by"];
const ROW_KEYS: [&str; 9] = [
    "when",
    "unless",
    "stages",
    "except_stages",
    "has_stage",
    "limit",
    "at_least",
    "above",
    "at_most",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut table = Table {
        model,
        registry: Registry::new(model)?,
        numbers: Shared::new(),
        items: Vec::new(),
    };
    for (_, rules) in model.tables.iter().filter(|(key, _)| key == "device_rules") {
        for (name, node) in rules.table()? {
            node.only_keys(&RULE_KEYS)?;
            let name = ident(&name.to_uppercase());
            let rule = table.rule(node)?;
            table
                .items
                .push(quote!(pub(super) const #name: Rule = #rule;));
        }
    }
    let mut of_ops = Arms::default();
    for op in &model.sets[0].ops {
        if let Some(rows) = table.rows(&op.definitions, Some(op))? {
            let name = ident(short_name(&op.name));
            of_ops.add(quote!(Opcode::#name), rows);
        }
    }
    let mut of_enumerants = Arms::default();
    for (index, kind) in model.kinds.iter().enumerate() {
        for enumerant in &kind.enumerants {
            if let Some(rows) = table.rows(&enumerant.definitions, None)? {
                let (index, value) = (number(index), number(enumerant.value));
                of_enumerants.add(quote!((#index, #value)), rows);
            }
        }
    }
    let items = table.items;
    Ok(quote! {
        #(#items)*
        fn rows_of_op(opcode: Opcode) -> &'static [&'static Row] {
            match opcode { #of_ops _ => &[] }
        }
        fn rows_of_enumerant(kind: u16, value: u32) -> &'static [&'static Row] {
            match (kind, value) { #of_enumerants _ => &[] }
        }
    })
}

struct Table<'m> {
    model: &'m Model,
    registry: Registry<'m>,
    numbers: Shared<String>,
    items: Vec<TokenStream>,
}

impl Table<'_> {
    fn rows(&mut self, definitions: &Definitions, op: Option<&Op>) -> Result<Option<TokenStream>> {
        let mut names = Vec::new();
        for list in definitions.all("device") {
            for node in list.list()? {
                let Some(row) = self.row(node, op)? else {
                    continue;
                };
                let (place, is_new) = self.numbers.number(row.to_string());
                let name = ident(&format!("ROW_{place}"));
                self.items
                    .extend(is_new.then(|| quote!(const #name: Row = #row;)));
                names.push(name);
            }
        }
        Ok((!names.is_empty()).then(|| quote!(&[#(&#names),*])))
    }

    fn rule(&self, node: &Node) -> Result<TokenStream> {
        let subject = node.get("subject").map_or(Ok(""), Node::str)?;
        let vuid = node.get("vuid").map_or(Ok(""), Node::str)?;
        let any_of = node.get("enabled_by").map(|it| self.registry.enables(it));
        let any_of = any_of.unwrap_or(Ok(quote!(&[])))?;
        Ok(quote!(Rule::new(#subject, #vuid, #any_of)))
    }

    /// `None` if the row was written for another grammar, and means nothing in this one.
    fn row(&self, node: &Node, op: Option<&Op>) -> Result<Option<TokenStream>> {
        node.only_keys(&[&RULE_KEYS[..], &ROW_KEYS].concat())?;
        let rule = self.rule(node)?;
        let mut fields = vec![quote!(rule: #rule)];
        let Some(tests) = tests(self.model, node, op)? else {
            return Ok(None);
        };
        fields.extend((!tests.is_empty()).then(|| quote!(condition: Some(|it| #(#tests)&&*))));
        for key in ["stages", "except_stages"] {
            if let Some(list) = node.get(key) {
                let (key, stages) = (ident(key), enumerants(self.model, "ExecutionModel", list)?);
                if stages.is_empty() {
                    return Ok(None);
                }
                fields.push(quote!(#key: &[#(#stages),*]));
            }
        }
        if let Some(property) = node.get("has_stage").map(Node::str).transpose()? {
            fields.push(quote!(ask: Ask::Stage(#property)));
        } else if let Some(limit) = node.get("limit") {
            let Some(ask) = self.limit(node, limit.str()?, op)? else {
                return Ok(None);
            };
            fields.push(quote!(ask: #ask));
        } else {
            node.require("enabled_by")?;
        }
        Ok(Some(quote!(Row { #(#fields,)* ..Row::PLAIN })))
    }

    fn limit(&self, row: &Node, limit: &str, op: Option<&Op>) -> Result<Option<TokenStream>> {
        let (bound, node) = match (row.get("above"), row.get("at_most")) {
            (Some(node), _) => (quote!(Above), node),
            (_, Some(node)) => (quote!(AtMost), node),
            _ => (quote!(AtLeast), row.require("at_least")?),
        };
        let place = match op.map(|op| Ok((op, node.str()?))).transpose()? {
            None => number(u16::try_from(node.integer()?).map_err(|it| node.error(it))?),
            Some((op, name)) => match fixed_place(self.model, op, name) {
                Some((place, _)) => number(place),
                None => {
                    let names = op.operands.iter().map(|it| &it.name);
                    return node
                        .misspelt("operand at a fixed place", name, names)
                        .map(|()| None);
                }
            },
        };
        Ok(Some(quote!(Ask::Limit(#limit, Bound::#bound, #place))))
    }
}
