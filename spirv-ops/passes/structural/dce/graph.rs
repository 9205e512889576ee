//! What keeps each op alive, beyond being an operand of a live op.
//!
//! A construct is live when its merge op is, and a function when its `OpFunction` is.

use super::super::{branches::Declared, common, debug_info::Marker};
use crate::{
    Block, Function, Id, Module, OpRef, Value,
    analysis::{Cfg, Region, Regions},
    ir::IdTable,
    match_op, op,
    spec::{
        BuiltIn, Capability, DecorationKind, LinkageType, Opcode, Section, StorageClass, Trait,
    },
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};

/// An op, by its place in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where an op in a function stands.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub function: Node,
    /// The merge op of the innermost construct, or else the function.
    pub construct: Node,
}

pub(super) struct Graph<'m> {
    pub module: &'m Module,
    pub ops: Vec<OpRef<'m>>,
    pub homes: Vec<Option<Home>>,
    pub definitions: IdTable<Option<Node>>,
    /// By block.
    pub terminators: IdTable<Option<Node>>,
    pub roots: Vec<Node>,
    /// The ops that are live if another is.
    pub followers: HashMap<Node, Vec<Node>>,
    /// The stores to each variable whose only purpose is to be read.
    pub stores: HashMap<Node, Vec<Node>>,
    /// The calls of each function.
    pub calls: HashMap<Node, Vec<Node>>,
    /// The functions that have effects whatever else is live.
    pub effectful: Vec<Node>,
    /// By pointer, the variable that it leads into.
    bases: IdTable<Option<Base>>,
    has_aliased_workgroups: bool,
}

#[derive(Clone, Copy)]
enum Base {
    /// Nothing outside the module sees what it holds.
    Hidden(Node),
    Volatile,
}

/// The constructs of one function, by their merge ops.
#[derive(Default)]
struct Constructs {
    /// For each block, the construct around its label and that around its terminator.
    around: HashMap<Block, (Option<Node>, Option<Node>)>,
    /// For each merge block and continue target, its constructs.
    exits: HashMap<Block, Vec<Node>>,
    /// The constructs that control never leaves by their merge block.
    endless: HashSet<Node>,
}

impl<'m> Graph<'m> {
    pub fn new(module: &'m Module, structured: &HashSet<Function>, keep_bindings: bool) -> Self {
        let ops: Vec<OpRef> = module.ops().collect();
        let aliasing = Capability::WorkgroupMemoryExplicitLayoutKHR;
        let mut graph = Self {
            module,
            homes: Vec::with_capacity(ops.len()),
            ops,
            definitions: IdTable::new(module),
            terminators: IdTable::new(module),
            roots: Vec::new(),
            followers: HashMap::new(),
            stores: HashMap::new(),
            calls: HashMap::new(),
            effectful: Vec::new(),
            bases: IdTable::new(module),
            has_aliased_workgroups: module.vce().enables(aliasing),
        };
        graph.find_definitions();
        while let Some(&op) = graph.ops.get(graph.homes.len()) {
            let node = Node(graph.homes.len() as u32);
            match op.cast::<op::Function>().map(|it| it.result()) {
                Some(function) => {
                    graph.add_function(node, function, structured.contains(&function))
                }
                None => {
                    graph.homes.push(None);
                    graph.add_global(node, keep_bindings);
                }
            }
        }
        graph
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Node, OpRef<'m>)> {
        (0..).map(Node).zip(self.ops.iter().copied())
    }

    fn find_definitions(&mut self) {
        let mut block = None;
        for (node, op) in (0..).map(Node).zip(&self.ops) {
            if let Some(id) = op.result() {
                self.definitions[id] = Some(node);
                block = (op.opcode() == Opcode::Label).then_some(id).or(block);
            } else if let Some(block) = block.filter(|_| op.is_terminator()) {
                self.terminators[block] = Some(node);
            }
        }
    }

    fn follow(&mut self, leader: Node, follower: Node) {
        self.followers.entry(leader).or_default().push(follower);
    }

    fn follow_id(&mut self, leader: impl Into<Id>, follower: Node) {
        if let Some(leader) = self.definitions[leader] {
            self.follow(leader, follower);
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
                if op.opcode() != Opcode::Decorate && op.opcode() != Opcode::MemberDecorate {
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
            _ if op.is(Trait::Constant) => self.is_visible_constant(op),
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
            let class = self
                .module
                .op(variable)
                .ok()
                .and_then(common::storage_class);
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

    fn is_exported(&self, id: impl Into<Id>) -> bool {
        common::linkage(self.module, id).is_some_and(|it| it != LinkageType::Import)
    }

    fn is_visible_variable(&self, variable: OpRef, keep_bindings: bool) -> bool {
        let Some(id) = variable.result() else {
            return false;
        };
        let has = |kind| self.module.decoration(id, kind).is_some();
        let is_named_from_outside = match common::storage_class(variable) {
            // `OpTraceNV` and its like name these by their locations.
            Some(StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR) => {
                has(DecorationKind::Location)
            }
            Some(StorageClass::PushConstant) => keep_bindings,
            _ => keep_bindings && has(DecorationKind::Binding),
        };
        is_named_from_outside || self.is_exported(id)
    }

    fn is_visible_constant(&self, constant: OpRef) -> bool {
        let decorations = constant.result().map(|id| self.module.decorations(id));
        decorations.into_iter().flatten().any(|it| {
            it.kind() == DecorationKind::SpecId || it.built_in() == Some(BuiltIn::WorkgroupSize)
        })
    }

    fn add_variable(&mut self, node: Node) {
        let op = self.ops[node.index()];
        let Some(id) = op.result() else {
            return;
        };
        let has = |kind| self.module.decoration(id, kind).is_some();
        let is_hidden = match common::storage_class(op) {
            Some(StorageClass::Function) => true,
            Some(StorageClass::Workgroup) if self.has_aliased_workgroups => false,
            Some(StorageClass::Private | StorageClass::Workgroup) => {
                !has(DecorationKind::LinkageAttributes)
            }
            _ => false,
        };
        self.bases[id] = match has(DecorationKind::Volatile) {
            true => Some(Base::Volatile),
            false => is_hidden.then_some(Base::Hidden(node)),
        };
    }

    fn add_function(&mut self, function: Node, id: Function, is_structured: bool) {
        let constructs = match is_structured {
            true => self.constructs(id),
            false => Constructs::default(),
        };
        self.homes.push(None);
        if self.is_exported(id) {
            self.roots.push(function);
        }
        let mut has_body = false;
        // The constructs around the ops of the current block, and around its terminator.
        let mut construct = function;
        let mut last_construct = function;
        while let Some(&op) = self.ops.get(self.homes.len()) {
            let node = Node(self.homes.len() as u32);
            let mut home = Home {
                function,
                construct,
            };
            if let Some(block) = op.cast::<op::Label>().map(|it| it.result()) {
                has_body = true;
                let (outer, inner) = constructs.around.get(&block).copied().unwrap_or_default();
                home.construct = outer.unwrap_or(function);
                last_construct = inner.unwrap_or(function);
                // A loop's header is part of the loop, and a selection's runs ahead of it.
                let is_loop = self.ops[last_construct.index()].opcode() == Opcode::LoopMerge;
                construct = if is_loop {
                    last_construct
                } else {
                    home.construct
                };
                self.follow(home.construct, node);
            } else if op.is(Trait::Merge) {
                let label = self.block_start(node);
                home = self.homes[label.index()].unwrap_or(home);
                if !is_structured || constructs.endless.contains(&node) {
                    self.follow(home.construct, node);
                }
            } else if op.is_terminator() {
                home.construct = last_construct;
                self.add_terminator(node, home, &constructs);
            } else if op.opcode() == Opcode::FunctionEnd {
                self.homes.push(None);
                self.follow(function, node);
                break;
            } else {
                self.add_plain(node, function);
            }
            self.homes.push(Some(home));
        }
        if !has_body {
            self.effectful.push(function);
        }
    }

    fn block_start(&self, node: Node) -> Node {
        let earlier = &self.ops[..node.index()];
        let label = earlier.iter().rposition(|op| op.opcode() == Opcode::Label);
        Node(label.unwrap_or(0) as u32)
    }

    fn constructs(&self, function: Function) -> Constructs {
        let mut constructs = Constructs::default();
        let function = self.module.function(function);
        let Some(function) = function.filter(|it| it.blocks().nth(1).is_some()) else {
            return constructs;
        };
        let cfg = Cfg::new(function);
        let regions = Regions::new(&cfg);
        let mut merge_ops = HashMap::new();
        for &block in cfg.blocks() {
            let Some(end) = self.terminators[block] else {
                continue;
            };
            let earlier = &self.ops[..end.index()];
            let last = earlier.iter().rposition(|&op| Marker::of(op).is_none());
            let node = Node(last.unwrap_or(0) as u32);
            let Some(declared) = Declared::by(self.ops[node.index()]) else {
                continue;
            };
            merge_ops.insert(block, node);
            for exit in declared.continue_target.into_iter().chain([declared.merge]) {
                constructs.exits.entry(exit).or_default().push(node);
            }
            if cfg.predecessors(declared.merge).next().is_none() {
                constructs.endless.insert(node);
            }
        }
        let merge_op = |region: Option<Region>| merge_ops.get(&region?.header()?).copied();
        for &block in cfg.blocks() {
            let inner = regions.innermost(block);
            let is_header = merge_ops.contains_key(&block);
            let outer = inner.and_then(|it| if is_header { it.parent() } else { Some(it) });
            constructs
                .around
                .insert(block, (merge_op(outer), merge_op(inner)));
        }
        constructs
    }

    fn add_terminator(&mut self, node: Node, home: Home, constructs: &Constructs) {
        let op = self.ops[node.index()];
        match op.opcode() {
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch | Opcode::Unreachable => {
                self.follow(home.construct, node);
                // A break or a continue matters as soon as the construct that it leaves does.
                op.for_each_use(|target| {
                    let block = self.module.block(target).map(|it| it.id());
                    let left = block.and_then(|block| constructs.exits.get(&block));
                    for &construct in left.into_iter().flatten() {
                        self.follow(construct, node);
                    }
                });
            }
            Opcode::Return | Opcode::ReturnValue => self.follow(home.function, node),
            _ => self.add_effect(node, home.function),
        }
    }

    fn add_effect(&mut self, node: Node, function: Node) {
        self.follow(function, node);
        if self.effectful.last() != Some(&function) {
            self.effectful.push(function);
        }
    }

    fn add_plain(&mut self, node: Node, function: Node) {
        let op = self.ops[node.index()];
        if op.is(Trait::Variable) {
            return self.add_variable(node);
        }
        if let (Some(pointer), Some(result)) = (derived_from(op), op.result()) {
            self.bases[result] = self.bases[pointer];
            return;
        }
        let base = |pointer: Value| self.bases[pointer].filter(|_| !op.is_volatile());
        let is_volatile = |pointer: Value| matches!(self.bases[pointer], Some(Base::Volatile));
        let written = match_op!(op {
            store: op::Store => base(store.pointer()),
            copy: op::CopyMemory => base(copy.target()).filter(|_| !is_volatile(copy.source())),
            _ => None,
        });
        let reads_volatile = op
            .cast()
            .is_some_and(|it: op::Load| is_volatile(it.pointer()));
        if let Some(Base::Hidden(variable)) = written {
            self.stores.entry(variable).or_default().push(node);
        } else if let Some(call) = op.cast::<op::FunctionCall>() {
            if let Some(callee) = self.definitions[call.function()] {
                self.calls.entry(callee).or_default().push(node);
            }
        } else if op.opcode() == Opcode::FunctionParameter {
            self.follow(function, node);
        } else if reads_volatile || op.has_effects() && !op.is_debug_info() {
            self.add_effect(node, function);
        }
    }
}

/// The pointer that an op's result leads into the same variable as.
fn derived_from(op: OpRef) -> Option<Value> {
    match_op!(op {
        it: op::AccessChain => Some(it.base()),
        it: op::InBoundsAccessChain => Some(it.base()),
        it: op::PtrAccessChain => Some(it.base()),
        it: op::InBoundsPtrAccessChain => Some(it.base()),
        it: op::CopyObject => Some(it.operand()),
        _ => None,
    })
}
