//! The passes that a command line asks for, in its order. Clap's derived flags would not keep that.

use super::{Job, passes, spirv_opt};
use anyhow::Result;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, FromArgMatches};

/// A row of a table of passes.
pub struct Pass {
    pub flag: &'static str,
    pub help: &'static str,
    /// Adds what is special about the flag: a short form, other names, a value, or the groups whose
    /// settings it takes.
    pub arg: fn(Arg) -> Arg,
    pub run: fn(&mut Job) -> Result<()>,
}

pub struct Step {
    pub pass: &'static Pass,
    pub argument: String,
}

pub struct Steps(pub Vec<Step>);

static TABLES: [(&str, &[Pass]); 2] = [
    ("Passes", passes::PASSES),
    ("Passes by spirv-opt's names", spirv_opt::PASSES),
];

impl Steps {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|step| step.pass.flag == flag)
    }
}

impl clap::Args for Steps {
    fn augment_args(mut command: Command) -> Command {
        for (heading, table) in TABLES {
            for pass in table {
                // A flag that appends a value keeps the position of every time that it is given.
                let arg = Arg::new(pass.flag)
                    .long(pass.flag)
                    .help(pass.help)
                    .help_heading(heading)
                    .action(ArgAction::Append)
                    .num_args(0)
                    .default_missing_value("");
                command = command.arg((pass.arg)(arg));
            }
        }
        command.groups(passes::GROUPS.map(|name| ArgGroup::new(name).multiple(true)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Steps {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut asked = Vec::new();
        for pass in TABLES.iter().flat_map(|(_, table)| *table) {
            let places = matches.indices_of(pass.flag).into_iter().flatten();
            let arguments = matches.get_many::<String>(pass.flag).into_iter().flatten();
            let steps = arguments.cloned().map(|argument| Step { pass, argument });
            asked.extend(places.zip(steps));
        }
        asked.sort_by_key(|(place, _)| *place);
        Ok(Self(asked.into_iter().map(|(_, step)| step).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|steps| *self = steps)
    }
}
