//! `spirv-ops install-links`.

use super::TOOLS;
use crate::io;
use anyhow::{Context, Result, ensure};
use same_file::is_same_file;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

// Windows lets few users make symbolic links.
#[cfg(not(unix))]
use std::fs::hard_link as link;
#[cfg(unix)]
use std::os::unix::fs::symlink as link;

/// Link the names spirv-val, spirv-opt, spirv-link, spirv-as, spirv-dis and spirv-cfg to this command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  spirv-ops install-links ~/.local/bin")]
pub struct Args {
    /// The folder for the links; put it before that of SPIRV-Tools in PATH
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let program = env::current_exe().context("cannot find this command's file")?;
    let mut missing = Vec::new();
    for tool in &TOOLS {
        let path = args.folder.join(tool.name);
        let path = path.with_extension(env::consts::EXE_EXTENSION);
        if is_same_file(&path, &program).unwrap_or(false) {
            continue;
        }
        ensure!(
            path.symlink_metadata().is_err() || links_to_spirv_ops(&path),
            "{} is no link to spirv-ops, so no link was made; remove it, or name another folder",
            io::label(&path)
        );
        missing.push(path);
    }
    let folder = io::label(&args.folder);
    fs::create_dir_all(&args.folder).with_context(|| format!("cannot make {folder}"))?;
    for path in missing {
        if links_to_spirv_ops(&path) {
            fs::remove_file(&path).with_context(|| io::cannot_write(&path))?;
        }
        link(&program, &path).with_context(|| io::cannot_write(&path))?;
    }
    let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
    io::print(format!("{folder} has links for {}\n", names.join(", ")))?;
    Ok(ExitCode::SUCCESS)
}

/// Also true of a link to an earlier installation, which may be gone.
fn links_to_spirv_ops(path: &Path) -> bool {
    fs::read_link(path).is_ok_and(|target| target.file_stem().is_some_and(|it| it == "spirv-ops"))
}
