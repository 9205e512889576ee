//! The cases of `tests/every_op`: for each op, a call of its builder method and a check of each
//! accessor. This is no part of the library, so the size report does not count it.

use super::{
    Artefact, builders,
    rust::{Usage, element_type, number},
    views,
};
use crate::{
    error::Result,
    model::{Count, Defines, Enumerant, Model, Op, Operand, OperandKind, Role},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub(crate) fn artefact(model: &Model) -> Result<Artefact> {
    let mut source = String::from("&[\n");
    for op in model.ops().filter(|op| op.autogen_serialization) {
        let name = model.full_name(op);
        let body = case(model, op)?;
        source += &format!("{},\n", quote!((#name, |f| { #body })));
    }
    Ok(Artefact {
        name: "op_tests",
        source: source + "]",
    })
}

/// The parts of one op's test.
#[derive(Default)]
struct Case {
    setup: TokenStream,
    arguments: Vec<TokenStream>,
    setters: TokenStream,
    checks: TokenStream,
}

impl Case {
    fn add_operand(&mut self, model: &Model, index: usize, operand: &Operand) {
        let local = format_ident!("a{index}");
        let sample = sample(model, operand);
        self.setup.extend(match operand.count {
            Count::Any => quote!(let #local = [#sample, #sample];),
            _ => quote!(let #local = #sample;),
        });

        let is_text = operand.kind == OperandKind::String;
        let passed = match is_text || operand.count == Count::Any {
            true => quote!(&#local),
            false => quote!(#local.clone()),
        };
        if operand.count == Count::Optional {
            let setter = builders::setter_name(operand);
            self.setters.extend(quote!(.#setter(#passed)));
        } else {
            self.arguments.push(passed);
        }

        let accessor = ident(&views::accessor_name(operand));
        let expected = match is_text {
            true => quote!(#local.into()),
            false => quote!(#local),
        };
        self.checks.extend(match operand.count {
            Count::One => quote!(same(view.#accessor(), #expected);),
            Count::Optional => quote!(same(view.#accessor(), Some(#expected));),
            Count::Any => quote!(same_list(view.#accessor(), &#local);),
        });
    }
}

fn case(model: &Model, op: &Op) -> Result<TokenStream> {
    let mut case = Case::default();
    let mut builder = quote!(f.b);
    if op.defines.has_result_type() {
        case.setup.extend(quote!(let ty = f.ty();));
        case.checks.extend(quote!(same(view.result_type(), ty);));
        match builders::takes_result_type(model, op)? {
            true => case.arguments.push(quote!(ty)),
            false => builder.extend(quote!(.typed(ty))),
        }
    }
    for (index, operand) in op.operands.iter().enumerate() {
        case.add_operand(model, index, operand);
    }
    let Case {
        setup,
        mut arguments,
        setters,
        mut checks,
    } = case;
    let mut method = builders::method_name(model, op, &op.name);
    if !setters.is_empty() {
        let options = builders::options_name(model, op, &op.name);
        arguments.push(quote!(options::#options::new() #setters));
        method += "_with";
    }
    let method = ident(&method);
    let mut call = quote!(#builder.#method(#(#arguments),*));
    if op.defines != Defines::Nothing {
        call = quote!(let result = #call);
        checks.extend(quote!(same(view.result(), result);));
    }
    let view = views::path(model, op);
    let name = ident(if checks.is_empty() { "_view" } else { "view" });
    Ok(quote! {
        #setup
        #call;
        let module = f.reread();
        let #name: #view = last(&module);
        #checks
    })
}

fn sample(model: &Model, operand: &Operand) -> TokenStream {
    let half = |kind| Operand {
        kind,
        second: None,
        ..operand.clone()
    };
    if let Some(second) = operand.second {
        let first = sample(model, &half(operand.kind));
        let second = sample(model, &half(second));
        return quote!((#first, #second));
    }
    match operand.kind {
        OperandKind::Id(Role::Type | Role::MemberTarget) => quote!(f.ty()),
        OperandKind::Id(Role::Block) => quote!(f.block()),
        OperandKind::Id(Role::Function) => quote!(f.function()),
        OperandKind::Id(Role::Any | Role::Target) => quote!(f.value().id()),
        OperandKind::Id(_) => quote!(f.value()),
        OperandKind::Float => quote!(f.number() as f32),
        OperandKind::String => quote!(f.text()),
        OperandKind::Enum(index) => {
            let kind = &model.kinds[index];
            let ty = element_type(model, operand, Usage::Own);
            // Parameters that are ids would make a decoration take another opcode.
            let is_plain = |it: &Operand| {
                it.count == Count::One && (kind.is_mask || it.kind == OperandKind::Integer)
            };
            let usable =
                |it: &&Enumerant| !it.parameters.is_empty() && it.parameters.iter().all(is_plain);
            let construct = |it: &Enumerant| {
                let name = ident(&kind.constant_name(&it.name));
                let parameters = it.parameters.iter().map(|it| sample(model, it));
                quote!(#ty::#name(#(#parameters),*))
            };
            let mut with_parameters = kind.enumerants.iter().filter(usable).map(construct);
            match (with_parameters.next(), with_parameters.next_back()) {
                (Some(first), Some(last)) if kind.is_mask => quote!(#last | #first),
                (Some(first), _) => first,
                (None, _) => {
                    let plain = kind.enumerants.iter().rfind(|it| it.parameters.is_empty());
                    let value = number(plain.map_or(0, |it| it.value));
                    let name = plain.map(|it| ident(&kind.constant_name(&it.name)));
                    name.map_or(quote!(#ty::new(#value)), |name| quote!(#ty::#name))
                }
            }
        }
        _ => quote!(f.number()),
    }
}
