//! `spirv-ops opt`.

use crate::{io, read::ReadArgs, vce::TargetArgs};
use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use spirv_ops::{Error, Module, analysis::Target};
use std::{path::PathBuf, process::ExitCode};

/// Run passes over a module, in the order of their flags
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops opt --strip-debug --compact-ids in.spv -o out.spv\n  \
    spirv-ops opt --update-vce --max-version 1.3 in.spv -o in.spv"
)]
pub struct Args {
    /// A binary module
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write the result; it may be the input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    passes: Passes,
    #[command(flatten)]
    target: TargetArgs,
}

struct Pass {
    flag: &'static str,
    help: &'static str,
    run: fn(Module, &Target) -> Result<Module, Error>,
}

const UPDATE_VCE: &str = "update-vce";

static PASSES: [Pass; 4] = [
    Pass {
        flag: "canonicalize",
        help: "Hoist undefs to module level, one a type, and merge equal types and constants",
        run: |mut module, _| module.canonicalize().map(|()| module),
    },
    Pass {
        flag: "strip-debug",
        help: "Remove names, sources, locations and debug-information instructions",
        run: |mut module, _| {
            module.strip_debug();
            Ok(module)
        },
    },
    Pass {
        flag: "compact-ids",
        help: "Renumber ids from 1, with no gaps",
        run: |module, _| module.compact_ids().map(|(module, _)| module),
    },
    Pass {
        flag: UPDATE_VCE,
        help: "Declare the version, capabilities and extensions that are needed, within the target",
        run: |mut module, target| module.update_vce(target).map(|_| module),
    },
];

/// The passes asked for, in order. Clap's derived flags would not keep that.
struct Passes(Vec<&'static Pass>);

impl clap::Args for Passes {
    fn augment_args(command: Command) -> Command {
        // A flag that appends a value keeps the position of every time that it is given.
        let flag = |pass: &Pass| {
            let arg = Arg::new(pass.flag)
                .long(pass.flag)
                .help(pass.help)
                .help_heading("Passes");
            arg.action(ArgAction::Append)
                .num_args(0)
                .default_missing_value("")
        };
        command.args(PASSES.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Passes {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |pass: &'static Pass| {
            matches
                .indices_of(pass.flag)
                .into_iter()
                .flatten()
                .map(move |at| (at, pass))
        };
        let mut asked: Vec<_> = PASSES.iter().flat_map(places).collect();
        asked.sort_by_key(|(at, _)| *at);
        Ok(Self(asked.into_iter().map(|(_, pass)| pass).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|passes| *self = passes)
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let target = args.target.target();
    if target != Target::default() && args.passes.0.iter().all(|pass| pass.flag != UPDATE_VCE) {
        crate::usage_error("the target flags need --update-vce");
    }
    let mut module = args.read.module(&args.input)?;
    for pass in &args.passes.0 {
        module = (pass.run)(module, &target)
            .with_context(|| format!("{}: --{}", io::label(&args.input), pass.flag))?;
    }
    io::write(&args.output, &module.serialize()?)?;
    Ok(ExitCode::SUCCESS)
}
