//! Applies the definition files to a loaded grammar.

mod attach;
mod items;
mod older;
mod operands;
mod seen;

#[cfg(feature = "tool")]
pub(crate) use seen::SPELLING_KEYS;

use crate::{
    definitions::Node,
    emit::{EMITTERS, Keys},
    error::{Error, Result},
    khronos::KEPT_TABLES,
    model::{Model, Role, Set},
    names,
};
use std::{collections::BTreeMap, sync::Arc};

/// The keys that no single emitter owns.
const OWN_KEYS: Keys = Keys {
    ops: &[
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
        "dialect_name",
        "fallbacks",
        "result_type_from",
    ],
    enumerants: &[
        "kind",
        "names",
        "except",
        "aliases",
        "roles",
        "operand_names",
        "dialect_name",
        "fallbacks",
    ],
    sets: &[
        "file",
        "import",
        "prefix",
        "module",
        "versioned",
        "debug",
        "role",
    ],
    tables: &["format", "sets", "ops", "enumerants", seen::TABLE],
};

type Select = fn(&Keys) -> &'static [&'static str];

/// `files` are the root tables of the definition files.
pub(crate) fn apply(model: &mut Model, files: &[Node]) -> Result<()> {
    let own_tables = [OWN_KEYS.tables, &KEPT_TABLES].concat();
    let tables = [&known_keys(|keys| keys.tables)[..], &KEPT_TABLES].concat();
    for file in files {
        file.only_keys(&tables)?;
        for table in file.table()? {
            if !own_tables.contains(&table.0.as_str()) {
                model.tables.push(table.clone());
            }
        }
    }
    attach::to_sets(model, &entries(files, "sets", |keys| keys.sets)?)?;
    model.sets[1..].iter_mut().try_for_each(resolve_set)?;
    check_set_names(model)?;
    attach::to_ops(model, &entries(files, "ops", |keys| keys.ops)?)?;
    seen::withhold_patterns(model, files)?;
    let of_enumerants = entries(files, "enumerants", |keys| keys.enumerants)?;
    attach::to_enumerants(model, &of_enumerants)?;

    for set in &mut model.sets {
        let default_role = default_role(set)?;
        for op in &mut set.ops {
            items::resolve_op(op, default_role, &mut model.warnings)?;
            older::respell_result_type(op)?;
        }
    }
    for enumerant in model.kinds.iter_mut().flat_map(|kind| &mut kind.enumerants) {
        items::resolve_enumerant(enumerant, &mut model.warnings)?;
    }
    check_function_names(model)
}

fn known_keys(select: Select) -> Vec<&'static str> {
    let mut keys = select(&OWN_KEYS).to_vec();
    for emitter in EMITTERS {
        keys.extend(select(&emitter.keys));
    }
    keys
}

fn entries(files: &[Node], table: &str, select: Select) -> Result<Vec<Arc<Node>>> {
    let keys = known_keys(select);
    let mut found = Vec::new();
    for list in files.iter().filter_map(|file| file.get(table)) {
        for entry in list.list()? {
            entry.only_keys(&keys)?;
            found.push(Arc::new(entry.clone()));
        }
    }
    Ok(found)
}

fn resolve_set(set: &mut Set) -> Result<()> {
    let identifier = |key: &str, default: String| match set.definitions.one(key)? {
        Some(node) if names::is_identifier(node.str()?) => Ok(node.str()?.to_owned()),
        Some(node) => Err(node.error(format!("`{key}` must be a name of letters, digits and `_`"))),
        None => Ok(default),
    };
    set.module = identifier("module", names::accessor(&set.file))?;
    set.prefix = identifier("prefix", names::camel(&set.module))?;
    // The library compares import names by their letters and digits, so the file's mostly serves.
    let import = set.definitions.one("import")?;
    set.import = import.map_or(Ok(set.file.as_str()), Node::str)?.to_owned();
    set.versioned = set.definitions.flag("versioned", false)?;
    set.debug = set.definitions.flag("debug", false)?;
    Ok(())
}

fn default_role(set: &Set) -> Result<Role> {
    let is_advisory = set.debug || set.import.to_ascii_lowercase().starts_with("nonsemantic.");
    match set.definitions.one("role")? {
        Some(node) => operands::role(node),
        None if is_advisory => Ok(Role::Any),
        None => Ok(Role::Value),
    }
}

fn check_set_names(model: &Model) -> Result<()> {
    for (index, set) in model.sets.iter().enumerate().skip(1) {
        let clashes = |other: &&Set| {
            other.module == set.module || other.prefix == set.prefix || other.import == set.import
        };
        let Some(other) = model.sets[1..index].iter().find(clashes) else {
            continue;
        };
        // Of two entries, the one to blame is not the project's.
        let entries = set.definitions.by_name.iter();
        let mut entries = entries.chain(&other.definitions.by_name);
        let place = entries.find(|entry| !entry.lenient);
        return Err(Error::new(
            place.map_or(set.place.clone(), |entry| entry.place()),
            format!(
                "{} and {} have the same module, prefix or import",
                set.file, other.file
            ),
        ));
    }
    Ok(())
}

fn check_function_names(model: &Model) -> Result<()> {
    let mut taken = BTreeMap::new();
    let mut names = Vec::new();
    for op in model.ops() {
        for name in op.names() {
            if let Some(other) = taken.insert(model.function_name(op, name), names.len()) {
                let (other, place) = names[other];
                let message = format!("{name} has the Rust name of {other}, at {place}");
                return Err(Error::new(&op.place, message));
            }
            names.push((name, &op.place));
        }
    }
    Ok(())
}
