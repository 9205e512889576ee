//! Building the graph: the ops of functions.

use super::{
    super::common,
    constructs::{Constructs, Nesting},
    graph::{Graph, Home, Node},
};
use crate::{
    Function, Id, OpRef, Value, match_op, op,
    spec::{DecorationKind, Opcode, Trait},
};

impl Graph<'_> {
    /// Without `constructs`, every branch of the function stays.
    pub fn add_function(&mut self, function: Node, id: Function, constructs: Option<&Constructs>) {
        self.homes.push(None);
        let decorations = self.facts.decorations();
        if self.is_exported(id) || decorations.has(id, DecorationKind::ReferencedIndirectlyINTEL) {
            self.roots.push(function);
        }
        let mut has_body = false;
        let mut nesting = Nesting::default();
        // The construct around the ops of the current block.
        let mut construct = function;
        while let Some(&op) = self.ops.get(self.homes.len()) {
            let node = Node(self.homes.len() as u32);
            let mut home = Home {
                function,
                construct,
            };
            if let Some(block) = op.cast::<op::Label>().map(|it| it.result()) {
                has_body = true;
                nesting = constructs.map_or(nesting, |all| all[block.id()]);
                home.construct = nesting.outer.unwrap_or(function);
                // A loop's header is part of the loop, and a selection's runs ahead of it.
                let is_loop = |it: &Node| self.ops[it.index()].opcode() == Opcode::LoopMerge;
                construct = nesting.inner.filter(is_loop).unwrap_or(home.construct);
                self.follow(home.construct, node);
            } else if op.is(Trait::Merge) {
                home.construct = nesting.outer.unwrap_or(function);
                if constructs.is_none() || nesting.never_merges {
                    self.follow(home.construct, node);
                }
            } else if op.is_terminator() {
                home.construct = nesting.inner.unwrap_or(function);
                self.add_terminator(node, home, constructs);
                if nesting.is_endless {
                    self.add_effect(node, function);
                }
            } else if op.opcode() == Opcode::FunctionEnd {
                self.homes.push(None);
                self.follow(function, node);
                break;
            } else {
                self.add_plain(node, function);
            }
            self.homes.push(Some(home));
        }
        if !has_body || common::is_replaceable(self.facts.module, id) {
            self.effectful.push(function);
        }
    }

    fn add_terminator(&mut self, node: Node, home: Home, constructs: Option<&Constructs>) {
        let op = self.ops[node.index()];
        match op.opcode() {
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch | Opcode::Unreachable => {
                self.follow(home.construct, node);
                op.for_each_use(|target| match constructs {
                    // A break or a continue matters as soon as the construct that it leaves does.
                    Some(all) => {
                        for left in all[target].merges.into_iter().chain(all[target].continues) {
                            self.follow(left, node);
                        }
                    }
                    // Nothing says that a kernel's loop ends.
                    None if self.is_earlier_block(target, node) => {
                        self.add_effect(node, home.function)
                    }
                    None => {}
                });
            }
            Opcode::Return | Opcode::ReturnValue => self.follow(home.function, node),
            _ => self.add_effect(node, home.function),
        }
    }

    fn is_earlier_block(&self, id: Id, than: Node) -> bool {
        self.terminators[id].is_some_and(|end| end.0 <= than.0)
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
            self.stores.push(variable, node);
        } else if let Some(call) = op.cast::<op::FunctionCall>() {
            if let Some(callee) = self.definitions[call.function()] {
                self.calls.push(callee, node);
            }
        } else if op.opcode() == Opcode::FunctionParameter {
            self.follow(function, node);
        } else if op.is(Trait::Continued) {
            self.follow(Node(node.0.saturating_sub(1)), node);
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
            || !op.is_volatile() && !is_volatile(target) && !source.is_some_and(is_volatile);
        self.definitions[variable].filter(|_| self.is_hidden[variable] && is_plain())
    }
}
