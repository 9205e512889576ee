//! Lowering regions to blocks with merge instructions, and block arguments to phis.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use super::blocks::{Block, Span};
use super::body::Body;
use super::operands::Ids;
use super::region::{Region, TextBlock, Way};
use super::scope::Value;
use crate::Limit;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;

use crate::mlir::op::Op;
use crate::mlir::parse::{BlockHead, Cursor, Item, Mention, Statement};
use crate::spec::{Opcode, Trait};

const MISPLACED_MERGE: &str =
    "`spirv.mlir.merge` stands alone in the last block of a selection or loop";

/// How far the current block of the text has come.
#[derive(Clone, Copy)]
enum Progress<'t> {
    /// With the place of its label.
    Empty(usize),
    /// With the place of its latest op.
    Open(usize),
    /// With the name and the place of its terminator.
    Ended(&'t str, usize),
}

/// A selection or a loop that is being read.
struct Construct<'t> {
    statement: Statement<'t>,
    outer: Region<'t>,
    scope_mark: usize,
}

struct Reader<'b, 'l, 't> {
    body: &'b mut Body<'l, 't>,
    cursor: Cursor<'t>,
    is_graph: bool,
    /// The innermost region.
    region: Region<'t>,
    progress: Progress<'t>,
    /// Regions nest too deeply to recurse.
    open: Vec<Construct<'t>>,
    /// The operands of the latest `spirv.mlir.merge`.
    yielded: Vec<Value>,
}

/// Reads a function's ops, from the first one to the closing brace.
pub(super) fn read_regions<'t>(
    body: &mut Body<'_, 't>,
    function: &Op,
    entry: Option<Mention<'t>>,
    cursor: Cursor<'t>,
) -> Result<()> {
    let mut reader = Reader {
        body,
        cursor,
        is_graph: function.name != "func",
        region: Region::default(),
        progress: Progress::Empty(cursor.at),
        open: Vec::new(),
        yielded: Vec::new(),
    };
    reader.first_block(entry)?;
    let mut statement = Statement::default();
    loop {
        match reader.item(&mut statement)? {
            Item::Op => reader.op(&mut statement)?,
            Item::Label(head) => reader.label(&head)?,
            Item::End => match reader.open.pop() {
                Some(construct) => reader.close(construct)?,
                None => return reader.close_function(),
            },
        }
    }
}

fn is_terminator(statement: &Statement) -> bool {
    match statement.op.info {
        Some(info) if info.is(Trait::Terminator) => statement.results.is_empty(),
        _ => matches!(
            statement.op.name,
            "mlir.merge" | "ARM.GraphOutputs" | "GraphEndARM"
        ),
    }
}

/// The place of the block that gets the merge instruction.
fn header_of(op: &Op) -> usize {
    usize::from(op.name == "mlir.loop")
}

impl<'t> Reader<'_, '_, 't> {
    fn item(&mut self, statement: &mut Statement<'t>) -> Result<Item<'t>> {
        let mut parser = self.body.module.parser(self.cursor);
        let item = parser.item(statement);
        self.cursor = parser.cursor;
        item
    }

    fn is_in_header(&self) -> bool {
        let header = self
            .open
            .last()
            .map(|construct| header_of(&construct.statement.op));
        header == Some(self.region.blocks.len() - 1)
    }

    fn add_block(&mut self, args: Vec<(Value, u32)>, at: usize) {
        let first = self.body.code.current;
        self.region.blocks.push_sparingly(TextBlock {
            args,
            first,
            end: first,
            last: first,
            at,
        });
        self.progress = Progress::Empty(at);
    }

    fn first_block(&mut self, name: Option<Mention<'t>>) -> Result<()> {
        if let Some(name) = name {
            self.region.define(name, || self.body.module.fresh())?;
        }
        self.add_block(Vec::new(), name.map_or(self.cursor.at, |name| name.at));
        Ok(())
    }

    fn check_ended(&self) -> Result<()> {
        const OPEN: &str =
            "a block must end with a terminator, such as `spirv.Return` or `spirv.Branch`";
        match self.progress {
            Progress::Empty(at) | Progress::Open(at) => Err(Fault::new(at, OPEN)),
            Progress::Ended("mlir.merge", at) => Err(Fault::new(at, MISPLACED_MERGE)),
            Progress::Ended(..) => Ok(()),
        }
    }

    fn label(&mut self, head: &BlockHead<'t>) -> Result<()> {
        let at = head.block.at;
        if self.is_graph && self.open.is_empty() {
            return Err(Fault::new(at, "a graph has one block"));
        }
        self.check_ended()?;
        let body = &mut *self.body;
        let label = self.region.define(head.block, || body.module.fresh())?;
        let block = body.code.add(Block {
            label: label.unwrap_or_default(),
            ..Block::default()
        });
        body.code.enter(block);
        body.module.at = at;
        let mut args = Vec::with_capacity(head.args.len());
        for &(name, ty) in &head.args {
            let value = Value::local(body.module.fresh(), ty);
            body.define(name, value)?;
            args.push((value, body.module.ty(ty)?));
        }
        self.add_block(args, at);
        Ok(())
    }

    fn op(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        let op = &statement.op;
        self.body.module.at = op.at;
        let before = mem::replace(&mut self.progress, Progress::Open(op.at));
        if let Progress::Ended(name, at) = before {
            let message = format!("`spirv.{name}` must be the last op of its block");
            return Err(Fault::new(at, message));
        }
        if op.is_selection_or_loop() {
            return self.open(mem::take(statement));
        }
        if !is_terminator(statement) {
            let mut labels = Vec::new();
            for successor in &statement.successors {
                let (Way::Straight(label) | Way::Detour(label)) =
                    self.edge(op, successor.block, None)?;
                labels.push(label);
            }
            return self.body.op(statement, &labels);
        }
        self.progress = Progress::Ended(op.name, op.at);
        if op.name != "mlir.merge" {
            return self.terminator(statement);
        }
        if !matches!(before, Progress::Empty(_)) {
            return Err(Fault::new(op.at, MISPLACED_MERGE));
        }
        let yielded = statement
            .operands
            .iter()
            .map(|operand| self.body.value(operand));
        self.yielded = yielded.collect::<Result<_>>()?;
        Ok(())
    }

    fn edge(&mut self, op: &Op, to: Mention<'t>, args: Option<&[Value]>) -> Result<Way> {
        let body = &mut *self.body;
        self.region
            .add_edge(to, body.code.current, args, op.at, || body.module.fresh())
    }

    fn terminator(&mut self, statement: &Statement<'t>) -> Result<()> {
        let op = &statement.op;
        let mut labels = Vec::with_capacity(statement.successors.len());
        let mut detours = Vec::new();
        for successor in &statement.successors {
            let args = successor
                .args
                .iter()
                .map(|operand| self.body.use_value(op, operand));
            let args = args.collect::<Result<Vec<_>>>()?;
            labels.push(match self.edge(op, successor.block, Some(&args))? {
                Way::Straight(label) => label,
                Way::Detour(target) => {
                    let label = self.body.module.fresh();
                    detours.push((self.region.latest_edge(), label, target));
                    label
                }
            });
        }
        match op.name {
            "Switch" => self.switch(statement, &labels)?,
            _ => self.body.op(statement, &labels)?,
        }
        if self.is_in_header() {
            self.region.header.chooses = matches!(op.name, "BranchConditional" | "Switch");
            self.region.header.line = self.body.code.stream.line;
        }
        let code = &mut self.body.code;
        let mut last = code.current;
        for (edge, label, target) in detours {
            let detour = code.add_jump(label, target)?;
            self.region.reroute(edge, detour);
            code[last].next = Some(detour);
            last = detour;
        }
        if let Some(block) = self.region.blocks.last_mut() {
            block.end = code.current;
            block.last = last;
        }
        Ok(())
    }

    fn switch(&mut self, statement: &Statement<'t>, labels: &[u32]) -> Result<()> {
        let op = &statement.op;
        let ([selector], [default, cases @ ..]) = (&statement.operands[..], labels) else {
            let message = "a switch needs one selector and a default";
            return Err(Fault::new(op.at, message));
        };
        let selector = self.body.use_value(op, selector)?;
        let module = &mut *self.body.module;
        let literals = op.literals(&module.interner);
        if literals.len() != cases.len() && (literals.len() != 1 || cases.is_empty()) {
            return Err(module.fault("a switch needs a literal for each case"));
        }
        let mut words = alloc::vec![selector.id, *default];
        for (&literal, &label) in literals.iter().cycle().zip(cases) {
            words.extend(module.number_words(literal, selector.ty));
            words.push(label);
        }
        module.decorate(None, op, &["literals"])?;
        self.body.emit(op, Opcode::Switch, &[&words])
    }

    fn open(&mut self, mut statement: Statement<'t>) -> Result<()> {
        let limit = self.body.module.source.options.limits.max_region_nesting;
        if self.open.len() >= limit {
            let fault = Fault::too_deep(self.cursor.at, "regions", limit);
            return Err(fault.past(Some(Limit::RegionNesting)));
        }
        let at = statement.op.at;
        if statement.region.is_none() {
            let message = format!("`spirv.{}` needs a region", statement.op.name);
            return Err(Fault::new(at, message));
        }
        self.cursor.expect("{")?;
        if self.cursor.eat("}") {
            self.tail(&mut statement)?;
            return self.yield_results(&statement, &[]);
        }
        let mut name = None;
        if self.cursor.sees("^")
            && let Item::Label(head) = self.item(&mut Statement::default())?
        {
            if !head.args.is_empty() {
                let wanted = "takes no arguments in its first block";
                return Err(misshapen(&statement.op, wanted));
            }
            name = Some(head.block);
        }
        self.region.header.holds_region |= self.is_in_header();
        let outer = mem::take(&mut self.region);
        self.open.push(Construct {
            statement,
            outer,
            scope_mark: self.body.scope.mark(),
        });
        self.first_block(name)
    }

    fn tail(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        let mut parser = self.body.module.parser(self.cursor);
        parser.tail(statement)?;
        self.cursor = parser.cursor;
        Ok(())
    }

    /// A region's result is the very value that its `spirv.mlir.merge` yields.
    fn yield_results(&mut self, statement: &Statement<'t>, yielded: &[Value]) -> Result<()> {
        if !yielded.iter().map(|value| &value.ty).eq(&statement.results) {
            let message = "the results do not match what `spirv.mlir.merge` yields";
            return Err(Fault::new(statement.op.at, message));
        }
        let values = yielded.iter().map(|it| Value::local(it.id, it.ty));
        self.body.define_results(statement, &Vec::from_iter(values))
    }

    /// Writes the phis, and links the blocks in `order`.
    fn link(&mut self, region: &Region, edges: &[(usize, usize)], order: &[usize]) -> Result<()> {
        let code = &mut self.body.code;
        region.write_phis(code, edges, order)?;
        for pair in order.windows(2) {
            code[region.blocks[pair[0]].last].next = Some(region.blocks[pair[1]].first);
        }
        Ok(())
    }

    fn close_function(mut self) -> Result<()> {
        self.check_ended()?;
        let region = mem::take(&mut self.region);
        let edges = region.checked_edges()?;
        let count = region.blocks.len();
        let order = region.order(count, &edges, &[0], self.body.keeps_unreachable);
        self.link(&region, &edges, &order)
    }

    fn close(&mut self, construct: Construct<'t>) -> Result<()> {
        let Construct {
            mut statement,
            outer,
            scope_mark,
        } = construct;
        let mut region = mem::replace(&mut self.region, outer);
        let edges = region.checked_edges()?;
        self.body.scope.leave(scope_mark);
        self.tail(&mut statement)?;
        let op = &statement.op;
        self.body.module.at = op.at;
        let header = header_of(op);
        let merge = region.blocks.len() - 1;
        if merge <= header || !matches!(self.progress, Progress::Ended("mlir.merge", _)) {
            let wanted =
                "needs a header block, and a last block that holds only `spirv.mlir.merge`";
            return Err(misshapen(op, wanted));
        }
        let is_loop = op.name == "mlir.loop";
        let leads_to_header = |from| edges.contains(&(from, header));
        if is_loop && !(leads_to_header(0) && leads_to_header(merge - 1)) {
            let wanted = "needs its first and its second to last block to branch to its second, \
                the header";
            return Err(misshapen(op, wanted));
        }
        let roots = if is_loop { &[0, merge - 1][..] } else { &[0] };
        let mut order = region.order(merge, &edges, roots, self.body.keeps_unreachable);
        order.push(merge);
        self.add_merge(&statement, &mut region)?;
        self.link(&region, &edges, &order)?;
        self.body.code.enter(region.blocks[merge].first);
        self.progress = Progress::Open(op.at);
        let yielded = mem::take(&mut self.yielded);
        self.yield_results(&statement, &yielded)
    }

    /// Gives the region's header its merge instruction.
    fn add_merge(&mut self, statement: &Statement<'t>, region: &mut Region) -> Result<()> {
        let is_loop = statement.op.name == "mlir.loop";
        let code = &self.body.code;
        let last_two = region.blocks.iter().rev().take(1 + usize::from(is_loop));
        let labels: Vec<_> = last_two.map(|block| code[block.first].label).collect();
        let is_split = is_loop && region.header.holds_region;
        self.body.code.stream.line = region.header.line.filter(|_| !is_split);
        let span = self.merge_instruction(statement, &labels)?;
        let code = &mut self.body.code;
        let header = &mut region.blocks[header_of(&statement.op)];
        if is_split {
            // The back edge leads to the header's first block, so that must hold the instruction.
            let rest = self.body.module.fresh();
            let label = mem::replace(&mut code[header.first].label, rest);
            let first = code.add_jump(label, rest)?;
            code[first].merge = span;
            code[first].next = Some(header.first);
            header.first = first;
        } else if is_loop || region.header.chooses {
            // A selection that does not choose needs no merge instruction, and may not have one.
            code[header.end].merge = span;
        }
        Ok(())
    }

    fn merge_instruction(&mut self, statement: &Statement<'t>, labels: &[u32]) -> Result<Span> {
        let (opcode, control) = match statement.op.name {
            "mlir.loop" => (Opcode::LoopMerge, "loop_control"),
            _ => (Opcode::SelectionMerge, "selection_control"),
        };
        let mut values = Vec::new();
        self.body.use_all(statement, &mut values)?;
        let module = &mut *self.body.module;
        let mut op = Op {
            syntax: None,
            info: opcode.info(),
            ..statement.op.clone()
        };
        if op.attr(control).is_none() {
            op.set(control, module.interner.int(0));
        }
        let mut encoding = module.begin(&op)?;
        let ids = Ids {
            values: &values,
            labels,
            result: None,
        };
        module.finish_named(&op, &mut encoding, &ids)?;
        let code = &mut self.body.code;
        let start = code.end();
        code.stream.locate(module.line(&op)?)?;
        code.stream.push(op.at, opcode, &[&encoding.words])?;
        Ok(code.since(start))
    }
}

fn misshapen(region: &Op, wanted: &str) -> Fault {
    Fault::new(region.at, format!("a `spirv.{}` {wanted}", region.name))
}
