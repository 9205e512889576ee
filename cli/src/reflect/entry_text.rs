//! An entry point as tables for people.

use super::{
    report::ModuleReport,
    table::Table,
    text::{
        INDENT, access, binding_name, block_name, brackets, flag, image_notes, indented, notes,
        or_blank, type_text, unquoted,
    },
};
use crate::io;
use serde_json::json;
use spirv_ops::{
    Value,
    reflect::{EntryPoint, Heap, InterfaceVariable},
    spec::ExecutionMode,
};
use std::collections::HashMap;

/// The name of each binding and of the push constants. They are cut short, since each is repeated
/// for every entry point.
pub struct Names(HashMap<Value, String>);

impl Names {
    pub fn new(module: &ModuleReport) -> Self {
        let bindings = module
            .bindings
            .iter()
            .map(|it| (it.item.variable, binding_name(it.item)));
        let blocks = module
            .push_constants
            .iter()
            .map(|it| (it.item.variable, block_name(it.item)));
        let brief = |(variable, name)| (variable, format!("{name:.200}"));
        Self(bindings.chain(blocks).map(brief).collect())
    }

    fn of(&self, variable: Value) -> String {
        self.0
            .get(&variable)
            .cloned()
            .unwrap_or_else(|| variable.to_string())
    }
}

pub fn write(entry: &EntryPoint, names: &Names, out: &mut String) {
    let stage = entry.stage.names().next();
    let stage = stage.map_or_else(|| entry.model.to_string(), String::from);
    *out += &format!("\n  entry point {} ({stage})\n", io::inert(&entry.name));
    if !entry.modes.is_empty() {
        let modes = entry.modes.iter().map(|it| Some(mode(it)));
        *out += &format!("    modes: {}\n", notes(modes));
    }
    if let Some(workgroup) = &entry.workgroup_size {
        let axes = [0, 1, 2].map(|it| axis(workgroup.size[it], &workgroup.spec_ids[it]));
        *out += &format!("    workgroup size: {}\n", axes.join(" x "));
    }
    if let Some(bytes @ 1..) = entry.workgroup_memory {
        *out += &format!("    workgroup memory: {bytes} bytes\n");
    }
    uses(entry, names).write(2 * INDENT, out);
    heaps(entry).write(2 * INDENT, out);
    samplings(entry, names).write(2 * INDENT, out);
    payloads(entry).write(2 * INDENT, out);
    for (side, variables) in [("input", &entry.inputs), ("output", &entry.outputs)] {
        let mut table = Table::new([side, "location", "type", "format", "notes"]);
        add_interface(&mut table, variables, 0);
        table.write(2 * INDENT, out);
    }
}

fn mode(mode: &ExecutionMode) -> String {
    let stored = json!(mode);
    let operands = stored["operands"].as_array().into_iter().flatten();
    operands.fold(mode.kind().to_string(), |text, it| {
        text + " " + &unquoted(it)
    })
}

fn axis(size: u32, spec_ids: &[u32]) -> String {
    if spec_ids.is_empty() {
        return size.to_string();
    }
    let spec_ids = notes(spec_ids.iter().map(|id| Some(id.to_string())));
    format!("{size} (spec id {spec_ids})")
}

fn uses(entry: &EntryPoint, names: &Names) -> Table<4> {
    let mut table = Table::new(["uses", "set", "binding", "access"]);
    for (bindings, push_constants, is_only_listed) in [
        (&entry.bindings, &entry.push_constants, false),
        (&entry.listed_bindings, &entry.listed_push_constants, true),
    ] {
        let access = |it| flag(is_only_listed, "only listed").unwrap_or_else(|| access(it));
        for used in bindings {
            let (set, binding) = (used.set.to_string(), used.binding.to_string());
            table.row([names.of(used.variable), set, binding, access(used.access)]);
        }
        for used in push_constants {
            table.row([
                names.of(used.variable),
                String::new(),
                "push".into(),
                access(used.access),
            ]);
        }
    }
    table
}

fn heaps(entry: &EntryPoint) -> Table<5> {
    let mut table = Table::new(["heap", "descriptor", "type", "access", "notes"]);
    for used in &entry.heaps {
        let heap = if used.heap == Heap::Sampler {
            "sampler"
        } else {
            "resource"
        };
        table.row([
            heap.into(),
            used.descriptor_type.map_or("none", |it| it.name()).into(),
            or_blank(used.data.as_ref().map(type_text)),
            access(used.access),
            notes(used.image.into_iter().flat_map(image_notes)),
        ]);
    }
    table
}

/// A combined image sampler that does not compare has nothing to tell.
fn samplings(entry: &EntryPoint, names: &Names) -> Table<3> {
    let mut table = Table::new(["samples", "with", "notes"]);
    let name = |variable| match names.0.contains_key(&variable) || entry.heaps.is_empty() {
        true => names.of(variable),
        false => "from a heap".into(),
    };
    for it in entry
        .samplings
        .iter()
        .filter(|it| it.compares || it.image != it.sampler)
    {
        table.row([
            name(it.image),
            name(it.sampler),
            notes([flag(it.compares, "compares")]),
        ]);
    }
    table
}

fn payloads(entry: &EntryPoint) -> Table<5> {
    let mut table = Table::new(["payload", "kind", "size", "access", "structure"]);
    for payload in &entry.payloads {
        table.row([
            payload
                .name
                .clone()
                .unwrap_or_else(|| payload.variable.to_string()),
            payload.kind.to_string(),
            or_blank(payload.size),
            access(payload.access),
            payload.structure.clone(),
        ]);
    }
    table
}

fn add_interface(table: &mut Table<5>, variables: &[InterfaceVariable], depth: usize) {
    for (index, variable) in variables.iter().enumerate() {
        let id = (depth == 0).then(|| variable.variable.to_string());
        // The members of a block may lie apart, and their own rows tell where.
        let is_block = !variable.members.is_empty() && variable.data.dimensions.is_empty();
        let locations = variable
            .location
            .map(|first| match variable.location_count {
                count @ 2.. if !is_block => format!("{first}-{}", first + (count - 1)),
                _ => first.to_string(),
            });
        table.row([
            indented(depth, variable.name.as_deref().or(id.as_deref()), index),
            or_blank(locations),
            type_text(&variable.data),
            or_blank(variable.location.and(variable.format)),
            interface_notes(variable),
        ]);
        add_interface(table, &variable.members, depth + 1);
    }
}

fn interface_notes(variable: &InterfaceVariable) -> String {
    let primitives = variable
        .per_primitive
        .as_ref()
        .map(|it| format!(" {}", brackets(it)));
    notes([
        variable.built_in.map(|it| format!("built-in {it}")),
        (variable.component != 0).then(|| format!("component {}", variable.component)),
        (variable.index != 0).then(|| format!("index {}", variable.index)),
        variable
            .per_vertex
            .map(|it| format!("per vertex {}", brackets(&it))),
        variable
            .is_per_primitive
            .then(|| format!("per primitive{}", or_blank(primitives))),
        flag(variable.is_patch, "patch"),
        flag(variable.is_flat, "flat"),
        variable.semantic.clone(),
        flag(!variable.access.read && !variable.access.write, "unused"),
    ])
}
