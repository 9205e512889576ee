//! The rules about memory, pointers, images and groups.

mod access_chains;
mod atomics;
mod common;
mod contents;
mod cooperative;
mod descriptor_indexing;
mod groups;
mod image;
mod image_access;
mod image_operands;
mod image_processing;
mod image_queries;
mod image_types;
mod loads_and_stores;
mod logical_pointers;
mod mask;
mod memory_operands;
mod pipes;
mod scopes;
mod semantics;
mod variable_pointers;
mod variables;
mod vulkan_variables;

use super::rule::Rule;

pub(super) static FILES: &[&[&Rule]] = &[
    variables::RULES,
    vulkan_variables::RULES,
    loads_and_stores::RULES,
    memory_operands::RULES,
    access_chains::RULES,
    descriptor_indexing::RULES,
    logical_pointers::RULES,
    variable_pointers::RULES,
    atomics::RULES,
    scopes::RULES,
    semantics::RULES,
    image_types::RULES,
    image_access::RULES,
    image_operands::RULES,
    image_queries::RULES,
    image_processing::RULES,
    groups::RULES,
    pipes::RULES,
    cooperative::RULES,
];
