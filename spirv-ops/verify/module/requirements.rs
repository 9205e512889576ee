//! The header, and the version, capabilities and extensions.
//!
//! Follows SPIR-V 2.3 "Physical Layout of a SPIR-V Module and Instruction", 3.2.30 "Capability".

use crate::verify::prelude::*;

cited_rules!(
    /// The version of the module is one that its environment takes.
    #[rule(Layout)]
    const VERSION: &str = "version_fits_environment";

    /// The bound in the header is within the universal limit.
    #[rule(Limits)]
    const BOUND: &str = "limit_id_bound";

    /// The module declares a capability for each op and operand that needs one.
    #[rule(Requirements)]
    const CAPABILITY: &str = "capability_is_declared";

    /// Whatever is newer than the module's version comes with one of its extensions.
    #[rule(Requirements)]
    const FIRST_VERSION: &str = "version_or_extension_is_declared";

    /// The module uses nothing that its version has removed.
    #[rule(Requirements)]
    const LAST_VERSION: &str = "version_has_not_removed";

    /// Each capability is one that the environment has, or comes with one of its extensions.
    #[rule(Requirements)]
    const ENVIRONMENT: &str = "environment_has_capability";
);

pub(super) fn check(cx: &Context, report: &mut Report) {
    for outcome in [check_version(cx), check_bound(cx)] {
        if let Err(finding) = outcome {
            report.add_to_module(finding);
        }
    }
    // A capability that the grammar lacks may imply any other.
    if cx.vce().capabilities().any(|it| it.info().is_none()) {
        return;
    }
    for need in cx.unmet_needs(cx.environment()) {
        let rule = if need.is_beyond_environment() {
            ENVIRONMENT
        } else if need.last_version().is_some() {
            LAST_VERSION
        } else if need.capabilities().is_empty() {
            FIRST_VERSION
        } else {
            CAPABILITY
        };
        report.add(need.op(), finding!("{need}").of(rule));
    }
}

fn check_version(cx: &Context) -> Outcome {
    let version = cx.version();
    let environment = cx.environment();
    let highest = environment.max_version();
    require!(
        version.major == Version::NEWEST.major,
        VERSION,
        "there is no SPIR-V {version}"
    );
    require!(
        version <= highest,
        VERSION,
        "the module is SPIR-V {version}, and {environment} takes {highest} at most"
    );
    Ok(())
}

fn check_bound(cx: &Context) -> Outcome {
    let limit = cx.options.limits.max_id_bound;
    require!(
        cx.bound <= limit,
        BOUND,
        "the bound on ids is {}, above the limit of {limit}",
        cx.bound
    );
    Ok(())
}
