//! Ops and enumerants seen alike, and which of one grammar's stand for which of another's.

use crate::{
    khronos::kind_name,
    model::{Count, Kind, Model, Needs, Op, Operand, Set},
};
use std::collections::HashMap;

/// An op or an enumerant.
pub(crate) struct Item<'a> {
    pub name: &'a str,
    pub aliases: &'a [String],
    pub number: u32,
    pub operands: &'a [Operand],
    pub needs: &'a Needs,
    pub op: Option<&'a Op>,
}

impl<'a> Item<'a> {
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
    by_name: HashMap<&'a str, usize>,
}

pub(crate) fn groups(model: &Model) -> Vec<Group<'_>> {
    let of_sets = model.sets.iter().map(|set| {
        let items = set.ops.iter().map(|op| {
            let Op {
                name,
                aliases,
                operands,
                needs,
                ..
            } = op;
            Item {
                name,
                aliases,
                number: op.opcode.into(),
                operands,
                needs,
                op: Some(op),
            }
        });
        Group::new(model, set, None, items.collect())
    });
    let of_kinds = model.kinds.iter().map(|kind| {
        let items = kind.enumerants.iter().map(|it| {
            let (name, aliases, needs) = (&it.name, &it.aliases, &it.needs);
            Item {
                name,
                aliases,
                number: it.value,
                operands: &it.parameters,
                needs,
                op: None,
            }
        });
        Group::new(model, &model.sets[kind.set], Some(kind), items.collect())
    });
    of_sets.chain(of_kinds).collect()
}

impl<'a> Group<'a> {
    fn new(model: &'a Model, set: &'a Set, kind: Option<&'a Kind>, items: Vec<Item<'a>>) -> Self {
        let by_name = items
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.names().map(move |name| (name, at)))
            .collect();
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
        self.set.qualify(
            &self
                .kind
                .map_or(name.to_owned(), |kind| format!("{}.{name}", kind.name)),
        )
    }

    pub fn named(&self, name: &str) -> Option<&Item<'a>> {
        self.by_name.get(name).map(|&at| &self.items[at])
    }

    pub fn numbered(&self, number: u32) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.number == number)
    }

    /// What `old` of another grammar has become: the item with one of its names, else one with its number and operands.
    pub fn successor(&self, old_model: &Model, old: &Item) -> Option<&Item<'a>> {
        let named = old.names().find_map(|name| self.named(name));
        named.or_else(|| {
            self.numbered(old.number)
                .filter(|new| self.is_alike(new, old_model, old))
        })
    }

    fn is_alike(&self, new: &Item, old_model: &Model, old: &Item) -> bool {
        let results = |item: &Item| item.op.map(|op| op.defines.words());
        let Some((common, added)) = new.operands.split_at_checked(old.operands.len()) else {
            return false;
        };
        results(old) == results(new)
            && old
                .operands
                .iter()
                .zip(common)
                .all(|(old, new)| shape(old_model, old) == shape(self.model, new))
            && added.iter().all(|operand| operand.count != Count::One)
    }
}

fn shape<'a>(model: &'a Model, operand: &Operand) -> (&'a str, Count) {
    (kind_name(model, operand), operand.count)
}

/// The operands whose name changed, as the old and the new name.
///
/// One that is gone by name was renamed if an unknown name stands in its place, counted from the last operand that both
/// lists share, and that operand is of its kind or the list is as long as before.
pub(crate) fn renamed_operands<'a>(
    (old_model, old): (&Model, &'a [Operand]),
    (new_model, new): (&Model, &'a [Operand]),
) -> Vec<(&'a str, &'a str)> {
    let place =
        |operands: &[Operand], name: &str| operands.iter().position(|operand| operand.name == name);
    let (mut renamed, mut next) = (Vec::new(), 0);
    for operand in old {
        if let Some(at) = place(new, &operand.name) {
            next = at + 1;
        } else if let Some(other) = new.get(next)
            && place(old, &other.name).is_none()
            && (old.len() == new.len() || shape(old_model, operand) == shape(new_model, other))
            && renamed.iter().all(|(_, taken)| *taken != other.name)
        {
            renamed.push((operand.name.as_str(), other.name.as_str()));
            next += 1;
        }
    }
    renamed
}
