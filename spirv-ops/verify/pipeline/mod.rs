//! The rules about entry points, their stages, their interfaces and decorations.

mod block_layout;
mod built_in_uses;
mod built_ins;
mod decorated;
mod decoration_meanings;
mod decorations;
mod dependents;
mod descriptor_heaps;
mod entry_points;
mod feedback;
mod footprints;
mod interfaces;
mod linkage;
mod locations;
mod marks;
mod mesh;
mod modes;
mod placement;
mod resources;
mod stages;
pub(crate) mod tables;
mod variables;
mod views;
mod workgroups;

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[
    entry_points::RULES,
    linkage::RULES,
    modes::RULES,
    workgroups::RULES,
    stages::RULES,
    decorations::RULES,
    decoration_meanings::RULES,
    built_ins::RULES,
    built_in_uses::RULES,
    interfaces::RULES,
    locations::RULES,
    feedback::RULES,
    resources::RULES,
    block_layout::RULES,
    mesh::RULES,
    views::RULES,
    descriptor_heaps::RULES,
];
