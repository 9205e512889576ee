//! LLVM's tools take a long flag with one dash or two, and a switch with `=true` or `=false`.

use std::ffi::OsString;

/// The arguments as clap wants them. `flags` is the subcommand that they are for.
pub fn respell(args: impl Iterator<Item = OsString>, flags: &clap::Command) -> Vec<OsString> {
    let mut are_flags = true;
    let respelt = args.filter_map(|arg| {
        are_flags &= arg != "--";
        match arg.to_str().filter(|_| are_flags) {
            Some(text) => respell_one(text, flags).map(OsString::from),
            None => Some(arg),
        }
    });
    respelt.collect()
}

/// `None` for a switch that is turned off.
fn respell_one(arg: &str, flags: &clap::Command) -> Option<String> {
    let Some(flag) = arg.strip_prefix("--").or(arg.strip_prefix('-')) else {
        return Some(arg.into());
    };
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let known = flags.get_arguments().find(|it| it.get_long() == Some(name));
    let is_switch = known.is_some_and(|it| !it.get_action().takes_values());
    match value {
        "true" | "1" if is_switch => Some(format!("--{name}")),
        "false" | "0" if is_switch => None,
        _ if known.is_some() || name == "help" => Some(format!("--{flag}")),
        _ => Some(arg.into()),
    }
}
