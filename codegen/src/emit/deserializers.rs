//! One deserializer an op, and the dispatch tables that `deserialize` runs through.

use super::{
    Options,
    rust::{Shared, marker, number},
};
use crate::{
    error::{Error, Result},
    model::{Count, Defines, Model, Op, Operand, OperandKind},
    names::ident,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(crate) fn emit(model: &Model, options: &Options) -> Result<TokenStream> {
    let mut items = TokenStream::new();
    let mut extended = Vec::new();
    for (index, set) in model.sets.iter().enumerate() {
        let name = if index == 0 {
            ident("CORE")
        } else {
            format_ident!("{}_SET", set.module.to_uppercase())
        };
        let rows = set.ops.iter().filter_map(|op| row(model, op));
        let length = number(set.ops.last().map_or(0, |op| usize::from(op.opcode) + 1));
        items.extend(quote!(pub(super) static #name: Table<#length> = table(&[#(#rows),*]);));
        extended.extend((index != 0).then_some(name));
    }
    let length = number(extended.len());
    items.extend(
        quote!(pub(super) static EXTENDED: [&[Option<Body>]; #length] = [#(&#extended),*];),
    );
    let (mut shapes, mut firsts) = (Shared::new(), Vec::new());
    for op in model.ops().filter(|op| op.autogen_serialization) {
        let name = body_name(model, op);
        if op.is_attribute_free() && !options.no_delegation {
            let (effect, count) = (ident(effect(op).0), number(op.operands.len()));
            items.extend(
                quote!(const #name: Body = process_op_without_grammar_attr::<#effect, #count>;),
            );
            continue;
        }
        let statements = statements(model, op)?;
        if !op.is_attribute_free() {
            // Specialised ops of one shape share the body of the first.
            if let Some(first) = firsts.get(shapes.number(statements.to_string()).0) {
                items.extend(quote!(use #first as #name;));
                continue;
            }
            firsts.push(name.clone());
        }
        items.extend(quote!(fn #name(d: &mut Decoder, w: &[u32]) -> Outcome { #statements }));
    }
    Ok(items)
}

/// The name of the op's deserializer, generated or hand-written.
pub(crate) fn body_name(model: &Model, op: &Op) -> Ident {
    let stem = model.function_name(op, &op.name);
    if op.set == 0 {
        format_ident!("op_{stem}")
    } else {
        ident(&stem)
    }
}

/// The op's row in the opcode table or in its set's table.
fn row(model: &Model, op: &Op) -> Option<TokenStream> {
    let (opcode, body) = (number(op.opcode), body_name(model, op));
    match (op.has_opcode, op.autogen_serialization) {
        (_, true) => Some(quote!((#opcode, #body))),
        (true, false) => Some(quote!((#opcode, handwritten::#body))),
        (false, false) => None,
    }
}

/// What the op does besides using its operands: as the generic function's parameter, and as a step of a body.
fn effect(op: &Op) -> (&'static str, Option<&'static str>) {
    match op.defines {
        // OpExtInst has read the result by the time an extended op's body runs.
        _ if op.set != 0 => ("NOTHING", None),
        Defines::Value | Defines::Function => ("VALUE", Some("value_result")),
        Defines::Type => ("TYPE", Some("type_result")),
        Defines::Id | Defines::Block => ("ID", Some("id_result")),
        Defines::Nothing if op.has_trait("terminator") => ("BLOCK_END", Some("block_end")),
        Defines::Nothing => ("NOTHING", None),
    }
}

/// A body that reads the op's operands one by one.
fn statements(model: &Model, op: &Op) -> Result<TokenStream> {
    let step = effect(op).1.map(ident).into_iter();
    let reads = op
        .operands
        .iter()
        .map(|it| read(model, op, it))
        .collect::<Result<Vec<_>>>()?;
    Ok(quote!(#(let w = d.#step(w)?;)* #(let w = #reads?;)* d.end(w)))
}

fn read(model: &Model, op: &Op, operand: &Operand) -> Result<TokenStream> {
    let reader = |kind| match kind {
        OperandKind::Id(_) => Ok(quote!(id)),
        OperandKind::Integer | OperandKind::Float => Ok(quote!(literal)),
        OperandKind::String => Ok(quote!(string)),
        OperandKind::Enum(index) => {
            let marker = marker(model, &model.kinds[index]);
            Ok(quote!(enumerant::<kind::#marker>))
        }
        OperandKind::Number
        | OperandKind::Case
        | OperandKind::ExtInstruction
        | OperandKind::SpecOpcode => {
            let advice = "depends on other ops, so it needs `autogen_serialization = false` and a hand-written body";
            Err(Error::new(
                model.full_name(op),
                format!("operand {} {advice}", operand.name),
            ))
        }
    };
    let first = reader(operand.kind)?;
    let second = operand.second.map(reader).transpose()?;
    let element = match &second {
        Some(second) => quote!(|d, w| d.#first(w).and_then(|w| d.#second(w))),
        None => quote!(Decoder::#first),
    };
    Ok(match operand.count {
        Count::One => {
            let second = second.into_iter();
            quote!(d.#first(w) #(.and_then(|w| d.#second(w)))*)
        }
        Count::Optional => quote!(d.optional(w, #element)),
        Count::Any => quote!(d.repeated(w, #element)),
    })
}
