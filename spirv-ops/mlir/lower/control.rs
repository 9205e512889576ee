//! Lowering regions to blocks with merge instructions, and block arguments to phis.

use alloc::collections::BinaryHeap;
use alloc::format;
use alloc::vec::Vec;
use core::cmp::Reverse;

use hashbrown::HashMap;

use super::function::Body;
use super::operands::Ids;
use super::push;
use crate::mlir::ast::{Block, BlockId, Op, Successor};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction;
use crate::mlir::terms::Attr;
use crate::spec::{Opcode, Trait};

struct Target<'a> {
    block: &'a Block,
    /// The entry block of a region has none: it goes on in the block that holds the region.
    label: Option<u32>,
    /// Each predecessor's label and the ids that it passes.
    incoming: Vec<(u32, Vec<u32>)>,
}

pub(super) struct Flow<'a> {
    targets: HashMap<BlockId, Target<'a>>,
    /// The block being written.
    pub label: u32,
    /// Whether some branch leads to it, so that its operands must come before it.
    pub is_reached: bool,
    keep_unreachable: bool,
    is_graph: bool,
    /// Nothing may come between a merge instruction and its branch.
    is_after_merge: bool,
    /// Where in the code each block with arguments gets its phis.
    phis: Vec<(usize, BlockId)>,
}

impl<'a> Flow<'a> {
    pub fn new(function: &Op, label: u32) -> Self {
        let (keep_unreachable, is_graph) = (
            function.attr("keep_unreachable").is_some(),
            function.name != "func",
        );
        let (targets, phis) = Default::default();
        Self {
            targets,
            label,
            is_reached: !keep_unreachable,
            keep_unreachable,
            is_graph,
            is_after_merge: false,
            phis,
        }
    }

    pub fn add_block(&mut self, block: &'a Block, label: Option<u32>) {
        self.targets.insert(
            block.id,
            Target {
                block,
                label,
                incoming: Vec::new(),
            },
        );
    }
}

pub(super) fn is_region(op: &Op) -> bool {
    matches!(&*op.name, "mlir.selection" | "mlir.loop")
}

fn is_terminator(op: &Op) -> bool {
    matches!(&*op.name, "mlir.merge" | "ARM.GraphOutputs" | "GraphEndARM")
        || op.results.is_empty()
            && instruction::named(&op.name).is_some_and(|info| info.is(Trait::Terminator))
}

/// The blocks in an order where each comes after those that dominate it: the text's, if that is one.
/// `roots` are taken although no branch may lead to them.
fn order(blocks: &[Block], roots: &[usize], keep_unreachable: bool) -> Vec<usize> {
    let places: HashMap<_, _> = blocks
        .iter()
        .enumerate()
        .map(|(place, block)| (block.id, place))
        .collect();
    let visit = |roots: &[usize]| {
        let (mut seen, mut order) = (alloc::vec![false; blocks.len()], Vec::new());
        let mut pending: BinaryHeap<_> = roots.iter().map(|&root| Reverse(root)).collect();
        while let Some(Reverse(place)) = pending.pop() {
            if !core::mem::replace(&mut seen[place], true) {
                order.push(place);
                let successors = blocks[place].ops.iter().flat_map(|op| &op.successors);
                pending.extend(
                    successors
                        .filter_map(|it| places.get(&it.block))
                        .map(|&place| Reverse(place)),
                );
            }
        }
        (seen, order)
    };
    let (seen, order) = visit(roots);
    if !keep_unreachable {
        return order;
    }
    visit(
        &(0..blocks.len())
            .filter(|&place| !seen[place])
            .chain(roots.iter().copied())
            .collect::<Vec<_>>(),
    )
    .1
}

/// A merge instruction that waits for its block's terminator.
struct Merge<'a> {
    region: &'a Op,
    opcode: Opcode,
    words: Vec<u32>,
}

/// What is left to lower. Regions nest too deeply to recurse on a small stack.
enum Step<'a> {
    Block(&'a Block, Option<Merge<'a>>),
    Op(&'a Op),
    Terminator(&'a Op, Option<Merge<'a>>),
    /// A region's merge block, in which the ops after the region go on.
    Leave(&'a Block),
}

impl<'a> Body<'_, 'a> {
    pub fn blocks(&mut self, function: &'a Op) -> Result<()> {
        let mut steps = Vec::new();
        self.region(function, &mut steps)?;
        while let Some(step) = steps.pop() {
            match step {
                Step::Block(block, merge) => self.block(block, merge, &mut steps)?,
                Step::Op(op) if is_region(op) => self.region(op, &mut steps)?,
                Step::Op(op) => self.plain_op(op)?,
                Step::Terminator(op, merge) => self.terminator(op, merge)?,
                Step::Leave(block) => self.enter(block)?,
            }
        }
        Ok(())
    }

    pub fn emit(&mut self, op: &Op, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        if !self.flow.is_after_merge && !self.flow.is_graph {
            self.code.locate(self.module.line(op)?)?;
        }
        self.flow.is_after_merge = opcode.is(Trait::Merge);
        self.module.check_size(self.code.words.len())?;
        push(&mut self.code.words, op.at, opcode, operands)
    }

    fn start_block(&mut self, label: u32) -> Result<()> {
        (self.flow.label, self.code.line) = (label, None);
        push(&mut self.code.words, 0, Opcode::Label, &[&[label]])
    }

    fn label_of(&self, op: &Op, block: BlockId) -> Result<u32> {
        let label = self
            .flow
            .targets
            .get(&block)
            .and_then(|target| target.label);
        label.ok_or_else(|| Fault::new(op.at, "the first block of a region cannot be branched to"))
    }

    /// The blocks of a function, a selection or a loop.
    fn region(&mut self, op: &'a Op, steps: &mut Vec<Step<'a>>) -> Result<()> {
        let blocks = op.blocks();
        let (mut merge, header, roots) = match blocks.len() {
            0 => return Ok(()),
            _ if !is_region(op) => (None, 0, alloc::vec![0]),
            count if op.name == "mlir.loop" => (
                Some(self.merge(op, "LoopMerge", 3)?),
                1,
                alloc::vec![0, count - 2],
            ),
            _ => (
                Some(self.merge(op, "SelectionMerge", 2)?),
                0,
                alloc::vec![0],
            ),
        };
        let end = blocks.len() - usize::from(is_region(op));
        steps.extend(blocks.get(end).map(Step::Leave));
        let places = order(&blocks[..end], &roots, self.flow.keep_unreachable)
            .into_iter()
            .rev();
        steps.extend(
            places.map(|place| Step::Block(&blocks[place], merge.take_if(|_| place == header))),
        );
        Ok(())
    }

    /// Checks the shape of a selection or loop, and makes its merge instruction.
    fn merge(
        &mut self,
        region: &'a Op,
        name: &'static str,
        least_blocks: usize,
    ) -> Result<Merge<'a>> {
        let (blocks, is_loop) = (region.blocks(), region.name == "mlir.loop");
        let refuse = |message: &str| {
            Err(Fault::new(
                region.at,
                format!("a `spirv.{}` {message}", region.name),
            ))
        };
        let last = blocks.len() - 1;
        if blocks.len() < least_blocks
            || !matches!(&blocks[last].ops[..], [only] if only.name == "mlir.merge")
        {
            return refuse(
                "needs a header block, and a last block that holds only `spirv.mlir.merge`",
            );
        }
        if !blocks[0].args.is_empty() {
            return refuse("takes no arguments in its first block");
        }
        let goes_to_header = |block: &Block| {
            block
                .ops
                .iter()
                .flat_map(|op| &op.successors)
                .any(|it| it.block == blocks[1].id)
        };
        if is_loop && !(goes_to_header(&blocks[0]) && goes_to_header(&blocks[last - 1])) {
            return refuse(
                "needs its first and its second to last block to branch to its second, the header",
            );
        }
        let labels = [last, last - 1][..if is_loop { 2 } else { 1 }]
            .iter()
            .map(|&at| self.label_of(region, blocks[at].id))
            .collect::<Result<Vec<_>>>()?;
        let mut instruction = Op {
            at: region.at,
            operands: region.operands.clone(),
            ..Op::new(name)
        };
        let control = if is_loop {
            "loop_control"
        } else {
            "selection_control"
        };
        if region.attr(control).is_none() {
            instruction.set(control, self.module.terms.int(0));
        }
        instruction.attrs.extend(region.attrs.iter().cloned());
        let (values, mut encoding) = (
            self.use_all(region, &region.operands)?,
            self.module.begin(&instruction)?,
        );
        self.module.finish_named(
            &instruction,
            &mut encoding,
            &Ids {
                values: &values,
                labels: &labels,
                result: None,
            },
        )?;
        Ok(Merge {
            region,
            opcode: encoding.opcode(),
            words: encoding.words,
        })
    }

    fn enter(&mut self, block: &Block) -> Result<()> {
        let Some(&Target {
            label: Some(label),
            ref incoming,
            ..
        }) = self.flow.targets.get(&block.id)
        else {
            return Ok(());
        };
        self.flow.is_reached = !incoming.is_empty() && !self.flow.keep_unreachable;
        self.start_block(label)?;
        for &argument in &block.args {
            self.define(argument);
        }
        self.flow
            .phis
            .extend((!block.args.is_empty()).then_some((self.code.words.len(), block.id)));
        Ok(())
    }

    fn block(
        &mut self,
        block: &'a Block,
        mut merge: Option<Merge<'a>>,
        steps: &mut Vec<Step<'a>>,
    ) -> Result<()> {
        self.enter(block)?;
        let Some((last, ops)) = block
            .ops
            .split_last()
            .filter(|(last, _)| is_terminator(last))
        else {
            let at = block.ops.last().map_or(block.at, |op| op.at);
            return Err(Fault::new(
                at,
                "a block must end with a terminator, such as `spirv.Return` or `spirv.Branch`",
            ));
        };
        // The back edge leads to this very block, so it must hold the merge instruction.
        if let Some(merge) =
            merge.take_if(|merge| merge.opcode == Opcode::LoopMerge && ops.iter().any(is_region))
        {
            self.split_header(&merge)?;
        }
        steps.push(Step::Terminator(last, merge));
        steps.extend(ops.iter().rev().map(Step::Op));
        Ok(())
    }

    fn split_header(&mut self, merge: &Merge<'_>) -> Result<()> {
        let next = self.module.fresh();
        self.emit(merge.region, merge.opcode, &[&merge.words])?;
        self.emit(merge.region, Opcode::Branch, &[&[next]])?;
        self.start_block(next)
    }

    fn plain_op(&mut self, op: &'a Op) -> Result<()> {
        self.module.at = op.at;
        if is_terminator(op) {
            return Err(self.module.fault(format!(
                "`spirv.{}` must be the last op of its block",
                op.name
            )));
        }
        let labels = op
            .successors
            .iter()
            .map(|it| self.label_of(op, it.block))
            .collect::<Result<Vec<_>>>()?;
        self.instruction(op, &labels)
    }

    fn terminator(&mut self, op: &'a Op, merge: Option<Merge<'a>>) -> Result<()> {
        self.module.at = op.at;
        if op.name == "mlir.merge" {
            return Err(self.module.fault(
                "`spirv.mlir.merge` stands alone in the last block of a selection or loop",
            ));
        }
        let mut detours = Vec::new();
        let labels = op
            .successors
            .iter()
            .map(|it| self.edge(op, it, &mut detours))
            .collect::<Result<Vec<_>>>()?;
        // A selection that does not choose needs no merge instruction, and may not have one.
        let chooses = matches!(&*op.name, "BranchConditional" | "Switch");
        if let Some(merge) = merge.filter(|merge| chooses || merge.opcode == Opcode::LoopMerge) {
            self.emit(merge.region, merge.opcode, &[&merge.words])?;
        }
        if op.name == "Switch" {
            self.switch(op, &labels)?
        } else {
            self.instruction(op, &labels)?
        }
        for (detour, label) in detours {
            self.start_block(detour)?;
            self.emit(op, Opcode::Branch, &[&[label]])?;
        }
        Ok(())
    }

    /// Records a branch's arguments and returns the label to branch to. A phi has one value for each
    /// predecessor, so a second edge to the same block with other arguments takes a detour.
    fn edge(
        &mut self,
        op: &Op,
        successor: &Successor,
        detours: &mut Vec<(u32, u32)>,
    ) -> Result<u32> {
        let (label, ids) = (
            self.label_of(op, successor.block)?,
            self.use_all(op, &successor.args)?,
        );
        if !self.have_types(
            &successor.args,
            &self.types_of(&self.flow.targets[&successor.block].block.args),
        ) {
            return Err(Fault::new(
                op.at,
                "the branch's arguments do not match those of the block",
            ));
        }
        let Some(Target { incoming, .. }) = self.flow.targets.get_mut(&successor.block) else {
            return Ok(label);
        };
        // This block's own edge is kept last, after its detours.
        match incoming.last() {
            Some((from, known)) if *from == self.flow.label && *known != ids => {
                let detour = self.module.fresh();
                incoming.insert(incoming.len() - 1, (detour, ids));
                detours.push((detour, label));
                return Ok(detour);
            }
            Some((from, _)) if *from == self.flow.label => {}
            _ => incoming.push((self.flow.label, ids)),
        }
        Ok(label)
    }

    fn switch(&mut self, op: &Op, labels: &[u32]) -> Result<()> {
        let literals = match op
            .attr("literals")
            .map(|literals| &self.module.terms[literals])
        {
            Some(Attr::Dense(literals, _)) => &literals[..],
            _ => &[],
        };
        let (mut words, types) = (self.use_all(op, &op.operands)?, self.types_of(&op.operands));
        let (&[selector], [default, cases @ ..]) = (&types[..], labels) else {
            return Err(self
                .module
                .fault("a switch needs one selector and a default"));
        };
        if literals.len() != cases.len() {
            return Err(self.module.fault("a switch needs a literal for each case"));
        }
        words.push(*default);
        for (&literal, &label) in literals.iter().zip(cases) {
            words.extend(
                self.module
                    .number_words(literal, selector)
                    .into_iter()
                    .chain([label]),
            );
        }
        self.module.decorate(None, op, &["literals"])?;
        self.emit(op, Opcode::Switch, &[&words])
    }

    /// Appends the code, now that every block's predecessors are known.
    pub fn write_with_phis(&mut self, out: &mut Vec<u32>) -> Result<()> {
        let mut written = 0;
        for &(place, block) in &self.flow.phis {
            out.extend(&self.code.words[written..place]);
            written = place;
            let Target {
                block, incoming, ..
            } = &self.flow.targets[&block];
            for (index, &argument) in block.args.iter().enumerate() {
                let ty = self.module.ty(self.module.value_types[argument.0])?;
                let pairs: Vec<_> = incoming
                    .iter()
                    .flat_map(|(from, ids)| [ids[index], *from])
                    .collect();
                push(
                    out,
                    block.at,
                    Opcode::Phi,
                    &[&[ty], self.id(argument).as_slice(), &pairs],
                )?;
            }
        }
        out.extend(&self.code.words[written..]);
        Ok(())
    }
}
