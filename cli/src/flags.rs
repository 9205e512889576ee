//! What the flags of several commands share.

use crate::tools::Tool;
use clap::{
    Arg, Command,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use spirv_ops::analysis::Environment;
use std::ffi::OsStr;

/// Parses `--target-env`, and lists its names in help and completions.
pub fn environment() -> impl TypedValueParser<Value = Environment> {
    EnvironmentParser
}

#[derive(Clone)]
struct EnvironmentParser;

impl TypedValueParser for EnvironmentParser {
    type Value = Environment;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Environment, clap::Error> {
        let text = value.to_string_lossy();
        // SPIRV-Tools takes `vulkan1.2spv1.4` too, and ignores the version in it.
        let client = || {
            let (client, _) = text
                .split_once("spv")
                .filter(|_| Tool::called().is_some())?;
            client.parse().ok()
        };
        match text.parse().ok().or_else(client) {
            Some(environment) => Ok(environment),
            // For clap's error, which lists the names and suggests one.
            None => PossibleValuesParser::new(Environment::names())
                .try_map(|name| name.parse())
                .parse_ref(command, arg, value),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Environment::names().map(PossibleValue::new)))
    }
}
