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

/// What is left to write. Regions nest too deeply to recurse on a small stack.
enum Step<'o> {
    Op(&'o Op),
    /// A block's label, and the stem of its arguments' names.
    Label(&'o Block, &'static str),
    /// The end of an op's region and what follows it.
    Close {
        op: &'o Op,
        is_generic: bool,
    },
}

pub(super) fn print(document: Document, options: &PrintOptions, depth: Depth) -> Result<String> {
    let Document { tables, module } = document;
    let mut speller = Speller::new(depth);
    speller.define_recursive(&tables.terms)?;
    let (names, labels) = (
        alloc::vec![String::new(); tables.values.len()],
        alloc::vec![0; tables.blocks],
    );
    let mut printer = Printer {
        out: String::new(),
        tables,
        speller,
        options,
        names,
        named: 0,
        labels,
        indent: 0,
    };
    let mut steps = alloc::vec![Step::Op(&module)];
    while let Some(step) = steps.pop() {
        printer.step(step, &mut steps)?;
    }
    printer.out.insert_str(0, &printer.speller.aliases);
    Ok(printer.out)
}

/// A type as a message shows it.
pub(super) fn describe(terms: &Terms, ty: TypeId) -> String {
    Speller::new(Depth::new(usize::MAX)).sketch(terms, ty)
}

/// The generic form lists block arguments among the operands.
fn all_operands(op: &Op) -> Vec<Value> {
    op.operands
        .iter()
        .chain(op.successors.iter().flat_map(|successor| &successor.args))
        .copied()
        .collect()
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
        values
            .iter()
            .map(|&value| self.tables.type_of(value))
            .collect()
    }

    fn value_types(&mut self, values: &[Value]) -> Result<()> {
        let types = self.types_of(values);
        self.speller.types(&mut self.out, &self.tables.terms, types)
    }

    fn label(&mut self, block: BlockId) {
        put!(self.out, "^bb{}", self.labels[block.0]);
    }

    /// The attributes between `open` and `close`, or nothing if there are none.
    fn dict<'o>(
        &mut self,
        open: &str,
        attrs: impl Iterator<Item = &'o Attribute>,
        close: &str,
    ) -> Result<()> {
        let mut attrs = attrs.map(|attr| (&*attr.name, attr.value)).peekable();
        if attrs.peek().is_some() {
            self.out.push_str(open);
            self.speller
                .dict(&mut self.out, &self.tables.terms, attrs)?;
            self.out.push_str(close);
        }
        Ok(())
    }

    /// The readable part of a result's name.
    fn stem(&self, op: &Op) -> String {
        match op.attr("variable").map(|symbol| &self.tables.terms[symbol]) {
            Some(Attr::Symbol(name)) if is_bare(name) => {
                format!("{}_addr_", String::from_utf8_lossy(name))
            }
            _ if op.name == "Constant" => "cst_".into(),
            _ => String::new(),
        }
    }

    fn step<'o>(&mut self, step: Step<'o>, steps: &mut Vec<Step<'o>>) -> Result<()> {
        match step {
            Step::Op(op) => self.op(op, steps),
            Step::Label(block, stem) => self.block_head(block, stem),
            Step::Close { op, is_generic } => {
                self.indent -= 1;
                self.start_line(self.indent);
                self.out.push_str(if is_generic { "})" } else { "}" });
                self.end(op, is_generic)
            }
        }
    }

    fn op<'o>(&mut self, op: &'o Op, steps: &mut Vec<Step<'o>>) -> Result<()> {
        self.start_line(self.indent);
        if self.indent == 1 {
            // Nothing refers to a result at module level, and each function counts afresh.
            self.named = 0;
        } else if !op.results.is_empty() {
            self.values(&op.results, &self.stem(op));
            self.out.push_str(" = ");
        }
        let plan = if self.options.generic {
            None
        } else {
            self.plan(op)
        };
        let is_generic = plan.is_none();
        match &plan {
            Some(plan) => self.custom(op, plan)?,
            None => self.generic_head(op)?,
        }
        if !plan.map_or(op.region.is_some(), |plan| plan.has_region()) {
            return self.end(op, is_generic);
        }
        self.out.push_str(if is_generic { " ({\n" } else { "{\n" });
        self.indent += 1;
        steps.push(Step::Close { op, is_generic });
        for (index, block) in op.blocks().iter().enumerate().rev() {
            self.labels[block.id.0] = index;
            steps.extend(block.ops.iter().rev().map(Step::Op));
            // A custom form has shown the first block's arguments in its signature.
            if index > 0 || is_generic && (!block.args.is_empty() || block.ops.is_empty()) {
                steps.push(Step::Label(block, if index == 0 { "arg" } else { "" }));
            }
        }
        Ok(())
    }

    fn end(&mut self, op: &Op, is_generic: bool) -> Result<()> {
        if is_generic {
            self.generic_tail(op)?;
        }
        if self.options.locations {
            self.out.push(' ');
            let location = op
                .location
                .unwrap_or_else(|| self.tables.terms.attr(Attr::Location(None)));
            self.attr(location)?;
        }
        self.out.push('\n');
        Ok(())
    }

    fn generic_tail(&mut self, op: &Op) -> Result<()> {
        self.dict(" ", op.attrs.iter().filter(|attr| !attr.inherent), "")?;
        self.out.push_str(" : ");
        let (inputs, results) = (self.types_of(&all_operands(op)), self.types_of(&op.results));
        self.speller
            .function(&mut self.out, &self.tables.terms, &inputs, &results)
    }

    /// The name, operands, successors and properties.
    fn generic_head(&mut self, op: &Op) -> Result<()> {
        put!(self.out, "\"spirv.{}\"(", op.name);
        self.values(&all_operands(op), "");
        self.out.push(')');
        for (index, successor) in op.successors.iter().enumerate() {
            self.out.push_str(if index == 0 { "[" } else { ", " });
            self.label(successor.block);
        }
        self.out
            .push_str(if op.successors.is_empty() { "" } else { "]" });
        let counts: Vec<_> = op
            .successors
            .iter()
            .map(|successor| successor.args.len() as u32)
            .collect();
        let mut segments = Op::default();
        let mut set = |name, sizes: &[u32]| {
            segments.set(name, self.tables.terms.attr(Attr::Sizes(sizes.to_vec())))
        };
        match (&*op.name, &counts[..]) {
            ("BranchConditional", &[yes, no]) => set("operandSegmentSizes", &[1, yes, no]),
            ("Switch", [default, cases @ ..]) => {
                set("operandSegmentSizes", &[1, *default, cases.iter().sum()]);
                set("case_operand_segments", cases);
            }
            _ => {}
        }
        self.dict(
            " <",
            op.attrs
                .iter()
                .filter(|attr| attr.inherent)
                .chain(&segments.attrs),
            ">",
        )
    }

    fn block_head(&mut self, block: &Block, stem: &str) -> Result<()> {
        self.start_line(self.indent - 1);
        self.label(block.id);
        for (index, &argument) in block.args.iter().enumerate() {
            self.out.push_str(if index == 0 { "(" } else { ", " });
            self.name(argument, stem);
            self.out.push_str(": ");
            self.ty(self.tables.type_of(argument))?;
        }
        self.out
            .push_str(if block.args.is_empty() { ":\n" } else { "):\n" });
        Ok(())
    }
}
