//! What only Khronos assembly needs: friendly names, headings, generators' names, and which imports
//! name their ops.

use super::{Keys, Options, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::{Count, Model, Op, OperandKind},
};
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) const KEYS: Keys = Keys {
    ops: &["friendly_name", "heading"],
    enumerants: &["friendly_name"],
    sets: &["assembly_prefix", "assembly_numbers"],
    tables: &["generators"],
};

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut templates = Vec::new();
    let mut headings = Vec::new();
    for op in &model.sets[0].ops {
        let opcode = number(op.opcode);
        if let Some(node) = op.definitions.one("friendly_name")? {
            let pieces = pieces(op, node)?;
            templates.push(quote!(#opcode => &[#(#pieces),*],));
        }
        if let Some(heading) = op.definitions.one("heading")?.map(Node::str).transpose()? {
            headings.push(quote!(#opcode => #heading,));
        }
    }
    let mut built_ins = Vec::new();
    for built_in in model
        .core_kind("BuiltIn")
        .iter()
        .flat_map(|kind| &kind.enumerants)
    {
        if let Some(node) = built_in.definitions.one("friendly_name")? {
            let glsl = built_in
                .name
                .replace("Id", "ID")
                .replace("Workgroup", "WorkGroup");
            let name = node
                .str()?
                .replace("{name}", &built_in.name)
                .replace("{glsl}", &glsl);
            let value = number(built_in.value);
            built_ins.push(quote!(#value => #name,));
        }
    }
    let mut floats = Vec::new();
    for (value, node) in model.enumerant_rows("FPEncoding", "friendly_name")? {
        let value = number(value);
        let name = node.str()?;
        floats.push(quote!(#value => #name,));
    }
    let mut prefixes = Vec::new();
    let mut numbered = Vec::new();
    for (index, set) in model.sets.iter().enumerate() {
        let index = number(index);
        if let Some(prefix) = set
            .definitions
            .one("assembly_prefix")?
            .map(Node::str)
            .transpose()?
        {
            prefixes.push(quote!((#prefix, #index)));
        }
        numbered.extend(
            set.definitions
                .flag("assembly_numbers", false)?
                .then_some(index),
        );
    }
    let mut generators = Vec::new();
    for (_, list) in model.tables.iter().filter(|(key, _)| key == "generators") {
        generators = list.list()?.iter().map(Node::str).collect::<Result<_>>()?;
    }
    Ok(quote! {
        pub(super) const GENERATORS: &[&str] = &[#(#generators),*];
        const SET_PREFIXES: &[(&str, u16)] = &[#(#prefixes),*];
        const NUMBERED_SETS: &[u16] = &[#(#numbered),*];
        pub(super) fn name_template(opcode: Opcode) -> &'static [Piece] {
            match opcode.0 { #(#templates)* _ => &[] }
        }
        pub(super) fn heading(opcode: Opcode) -> Option<&'static str> {
            Some(match opcode.0 { #(#headings)* _ => return None })
        }
        pub(super) fn built_in_name(value: u32) -> Option<&'static str> {
            Some(match value { #(#built_ins)* _ => return None })
        }
        pub(super) fn float_name(encoding: u32) -> Option<&'static str> {
            Some(match encoding { #(#floats)* _ => return None })
        }
    })
}

/// The text and the fields of an op's `friendly_name`.
fn pieces(op: &Op, node: &Node) -> Result<Vec<TokenStream>> {
    let template = node
        .str()?
        .replace("{op}", op.name.trim_start_matches("OpType"));
    let mut pieces = Vec::new();
    let mut rest = template.as_str();
    while !rest.is_empty() {
        if let Some(field) = rest.strip_prefix('{') {
            let (field, after) = field
                .split_once('}')
                .ok_or_else(|| node.error("a `{` is never closed"))?;
            pieces.push(
                piece(op, field)
                    .ok_or_else(|| node.error(format!("{} has no field {{{field}}}", op.name)))?,
            );
            rest = after;
        } else {
            let (text, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            pieces.push(quote!(Piece::Text(#text)));
            rest = after;
        }
    }
    Ok(pieces)
}

fn piece(op: &Op, field: &str) -> Option<TokenStream> {
    let index: usize = match field {
        "id" => return Some(quote!(Piece::Integer(1))).filter(|_| op.defines.words() == 1),
        "type" => return op.defines.has_result_type().then(|| quote!(Piece::Name(1))),
        "scalar" => return Some(quote!(Piece::Scalar)),
        _ => field.parse().ok()?,
    };
    let operand = op
        .operands
        .get(index)
        .filter(|operand| operand.count == Count::One)?;
    let at = number(1 + op.defines.words() + index);
    Some(match operand.kind {
        OperandKind::Id(_) => quote!(Piece::Name(#at)),
        OperandKind::Integer => quote!(Piece::Integer(#at)),
        OperandKind::String => quote!(Piece::String(#at)),
        OperandKind::Number => quote!(Piece::Number(#at)),
        OperandKind::Enum(kind) => {
            let kind = number(kind);
            quote!(Piece::Enumerant(#at, KindId(#kind)))
        }
        _ => return None,
    })
}
