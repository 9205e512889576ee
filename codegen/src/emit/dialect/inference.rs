//! The types that a custom form leaves out, taken from what `result_type` and `types` say.

use crate::{
    definitions::Node,
    emit::constraints::places,
    error::Result,
    model::{Model, Op, OperandKind, Role},
    names::ident,
};
use proc_macro2::TokenStream;
use quote::quote;

/// A typed part of the op in the text.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Result,
    /// Counted among the operands that are values.
    Operand(usize),
}

/// `target` is the library's `Derive` of this name, applied to `source` if it takes one.
#[derive(Clone, Copy)]
struct Fact {
    target: Slot,
    derive: &'static str,
    source: Option<Slot>,
}

struct Facts<'a> {
    model: &'a Model,
    op: &'a Op,
    /// The grammar's operands that are values in the text.
    values: Vec<usize>,
    list: Vec<Fact>,
}

impl Slot {
    fn tokens(self) -> TokenStream {
        match self {
            Self::Result => quote!(Slot::Result),
            Self::Operand(index) => quote!(Slot::Operand(#index)),
        }
    }

    fn is_stated_by(self, syntax: &str) -> bool {
        let has = |hole: &str| syntax.contains(&format!("{{{hole}}}"));
        match self {
            Self::Result => ["type result", "type results", "result-or-unit"]
                .into_iter()
                .any(has),
            Self::Operand(index) => {
                has(&format!("type %{index}"))
                    || (0..=index).any(|it| has(&format!("type %{it}..")))
            }
        }
    }
}

/// The library's `Rule`s for an op that has no `infer`. `bound` is its `bind`.
pub(super) fn rules(
    model: &Model,
    op: &Op,
    syntax: &str,
    bound: &[Node],
) -> Result<Vec<TokenStream>> {
    let mut facts = Facts {
        model,
        op,
        values: values(op, bound)?,
        list: Vec::new(),
    };
    if let Some(node) = op.definitions.one("result_type")? {
        facts.add_result_type(node)?;
    }
    for list in op.definitions.all("types") {
        list.list()?
            .iter()
            .try_for_each(|node| facts.add_constraint(node))?;
    }
    let operands = (0..facts.values.len()).map(Slot::Operand);
    let slots = operands.clone().chain([Slot::Result]);
    let mut known: Vec<_> = slots.filter(|slot| slot.is_stated_by(syntax)).collect();
    let mut rules = Vec::new();
    let is_useful = |fact: &Fact, known: &[Slot]| {
        let shows_class = |operand| syntax.contains(&format!("{{class %{operand}}}"));
        let has_class = matches!(fact.target, Slot::Operand(it) if shows_class(it));
        !known.contains(&fact.target)
            && fact.source.is_none_or(|source| known.contains(&source))
            && (fact.derive != "Pointer" || has_class && syntax.contains("{type result}"))
    };
    while let Some(fact) = facts.list.iter().find(|fact| is_useful(fact, &known)) {
        let target = fact.target.tokens();
        let derive = ident(fact.derive);
        let source = fact
            .source
            .map(Slot::tokens)
            .map(|source| quote!((#source)));
        rules.push(quote!(Rule(#target, Derive::#derive #source)));
        known.push(fact.target);
    }
    // MLIR writes one type for operands that the specification lets differ in signedness.
    let is_open_ended = syntax.contains("{%0..}") && !syntax.contains("{type %0..}");
    let first_unknown = (1..facts.values.len()).find(|&it| !known.contains(&Slot::Operand(it)));
    if let Some(first) = first_unknown.or(is_open_ended.then_some(facts.values.len())) {
        rules.push(quote!(Rule(Slot::Operands(#first), Derive::Same(Slot::Operand(0)))));
    }
    Ok(rules)
}

fn values(op: &Op, bound: &[Node]) -> Result<Vec<usize>> {
    let mut values = Vec::new();
    for (index, operand) in op.operands.iter().enumerate() {
        let is_attribute = bound
            .get(index)
            .map(Node::str)
            .transpose()?
            .is_some_and(|it| it != "%");
        let is_value = match operand.kind {
            OperandKind::Id(role) => !matches!(role, Role::Block | Role::Scope | Role::Semantics),
            _ => false,
        };
        values.extend((is_value && !is_attribute).then_some(index));
    }
    Ok(values)
}

impl Facts<'_> {
    /// The slots that a place stands for, each with the part. The emitters that own the keys
    /// report their mistakes.
    fn places(&self, node: &Node, text: &str) -> Vec<(Slot, Option<&'static str>)> {
        let found = places::parse(self.model, self.op, node, text.trim()).unwrap_or_default();
        let slot = |place: places::Place| {
            let slot = match place.operand {
                None => Slot::Result,
                Some(operand) => {
                    Slot::Operand(self.values.iter().position(|&it| it == operand.index)?)
                }
            };
            Some((slot, place.part))
        };
        found.into_iter().filter_map(slot).collect()
    }

    fn add(&mut self, target: Slot, derive: &'static str, source: Option<Slot>) {
        self.list.push(Fact {
            target,
            derive,
            source,
        });
    }

    /// `one` has the type of this part of `other`.
    fn equate(&mut self, one: Slot, (other, part): (Slot, Option<&str>)) {
        match part {
            None => {
                self.add(one, "Same", Some(other));
                self.add(other, "Same", Some(one));
            }
            Some("pointee") => {
                self.add(one, "Pointee", Some(other));
                self.add(other, "Pointer", Some(one));
            }
            Some("component" | "element" | "image" | "member0") => {
                self.add(one, "Element", Some(other))
            }
            Some(_) => {}
        }
    }

    fn add_result_type(&mut self, node: &Node) -> Result<()> {
        let text = node.str()?;
        let Some((function, argument)) = text.strip_suffix(')').and_then(|it| it.split_once('('))
        else {
            self.places(node, text)
                .into_iter()
                .for_each(|it| self.equate(Slot::Result, it));
            return Ok(());
        };
        let operand = self.places(node, argument).first().map(|&(slot, _)| slot);
        match (function, operand) {
            ("bool", _) => self.add(Slot::Result, "I1", None),
            ("uint", _) => self.add(Slot::Result, "I32", None),
            ("bools", Some(_)) => self.add(Slot::Result, "Bool", operand),
            ("extract", Some(_)) => self.add(Slot::Result, "Indexed", operand),
            ("pair", Some(operand)) => self.add(operand, "Element", Some(Slot::Result)),
            _ => {}
        }
        Ok(())
    }

    /// `PLACES: RULES`, of which `bool` and `type PLACE` fix a type.
    fn add_constraint(&mut self, node: &Node) -> Result<()> {
        let (subjects, rules) = node.str()?.split_once(':').unwrap_or_default();
        let subjects = subjects
            .split(',')
            .flat_map(|subject| self.places(node, subject));
        let subjects: Vec<_> = subjects.filter(|(_, part)| part.is_none()).collect();
        for (subject, _) in subjects {
            for rule in rules.split(',').map(str::trim) {
                if rule == "bool" {
                    self.add(subject, "I1", None);
                } else if let Some(other) = rule.strip_prefix("type ") {
                    self.places(node, other)
                        .into_iter()
                        .for_each(|it| self.equate(subject, it));
                }
            }
        }
        Ok(())
    }
}
