//! The data of the size report: what was measured, beside a baseline.

use super::{
    baseline::{Baseline, Size, Table},
    measure::{DESERIALIZERS, Measured},
};
use crate::{emit::Form, tool::source::meaning};
use serde_json::{Value, json};
use std::{cmp::Reverse, collections::BTreeSet};

/// What reading and writing modules needs.
const CODEC: [&str; 6] = [
    "vocabulary",
    "opcodes",
    "enums",
    "floats",
    "tables",
    DESERIALIZERS,
];
const MOVERS: usize = 10;

struct Row<'a> {
    name: &'a str,
    now: Size,
    change: Size,
}

impl Row<'_> {
    fn has_moved(&self) -> bool {
        self.change != Size::default()
    }

    fn movement(&self) -> Reverse<[u64; 2]> {
        Reverse([self.change.lines, self.change.bytes].map(i64::unsigned_abs))
    }

    fn json(&self) -> Value {
        json!({
            "name": self.name,
            "lines": self.now.lines,
            "bytes": self.now.bytes,
            "lines_change": self.change.lines,
            "bytes_change": self.change.bytes,
        })
    }

    fn json_with(&self, key: &str, value: impl Into<Value>) -> Value {
        let mut row = self.json();
        row[key] = value.into();
        row
    }
}

/// A row for every name in either table, the largest first.
fn rows<'a>(now: &'a Table<Size>, before: &'a Table<Size>) -> Vec<Row<'a>> {
    let size = |table: &Table<Size>, name: &str| table.get(name).copied().unwrap_or_default();
    let names: BTreeSet<_> = now.keys().chain(before.keys()).collect();
    let row = |name: &'a String| Row {
        name,
        now: size(now, name),
        change: size(now, name) - size(before, name),
    };
    let mut rows: Vec<_> = names.into_iter().map(row).collect();
    rows.sort_by_key(|row| Reverse(row.now.lines));
    rows
}

fn sum(name: &str, rows: &[Row], is_part: fn(&str) -> bool) -> Value {
    let parts = || rows.iter().filter(|row| is_part(row.name));
    let row = Row {
        name,
        now: parts().map(|row| row.now).sum(),
        change: parts().map(|row| row.change).sum(),
    };
    row.json()
}

/// The rows that have moved, and then the total.
pub(in crate::tool) fn moved(now: &Table<Size>, before: &Table<Size>) -> Vec<Value> {
    let all = rows(now, before);
    let mut moved: Vec<_> = all.iter().filter(|row| row.has_moved()).collect();
    moved.sort_by_key(|row| row.movement());
    let total = (!moved.is_empty()).then(|| sum("total", &all, |_| true));
    moved.into_iter().map(Row::json).chain(total).collect()
}

fn movers(artefacts: &[Row], families: &[Row]) -> Vec<Value> {
    let mut all: Vec<_> = artefacts.iter().map(|row| ("artefact", row)).collect();
    all.extend(families.iter().map(|row| ("family", row)));
    all.retain(|(_, row)| row.has_moved());
    all.sort_by_key(|(_, row)| row.movement());
    all.truncate(MOVERS);
    let json = |(kind, row): (&str, &Row)| row.json_with("kind", kind);
    all.into_iter().map(json).collect()
}

fn moved_ops(now: &Table<Size>, before: &Table<Size>) -> Vec<Value> {
    let mut rows = rows(now, before);
    rows.retain(Row::has_moved);
    rows.sort_by_key(Row::movement);
    let change = |name: &str| match (before.contains_key(name), now.contains_key(name)) {
        (false, _) => "added",
        (_, false) => "removed",
        _ => "changed",
    };
    let json = |row: &Row| row.json_with("change", change(row.name));
    rows.iter().map(json).collect()
}

/// Rounded to a tenth.
fn ratio(part: i64, whole: i64) -> f64 {
    (part as f64 * 10.0 / whole.max(1) as f64).round() / 10.0
}

impl Measured {
    /// `base` is what to call a baseline, and that baseline.
    pub fn report(&self, base: Option<(&str, &Baseline)>) -> Value {
        let now = &self.figures;
        let before = base.map_or(now, |(_, base)| base);
        let artefacts = rows(&now.artefacts, &before.artefacts);
        let families = rows(&now.families, &before.families);
        let with_count = |row: &Row| {
            let count = self.family_ops.get(row.name).copied();
            row.json_with("ops", count.unwrap_or(0))
        };
        let has_ops = !before.op_sizes.is_empty();
        let op_count = now.ops.values().sum();
        json!({
            "base": base.map(|(label, _)| label),
            "artefacts": artefacts.iter().map(Row::json).collect::<Vec<_>>(),
            "codec": sum("codec, tables and enums", &artefacts, |name| CODEC.contains(&name)),
            "total": sum("total", &artefacts, |_| true),
            "families": families.iter().map(with_count).collect::<Vec<_>>(),
            "movers": movers(&artefacts, &families),
            "moved_ops": has_ops.then(|| moved_ops(&now.op_sizes, &before.op_sizes)),
            "ops": now.ops,
            "op_count": op_count,
            "forms": self.form_rows(),
            "delegation": self.delegation(op_count),
            "compiled": null,
        })
    }

    fn form_rows(&self) -> Vec<Value> {
        let row = |(form, size): (Form, Size)| {
            json!({
                "name": form.name(),
                "meaning": meaning(form),
                "lines": size.lines,
                "bytes": size.bytes,
            })
        };
        Form::ALL.into_iter().zip(self.forms).map(row).collect()
    }

    fn delegation(&self, op_count: i64) -> Value {
        let [delegated, shared, expanded] = self.forms;
        let saved = |own: i64, other: i64| ratio((other - own) * 100, other);
        json!({
            "lines": delegated.lines,
            "bytes": delegated.bytes,
            "shared_lines": shared.lines,
            "shared_bytes": shared.bytes,
            "expanded_lines": expanded.lines,
            "expanded_bytes": expanded.bytes,
            "lines_saved_percent": saved(delegated.lines, expanded.lines),
            "bytes_saved_percent": saved(delegated.bytes, expanded.bytes),
            "lines_saved_over_shared_percent": saved(delegated.lines, shared.lines),
            "bytes_saved_over_shared_percent": saved(delegated.bytes, shared.bytes),
            "lines_per_op": ratio(delegated.lines, op_count),
        })
    }
}
