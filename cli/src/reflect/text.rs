//! The reports as tables for people.

use super::{
    entry_point::{AccessReport, EntryPointReport, InterfaceReport, ModeReport},
    members::{DimensionReport, MemberReport, TypeReport},
    pipeline::PipelineReport,
    report::{BindingReport, BlockReport, ModuleReport},
    table::Table,
};
use crate::io;
use serde_json::Value as Json;
use std::{fmt::Display, path::Path};

const INDENT: usize = 2;

pub fn module(report: &ModuleReport) -> String {
    let mut out = format!("{}\n", io::label(Path::new(&*report.path)));
    bindings(report).write(INDENT, &mut out);
    buffers(report).write(INDENT, &mut out);
    spec_constants(report).write(INDENT, &mut out);
    for entry in &report.entry_points {
        entry_point(entry, report, &mut out);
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
    for binding in &report.bindings {
        bindings.row([
            binding.set.to_string(),
            binding.binding.to_string(),
            binding.descriptor_type.into(),
            count(binding.count),
            or_blank(binding.size),
            access(binding.access),
            binding.stages.join(", "),
        ]);
    }
    let mut ranges = Table::new(["push constant offset", "size", "stages"]);
    for range in &report.push_constant_ranges {
        ranges.row([
            range.offset.to_string(),
            range.size.to_string(),
            range.stages.join(", "),
        ]);
    }
    let mut out = String::from("pipeline\n");
    stages.write(INDENT, &mut out);
    bindings.write(INDENT, &mut out);
    ranges.write(INDENT, &mut out);
    out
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
    for binding in &report.bindings {
        table.row([
            binding.set.to_string(),
            binding.binding.to_string(),
            binding.descriptor_type.unwrap_or("none").into(),
            count(binding.count),
            or_blank(binding.size),
            binding_name(binding).into(),
            binding_notes(binding),
        ]);
    }
    table
}

fn binding_name<'r>(binding: &'r BindingReport) -> &'r str {
    binding
        .name
        .or(binding.ty.type_name)
        .unwrap_or(&binding.variable)
}

fn block_name<'r>(block: &'r BlockReport) -> &'r str {
    block.name.or(block.ty.type_name).unwrap_or(&block.variable)
}

fn binding_notes(binding: &BindingReport) -> String {
    let image = binding.image.as_ref();
    notes([
        image.map(|it| it.dim.clone()),
        image.and_then(|it| it.format.clone().or(it.sampled_type.clone())),
        flag(image.is_some_and(|it| it.arrayed), "arrayed"),
        flag(image.is_some_and(|it| it.multisampled), "multisampled"),
        flag(image.is_some_and(|it| it.depth == Some(true)), "depth"),
        binding
            .input_attachment_index
            .map(|it| format!("attachment {it}")),
        flag(binding.read_only, "read-only"),
        flag(binding.write_only, "write-only"),
        flag(binding.aliased, "aliased"),
        flag(binding.counter.is_some(), "has a counter"),
    ])
}

/// Every block with its members.
fn buffers(report: &ModuleReport) -> Table<5> {
    let mut table = Table::new(["block", "offset", "size", "type", "notes"]);
    for binding in report.bindings.iter().filter(|it| it.members.is_some()) {
        table.row([
            binding_name(binding).into(),
            String::new(),
            or_blank(binding.size),
            type_text(&binding.ty),
            format!("set {}, binding {}", binding.set, binding.binding),
        ]);
        add_members(&mut table, binding.members.as_deref(), 1);
    }
    let push_constants = report
        .push_constants
        .iter()
        .map(|it| (it, "push constants"));
    let shader_records = report.shader_records.iter().map(|it| (it, "shader record"));
    for (block, kind) in push_constants.chain(shader_records) {
        table.row([
            block_name(block).into(),
            block.offset.to_string(),
            block.size.to_string(),
            type_text(&block.ty),
            kind.into(),
        ]);
        add_members(&mut table, block.members.as_deref(), 1);
    }
    for pointer in &report.pointers {
        table.row([
            format!("behind pointer {}", pointer.pointer),
            String::new(),
            or_blank(pointer.size),
            type_text(&pointer.ty),
            String::new(),
        ]);
        add_members(&mut table, pointer.members.as_deref(), 1);
    }
    table
}

fn add_members(table: &mut Table<5>, members: Option<&[MemberReport]>, depth: usize) {
    for (index, member) in members.unwrap_or_default().iter().enumerate() {
        let strides = member.ty.array.iter().filter_map(|it| it.stride);
        let strides = strides.map(|stride| Some(format!("array stride {stride}")));
        let others = [
            member
                .matrix_stride
                .map(|stride| format!("matrix stride {stride}")),
            member.matrix_order.map(|order| order.replace('_', "-")),
        ];
        table.row([
            indented(depth, member.name, index),
            member.offset.to_string(),
            member.size.to_string(),
            type_text(&member.ty),
            notes(strides.chain(others)),
        ]);
        add_members(table, member.members.as_deref(), depth + 1);
    }
}

fn spec_constants(report: &ModuleReport) -> Table<5> {
    let mut table = Table::new(["spec id", "type", "default", "given", "name"]);
    for constant in &report.spec_constants {
        let given = Some(&constant.value).filter(|&value| *value != constant.default);
        table.row([
            constant.id.to_string(),
            constant.scalar.clone(),
            unquoted(&constant.default),
            or_blank(given.map(unquoted)),
            constant.name.unwrap_or(&constant.constant).into(),
        ]);
    }
    table
}

fn entry_point(entry: &EntryPointReport, module: &ModuleReport, out: &mut String) {
    let stage = entry.stage.unwrap_or(&entry.execution_model);
    *out += &format!("\n  entry point {} ({stage})\n", io::inert(entry.name));
    if !entry.execution_modes.is_empty() {
        let modes = entry.execution_modes.iter().map(|it| Some(mode(it)));
        *out += &format!("    modes: {}\n", notes(modes));
    }
    if let Some((size, spec_ids)) = entry.workgroup_size.zip(entry.workgroup_size_spec_ids) {
        let axes = size
            .iter()
            .zip(spec_ids)
            .map(|(&size, ids)| axis(size, ids));
        *out += &format!(
            "    workgroup size: {}\n",
            axes.collect::<Vec<_>>().join(" x ")
        );
    }
    if let Some(bytes @ 1..) = entry.workgroup_memory {
        *out += &format!("    workgroup memory: {bytes} bytes\n");
    }
    uses(entry, module).write(2 * INDENT, out);
    for (side, variables) in [("input", &entry.inputs), ("output", &entry.outputs)] {
        let mut table = Table::new([side, "location", "type", "format", "notes"]);
        add_interface(&mut table, variables, 0);
        table.write(2 * INDENT, out);
    }
}

fn mode(mode: &ModeReport) -> String {
    let operands = mode.operands.iter().map(|it| format!(" {}", unquoted(it)));
    mode.name.clone() + &operands.collect::<String>()
}

fn axis(size: u32, spec_ids: &[u32]) -> String {
    if spec_ids.is_empty() {
        return size.to_string();
    }
    let spec_ids = notes(spec_ids.iter().map(|id| Some(id.to_string())));
    format!("{size} (spec id {spec_ids})")
}

fn uses(entry: &EntryPointReport, module: &ModuleReport) -> Table<4> {
    let mut table = Table::new(["uses", "set", "binding", "access"]);
    // Names are cut short, since each is repeated for every entry point.
    let brief = |name| format!("{name:.200}");
    for used in &entry.bindings {
        table.row([
            brief(binding_name(&module.bindings[used.index])),
            used.set.to_string(),
            used.binding.to_string(),
            access(used.access),
        ]);
    }
    for used in &entry.push_constants {
        let name = brief(block_name(&module.push_constants[used.index]));
        table.row([name, String::new(), "push".into(), access(used.access)]);
    }
    table
}

fn add_interface(table: &mut Table<5>, variables: &[InterfaceReport], depth: usize) {
    for (index, variable) in variables.iter().enumerate() {
        let name = variable.name.or((depth == 0).then_some(&variable.variable));
        // The members of a block may lie apart, and their own rows tell where.
        let is_block = variable.members.is_some() && variable.ty.array.is_empty();
        let locations = variable
            .location
            .map(|first| match variable.location_count {
                count @ 2.. if !is_block => format!("{first}-{}", first + (count - 1)),
                _ => first.to_string(),
            });
        let notes = notes([
            variable
                .built_in
                .as_ref()
                .map(|it| format!("built-in {it}")),
            (variable.component != 0).then(|| format!("component {}", variable.component)),
            (variable.index != 0).then(|| format!("index {}", variable.index)),
            variable
                .per_vertex
                .as_ref()
                .map(|it| format!("per vertex {}", brackets(it))),
            flag(variable.patch, "patch"),
            flag(variable.flat, "flat"),
            variable.semantic.map(String::from),
        ]);
        table.row([
            indented(depth, name, index),
            or_blank(locations),
            type_text(&variable.ty),
            or_blank(variable.location.and(variable.format.as_ref())),
            notes,
        ]);
        add_interface(
            table,
            variable.members.as_deref().unwrap_or_default(),
            depth + 1,
        );
    }
}

fn type_text(ty: &TypeReport) -> String {
    let shape = ty.shape.as_deref().unwrap_or_default();
    let element = match (ty.type_name, &ty.type_id) {
        (Some(name), _) => name.into(),
        (None, Some(id)) if shape == "pointer" => format!("pointer {id}"),
        _ => shape.to_owned(),
    };
    element + &ty.array.iter().map(brackets).collect::<String>()
}

fn brackets(dimension: &DimensionReport) -> String {
    format!("[{}]", or_blank(dimension.length))
}

/// A member without a name goes by its index.
fn indented(depth: usize, name: Option<&str>, index: usize) -> String {
    " ".repeat(depth * INDENT) + &name.map_or_else(|| format!("#{index}"), String::from)
}

fn access(access: AccessReport) -> String {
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

fn flag(is_set: bool, text: &str) -> Option<String> {
    is_set.then(|| text.into())
}

fn notes(notes: impl IntoIterator<Item = Option<String>>) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn or_blank(value: Option<impl Display>) -> String {
    value.map(|it| it.to_string()).unwrap_or_default()
}

fn unquoted(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}
