//! Writing a function's blocks as regions, and its phis as block arguments.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::blocks::Blocks;
use super::body::Writer;
use super::labels::Labels;
use super::layout::{Layout, RegionIndex};
use super::operands::Opening;
use super::steps::{Label, Passed, Step, Steps, Stop, stop_at_merge, target};
use crate::analysis::Node;
use crate::mlir::fault::Result;
use crate::mlir::interned::truncate;
use crate::mlir::op::{Location, Op};
use crate::mlir::print::{Opened, Statement, Successor, Value};
use crate::{Block, Id, OpRef, op};

/// How many regions a function's uses may leave, in all, for each of its words.
const CROSSINGS_PER_WORD: usize = 4;
/// Beyond this many it is one for every four words, as each takes some twenty words of memory.
const CHEAP_CROSSINGS: usize = 16_384;
/// How deep regions go in a function that would have more.
const SHALLOW: usize = 4;
/// The most arguments that a branch repeats for further edges to one block.
const REPEATED_ARGUMENTS: usize = 4096;

pub(super) struct Flow<'f, 's, 'o> {
    writer: &'f mut Writer<'s, 'o>,
    blocks: &'f Blocks<'s>,
    labels: Labels,
    /// The values of the function's parameters.
    pub arguments: Vec<Value>,
    open: Vec<Opened>,
}

impl<'f, 's, 'o> Flow<'f, 's, 'o> {
    /// Decides the regions and their results.
    pub fn new(writer: &'f mut Writer<'s, 'o>, blocks: &'f Blocks<'s>) -> Result<Self> {
        // A wrapped operation is a region too in the generic form.
        let limits = writer.lifter.survey.module.limits();
        let limit = limits.max_region_nesting.saturating_sub(1);
        let deepest = if writer.printer.options.unstructured {
            0
        } else {
            limit
        };
        let mut flow = Self {
            writer,
            blocks,
            labels: Labels::default(),
            arguments: Vec::new(),
            open: Vec::new(),
        };
        // A value needs a result in each region that it leaves, which can be quadratic.
        let most = (blocks.words * CROSSINGS_PER_WORD).min(CHEAP_CROSSINGS + blocks.words / 4);
        if !flow.arrange(deepest, most)? {
            flow.arrange(deepest.min(SHALLOW), usize::MAX)?;
        }
        flow.labels = Labels::new(blocks, flow.layout());
        Ok(flow)
    }

    pub fn writer(&mut self) -> &mut Writer<'s, 'o> {
        self.writer
    }

    fn layout(&self) -> &Layout {
        &self.writer.locals.layout
    }

    /// Tells whether it stayed within so many crossings.
    fn arrange(&mut self, deepest: usize, most_crossings: usize) -> Result<bool> {
        let layout = Layout::new(self.blocks, deepest);
        self.writer.locals.start(layout);
        self.declare_all()?;
        if self.layout().all_regions().len() == 1 {
            return Ok(true);
        }
        let layout = Rc::clone(&self.writer.locals.layout);
        for (scope, step) in Steps::new(self.blocks, &layout) {
            self.export_uses(step, scope, most_crossings);
        }
        Ok(self.writer.locals.crossings <= most_crossings)
    }

    fn declare_all(&mut self) -> Result<()> {
        self.arguments = self.writer.declare_arguments(&self.blocks.parameters)?;
        for node in self.blocks.extents.nodes() {
            let layout = self.layout();
            let place = layout.places[node];
            let home = layout.loop_at(node).unwrap_or(place.owner);
            let merged = place
                .closes
                .filter(|_| stop_at_merge(layout, node) == Stop::Last);
            for phi in self.blocks.phis(node) {
                self.writer.declare(phi, merged.unwrap_or(home))?;
            }
            for (op, _) in self.blocks.code(node) {
                self.writer.declare(op, home)?;
            }
        }
        Ok(())
    }

    /// The region that holds the values of a block's phis at an earlier stop.
    fn home(&self, node: Node, stop: Stop) -> Option<RegionIndex> {
        let place = self.layout().places[node];
        match stop {
            Stop::Merge => place.closes,
            Stop::Outer => Some(place.owner),
            Stop::Last => None,
        }
    }

    fn incoming(&self, phi: OpRef, from: Node) -> Option<Id> {
        self.blocks
            .incoming
            .get(&(phi.result()?, self.blocks.cfg.block(from)))
            .copied()
    }

    /// A region's results stand before it, so all that a step will use is reached beforehand.
    fn export_uses(&mut self, step: Step, scope: RegionIndex, most_crossings: usize) {
        let blocks = self.blocks;
        let survey = self.writer.lifter.survey;
        let mut ids = Vec::new();
        let mut add_uses = |op: OpRef| op.for_each_use(|id| ids.push(id));
        let mut passed = Vec::new();
        let export = |this: &mut Self, id, stop, home| {
            if this.writer.locals.crossings <= most_crossings {
                this.writer.locals.reach(id, stop, home, scope);
            }
        };
        match step {
            Step::Code(node) => {
                let is_annotated =
                    |id: &Id| survey.is_decorated(*id) || survey.anchors.contains_key(id);
                ids.extend(blocks.phi_ids(node).filter(is_annotated));
                for (op, _) in blocks.code(node) {
                    op.for_each_use(|id| export(self, id, Stop::Last, None));
                }
            }
            Step::End(node) => {
                let is_flat = self.layout().places[node].heads.is_none();
                let merge = blocks.merge_op(node).filter(|_| is_flat);
                merge
                    .into_iter()
                    .chain(blocks.terminator(node))
                    .for_each(add_uses);
                let targets = blocks.cfg.forward.targets(node);
                passed.extend(targets.iter().map(|&to| Passed::Edge(node, to)));
            }
            Step::Open(region, entering) => {
                blocks
                    .merge_op(self.layout()[region].header)
                    .into_iter()
                    .for_each(&mut add_uses);
                passed.push(entering);
            }
            Step::Jump(_, arguments, _) => passed.push(arguments),
            Step::Label(..) | Step::Close(_) => {}
        }
        for passed in passed {
            match passed {
                Passed::Nothing => {}
                Passed::Edge(from, to) => {
                    ids.extend(blocks.phis(to).map_while(|phi| self.incoming(phi, from)))
                }
                Passed::From(node, stop) => {
                    for id in blocks.phi_ids(node) {
                        export(self, id, stop, self.home(node, stop));
                    }
                }
            }
        }
        ids.into_iter()
            .for_each(|id| export(self, id, Stop::Last, None));
    }

    pub fn write(&mut self) -> Result<()> {
        let layout = Rc::clone(&self.writer.locals.layout);
        for (scope, step) in Steps::new(self.blocks, &layout) {
            self.writer.scope = scope;
            match step {
                Step::Label(label, phis) => self.label(label, phis)?,
                Step::Code(node) => self.code(node)?,
                Step::Jump(to, passed, region) => {
                    let args = self.passed(passed)?;
                    self.jump(to, args, region)?;
                }
                Step::Open(region, entering) => self.open(region, entering)?,
                Step::End(node) => self.end(node)?,
                Step::Close(region) => self.close(region)?,
            }
        }
        Ok(())
    }

    fn label(&mut self, label: Label, phis: Option<(Node, Stop)>) -> Result<()> {
        let writer = &mut *self.writer;
        let mut args = Vec::new();
        if let Some((node, stop)) = phis {
            let phis = self.blocks.phi_ids(node);
            args.extend(phis.filter_map(|id| writer.locals.defined(id, stop)));
        }
        let sources = self.labels.sources(label);
        let number = self.labels.number(label);
        writer
            .printer
            .label(&writer.lifter.interner, number, &args, Some(&sources))
    }

    fn code(&mut self, node: Node) -> Result<()> {
        let phis = self.blocks.phi_ids(node);
        for id in phis.chain([self.blocks.cfg.block(node).into()]) {
            self.writer.annotate(id, true)?;
        }
        self.blocks
            .code(node)
            .try_for_each(|(op, line)| self.writer.instruction(op, line))
    }

    fn passed(&mut self, passed: Passed) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        match passed {
            Passed::Nothing => {}
            Passed::Edge(from, to) => {
                for phi in self.blocks.phis(to) {
                    let Some(id) = self.incoming(phi, from) else {
                        let phi = phi.result().map_or(0, |id| id.0);
                        let from = self.blocks.cfg.block(from).0;
                        let what = format!("phi %{phi}, which has no value for block %{from}");
                        return Err(self.writer.lifter.fault(what));
                    };
                    values.push(self.writer.value(id)?);
                }
            }
            Passed::From(node, stop) => {
                let home = self.home(node, stop);
                let Writer { locals, scope, .. } = &mut *self.writer;
                for id in self.blocks.phi_ids(node) {
                    let reached = locals.reach(id, stop, home, *scope);
                    values.extend(reached.map(|it| locals.value(it)));
                }
            }
        }
        Ok(values)
    }

    /// The ops that a region adds are located with it.
    fn location(&mut self, region: RegionIndex) -> Location {
        let line = self.blocks.extents[self.layout()[region].header].merge_line;
        self.writer.lifter.location(line)
    }

    fn jump(&mut self, to: Label, args: Vec<Value>, region: RegionIndex) -> Result<()> {
        let mut branch = Statement::from(Op::new("Branch"));
        branch.op.location = self.location(region);
        let block = self.labels.number(to);
        branch.successors.push(Successor { block, args });
        self.writer.write(&branch)
    }

    fn open(&mut self, region: RegionIndex, entering: Passed) -> Result<()> {
        let header = self.layout()[region].header;
        let is_loop = self.layout()[region].continue_target.is_some();
        let entering = self.passed(entering)?;
        let name = if is_loop {
            "mlir.loop"
        } else {
            "mlir.selection"
        };
        let mut statement = Statement::from(Op::new(name));
        if let Some(merge) = self.blocks.merge_op(header) {
            let opening = Opening {
                shape: merge.info(),
                told: 0,
            };
            let line = self.blocks.extents[header].merge_line;
            self.writer.lifter.visit(merge);
            self.writer.fill(&mut statement, opening, merge, line)?;
        }
        statement.results = self.writer.locals.results(region);
        self.open.push(self.writer.open(statement)?);
        if is_loop {
            self.jump(Label::Header(region), entering, region)
        } else {
            Ok(())
        }
    }

    fn close(&mut self, region: RegionIndex) -> Result<()> {
        let mut merge = Statement::using("mlir.merge", self.writer.locals.yielded(region));
        merge.op.location = self.location(region);
        self.writer.write(&merge)?;
        self.open
            .pop()
            .map_or(Ok(()), |opened| self.writer.close(&opened))
    }

    fn successor(&self, block: Block, args: Vec<Value>) -> Successor {
        let node = self.blocks.cfg.node(block).unwrap_or(Node::FIRST);
        let label = target(self.layout(), self.writer.scope, node).unwrap_or(Label::Own(node));
        Successor {
            block: self.labels.number(label),
            args,
        }
    }

    fn end(&mut self, node: Node) -> Result<()> {
        let extent = &self.blocks.extents[node];
        let is_flat =
            self.layout().places[node].heads.is_none() && !self.writer.printer.options.unstructured;
        let mut merge = None;
        if let Some(op) = self.blocks.merge_op(node).filter(|_| is_flat) {
            let statement = merge.insert(Statement::default());
            self.writer.lift(statement, op, extent.merge_line)?;
            let labels = self.writer.ids.labels.iter();
            statement.successors = labels.map(|&it| self.successor(it, Vec::new())).collect();
        }
        let Some(terminator) = self.blocks.terminator(node) else {
            return Ok(());
        };
        let mut statement = Statement::default();
        let labels = match terminator.cast() {
            Some(switch) => self.switch(&mut statement, switch)?,
            None => {
                self.writer
                    .lift(&mut statement, terminator, extent.terminator_line)?;
                self.writer.ids.labels.clone()
            }
        };
        statement.op.location = self.writer.lifter.location(extent.terminator_line);
        statement.successors = self.successors(node, &labels)?;
        // The ops for the terminator's operands are written, and nothing comes between these two.
        merge
            .iter()
            .chain([&statement])
            .try_for_each(|statement| self.writer.write(statement))
    }

    fn successors(&mut self, from: Node, labels: &[Block]) -> Result<Vec<Successor>> {
        let mut successors: Vec<Successor> = Vec::with_capacity(labels.len());
        // For each block with phis, its first edge and how many it has.
        let mut edges = HashMap::<Block, (usize, usize)>::new();
        let blocks = self.blocks;
        let with_phis = |block| {
            blocks
                .cfg
                .node(block)
                .filter(|&to| blocks.phis(to).len() > 0)
        };
        for (index, &block) in labels.iter().enumerate() {
            if with_phis(block).is_some() {
                edges.entry(block).or_insert((index, 0)).1 += 1;
            }
        }
        for (index, &block) in labels.iter().enumerate() {
            let args = match (with_phis(block), edges.get(&block)) {
                (Some(to), Some(&(first, _))) if first == index => {
                    self.passed(Passed::Edge(from, to))?
                }
                (_, Some(&(first, count)))
                    if successors[first].args.len() * (count - 1) <= REPEATED_ARGUMENTS =>
                {
                    successors[first].args.clone()
                }
                _ => Vec::new(),
            };
            successors.push(self.successor(block, args));
        }
        Ok(successors)
    }

    fn switch(&mut self, statement: &mut Statement, switch: op::Switch) -> Result<Vec<Block>> {
        self.writer.lifter.visit(*switch);
        let selector = self.writer.value(switch.selector().into())?;
        let lifter = &mut self.writer.lifter;
        let Some(width) = lifter.interner.width(selector.ty) else {
            return Err(lifter.fault("a switch on more than 64 bits"));
        };
        statement.op = Op::new("Switch");
        statement.operands.push(selector);
        let literals: Vec<_> = switch
            .targets()
            .map(|(bits, _)| truncate(bits as u64, width))
            .collect();
        statement
            .op
            .set_literals(&mut lifter.interner, literals, selector.ty);
        let cases = switch.targets().map(|(_, block)| block);
        Ok([switch.default()].into_iter().chain(cases).collect())
    }
}
