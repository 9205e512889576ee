//! `cargo codegen size`.

pub(super) mod baseline;
mod compare;
mod compiled;
mod measure;

pub(super) use compare::moved;
pub(super) use measure::{Body, measure};

use super::{
    programs::git,
    report::{self, Format},
    source::{self, FormOption},
};
use crate::{
    checkout::Checkout,
    error::{Error, Result},
    files,
};
use baseline::Baseline;
use std::path::PathBuf;

/// The options that measure something else than the baseline records.
const VARIANTS: [&str; 3] = ["grammar", "form", "no_delegation"];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Compare with the baseline of this revision, not that of the working tree
    #[arg(long, value_name = "GIT_REV")]
    base: Option<String>,
    /// Fail if codegen/size.toml is stale
    #[arg(long, conflicts_with_all = VARIANTS)]
    check: bool,
    /// Write the figures to codegen/size.toml
    #[arg(long, conflicts_with = "check", conflicts_with_all = VARIANTS)]
    save: bool,
    /// Also build a minimal reader in each form, and measure its sections (takes minutes)
    #[arg(long)]
    compiled: bool,
    /// Measure with an overlay, or another grammar
    #[arg(long, value_name = "DIR")]
    grammar: Option<PathBuf>,
    #[command(flatten)]
    form: FormOption,
}

pub(super) fn run(checkout: &Checkout, args: &Args, format: Format) -> Result<()> {
    let path = checkout.root.join(baseline::FILE);
    let saved = match Baseline::read(checkout) {
        // Saving is how a broken baseline, such as one with a merge conflict, is repaired.
        Err(_) if args.save => None,
        saved => saved?,
    };
    let base = match &args.base {
        Some(revision) => Some(baseline_at(checkout, revision)?),
        None => saved.clone(),
    };
    let model = source::model(checkout, args.grammar.as_deref())?;
    let measured = measure(&model, args.form.options(), base.as_ref())?;
    let label = args.base.as_deref().unwrap_or(baseline::FILE);
    let mut data = measured.report(base.as_ref().map(|base| (label, base)));
    if args.compiled {
        data["compiled"] = compiled::measure(checkout, args.grammar.as_deref())?;
    }
    if args.save {
        files::write(&path, measured.figures.text())?;
    }
    report::print(&report::render("size", &data, format)?)?;
    if args.check && saved.as_ref().map(Baseline::text) != Some(measured.figures.text()) {
        let state = if saved.is_some() { "stale" } else { "missing" };
        let message = format!("the baseline is {state}: run `cargo codegen size --save`");
        return Err(Error::in_file(&path, message));
    }
    Ok(())
}

fn baseline_at(checkout: &Checkout, revision: &str) -> Result<Baseline> {
    let object = format!("{revision}:./{}", baseline::FILE);
    let text = git(&checkout.root, &["show", "--end-of-options", &object])?;
    Baseline::parse(&object, &text)
}
