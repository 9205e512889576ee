//! The op definition files, and the nodes that they are read into.
//!
//! Nothing here knows what a key means; `resolve` and the emitters do.

mod syntax;

pub(crate) use syntax::quoted;

use crate::{
    error::{Error, Result},
    files,
    spelling::{not_among, suggestion},
};
use std::{path::Path, sync::Arc};

/// The newest version of the definition format. A file without a `format` key is version 1.
const FORMAT: i64 = 1;

/// A TOML value and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    file: Arc<str>,
    line: usize,
    /// Whether what it names may be missing from the grammar.
    pub lenient: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Bool(bool),
    Integer(i64),
    String(String),
    List(Vec<Node>),
    /// Sorted by key.
    Table(Vec<(String, Node)>),
}

impl Node {
    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.place(), message)
    }

    /// Reports a name that the grammar lacks, as [`Self::misfit`] does.
    pub fn unknown(&self, what: &str, name: &str) -> Result<()> {
        self.misfit(format_args!("unknown {what} {name:?}"))
    }

    /// [`Self::unknown`], suggesting the nearest of the names that there are.
    pub fn misspelt(
        &self,
        what: &str,
        name: &str,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        if self.lenient {
            return Ok(());
        }
        let candidates: Vec<_> = candidates.into_iter().collect();
        let advice = suggestion(name, &mut candidates.iter().map(AsRef::as_ref));
        Err(self.error(format!("unknown {what} {name:?}{advice}")))
    }

    /// Reports what does not fit the grammar, unless it was written for another grammar.
    pub fn misfit(&self, message: impl std::fmt::Display) -> Result<()> {
        if self.lenient {
            Ok(())
        } else {
            Err(self.error(message))
        }
    }

    /// A copy that lets what it names be missing from the grammar.
    pub fn relaxed(&self) -> Self {
        let value = match &self.value {
            Value::List(items) => Value::List(items.iter().map(Self::relaxed).collect()),
            Value::Table(items) => Value::Table(
                items
                    .iter()
                    .map(|(key, it)| (key.clone(), it.relaxed()))
                    .collect(),
            ),
            plain => plain.clone(),
        };
        Self {
            value,
            file: self.file.clone(),
            line: self.line,
            lenient: true,
        }
    }

    /// A copy of a table, without any other key.
    pub fn with_only(&self, keys: &[&str]) -> Self {
        let mut copy = self.clone();
        if let Value::Table(entries) = &mut copy.value {
            entries.retain(|(key, _)| keys.contains(&key.as_str()));
        }
        copy
    }

    pub fn file(&self) -> &Path {
        Path::new(&*self.file)
    }

    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.file == other.file
    }

    pub fn bool(&self) -> Result<bool> {
        let Value::Bool(value) = self.value else {
            return Err(self.error("expected true or false"));
        };
        Ok(value)
    }

    pub fn integer(&self) -> Result<i64> {
        let Value::Integer(value) = self.value else {
            return Err(self.error("expected an integer"));
        };
        Ok(value)
    }

    pub fn str(&self) -> Result<&str> {
        let Value::String(value) = &self.value else {
            return Err(self.error("expected a string"));
        };
        Ok(value)
    }

    pub fn list(&self) -> Result<&[Node]> {
        let Value::List(value) = &self.value else {
            return Err(self.error("expected a list"));
        };
        Ok(value)
    }

    pub fn table(&self) -> Result<&[(String, Node)]> {
        let Value::Table(value) = &self.value else {
            return Err(self.error("expected a table"));
        };
        Ok(value)
    }

    /// The string, which must be one of `choices`.
    pub fn choice(&self, what: &str, choices: &[&'static str]) -> Result<&'static str> {
        let text = self.str()?;
        let found = choices.iter().find(|choice| **choice == text).copied();
        found.ok_or_else(|| self.error(not_among(what, text, choices)))
    }

    /// A table's value for the key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Table(entries) = &self.value else {
            return None;
        };
        entries
            .iter()
            .find(|(own, _)| own == key)
            .map(|(_, node)| node)
    }

    pub fn require(&self, key: &str) -> Result<&Node> {
        self.table()?;
        self.get(key)
            .ok_or_else(|| self.error(format!("missing key `{key}`")))
    }

    /// Refuses a table with any other key.
    pub fn only_keys(&self, known: &[&str]) -> Result<()> {
        for (key, node) in self.table()? {
            if !known.contains(&key.as_str()) {
                return Err(node.error(not_among("key", key, known)));
            }
        }
        Ok(())
    }
}

/// The entries that name one op, enumerant or set, by a pattern with `*` or in full.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    pub by_pattern: Vec<Arc<Node>>,
    pub by_name: Vec<Arc<Node>>,
}

impl Definitions {
    /// Every value given for a key that adds up, weakest first.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Node> {
        self.by_pattern
            .iter()
            .chain(&self.by_name)
            .filter_map(move |entry| entry.get(key))
    }

    /// The value of a key that may be given once. A name beats a pattern.
    pub fn one(&self, key: &str) -> Result<Option<&Node>> {
        for entries in [&self.by_name, &self.by_pattern] {
            let mut found = entries.iter().filter_map(|entry| entry.get(key));
            match (found.next(), found.next()) {
                // Another grammar may make one op of two.
                (Some(first), Some(second)) if !second.lenient => {
                    return Err(
                        second.error(format!("`{key}` is already given at {}", first.place()))
                    );
                }
                (Some(first), _) => return Ok(Some(first)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Puts the value in place of any that is given for the key. Other ops keep the entry as it was.
    pub fn replace(&mut self, key: &str, value: &Value) {
        let entries = self.by_pattern.iter_mut().chain(&mut self.by_name);
        for entry in entries.filter(|entry| entry.get(key).is_some()) {
            if let Value::Table(table) = &mut Arc::make_mut(entry).value
                && let Some((_, node)) = table.iter_mut().find(|(own, _)| own == key)
            {
                node.value = value.clone();
            }
        }
    }

    /// A key that is true or false.
    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.one(key)?.map_or(Ok(default), Node::bool)
    }
}

/// The root table of every `.toml` file in and under the folder.
pub(crate) fn load(folder: &Path) -> Result<Vec<Node>> {
    let mut roots = Vec::new();
    for path in files::list(folder)? {
        if path.is_dir() && !path.is_symlink() {
            roots.extend(load(&path)?);
        } else if is_definition_file(&path) {
            roots.push(parse(&path.display().to_string(), &files::read(&path)?)?);
        }
    }
    Ok(roots)
}

pub(crate) fn is_definition_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "toml") && !path.ends_with("Cargo.toml")
}

/// The definitions, for a grammar that they were not written for.
pub(crate) fn relaxed(files: &[Node]) -> Vec<Node> {
    files.iter().map(Node::relaxed).collect()
}

pub(crate) fn parse(file: &str, text: &str) -> Result<Node> {
    let root = syntax::parse(file, text)?;
    if let Some(format) = root.get("format")
        && format.integer()? != FORMAT
    {
        return Err(format.error(format!("this generator reads format {FORMAT}")));
    }
    Ok(root)
}
