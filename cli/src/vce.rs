//! `spirv-ops vce`, and the flags that describe a target.

use crate::{flags, io, read::ReadArgs};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use spirv_ops::{
    analysis::{Deduction, Environment, Need, Requirements, Target, Vce},
    spec::{Capability, Version, nearest_name},
};
use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

/// Show the version, capabilities and extensions that a module declares, and those that it needs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  spirv-ops vce shader.spv\n  \
    spirv-ops vce --max-version 1.3 --json shader.spv")]
pub struct Args {
    /// A binary module
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Allow only what this environment takes
    #[arg(long, value_name = "ENV", value_parser = flags::environment())]
    target_env: Option<Environment>,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetArgs {
    /// Keep every capability and extension that is declared, used or not
    #[arg(long)]
    keep_declared: bool,
    /// The highest version, such as 1.3; a later module is lowered to it
    #[arg(long, value_name = "X.Y", value_parser = version)]
    max_version: Option<Version>,
    /// Use the lowest version possible, even below the module's own
    #[arg(long)]
    lowest_version: bool,
    /// Allow only these capabilities, and those that they imply [default: all]
    #[arg(long, value_name = "A,B", value_parser = capabilities)]
    capabilities: Option<Vec<BTreeSet<Capability>>>,
    /// Allow only these extensions; '' allows none [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    extensions: Option<Vec<String>>,
}

impl TargetArgs {
    pub fn target(&self, environment: Option<Environment>) -> Target {
        let mut target = Target::from(environment.unwrap_or_default())
            .lowest_version(self.lowest_version)
            .keep_declared(self.keep_declared);
        if let Some(version) = self.max_version {
            target = target.max_version(version);
        }
        if let Some(lists) = &self.capabilities {
            target = target.capabilities(lists.iter().flatten().copied());
        }
        if let Some(names) = &self.extensions {
            target = target.extensions(names.iter().map(|name| name.trim()));
        }
        target
    }
}

fn version(text: &str) -> Result<Version, String> {
    let mut known = (0..=Version::NEWEST.minor).map(|minor| Version::new(1, minor));
    known
        .find(|version| version.to_string() == text)
        .ok_or(format!("expected 1.0 to {}", Version::NEWEST))
}

fn capabilities(list: &str) -> Result<BTreeSet<Capability>, String> {
    let parse = |name: &str| {
        Capability::from_name(name).ok_or_else(|| {
            let near = nearest_name(name).filter(|near| Capability::from_name(near).is_some());
            let hint = near
                .map(|near| format!("; did you mean {near}?"))
                .unwrap_or_default();
            format!("unknown capability {name:?}{hint}")
        })
    };
    list.split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(parse)
        .collect()
}

/// A capability or an extension that is declared, needed or both.
struct Row<'m> {
    name: String,
    status: &'static str,
    cause: Option<Need<'m>>,
}

impl<'m> Row<'m> {
    fn new(name: String, is_declared: bool, is_needed: bool, cause: Option<Need<'m>>) -> Self {
        let status = match (is_declared, is_needed, cause) {
            (false, ..) => "missing",
            (true, false, _) => "unused",
            (true, true, None) => "kept",
            (true, true, Some(_)) => "needed",
        };
        Self {
            name,
            status,
            cause,
        }
    }

    fn json(&self) -> Value {
        json!({ "name": self.name, "status": self.status, "cause": cause_json(self.cause) })
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let module = args.read.module(&args.input)?;
    let deduction = Requirements::new(&module)
        .deduce(&args.target.target(args.target_env))
        .with_context(|| io::label(&args.input))?;
    let declared = module.vce();
    let needed = deduction.vce();
    let [capabilities, extensions] = rows(&declared, &deduction);
    if args.json {
        let report = json!({
            "declared": vce_json(&declared),
            "needed": vce_json(needed),
            "version_cause": cause_json(deduction.version_cause()),
            "capabilities": capabilities.iter().map(Row::json).collect::<Value>(),
            "extensions": extensions.iter().map(Row::json).collect::<Value>(),
        });
        io::print(format!("{report:#}\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let status = if needed.version() > declared.version() {
        "missing"
    } else {
        "needed"
    };
    let version = Row {
        name: needed.version().to_string(),
        status,
        cause: deduction.version_cause(),
    };
    let groups = [
        ("version", vec![version]),
        ("capability", capabilities),
        ("extension", extensions),
    ];
    let all = || {
        groups
            .iter()
            .flat_map(|(what, rows)| rows.iter().map(move |row| (what, row)))
    };
    let width = all()
        .filter(|(_, row)| row.cause.is_some())
        .map(|(_, row)| row.name.len())
        .max()
        .unwrap_or(0);
    let mut text = format!("declared: {declared}\nneeded:   {needed}\n\n");
    for (what, row) in all().filter(|(what, row)| **what != "version" || row.cause.is_some()) {
        let cause = row
            .cause
            .map(|need| format!("{}: {}", need.subject(), need.op()))
            .unwrap_or_default();
        text += &io::inert(
            format!("{:7}  {what:10}  {:width$}  {cause}", row.status, row.name).trim_end(),
        );
        text.push('\n');
    }
    io::print(text)?;
    Ok(ExitCode::SUCCESS)
}

fn rows<'m>(declared: &Vce, deduction: &Deduction<'m>) -> [Vec<Row<'m>>; 2] {
    let needed = deduction.vce();
    let capabilities: BTreeSet<_> = declared
        .capabilities()
        .chain(needed.capabilities())
        .collect();
    let extensions: BTreeSet<_> = declared.extensions().chain(needed.extensions()).collect();
    let capability = |it: Capability| {
        Row::new(
            it.to_string(),
            declared.enables(it),
            needed.has_capability(it),
            deduction.capability_cause(it),
        )
    };
    let extension = |it: &str| {
        Row::new(
            it.to_owned(),
            declared.has_extension(it),
            needed.has_extension(it),
            deduction.extension_cause(it),
        )
    };
    [
        capabilities.into_iter().map(capability).collect(),
        extensions.into_iter().map(extension).collect(),
    ]
}

fn vce_json(vce: &Vce) -> Value {
    json!({
        "version": vce.version().to_string(),
        "capabilities": vce.capabilities().map(|it| it.to_string()).collect::<Value>(),
        "extensions": vce.extensions().collect::<Value>(),
    })
}

fn cause_json(cause: Option<Need>) -> Value {
    cause.map_or(
        Value::Null,
        |need| json!({ "need": need.to_string(), "op": need.op().to_string() }),
    )
}
