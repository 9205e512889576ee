//! Reading ops and labels, and the generic op form.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::parser::{Parser, refuse_old_prefix};
use super::statement::{BlockHead, Item, Mention, Operand, Statement, Successor, assign_types};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction;
use crate::mlir::interned::Attr;
use crate::mlir::op::Op;

/// The attribute that says how many operands go to each block, and its older name.
const SEGMENTS: [&str; 2] = ["operandSegmentSizes", "operand_segment_sizes"];
const CASE_SEGMENTS: &str = "case_operand_segments";

impl<'t> Parser<'t, '_> {
    /// Reads what comes next in a region. An op goes into `statement`: all of it, or as far as its
    /// region, after which [`Self::tail`] reads the rest.
    pub fn item(&mut self, statement: &mut Statement<'t>) -> Result<Item<'t>> {
        if self.cursor.eat("}") {
            return Ok(Item::End);
        }
        if self.cursor.sees("^") {
            return self.label().map(Item::Label);
        }
        self.head(statement)?;
        if statement.region.is_none() {
            self.tail(statement)?;
        } else if statement.op.name == "SpecConstantOperation" {
            self.wrapping_region(statement)?;
        }
        Ok(Item::Op)
    }

    /// Reads an op of the module, without its region. After a custom form's region there is only
    /// the location, so the way there is saved unless that is wanted.
    pub fn module_op(&mut self, wants_location: bool) -> Result<Statement<'t>> {
        let mut statement = Statement::default();
        self.item(&mut statement)?;
        if statement.region.is_some() && (statement.is_generic || wants_location) {
            self.cursor.skip_region()?;
            self.tail(&mut statement)?;
        }
        Ok(statement)
    }

    pub(super) fn head(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        statement.clear();
        if self.cursor.sees("%") {
            self.result_names(&mut statement.names)?;
        }
        let is_quoted = self.cursor.sees("\"");
        statement.op = self.op_name(is_quoted)?;
        // MLIR writes a few ops of mixed types in the generic form, but without the quotes.
        statement.is_generic = is_quoted || self.cursor.peek() == Some(b'(');
        match statement.op.syntax {
            Some(syntax) if !statement.is_generic => self.custom(statement, syntax.family),
            _ => self.generic_head(statement),
        }
    }

    pub fn tail(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        if statement.is_generic {
            self.generic_tail(statement)?;
        }
        statement.op.location = self.location()?;
        if self.definitions.is_complete && !self.definitions.mentioned_structs.is_empty() {
            self.check_mentioned_structs()?;
        }
        let count: u64 = statement
            .names
            .iter()
            .map(|&(_, count)| u64::from(count))
            .sum();
        let results = statement.results.len();
        if let Some((first, _)) = statement.names.first().filter(|_| count != results as u64) {
            let name = statement.op.name;
            let message = format!("`spirv.{name}` has {results} results, but {count} are named");
            return Err(Fault::new(first.at, message));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn value(&mut self) -> Result<Mention<'t>> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'%', "a value such as `%name`")?;
        let index = if self.cursor.eat("#") {
            self.cursor.dimension()?
        } else {
            0
        };
        Ok(Mention { name, index, at })
    }

    /// A value whose type comes later.
    pub(super) fn operand(&mut self) -> Result<Operand<'t>> {
        Ok(Operand {
            value: self.value()?,
            ty: None,
        })
    }

    pub(super) fn block(&mut self) -> Result<Mention<'t>> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'^', "a block such as `^name`")?;
        Ok(Mention { name, index: 0, at })
    }

    /// `%a, %b:2 =`.
    fn result_names(&mut self, names: &mut Vec<(Mention<'t>, u32)>) -> Result<()> {
        loop {
            let name = self.value()?;
            let count = if self.cursor.eat(":") {
                self.cursor.dimension()?
            } else {
                1
            };
            names.push((name, count));
            if !self.cursor.eat(",") {
                return self.cursor.expect("=");
            }
        }
    }

    fn op_name(&mut self, is_quoted: bool) -> Result<Op<'t>> {
        let at = self.cursor.at;
        let name = match is_quoted {
            true => self.cursor.quoted()?,
            false => self.cursor.word("an op")?.into(),
        };
        let Cow::Borrowed(name) = name else {
            return Err(Fault::new(at, format!("unknown op `{name}`")));
        };
        let known = match self.definitions.ops.get(name) {
            Some(known) => known,
            None => self
                .definitions
                .ops
                .entry(name)
                .or_insert(empty_op(at, name)?),
        };
        if known.syntax.is_some() || is_quoted {
            return Ok(Op {
                at,
                attrs: Vec::new(),
                ..*known
            });
        }
        let form = format!("`\"{name}\"(operands) : (types) -> type`");
        let message = match known.info {
            Some(_) => format!("`{name}` has only the generic form: {form}"),
            None => format!("unknown op `{name}`"),
        };
        Err(Fault::new(at, message))
    }

    fn generic_head(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        statement.operands = self.list("(", ")", Self::operand)?;
        if self.cursor.sees("[") {
            let blocks = self.list("[", "]", Self::block)?;
            let successor = |block| Successor {
                block,
                args: Vec::new(),
            };
            statement
                .successors
                .extend(blocks.into_iter().map(successor));
        }
        if self.cursor.eat("<") {
            self.attr_dict(&mut statement.op)?;
            self.cursor.expect(">")?;
        }
        statement.region = self.cursor.eat("(").then_some(self.cursor);
        Ok(())
    }

    pub(super) fn generic_tail(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        if statement.region.is_some() {
            self.cursor.expect(")")?;
        }
        self.attr_dict(&mut statement.op)?;
        self.cursor.expect(":")?;
        let at = self.cursor.at;
        let (inputs, results) = self.function_type()?;
        statement.results = results;
        assign_types(at, &mut statement.operands, inputs.into_iter().map(Some))?;
        self.distribute_arguments(statement)
    }

    /// The generic form lists a branch's block arguments among its operands.
    fn distribute_arguments(&self, statement: &mut Statement<'t>) -> Result<()> {
        let op = &mut statement.op;
        let sizes = |name| match op.attr(name).map(|attr| &self.interner[attr]) {
            Some(Attr::Sizes(sizes)) => &sizes[..],
            _ => &[],
        };
        let sizes = |name| sizes(name).iter().map(|&size| size as usize);
        let segments = SEGMENTS.into_iter().flat_map(sizes).skip(1);
        let counts: Vec<usize> = match op.name {
            "Branch" => alloc::vec![statement.operands.len()],
            "BranchConditional" => segments.collect(),
            "Switch" => segments.take(1).chain(sizes(CASE_SEGMENTS)).collect(),
            _ => return Ok(()),
        };
        let own = statement.operands.len().checked_sub(counts.iter().sum());
        let Some(own) = own.filter(|_| counts.len() == statement.successors.len()) else {
            let message = "the segment sizes do not match the operands and successors";
            return Err(Fault::new(op.at, message));
        };
        let mut arguments = statement.operands.drain(own..);
        for (successor, count) in statement.successors.iter_mut().zip(counts) {
            successor.args = arguments.by_ref().take(count).collect();
        }
        op.attrs
            .retain(|it| !SEGMENTS.contains(&&*it.name) && it.name != CASE_SEGMENTS);
        Ok(())
    }

    /// An op inside a `spirv.SpecConstantOperation`.
    pub(super) fn wrapped_op(&mut self) -> Result<Statement<'t>> {
        let at = self.cursor.at;
        let mut inner = Statement::default();
        // A wrapper inside a wrapper would recurse.
        self.nested(|this| this.head(&mut inner))?;
        if inner.region.is_some() || inner.wrapped.is_some() {
            return Err(Fault::new(at, "expected an op without a region"));
        }
        self.tail(&mut inner)?;
        Ok(inner)
    }

    /// The generic form of `spirv.SpecConstantOperation` has a region that yields the op's result.
    fn wrapping_region(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        self.cursor.expect("{")?;
        if self.cursor.sees("^") {
            self.label()?;
        }
        while !self.cursor.eat("}") {
            let inner = self.wrapped_op()?;
            statement.wrapped.get_or_insert(Box::new(inner));
        }
        self.tail(statement)?;
        statement.region = None;
        Ok(())
    }

    fn label(&mut self) -> Result<BlockHead<'t>> {
        let block = self.block()?;
        let mut args = Vec::new();
        if self.cursor.sees("(") {
            args = self.list("(", ")", |this| {
                let name = this.value()?;
                this.cursor.expect(":")?;
                let ty = this.ty()?;
                this.location()?;
                Ok((name, ty))
            })?;
        }
        self.cursor.expect(":")?;
        Ok(BlockHead { block, args })
    }
}

fn empty_op(at: usize, name: &str) -> Result<Op<'_>> {
    refuse_old_prefix(at, "", name)?;
    let Some(mnemonic) = name.strip_prefix("spirv.") else {
        let message = format!("`{name}` is not an op of the `spirv` dialect");
        return Err(Fault::new(at, message));
    };
    Ok(Op {
        info: instruction::named(mnemonic),
        ..Op::new(mnemonic)
    })
}
