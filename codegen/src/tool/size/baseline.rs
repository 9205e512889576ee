//! The committed record of how large the generated code is: one line a figure, so that growth
//! shows in any diff.

use crate::{
    checkout::Checkout,
    definitions::{self, Node},
    error::Result,
    files,
};
use std::{fmt::Write, iter::Sum, ops::Sub};

/// From the root of the checkout.
pub(in crate::tool) const FILE: &str = "codegen/size.toml";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::tool) struct Size {
    pub lines: i64,
    pub bytes: i64,
}

impl Size {
    pub fn of(source: &str) -> Self {
        Self {
            lines: source.lines().count() as i64,
            bytes: source.len() as i64,
        }
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            lines: self.lines.saturating_sub(other.lines),
            bytes: self.bytes.saturating_sub(other.bytes),
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |a, b| Self {
            lines: a.lines.saturating_add(b.lines),
            bytes: a.bytes.saturating_add(b.bytes),
        })
    }
}

pub(in crate::tool) type Table<T> = std::collections::BTreeMap<String, T>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::tool) struct Baseline {
    /// How many ops have each kind of body.
    pub ops: Table<i64>,
    pub artefacts: Table<Size>,
    pub families: Table<Size>,
    /// What is generated for each op alone. It is measured only against a baseline that has it,
    /// and never saved: any change to an emitter would rewrite every line.
    pub op_sizes: Table<Size>,
}

impl Baseline {
    pub fn text(&self) -> String {
        let notice =
            "# The size of the generated code. `cargo codegen size --save` rewrites this file.";
        let mut text = format!("{notice}\n\nformat = 1\n\n[ops]\n");
        for (name, count) in &self.ops {
            _ = writeln!(text, "{name} = {count}");
        }
        for (table, rows) in [("artefacts", &self.artefacts), ("families", &self.families)] {
            _ = writeln!(text, "\n[{table}]");
            for (name, Size { lines, bytes }) in rows {
                _ = writeln!(text, "{name} = {{ lines = {lines}, bytes = {bytes} }}");
            }
        }
        text
    }

    /// That of the working tree, if it has one.
    pub fn read(checkout: &Checkout) -> Result<Option<Self>> {
        let path = checkout.root.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        Self::parse(&path.display().to_string(), &files::read(&path)?).map(Some)
    }

    /// `file` names the text in an error.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        fn table<T>(root: &Node, key: &str, read: fn(&Node) -> Result<T>) -> Result<Table<T>> {
            root.require(key)?
                .table()?
                .iter()
                .map(|(name, node)| Ok((name.clone(), read(node)?)))
                .collect()
        }
        let size = |row: &Node| {
            Ok(Size {
                lines: row.require("lines")?.integer()?,
                bytes: row.require("bytes")?.integer()?,
            })
        };
        let root = definitions::parse(file, text)?;
        Ok(Self {
            ops: table(&root, "ops", Node::integer)?,
            artefacts: table(&root, "artefacts", size)?,
            families: table(&root, "families", size)?,
            op_sizes: match root.get("op_sizes") {
                Some(_) => table(&root, "op_sizes", size)?,
                None => Table::new(),
            },
        })
    }
}
