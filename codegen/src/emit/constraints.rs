//! The verifier's type constraints. Ops whose constraints come to the same words share a row.

use super::{Keys, Options, requirements::fixed_place, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::{Count, Model, Op, OperandKind, Role},
    names::{camel, ident},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["types", "check"],
    ..Keys::NONE
};

/// The library's `verify::types::class`, lowest bit first.
const CLASSES: &[&str] = &[
    "void",
    "bool",
    "int",
    "float",
    "pointer",
    "bool_vector",
    "int_vector",
    "float_vector",
    "pointer_vector",
    "int_cooperative",
    "float_cooperative",
    "matrix",
    "array",
    "runtime_array",
    "struct",
    "image",
    "sampler",
    "sampled_image",
    "acceleration_structure",
    "ray_query",
    "function",
    "opaque",
];

const GROUPS: &[(&str, &str)] = &[
    ("bools", "bool|bool_vector"),
    ("ints", "int|int_vector"),
    ("floats", "float|float_vector"),
    ("pointers", "pointer|pointer_vector"),
    (
        "vector",
        "bool_vector|int_vector|float_vector|pointer_vector",
    ),
    ("cooperative", "int_cooperative|float_cooperative"),
    (
        "object",
        "bools|ints|floats|pointers|cooperative|matrix|array|runtime_array|struct|image|sampler|sampled_image|\
         acceleration_structure|ray_query|opaque",
    ),
];

const PARTS: &[&str] = &[
    "pointee",
    "component",
    "column",
    "element",
    "image",
    "sampled",
    "texel",
    "member0",
    "member1",
];

/// The rules that compare with another place, and the library's name for each.
const RELATIONS: &[(&str, &str)] = &[
    ("type", "SameType"),
    ("component", "SameComponent"),
    ("width", "SameWidth"),
    ("count", "SameCount"),
    ("class", "SameClass"),
    ("broadcast", "Broadcast"),
    ("converts", "Converts"),
];

/// The library's `verify::constraints::Check`.
const CHECKS: &[&str] = &[
    "access_chain",
    "array_length",
    "array_type",
    "bitcast",
    "call",
    "construct",
    "copy_logical",
    "extract",
    "function",
    "image_access",
    "image_projection",
    "image_query_lod",
    "image_query_size",
    "image_sample",
    "insert",
    "int_type",
    "member",
    "phi",
    "return",
    "sampled_image",
    "shuffle",
    "texel_pointer",
    "variable",
    "weights",
    "write",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut rows = BTreeMap::new();
    for op in model.ops() {
        let check = op
            .definitions
            .one("check")?
            .map(|node| node.choice("check", CHECKS))
            .transpose()?;
        if check.is_none() && op.definitions.all("types").next().is_none() {
            continue;
        }
        let mut clauses = Vec::new();
        for list in op.definitions.all("types") {
            for node in list.list()? {
                clauses.extend(Line { model, op, node }.clauses()?);
            }
        }
        let check = check
            .map(|name| ident(&camel(name)))
            .map_or(quote!(None), |name| quote!(Some(Check::#name)));
        let row = quote!(Row(&[#(#clauses),*], #check));
        rows.entry(row.to_string())
            .or_insert((row, Vec::new()))
            .1
            .push(number(op.key()));
    }
    let arms = rows
        .into_values()
        .map(|(row, keys)| quote!(#(#keys)|* => &#row,));
    Ok(quote! {
        #[allow(clippy::manual_range_patterns)]
        pub(super) fn row(key: u32) -> Option<&'static Row> {
            Some(match key { #(#arms)* _ => return None })
        }
    })
}

/// One string of `types`, such as `base, insert: type result`, read for one op.
struct Line<'a> {
    model: &'a Model,
    op: &'a Op,
    node: &'a Node,
}

impl Line<'_> {
    fn clauses(&self) -> Result<Vec<TokenStream>> {
        let form = || {
            self.node
                .error("expected `OPERANDS: RULES`, such as `result: ints, width 32`")
        };
        let (subjects, rules) = self.node.str()?.split_once(':').ok_or_else(form)?;
        let mut clauses = Vec::new();
        for subject in subjects.split(',') {
            for (place, repeats) in self.places(subject.trim())? {
                for rule in rules.split(',') {
                    clauses.extend(
                        self.rule(rule.trim())?
                            .map(|rule| quote!(C(#place, #repeats, #rule))),
                    );
                }
            }
        }
        Ok(clauses)
    }

    /// The places that a name stands for, each with whether its operand repeats.
    fn places(&self, text: &str) -> Result<Vec<(TokenStream, bool)>> {
        let (name, part) = match text.split_once('.') {
            None => (text, "own"),
            Some((name, part)) if PARTS.contains(&part) => (name, part),
            Some((_, part)) => {
                return Err(self.node.error(format!(
                    "unknown part {part:?}; expected one of {}",
                    PARTS.join(", ")
                )));
            }
        };
        let part = ident(&camel(part));
        let place = |at: usize| {
            let at = number(at);
            quote!(P(#at, #part))
        };
        if name == "result" && self.op.defines.words() != 0 {
            return Ok(vec![(place(1), false)]);
        }
        let position = ["first", "second", "third", "fourth"]
            .iter()
            .position(|own| *own == name);
        let operands = self
            .op
            .operands
            .iter()
            .enumerate()
            .filter(|(index, operand)| match (name, operand.kind) {
                ("operands", kind) => kind == OperandKind::Id(Role::Value),
                (_, OperandKind::Id(_)) => operand.name == name || position == Some(*index),
                _ => false,
            });
        let mut found = Vec::new();
        for (_, operand) in operands.filter(|(_, operand)| operand.second.is_none()) {
            let at = fixed_place(self.model, self.op, &operand.name);
            found.extend(at.map(|(at, _)| (place(at), operand.count == Count::Any)));
        }
        if found.is_empty() {
            self.node
                .unknown(&format!("id operand of {}", self.op.name), name)?;
        }
        Ok(found)
    }

    /// `None` if it names what only another grammar has.
    fn rule(&self, text: &str) -> Result<Option<TokenStream>> {
        let Some((verb, argument)) = text.split_once(' ') else {
            return Ok(Some(match text {
                "unsigned" => quote!(Unsigned),
                "constant" => quote!(Constant),
                _ => {
                    let bits = number(self.classes(text)?);
                    quote!(Is(#bits))
                }
            }));
        };
        if verb == "from" {
            return self
                .ops(argument)
                .map(|keys| (!keys.is_empty()).then(|| quote!(DefinedBy(&[#(#keys),*]))));
        }
        if let ("width" | "count", Ok(numbers)) = (
            verb,
            argument
                .split('|')
                .map(str::parse)
                .collect::<Result<Vec<u32>, _>>(),
        ) {
            let (rule, numbers) = (ident(&camel(verb)), numbers.into_iter().map(number));
            return Ok(Some(quote!(#rule(&[#(#numbers),*]))));
        }
        let relation = RELATIONS.iter().find(|(own, _)| *own == verb);
        let rule = ident(
            relation
                .ok_or_else(|| self.node.error(format!("unknown rule {verb:?}")))?
                .1,
        );
        Ok(self
            .places(argument)?
            .first()
            .map(|(place, _)| quote!(#rule(#place))))
    }

    fn classes(&self, text: &str) -> Result<u32> {
        text.split('|').try_fold(0, |bits, name| {
            let own = match (
                CLASSES.iter().position(|own| *own == name),
                GROUPS.iter().find(|(own, _)| *own == name),
            ) {
                (Some(bit), _) => 1 << bit,
                (_, Some((_, members))) => self.classes(members)?,
                _ => return Err(self.node.error(format!("unknown class of types {name:?}"))),
            };
            Ok(bits | own)
        })
    }

    /// Core ops, and ops of the op's own set.
    fn ops(&self, text: &str) -> Result<Vec<proc_macro2::Literal>> {
        let mut keys = Vec::new();
        for name in text.split('|') {
            let mut ops = self.model.sets[self.op.set]
                .ops
                .iter()
                .chain(&self.model.sets[0].ops);
            match ops.find(|op| op.names().any(|own| own == name)) {
                Some(op) => keys.push(number(op.key())),
                None => self.node.unknown("op", name)?,
            }
        }
        Ok(keys)
    }
}
