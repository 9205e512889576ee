//! The verifier's `types` rows. Ops whose rows come to the same words share one.

pub(super) mod classes;
mod loans;
pub(super) mod places;

use super::{Keys, Options, rust::number};
use crate::{
    definitions::Node,
    error::Result,
    model::{Model, Op, OperandKind, short_name},
    names::ident,
};
use places::{Place, word_among};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["types", "operand_types", "check", "spec_operation"],
    ..Keys::NONE
};

/// The words that compare with another place, and the library's name for each.
const RELATIONS: &[(&str, &str)] = &[
    ("type", "SameType"),
    ("component", "SameComponent"),
    ("width", "SameWidth"),
    ("count", "SameCount"),
    ("class", "SameClass"),
    ("broadcast", "Broadcast"),
    ("converts", "Converts"),
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut rows: Vec<(TokenStream, Vec<&Op>)> = Vec::new();
    let mut numbers = BTreeMap::new();
    for op in model.ops() {
        let Some(row) = row(model, op)? else { continue };
        let number = *numbers.entry(row.to_string()).or_insert(rows.len());
        if number == rows.len() {
            rows.push((row, Vec::new()));
        }
        rows[number].1.push(op);
    }
    let mut statics = TokenStream::new();
    let mut arms = TokenStream::new();
    for (row, ops) in rows {
        let name = ident(&model.function_name(ops[0], &ops[0].name).to_uppercase());
        let keys = ops.iter().map(|op| number(op.key()));
        statics.extend(quote!(static #name: Row = #row;));
        arms.extend(quote!(#(#keys)|* => &#name,));
    }
    let mut spec_operations = Vec::new();
    for op in model.ops() {
        if op.definitions.flag("spec_operation", false)? {
            spec_operations.push(ident(short_name(&op.name)));
        }
    }
    let loans = loans::all();
    Ok(quote! {
        #loans
        pub(in crate::verify) static SPEC_OPERATIONS: &[Opcode] = &[#(Opcode::#spec_operations),*];
        #statics
        #[allow(clippy::manual_range_patterns)]
        pub(super) fn row_of(key: u32) -> Option<&'static Row> {
            Some(match key { #arms _ => return None })
        }
    })
}

fn row(model: &Model, op: &Op) -> Result<Option<TokenStream>> {
    let mut clauses = Vec::new();
    for (key, may_lack) in [("types", false), ("operand_types", true)] {
        for list in op.definitions.all(key) {
            for node in list.list()? {
                clauses.extend(
                    Line {
                        model,
                        op,
                        node,
                        may_lack,
                    }
                    .clauses()?,
                );
            }
        }
    }
    let row = quote!(row(&[#(#clauses),*]));
    let Some(check) = op.definitions.one("check")? else {
        return Ok((!clauses.is_empty()).then_some(row));
    };
    let loan = loans::emit(op, check)?;
    Ok(Some(quote!(Row { loan: Some(#loan), ..#row })))
}

/// One string of `types`, such as `base, insert: type result`, read for one op.
struct Line<'a> {
    model: &'a Model,
    op: &'a Op,
    node: &'a Node,
    /// Whether the line is for many ops, of which this one may lack the operands.
    may_lack: bool,
}

impl Line<'_> {
    fn clauses(&self) -> Result<Vec<TokenStream>> {
        let Some((subjects, demands)) = self.node.str()?.split_once(':') else {
            let form = "expected `OPERANDS: RULES`, such as `result: ints, width 32`";
            return Err(self.node.error(form));
        };
        let mut clauses = Vec::new();
        for subject in subjects.split(',') {
            if self.may_lack && self.is_of_other_ops(subject.trim()) {
                continue;
            }
            for place in self.places(subject.trim())? {
                for demand in demands.split(',') {
                    let demand = self.demand(demand.trim())?;
                    clauses.extend(demand.map(|demand| quote!((#place, #demand))));
                }
            }
        }
        Ok(clauses)
    }

    /// Whether this op has no such id operand, though the name is no misspelling.
    fn is_of_other_ops(&self, place: &str) -> bool {
        let name = place.split('.').next().unwrap_or(place);
        let has_id = |op: &Op| {
            let mut operands = op.operands.iter();
            operands.any(|it| it.name == name && matches!(it.kind, OperandKind::Id(_)))
        };
        !has_id(self.op) && self.model.ops().any(has_id)
    }

    fn places(&self, text: &str) -> Result<Vec<TokenStream>> {
        let places = places::parse(self.model, self.op, self.node, text)?;
        Ok(places.iter().map(spell).collect())
    }

    /// `None` if it names what only another grammar has.
    fn demand(&self, text: &str) -> Result<Option<TokenStream>> {
        let Some((verb, argument)) = text.split_once(' ') else {
            return Ok(Some(match text {
                "unsigned" => quote!(Unsigned),
                "constant" => quote!(Constant),
                "ieee" => quote!(Ieee),
                "number" => quote!(Number),
                "any" => quote!(AnyId),
                _ => self.classes(text)?,
            }));
        };
        let numbers: Option<Vec<u32>> = argument.split('|').map(|it| it.parse().ok()).collect();
        let numbers = numbers.map(|numbers| numbers.into_iter().map(number));
        Ok(match (verb, numbers) {
            ("width", Some(widths)) => Some(quote!(Width(&[#(#widths),*]))),
            ("count", Some(counts)) => Some(quote!(Count(&[#(#counts),*]))),
            ("from", _) => {
                let names = self.ops(argument)?;
                (!names.is_empty()).then(|| quote!(From(&[#(#names),*])))
            }
            ("storage", _) => {
                let classes = self.enumerants("StorageClass", "storage class", argument)?;
                (!classes.is_empty()).then(|| quote!(Storage(&[#(StorageClass::#classes),*])))
            }
            ("encoding", _) => {
                let names = self.enumerants("FPEncoding", "float encoding", argument)?;
                (!names.is_empty()).then(|| quote!(Encoding(&[#(FPEncoding::#names),*])))
            }
            ("is", _) => {
                let names = self.ops(argument)?;
                let opcodes = names.iter().map(|name| ident(short_name(name)));
                (!names.is_empty()).then(|| quote!(DeclaredBy(&[#(Opcode::#opcodes),*])))
            }
            _ => {
                let relation = self.relation(verb)?;
                let other = self.places(argument)?.into_iter().next();
                other.map(|other| quote!(#relation(#other)))
            }
        })
    }

    fn relation(&self, verb: &str) -> Result<proc_macro2::Ident> {
        let verbs: Vec<_> = RELATIONS.iter().map(|(verb, _)| *verb).collect();
        let verb = word_among(self.node, "rule", verb, &verbs)?;
        let names = RELATIONS.iter().filter(|(own, _)| *own == verb);
        Ok(ident(&names.map(|(_, name)| *name).collect::<String>()))
    }

    fn classes(&self, text: &str) -> Result<TokenStream> {
        let known = classes::names();
        let names = text
            .split('|')
            .map(|name| word_among(self.node, "class of types", name, &known));
        let union = classes::union(names.collect::<Result<Vec<_>>>()?);
        Ok(quote!(Is(#union)))
    }

    /// `what` is what an error calls one of the kind's values.
    fn enumerants(&self, kind: &str, what: &str, text: &str) -> Result<Vec<proc_macro2::Ident>> {
        let kind = self.model.core_kind(kind);
        let enumerants = kind.iter().flat_map(|kind| &kind.enumerants);
        let known: Vec<_> = enumerants.flat_map(|enumerant| enumerant.names()).collect();
        let mut names = Vec::new();
        for name in text.split('|') {
            match known.contains(&name) {
                true => names.push(ident(name)),
                false => self.node.misspelt(what, name, &known)?,
            }
        }
        Ok(names)
    }

    /// The names of core ops, and of ops of the op's own set. A `*` stands for any text.
    fn ops(&self, text: &str) -> Result<Vec<&str>> {
        let sets = &self.model.sets;
        let ops = || sets[self.op.set].ops.iter().chain(&sets[0].ops);
        let mut names = Vec::new();
        for pattern in text.split('|') {
            let fits = |name: &str| match pattern.split_once('*') {
                Some((start, end)) => name.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
                None => name == pattern,
            };
            if !ops().any(|op| op.names().any(fits)) {
                self.node
                    .misspelt("op", pattern, ops().flat_map(Op::names))?;
            }
            for op in ops().filter(|op| op.names().any(fits)) {
                if !names.contains(&op.name.as_str()) {
                    names.push(op.name.as_str());
                }
            }
        }
        Ok(names)
    }
}

/// Such as `operand("pointer", 3).pointee()`.
fn spell(place: &Place) -> TokenStream {
    let whole = place.operand.as_ref().map_or(quote!(RESULT), |operand| {
        let name = operand.name;
        let word = number(operand.word);
        let each = operand.repeats.then(|| quote!(.each()));
        quote!(operand(#name, #word) #each)
    });
    let part = place.part.map(ident).map(|part| quote!(.#part()));
    quote!(#whole #part)
}
