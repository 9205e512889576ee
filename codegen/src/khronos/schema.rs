//! Khronos' JSON, as it is written. `keep_*` tables have the same keys.

use crate::{
    model::{Count, Version},
    names,
};
use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny},
};
use std::collections::BTreeMap;

/// The keys that no field takes. A vendor's file may only have those in its struct's `KEYS`.
pub(super) type Unread = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
#[serde(expecting = "a grammar")]
pub(super) struct Root {
    pub major_version: Option<u8>,
    pub minor_version: Option<u8>,
    pub version: Option<u32>,
    pub revision: Option<u32>,
    pub instructions: Option<Vec<Instruction>>,
    pub operand_kinds: Option<Vec<Kind>>,
    #[serde(flatten)]
    pub unread: Unread,
}

impl Root {
    pub const KEYS: &[&str] = &[
        "instructions",
        "operand_kinds",
        "version",
        "revision",
        "major_version",
        "minor_version",
        "magic_number",
        "instruction_printing_class",
        "copyright",
    ];
}

#[derive(Deserialize)]
#[serde(expecting = "an instruction")]
pub(super) struct Instruction {
    pub opname: Identifier,
    #[serde(deserialize_with = "number")]
    pub opcode: u16,
    #[serde(default)]
    pub class: String,
    #[serde(default)]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub aliases: Vec<Identifier>,
    #[serde(flatten)]
    pub needs: Needs,
    #[serde(flatten)]
    pub unread: Unread,
}

impl Instruction {
    pub const KEYS: &[&str] = &["opname", "opcode", "class", "operands", "aliases"];
}

#[derive(Deserialize)]
#[serde(expecting = "an operand kind")]
pub(super) struct Kind {
    pub kind: Identifier,
    pub category: Option<String>,
    #[serde(default)]
    pub enumerants: Vec<Enumerant>,
    #[serde(flatten)]
    pub unread: Unread,
}

impl Kind {
    pub const KEYS: &[&str] = &["kind", "category", "enumerants", "bases"];
}

#[derive(Deserialize)]
#[serde(expecting = "an enumerant")]
pub(super) struct Enumerant {
    pub enumerant: Word,
    #[serde(deserialize_with = "number")]
    pub value: u32,
    #[serde(default)]
    pub parameters: Vec<Operand>,
    #[serde(default)]
    pub aliases: Vec<Word>,
    #[serde(flatten)]
    pub needs: Needs,
    #[serde(flatten)]
    pub unread: Unread,
}

impl Enumerant {
    pub const KEYS: &[&str] = &["enumerant", "value", "parameters", "aliases"];
}

#[derive(Deserialize)]
#[serde(expecting = "an operand")]
pub(super) struct Operand {
    pub kind: Identifier,
    pub name: Option<String>,
    #[serde(default)]
    pub quantifier: Count,
    #[serde(flatten)]
    pub unread: Unread,
}

impl Operand {
    pub const KEYS: &[&str] = &["kind", "name", "quantifier"];
}

/// What an op or an enumerant requires.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Needs {
    pub version: Option<CoreVersion>,
    pub last_version: Option<CoreVersion>,
    #[serde(default)]
    pub capabilities: Vec<Word>,
    #[serde(default)]
    pub extensions: Vec<Word>,
}

impl Needs {
    pub const KEYS: &[&str] = &[
        "version",
        "lastVersion",
        "capabilities",
        "extensions",
        "provisional",
    ];
}

/// `"1.3"`, or `"None"` for what is in no core version.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct CoreVersion(pub Option<Version>);

impl TryFrom<String> for CoreVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.split_once('.');
        match parts.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok())) {
            None if text != "None" => Err(format!(
                "a version must be like \"1.3\" or \"None\", not {text:?}"
            )),
            version => Ok(Self(version)),
        }
    }
}

/// A name. It goes into Rust source, so it is held to letters, digits and underscores.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Word(pub String);

impl TryFrom<String> for Word {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match names::is_word(&text) {
            true => Ok(Self(text)),
            false => Err(format!("{text:?} is no name of letters, digits and `_`")),
        }
    }
}

/// A [`Word`] that starts with a letter.
#[derive(Deserialize)]
#[serde(try_from = "Word")]
pub(super) struct Identifier(pub String);

impl TryFrom<Word> for Identifier {
    type Error = String;

    fn try_from(Word(text): Word) -> Result<Self, String> {
        match names::is_identifier(&text) {
            true => Ok(Self(text)),
            false => Err(format!("the name {text:?} must start with a letter")),
        }
    }
}

/// A number, or a string of decimal or `0x` digits.
fn number<'de, D: Deserializer<'de>, T: TryFrom<i64>>(deserializer: D) -> Result<T, D::Error> {
    let written = serde_json::Value::deserialize(deserializer)?;
    let number = match written.as_str() {
        None => written.as_i64(),
        Some(text) => match text.strip_prefix("0x") {
            Some(hex) => i64::from_str_radix(hex, 16).ok(),
            None => text.parse().ok(),
        },
    };
    let bits = size_of::<T>() * 8;
    number
        .and_then(|number| T::try_from(number).ok())
        .ok_or_else(|| Error::custom(format!("expected a {bits}-bit number, not {written}")))
}
