//! The reports as tables for people.

use super::{
    entry_text::{self, Names},
    members::{MemberReport, Members},
    pipeline::PipelineReport,
    report::ModuleReport,
    table::Table,
};
use crate::io;
use serde_json::{Value as Json, json};
use spirv_ops::{
    analysis::MatrixOrder,
    reflect::{Access, Binding, BufferBlock, DataType, Dimension, Format, Image, Shape, Stages},
};
use std::{fmt::Display, path::Path};

pub const INDENT: usize = 2;

pub fn module(report: &ModuleReport) -> String {
    let mut out = format!("{}\n", io::label(Path::new(&*report.path)));
    bindings(report).write(INDENT, &mut out);
    buffers(report).write(INDENT, &mut out);
    spec_constants(report).write(INDENT, &mut out);
    let names = Names::new(report);
    for entry in report.entry_points {
        entry_text::write(entry, &names, &mut out);
    }
    out
}

pub fn pipeline(report: &PipelineReport) -> String {
    let mut stages = Table::new(["stage", "entry point", "module"]);
    for stage in &report.stages {
        let path = io::label(Path::new(&*stage.path));
        stages.row([or_blank(stage.stage), stage.name.into(), path]);
    }
    let mut bindings = Table::new([
        "set",
        "binding",
        "descriptor",
        "count",
        "size",
        "access",
        "stages",
    ]);
    for binding in &report.layout.bindings {
        bindings.row([
            binding.set.to_string(),
            binding.binding.to_string(),
            binding.descriptor_type.to_string(),
            count(binding.count),
            or_blank(binding.size),
            access(binding.access),
            stage_list(binding.stages),
        ]);
    }
    let mut ranges = Table::new(["push constant offset", "size", "stages"]);
    for range in &report.layout.push_constant_ranges {
        ranges.row([
            range.offset.to_string(),
            range.size.to_string(),
            stage_list(range.stages),
        ]);
    }
    let mut heaps = Table::new(["heap", "stages"]);
    for (heap, stages) in [
        ("resource", report.layout.resource_heap),
        ("sampler", report.layout.sampler_heap),
    ] {
        if !stages.is_empty() {
            heaps.row([heap.into(), stage_list(stages)]);
        }
    }
    let mut out = String::from("pipeline\n");
    stages.write(INDENT, &mut out);
    bindings.write(INDENT, &mut out);
    ranges.write(INDENT, &mut out);
    heaps.write(INDENT, &mut out);
    out
}

fn stage_list(stages: Stages) -> String {
    Vec::from_iter(stages.names()).join(", ")
}

fn bindings(report: &ModuleReport) -> Table<7> {
    let mut table = Table::new([
        "set",
        "binding",
        "descriptor",
        "count",
        "size",
        "name",
        "notes",
    ]);
    for binding in report.bindings.iter().map(|it| it.item) {
        table.row([
            binding.set.to_string(),
            binding.binding.to_string(),
            binding
                .descriptor_type
                .map_or("none", |it| it.name())
                .into(),
            count(binding.count),
            or_blank(binding.size),
            binding_name(binding),
            binding_notes(binding),
        ]);
    }
    table
}

pub fn binding_name(binding: &Binding) -> String {
    let type_name = binding.data.as_ref().and_then(|it| it.name.as_ref());
    let name = binding.name.as_ref().or(type_name).cloned();
    name.unwrap_or_else(|| binding.variable.to_string())
}

pub fn block_name(block: &BufferBlock) -> String {
    let name = block.name.as_ref().or(block.data.name.as_ref()).cloned();
    name.unwrap_or_else(|| block.variable.to_string())
}

pub fn image_notes(image: Image) -> [Option<String>; 5] {
    let format = Format::of_image(image.format).map(|it| it.to_string());
    [
        Some(image.dim.to_string()),
        format.or(image.sampled_type.map(|it| it.to_string())),
        flag(image.is_arrayed, "arrayed"),
        flag(image.is_multisampled, "multisampled"),
        flag(image.is_depth == Some(true), "depth"),
    ]
}

fn binding_notes(binding: &Binding) -> String {
    notes(
        binding.image.into_iter().flat_map(image_notes).chain([
            binding
                .input_attachment_index
                .map(|it| format!("attachment {it}")),
            flag(binding.is_read_only, "read-only"),
            flag(binding.is_write_only, "write-only"),
            flag(binding.is_aliased, "aliased"),
            flag(binding.counter.is_some(), "has a counter"),
        ]),
    )
}

/// Every block with its members.
fn buffers(report: &ModuleReport) -> Table<5> {
    let mut table = Table::new(["block", "offset", "size", "type", "notes"]);
    let mut add = |name, offset: Option<u32>, size: Option<u64>, data, notes: &str, members| {
        table.row([
            name,
            or_blank(offset),
            or_blank(size),
            type_text(data),
            notes.into(),
        ]);
        add_members(&mut table, members);
    };
    for (it, members) in report.bindings.iter().map(|it| (it.item, it.members)) {
        if let Some(data) = members.and(it.data.as_ref()) {
            let place = format!("set {}, binding {}", it.set, it.binding);
            add(binding_name(it), None, it.size, data, &place, members);
        }
    }
    for (blocks, kind) in [
        (&report.push_constants, "push constants"),
        (&report.shader_records, "shader record"),
    ] {
        for (it, members) in blocks.iter().map(|it| (it.item, it.members)) {
            add(
                block_name(it),
                Some(it.offset),
                Some(it.size.into()),
                &it.data,
                kind,
                members,
            );
        }
    }
    for (it, members) in report.heap_blocks.iter().map(|it| (it.item, it.members)) {
        add("from a heap".into(), None, it.size, it.data, "", members);
    }
    for (it, members) in report.pointers.iter().map(|it| (&it.item, it.members)) {
        let name = format!("behind pointer {}", it.pointee.pointer);
        add(name, None, it.size, &it.pointee.data, "", members);
    }
    table
}

fn add_members(table: &mut Table<5>, tree: Option<Members>) {
    let Some(tree) = tree else { return };
    for (
        index,
        MemberReport {
            member,
            used,
            members,
        },
    ) in tree.iter().enumerate()
    {
        let strides = member.data.dimensions.iter().filter_map(|it| it.stride);
        let strides = strides.map(|stride| Some(format!("array stride {stride}")));
        let others = [
            member
                .matrix_stride
                .map(|stride| format!("matrix stride {stride}")),
            member.matrix_order.map(|order| match order {
                MatrixOrder::ColumnMajor => "column-major".into(),
                MatrixOrder::RowMajor => "row-major".into(),
            }),
            flag(used == Some(false), "unused"),
        ];
        table.row([
            indented(tree.depth() + 1, member.name.as_deref(), index),
            member.offset.to_string(),
            member.size.to_string(),
            type_text(&member.data),
            notes(strides.chain(others)),
        ]);
        add_members(table, members);
    }
}

fn spec_constants(report: &ModuleReport) -> Table<5> {
    let mut table = Table::new(["spec id", "type", "default", "given", "name"]);
    for constant in report.spec_constants {
        let stored = json!(constant);
        let given = Some(&stored["value"]).filter(|&value| *value != stored["default"]);
        table.row([
            constant.spec_id.to_string(),
            constant.scalar.to_string(),
            unquoted(&stored["default"]),
            or_blank(given.map(unquoted)),
            constant
                .name
                .clone()
                .unwrap_or_else(|| constant.constant.to_string()),
        ]);
    }
    table
}

pub fn type_text(data: &DataType) -> String {
    let element = match (&data.name, data.shape) {
        (Some(name), _) => name.clone(),
        (None, Shape::Pointer) => format!("pointer {}", data.element),
        (None, shape) => shape.to_string(),
    };
    element + &data.dimensions.iter().map(brackets).collect::<String>()
}

pub fn brackets(dimension: &Dimension) -> String {
    format!("[{}]", or_blank(dimension.length))
}

/// A member without a name goes by its index.
pub fn indented(depth: usize, name: Option<&str>, index: usize) -> String {
    " ".repeat(depth * INDENT) + &name.map_or_else(|| format!("#{index}"), String::from)
}

pub fn access(access: Access) -> String {
    let done = notes([
        flag(access.read, "read"),
        flag(access.write, "write"),
        flag(access.atomic, "atomic"),
    ]);
    if done.is_empty() { "none".into() } else { done }
}

fn count(count: Option<u32>) -> String {
    count.map_or("runtime".into(), |it| it.to_string())
}

pub fn flag(is_set: bool, text: &str) -> Option<String> {
    is_set.then(|| text.into())
}

pub fn notes(notes: impl IntoIterator<Item = Option<String>>) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn or_blank(value: Option<impl Display>) -> String {
    value.map(|it| it.to_string()).unwrap_or_default()
}

pub fn unquoted(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}
