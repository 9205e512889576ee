//! The passes of spirv-opt that ours cover, by its names. Any other name is refused.

use super::{
    Job,
    passes::{INLINING, REMOVING, SPECIALIZING},
    steps::Pass,
};
use crate::io;
use anyhow::{Context, Result, anyhow};
use spirv_ops::{
    Module,
    analysis::{Specialization, Target},
    ir::{Constant, SpecConstant},
    op,
    passes::{DceOptions, FoldBranches, Freeze, SpecializeOptions},
};

pub const PASSES: &[Pass] = &[
    Pass {
        flag: "eliminate-dead-code-aggressive",
        help: "As --dce",
        arg: |arg| {
            arg.group(REMOVING)
                .visible_alias("eliminate-dead-variables")
        },
        run: |job| Ok(job.module.remove_dead_code(&job.dce_options())?),
    },
    // Who asks only for these does not expect the pipeline's layout to change.
    Pass {
        flag: "eliminate-dead-const",
        help: "As --dce --keep-bindings",
        arg: |arg| {
            arg.group(REMOVING)
                .visible_alias("eliminate-dead-functions")
        },
        run: |job| {
            let options = DceOptions {
                keep_bindings: true,
                ..job.dce_options()
            };
            Ok(job.module.remove_dead_code(&options)?)
        },
    },
    Pass {
        flag: "inline-entry-points-exhaustive",
        help: "As --inline",
        arg: |arg| {
            arg.group(INLINING)
                .visible_alias("inline-entry-points-opaque")
        },
        run: |job| Ok(job.module.inline_calls(&job.inline_options())?),
    },
    Pass {
        flag: "scalar-replacement",
        help: "As --split-variables, which has its own limit on the size",
        arg: |arg| {
            arg.visible_alias("convert-local-access-chains")
                .num_args(0..=1)
                .require_equals(true)
                .value_name("SIZE")
        },
        run: |job| Ok(job.module.split_variables(&job.optimize_options())?),
    },
    Pass {
        flag: "ssa-rewrite",
        help: "As --promote-variables",
        arg: |arg| {
            arg.visible_aliases([
                "eliminate-local-single-block",
                "eliminate-local-single-store",
                "eliminate-local-multi-store",
                "private-to-local",
            ])
        },
        run: |job| Ok(job.module.promote_variables(&job.optimize_options())?),
    },
    Pass {
        flag: "simplify-instructions",
        help: "As --fold",
        arg: |arg| arg.visible_aliases(["ccp", "eliminate-insert-extract"]),
        run: |job| Ok(job.module.fold(&job.optimize_options())?),
    },
    Pass {
        flag: "redundancy-elimination",
        help: "As --number-values",
        arg: |arg| arg.visible_alias("local-redundancy-elimination"),
        run: |job| Ok(job.module.number_values(&job.optimize_options())?),
    },
    Pass {
        flag: "cfg-cleanup",
        help: "As --simplify-control-flow",
        arg: |arg| arg.visible_aliases(["eliminate-dead-branches", "merge-blocks"]),
        run: |job| Ok(job.module.simplify_control_flow(&job.optimize_options())?),
    },
    Pass {
        flag: "strip-reflect",
        help: "As --strip-nonsemantic",
        arg: |arg| arg,
        run: |job| Ok(job.module.strip_nonsemantic()?),
    },
    Pass {
        flag: "freeze-spec-const",
        help: "As --specialize --fold-branches none",
        arg: |arg| arg.group(SPECIALIZING),
        run: |job| {
            let options = SpecializeOptions {
                fold_branches: FoldBranches::None,
                ..job.specialize_options()
            };
            Ok(job.module.specialize(&options)?)
        },
    },
    Pass {
        flag: "fold-spec-const-op-composite",
        help: "Evaluate the specialization constants that depend on no SpecId",
        arg: |arg| arg,
        run: |job| {
            let options = SpecializeOptions {
                values: Specialization::new(),
                freeze: Freeze::Given,
                fold_branches: FoldBranches::None,
                ..job.specialize_options()
            };
            Ok(job.module.specialize(&options)?)
        },
    },
    Pass {
        flag: "set-spec-const-default-value",
        help: "Give specialization constants other defaults, and leave them open",
        arg: |arg| arg.num_args(1).value_name("ID:VALUE ..."),
        run: set_defaults,
    },
    Pass {
        flag: "unify-const",
        help: "As --canonicalize",
        arg: |arg| arg,
        run: |job| Ok(job.module.canonicalize()?),
    },
    Pass {
        flag: "trim-capabilities",
        help: "As --update-vce, within the module's version",
        arg: |arg| arg,
        run: |job| {
            let version = job.module.header().version();
            let target = Target::from(job.rules.environment).max_version(version);
            job.module.update_vce(&target)?;
            Ok(())
        },
    },
];

fn set_defaults(job: &mut Job) -> Result<()> {
    let constants: Vec<_> = job.module.spec_constants().collect();
    for pair in job.argument.split_whitespace() {
        let (spec_id, text) = pair
            .split_once(':')
            .and_then(|(spec_id, text)| Some((spec_id.parse::<u32>().ok()?, text)))
            .with_context(|| format!("expected ID:VALUE, such as 4:5, found {pair:?}"))?;
        let chosen = || constants.iter().filter(|it| it.spec_id == spec_id);
        // Builds give one list to all their shaders, which spirv-opt allows.
        if chosen().next().is_none() {
            io::report(format_args!("warning: no constant has spec id {spec_id}"));
        }
        for constant in chosen() {
            let default = parse_default(&job.module, constant, text)
                .with_context(|| format!("spec id {spec_id} cannot be {text:?}"))?;
            job.module.set_spec_constant(constant.value, default)?;
        }
    }
    Ok(())
}

/// A number is a literal of assembly, which means what the constant's type says.
fn parse_default(module: &Module, constant: &SpecConstant, text: &str) -> Result<Constant> {
    if let Constant::Bool(_) = constant.default {
        return Ok(Constant::Bool(text.parse()?));
    }
    let ty = module.op(constant.value)?.result_type();
    let ty = ty.context("it has no type")?;
    let assembly = format!("{}\n%value = OpConstant {ty} {text}", module.op(ty)?);
    let parsed = Module::from_assembly(&assembly)
        .map_err(|errors| anyhow!("{}", errors.errors()[0].message()))?;
    let literal = parsed.ops_of::<op::Constant>().next();
    let default = literal.and_then(|it| parsed.constant(it.result()));
    default.context("it is no number")
}
