//! The flag that lets through what the library refused. The library itself knows no flags.

use spirv_ops::{Error, Limit, diagnostic::TextErrors, passes::PassError};

/// What to add to the error's message, such as "--max-id raises it".
pub fn for_error(error: &anyhow::Error) -> Option<&'static str> {
    match error.downcast_ref::<PassError>() {
        Some(error) => for_pass(error),
        None => for_limit(error.downcast_ref::<Error>()?.limit()?),
    }
}

pub fn for_text(errors: &TextErrors) -> Option<&'static str> {
    for_limit(errors.errors().iter().find_map(|error| error.limit())?)
}

fn for_limit(limit: Limit) -> Option<&'static str> {
    Some(match limit {
        Limit::ModuleBytes => "--max-bytes raises it",
        Limit::Id => "--max-id raises it",
        Limit::TypeNesting => "--max-type-nesting raises it",
        Limit::RegionNesting => "--max-region-nesting raises it",
        _ => return None,
    })
}

fn for_pass(error: &PassError) -> Option<&'static str> {
    match error {
        PassError::Edit(error) => for_limit(error.limit()?),
        PassError::TooMuchGrowth { .. } => Some("--max-growth raises it"),
        PassError::MixedVersions { .. } => Some("--use-highest-version links them"),
        PassError::Unresolved { .. } => Some("--allow-partial-linkage leaves it an import"),
        _ => None,
    }
}

/// The flag that relaxes the verifier's rule of this id.
pub fn for_rule(id: &str) -> Option<&'static str> {
    Some(match id {
        "words_are_known" => "--allow-unknown",
        "bit_field_width" => "--allow-vulkan-32-bit-bitwise",
        "local_size_id_is_allowed" => "--allow-localsizeid",
        "limit_control_flow_depth" => "--max-control-flow-nesting-depth",
        "limit_function_parameters" => "--max-function-args",
        "limit_id_bound" => "--max-id-bound",
        "limit_struct_depth" => "--max-struct-depth",
        "limit_struct_members" => "--max-struct-members",
        "limit_switch_cases" => "--max-switch-branches",
        "limit_variables" => "--max-local-variables or --max-global-variables",
        _ => return None,
    })
}
