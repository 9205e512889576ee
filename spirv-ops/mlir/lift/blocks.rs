//! A function of the binary, cut into its blocks.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use super::survey::{Line, Survey, fault, is_plain};
use crate::analysis::{BlockEnds, Cfg, Node, NodeMap, Ty};
use crate::mlir::fault::Result;
use crate::mlir::growth::Grow;
use crate::spec::{OpInfo, Opcode, Trait};
use crate::{Block, Id, Op, OpRef, Value, op};

/// What the control-flow graph does not say of a block.
#[derive(Clone)]
pub(super) struct Extent {
    /// The index of the op after the block before it: debug ops may stand between blocks.
    start: u32,
    /// A part of [`Blocks::phis`].
    phis: Range<u32>,
    /// Whether any op is left without the phis, the merge op and the terminator.
    pub has_code: bool,
    pub merge_line: Line,
    pub terminator_line: Line,
}

pub(super) struct Blocks<'s> {
    survey: &'s Survey<'s>,
    pub parameters: Vec<OpRef<'s>>,
    pub cfg: Cfg,
    pub extents: NodeMap<Extent>,
    phis: Vec<Op>,
    /// What each phi takes from each predecessor.
    pub incoming: HashMap<(Id, Block), Id>,
    /// The index of the function's last op.
    end: u32,
    /// The line in force at its first op.
    line: Line,
    pub words: usize,
    /// Whether an op would be mistaken for a constant that is constructed from its parts.
    pub constructs_aggregate: bool,
}

fn constructs_aggregate(survey: &Survey, op: OpRef) -> bool {
    op.cast::<op::CompositeConstruct>().is_some_and(|it| {
        Ty::new(survey.module, it.result_type()).opcode() != Opcode::TypeVector
            && it
                .constituents()
                .all(|part| survey.definition(part).is_some_and(is_plain))
    })
}

/// Whether the op is written where it stands, and is no part of the blocks' structure.
#[inline]
fn is_code(op: OpRef) -> bool {
    let ends_block = |info: &OpInfo| info.is(Trait::Terminator) || info.is(Trait::Merge);
    let starts_block = matches!(
        op.opcode(),
        Opcode::Label | Opcode::Phi | Opcode::FunctionParameter
    );
    !starts_block && !is_plain(op) && !op.info().is_some_and(ends_block)
}

impl<'s> Blocks<'s> {
    pub fn new(survey: &'s Survey<'s>, head: OpRef<'s>, mut line: Line) -> Result<Self> {
        let mut blocks = Self {
            survey,
            parameters: Vec::new(),
            cfg: Cfg::of_blocks(&[]),
            extents: NodeMap::new(),
            phis: Vec::new(),
            incoming: HashMap::new(),
            end: head.index(),
            line,
            words: 0,
            constructs_aggregate: false,
        };
        let mut ends = Vec::new();
        let mut label = None;
        let mut merge_op = None;
        let mut open: Option<Extent> = None;
        for op in survey.module.ops_from(head.index()).skip(1) {
            blocks.end = op.index();
            blocks.words += op.words().len();
            let extent = open.get_or_insert_with(|| blocks.extent_at(op));
            match (op.opcode(), label) {
                (Opcode::Label | Opcode::FunctionEnd, Some(Block(label))) => {
                    return Err(fault(
                        op,
                        format!("block %{label}, which has no terminator"),
                    ));
                }
                (Opcode::FunctionEnd, _) if extent.has_code && ends.is_empty() => {
                    return Err(fault(op, "ops in a function without blocks"));
                }
                (Opcode::FunctionEnd, _) => break,
                (Opcode::FunctionParameter, _) => blocks.parameters.push(op),
                (Opcode::Label, _) => label = op.result().map(|id| Block(id.0)),
                (Opcode::Phi, _) if ends.is_empty() => {
                    return Err(fault(op, "a phi in a function's first block"));
                }
                (Opcode::Phi, _) => extent.phis.end = blocks.add_phi(op),
                _ if line.follow(op) => {}
                (_, Some(block)) if op.is_terminator() => {
                    ends.push_sparingly(BlockEnds {
                        block,
                        merge_op: merge_op.take(),
                        terminator: Some(op),
                    });
                    extent.terminator_line = core::mem::take(&mut line);
                    blocks.extents.push(extent.clone());
                    label = None;
                    open = None;
                }
                _ if merge_op.is_some() || op.is_terminator() => {
                    let misplaced = merge_op.unwrap_or(op);
                    let what = format!("{} in the middle of a block", misplaced.opcode());
                    return Err(fault(misplaced, what));
                }
                _ if op.is(Trait::Merge) => {
                    merge_op = Some(op);
                    extent.merge_line = line;
                }
                _ => {
                    extent.has_code |= !is_plain(op);
                    blocks.constructs_aggregate |= constructs_aggregate(survey, op);
                }
            }
        }
        blocks.cfg = Cfg::of_blocks(&ends);
        ends.iter()
            .try_for_each(|ends| blocks.check_targets(ends))?;
        Ok(blocks)
    }

    fn extent_at(&self, start: OpRef) -> Extent {
        let phis = self.phis.len() as u32;
        Extent {
            start: start.index(),
            phis: phis..phis,
            has_code: false,
            merge_line: Line::default(),
            terminator_line: Line::default(),
        }
    }

    /// Returns how many there are.
    fn add_phi(&mut self, op: OpRef) -> u32 {
        if let Some(phi) = op.cast::<op::Phi>() {
            let entry = |(value, from): (Value, _)| ((phi.result().into(), from), value.into());
            self.incoming.extend(phi.incoming().map(entry));
            self.phis.push(op.handle());
        }
        self.phis.len() as u32
    }

    fn check_targets(&self, ends: &BlockEnds) -> Result<()> {
        for op in ends.merge_op.into_iter().chain(ends.terminator) {
            let mut stray = None;
            op.for_each_block(|block| {
                if self.cfg.node(block).is_none_or(|node| node == Node::FIRST) {
                    stray = Some(block.0);
                }
            });
            if let Some(label) = stray {
                let what =
                    format!("a branch to %{label}, which is not a later block of the function");
                return Err(fault(op, what));
            }
        }
        Ok(())
    }

    pub fn phis(&self, node: Node) -> impl ExactSizeIterator<Item = OpRef<'s>> {
        let Range { start, end } = self.extents[node].phis;
        self.phis[start as usize..end as usize]
            .iter()
            .map(|&phi| self.survey.op(phi))
    }

    pub fn phi_ids(&self, node: Node) -> impl Iterator<Item = Id> {
        self.phis(node).filter_map(|phi| phi.result())
    }

    pub fn merge_op(&self, node: Node) -> Option<OpRef<'s>> {
        self.cfg.outlines[node]
            .merge_op
            .map(|op| self.survey.op(op))
    }

    pub fn terminator(&self, node: Node) -> Option<OpRef<'s>> {
        self.cfg.outlines[node]
            .terminator
            .map(|op| self.survey.op(op))
    }

    /// A block's ordinary ops, each with its line. Ops after the last block are among its own.
    pub fn code(&self, node: Node) -> impl Iterator<Item = (OpRef<'s>, Line)> + use<'s> {
        let next = self.extents.values().get(node.index() + 1);
        let end = next.map_or(self.end, |next| next.start);
        let mut line = if node == Node::FIRST {
            self.line
        } else {
            Line::default()
        };
        let mut ops = self.survey.module.ops_from(self.extents[node].start);
        core::iter::from_fn(move || {
            loop {
                let op = ops.next().filter(|op| op.index() != end)?;
                if !line.follow(op) && is_code(op) {
                    return Some((op, line));
                }
            }
        })
    }

    /// Whether any op uses an id that passes the test.
    pub fn uses_any(&self, mut test: impl FnMut(Id) -> bool) -> bool {
        let Some(first) = self.extents.values().first() else {
            return false;
        };
        let mut ops = self
            .survey
            .module
            .ops_from(first.start)
            .take_while(|op| op.index() != self.end);
        ops.any(|op| {
            let mut is_found = false;
            op.for_each_use(|id| is_found |= test(id));
            is_found && !is_plain(op)
        })
    }
}
