//! Ops and enumerants seen alike, and which of one grammar's stand for which of another's.

use crate::{
    definitions::Definitions,
    khronos::kind_name,
    model::{Count, Enumerant, Kind, Model, Needs, Op, Operand, Set},
};
use std::collections::BTreeMap;

/// An op or an enumerant.
pub(crate) struct Item<'a> {
    pub name: &'a str,
    pub aliases: &'a [String],
    pub dialect_name: &'a str,
    pub number: u32,
    pub operands: &'a [Operand],
    pub needs: &'a Needs,
    pub place: &'a str,
    pub definitions: &'a Definitions,
    pub op: Option<&'a Op>,
}

impl<'a> Item<'a> {
    fn of_op(op: &'a Op) -> Self {
        Self {
            name: &op.name,
            aliases: &op.aliases,
            dialect_name: op.dialect_name(),
            number: op.opcode.into(),
            operands: &op.operands,
            needs: &op.needs,
            place: &op.place,
            definitions: &op.definitions,
            op: Some(op),
        }
    }

    fn of_enumerant(enumerant: &'a Enumerant) -> Self {
        Self {
            name: &enumerant.name,
            aliases: &enumerant.aliases,
            dialect_name: enumerant.dialect_name(),
            number: enumerant.value,
            operands: &enumerant.parameters,
            needs: &enumerant.needs,
            place: &enumerant.place,
            definitions: &enumerant.definitions,
            op: None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        std::iter::once(self.name).chain(self.aliases.iter().map(String::as_str))
    }
}

/// The ops of one set, or the enumerants of one kind.
pub(crate) struct Group<'a> {
    pub model: &'a Model,
    pub set: &'a Set,
    pub kind: Option<&'a Kind>,
    pub items: Vec<Item<'a>>,
    by_name: BTreeMap<String, usize>,
}

pub(crate) fn groups(model: &Model) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for set in &model.sets {
        let items = set.ops.iter().map(Item::of_op).collect();
        groups.push(Group::new(model, set, None, items));
    }
    for kind in &model.kinds {
        let items = kind.enumerants.iter().map(Item::of_enumerant).collect();
        groups.push(Group::new(model, &model.sets[kind.set], Some(kind), items));
    }
    groups
}

impl<'a> Group<'a> {
    fn new(model: &'a Model, set: &'a Set, kind: Option<&'a Kind>, items: Vec<Item<'a>>) -> Self {
        let mut by_name = BTreeMap::new();
        for (at, item) in items.iter().enumerate() {
            for name in item.names() {
                by_name.insert(name.to_owned(), at);
            }
        }
        Self {
            model,
            set,
            kind,
            items,
            by_name,
        }
    }

    /// The same set or kind in another grammar.
    pub fn among<'g, 'b>(&self, others: &'g [Group<'b>]) -> Option<&'g Group<'b>> {
        let name = self.kind.map(|kind| &kind.name);
        others.iter().find(|other| {
            other.set.file == self.set.file && other.kind.map(|kind| &kind.name) == name
        })
    }

    /// `OpIAdd`, `GL.Sqrt`, `StorageClass.Uniform`.
    pub fn qualify(&self, name: &str) -> String {
        match self.kind {
            Some(kind) => self.set.qualify(&format!("{}.{name}", kind.name)),
            None => self.set.qualify(name),
        }
    }

    pub fn named(&self, name: &str) -> Option<&Item<'a>> {
        self.by_name.get(name).map(|&at| &self.items[at])
    }

    pub fn numbered(&self, number: u32) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.number == number)
    }

    /// The item that has one of the names of `other`, which is of another grammar.
    pub fn namesake(&self, other: &Item) -> Option<&Item<'a>> {
        other.names().find_map(|name| self.named(name))
    }

    /// The items that `before`, the same group in another grammar, has under no name.
    pub fn new_since(&self, before: Option<&Group>) -> impl Iterator<Item = &Item<'a>> {
        let is_new = move |item: &&Item| before.is_none_or(|it| it.namesake(item).is_none());
        self.items.iter().filter(is_new)
    }

    /// What `old` has become: its namesake, or else the item with its number and its operands.
    pub fn successor(&self, old_model: &Model, old: &Item) -> Option<&Item<'a>> {
        self.namesake(old).or_else(|| {
            let new = self.numbered(old.number)?;
            let results = |item: &Item| item.op.map(|op| op.defines.words());
            let is_alike = results(old) == results(new)
                && extends((self.model, new.operands), (old_model, old.operands));
            is_alike.then_some(new)
        })
    }
}

/// Operands, and the model whose kinds they name.
pub(crate) type Operands<'a> = (&'a Model, &'a [Operand]);

/// Whether `long` is laid out as `short` is, and then has only operands that may be left out.
pub(super) fn extends((long_model, long): Operands, (short_model, short): Operands) -> bool {
    let Some((common, added)) = long.split_at_checked(short.len()) else {
        return false;
    };
    let mut pairs = common.iter().zip(short);
    pairs.all(|(long, short)| shape(long_model, long) == shape(short_model, short))
        && added.iter().all(|operand| operand.count != Count::One)
}

pub(super) fn shape<'a>(model: &'a Model, operand: &Operand) -> (&'a str, Count) {
    (kind_name(model, operand), operand.count)
}

/// What the model calls a capability of this name or alias.
pub(crate) fn capability_name<'a>(model: &'a Model, name: &'a str) -> &'a str {
    let kind = model.core_kind("Capability");
    let capability = kind.and_then(|kind| kind.enumerant(name));
    capability.map_or(name, |capability| &capability.name)
}
