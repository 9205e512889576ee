//! The cases of `tests/every_op.rs`: for each op, a call of its builder method and a check of each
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
        let (name, body) = (model.full_name(op), case(model, op)?);
        source += &format!("{},\n", quote!((#name, |f| { #body })));
    }
    Ok(Artefact {
        name: "op_tests",
        source: source + "]",
    })
}

fn case(model: &Model, op: &Op) -> Result<TokenStream> {
    let (mut setup, mut arguments, mut setters, mut checks) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut builder = quote!(f.b);
    if op.defines.has_result_type() {
        setup.push(quote!(let ty = f.ty();));
        checks.push(quote!(same(view.result_type(), ty);));
        if builders::takes_result_type(model, op)? {
            arguments.push(quote!(ty))
        } else {
            builder.extend(quote!(.typed(ty)))
        }
    }
    for (index, operand) in op.operands.iter().enumerate() {
        let (local, accessor, sample) = (
            format_ident!("a{index}"),
            ident(&views::accessor_name(operand)),
            sample(model, operand),
        );
        let is_text = operand.kind == OperandKind::String;
        let passed = if is_text || operand.count == Count::Any {
            quote!(&#local)
        } else {
            quote!(#local.clone())
        };
        let own = if is_text {
            quote!(#local.into())
        } else {
            quote!(#local)
        };
        setup.push(if operand.count == Count::Any {
            quote!(let #local = [#sample, #sample];)
        } else {
            quote!(let #local = #sample;)
        });
        checks.push(match operand.count {
            Count::One => quote!(same(view.#accessor(), #own);),
            Count::Optional => quote!(same(view.#accessor(), Some(#own));),
            Count::Any => quote!(same_list(view.#accessor(), &#local);),
        });
        match operand.count {
            Count::Optional => setters
                .push(Some(builders::setter_name(operand)).map(|setter| quote!(.#setter(#passed)))),
            _ => arguments.push(passed),
        }
    }
    let mut method = builders::method_name(model, op, &op.name);
    if !setters.is_empty() {
        let options = builders::options_name(model, op, &op.name);
        arguments.push(quote!(options::#options::new() #(#setters)*));
        method += "_with";
    }
    let (method, view) = (ident(&method), views::alias_name(op, &op.name));
    let module = (op.set != 0)
        .then(|| ident(&model.sets[op.set].module))
        .into_iter();
    let call = quote!(#builder.#method(#(#arguments),*));
    let call = if op.defines == Defines::Nothing {
        call
    } else {
        quote!(let result = #call)
    };
    checks.extend((op.defines != Defines::Nothing).then(|| quote!(same(view.result(), result);)));
    let name = if checks.is_empty() {
        quote!(_)
    } else {
        quote!(view)
    };
    Ok(
        quote!(#(#setup)* #call; let module = f.reread(); let #name: op::#(#module::)*#view = last(&module); #(#checks)*),
    )
}

fn sample(model: &Model, operand: &Operand) -> TokenStream {
    let half = |kind| Operand {
        kind,
        second: None,
        ..operand.clone()
    };
    if let Some(second) = operand.second {
        let (first, second) = (
            sample(model, &half(operand.kind)),
            sample(model, &half(second)),
        );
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
            let (kind, ty) = (
                &model.kinds[index],
                element_type(model, operand, Usage::Own),
            );
            // Parameters that are ids would make a decoration take another opcode.
            let is_plain = |it: &Operand| {
                it.count == Count::One && (kind.is_mask || it.kind == OperandKind::Integer)
            };
            let usable =
                |it: &&Enumerant| !it.parameters.is_empty() && it.parameters.iter().all(is_plain);
            let construct = |it: &Enumerant| {
                let (name, parameters) = (
                    ident(&kind.constant_name(&it.name)),
                    it.parameters.iter().map(|it| sample(model, it)),
                );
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
