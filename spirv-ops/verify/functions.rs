//! Functions: signatures, calls, returns, the order of blocks, and phis.

use super::{Category, Checked, Report, Verifier, ids::Site, require, types::class};
use crate::{
    Function, OpRef,
    analysis::{Cfg, DominatorTree, graph::NONE},
    ir::FunctionRef,
    spec::{DecorationKind, Defines, LinkageType, Opcode},
};
use alloc::{format, vec, vec::Vec};

/// The control flow of a function with several blocks.
struct Flow {
    cfg: Cfg,
    dominators: DominatorTree,
    /// For each node, the index of the latest phi that awaits it as a predecessor.
    awaited: Vec<u32>,
}

impl<'m> Verifier<'m> {
    /// The ops from the first function on.
    pub(super) fn functions(&self, report: &mut Report<'m>) {
        let mut next = self.module.ops().find(|op| op.opcode() == Opcode::Function);
        while let Some(op) = next {
            let function = op
                .result()
                .and_then(|id| self.module.function(id))
                .filter(|it| it.op().index() == op.index());
            next = match (function, op.info()) {
                (Some(function), _) => self.function(function, report),
                (None, info) => {
                    info.inspect(|info| self.op(op, info, Site::GLOBAL, report));
                    op.next()
                }
            };
        }
    }

    /// Gives the op after the function.
    fn function(&self, function: FunctionRef<'m>, report: &mut Report<'m>) -> Option<OpRef<'m>> {
        let head = *function.op();
        let (mut blocks, mut branches, mut is_understood, mut end) = (0, false, true, None);
        for op in self.module.ops_from(self.module.after(head.index())) {
            match op.opcode() {
                Opcode::Label => blocks += 1,
                Opcode::Branch | Opcode::BranchConditional | Opcode::Switch => branches = true,
                opcode @ (Opcode::FunctionEnd | Opcode::Function) => {
                    (end, is_understood) =
                        (Some(op), is_understood && opcode == Opcode::FunctionEnd);
                    break;
                }
                _ => is_understood &= !self.module.may_be_opaque() || op.info().is_some(),
            }
        }
        if blocks == 0 && is_understood {
            report.check(head, Category::Layout, self.is_imported(function.id()));
        }
        let mut flow = (is_understood && blocks > 0 && (blocks > 1 || branches)).then(|| {
            let cfg = Cfg::new(function);
            Flow {
                dominators: DominatorTree::new(&cfg.forward, &cfg.backward, 0),
                awaited: vec![0; blocks],
                cfg,
            }
        });

        let (mut node, end_index) = (NONE, end.map_or(0, |op| op.index()));
        for op in self
            .module
            .ops_from(head.index())
            .take_while(|op| op.index() != end_index)
        {
            let Some(info) = op.info() else { continue };
            if op.opcode() == Opcode::Label {
                node = node.wrapping_add(1);
            }
            let dominators = flow.as_ref().map(|flow| &flow.dominators);
            self.op(
                op,
                info,
                Site {
                    function: function.id().0,
                    node,
                    dominators,
                },
                report,
            );
            if let Some(flow) = flow
                .as_mut()
                .filter(|_| op.opcode() == Opcode::Phi && node != NONE)
            {
                report.check(
                    op,
                    Category::ControlFlow,
                    self.phi_edges(op, function.id(), node, flow),
                );
            }
        }
        if let Some(flow) = &flow {
            self.block_order(flow, report);
            if self.is_shader {
                self.structure(&flow.cfg, &flow.dominators, report);
            }
        }
        end
    }

    fn is_imported(&self, function: Function) -> Checked {
        let is_import = |words: &[u32]| {
            words.first() == Some(&DecorationKind::LinkageAttributes.get())
                && words.last() == Some(&LinkageType::Import.get())
        };
        require!(
            self.module
                .decoration_words(function.0, None)
                .any(is_import),
            "a function without a body must be imported"
        );
        Ok(())
    }

    fn block_order(
        &self,
        Flow {
            cfg, dominators, ..
        }: &Flow,
        report: &mut Report<'m>,
    ) {
        for terminator in cfg
            .backward
            .targets(0)
            .iter()
            .filter_map(|&from| cfg.nodes[from as usize].terminator)
        {
            report.add(
                self.module.op_at(terminator),
                Category::ControlFlow,
                "nothing may branch to the first block",
            );
        }
        for (block, node) in cfg.nodes.iter().zip(0..) {
            if let Some(dominator) = dominators
                .parent(node)
                .filter(|&dominator| dominator > node)
            {
                let message = format!(
                    "the block comes before {}, which dominates it",
                    cfg.block(dominator)
                );
                report.add(
                    self.module.op_at(block.label),
                    Category::ControlFlow,
                    message,
                );
            }
        }
    }

    fn phi_edges(&self, op: OpRef, function: Function, node: u32, flow: &mut Flow) -> Checked {
        let (pairs, predecessors) = (
            op.words()[3..].as_chunks::<2>().0,
            flow.cfg.backward.targets(node),
        );
        let (count, wanted) = (pairs.len(), predecessors.len());
        require!(
            count == wanted,
            "OpPhi must name each predecessor once: it names {count}, and the block has {wanted}"
        );
        predecessors
            .iter()
            .for_each(|&from| flow.awaited[from as usize] = op.index());
        for &[value, parent] in pairs {
            let (from, def) = (self.ids.get(parent), self.ids.get(value));
            if from.defines != Defines::Block || from.function != function.0 {
                continue;
            }
            let is_awaited = core::mem::take(&mut flow.awaited[from.node as usize]) == op.index();
            require!(
                is_awaited,
                "%{parent} is not a predecessor of the block, or is named twice"
            );
            let tree = &flow.dominators;
            let is_local = def.function == function.0 && def.node != NONE;
            require!(
                !is_local || !tree.is_reachable(from.node) || tree.dominates(def.node, from.node),
                "%{value} is defined in a block that does not dominate %{parent}"
            );
        }
        Ok(())
    }

    pub(super) fn phi_types(&self, words: &[u32]) -> Checked {
        words[3..].iter().step_by(2).try_for_each(|&value| {
            self.expect_type(
                format_args!("%{value}"),
                self.type_of(value),
                self.type_of(words[1]),
                "the result's type",
            )
        })
    }

    /// The return type and then the parameter types of a function, if they are known.
    pub(super) fn signature_of(&self, function: u32) -> Option<(&u32, &'m [u32])> {
        let head = self
            .module
            .def(function)
            .filter(|op| op.opcode() == Opcode::Function)?;
        let ty = self
            .module
            .def(*head.words().get(4)?)
            .filter(|op| op.opcode() == Opcode::TypeFunction)?;
        ty.words()[2..].split_first()
    }

    pub(super) fn signature(&self, head: OpRef) -> Checked {
        let words = head.words();
        let Some((&returned, wanted)) = self.signature_of(words[2]) else {
            return Ok(());
        };
        self.expect_type(
            "the result",
            self.types.get(words[1]),
            self.types.get(returned),
            "the function type's return type",
        )?;
        let ops = self.module.ops_from(self.module.after(head.index()));
        let ops = ops.take_while(|op| {
            !matches!(
                op.opcode(),
                Opcode::Label | Opcode::FunctionEnd | Opcode::Function
            )
        });
        let mut count = 0;
        for op in ops.filter(|op| op.opcode() == Opcode::FunctionParameter || op.info().is_none()) {
            let Some((ty, id)) = op.result_type().zip(op.result()) else {
                return Ok(());
            };
            let own = self.types.get(wanted.get(count).copied().unwrap_or(0));
            self.expect_type(
                format_args!("parameter {id}"),
                self.types.get(ty.0),
                own,
                "the type that the function type gives it",
            )?;
            count += 1;
        }
        require!(
            count == wanted.len(),
            "the function has {count} parameters, and its type has {}",
            wanted.len()
        );
        Ok(())
    }

    pub(super) fn call(&self, words: &[u32]) -> Checked {
        let Some((&returned, wanted)) = self.signature_of(words[3]) else {
            return Ok(());
        };
        self.expect_type(
            "the result",
            self.types.get(words[1]),
            self.types.get(returned),
            "the callee's return type",
        )?;
        let arguments = &words[4..];
        require!(
            arguments.len() == wanted.len(),
            "the callee takes {} arguments, and is given {}",
            wanted.len(),
            arguments.len()
        );
        arguments
            .iter()
            .zip(wanted)
            .try_for_each(|(&argument, &ty)| {
                self.expect_type(
                    format_args!("argument %{argument}"),
                    self.type_of(argument),
                    self.types.get(ty),
                    "its parameter's type",
                )
            })
    }

    pub(super) fn returned(&self, words: &[u32], function: u32) -> Checked {
        let wanted = self
            .types
            .get(self.module.def(function).map_or(0, |head| head.words()[1]));
        match words.get(1) {
            Some(&value) => self.expect_type(
                format_args!("value %{value}"),
                self.type_of(value),
                wanted,
                "the function's return type",
            ),
            None if wanted.is(class::VOID) => Ok(()),
            None => Err(format!(
                "the function must return a value of {}",
                self.show(wanted)
            )),
        }
    }

    pub(super) fn weights(words: &[u32]) -> Checked {
        require!(
            matches!(words.len(), 4 | 6),
            "a conditional branch has two weights or none"
        );
        Ok(())
    }
}
