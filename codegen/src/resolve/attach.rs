//! Finds the sets, ops and enumerants that each entry of the definition files is about.

use crate::{
    definitions::{Definitions, Node},
    error::Result,
    model::{Kind, Model},
    names,
};
use std::{collections::BTreeMap, sync::Arc};

pub(super) fn to_sets(model: &mut Model, entries: &[Arc<Node>]) -> Result<()> {
    let sets = &mut model.sets[1..];
    for entry in entries {
        let file = entry.require("file")?;
        let name = file.str()?;
        match sets.iter_mut().find(|set| set.file == name) {
            Some(set) => set.definitions.by_name.push(entry.clone()),
            None => file.misspelt("extended set file", name, sets.iter().map(|set| &set.file))?,
        }
    }
    Ok(())
}

pub(super) fn to_ops(model: &mut Model, entries: &[Arc<Node>]) -> Result<()> {
    for entry in entries {
        let Some((name, aliases)) = aliases(entry)? else {
            continue;
        };
        let (prefix, own) = name.split_once('.').unwrap_or(("", name));
        if let Some(set) = model.sets.iter_mut().find(|set| set.prefix == prefix) {
            let ops = set.ops.iter_mut().map(|op| (&op.name, &mut op.aliases));
            add_aliases(ops.collect(), own, aliases, names::is_identifier)?;
        }
    }
    let mut index = BTreeMap::new();
    for (at, op) in model.ops().enumerate() {
        for name in op.names() {
            index.insert(model.sets[op.set].qualify(name), at);
        }
    }
    let all = model.sets.iter_mut().flat_map(|set| &mut set.ops);
    let mut ops = Named {
        what: "op",
        definitions: all.map(|op| &mut op.definitions).collect(),
        index,
    };
    for entry in entries {
        if entry.get("instruction").map_or(Ok(true), Node::bool)? {
            ops.attach(entry)?;
        } else {
            check_no_instruction(entry, &ops)?;
        }
    }
    Ok(())
}

fn check_no_instruction(entry: &Node, ops: &Named) -> Result<()> {
    for key in ["has_opcode", "autogen_serialization"] {
        if entry.require(key)?.bool()? {
            return Err(entry.error(format!("an op with no instruction needs `{key} = false`")));
        }
    }
    for name in entry.require("names")?.list()? {
        if ops.index.contains_key(name.str()?) {
            return Err(name.error(format!("{} is an instruction", name.str()?)));
        }
    }
    Ok(())
}

pub(super) fn to_enumerants(model: &mut Model, entries: &[Arc<Node>]) -> Result<()> {
    let qualified = |kind: &Kind| model.sets[kind.set].qualify(&kind.name);
    let kind_names: Vec<_> = model.kinds.iter().map(qualified).collect();
    let mut by_kind = vec![Vec::new(); kind_names.len()];
    for entry in entries {
        let node = entry.require("kind")?;
        let name = node.str()?;
        match kind_names.iter().position(|own| own == name) {
            Some(at) => by_kind[at].push(entry),
            None => node.misspelt("operand kind", name, &kind_names)?,
        }
    }
    for (kind, entries) in model.kinds.iter_mut().zip(by_kind) {
        if !entries.is_empty() {
            to_kind(kind, &entries)?;
        }
    }
    Ok(())
}

fn to_kind(kind: &mut Kind, entries: &[&Arc<Node>]) -> Result<()> {
    for entry in entries {
        if let Some((name, aliases)) = aliases(entry)? {
            let all = kind.enumerants.iter_mut();
            let all = all.map(|it| (&it.name, &mut it.aliases)).collect();
            add_aliases(all, name, aliases, names::is_word)?;
        }
    }
    let mut index = BTreeMap::new();
    for (at, enumerant) in kind.enumerants.iter().enumerate() {
        for name in enumerant.names() {
            index.insert(name.to_owned(), at);
        }
    }
    let all = kind.enumerants.iter_mut();
    let mut enumerants = Named {
        what: "enumerant",
        definitions: all.map(|it| &mut it.definitions).collect(),
        index,
    };
    entries.iter().try_for_each(|it| enumerants.attach(it))
}

/// Whether `name` fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let Some(mut rest) = name.strip_prefix(head) else {
        return false;
    };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    for part in middle.split('*') {
        let Some((_, after)) = rest.split_once(part) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(end)
}

/// Things that entries can name.
struct Named<'a> {
    what: &'static str,
    definitions: Vec<&'a mut Definitions>,
    /// From every name to a place in `definitions`.
    index: BTreeMap<String, usize>,
}

impl Named<'_> {
    fn matching(&self, node: &Node) -> Result<Vec<usize>> {
        let pattern = node.str()?;
        let found: Vec<usize> = match pattern.split_once('*') {
            None => self.index.get(pattern).copied().into_iter().collect(),
            Some((head, _)) => (self.index.range(head.to_owned()..))
                .take_while(|(name, _)| name.starts_with(head))
                .filter(|(name, _)| fits(pattern, name))
                .map(|(_, at)| *at)
                .collect(),
        };
        if found.is_empty() {
            node.misspelt(self.what, pattern, self.index.keys())?;
        }
        Ok(found)
    }

    fn attach(&mut self, entry: &Arc<Node>) -> Result<()> {
        let mut skipped = Vec::new();
        for node in entry.get("except").map_or(Ok(&[][..]), Node::list)? {
            skipped.extend(self.matching(node)?);
        }
        for node in entry.require("names")?.list()? {
            for at in self.matching(node)? {
                // Aliases, and patterns that overlap, reach one op more than once.
                if skipped.contains(&at) {
                    continue;
                }
                skipped.push(at);
                let own = &mut *self.definitions[at];
                match node.str()?.contains('*') {
                    true => own.by_pattern.push(entry.clone()),
                    false => own.by_name.push(entry.clone()),
                }
            }
        }
        Ok(())
    }
}

/// The one name of an entry that has `aliases`, and those.
fn aliases(entry: &Node) -> Result<Option<(&str, &[Node])>> {
    let Some(aliases) = entry.get("aliases") else {
        return Ok(None);
    };
    match entry.require("names")?.list()? {
        [name] if !name.str()?.contains('*') => Ok(Some((name.str()?, aliases.list()?))),
        _ => Err(aliases.error("an entry with `aliases` takes one name, without `*`")),
    }
}

/// The name and the aliases of an op or an enumerant.
type Names<'a> = (&'a String, &'a mut Vec<String>);

/// `all` is everything in one set or kind.
fn add_aliases(
    mut all: Vec<Names>,
    owner: &str,
    aliases: &[Node],
    is_valid: fn(&str) -> bool,
) -> Result<()> {
    let find = |all: &[Names], wanted: &str| {
        all.iter().position(|(name, aliases)| {
            *name == wanted || aliases.iter().any(|alias| alias == wanted)
        })
    };
    // An unknown owner is reported when the entry is attached.
    let Some(owner) = find(&all, owner) else {
        return Ok(());
    };
    for node in aliases {
        let alias = node.str()?;
        if !is_valid(alias) {
            return Err(node.error("an alias must be a name of letters, digits and `_`"));
        }
        match find(&all, alias) {
            None => all[owner].1.push(alias.to_owned()),
            Some(other) if other == owner => {}
            Some(other) => node.misfit(format!("{alias} already names {}", all[other].0))?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("OpType*", "OpTypeInt"));
        assert!(fits("Op*Chain*KHR", "OpUntypedAccessChainKHR"));
        assert!(!fits("OpType*", "OpUndef"));
        assert!(!fits("Op*Op", "Op"));
        assert!(!fits("OpType", "OpTypeInt"));
    }
}
