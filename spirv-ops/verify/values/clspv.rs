//! NonSemantic.ClspvReflection.
//!
//! Follows NonSemantic.ClspvReflection.

use crate::verify::debug_op::DebugOp;
use crate::verify::prelude::*;
use hashbrown::HashSet;

/// The last instruction of each version of the set, from version 1. Later ones are in the newest.
const LAST_OF_VERSION: [u32; 5] = [24, 25, 33, 35, 40];

/// The version from which `Kernel` has more than a function and a name.
const KERNEL_DETAILS_VERSION: u32 = 5;

/// The function and the name of each entry point.
struct EntryNames(HashSet<(Id, String)>);

impl Fact for EntryNames {
    fn new(cx: &Context) -> Self {
        let entries = cx.entry_points().all().iter();
        Self(
            entries
                .map(|entry| (entry.function.id(), String::from(&*entry.name)))
                .collect(),
        )
    }
}

fn is_clspv(info: &OpInfo) -> bool {
    info.set().is_some_and(|set| set.prefix == "Clspv")
}

rules!(
    /// A reflection op is part of the version of its set that the module imports.
    #[rule(DebugInfo, among(Ops::Where(is_clspv)))]
    fn reflection_version(_: &Context, reflection: DebugOp) -> Outcome {
        let Some(imported) = reflection.set_version() else {
            return Ok(());
        };
        let number = reflection.info.number();
        let first = LAST_OF_VERSION.iter().position(|&last| number <= last);
        let first = first.map_or(LAST_OF_VERSION.len(), |index| index + 1) as u32;
        let has_details = reflection.id("num_arguments").is_some();
        let needed = if has_details {
            KERNEL_DETAILS_VERSION
        } else {
            first
        };
        ensure!(
            needed <= imported.max(1),
            "the op needs version {needed} of its set"
        );
        Ok(())
    }

    /// A reflected kernel is a compute entry point of that name.
    #[rule(DebugInfo, among(ops![clspv::Kernel]))]
    fn reflected_kernel(cx: &Context, kernel: DebugOp) -> Outcome {
        let Some((function, name)) = kernel.id("kernel").zip(kernel.text("name")) else {
            return Ok(());
        };
        let models = cx.entry_points().models_of(Function(function.0));
        ensure!(
            models == [ExecutionModel::GLCompute],
            "{function} is no compute entry point"
        );
        let is_named = cx
            .fact::<EntryNames>()
            .0
            .contains(&(function, name.into_owned()));
        ensure!(is_named, "the entry point has another name");
        Ok(())
    }

    /// A reflection op refers only to ops of its own import.
    #[rule(DebugInfo, among(Ops::Where(is_clspv)))]
    fn reflection_import(cx: &Context, reflection: DebugOp) -> Outcome {
        for id in ["decl", "kernel", "arg_info"]
            .into_iter()
            .filter_map(|name| reflection.id(name))
        {
            let other = cx.def(id).and_then(DebugOp::of);
            ensure!(
                other.is_none_or(|other| other.set() == reflection.set()),
                "{id} is of another import"
            );
        }
        Ok(())
    }
);
