//! Lifting blocks to regions, and phis to block arguments.
//!
//! A phi's value can pass three lists of arguments on its way: that of the merge block of the region that
//! its block closes, that of its own block, and that of the header of the loop that its block heads.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use hashbrown::HashMap;

use super::function::{Open, Values};
use super::layout::{Layout, Node, ROOT};
use super::source::Instruction;
use super::{Lifter, constants};
use crate::mlir::ast::{Block, BlockId, Op, Successor, Value};
use crate::mlir::fault::Result;
use crate::mlir::terms::{Attr, Type, truncate};
use crate::spec::number::literal_bits;
use crate::spec::{Opcode, OperandKind, Role, Trait};

/// A block of the binary.
struct Raw<'m> {
    label: u32,
    phis: Vec<Instruction<'m>>,
    ops: Vec<Instruction<'m>>,
    merge: Option<Instruction<'m>>,
    terminator: Instruction<'m>,
}

/// A region's blocks, until they are put into its op.
struct Region {
    /// A selection's first block, or a loop's first two.
    first: Vec<Block>,
    middle: Vec<Block>,
    continue_block: Option<Block>,
    header_id: BlockId,
    merge: Block,
    /// The block that holds its op, and the op's place there.
    holder: Option<(BlockId, usize)>,
}

struct Builder<'b, 'l, 's, 'm> {
    values: Values<'l, 's, 'm>,
    raw: &'b [Raw<'m>],
    nodes: &'b [Node],
    places: HashMap<u32, usize>,
    /// What each phi takes from each predecessor.
    incoming: HashMap<(u32, u32), u32>,
    ids: Vec<BlockId>,
    regions: Vec<Region>,
}

impl<'m> Lifter<'_, 'm> {
    fn raw_blocks(&mut self, code: &[Instruction<'m>]) -> Result<Vec<Raw<'m>>> {
        let (mut blocks, mut label, mut phis, mut ops) =
            (Vec::new(), None, Vec::new(), Vec::<Instruction<'m>>::new());
        for &instruction in code {
            self.at = instruction.at;
            match (instruction.opcode(), label) {
                (Opcode::Label | Opcode::FunctionEnd, Some(label)) => {
                    return Err(self.fault(format!("block %{label}, which has no terminator")));
                }
                // Debug instructions may stand between blocks. They join the next one, or else the last.
                (Opcode::FunctionEnd, None) => match blocks.last_mut() {
                    Some(Raw { ops: last, .. }) => last.append(&mut ops),
                    None if ops.is_empty() => {}
                    None => return Err(self.fault("ops in a function without blocks")),
                },
                (Opcode::Label, None) => label = instruction.result(),
                (Opcode::Phi, _) if blocks.is_empty() => {
                    return Err(self.fault("a phi in a function's first block"));
                }
                (Opcode::Phi, _) => phis.push(instruction),
                (_, Some(own)) if instruction.info.is(Trait::Terminator) => {
                    let merge = ops.pop_if(|last| last.info.is(Trait::Merge));
                    let (phis, ops) = (mem::take(&mut phis), mem::take(&mut ops));
                    blocks.push(Raw {
                        label: own,
                        phis,
                        ops,
                        merge,
                        terminator: instruction,
                    });
                    label = None;
                }
                _ => ops.push(instruction),
            }
        }
        Ok(blocks)
    }

    fn targets(
        &mut self,
        instruction: Instruction<'m>,
        places: &HashMap<u32, usize>,
    ) -> Result<Vec<usize>> {
        self.at = instruction.at;
        let labels = self
            .source
            .slots(instruction)
            .filter(|slot| slot.kind == OperandKind::Id(Role::Block));
        let place = |label| {
            let place = places.get(&label).copied().filter(|&place| place > 0);
            place.ok_or_else(|| {
                self.fault(format!(
                    "a branch to %{label}, which is not a later block of the function"
                ))
            })
        };
        labels
            .map(|slot| place(instruction.words[slot.at]))
            .collect()
    }

    /// Gives a function its blocks.
    pub(super) fn body(
        &mut self,
        op: &mut Op,
        parameters: &[Instruction<'m>],
        code: &[Instruction<'m>],
    ) -> Result<()> {
        let raw = self.raw_blocks(code)?;
        if raw.is_empty() {
            return Ok(());
        }
        let places: HashMap<_, _> = raw
            .iter()
            .enumerate()
            .map(|(place, block)| (block.label, place))
            .collect();
        let mut nodes = Vec::new();
        for block in &raw {
            let named = block
                .merge
                .map(|merge| self.targets(merge, &places))
                .transpose()?
                .unwrap_or_default();
            nodes.push(Node {
                successors: self.targets(block.terminator, &places)?,
                merge: named.first().copied(),
                continue_target: named.get(1).copied(),
                has_phis: !block.phis.is_empty(),
                jumps: block.terminator.opcode() == Opcode::Branch,
            });
        }
        // A wrapped operation is a region too in the generic form.
        let layout = Layout::new(&nodes, self.limits.max_region_nesting.saturating_sub(1));
        if layout.has_unreachable {
            op.annotate("keep_unreachable", self.terms().attr(Attr::Unit));
        }
        let pairs = |phi: &Instruction<'m>| {
            let id = phi.words[2];
            phi.operands()
                .chunks_exact(2)
                .map(move |pair| ((id, pair[1]), pair[0]))
        };
        let incoming = raw
            .iter()
            .flat_map(|block| &block.phis)
            .flat_map(pairs)
            .collect();
        let ids = raw.iter().map(|_| self.tables.new_block()).collect();
        let region = |_| {
            let (header_id, merge) = (self.tables.new_block(), Block::new(self.tables.new_block()));
            Region {
                first: Vec::new(),
                middle: Vec::new(),
                continue_block: None,
                header_id,
                merge,
                holder: None,
            }
        };
        let regions = layout.constructs.iter().map(region).collect();
        let may_construct = !code
            .iter()
            .any(|&it| constants::constructs_aggregate(self.source, it));
        let mut values = Values::new(self, &layout);
        values.constructs_constants = may_construct.then_some(false);
        let mut builder = Builder {
            values,
            raw: &raw,
            nodes: &nodes,
            places,
            incoming,
            ids,
            regions,
        };
        op.region = Some(builder.build(parameters)?);
        if builder.values.constructs_constants == Some(true) {
            op.annotate("fold_constants", self.terms().attr(Attr::Unit));
        }
        Ok(())
    }
}

impl<'m> Builder<'_, '_, '_, 'm> {
    /// The loop region that a block heads.
    fn loop_at(&self, block: usize) -> Option<usize> {
        self.values.layout.places[block]
            .heads
            .filter(|_| self.nodes[block].continue_target.is_some())
    }

    fn build(&mut self, parameters: &[Instruction<'m>]) -> Result<Vec<Block>> {
        let layout = self.values.layout;
        let mut arguments = Some(
            parameters
                .iter()
                .map(|&it| self.values.declare(it, ROOT))
                .collect::<Result<_>>()?,
        );
        for (block, place) in layout.places.iter().enumerate() {
            let scope = self.loop_at(block).unwrap_or(place.owner);
            let phi_scope = self
                .loop_at(block)
                .or(place.closes.filter(|_| !place.is_separate))
                .unwrap_or(scope);
            for &phi in &self.raw[block].phis {
                self.values.declare(phi, phi_scope)?;
            }
            self.values.declare_all(&self.raw[block].ops, scope)?;
        }
        for (block, place) in layout
            .places
            .iter()
            .enumerate()
            .filter(|(_, place)| place.is_separate)
        {
            let arguments = arguments
                .take()
                .map_or_else(|| self.arguments(block, self.loop_at(block).is_none()), Ok)?;
            let mut open = Open::new(self.ids[block], arguments, place.owner);
            self.values
                .house_unused(&mut open, Opcode::SpecConstantOp)?;
            self.chain(&mut open, block)?;
            let (region, header) = (
                &mut self.regions[place.owner],
                layout.constructs[place.owner].header,
            );
            if place.owner != ROOT && self.nodes[header].continue_target == Some(block) {
                region.continue_block = Some(open.block);
            } else {
                region.middle.push(open.block);
            }
        }
        Ok(self.nest())
    }

    /// Arguments for a block's phis: the phis themselves at the last stop, and new values before it.
    fn arguments(&mut self, block: usize, is_last_stop: bool) -> Result<Vec<Value>> {
        let argument = |&phi: &Instruction<'m>| match is_last_stop {
            true => Ok(self.values.locals[&phi.words[2]].0),
            false => self.values.fresh(phi),
        };
        self.raw[block].phis.iter().map(argument).collect()
    }

    /// Fills one MLIR block, which goes on after each region with that region's merge block.
    fn chain(&mut self, open: &mut Open, mut block: usize) -> Result<()> {
        let layout = self.values.layout;
        let mut carried = open.block.args.clone();
        loop {
            if self.loop_at(block).is_none() {
                self.ops(open, block)?;
            }
            let Some(region) = layout.places[block].heads else {
                match self.nodes[block].successors[..] {
                    [next] if self.target(open.scope, next).is_none() => {
                        carried = self.passed(open, block, next)?;
                        block = next;
                        continue;
                    }
                    _ => return self.flat_end(open, block),
                }
            };
            self.region(open, region, carried)?;
            block = layout.constructs[region].merge;
            let is_last_stop = !layout.places[block].is_separate && self.loop_at(block).is_none();
            let arguments = self.arguments(block, is_last_stop)?;
            carried = arguments
                .iter()
                .filter(|_| !is_last_stop)
                .map(|&it| self.values.export(it, region))
                .collect();
            self.regions[region].merge.args = arguments;
            if layout.places[block].is_separate {
                open.block.ops.push(jump(self.ids[block], carried));
                return Ok(());
            }
        }
    }

    fn ops(&mut self, open: &mut Open, block: usize) -> Result<()> {
        let raw = &self.raw[block];
        for id in raw.phis.iter().map(|phi| phi.words[2]).chain([raw.label]) {
            self.values.decorate(open, id)?;
        }
        raw.ops
            .iter()
            .try_for_each(|&instruction| self.values.instruction(open, instruction))
    }

    /// Appends a region's op, and makes the blocks that come from its header.
    fn region(&mut self, open: &mut Open, region: usize, entering: Vec<Value>) -> Result<()> {
        let header = self.values.layout.constructs[region].header;
        let (Some(merge), is_loop) = (self.raw[header].merge, self.loop_at(header).is_some())
        else {
            return Ok(());
        };
        let module = &mut *self.values.module;
        let (op, slots) = (
            Op::new(if is_loop {
                "mlir.loop"
            } else {
                "mlir.selection"
            }),
            module.source.slots(merge),
        );
        let mut draft = module.named(op, merge, Some(merge.info), &slots.collect::<Vec<_>>())?;
        draft.op.location = module.location(merge);
        draft.op.operands = self.values.all(open, &draft.values)?;
        self.regions[region].holder = Some((open.block.id, open.block.ops.len()));
        open.block.ops.push(draft.op);

        let mut inner = Open::new(self.values.module.tables.new_block(), Vec::new(), region);
        if is_loop {
            let header_open = Open::new(
                self.regions[region].header_id,
                self.arguments(header, true)?,
                region,
            );
            self.go_on(&mut inner, header_open, entering);
            self.ops(&mut inner, header)?;
        }
        // MLIR's continue block cannot be the header, so such a header's terminator gets a block of its own.
        if self.nodes[header].continue_target == Some(header) {
            let last = Open::new(self.values.module.tables.new_block(), Vec::new(), region);
            self.go_on(&mut inner, last, Vec::new());
        }
        self.terminator(&mut inner, header)?;
        self.regions[region].first.push(inner.block);
        Ok(())
    }

    /// Ends one of a region's first blocks with a branch to the next.
    fn go_on(&mut self, open: &mut Open, next: Open, args: Vec<Value>) {
        open.block.ops.push(jump(next.block.id, args));
        self.regions[open.scope]
            .first
            .push(mem::replace(open, next).block);
    }

    /// Ends a block that heads no region, with its merge instruction as an op if it has one.
    fn flat_end(&mut self, open: &mut Open, block: usize) -> Result<()> {
        let merge = self.raw[block]
            .merge
            .map(|merge| self.values.op(open, merge))
            .transpose()?;
        self.terminator(open, block)?;
        if let Some((mut op, labels)) = merge {
            for label in labels {
                let block = self
                    .target(open.scope, self.places[&label])
                    .unwrap_or(self.ids[self.places[&label]]);
                op.successors.push(Successor {
                    block,
                    args: Vec::new(),
                });
            }
            open.block.ops.insert(open.block.ops.len() - 1, op);
        }
        Ok(())
    }

    /// The MLIR block that a branch from `scope` to `block` leads to; none if `block` goes on in place.
    fn target(&self, scope: usize, block: usize) -> Option<BlockId> {
        let place = &self.values.layout.places[block];
        if place.closes == Some(scope) {
            Some(self.regions[scope].merge.id)
        } else if self.loop_at(block) == Some(scope) {
            Some(self.regions[scope].header_id)
        } else {
            place.is_separate.then_some(self.ids[block])
        }
    }

    /// The values that the phis of `to` take from `from`.
    fn passed(&mut self, open: &mut Open, from: usize, to: usize) -> Result<Vec<Value>> {
        let from = self.raw[from].label;
        let value = |phi: &Instruction<'m>| match self.incoming.get(&(phi.words[2], from)) {
            Some(&id) => self.values.value(open, id),
            None => Err(self.values.module.fault(format!(
                "phi %{}, which has no value for block %{from}",
                phi.words[2]
            ))),
        };
        self.raw[to].phis.iter().map(value).collect()
    }

    fn terminator(&mut self, open: &mut Open, block: usize) -> Result<()> {
        let instruction = self.raw[block].terminator;
        let mut op = match instruction.opcode() {
            Opcode::Switch => self.switch(open, instruction)?,
            _ => self.values.op(open, instruction)?.0,
        };
        for &next in &self.nodes[block].successors {
            let target = self.target(open.scope, next).unwrap_or(self.ids[next]);
            op.successors.push(Successor {
                block: target,
                args: self.passed(open, block, next)?,
            });
        }
        open.block.ops.push(op);
        Ok(())
    }

    fn switch(&mut self, open: &mut Open, instruction: Instruction<'m>) -> Result<Op> {
        self.values.module.at = instruction.at;
        let selector = self.values.value(open, instruction.words[1])?;
        let module = &mut *self.values.module;
        let ty = module.tables.type_of(selector);
        let width = module
            .tables
            .terms
            .width(ty)
            .ok_or_else(|| module.fault("a switch on more than 64 bits"))?;
        let cases = module
            .source
            .slots(instruction)
            .filter(|slot| slot.kind == OperandKind::Case);
        let literal = |words| truncate(literal_bits(words) as u64, width);
        let literals: Vec<_> = cases
            .map(|slot| literal(&instruction.words[slot.at..slot.at + slot.len]))
            .collect();
        let mut op = Op {
            operands: alloc::vec![selector],
            location: module.location(instruction),
            ..Op::new("Switch")
        };
        if !literals.is_empty() {
            let ty = module.terms().ty(Type::Vector(literals.len() as u32, ty));
            op.set("literals", module.terms().attr(Attr::Dense(literals, ty)));
        }
        Ok(op)
    }

    /// Puts each region's blocks into its op, innermost first, now that its results are known.
    fn nest(&mut self) -> Vec<Block> {
        // By the block that holds them: the op's place, its results and its blocks.
        let mut finished: HashMap<BlockId, Vec<_>> = HashMap::new();
        let mut blocks = Vec::new();
        while let Some(mut region) = self.regions.pop() {
            let (operands, results) = self
                .values
                .yields
                .pop()
                .unwrap_or_default()
                .into_iter()
                .unzip();
            region.merge.ops.push(Op {
                operands,
                ..Op::new("mlir.merge")
            });
            blocks = region
                .first
                .into_iter()
                .chain(region.middle)
                .chain(region.continue_block)
                .collect();
            for block in &mut blocks {
                for (place, results, inner) in finished.remove(&block.id).unwrap_or_default() {
                    let op: &mut Op = &mut block.ops[place];
                    (op.results, op.region) = (results, Some(inner));
                }
            }
            if let Some((holder, place)) = region.holder {
                blocks.push(region.merge);
                finished
                    .entry(holder)
                    .or_default()
                    .push((place, results, mem::take(&mut blocks)));
            }
        }
        blocks
    }
}

fn jump(block: BlockId, args: Vec<Value>) -> Op {
    Op {
        successors: alloc::vec![Successor { block, args }],
        ..Op::new("Branch")
    }
}
