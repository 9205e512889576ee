//! Applies the definition files to a loaded grammar.

use crate::{
    definitions::{Definitions, Node, Value},
    emit::EMITTERS,
    error::{Error, Result},
    model::{Defines, Model, Op, Operand, OperandKind, Role, SECTIONS, Set, TRAITS},
    names,
};
use std::{collections::BTreeMap, sync::Arc};

const OP_KEYS: &[&str] = &[
    "names",
    "except",
    "aliases",
    "has_opcode",
    "autogen_serialization",
    "instruction",
    "traits",
    "section",
    "defines",
    "roles",
    "operand_names",
];
const ENUMERANT_KEYS: &[&str] = &[
    "kind",
    "names",
    "except",
    "aliases",
    "roles",
    "operand_names",
];
const SET_KEYS: &[&str] = &[
    "file",
    "import",
    "prefix",
    "module",
    "versioned",
    "debug",
    "role",
];

const ROLES: [(&str, Role); 9] = [
    ("value", Role::Value),
    ("type", Role::Type),
    ("block", Role::Block),
    ("function", Role::Function),
    ("any", Role::Any),
    ("scope", Role::Scope),
    ("semantics", Role::Semantics),
    ("target", Role::Target),
    ("member_target", Role::MemberTarget),
];

/// `files` are the root tables of the definition files.
pub(crate) fn apply(model: &mut Model, files: &[Node]) -> Result<()> {
    let own_tables = [
        "format",
        "sets",
        "ops",
        "enumerants",
        "keep_ops",
        "keep_kinds",
        "keep_enumerants",
    ];
    let tables = with_emitters(&own_tables, |keys| keys.tables);
    for file in files {
        file.only_keys(&tables)?;
        let others = file
            .table()?
            .iter()
            .filter(|(key, _)| !own_tables.contains(&key.as_str()));
        model.tables.extend(others.cloned());
    }
    attach_to_sets(
        model,
        entries(files, "sets", &with_emitters(SET_KEYS, |keys| keys.sets))?,
    )?;
    attach_to_ops(
        model,
        entries(files, "ops", &with_emitters(OP_KEYS, |keys| keys.ops))?,
    )?;
    attach_to_enumerants(
        model,
        entries(
            files,
            "enumerants",
            &with_emitters(ENUMERANT_KEYS, |keys| keys.enumerants),
        )?,
    )?;

    for set in &mut model.sets {
        let is_advisory = set.debug || set.import.to_ascii_lowercase().starts_with("nonsemantic.");
        let unnamed = if is_advisory { Role::Any } else { Role::Value };
        let default_role = set.definitions.one("role")?.map_or(Ok(unnamed), role)?;
        for op in &mut set.ops {
            resolve_op(op, default_role)?;
        }
    }
    for enumerant in model.kinds.iter_mut().flat_map(|kind| &mut kind.enumerants) {
        resolve_operands(
            &mut enumerant.parameters,
            &enumerant.definitions,
            &enumerant.name,
        )?;
    }
    check_function_names(model)
}

fn with_emitters(
    own: &[&'static str],
    of: fn(&crate::emit::Keys) -> &'static [&'static str],
) -> Vec<&'static str> {
    own.iter()
        .chain(EMITTERS.iter().flat_map(|emitter| of(&emitter.keys)))
        .copied()
        .collect()
}

fn entries(files: &[Node], table: &str, keys: &[&str]) -> Result<Vec<Arc<Node>>> {
    let mut found = Vec::new();
    for list in files.iter().filter_map(|file| file.get(table)) {
        for entry in list.list()? {
            entry.only_keys(keys)?;
            found.push(Arc::new(entry.clone()));
        }
    }
    Ok(found)
}

fn attach_to_sets(model: &mut Model, entries: Vec<Arc<Node>>) -> Result<()> {
    for entry in entries {
        let file = entry.require("file")?;
        match model.sets[1..]
            .iter_mut()
            .find(|set| file.str().is_ok_and(|name| name == set.file))
        {
            Some(set) => set.definitions.by_name.push(entry.clone()),
            None => file.unknown("extended set file", file.str()?)?,
        }
    }
    model.sets[1..].iter_mut().try_for_each(resolve_set)?;
    for (index, set) in model.sets.iter().enumerate().skip(1) {
        if let Some(other) = model.sets[..index]
            .iter()
            .find(|it| it.module == set.module || it.prefix == set.prefix)
        {
            return Err(Error::new(
                &set.file,
                format!("its module or prefix is that of {}", other.file),
            ));
        }
    }
    Ok(())
}

fn resolve_set(set: &mut Set) -> Result<()> {
    let identifier = |key: &str, default: String| match set.definitions.one(key)? {
        Some(node) if names::is_identifier(node.str()?) => Ok(node.str()?.to_owned()),
        Some(node) => Err(node.error(format!("`{key}` must be a name of letters, digits and `_`"))),
        None => Ok(default),
    };
    set.module = identifier("module", names::accessor(&set.file))?;
    set.prefix = identifier("prefix", names::camel(&set.module))?;
    // The library compares import names by their letters and digits, so the file's name mostly serves.
    set.import = set
        .definitions
        .one("import")?
        .map_or(Ok(set.file.as_str()), Node::str)?
        .to_owned();
    set.versioned = set.definitions.flag("versioned", false)?;
    set.debug = set.definitions.flag("debug", false)?;
    Ok(())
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

/// Things that entries can name: each one's definitions, and an index from every name to its place among them.
struct Named<'a> {
    what: &'static str,
    definitions: Vec<&'a mut Definitions>,
    index: BTreeMap<String, usize>,
}

impl Named<'_> {
    fn matching(&self, node: &Node) -> Result<Vec<usize>> {
        let pattern = node.str()?;
        let found: Vec<usize> = match pattern.split_once('*') {
            None => self.index.get(pattern).copied().into_iter().collect(),
            Some((head, _)) => {
                let near = self
                    .index
                    .range(head.to_owned()..)
                    .take_while(|(name, _)| name.starts_with(head));
                near.filter(|(name, _)| fits(pattern, name))
                    .map(|(_, at)| *at)
                    .collect()
            }
        };
        if found.is_empty() {
            node.unknown(self.what, pattern)?;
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
                if !skipped.contains(&at) {
                    skipped.push(at);
                    let own = &mut *self.definitions[at];
                    if node.str()?.contains('*') {
                        &mut own.by_pattern
                    } else {
                        &mut own.by_name
                    }
                    .push(entry.clone());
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

/// `all` holds the name and the aliases of everything in one set or kind.
fn add_aliases(
    mut all: Vec<(&String, &mut Vec<String>)>,
    owner: &str,
    aliases: &[Node],
    is_valid: fn(&str) -> bool,
) -> Result<()> {
    let find = |all: &[(&String, &mut Vec<String>)], wanted: &str| {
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
        match find(&all, alias) {
            _ if !is_valid(alias) => {
                return Err(node.error("an alias must be a name of letters, digits and `_`"));
            }
            None => all[owner].1.push(alias.to_owned()),
            Some(other) if other != owner => {
                node.misfit(format!("{alias} already names {}", all[other].0))?
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn attach_to_ops(model: &mut Model, entries: Vec<Arc<Node>>) -> Result<()> {
    for entry in &entries {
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
        index.extend(
            op.names()
                .map(|name| (model.sets[op.set].qualify(name), at)),
        );
    }
    let definitions = model
        .sets
        .iter_mut()
        .flat_map(|set| &mut set.ops)
        .map(|op| &mut op.definitions)
        .collect();
    let mut ops = Named {
        what: "op",
        definitions,
        index,
    };
    for entry in &entries {
        if entry.get("instruction").map_or(Ok(true), Node::bool)? {
            ops.attach(entry)?;
            continue;
        }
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
    }
    Ok(())
}

fn attach_to_enumerants(model: &mut Model, entries: Vec<Arc<Node>>) -> Result<()> {
    // Other entries may use the aliases.
    let (first, rest): (Vec<_>, Vec<_>) = entries
        .iter()
        .partition(|entry| entry.get("aliases").is_some());
    for entry in first.into_iter().chain(rest) {
        let name = entry.require("kind")?;
        let wanted = name.str()?;
        let Some(kind) = model
            .kinds
            .iter_mut()
            .find(|kind| model.sets[kind.set].qualify(&kind.name) == wanted)
        else {
            name.unknown("operand kind", wanted)?;
            continue;
        };
        if let Some((name, aliases)) = aliases(entry)? {
            let enumerants = kind
                .enumerants
                .iter_mut()
                .map(|it| (&it.name, &mut it.aliases));
            add_aliases(enumerants.collect(), name, aliases, names::is_word)?;
        }
        let all = kind.enumerants.iter().enumerate();
        let mut index = BTreeMap::new();
        index.extend(all.flat_map(|(at, it)| it.names().map(move |name| (name.to_owned(), at))));
        let definitions = kind
            .enumerants
            .iter_mut()
            .map(|it| &mut it.definitions)
            .collect();
        Named {
            what: "enumerant",
            definitions,
            index,
        }
        .attach(entry)?;
    }
    Ok(())
}

fn resolve_op(op: &mut Op, default_role: Role) -> Result<()> {
    let definitions = &op.definitions;
    let is_core = op.set == 0;
    op.has_opcode = definitions.flag("has_opcode", is_core)?;
    op.autogen_serialization = definitions.flag("autogen_serialization", true)?;
    if let Some(node) = definitions.one("has_opcode")? {
        if op.has_opcode && !is_core {
            return Err(node.error(format!(
                "{} is an extended op, so it has no opcode",
                op.name
            )));
        }
        if !op.has_opcode && is_core && op.autogen_serialization {
            return Err(node.error(format!(
                "{} is in no extended set, so no table could reach its body",
                op.name
            )));
        }
    }

    for list in definitions.all("traits") {
        for name in list.list()? {
            op.traits.push(name.choice("trait", TRAITS)?);
        }
    }
    if op.defines == Defines::Id && op.name.starts_with("OpType") {
        op.traits.push("type");
    }
    op.traits = TRAITS
        .iter()
        .copied()
        .filter(|name| op.has_trait(name))
        .collect();
    if op.has_trait("type") {
        if op.defines != Defines::Id {
            let place = definitions
                .all("traits")
                .last()
                .map(Node::place)
                .unwrap_or_default();
            return Err(Error::new(
                place,
                format!(
                    "{} is no type: a type has a result and no result type",
                    op.name
                ),
            ));
        }
        op.defines = Defines::Type;
    }
    if let Some(node) = definitions.one("defines")? {
        op.defines = match (node.choice("result", &["block", "function"])?, op.defines) {
            ("block", Defines::Id) => Defines::Block,
            ("function", Defines::Value) => Defines::Function,
            (what, _) => return Err(node.error(format!("{} cannot define a {what}", op.name))),
        };
    }
    let is_global = ["type", "constant", "variable"]
        .iter()
        .any(|name| op.has_trait(name));
    op.section = match definitions.one("section")? {
        Some(node) => node.choice("section", SECTIONS)?,
        None if is_global => "global",
        None => "function",
    };

    for operand in &mut op.operands {
        for kind in std::iter::once(&mut operand.kind).chain(&mut operand.second) {
            if *kind == OperandKind::Id(Role::Value) {
                *kind = OperandKind::Id(default_role);
            }
        }
    }
    resolve_operands(&mut op.operands, &op.definitions, &op.name)
}

/// Applies `operand_names`: one list by position, then any tables from a name to its replacement.
fn pin_operands(operands: &mut [Operand], definitions: &Definitions, owner: &str) -> Result<()> {
    const KEY: &str = "operand_names";
    let Some(last) = definitions.all(KEY).last() else {
        return Ok(());
    };
    let is_table = |node: &Node| matches!(node.value, Value::Table(_));
    let lists = |entries: &[Arc<Node>]| {
        entries
            .iter()
            .filter(|it| !it.get(KEY).is_some_and(is_table))
            .cloned()
            .collect()
    };
    let lists = Definitions {
        by_pattern: lists(&definitions.by_pattern),
        by_name: lists(&definitions.by_name),
    };
    let pin = |operand: Option<&mut Operand>, node: &Node, missing: &str| {
        let name = node.str()?;
        if !names::is_identifier(name) || name.contains(|c: char| c.is_ascii_uppercase()) {
            return Err(node.error(format!("{name:?} is not a snake_case name")));
        }
        let Some(operand) = operand else {
            return node.unknown(&format!("operand of {owner}"), missing);
        };
        name.clone_into(&mut operand.name);
        Ok(())
    };
    for (at, node) in lists
        .one(KEY)?
        .map_or(Ok(&[][..]), Node::list)?
        .iter()
        .enumerate()
    {
        pin(operands.get_mut(at), node, node.str()?)?;
    }
    for table in definitions.all(KEY).filter(|node| is_table(node)) {
        for (from, node) in table.table()? {
            pin(
                operands.iter_mut().find(|operand| operand.name == *from),
                node,
                from,
            )?;
        }
    }
    match (1..operands.len())
        .find(|&at| operands[..at].iter().any(|it| it.name == operands[at].name))
    {
        Some(at) => Err(last.error(format!(
            "{owner} has two operands named {}",
            operands[at].name
        ))),
        None => Ok(()),
    }
}

fn resolve_operands(
    operands: &mut [Operand],
    definitions: &Definitions,
    owner: &str,
) -> Result<()> {
    pin_operands(operands, definitions, owner)?;
    for table in definitions.all("roles") {
        for (name, node) in table.table()? {
            let Some(operand) = operands.iter_mut().find(|operand| operand.name == *name) else {
                node.unknown(&format!("operand of {owner}"), name)?;
                continue;
            };
            // In a pair, the role is that of the last id.
            match (&mut operand.second, &mut operand.kind) {
                (Some(OperandKind::Id(own)), _) | (_, OperandKind::Id(own)) => *own = role(node)?,
                _ => node.misfit(format!("{name} of {owner} is not an id"))?,
            }
        }
    }
    Ok(())
}

/// A role as definitions spell it.
pub(crate) fn role_name(role: Role) -> &'static str {
    ROLES
        .iter()
        .find(|(_, own)| *own == role)
        .map_or("any", |(name, _)| name)
}

fn role(node: &Node) -> Result<Role> {
    let name = node.choice("role", &ROLES.map(|(name, _)| name))?;
    Ok(ROLES
        .iter()
        .find(|(own, _)| *own == name)
        .map_or(Role::Any, |(_, role)| *role))
}

fn check_function_names(model: &Model) -> Result<()> {
    let (mut taken, mut all) = (BTreeMap::new(), Vec::new());
    for op in model.ops() {
        for name in op.names() {
            if let Some(other) = taken
                .insert(model.function_name(op, name), all.len())
                .map(|at| all[at])
            {
                return Err(Error::new(
                    model.sets[op.set].qualify(name),
                    format!("its Rust name is that of {other}"),
                ));
            }
            all.push(name);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("OpType*", "OpTypeInt") && fits("Op*Chain*KHR", "OpUntypedAccessChainKHR"));
        assert!(
            !fits("OpType*", "OpUndef") && !fits("Op*Op", "Op") && !fits("OpType", "OpTypeInt")
        );
    }
}
