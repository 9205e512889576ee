//! One object of the grammar, from JSON or from a `keep_*` table, and the values that it holds.

use crate::{
    definitions::{Node, Value},
    error::{Error, Result},
    model::{Needs, Version},
    names,
};
use std::fmt::Display;

/// Where an entry is from, which decides what it means if its name or number is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Older grammars spell an alias as a repeated number.
    Grammar,
    /// It stands in for what the grammar lacks, so it gives way.
    Kept,
    /// It only adds.
    Overlay,
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub node: &'a Node,
    pub origin: Origin,
    /// What leads to it, as errors start: `OpLoad: Pointer: `.
    path: String,
}

impl<'a> Entry<'a> {
    pub fn new(node: &'a Node, origin: Origin) -> Self {
        Self {
            node,
            origin,
            path: String::new(),
        }
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.node.error(format!("{}{message}", self.path))
    }

    /// The key's value, if it is a string.
    pub fn text(&self, key: &str) -> Option<&'a str> {
        match &self.node.get(key)?.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    fn list(&self, key: &str) -> Result<&'a [Node]> {
        match self.node.get(key).map(|node| &node.value) {
            None => Ok(&[]),
            Some(Value::List(items)) => Ok(items),
            Some(_) => Err(self.error(format!("`{key}` must be a list"))),
        }
    }

    pub fn children(&self, key: &str, named_by: &str) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        for (index, node) in self.list(key)?.iter().enumerate() {
            let mut child = Self::new(node, self.origin);
            child.path = match child.text(named_by) {
                Some(name) => format!("{}{name}: ", self.path),
                None => format!("{}{key}[{index}]: ", self.path),
            };
            children.push(child);
        }
        Ok(children)
    }

    fn wrong(&self, key: &str, found: Option<&Node>, expected: &str) -> Error {
        let found = found.map_or("missing".into(), Node::spelling);
        self.error(format!("`{key}` must be {expected}, not {found}"))
    }

    /// Names go into Rust source, so they are held to letters, digits and underscores.
    fn checked(&self, key: &str, node: Option<&Node>, is_valid: IsValid) -> Result<String> {
        match node.map(|node| &node.value) {
            Some(Value::String(name)) if is_valid(name) => Ok(name.clone()),
            _ => Err(self.wrong(key, node, "a name of letters, digits and `_`")),
        }
    }

    pub fn word(&self, key: &str, is_valid: IsValid) -> Result<String> {
        self.checked(key, self.node.get(key), is_valid)
    }

    pub fn identifier(&self, key: &str) -> Result<String> {
        self.word(key, names::is_identifier)
    }

    pub fn words(&self, key: &str, is_valid: IsValid) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for node in self.list(key)? {
            words.push(self.checked(key, Some(node), is_valid)?);
        }
        Ok(words)
    }

    /// A number, or a string of decimal or `0x` digits.
    pub fn number<T: TryFrom<i64>>(&self, key: &str) -> Result<T> {
        let node = self.node.get(key);
        let number = match node.map(|node| &node.value) {
            Some(Value::Integer(number)) => Some(*number),
            Some(Value::String(text)) => match text.strip_prefix("0x") {
                Some(hex) => i64::from_str_radix(hex, 16).ok(),
                None => text.parse().ok(),
            },
            _ => None,
        };
        let bits = size_of::<T>() * 8;
        number
            .and_then(|number| T::try_from(number).ok())
            .ok_or_else(|| self.wrong(key, node, &format!("a {bits}-bit number")))
    }

    fn version(&self, key: &str) -> Result<Option<Version>> {
        let node = self.node.get(key);
        if node.is_none() || self.text(key) == Some("None") {
            return Ok(None);
        }
        let parts = self.text(key).and_then(|text| text.split_once('.'));
        match parts.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok())) {
            None => Err(self.wrong(key, node, "like \"1.3\" or \"None\"")),
            version => Ok(version),
        }
    }

    pub fn needs(&self) -> Result<Needs> {
        let extensions = self.words("extensions", names::is_word)?;
        let is_in_every_version = self.node.get("version").is_none() && extensions.is_empty();
        Ok(Needs {
            version: if is_in_every_version {
                Some((1, 0))
            } else {
                self.version("version")?
            },
            last_version: self.version("lastVersion")?,
            capabilities: self.words("capabilities", names::is_word)?,
            extensions,
            fallbacks: Vec::new(),
        })
    }
}

type IsValid = fn(&str) -> bool;
