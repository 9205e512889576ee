//! The rules about a module's structure: where ops stand, declarations, functions and control flow.

mod declarations;
mod flow;
mod functions;
mod layout;
mod limits;
mod requirements;
mod structure;
mod unknown;
mod vulkan_registry;

pub(super) use flow::Flow;
pub(super) use layout::Layout;

use super::prelude::*;

pub(super) static FILES: &[&[&Rule]] = &[
    layout::CITED,
    requirements::CITED,
    flow::CITED,
    structure::CITED,
    unknown::CITED,
    declarations::RULES,
    functions::RULES,
    limits::RULES,
    vulkan_registry::RULES,
];

/// Checks the rules that are about no single op.
pub(super) fn check_whole(cx: &Context, report: &mut Report) {
    requirements::check(cx, report);
    unknown::check(cx, report);
}
