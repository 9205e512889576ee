//! Building the graph: the ops of functions.

use super::{
    super::{branches::Declared, debug_info::Marker},
    graph::{Graph, Home, Node},
};
use crate::{
    Block, Function, OpRef, Value,
    analysis::{Cfg, Region, Regions},
    match_op, op,
    spec::{Opcode, Trait},
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};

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

impl Graph<'_> {
    pub fn add_function(&mut self, function: Node, id: Function, is_structured: bool) {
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
        let function = self.facts.module.function(function);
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
                    let block = self.facts.module.block(target).map(|it| it.id());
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
        if let Some(variable) = self.hidden_target(op) {
            self.stores.entry(variable).or_default().push(node);
        } else if let Some(call) = op.cast::<op::FunctionCall>() {
            if let Some(callee) = self.definitions[call.function()] {
                self.calls.entry(callee).or_default().push(node);
            }
        } else if op.opcode() == Opcode::FunctionParameter {
            self.follow(function, node);
        } else if self.facts.has_effects(op) && !op.is_debug_info() {
            self.add_effect(node, function);
        }
    }

    /// The hidden variable that an op writes to, if it does nothing else that can be seen.
    fn hidden_target(&self, op: OpRef) -> Option<Node> {
        let (target, source) = match_op!(op {
            store: op::Store => (store.pointer(), None),
            copy: op::CopyMemory => (copy.target(), Some(copy.source())),
            _ => return None,
        });
        let variable = self.facts.pointer(target).root();
        let is_volatile = |pointer: Value| self.facts.pointer(pointer).is_volatile();
        let is_plain =
            !op.is_volatile() && !is_volatile(target) && !source.is_some_and(is_volatile);
        self.definitions[variable].filter(|_| self.is_hidden[variable] && is_plain)
    }
}
