//! The rules for needs that the grammar does not state, and the capabilities and extensions that may be dropped.

use super::{
    Keys, Options,
    rust::{Shared, number},
};
use crate::{
    definitions::{Definitions, Node, Value},
    error::Result,
    model::{Count, Model, Op, OperandKind},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["requires", "grammar_capabilities", "storage_only"],
    enumerants: &["requires", "grammar_capabilities", "droppable"],
    sets: &[],
    tables: &["extensions"],
};

const RULE_KEYS: &[&str] = &[
    "subject",
    "when",
    "unless",
    "capabilities",
    "version",
    "last_version",
    "extensions",
    "waived_by",
    "enforced",
];

/// How the values of a fact are spelt.
#[derive(Clone, Copy)]
enum Values {
    /// Integers, or true and false.
    Numbers,
    Ops,
    Enumerants(&'static str),
    /// Names for bits, lowest first; any one will do.
    Bits(&'static [&'static str]),
    /// Integers, with any one of whose bits the test passes.
    Masks,
}

/// The key, the library's `Fact`, and its values.
type Facts = &'static [(&'static str, &'static str, Values)];

const OF_OPERAND: Facts = &[
    ("value", "ConstantValue", Values::Numbers),
    ("bits", "ConstantValue", Values::Masks),
    ("constant", "IsConstant", Values::Numbers),
    ("op", "DefiningOp", Values::Ops),
    ("type", "TypeOp", Values::Ops),
    ("int", "Int", Values::Numbers),
    ("float", "Float", Values::Numbers),
    ("encoding", "Encoding", Values::Enumerants("FPEncoding")),
    ("count", "Count", Values::Numbers),
    ("class", "Class", Values::Enumerants("StorageClass")),
    ("pointee", "PointeeOp", Values::Ops),
    ("element", "ElementOp", Values::Ops),
    (
        "holds",
        "Holds",
        Values::Bits(&[
            "int8",
            "int16",
            "half",
            "buffer_pointer",
            "workgroup_pointer",
        ]),
    ),
    (
        "decorated",
        "Decorated",
        Values::Bits(&["Block", "BufferBlock"]),
    ),
    ("dim", "Dim", Values::Enumerants("Dim")),
    ("arrayed", "Arrayed", Values::Numbers),
    ("multisampled", "Multisampled", Values::Numbers),
    ("sampled", "Sampled", Values::Numbers),
    ("format", "Format", Values::Enumerants("ImageFormat")),
    ("access", "Access", Values::Enumerants("AccessQualifier")),
];

const OF_OP: Facts = &[
    ("non_uniform", "NonUniform", Values::Numbers),
    ("non_semantic", "NonSemantic", Values::Numbers),
    ("accessed", "Accessed", Values::Numbers),
    ("same_labels", "SameLabels", Values::Numbers),
    ("two_masks", "TwoMasks", Values::Numbers),
    ("memory_scope", "MemoryScope", Values::Numbers),
    (
        "derived_workgroup_argument",
        "DerivedWorkgroupArgument",
        Values::Numbers,
    ),
    ("mixes_variables", "MixesVariables", Values::Numbers),
];

const OF_MODULE: Facts = &[
    (
        "addressing",
        "Addressing",
        Values::Enumerants("AddressingModel"),
    ),
    ("model", "Model", Values::Enumerants("MemoryModel")),
    ("stage", "Stage", Values::Enumerants("ExecutionModel")),
    ("entry_points", "HasEntryPoints", Values::Numbers),
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut table = Table {
        model,
        numbers: Shared::new(),
        rows: Vec::new(),
    };
    let (mut of_ops, mut storage_only) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for op in model.ops() {
        if let Some(rules) = table.rules(&op.definitions, Some(op))? {
            let key = number(op.key());
            of_ops.entry(rules).or_default().push(quote!(#key));
        }
        storage_only.extend(
            op.definitions
                .flag("storage_only", false)?
                .then(|| number(op.opcode)),
        );
    }
    let (mut of_enumerants, mut droppable) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    // An extension is as well understood as the least understood capability that it brings.
    let mut extensions = BTreeMap::new();
    for (index, kind) in model.kinds.iter().enumerate() {
        for enumerant in &kind.enumerants {
            let (index, value) = (number(index), number(enumerant.value));
            if let Some(rules) = table.rules(&enumerant.definitions, None)? {
                of_enumerants
                    .entry(rules)
                    .or_default()
                    .push(quote!((#index, #value)));
            }
            if kind.name == "Capability" {
                let can_drop = enumerant.definitions.flag("droppable", false)?;
                droppable.extend(can_drop.then_some(value));
                for name in &enumerant.needs.extensions {
                    *extensions.entry(name.as_str()).or_insert(true) &= can_drop;
                }
            }
        }
    }
    let mut versions = Vec::new();
    for (_, list) in model.tables.iter().filter(|(key, _)| key == "extensions") {
        for entry in list.list()? {
            entry.only_keys(&["names", "version", "droppable"])?;
            for name in strings(entry.require("names")?)? {
                versions.extend(
                    entry
                        .get("version")
                        .map(version)
                        .transpose()?
                        .map(|first| quote!((#name, #first))),
                );
                extensions.extend(
                    entry
                        .get("droppable")
                        .map(Node::bool)
                        .transpose()?
                        .map(|can_drop| (name, can_drop)),
                );
            }
        }
    }
    let extensions = extensions
        .iter()
        .filter(|(_, can_drop)| **can_drop)
        .map(|(name, _)| name);
    let (of_ops, of_enumerants, rows) = (arms(of_ops), arms(of_enumerants), table.rows);
    Ok(quote! {
        pub(super) static RULES: &[Rule] = &[#(#rows),*];
        pub(super) const STORAGE_ONLY: &[u16] = &[#(#storage_only),*];
        const DROPPABLE_CAPABILITIES: &[u32] = &[#(#droppable),*];
        const DROPPABLE_EXTENSIONS: &[&str] = &[#(#extensions),*];
        const EXTENSION_VERSIONS: &[(&str, u8, u8)] = &[#(#versions),*];
        #[allow(clippy::manual_range_patterns)]
        pub(super) fn of_op(key: u32) -> Rules { match key { #of_ops } }
        pub(super) fn of_enumerant(kind: u16, value: u32) -> Rules { match (kind, value) { #of_enumerants } }
    })
}

fn arms(groups: BTreeMap<(Vec<usize>, bool), Vec<TokenStream>>) -> TokenStream {
    let arms = groups
        .into_iter()
        .map(|((places, keeps_grammar), patterns)| {
            let places = places.into_iter().map(number);
            quote!(#(#patterns)|* => rules(&[#(#places),*], #keeps_grammar),)
        });
    quote!(#(#arms)* _ => rules(&[], true))
}

struct Table<'a> {
    model: &'a Model,
    numbers: Shared<String>,
    rows: Vec<TokenStream>,
}

impl Table<'_> {
    /// The places of the rules of an op or an enumerant, and whether the grammar's capabilities count.
    fn rules(
        &mut self,
        definitions: &Definitions,
        op: Option<&Op>,
    ) -> Result<Option<(Vec<usize>, bool)>> {
        let mut places = Vec::new();
        for list in definitions.all("requires") {
            for rule in list.list()? {
                if let Some(row) = self.row(rule, op)? {
                    let (place, is_new) = self.numbers.number(row.to_string());
                    self.rows.extend(is_new.then_some(row));
                    places.push(place);
                }
            }
        }
        let keeps_grammar = definitions.flag("grammar_capabilities", true)?;
        Ok((!places.is_empty() || !keeps_grammar).then_some((places, keeps_grammar)))
    }

    /// `None` if the rule was written for another grammar and means nothing in this one.
    fn row(&self, rule: &Node, op: Option<&Op>) -> Result<Option<TokenStream>> {
        rule.only_keys(RULE_KEYS)?;
        let mut tests = Vec::new();
        for (key, is_wanted) in [("when", true), ("unless", false)] {
            for (name, node) in rule.get(key).map_or(Ok(&[][..]), Node::table)? {
                let Some(own) = self.tests(name, node, op, is_wanted)? else {
                    return Ok(None);
                };
                tests.extend(own);
            }
        }
        let (subject, is_enforced) = (
            rule.require("subject")?.str()?,
            rule.get("enforced").map_or(Ok(true), Node::bool)?,
        );
        let mut row = quote!(rule(#subject, #is_enforced, &[#(#tests),*]));
        if let Some(list) = rule.get("capabilities") {
            let values = self.values(list, Values::Enumerants("Capability"))?;
            if values.is_empty() {
                return Ok(None);
            }
            let values = values.into_iter().map(number);
            row.extend(quote!(.with(&[#(C::new(#values)),*])));
        }
        row.extend(
            rule.get("version")
                .map(version)
                .transpose()?
                .map(|first| quote!(.since(#first))),
        );
        row.extend(
            rule.get("last_version")
                .map(version)
                .transpose()?
                .map(|last| quote!(.until(#last))),
        );
        row.extend(
            rule.get("extensions")
                .map(strings)
                .transpose()?
                .map(|names| quote!(.via(&[#(#names),*]))),
        );
        row.extend(
            rule.get("waived_by")
                .map(strings)
                .transpose()?
                .map(|names| quote!(.waived_by(&[#(#names),*]))),
        );
        Ok(Some(row))
    }

    fn tests(
        &self,
        name: &str,
        node: &Node,
        op: Option<&Op>,
        is_wanted: bool,
    ) -> Result<Option<Vec<TokenStream>>> {
        let (facts, at, kind) = match (name, op) {
            ("op", _) => (OF_OP, 0, None),
            ("module", _) => (OF_MODULE, 0, None),
            ("result", Some(_)) | ("target", None) => (OF_OPERAND, 1, None),
            _ => match op.and_then(|op| fixed_place(self.model, op, name)) {
                Some((at, kind)) => (OF_OPERAND, at, Some(kind)),
                None => {
                    return node
                        .unknown("operand at a fixed place", name)
                        .map(|()| None);
                }
            },
        };
        let test = |fact: &str, values: Vec<u32>, is_mask: bool| {
            let mode = [["IsNot", "Is"], ["LacksBits", "HasBit"]][usize::from(is_mask)]
                [usize::from(is_wanted)];
            let (mode, fact, at, values) = (
                ident(mode),
                ident(fact),
                number(at),
                values.into_iter().map(number),
            );
            quote!(#mode(#fact, #at, &[#(#values),*]))
        };
        match kind {
            Some(OperandKind::Enum(kind)) => {
                let kind = &self.model.kinds[kind];
                return Ok(Some(vec![test(
                    "Literal",
                    self.enumerants(node, &kind.name)?,
                    kind.is_mask,
                )]));
            }
            Some(OperandKind::SpecOpcode) => {
                return Ok(Some(vec![test(
                    "Literal",
                    self.values(node, Values::Ops)?,
                    false,
                )]));
            }
            Some(OperandKind::Integer) => {
                return Ok(Some(vec![test(
                    "Literal",
                    self.values(node, Values::Numbers)?,
                    false,
                )]));
            }
            _ => {}
        }
        node.only_keys(&facts.iter().map(|(key, ..)| *key).collect::<Vec<_>>())?;
        let mut tests = Vec::new();
        for &(key, fact, values) in facts {
            if let Some(node) = node.get(key) {
                tests.push(test(
                    fact,
                    self.values(node, values)?,
                    matches!(values, Values::Bits(_) | Values::Masks),
                ));
            }
        }
        Ok(Some(tests))
    }

    fn enumerants(&self, node: &Node, kind: &str) -> Result<Vec<u32>> {
        let mut found = Vec::new();
        for item in items(node) {
            let name = item.str()?;
            match self
                .model
                .core_kind(kind)
                .and_then(|kind| kind.enumerant(name))
            {
                Some(enumerant) => found.push(enumerant.value),
                None => item.unknown(kind, name)?,
            }
        }
        Ok(found)
    }

    fn values(&self, node: &Node, values: Values) -> Result<Vec<u32>> {
        let mut found = Vec::new();
        for item in items(node) {
            match (values, &item.value) {
                (Values::Enumerants(kind), _) => found.extend(self.enumerants(item, kind)?),
                (Values::Numbers, Value::Bool(flag)) => found.push(u32::from(*flag)),
                (Values::Numbers | Values::Masks, _) => {
                    found.push(u32::try_from(item.integer()?).map_err(|error| item.error(error))?);
                }
                (Values::Bits(names), _) => {
                    let name = item.choice("name", names)?;
                    found.extend(
                        names
                            .iter()
                            .position(|own| *own == name)
                            .map(|bit| 1 << bit),
                    );
                }
                (Values::Ops, _) => {
                    let name = item.str()?;
                    match self.model.sets[0]
                        .ops
                        .iter()
                        .find(|op| op.names().any(|own| own == name))
                    {
                        Some(op) => found.push(op.opcode.into()),
                        None => item.unknown("op", name)?,
                    }
                }
            }
        }
        Ok(found)
    }
}

/// The word at which an operand starts, if those before it take one word each.
pub(super) fn fixed_place(model: &Model, op: &Op, name: &str) -> Option<(usize, OperandKind)> {
    let index = op
        .operands
        .iter()
        .position(|operand| operand.name == name)?;
    let is_one_word = |operand: &crate::model::Operand| match operand.kind {
        _ if operand.count == Count::Any || operand.second.is_some() => false,
        OperandKind::Enum(kind) => !model.kinds[kind].has_parameters(),
        kind => matches!(
            kind,
            OperandKind::Id(_) | OperandKind::Integer | OperandKind::Float
        ),
    };
    let first = if op.set == 0 {
        1 + op.defines.words()
    } else {
        5
    };
    op.operands[..index]
        .iter()
        .all(is_one_word)
        .then(|| (first + index, op.operands[index].kind))
}

/// A list's items, or the value alone.
fn items(node: &Node) -> &[Node] {
    node.list().unwrap_or(std::slice::from_ref(node))
}

fn strings(node: &Node) -> Result<Vec<&str>> {
    items(node).iter().map(Node::str).collect()
}

fn version(node: &Node) -> Result<TokenStream> {
    let parts = node
        .str()?
        .split_once('.')
        .and_then(|(a, b)| a.parse::<u8>().ok().zip(b.parse::<u8>().ok()));
    let (major, minor) = parts.ok_or_else(|| node.error("expected a version such as \"1.3\""))?;
    let (major, minor) = (number(major), number(minor));
    Ok(quote!(#major, #minor))
}
