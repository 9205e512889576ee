//! A module, as it is printed: the library's answer, with the tree of members in each buffer.

use super::members::{Allowance, Members};
use crate::io;
use anyhow::Result;
use serde::Serialize;
use spirv_ops::{
    Type, Value,
    reflect::{
        Binding, BufferBlock, DataType, EntryPoint, Error, HeapUse, Pointee, Reflection,
        SpecConstant, Struct,
    },
};
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    path::Path,
};

#[derive(Default, Serialize)]
pub struct ModuleReport<'r> {
    pub path: Cow<'r, str>,
    pub error: Option<String>,
    pub warnings: &'r [String],
    pub entry_points: &'r [EntryPoint],
    pub bindings: Vec<WithMembers<'r, &'r Binding>>,
    pub push_constants: Vec<WithMembers<'r, &'r BufferBlock>>,
    pub shader_records: Vec<WithMembers<'r, &'r BufferBlock>>,
    pub heap_blocks: Vec<WithMembers<'r, HeapBlock<'r>>>,
    pub spec_constants: &'r [SpecConstant],
    pub pointers: Vec<WithMembers<'r, PointerReport<'r>>>,
    pub structs: &'r [Struct],
    pub notes: &'r [Error],
}

#[derive(Serialize)]
pub struct WithMembers<'r, T> {
    #[serde(flatten)]
    pub item: T,
    pub members: Option<Members<'r>>,
}

#[derive(Serialize)]
pub struct PointerReport<'r> {
    #[serde(flatten)]
    pub pointee: &'r Pointee,
    pub size: Option<u64>,
}

/// A struct that is read from a heap, or through a buffer in one.
#[derive(Clone, Copy, Serialize)]
pub struct HeapBlock<'r> {
    #[serde(flatten)]
    pub data: &'r DataType,
    pub size: Option<u64>,
}

type Paths<'r> = Vec<&'r [u32]>;

/// The members that any entry point of a module uses.
#[derive(Default)]
pub struct UsedMembers<'r> {
    variables: HashMap<Value, Paths<'r>>,
    heap_blocks: BTreeMap<Type, (HeapBlock<'r>, Paths<'r>)>,
}

impl<'r> UsedMembers<'r> {
    pub fn new(reflection: &'r Reflection) -> Self {
        let mut all = Self::default();
        for entry in &reflection.entry_points {
            for used in &entry.used_members {
                all.variables
                    .entry(used.variable)
                    .or_default()
                    .push(&used.path);
            }
            entry.heaps.iter().for_each(|it| all.add_heap_use(it));
        }
        let in_heaps = all.heap_blocks.values_mut().map(|it| &mut it.1);
        all.variables
            .values_mut()
            .chain(in_heaps)
            .for_each(|paths| paths.sort_unstable());
        all
    }

    fn add_heap_use(&mut self, used: &'r HeapUse) {
        let (Some(data), size @ Some(_)) = (&used.data, used.size) else {
            return;
        };
        let block = self.heap_blocks.entry(data.element);
        let (_, paths) = block.or_insert((HeapBlock { data, size }, Vec::new()));
        paths.extend(used.used_members.iter().map(|it| it.path.as_slice()));
        if used.descriptor_type.is_none() {
            paths.push(&[]);
        }
    }

    fn of(&self, variable: Value) -> &[&'r [u32]] {
        self.variables.get(&variable).map_or(&[], |it| it)
    }
}

impl<'r> ModuleReport<'r> {
    pub fn new(
        path: &'r Path,
        reflection: &'r Reflection,
        used: &'r UsedMembers,
        warnings: &'r [String],
    ) -> Self {
        let tree = |data, variable| Members::of(reflection, data, Some(used.of(variable)));
        let binding = |item: &'r Binding| WithMembers {
            item,
            members: item.data.as_ref().and_then(|it| tree(it, item.variable)),
        };
        let block = |item: &'r BufferBlock| WithMembers {
            item,
            members: tree(&item.data, item.variable),
        };
        let heap_block = |(item, paths): &'r (HeapBlock, Paths)| WithMembers {
            item: *item,
            members: Members::of(reflection, item.data, Some(paths)),
        };
        let pointer = |pointee: &'r Pointee| WithMembers {
            item: PointerReport {
                pointee,
                size: reflection.structure(pointee.data.element).map(|it| it.size),
            },
            members: Members::of(reflection, &pointee.data, None),
        };
        Self {
            path: path.to_string_lossy(),
            error: None,
            warnings,
            entry_points: &reflection.entry_points,
            bindings: reflection.bindings.iter().map(binding).collect(),
            push_constants: reflection.push_constants.iter().map(block).collect(),
            shader_records: reflection.shader_records.iter().map(block).collect(),
            heap_blocks: used.heap_blocks.values().map(heap_block).collect(),
            spec_constants: &reflection.spec_constants,
            pointers: reflection.pointers.iter().map(pointer).collect(),
            structs: &reflection.structs,
            notes: &reflection.warnings,
        }
    }

    pub fn failed(path: &'r Path, error: &anyhow::Error) -> Self {
        Self {
            path: path.to_string_lossy(),
            error: Some(io::message(error)),
            ..Self::default()
        }
    }

    /// The report, if its trees are small enough to print.
    pub fn within(self, mut allowance: Allowance) -> Result<Self> {
        let blocks = self.push_constants.iter().chain(&self.shader_records);
        let trees = (self.bindings.iter().map(|it| it.members))
            .chain(blocks.map(|it| it.members))
            .chain(self.heap_blocks.iter().map(|it| it.members))
            .chain(self.pointers.iter().map(|it| it.members));
        trees
            .flatten()
            .try_for_each(|tree| allowance.charge(tree))?;
        Ok(self)
    }
}
