//! The passes of `opt`, one row each, and the flags that set their options.

use super::{Job, steps::Pass};
use spirv_ops::{
    analysis::SpecValue,
    passes::{DceOptions, FoldBranches, Freeze, InlineOptions, OptimizeOptions, SpecializeOptions},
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
        flag: "optimize",
        help: "Inline, run the five optimizing passes and --dce until nothing changes, and compact ids",
        arg: |arg| arg.short('O').groups([REMOVING, INLINING]),
        run: |job| Ok(job.module.optimize(&job.optimize_options())?),
    },
    Pass {
        flag: "specialize",
        help: "Make specialization constants plain ones, all or only those that --spec gives, and \
            fold branches on them",
        arg: |arg| {
            arg.group(SPECIALIZING)
                .num_args(0..=1)
                .require_equals(true)
                .value_name("WHICH")
                .value_parser(["all", "given"])
                .default_missing_value("all")
        },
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
        flag: "split-variables",
        help: "Split local composites that are reached by constant indexes",
        arg: |arg| arg,
        run: |job| Ok(job.module.split_variables(&job.optimize_options())?),
    },
    Pass {
        flag: "promote-variables",
        help: "Make local variables values and phis",
        arg: |arg| arg,
        run: |job| Ok(job.module.promote_variables(&job.optimize_options())?),
    },
    Pass {
        flag: "fold",
        help: "Fold constants, exact identities, extracts, shuffles, copies and phis",
        arg: |arg| arg,
        run: |job| Ok(job.module.fold(&job.optimize_options())?),
    },
    Pass {
        flag: "number-values",
        help: "Merge equal ops, and loads of memory that cannot have changed",
        arg: |arg| arg,
        run: |job| Ok(job.module.number_values(&job.optimize_options())?),
    },
    Pass {
        flag: "simplify-control-flow",
        help: "Fold constant branches, remove empty constructs, and merge blocks",
        arg: |arg| arg,
        run: |job| Ok(job.module.simplify_control_flow(&job.optimize_options())?),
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
        flag: "strip-nonsemantic",
        help: "Remove non-semantic instructions such as printf, reflection strings and their extensions",
        arg: |arg| arg,
        run: |job| Ok(job.module.strip_nonsemantic()?),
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
    /// For --dce and -O: keep only the entry points of this name; it may be given several times
    #[arg(long, value_name = "NAME", requires = REMOVING)]
    entry: Vec<String>,
    /// For --dce and -O: keep resources and push constants that nothing uses
    #[arg(long, requires = REMOVING)]
    keep_bindings: bool,
    /// For --inline and -O: how many words it may add
    #[arg(long, value_name = "N", requires = INLINING)]
    #[arg(default_value_t = InlineOptions::default().max_growth)]
    max_growth: usize,
    /// For --specialize: a value for the constant of this SpecId or name; it may be given several times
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
        // An earlier pass may have frozen some.
        let values = self.values.iter().filter(|it| it.is_for(&self.module));
        SpecializeOptions {
            values: values.cloned().collect(),
            freeze: match self.argument {
                "given" => Freeze::Given,
                _ => Freeze::All,
            },
            fold_branches: match self.args.settings.fold_branches {
                Folding::Given => FoldBranches::Given,
                Folding::All => FoldBranches::All,
                Folding::None => FoldBranches::None,
            },
            verify: self.rules.clone(),
            assume_valid: true,
        }
    }

    pub fn optimize_options(&self) -> OptimizeOptions {
        let removal = self.dce_options();
        OptimizeOptions {
            entry_points: removal.entry_points,
            keep_bindings: removal.keep_bindings,
            max_growth: self.args.settings.max_growth,
            verify: removal.verify,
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
