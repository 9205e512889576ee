//! The unified diff of the generated code.

use super::history::Code;
use crate::{
    error::{Error, Result, inert},
    files,
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, fs, path::Path, process::Command};

const SIDES: [&str; 2] = ["a", "b"];

/// The shortest file comes first, so that a cut after `limit` lines leaves the most files whole.
pub(super) fn between(scratch: &Path, code: [&Code; 2], limit: usize) -> Result<Value> {
    let names: BTreeSet<_> = code.into_iter().flat_map(Code::keys).collect();
    let mut patches = Vec::new();
    for name in names {
        let sources = code.map(|code| code.get(name).map_or("", String::as_str));
        if sources[0] != sources[1] {
            patches.push(of_file(scratch, name, sources)?);
        }
    }
    patches.sort_by_key(String::len);
    let lines: Vec<_> = patches.iter().flat_map(|patch| patch.lines()).collect();
    let shown = &lines[..limit.min(lines.len())];
    let text: String = shown.iter().map(|line| inert(line) + "\n").collect();
    // A Markdown fence must be longer than any run of backticks in it.
    let longest_run = text.split(|letter| letter != '`').map(str::len).max();
    Ok(json!({
        "lines": lines.len(),
        "shown_lines": shown.len(),
        "fence": "`".repeat(longest_run.unwrap_or(0).max(2) + 1),
        "text": text,
    }))
}

fn of_file(scratch: &Path, name: &str, sources: [&str; 2]) -> Result<String> {
    let mut git = Command::new("git");
    git.current_dir(scratch);
    git.args([
        "diff",
        "--no-index",
        "--no-prefix",
        "--no-color",
        "--no-ext-diff",
        "--",
    ]);
    for (side, source) in SIDES.into_iter().zip(sources) {
        let folder = scratch.join(side);
        fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, error))?;
        files::write(&folder.join(format!("{name}.rs")), source)?;
        git.arg(format!("{side}/{name}.rs"));
    }
    // Its status is 1 both for a difference and for some errors.
    let output = git
        .output()
        .map_err(|error| Error::new("git diff", error))?;
    match String::from_utf8_lossy(&output.stdout).split_once("\n--- ") {
        Some((_, patch)) => Ok(format!("--- {patch}")),
        None => Err(Error::new(
            "git diff",
            String::from_utf8_lossy(&output.stderr).trim(),
        )),
    }
}
