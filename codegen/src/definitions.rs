//! The op definition files, and the nodes that they and the JSON are read into.
//!
//! Nothing here knows what a key means; `resolve` and the emitters do.

use crate::{
    error::{Error, Result},
    files,
    spelling::suggestion,
};
use std::{path::Path, sync::Arc};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// The newest version of the definition format. A file without a `format` key is version 1.
const FORMAT: i64 = 1;

/// A TOML or JSON value and where it was written.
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
    /// From TOML, sorted by key.
    Table(Vec<(String, Node)>),
    /// JSON that no key takes, such as a fraction, as it was written.
    Other(String),
}

impl Node {
    pub fn new(file: Arc<str>, line: usize, value: Value) -> Self {
        Self {
            value,
            file,
            line,
            lenient: false,
        }
    }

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

    pub fn is_from(&self, file: &Path) -> bool {
        Path::new(&*self.file) == file
    }

    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.file == other.file
    }

    /// The value, as an error quotes it.
    pub fn spelling(&self) -> String {
        match &self.value {
            Value::Bool(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::String(value) => format!("{value:?}"),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
            Value::Other(text) => text.clone(),
        }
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
        found.ok_or_else(|| self.not_among(what, text, choices))
    }

    fn not_among(&self, what: &str, text: &str, choices: &[&str]) -> Error {
        let mut advice = suggestion(text, &mut choices.iter().copied());
        if advice.is_empty() {
            advice = format!("; expected one of {}", choices.join(", "));
        }
        self.error(format!("unknown {what} {text:?}{advice}"))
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
                return Err(node.not_among("key", key, known));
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
    let source = Source {
        file: file.into(),
        line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
    };
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        source.node(at, Value::Bool(false)).error(error.message())
    })?;
    let root = source.node(0, source.table(table.get_ref())?);
    if let Some(format) = root.get("format")
        && format.integer()? != FORMAT
    {
        return Err(format.error(format!("this generator reads format {FORMAT}")));
    }
    Ok(root)
}

struct Source {
    file: Arc<str>,
    line_ends: Vec<usize>,
}

impl Source {
    fn node(&self, at: usize, value: Value) -> Node {
        let line = self.line_ends.partition_point(|&end| end < at) + 1;
        Node::new(self.file.clone(), line, value)
    }

    fn table(&self, table: &DeTable) -> Result<Value> {
        let entries = table
            .iter()
            .map(|(key, value)| Ok((key.get_ref().to_string(), self.convert(value)?)));
        Ok(Value::Table(entries.collect::<Result<_>>()?))
    }

    fn convert(&self, spanned: &Spanned<DeValue>) -> Result<Node> {
        let at = spanned.span().start;
        let refuse = |message| self.node(at, Value::Bool(false)).error(message);
        let value = match spanned.get_ref() {
            DeValue::Boolean(value) => Value::Bool(*value),
            DeValue::String(value) => Value::String(value.to_string()),
            DeValue::Integer(value) => Value::Integer(
                i64::from_str_radix(value.as_str(), value.radix())
                    .map_err(|_| refuse("the integer is too large"))?,
            ),
            DeValue::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.convert(item))
                    .collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => self.table(table)?,
            DeValue::Float(_) | DeValue::Datetime(_) => {
                return Err(refuse("no key takes a fraction or a date"));
            }
        };
        Ok(self.node(at, value))
    }
}
