//! The passes of `opt`, one row each, and the flags that set their options.

use super::{Job, steps::Pass};
use spirv_ops::{
    analysis::SpecValue,
    passes::{DceOptions, FoldBranches, InlineOptions, SpecializeOptions},
    spec::Version,
};

pub const UPDATE_VCE: &str = "update-vce";

// A setting needs one of the passes in its group.
pub const REMOVING: &str = "removing";
pub const INLINING: &str = "inlining";
pub const SPECIALIZING: &str = "specializing";
pub const GROUPS: [&str; 3] = [REMOVING, INLINING, SPECIALIZING];

pub const PASSES: &[Pass] = &[
    Pass {
        flag: "specialize",
        help: "Make specialization constants plain ones, and fold branches on them",
        arg: |arg| arg.group(SPECIALIZING),
        run: |job| Ok(job.module.specialize(&job.specialize_options())?),
    },
    Pass {
        flag: "inline",
        help: "Inline every call that can be",
        arg: |arg| arg.group(INLINING),
        run: |job| Ok(job.module.inline_calls(&job.inline_options())?),
    },
    Pass {
        flag: "dce",
        help: "Remove what has no bearing on entry points and exports",
        arg: |arg| arg.group(REMOVING),
        run: |job| Ok(job.module.remove_dead_code(&job.dce_options())?),
    },
    Pass {
        flag: "canonicalize",
        help: "Hoist undefs to module level, one a type, and merge equal types and constants",
        arg: |arg| arg,
        run: |job| Ok(job.module.canonicalize()?),
    },
    Pass {
        flag: "strip-debug",
        help: "Remove names, sources, locations and debug-information instructions",
        arg: |arg| arg,
        run: |job| {
            job.module.strip_debug();
            Ok(())
        },
    },
    Pass {
        flag: "compact-ids",
        help: "Renumber ids from 1, with no gaps",
        arg: |arg| arg,
        run: |job| {
            (job.module, _) = job.module.compact_ids()?;
            Ok(())
        },
    },
    Pass {
        flag: UPDATE_VCE,
        help: "Declare the version, capabilities and extensions that are needed, within the target",
        arg: |arg| arg,
        run: |job| {
            let target = job.args.target.target(Some(job.rules.environment));
            job.module.update_vce(&target)?;
            Ok(())
        },
    },
];

#[derive(clap::Args)]
#[command(next_help_heading = "Settings of passes")]
pub struct Settings {
    /// For --dce: keep only the entry points of this name; it may be given several times
    #[arg(long, value_name = "NAME", requires = REMOVING)]
    entry: Vec<String>,
    /// For --dce: keep resources and push constants that nothing uses
    #[arg(long, requires = REMOVING)]
    keep_bindings: bool,
    /// For --inline: how many ops it may add
    #[arg(long, value_name = "N", requires = INLINING)]
    #[arg(default_value_t = InlineOptions::default().max_growth)]
    max_growth: usize,
    /// For --specialize: a value other than the default; it may be given several times
    #[arg(long, value_name = "ID=VALUE", requires = SPECIALIZING)]
    pub spec: Vec<SpecValue>,
    /// For --specialize: which branches on the constants to fold
    #[arg(long, value_name = "WHICH", default_value = "given", requires = SPECIALIZING)]
    fold_branches: Folding,
    /// As --keep-bindings, with any passes
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep what entry points list: from SPIR-V 1.4 on, also their resources
    #[arg(long)]
    preserve_interface: bool,
    /// No effect: unused constants with a SpecId always stay
    #[arg(long)]
    preserve_spec_constants: bool,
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

impl Job<'_> {
    pub fn specialize_options(&self) -> SpecializeOptions {
        SpecializeOptions {
            values: self.values.iter().cloned().collect(),
            fold_branches: match self.args.settings.fold_branches {
                Folding::Given => FoldBranches::Given,
                Folding::All => FoldBranches::All,
                Folding::None => FoldBranches::None,
            },
            verify: self.rules.clone(),
            assume_valid: true,
        }
    }

    pub fn inline_options(&self) -> InlineOptions {
        InlineOptions {
            max_growth: self.args.settings.max_growth,
            verify: self.rules.clone(),
            assume_valid: true,
        }
    }

    pub fn dce_options(&self) -> DceOptions {
        let settings = &self.args.settings;
        let lists_resources = self.module.header().version() >= Version::new(1, 4);
        DceOptions {
            entry_points: settings.entry.clone(),
            keep_bindings: settings.keep_bindings
                || settings.preserve_bindings
                || settings.preserve_interface && lists_resources,
            verify: self.rules.clone(),
            assume_valid: true,
        }
    }
}
