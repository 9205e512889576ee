//! The dispatch tables that `deserialize` runs through, and the bodies that their rows name.

use super::{
    Form, Options,
    rust::{Shared, marker, number},
    tables::table_lengths,
};
use crate::{
    error::Result,
    model::{Count, Defines, Model, Op, Operand, OperandKind, Set},
    names::ident,
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(crate) const GENERIC_FUNCTION: &str = "process_op_without_grammar_attr";

pub(crate) fn emit(model: &Model, options: &Options) -> Result<TokenStream> {
    let mut bodies = Bodies {
        model,
        form: options.form,
        shapes: Shared::new(),
        names: Vec::new(),
        items: TokenStream::new(),
    };
    let mut tables = bodies.table(&ident("CORE"), &model.sets[0])?;
    let mut extended = Vec::new();
    for set in &model.sets[1..] {
        let name = format_ident!("{}_SET", set.module.to_uppercase());
        tables.extend(bodies.table(&name, set)?);
        extended.push(name);
    }
    let count = number(extended.len());
    let without_row = without_row(model);
    let bodies = bodies.items;
    let function = ident(GENERIC_FUNCTION);
    let import = (options.form == Form::Delegated).then(|| {
        quote! { use crate::binary::operands::{effect::*, #function as delegate}; }
    });
    Ok(quote! {
        #import
        #tables
        pub(super) static EXTENDED: [Rows<Body>; #count] = [#(#extended.rows()),*];
        #without_row
        #bodies
    })
}

/// The name of the op's own deserializer, generated or hand-written.
pub(crate) fn body_name(model: &Model, op: &Op) -> Ident {
    let stem = model.function_name(op, &op.name);
    if op.set == 0 {
        format_ident!("op_{stem}")
    } else {
        ident(&stem)
    }
}

/// The way to the module-structure code. Like a row, an arm makes the compiler ask for its body.
fn without_row(model: &Model) -> TokenStream {
    let mut arms = TokenStream::new();
    for op in model.sets[0].ops.iter().filter(|op| !op.has_opcode) {
        let opcode = number(op.opcode);
        let body = body_name(model, op);
        arms.extend(quote!(#opcode => structure::#body(d, w),));
    }
    quote! {
        #[inline]
        pub(in crate::binary) fn without_row(d: &mut Decoder, opcode: u16, w: &[u32]) -> Outcome {
            match opcode { #arms _ => structure::unknown_op(d, opcode) }
        }
    }
}

struct Bodies<'a> {
    model: &'a Model,
    form: Form,
    shapes: Shared<String>,
    /// For each shape, the body of the first op that has it.
    names: Vec<Ident>,
    items: TokenStream,
}

impl Bodies<'_> {
    fn table(&mut self, name: &Ident, set: &Set) -> Result<TokenStream> {
        let mut rows = Vec::new();
        let mut opcodes = Vec::new();
        for op in &set.ops {
            if let Some(body) = self.of_op(op)? {
                let opcode = number(op.opcode);
                rows.push(quote!((#opcode, #body)));
                opcodes.push(op.opcode);
            }
        }
        let lengths = table_lengths(set, &opcodes);
        Ok(quote!(pub(super) static #name: Table<Body, #lengths> = Table::new(&[#(#rows),*]);))
    }

    /// What the op's row names, if it has one.
    fn of_op(&mut self, op: &Op) -> Result<Option<TokenStream>> {
        let name = body_name(self.model, op);
        if !op.autogen_serialization {
            return Ok(op.has_opcode.then(|| quote!(handwritten::#name)));
        }
        if self.form == Form::Delegated && op.is_attribute_free() {
            let effect = ident(effect(op).0);
            let count = number(op.operands.len());
            return Ok(Some(quote!(delegate::<#effect, #count>)));
        }
        let statements = statements(self.model, op)?;
        if self.form != Form::Expanded {
            let (shape, _) = self.shapes.number(statements.to_string());
            if let Some(first) = self.names.get(shape) {
                return Ok(Some(quote!(#first)));
            }
            self.names.push(name.clone());
        }
        let body = quote!(fn #name(d: &mut Decoder, w: &[u32]) -> Outcome { #statements });
        self.items.extend(body);
        Ok(Some(quote!(#name)))
    }
}

/// What the op does besides using its operands: as a generic parameter, and as a step of a body.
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
    let mut statements = quote!(#(let w = d.#step(w)?;)*);
    for operand in &op.operands {
        let read = read(model, op, operand)?;
        statements.extend(quote!(let w = #read?;));
    }
    Ok(quote!(#statements d.end(w)))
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
        | OperandKind::SpecOpcode => Err(op.error(format!(
            "operand {} depends on other ops, so it needs `autogen_serialization = false` and a \
            hand-written body",
            operand.name
        ))),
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
