//! Building the graph: the module as a whole, and what stands outside functions.

use super::{
    super::common,
    constructs::Constructs,
    graph::{Graph, Lists, Node},
};
use crate::{
    Function, Id, Module, OpRef,
    analysis::{Analyses, Variable},
    ir::IdTable,
    op,
    spec::{
        BuiltIn, Capability, DecorationKind, LinkageType, Opcode, Section, StorageClass, Trait,
    },
};
use alloc::vec::Vec;

impl<'m> Graph<'m> {
    /// `is_structured` tells the functions whose selections and loops may be removed.
    pub fn new(
        module: &'m Module,
        is_structured: impl Fn(Function) -> bool,
        keep_bindings: bool,
    ) -> Self {
        let ops: Vec<OpRef> = module.ops().collect();
        let mut graph = Self {
            facts: Analyses::new(module),
            homes: Vec::with_capacity(ops.len()),
            definitions: IdTable::new(module),
            terminators: IdTable::new(module),
            roots: Vec::new(),
            followers: Lists::new(ops.len()),
            stores: Lists::new(ops.len()),
            calls: Lists::new(ops.len()),
            effectful: Vec::new(),
            is_hidden: IdTable::new(module),
            has_debug_info: false,
            ops,
        };
        graph.find_definitions();
        let mut constructs = Constructs::new(module);
        while let Some(&op) = graph.ops.get(graph.homes.len()) {
            let node = Node(graph.homes.len() as u32);
            match op.cast::<op::Function>().map(|it| it.result()) {
                Some(function) => {
                    let is_structured = is_structured(function);
                    if is_structured {
                        constructs.add(&graph, function);
                    }
                    graph.add_function(node, function, is_structured.then_some(&constructs));
                }
                None => {
                    graph.homes.push(None);
                    graph.add_global(node, keep_bindings);
                }
            }
        }
        graph
    }

    fn find_definitions(&mut self) {
        let mut block = None;
        for (node, op) in (0..).map(Node).zip(&self.ops) {
            self.has_debug_info |= op.is(Trait::Location) || op.is_debug_info();
            if let Some(id) = op.result() {
                self.definitions[id] = Some(node);
                block = (op.opcode() == Opcode::Label).then_some(id).or(block);
            } else if let Some(block) = block.filter(|_| op.is_terminator()) {
                self.terminators[block] = Some(node);
            }
        }
    }

    fn add_global(&mut self, node: Node, keep_bindings: bool) {
        let op = self.ops[node.index()];
        if let Some(declaration) = op.cast::<op::TypeForwardPointer>() {
            return self.follow_id(declaration.pointer_type(), node);
        }
        let is_root = match op.section() {
            Some(Section::Name) => false,
            Some(Section::Annotation) => {
                // Only one that uses an id has anything to keep alive.
                let mut uses_an_id = false;
                op.for_each_use(|_| uses_an_id = true);
                if uses_an_id {
                    op.for_each_target(|target| self.follow_id(target, node));
                }
                false
            }
            _ if op.is(Trait::Continued) => {
                return self.follow(Node(node.0.saturating_sub(1)), node);
            }
            _ if op.is(Trait::Variable) => {
                self.add_variable(node);
                self.is_visible_variable(op, keep_bindings)
            }
            _ if op.is(Trait::Constant) => op.has_effects() || self.is_visible_constant(op),
            _ => op.has_effects() && !op.is_debug_info(),
        };
        self.roots.extend(is_root.then_some(node));
        if let Some(entry) = op.cast::<op::EntryPoint>() {
            self.add_interface(entry);
        }
    }

    /// An entry point keeps what the stages before and after it see, and no other variable.
    fn add_interface(&mut self, entry: op::EntryPoint) {
        self.roots.extend(self.definitions[entry.entry_point()]);
        for variable in entry.interface() {
            let class = self.facts.variable(variable).map(|it| it.storage_class);
            let is_own = matches!(
                class,
                Some(
                    StorageClass::Private
                        | StorageClass::Workgroup
                        | StorageClass::CrossWorkgroup
                        | StorageClass::UniformConstant
                        | StorageClass::Uniform
                        | StorageClass::StorageBuffer
                        | StorageClass::PushConstant
                        | StorageClass::AtomicCounter
                        | StorageClass::Image
                )
            );
            self.roots
                .extend(self.definitions[variable].filter(|_| !is_own));
        }
    }

    pub fn is_exported(&self, id: impl Into<Id>) -> bool {
        common::linkage(self.facts.module, id).is_some_and(|it| it != LinkageType::Import)
    }

    fn is_visible_variable(&self, variable: OpRef, keep_bindings: bool) -> bool {
        let Some(variable) = Variable::of(variable) else {
            return false;
        };
        let id = variable.result;
        let has = |kind| self.facts.decorations().has(id, kind);
        let is_named_from_outside = match variable.storage_class {
            // `OpTraceNV` and its like name these by their locations.
            StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR => {
                has(DecorationKind::Location)
            }
            StorageClass::PushConstant => keep_bindings,
            _ => keep_bindings && has(DecorationKind::Binding),
        };
        is_named_from_outside || has(DecorationKind::HostAccessINTEL) || self.is_exported(id)
    }

    fn is_visible_constant(&self, constant: OpRef) -> bool {
        let decorations = constant
            .result()
            .map(|id| self.facts.module.decorations(id));
        decorations.into_iter().flatten().any(|it| {
            it.kind() == DecorationKind::SpecId || it.built_in() == Some(BuiltIn::WorkgroupSize)
        })
    }

    pub fn add_variable(&mut self, node: Node) {
        let Some(variable) = Variable::of(self.ops[node.index()]) else {
            return;
        };
        let id = variable.result;
        let aliasing = Capability::WorkgroupMemoryExplicitLayoutKHR;
        self.is_hidden[id] = match variable.storage_class {
            StorageClass::Function => true,
            StorageClass::Workgroup if self.facts.vce().enables(aliasing) => false,
            StorageClass::Private | StorageClass::Workgroup => {
                let has = |kind| self.facts.decorations().has(id, kind);
                !has(DecorationKind::LinkageAttributes) && !has(DecorationKind::HostAccessINTEL)
            }
            _ => false,
        };
    }
}
