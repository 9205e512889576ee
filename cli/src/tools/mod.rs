//! The command under the names of SPIRV-Tools: each tool's command line, messages and exit status.

pub mod install;
mod val;

use crate::{assemble, cfg, check::Invalid, dis, io, link, opt, spelling};
use anyhow::Result;
use clap::{
    ArgAction, ArgMatches, Args, Command, FromArgMatches,
    error::{ContextKind, ErrorKind},
};
use spirv_ops::{analysis::Environment, diagnostic::TextErrors, spec::Version};
use std::{env, path::PathBuf, process::ExitCode};

/// The release whose tools are followed. Build systems look for it at the start of `--version`.
const RELEASE: &str = "v2026.4";

// spirv-as, spirv-dis and spirv-cfg exit with their library's negative error codes.
const INVALID_TEXT: u8 = 251;
const INVALID_BINARY: u8 = 252;

pub struct Tool {
    name: &'static str,
    flags: fn(Command) -> Command,
    run: fn(&ArgMatches) -> Result<ExitCode>,
    /// How a message starts that is about the instruction of this number.
    place: fn(usize) -> String,
    /// The exit status for input that it refuses. For files and flags it is 1.
    refusal: u8,
}

static TOOLS: [Tool; 6] = [
    Tool {
        name: "spirv-val",
        flags: val::Args::augment_args,
        run: |matches| val::run(&parsed(matches)?),
        place: line,
        refusal: 1,
    },
    Tool {
        name: "spirv-opt",
        flags: |command| {
            opt::Args::augment_args(command).mut_arg("inputs", |inputs| {
                let input = inputs.action(ArgAction::Set).num_args(1);
                input
                    .required(false)
                    .default_value("-")
                    .help("The binary module")
            })
        },
        run: |matches| opt::run(&parsed(matches)?),
        place: line,
        refusal: 1,
    },
    Tool {
        name: "spirv-link",
        flags: link::Args::augment_args,
        run: |matches| link::run_as_spirv_link(&parsed(matches)?),
        place: |number| format!("{number}: "),
        refusal: 1,
    },
    Tool {
        name: "spirv-as",
        flags: assemble::Args::augment_args,
        run: |matches| assemble::run(&parsed(matches)?),
        place: |_| String::new(),
        refusal: INVALID_TEXT,
    },
    Tool {
        name: "spirv-dis",
        flags: dis::Args::augment_args,
        run: |matches| dis::run(&parsed(matches)?),
        place: |_| String::new(),
        refusal: INVALID_BINARY,
    },
    Tool {
        name: "spirv-cfg",
        flags: cfg::Args::augment_args,
        run: |matches| cfg::run(&parsed(matches)?),
        place: |_| String::new(),
        refusal: INVALID_BINARY,
    },
];

fn parsed<A: FromArgMatches>(matches: &ArgMatches) -> Result<A> {
    Ok(A::from_arg_matches(matches)?)
}

fn line(number: usize) -> String {
    format!("line {number}: ")
}

impl Tool {
    /// The tool whose name the command was called by.
    pub fn called() -> Option<&'static Self> {
        let program = PathBuf::from(env::args_os().next()?);
        let name = program.file_stem()?;
        TOOLS.iter().find(|tool| name == tool.name)
    }

    pub fn main(&self) -> ExitCode {
        self.parse_and_run().unwrap_or_else(|error| {
            report(&error, self.place);
            let is_about_file = error.root_cause().is::<std::io::Error>();
            ExitCode::from(if is_about_file { 1 } else { self.refusal })
        })
    }

    pub fn usage_error(&self, message: &str) -> ! {
        io::report(format_args!("error: {}{message}", (self.place)(0)));
        std::process::exit(1)
    }

    fn parse_and_run(&self) -> Result<ExitCode> {
        let command = (self.flags)(Command::new(self.name))
            .display_name("SPIRV-Tools")
            .version(self.version())
            .no_binary_name(true);
        let line = spelling::respell(env::args_os().skip(1), &command)?;
        match command.try_get_matches_from(line) {
            Ok(matches) => (self.run)(&matches),
            Err(help) if !help.use_stderr() => help.exit(),
            Err(error) => self.usage_error(&self.describe_usage(&error)),
        }
    }

    fn describe_usage(&self, error: &clap::Error) -> String {
        let arg = error.get(ContextKind::InvalidArg).map(io::inert);
        match arg.filter(|arg| error.kind() == ErrorKind::UnknownArgument && arg.starts_with('-')) {
            Some(flag) => format!(
                "this {} is spirv-ops, which has no {flag}; --help lists what it has",
                self.name
            ),
            None => error
                .to_string()
                .trim_start_matches("error: ")
                .trim_end()
                .into(),
        }
    }

    fn version(&self) -> &'static str {
        let mut text = format!("{RELEASE} spirv-ops {}\n", crate::version());
        if self.name != "spirv-val" {
            return format!("{text}Target: SPIR-V {}", Version::NEWEST).leak();
        }
        text += "Targets:";
        for environment in Environment::names().flat_map(str::parse::<Environment>) {
            let version = environment.max_version();
            text += &match environment.client_version() {
                None => format!("\n  SPIR-V {version}"),
                Some((major, minor)) if environment.is_vulkan() => {
                    format!("\n  SPIR-V {version} (under Vulkan {major}.{minor} semantics)")
                }
                Some(_) => format!("\n  SPIR-V {version} (under {environment} semantics)"),
            };
        }
        text.leak()
    }
}

/// Gives the first error alone, as the originals do: a client takes the last message for the cause.
fn report(error: &anyhow::Error, place: impl Fn(usize) -> String) {
    let (message, count, command) = if let Some(invalid) = error.downcast_ref::<Invalid>() {
        let finding = io::finding_with_rule(&invalid.findings[0]);
        let message = place(invalid.instruction) + &finding;
        (message, invalid.findings.len(), "verify")
    } else if let Some(errors) = error.downcast_ref::<TextErrors>() {
        let first = &errors.errors()[0];
        let message = io::inert(first.message());
        let message = format!("{}: {}: {message}", first.line(), first.column());
        (message, errors.errors().len(), "as")
    } else {
        (place(0) + &io::inert(io::message(error)), 1, "")
    };
    io::report(format_args!("error: {message}"));
    if count > 1 {
        let more = count - 1;
        io::report(format_args!(
            "  and {more} more, which `spirv-ops {command}` lists"
        ));
    }
}
