//! The header, and the version, capabilities and extensions.

use crate::{analysis::requirements, verify::prelude::*};

cited_rules!(
    /// The version of the module is one that its environment takes.
    #[rule(Layout)]
    const VERSION: &str = "version_fits_environment";

    /// The bound in the header is within the universal limit.
    #[rule(Limits)]
    const BOUND: &str = "limit_id_bound";

    /// The module declares the version, capabilities and extensions that its ops need, and the
    /// environment has them.
    #[rule(Requirements)]
    const NEEDS: &str = "needs_are_declared";
);

pub(super) fn check(cx: &Context, report: &mut Report) {
    for judgement in [check_version(cx), check_bound(cx)] {
        if let Err(breach) = judgement {
            report.add_to_module(breach);
        }
    }
    // A capability that the grammar lacks may imply any other.
    if cx
        .declared
        .capabilities()
        .all(|capability| capability.info().is_some())
    {
        for need in requirements::unmet(cx.module, &cx.declared) {
            report.add(need.op(), fault!("{need}").of(NEEDS));
        }
    }
}

fn check_version(cx: &Context) -> Judgement {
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

fn check_bound(cx: &Context) -> Judgement {
    let limit = cx.options.limits.max_id_bound;
    require!(
        cx.bound <= limit,
        BOUND,
        "the bound on ids is {}, above the limit of {limit} (--max-id-bound)",
        cx.bound
    );
    Ok(())
}
