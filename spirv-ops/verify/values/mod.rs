//! The rules about ops that make values, beyond what their `types` rows say.

mod arithmetic;
mod clspv;
mod composites;
mod constants;
mod conversions;
mod cooperative;
mod debug_info;
mod debug_lines;
mod extended;
mod floats;
mod graph_debug;
mod graphs;
mod rays;
mod tensors;

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[
    arithmetic::RULES,
    clspv::RULES,
    composites::RULES,
    constants::RULES,
    conversions::RULES,
    cooperative::RULES,
    debug_info::RULES,
    debug_lines::RULES,
    extended::RULES,
    floats::RULES,
    graph_debug::RULES,
    graphs::RULES,
    rays::RULES,
    tensors::RULES,
];
