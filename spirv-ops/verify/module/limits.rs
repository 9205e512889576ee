//! The universal limits on declarations and ops.
//!
//! Follows SPIR-V 2.17 "Universal Limits".

use crate::verify::prelude::*;

family!(
    struct Indexing { indexes: List<'c, u32> } of CompositeExtract, CompositeInsert
);

/// The specification allows no more, and no flag changes that.
const MAX_COMPOSITE_INDEXES: usize = 255;

/// The first variable past each limit.
struct Excess {
    local: Option<Value>,
    global: Option<Value>,
}

impl Fact for Excess {
    fn new(cx: &Context) -> Self {
        let first_past = |limit: u32, is_local: bool| {
            let variables = cx.module.ops().filter_map(Variable::of);
            let mut counted =
                variables.filter(|it| is_local == (it.storage_class == StorageClass::Function));
            counted.nth(limit as usize).map(|variable| variable.result)
        };
        let limits = &cx.options.limits;
        Self {
            local: first_past(limits.max_local_variables, true),
            global: first_past(limits.max_global_variables, false),
        }
    }
}

/// Whether there are enough variables to pass either limit, which spares most modules the count.
fn has_many_variables(cx: &Context) -> bool {
    let limits = &cx.options.limits;
    cx.definitions.variables > limits.max_local_variables.min(limits.max_global_variables)
}

fn within(count: usize, limit: u32, what: &str) -> Outcome {
    ensure!(
        count <= limit as usize,
        "there are {count} {what}, above the limit of {limit}"
    );
    Ok(())
}

rules!(
    /// A struct has no more members than the universal limit.
    #[rule(Limits)]
    fn limit_struct_members(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let limit = cx.options.limits.max_struct_members;
        within(structure.members().count(), limit, "members")
    }

    /// Structs nest no deeper than the universal limit.
    #[rule(Limits)]
    fn limit_struct_depth(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let depth = cx.types().struct_depth(structure.result());
        let limit = cx.options.limits.max_struct_depth;
        // Those around the first that is too deep are no news.
        let depth = if depth.saturating_sub(1) > limit {
            0
        } else {
            depth
        };
        within(depth as usize, limit, "levels of structs")
    }

    /// A function has no more parameters than the universal limit.
    #[rule(Limits)]
    fn limit_function_parameters(cx: &Context, function: op::TypeFunction) -> Outcome {
        let limit = cx.options.limits.max_function_args;
        within(function.parameters().count(), limit, "parameters")
    }

    /// A switch has no more cases than the universal limit.
    #[rule(Limits)]
    fn limit_switch_cases(cx: &Context, switch: op::Switch) -> Outcome {
        let limit = cx.options.limits.max_switch_branches;
        within(switch.targets().count(), limit, "cases")
    }

    /// A module has no more local and global variables than the universal limits.
    #[rule(Limits, when(has_many_variables))]
    fn limit_variables(cx: &Context, variable: Variable) -> Outcome {
        let excess = cx.fact::<Excess>();
        let limits = &cx.options.limits;
        ensure!(
            excess.local != Some(variable.result),
            "there are more local variables than the limit of {}",
            limits.max_local_variables
        );
        ensure!(
            excess.global != Some(variable.result),
            "there are more global variables than the limit of {}",
            limits.max_global_variables
        );
        Ok(())
    }

    /// Extracting and inserting take at most 255 indexes.
    #[rule(Limits)]
    fn limit_composite_indexes(_: &Context, indexing: Indexing) -> Outcome {
        ensure!(indexing.indexes.count() <= MAX_COMPOSITE_INDEXES);
        Ok(())
    }
);
