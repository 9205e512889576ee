//! TOML text, to nodes that know their line and from strings.

use super::{Node, Value};
use crate::error::{Error, Result};
use serde::{
    Deserialize, Deserializer,
    de::{
        self, MapAccess, SeqAccess,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};
use std::{collections::BTreeMap, fmt, sync::Arc};
use toml::Spanned;

/// The root table. `file` names the text in errors.
pub(super) fn parse(file: &str, text: &str) -> Result<Node> {
    let source = Source {
        file: file.into(),
        line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
    };
    let root = toml::from_str(text).map_err(|error| {
        let line = source.line(error.span().map_or(0, |span| span.start));
        Error::new(format!("{file}:{line}"), error.message())
    })?;
    Ok(source.node(root))
}

/// The text as a TOML string. That is a JSON string, but for one more control character.
pub(crate) fn quoted(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\u{7f}', "\\u007f")
}

struct Source {
    file: Arc<str>,
    line_ends: Vec<usize>,
}

impl Source {
    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn node(&self, parsed: Spanned<Parsed>) -> Node {
        let line = self.line(parsed.span().start);
        let value = match parsed.into_inner() {
            Parsed::Plain(value) => value,
            Parsed::List(items) => Value::List(items.into_iter().map(|it| self.node(it)).collect()),
            Parsed::Table(table) => {
                let entries = table.into_iter().map(|(key, it)| (key, self.node(it)));
                Value::Table(entries.collect())
            }
        };
        Node {
            value,
            file: self.file.clone(),
            line,
            lenient: false,
        }
    }
}

/// A value whose parts know their offset in the text. `#[serde(untagged)]` would lose those.
enum Parsed {
    Plain(Value),
    List(Vec<Spanned<Parsed>>),
    Table(BTreeMap<String, Spanned<Parsed>>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Parsed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false, an integer, a string, a list or a table")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Parsed, E> {
        Ok(Parsed::Plain(Value::Bool(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Parsed, E> {
        Ok(Parsed::Plain(Value::Integer(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Parsed, E> {
        Ok(Parsed::Plain(Value::String(value.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Parsed, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Parsed, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(entries)).map(Parsed::Table)
    }
}
