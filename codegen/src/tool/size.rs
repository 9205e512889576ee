//! `cargo codegen size`.

use super::{
    baseline::{self, Baseline, Size, Table},
    report::{self, Format},
    slice::Slicer,
};
use crate::{
    checkout::Checkout,
    definitions::Node,
    emit::{self, Artefact, Options},
    error::{Error, Result},
    files, khronos,
    model::{Model, Op},
    names,
};
use serde_json::{Value, json};
use std::{
    cmp::Reverse,
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::Command,
};

const DESERIALIZERS: &str = "deserializers";
/// What reading and writing modules needs.
const CODEC: [&str; 4] = ["opcodes", "enums", "tables", DESERIALIZERS];
const MOVERS: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Compare with the baseline of this revision, not that of the working tree
    #[arg(long, value_name = "GIT_REV")]
    base: Option<String>,
    /// Fail if codegen/size.toml is stale
    #[arg(long)]
    check: bool,
    /// Write the figures to codegen/size.toml
    #[arg(long, conflicts_with = "check")]
    save: bool,
    /// Measure another grammar
    #[arg(long, value_name = "DIR", conflicts_with_all = ["check", "save"])]
    grammar: Option<PathBuf>,
    /// Measure the form in which each attribute-free op has a body of its own
    #[arg(long, conflicts_with_all = ["check", "save"])]
    no_delegation: bool,
}

/// Where an op's deserializer comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Body {
    Delegated,
    Specialised,
    HandWritten,
}

impl Body {
    pub fn of(op: &Op, no_delegation: bool) -> Self {
        match op.autogen_serialization {
            false => Self::HandWritten,
            true if op.is_attribute_free() && !no_delegation => Self::Delegated,
            true => Self::Specialised,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Delegated => "delegated",
            Self::Specialised => "specialised",
            Self::HandWritten => "hand_written",
        }
    }
}

pub(super) struct Measured {
    pub figures: Baseline,
    family_ops: Table<usize>,
    /// The deserializers and their dispatch tables.
    delegated: Size,
    expanded: Size,
}

pub(super) fn run(checkout: &Checkout, args: &Args, format: Format) -> Result<()> {
    let path = checkout.root.join(baseline::FILE);
    let saved = match read_baseline(checkout) {
        // Saving is how a broken baseline, such as one with a merge conflict, is repaired.
        Err(_) if args.save => None,
        saved => saved?,
    };
    let base = match &args.base {
        Some(revision) => Some(baseline_at(checkout, revision)?),
        None => saved.clone(),
    };
    let grammar = args.grammar.as_deref().map(khronos::locate).transpose()?;
    let (folder, definitions) = checkout.sources(grammar.as_deref())?;
    let measured = measure(
        checkout,
        &folder,
        &definitions,
        Options {
            no_delegation: args.no_delegation,
        },
    )?;
    if args.save {
        files::write(&path, measured.figures.text())?;
    }
    let label = args.base.as_deref().unwrap_or(baseline::FILE);
    report::print(&report::render(
        "size",
        &measured.report(base.as_ref().map(|base| (label, base))),
        format,
    )?)?;
    if args.check && saved.as_ref() != Some(&measured.figures) {
        let state = if saved.is_some() { "stale" } else { "missing" };
        return Err(Error::in_file(
            &path,
            format!("the baseline is {state}: run `cargo codegen size --save`"),
        ));
    }
    Ok(())
}

pub(super) fn read_baseline(checkout: &Checkout) -> Result<Option<Baseline>> {
    let path = checkout.root.join(baseline::FILE);
    path.exists()
        .then(|| Baseline::parse(&path.display().to_string(), &files::read(&path)?))
        .transpose()
}

fn baseline_at(checkout: &Checkout, revision: &str) -> Result<Baseline> {
    let object = format!("{revision}:./{}", baseline::FILE);
    Baseline::parse(
        &object,
        &git(&checkout.root, &["show", "--end-of-options", &object])?,
    )
}

/// What git prints when run in the folder.
pub(super) fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let fail = |message: &str| Error::new(format!("git {}", args.join(" ")), message.trim());
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(args)
        .output()
        .map_err(|it| fail(&it.to_string()))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(fail(&String::from_utf8_lossy(&output.stderr))),
    }
}

/// Runs every emitter, so it also shows that the grammar generates.
pub(super) fn measure(
    checkout: &Checkout,
    folder: &Path,
    files: &[Node],
    options: Options,
) -> Result<Measured> {
    let model = checkout.checked(folder, files)?;
    let artefacts = emit::all(&model, &options, |_| true)?;
    let form = |no_delegation| -> Result<Size> {
        let found = emit::some(&model, &Options { no_delegation }, |emitter| {
            emitter.name == DESERIALIZERS
        })?;
        Ok(found
            .iter()
            .map(|artefact| Size::of(&artefact.source))
            .sum())
    };
    let count = |body| {
        model
            .ops()
            .filter(|op| Body::of(op, options.no_delegation) == body)
            .count() as i64
    };
    let mut figures = Baseline {
        ops: [Body::Delegated, Body::Specialised, Body::HandWritten]
            .map(|it| (it.name().into(), count(it)))
            .into(),
        artefacts: artefacts
            .iter()
            .map(|it| (it.name.to_owned(), Size::of(&it.source)))
            .collect(),
        families: Table::new(),
    };

    let slicer = Slicer::new(folder, files, options)?;
    let mut families = Table::<Vec<&Op>>::new();
    for op in slicer.model.ops() {
        families
            .entry(family(&slicer.model, op))
            .or_default()
            .push(op);
    }
    let depends_on_ops = |name: &str| {
        artefacts
            .iter()
            .any(|it| it.name == name && it.source != slicer.bare_source(name))
    };
    let growth = |artefact: &Artefact| {
        Size::of(&artefact.source) - Size::of(slicer.bare_source(artefact.name))
    };
    for (name, ops) in &families {
        figures.families.insert(
            name.clone(),
            slicer.emit(ops, depends_on_ops)?.iter().map(growth).sum(),
        );
    }
    let family_ops = families
        .into_iter()
        .map(|(name, ops)| (name, ops.len()))
        .collect();
    Ok(Measured {
        figures,
        family_ops,
        delegated: form(false)?,
        expanded: form(true)?,
    })
}

/// A core op's class, or an extended op's set.
fn family(model: &Model, op: &Op) -> String {
    match (op.set, names::snake(&op.class)) {
        (0, class) if class.is_empty() || class == "exclude" => "unclassified".into(),
        (0, class) => class,
        (set, _) => format!("ext_{}", model.sets[set].module),
    }
}

impl Measured {
    /// `base` is a baseline and what to call it.
    pub fn report(&self, base: Option<(&str, &Baseline)>) -> Value {
        let (now, before) = (&self.figures, base.map_or(&self.figures, |(_, base)| base));
        let artefacts = rows(&now.artefacts, &before.artefacts);
        let mut families = rows(&now.families, &before.families);
        for row in &mut families {
            row["ops"] = row["name"]
                .as_str()
                .and_then(|name| self.family_ops.get(name))
                .map_or(0, |it| *it)
                .into();
        }
        let mut movers = Vec::new();
        for (kind, rows) in [("artefact", &artefacts), ("family", &families)] {
            for row in rows
                .iter()
                .filter(|row| row["lines_change"] != 0 || row["bytes_change"] != 0)
            {
                let mut row = row.clone();
                row["kind"] = kind.into();
                movers.push(row);
            }
        }
        movers.sort_by_key(|row| {
            Reverse(
                ["lines_change", "bytes_change"].map(|it| row[it].as_i64().map(i64::unsigned_abs)),
            )
        });
        movers.truncate(MOVERS);

        let sum = |name: &str, is_part: fn(&str) -> bool| {
            let of = |figures: &Baseline| {
                figures
                    .artefacts
                    .iter()
                    .filter(|(it, _)| is_part(it))
                    .map(|(_, it)| *it)
                    .sum()
            };
            row(name, of(now), of(before))
        };
        let op_count: i64 = now.ops.values().sum();
        let tenths =
            |part: i64, whole: i64| (part as f64 * 10.0 / whole.max(1) as f64).round() / 10.0;
        let saved = self.expanded - self.delegated;
        json!({
            "base": base.map(|(label, _)| label),
            "artefacts": artefacts,
            "codec": sum("codec, tables and enums", |name| CODEC.contains(&name)),
            "total": sum("total", |_| true),
            "families": families,
            "movers": movers,
            "ops": now.ops,
            "op_count": op_count,
            "delegation": {
                "lines": self.delegated.lines,
                "bytes": self.delegated.bytes,
                "expanded_lines": self.expanded.lines,
                "expanded_bytes": self.expanded.bytes,
                "lines_saved_percent": tenths(saved.lines * 100, self.expanded.lines),
                "bytes_saved_percent": tenths(saved.bytes * 100, self.expanded.bytes),
                "lines_per_op": tenths(self.delegated.lines, op_count),
            },
        })
    }
}

/// A row for every name in either table, the largest first.
fn rows(now: &Table<Size>, before: &Table<Size>) -> Vec<Value> {
    let size = |table: &Table<Size>, name: &str| table.get(name).copied().unwrap_or_default();
    let mut names: Vec<_> = now
        .keys()
        .chain(before.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    names.sort_by_key(|name| Reverse(size(now, name).lines));
    names
        .into_iter()
        .map(|name| row(name, size(now, name), size(before, name)))
        .collect()
}

fn row(name: &str, now: Size, before: Size) -> Value {
    let change = now - before;
    json!({ "name": name, "lines": now.lines, "bytes": now.bytes, "lines_change": change.lines, "bytes_change": change.bytes })
}
