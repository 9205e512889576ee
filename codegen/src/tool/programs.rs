//! Runs git and cargo.

use crate::error::{Error, Result};
use std::{env, path::Path, process::Command};

/// What git prints when run in the folder.
pub(super) fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let name = format!("git {}", args.join(" "));
    output(Command::new("git").arg("-C").arg(folder).args(args), &name)
}

/// The cargo that started this program, if one did.
pub(super) fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// What the command prints if it succeeds. `name` is what an error calls it.
pub(super) fn output(command: &mut Command, name: &str) -> Result<String> {
    let output = command.output().map_err(|error| Error::new(name, error))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> = message.lines().map(str::trim).collect();
        return Err(Error::new(name, lines.join(" ")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
