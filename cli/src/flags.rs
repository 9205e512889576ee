//! What the flags of several commands share.

use clap::{
    Arg, ArgAction,
    builder::{PossibleValuesParser, TypedValueParser},
};
use spirv_ops::analysis::Environment;

/// Parses `--target-env`, and lists its names in help and completions.
pub fn environment() -> impl TypedValueParser<Value = Environment> {
    PossibleValuesParser::new(Environment::names()).try_map(|name| name.parse::<Environment>())
}

/// Lets a switch be given as `--flag=true` or `--flag=false` too, as SPIRV-Tools does.
pub fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .num_args(0..=1)
        .require_equals(true)
        .required(false)
        .value_name("BOOL")
        .default_value("false")
        .default_missing_value("true")
        .hide_default_value(true)
        .hide_possible_values(true)
}
