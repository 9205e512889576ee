//! `cargo codegen emit`.

use super::source::Source;
use crate::{
    checkout::Checkout,
    emit,
    error::{Error, Result},
};
use serde_json::{Value, json};
use std::{fs, path::PathBuf};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(library: &Checkout, args: &Args) -> Result<Value> {
    let model = args.source.grammar.model(library)?;
    let options = args.source.form.options();
    let artefacts = emit::run(&model, &options, &|_| true)?;
    fs::create_dir_all(&args.out).map_err(|error| Error::in_file(&args.out, error))?;
    let mut files = Vec::new();
    for artefact in &artefacts {
        artefact.write(&args.out)?;
        files.push(json!({
            "name": artefact.file_name(),
            "lines": artefact.source.lines().count(),
            "bytes": artefact.source.len(),
        }));
    }
    Ok(json!({ "out": args.out.display().to_string(), "files": files }))
}
