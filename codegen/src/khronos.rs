//! Reads a folder of Khronos grammar JSON into the model, before any definition is applied.
//!
//! Unknown keys are passed over. Older grammars, which spell an alias as a repeated opcode or value, are read too.

use crate::{
    error::{Error, Result},
    files,
    keep::{Declared, Table},
    model::{
        Count, Defines, Enumerant, Kind, Model, Needs, Op, Operand, OperandKind, Role, Set, Version,
    },
    names,
};
use serde_json::Value;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

pub(crate) const CORE_FILE: &str = "spirv.core.grammar.json";

/// The middle of an extended set's file name.
pub(crate) fn set_file(path: &Path) -> Option<&str> {
    path.file_name()?
        .to_str()?
        .strip_prefix("extinst.")?
        .strip_suffix(".grammar.json")
        .filter(|file| !file.is_empty())
}

/// The folder of JSON that the path is or holds, as a SPIRV-Headers checkout or an include folder does.
pub(crate) fn locate(path: &Path) -> Result<PathBuf> {
    files::list(path)?;
    let below =
        ["unified1", "spirv/unified1", "include/spirv/unified1"].map(|folder| path.join(folder));
    let found = std::iter::once(path.to_owned())
        .chain(below)
        .find(|folder| folder.join(CORE_FILE).exists());
    found.ok_or_else(|| {
        Error::in_file(
            path,
            format!("no {CORE_FILE} here or in include/spirv/unified1"),
        )
    })
}

/// `declared` adds what definitions keep alive.
pub(crate) fn load(folder: &Path, declared: &[Declared]) -> Result<Model> {
    let listed = files::list(folder)?;
    let mut sets = vec![("", Some(folder.join(CORE_FILE)))];
    let present = listed
        .iter()
        .filter_map(|path| Some((set_file(path)?, Some(path.clone()))));
    for (file, path) in present.chain(declared.iter().map(|it| (it.set, None))) {
        if let Err(at) = sets.binary_search_by_key(&file, |(file, _)| file) {
            sets.insert(at, (file, path));
        }
    }

    let mut model = Model::default();
    for (file, path) in sets {
        let (json, place) = match path {
            Some(path) => (read_json(&path)?, path.display().to_string()),
            None => (serde_json::json!({ "instructions": [] }), file.to_owned()),
        };
        let root = Entry { json: &json, place };
        if file.is_empty() {
            model.version = (root.number("major_version")?, root.number("minor_version")?);
        }
        let declared: Vec<_> = declared.iter().filter(|it| it.set == file).collect();
        read_kinds(&mut model, &root, &declared)?;
        let ops = read_ops(&model, &root, &declared)?;
        let version = json["version"]
            .as_u64()
            .or(json["revision"].as_u64())
            .unwrap_or(1) as u32;
        model.sets.push(Set {
            file: file.to_owned(),
            version,
            ops,
            ..Set::default()
        });
    }
    Ok(model)
}

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&files::read(path)?).map_err(|error| Error::in_file(path, error))
}

fn read_kinds(model: &mut Model, root: &Entry, declared: &[&Declared]) -> Result<()> {
    let (set, first) = (model.sets.len(), model.kinds.len());
    let mut entries = root.children("operand_kinds", "kind")?;
    entries.retain(|kind| {
        matches!(
            kind.json["category"].as_str(),
            Some("BitEnum" | "ValueEnum")
        )
    });
    for kept in declared.iter().filter(|it| it.table == Table::Kinds) {
        kept.node
            .require("category")?
            .choice("category", &["BitEnum", "ValueEnum"])?;
        if entries
            .iter()
            .all(|entry| entry.json["kind"] != kept.json["kind"])
        {
            entries.push(Entry::of(kept));
        }
    }
    // Parameters name other kinds, so all kinds are declared before any is filled in.
    for entry in &entries {
        let name = entry.identifier("kind")?;
        if model.kinds[first..].iter().any(|kind| kind.name == name) {
            return Err(entry.error("the kind is declared twice"));
        }
        model.kinds.push(Kind {
            name,
            set,
            is_mask: entry.json["category"] == "BitEnum",
            enumerants: Vec::new(),
        });
    }
    for (index, entry) in (first..).zip(&entries) {
        model.kinds[index].enumerants = enumerants(model, set, entry)?;
    }
    for kept in declared.iter().filter(|it| it.table == Table::Enumerants) {
        let name = kept.node.require("kind")?.str()?;
        let new = enumerant(model, set, &Entry::of(kept))?;
        let Some(kind) = model.kinds[first..]
            .iter_mut()
            .find(|kind| kind.name == name)
        else {
            kept.node.unknown("operand kind", name)?;
            continue;
        };
        match kind
            .enumerants
            .binary_search_by_key(&new.value, |other| other.value)
        {
            _ if new.names().any(|name| kind.enumerant(name).is_some()) => {}
            Ok(at) => kept.node.misfit(format!(
                "duplicate value {}: {} has it",
                new.value, kind.enumerants[at].name
            ))?,
            Err(at) => kind.enumerants.insert(at, new),
        }
    }
    for (index, entry) in (first..).zip(&entries) {
        check_kind(model, &model.kinds[index], entry)?;
    }
    Ok(())
}

fn read_ops(model: &Model, root: &Entry, declared: &[&Declared]) -> Result<Vec<Op>> {
    if !root.json["instructions"].is_array() {
        return Err(root.error("expected a list of `instructions`"));
    }
    let (set, mut ops, mut taken) = (model.sets.len(), Vec::<Op>::new(), BTreeMap::new());
    for entry in root.children("instructions", "opname")? {
        let op = op(model, set, &entry)?;
        if let Some(name) = op
            .names()
            .find(|name| taken.insert((*name).to_owned(), ops.len()).is_some())
        {
            return Err(entry.error(format!("duplicate name {name} at opcode {}", op.opcode)));
        }
        match ops
            .binary_search_by_key(&op.opcode, |other| other.opcode)
            .map(|at| &mut ops[at])
        {
            Err(at) => ops.insert(at, op),
            Ok(other) if is_old_alias(other, &op) => {
                other.aliases.extend(op.names().map(str::to_owned));
                merge_needs(&mut other.needs, op.needs);
            }
            Ok(other) => {
                return Err(entry.error(format!(
                    "duplicate opcode {}: {} has it",
                    op.opcode, other.name
                )));
            }
        }
    }
    for kept in declared.iter().filter(|it| it.table == Table::Ops) {
        let op = op(model, set, &Entry::of(kept))?;
        match ops.binary_search_by_key(&op.opcode, |other| other.opcode) {
            _ if op
                .names()
                .any(|name| taken.insert(name.to_owned(), ops.len()).is_some()) => {}
            Ok(at) => kept.node.misfit(format!(
                "duplicate opcode {}: {} has it",
                op.opcode, ops[at].name
            ))?,
            Err(at) => ops.insert(at, op),
        }
    }
    Ok(ops)
}

/// An old alias has its op's operands, and its name but for a vendor suffix.
fn is_old_alias(first: &Op, second: &Op) -> bool {
    fn stem(op: &Op) -> &str {
        let stem = op.name.trim_end_matches(|c: char| c.is_ascii_uppercase());
        if op.name.len() - stem.len() > 1 && !stem.ends_with('_') && !stem.is_empty() {
            stem
        } else {
            &op.name
        }
    }
    (stem(first), first.defines) == (stem(second), second.defines)
        && is_same_shape(&first.operands, &second.operands)
}

fn is_same_shape(first: &[Operand], second: &[Operand]) -> bool {
    let shape = |operand: &Operand| (operand.kind, operand.second, operand.count);
    first.iter().map(shape).eq(second.iter().map(shape))
}

fn merge_needs(needs: &mut Needs, other: Needs) {
    for (own, more) in [
        (&mut needs.capabilities, other.capabilities),
        (&mut needs.extensions, other.extensions),
    ] {
        for name in more {
            if !own.contains(&name) {
                own.push(name);
            }
        }
    }
}

fn op(model: &Model, set: usize, entry: &Entry) -> Result<Op> {
    let mut listed = &entry.children("operands", "name")?[..];
    let mut take = |kind: &str| {
        let found = listed
            .first()
            .is_some_and(|first| first.json["kind"] == kind);
        listed = &listed[usize::from(found)..];
        found
    };
    let defines = match (take("IdResultType"), take("IdResult")) {
        (true, true) => Defines::Value,
        (true, false) => return Err(entry.error("a result type needs a result after it")),
        // The result of an extended op is that of its OpExtInst.
        (false, _) if set != 0 => Defines::Value,
        (false, true) => Defines::Id,
        (false, false) => Defines::Nothing,
    };
    let needs = entry.needs()?;
    check_capabilities(model, &needs, entry)?;
    Ok(Op {
        name: entry.identifier("opname")?,
        aliases: entry.words("aliases", names::is_identifier)?,
        opcode: entry.number("opcode")?,
        set,
        class: entry.json["class"].as_str().unwrap_or_default().to_owned(),
        defines,
        operands: operands(model, set, listed)?,
        needs,
        ..Op::default()
    })
}

fn enumerant(model: &Model, set: usize, entry: &Entry) -> Result<Enumerant> {
    Ok(Enumerant {
        name: entry.word("enumerant", names::is_word)?,
        aliases: entry.words("aliases", names::is_word)?,
        value: entry.number("value")?,
        parameters: operands(model, set, &entry.children("parameters", "name")?)?,
        needs: entry.needs()?,
        ..Enumerant::default()
    })
}

fn enumerants(model: &Model, set: usize, kind: &Entry) -> Result<Vec<Enumerant>> {
    let (mut found, mut taken) = (Vec::<Enumerant>::new(), BTreeMap::new());
    for entry in kind.children("enumerants", "enumerant")? {
        let new = enumerant(model, set, &entry)?;
        if let Some(name) = new
            .names()
            .find(|name| taken.insert((*name).to_owned(), found.len()).is_some())
        {
            return Err(entry.error(format!("duplicate name {name}")));
        }
        match found
            .binary_search_by_key(&new.value, |other| other.value)
            .map(|at| &mut found[at])
        {
            Err(at) => found.insert(at, new),
            Ok(other) if is_same_shape(&other.parameters, &new.parameters) => {
                other.aliases.extend(new.names().map(str::to_owned));
                merge_needs(&mut other.needs, new.needs);
            }
            Ok(other) => {
                return Err(entry.error(format!(
                    "duplicate value {}: {} has it",
                    new.value, other.name
                )));
            }
        }
    }
    Ok(found)
}

fn check_kind(model: &Model, kind: &Kind, entry: &Entry) -> Result<()> {
    for enumerant in &kind.enumerants {
        let entry = Entry {
            json: entry.json,
            place: format!("{}: {}", entry.place, enumerant.name),
        };
        check_capabilities(model, &enumerant.needs, &entry)?;
        // The operand walker keeps one list of parameters at a time, and reads them without context.
        let is_flat = |parameter: &Operand| match parameter.kind {
            OperandKind::Enum(inner) => !model.kinds[inner].has_parameters(),
            OperandKind::Id(_)
            | OperandKind::Integer
            | OperandKind::Float
            | OperandKind::String => parameter.second.is_none(),
            _ => false,
        };
        if !enumerant.parameters.iter().all(is_flat) {
            return Err(entry.error(
                "a parameter must be an id, a 32-bit number, a string or a plain enumerant",
            ));
        }
    }
    Ok(())
}

fn check_capabilities(model: &Model, needs: &Needs, entry: &Entry) -> Result<()> {
    let known = |name: &&String| {
        model
            .core_kind("Capability")
            .and_then(|kind| kind.enumerant(name))
            .is_some()
    };
    match needs.capabilities.iter().find(|name| !known(name)) {
        Some(name) => Err(entry.error(format!("unknown capability {name}"))),
        None => Ok(()),
    }
}

fn operands(model: &Model, set: usize, entries: &[Entry]) -> Result<Vec<Operand>> {
    let mut operands: Vec<Operand> = Vec::new();
    for entry in entries {
        let kind_name = entry.identifier("kind")?;
        let (kind, second) = operand_kind(model, set, &kind_name)
            .ok_or_else(|| entry.error(format!("unknown operand kind {kind_name}")))?;
        let count = match &entry.json["quantifier"] {
            Value::Null => Count::One,
            text if text == "" => Count::One,
            text if text == "?" => Count::Optional,
            text if text == "*" => Count::Any,
            other => return Err(entry.error(format!("unknown quantifier {other}"))),
        };
        let unnamed = if kind_name == "IdRef" {
            "id"
        } else {
            kind_name.trim_start_matches("Id")
        };
        let stem = names::accessor(entry.json["name"].as_str().unwrap_or(unnamed));
        let mut name = stem.clone();
        for number in 2.. {
            if operands.iter().all(|other| other.name != name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        operands.push(Operand {
            name,
            kind,
            second,
            count,
        });
    }
    Ok(operands)
}

fn operand_kind(
    model: &Model,
    set: usize,
    name: &str,
) -> Option<(OperandKind, Option<OperandKind>)> {
    const VALUE: OperandKind = OperandKind::Id(Role::Value);
    let single = match name {
        "IdRef" => VALUE,
        "IdScope" => OperandKind::Id(Role::Scope),
        "IdMemorySemantics" => OperandKind::Id(Role::Semantics),
        "LiteralInteger" => OperandKind::Integer,
        "LiteralFloat" => OperandKind::Float,
        "LiteralString" => OperandKind::String,
        "LiteralContextDependentNumber" => OperandKind::Number,
        "LiteralExtInstInteger" => OperandKind::ExtInstruction,
        "LiteralSpecConstantOpInteger" => OperandKind::SpecOpcode,
        "PairLiteralIntegerIdRef" => return Some((OperandKind::Case, Some(VALUE))),
        "PairIdRefLiteralInteger" => return Some((VALUE, Some(OperandKind::Integer))),
        "PairIdRefIdRef" => return Some((VALUE, Some(VALUE))),
        // The debug sets reuse each other's kind names, so a set sees only its own and the core's.
        _ => OperandKind::Enum(
            model
                .kinds
                .iter()
                .rposition(|kind| kind.name == name && [set, 0].contains(&kind.set))?,
        ),
    };
    Some((single, None))
}

/// The kind that the grammar gives the operand: the reverse of [`operand_kind`].
pub(crate) fn kind_name<'a>(model: &'a Model, operand: &Operand) -> &'a str {
    match (operand.kind, operand.second) {
        (OperandKind::Case, _) => "PairLiteralIntegerIdRef",
        (_, Some(OperandKind::Integer)) => "PairIdRefLiteralInteger",
        (_, Some(_)) => "PairIdRefIdRef",
        (OperandKind::Id(Role::Scope), _) => "IdScope",
        (OperandKind::Id(Role::Semantics), _) => "IdMemorySemantics",
        (OperandKind::Id(_), _) => "IdRef",
        (OperandKind::Integer, _) => "LiteralInteger",
        (OperandKind::Float, _) => "LiteralFloat",
        (OperandKind::String, _) => "LiteralString",
        (OperandKind::Number, _) => "LiteralContextDependentNumber",
        (OperandKind::ExtInstruction, _) => "LiteralExtInstInteger",
        (OperandKind::SpecOpcode, _) => "LiteralSpecConstantOpInteger",
        (OperandKind::Enum(index), _) => &model.kinds[index].name,
    }
}

/// A JSON object, and how to name it in an error.
struct Entry<'a> {
    json: &'a Value,
    place: String,
}

impl<'a> Entry<'a> {
    fn of(declared: &'a Declared) -> Self {
        Self {
            json: &declared.json,
            place: declared.node.place(),
        }
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(&self.place, message)
    }

    fn list(&self, key: &str) -> Result<&'a [Value]> {
        match &self.json[key] {
            Value::Null => Ok(&[]),
            Value::Array(items) => Ok(items),
            _ => Err(self.error(format!("`{key}` must be a list"))),
        }
    }

    fn children(&self, key: &str, named_by: &str) -> Result<Vec<Entry<'a>>> {
        let child = |(index, json): (usize, &'a Value)| match json[named_by].as_str() {
            Some(name) => Entry {
                json,
                place: format!("{}: {}", self.place, name.escape_debug()),
            },
            None => Entry {
                json,
                place: format!("{}: {key}[{index}]", self.place),
            },
        };
        Ok(self.list(key)?.iter().enumerate().map(child).collect())
    }

    /// Names go into Rust source, so they are held to letters, digits and underscores.
    fn checked(&self, key: &str, json: &Value, is_valid: fn(&str) -> bool) -> Result<String> {
        let name = json
            .as_str()
            .filter(|name| is_valid(name))
            .map(str::to_owned);
        name.ok_or_else(|| {
            self.error(format!(
                "`{key}` must be a name of letters, digits and `_`, not {json}"
            ))
        })
    }

    fn word(&self, key: &str, is_valid: fn(&str) -> bool) -> Result<String> {
        self.checked(key, &self.json[key], is_valid)
    }

    fn identifier(&self, key: &str) -> Result<String> {
        self.word(key, names::is_identifier)
    }

    fn words(&self, key: &str, is_valid: fn(&str) -> bool) -> Result<Vec<String>> {
        self.list(key)?
            .iter()
            .map(|json| self.checked(key, json, is_valid))
            .collect()
    }

    /// A JSON number, or a string of decimal or `0x` digits.
    fn number<T: TryFrom<u64>>(&self, key: &str) -> Result<T> {
        let json = &self.json[key];
        let number = match json.as_str() {
            Some(text) => text
                .strip_prefix("0x")
                .map_or(text.parse(), |hex| u64::from_str_radix(hex, 16))
                .ok(),
            None => json.as_u64(),
        };
        let number = number.and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| {
            self.error(format!(
                "`{key}` must be a {}-bit number, not {json}",
                size_of::<T>() * 8
            ))
        })
    }

    fn version(&self, key: &str) -> Result<Option<Version>> {
        let json = &self.json[key];
        if json.is_null() || json == "None" {
            return Ok(None);
        }
        let parse = |text: &str| {
            text.split_once('.')
                .and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()))
        };
        let version = json.as_str().and_then(parse);
        version.map(Some).ok_or_else(|| {
            self.error(format!(
                "`{key}` must be like \"1.3\" or \"None\", not {json}"
            ))
        })
    }

    fn needs(&self) -> Result<Needs> {
        let extensions = self.words("extensions", names::is_word)?;
        let in_every_version = self.json["version"].is_null() && extensions.is_empty();
        Ok(Needs {
            version: if in_every_version {
                Some((1, 0))
            } else {
                self.version("version")?
            },
            last_version: self.version("lastVersion")?,
            capabilities: self.words("capabilities", names::is_word)?,
            extensions,
        })
    }
}
