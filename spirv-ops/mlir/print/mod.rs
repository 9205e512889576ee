//! Operation tree to text. This file writes regions, names and the generic op form.

mod custom;
mod terms;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use self::terms::Speller;
pub(super) use self::terms::is_bare;
use super::PrintOptions;
use super::ast::{Attribute, Block, BlockId, Document, Op, Tables, Value};
use super::fault::{Depth, Result};
use super::terms::{Attr, AttrId, Terms, TypeId};

/// `write!` to a string, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use core::fmt::Write as _;
        let _ = write!($out, $($format)*);
    }};
}
use put;

struct Printer<'a> {
    out: String,
    tables: Tables,
    speller: Speller,
    options: &'a PrintOptions,
    /// Each value's name, given at its first mention.
    names: Vec<String>,
    named: usize,
    /// Each block's number within its region.
    labels: Vec<usize>,
    indent: usize,
}

pub(super) fn print(document: Document, options: &PrintOptions, depth: Depth) -> Result<String> {
    let Document { tables, module } = document;
    let mut speller = Speller::new(depth);
    speller.define_recursive(&tables.terms)?;
    let (names, labels) = (alloc::vec![String::new(); tables.values.len()], alloc::vec![0; tables.blocks]);
    let mut printer = Printer { out: String::new(), tables, speller, options, names, named: 0, labels, indent: 0 };
    printer.op(&module)?;
    printer.out.insert_str(0, &printer.speller.aliases);
    Ok(printer.out)
}

/// A type as a message shows it.
pub(super) fn describe(terms: &Terms, ty: TypeId) -> String {
    Speller::new(Depth::new(usize::MAX)).sketch(terms, ty)
}

impl Printer<'_> {
    fn start_line(&mut self, indent: usize) {
        self.out.extend(core::iter::repeat_n("  ", indent));
    }

    fn name(&mut self, value: Value, stem: &str) {
        if self.names[value.0].is_empty() {
            self.names[value.0] = format!("%{stem}{}", self.named);
            self.named += 1;
        }
        self.out.push_str(&self.names[value.0]);
    }

    fn values(&mut self, values: &[Value], stem: &str) {
        for (index, &value) in values.iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            self.name(value, stem);
        }
    }

    fn ty(&mut self, ty: TypeId) -> Result<()> {
        self.speller.ty(&mut self.out, &self.tables.terms, ty)
    }

    fn attr(&mut self, attr: AttrId) -> Result<()> {
        self.speller.attr(&mut self.out, &self.tables.terms, attr)
    }

    fn types_of(&self, values: &[Value]) -> Vec<TypeId> {
        values.iter().map(|&value| self.tables.type_of(value)).collect()
    }

    fn value_types(&mut self, values: &[Value]) -> Result<()> {
        let types = self.types_of(values);
        self.speller.types(&mut self.out, &self.tables.terms, types)
    }

    fn label(&mut self, block: BlockId) {
        put!(self.out, "^bb{}", self.labels[block.0]);
    }

    /// The attributes between `open` and `close`, or nothing if there are none.
    fn dict<'o>(&mut self, open: &str, attrs: impl Iterator<Item = &'o Attribute>, close: &str) -> Result<()> {
        let mut attrs = attrs.map(|attr| (&*attr.name, attr.value)).peekable();
        if attrs.peek().is_some() {
            self.out.push_str(open);
            self.speller.dict(&mut self.out, &self.tables.terms, attrs)?;
            self.out.push_str(close);
        }
        Ok(())
    }

    /// The readable part of a result's name.
    fn stem(&self, op: &Op) -> String {
        match op.attr("variable").map(|symbol| &self.tables.terms[symbol]) {
            Some(Attr::Symbol(name)) if is_bare(name) => format!("{}_addr_", String::from_utf8_lossy(name)),
            _ if op.name == "Constant" => "cst_".into(),
            _ => String::new(),
        }
    }

    fn op(&mut self, op: &Op) -> Result<()> {
        self.start_line(self.indent);
        if self.indent == 1 {
            // Nothing refers to a result at module level, and each function counts afresh.
            self.named = 0;
        } else if !op.results.is_empty() {
            self.values(&op.results, &self.stem(op));
            self.out.push_str(" = ");
        }
        match self.plan(op).filter(|_| !self.options.generic) {
            Some(plan) => self.custom(op, &plan)?,
            None => self.generic(op)?,
        }
        if self.options.locations {
            self.out.push(' ');
            let location = op.location.unwrap_or_else(|| self.tables.terms.attr(Attr::Location(None)));
            self.attr(location)?;
        }
        self.out.push('\n');
        Ok(())
    }

    fn generic(&mut self, op: &Op) -> Result<()> {
        let operands = self.generic_head(op)?;
        if let Some(blocks) = &op.region {
            self.out.push_str(" (");
            self.region(blocks, true)?;
            self.out.push(')');
        }
        self.dict(" ", op.attrs.iter().filter(|attr| !attr.inherent), "")?;
        self.out.push_str(" : ");
        let (inputs, results) = (self.types_of(&operands), self.types_of(&op.results));
        self.speller.function(&mut self.out, &self.tables.terms, &inputs, &results)
    }

    /// The name, operands, successors and properties. Returns the operands, block arguments included.
    fn generic_head(&mut self, op: &Op) -> Result<Vec<Value>> {
        let arguments = op.successors.iter().flat_map(|successor| &successor.args);
        let operands: Vec<_> = op.operands.iter().chain(arguments).copied().collect();
        put!(self.out, "\"spirv.{}\"(", op.name);
        self.values(&operands, "");
        self.out.push(')');
        for (index, successor) in op.successors.iter().enumerate() {
            self.out.push_str(if index == 0 { "[" } else { ", " });
            self.label(successor.block);
        }
        self.out.push_str(if op.successors.is_empty() { "" } else { "]" });
        let counts: Vec<_> = op.successors.iter().map(|successor| successor.args.len() as u32).collect();
        let mut segments = Op::default();
        let mut set = |name, sizes: &[u32]| segments.set(name, self.tables.terms.attr(Attr::Sizes(sizes.to_vec())));
        match (&*op.name, &counts[..]) {
            ("BranchConditional", &[yes, no]) => set("operandSegmentSizes", &[1, yes, no]),
            ("Switch", [default, cases @ ..]) => {
                set("operandSegmentSizes", &[1, *default, cases.iter().sum()]);
                set("case_operand_segments", cases);
            }
            _ => {}
        }
        self.dict(" <", op.attrs.iter().filter(|attr| attr.inherent).chain(&segments.attrs), ">")?;
        Ok(operands)
    }

    /// `with_arguments` is false when a signature has already shown the entry block's.
    fn region(&mut self, blocks: &[Block], with_arguments: bool) -> Result<()> {
        for (index, block) in blocks.iter().enumerate() {
            self.labels[block.id.0] = index;
        }
        self.out.push_str("{\n");
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 || with_arguments && (!block.args.is_empty() || block.ops.is_empty()) {
                self.block_head(block, if index == 0 { "arg" } else { "" })?;
            }
            self.indent += 1;
            for op in &block.ops {
                self.op(op)?;
            }
            self.indent -= 1;
        }
        self.start_line(self.indent);
        self.out.push('}');
        Ok(())
    }

    fn block_head(&mut self, block: &Block, stem: &str) -> Result<()> {
        self.start_line(self.indent);
        self.label(block.id);
        for (index, &argument) in block.args.iter().enumerate() {
            self.out.push_str(if index == 0 { "(" } else { ", " });
            self.name(argument, stem);
            self.out.push_str(": ");
            self.ty(self.tables.type_of(argument))?;
        }
        self.out.push_str(if block.args.is_empty() { ":\n" } else { "):\n" });
        Ok(())
    }
}
