//! `spirv-ops opt`.

use crate::{batch, io, read::ReadArgs, vce::TargetArgs};
use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};
use spirv_ops::{
    Module,
    analysis::{Environment, SpecValue, Target},
    passes::{DceOptions, FoldBranches, InlineOptions, SpecializeOptions},
    verify,
};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Mutex,
};

/// Run passes over modules, in the order of their flags
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops opt --strip-debug --compact-ids in.spv -o out.spv\n  \
    spirv-ops opt --specialize --spec 0=64 --inline --dce in.spv -o out.spv\n  \
    spirv-ops opt --dce --verify --target-env vulkan1.2 shaders/ -o small/\n  \
    spirv-ops opt --update-vce --max-version 1.3 in.spv -o in.spv"
)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// Where to write the result; it may be the input. For a folder or several inputs, a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Verify the input and the output, for --target-env if that is given
    #[arg(long)]
    verify: bool,
    /// Have --dce, --inline and --specialize take the input as valid
    #[arg(long, conflicts_with = "verify")]
    skip_validation: bool,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    passes: Passes,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings of passes")]
struct Settings {
    /// For --dce: keep only the entry points of this name; it may be given several times
    #[arg(long, value_name = "NAME", requires = DCE)]
    entry: Vec<String>,
    /// For --dce: keep resources and push constants that nothing uses
    #[arg(long, requires = DCE)]
    keep_bindings: bool,
    /// For --inline: how many ops it may add
    #[arg(long, value_name = "N", requires = INLINE)]
    #[arg(default_value_t = InlineOptions::default().max_growth)]
    max_growth: usize,
    /// For --specialize: a value other than the default; it may be given several times
    #[arg(long, value_name = "ID=VALUE", requires = SPECIALIZE)]
    spec: Vec<SpecValue>,
    /// For --specialize: which branches on the constants to fold
    #[arg(long, value_name = "WHICH", default_value = "given", requires = SPECIALIZE)]
    fold_branches: Folding,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Folding {
    /// Those that depend on a value of --spec
    Given,
    /// Also those that depend only on defaults
    All,
    /// No branch
    None,
}

/// One module on its way through the passes.
struct Job<'a> {
    args: &'a Args,
    module: Module,
    /// Whether it was verified, or is not to be. Passes keep a valid module valid.
    is_trusted: bool,
}

struct Pass {
    flag: &'static str,
    help: &'static str,
    run: fn(&mut Job) -> Result<()>,
}

const DCE: &str = "dce";
const INLINE: &str = "inline";
const SPECIALIZE: &str = "specialize";
const UPDATE_VCE: &str = "update-vce";

static PASSES: [Pass; 7] = [
    Pass {
        flag: SPECIALIZE,
        help: "Make specialization constants plain ones, and fold branches on them",
        run: specialize,
    },
    Pass {
        flag: INLINE,
        help: "Inline every call that can be",
        run: inline,
    },
    Pass {
        flag: DCE,
        help: "Remove what has no bearing on entry points and exports",
        run: remove_dead_code,
    },
    Pass {
        flag: "canonicalize",
        help: "Hoist undefs to module level, one a type, and merge equal types and constants",
        run: |job| Ok(job.module.canonicalize()?),
    },
    Pass {
        flag: "strip-debug",
        help: "Remove names, sources, locations and debug-information instructions",
        run: |job| {
            job.module.strip_debug();
            Ok(())
        },
    },
    Pass {
        flag: "compact-ids",
        help: "Renumber ids from 1, with no gaps",
        run: |job| {
            (job.module, _) = job.module.compact_ids()?;
            Ok(())
        },
    },
    Pass {
        flag: UPDATE_VCE,
        help: "Declare the version, capabilities and extensions that are needed, within the target",
        run: |job| Ok(job.module.update_vce(&job.args.target.target()).map(drop)?),
    },
];

fn specialize(job: &mut Job) -> Result<()> {
    let mut options = SpecializeOptions {
        values: job.args.settings.spec.iter().cloned().collect(),
        fold_branches: match job.args.settings.fold_branches {
            Folding::Given => FoldBranches::Given,
            Folding::All => FoldBranches::All,
            Folding::None => FoldBranches::None,
        },
        ..Default::default()
    };
    // Values can make a valid module invalid, so trust does not spare this pass its checks.
    options.assume_valid = job.args.skip_validation;
    job.is_trusted = true;
    Ok(job.module.specialize(&options)?)
}

fn inline(job: &mut Job) -> Result<()> {
    let options = InlineOptions {
        max_growth: job.args.settings.max_growth,
        assume_valid: std::mem::replace(&mut job.is_trusted, true),
        ..Default::default()
    };
    Ok(job.module.inline_calls(&options)?)
}

fn remove_dead_code(job: &mut Job) -> Result<()> {
    let options = DceOptions {
        entry_points: job.args.settings.entry.clone(),
        keep_bindings: job.args.settings.keep_bindings,
        assume_valid: std::mem::replace(&mut job.is_trusted, true),
        ..Default::default()
    };
    Ok(job.module.remove_dead_code(&options)?)
}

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
    let verified = Target::from(
        args.target
            .target_env
            .filter(|_| args.verify)
            .unwrap_or_default(),
    );
    if args.target.target() != verified && args.passes.0.iter().all(|it| it.flag != UPDATE_VCE) {
        crate::usage_error("the target flags need --update-vce");
    }
    match &args.inputs[..] {
        [input] if io::is_stdio(input) || !input.is_dir() => {
            let module = args.read.module(input)?;
            warn_of_unknown_spec_ids(args, input, &module);
            io::write_binary(&args.output, &transform(args, input, module)?)?;
            Ok(ExitCode::SUCCESS)
        }
        _ => run_on_many(args),
    }
}

/// Among many modules, some are bound to lack an id. For one alone it is likely a slip.
fn warn_of_unknown_spec_ids(args: &Args, input: &Path, module: &Module) {
    let given: spirv_ops::analysis::Specialization = args.settings.spec.iter().cloned().collect();
    for id in given.spec_ids() {
        if module.spec_constants().all(|it| it.spec_id != id) {
            let input = io::label(input);
            io::report(format_args!(
                "warning: {input}: no constant has spec id {id}"
            ));
        }
    }
}

fn transform(args: &Args, input: &Path, module: Module) -> Result<Vec<u8>> {
    let context = |step: &str| format!("{}: {step}", io::label(input));
    let environment = args.target.target_env;
    if args.verify {
        // It is the job of --update-vce to make a module fit the environment.
        let is_retargeted = args.passes.0.iter().any(|pass| pass.flag == UPDATE_VCE);
        verify(&module, environment.filter(|_| !is_retargeted))
            .with_context(|| context("the input is not valid"))?;
    }
    let mut job = Job {
        args,
        module,
        is_trusted: args.verify || args.skip_validation,
    };
    for pass in &args.passes.0 {
        (pass.run)(&mut job).with_context(|| context(&format!("--{}", pass.flag)))?;
    }
    if args.verify {
        verify(&job.module, environment).with_context(|| context("the output is not valid"))?;
    }
    job.module.serialize().with_context(|| io::label(input))
}

/// Fails with the verifier's first finding.
pub fn verify(module: &Module, environment: Option<Environment>) -> Result<()> {
    let options = verify::Options::from(environment.unwrap_or_default());
    let mut findings = module.verify_with(&options).err().into_iter().flatten();
    match (findings.next(), findings.count()) {
        (None, _) => Ok(()),
        (Some(first), 0) => bail!("{first}"),
        (Some(first), more) => bail!("{first} (and {more} more; `spirv-ops verify` lists them)"),
    }
}

fn run_on_many(args: &Args) -> Result<ExitCode> {
    if io::is_stdio(&args.output) || args.output.exists() && !args.output.is_dir() {
        crate::usage_error("for a folder or several inputs, -o must name a folder");
    }
    if args.inputs.iter().any(|input| io::is_stdio(input)) {
        crate::usage_error("standard input must be the only input");
    }
    let sources = Mutex::new(HashMap::new());
    let outcomes = batch::run(&args.inputs, |input| {
        let output = args.output.join(relative_path(&args.inputs, input));
        let taken = sources
            .lock()
            .ok()
            .and_then(|mut it| it.insert(output.clone(), input.to_owned()));
        if let Some(other) = taken {
            let [input, other, output] = [input, &other, &output].map(io::label);
            bail!("{input}: {other} is written to {output} too");
        }
        let binary = transform(args, input, args.read.module(input)?)?;
        let folder = output.parent().unwrap_or(&args.output);
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", io::label(folder)))?;
        io::write_binary(&output, &binary)
    });
    let errors: Vec<_> = outcomes
        .iter()
        .filter_map(|(_, it)| it.as_ref().err())
        .collect();
    errors.iter().copied().for_each(io::report_error);
    let total = outcomes.len();
    io::print(format!(
        "{} of {total} modules written\n",
        total - errors.len()
    ))?;
    Ok(match errors.is_empty() {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    })
}

/// A file's path under the folder that it was found in, or else its name.
fn relative_path<'p>(inputs: &[PathBuf], file: &'p Path) -> &'p Path {
    let mut found = inputs
        .iter()
        .filter_map(|input| file.strip_prefix(input).ok());
    let name = file.file_name().map_or(file, Path::new);
    found
        .find(|path| !path.as_os_str().is_empty())
        .unwrap_or(name)
}
