//! The spellings of flags that SPIRV-Tools and LLVM's tools take, turned into those that clap takes.

use crate::io;
use anyhow::{Context, Result};
use clap::Command;
use spirv_ops::Limits;
use std::{env, ffi::OsString, path::Path};

/// The whole command line of `spirv-ops`.
pub fn command_line(cli: &Command) -> Result<Vec<OsString>> {
    let mut args = env::args_os();
    let mut line: Vec<_> = args.by_ref().take(2).collect();
    match line.get(1).and_then(|name| cli.find_subcommand(name)) {
        Some(command) => line.extend(respell(args, command)?),
        None => line.extend(args),
    }
    Ok(line)
}

/// The arguments that follow the name of a subcommand or a tool.
pub fn respell(
    mut args: impl Iterator<Item = OsString>,
    command: &Command,
) -> Result<Vec<OsString>> {
    let mut line = Vec::new();
    while let Some(arg) = args.next() {
        match arg.to_str() {
            None => line.push(arg),
            Some("--") => {
                line.push(arg);
                line.extend(&mut args);
            }
            Some(text) => match text.strip_prefix("-Oconfig=").filter(|_| is_opt(command)) {
                Some(path) => add_config(&mut line, Path::new(path), command)?,
                None => add(&mut line, text, command),
            },
        }
    }
    Ok(line)
}

fn is_opt(command: &Command) -> bool {
    ["opt", "spirv-opt"].contains(&command.get_name())
}

/// spirv-opt's file of flags, in which a line that starts with `#` is a comment.
fn add_config(line: &mut Vec<OsString>, path: &Path, command: &Command) -> Result<()> {
    let bytes = io::read(path, Limits::default().max_module_bytes).context("-Oconfig")?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    for flag in lines.flat_map(str::split_whitespace) {
        add(line, flag, command);
    }
    Ok(())
}

fn add(line: &mut Vec<OsString>, arg: &str, command: &Command) {
    // Optimizing for size gives what optimizing for speed does.
    let arg = if arg == "-Os" && is_opt(command) {
        "-O"
    } else {
        arg
    };
    let one_dash = || {
        arg.strip_prefix('-')
            .filter(|_| command.get_name() == "translate")
    };
    let Some(flag) = arg.strip_prefix("--").or_else(one_dash) else {
        return line.push(arg.into());
    };
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let known = command
        .get_arguments()
        .find(|it| it.get_long() == Some(name));
    let is_switch = known.is_some_and(|it| !it.get_action().takes_values());
    let switch = OsString::from(format!("--{name}"));
    match value {
        "true" | "1" if is_switch => line.push(switch),
        "false" | "0" if is_switch => line.retain(|earlier| *earlier != switch),
        _ if known.is_some() || name == "help" => line.push(format!("--{flag}").into()),
        _ => line.push(arg.into()),
    }
}
