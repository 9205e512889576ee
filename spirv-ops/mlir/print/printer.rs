//! Lines, labels and regions, and handing the text on.

use alloc::string::String;
use core::fmt;

use super::aliases::Aliases;
use super::generic::segments;
use super::plan::Plan;
use super::statement::{Statement, Value};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interner::Interner;
use crate::mlir::op::Location;
use crate::mlir::options::PrintOptions;
use crate::mlir::spell::Speller;

/// How much text is gathered before it is handed on.
const BATCH: usize = 1 << 16;

pub(in crate::mlir) type Sink<'o> = &'o mut dyn FnMut(&str) -> fmt::Result;

pub(in crate::mlir) struct Printer<'o> {
    sink: Sink<'o>,
    out: String,
    pub options: &'o PrintOptions,
    pub aliases: Aliases,
    /// How many regions are open.
    depth: usize,
    plan: Plan,
}

/// An op whose region is being written.
pub(in crate::mlir) struct Opened {
    statement: Statement,
    is_generic: bool,
}

impl<'o> Printer<'o> {
    pub fn new(sink: Sink<'o>, options: &'o PrintOptions) -> Self {
        let aliases = Aliases::new(options);
        Self {
            sink,
            out: String::new(),
            options,
            aliases,
            depth: 0,
            plan: Plan::default(),
        }
    }

    fn speller<'a>(&'a mut self, interner: &'a Interner) -> Speller<'a> {
        Speller::new(&mut self.out, interner, &self.aliases.spellings)
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = (self.sink)(&self.out);
        self.out.clear();
        written.map_err(|_| Fault::new(0, "the output failed"))
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.out.len() < BATCH {
            return Ok(());
        }
        self.flush()
    }

    #[inline]
    fn end_line(&mut self) -> Result<()> {
        self.out.push('\n');
        self.flush_if_full()
    }

    /// Writes the aliases that have been defined since the last call.
    pub fn write_aliases(&mut self) -> Result<()> {
        self.out += &core::mem::take(&mut self.aliases.definitions);
        self.flush_if_full()
    }

    /// Writes an op up to its region, and tells whether that is in the generic form.
    #[inline]
    fn head(&mut self, interner: &mut Interner, statement: &Statement) -> bool {
        let is_generic = self.options.generic || !self.plan.make(statement, interner);
        let segments = is_generic.then(|| segments(statement, interner));
        let mut speller = Speller::new(&mut self.out, interner, &self.aliases.spellings);
        speller.indent(self.depth);
        // Nothing refers to a result at module level.
        if self.depth > 1 && !statement.results.is_empty() {
            speller.values(&statement.results);
            speller.text(" = ");
        }
        match segments {
            Some(segments) => speller.generic_head(statement, &segments),
            None => speller.custom(statement, &self.plan, self.depth),
        }
        is_generic
    }

    #[inline]
    fn tail(&mut self, interner: &Interner, statement: &Statement, is_generic: bool) -> Result<()> {
        if is_generic {
            self.speller(interner).generic_tail(statement);
        }
        if self.options.locations {
            self.location(interner, statement.op.location);
        }
        self.end_line()
    }

    fn location(&mut self, interner: &Interner, location: Location) {
        let mut speller = Speller::new(&mut self.out, interner, &self.aliases.spellings);
        let Location::Known(place) = location else {
            return speller.text(" loc(unknown)");
        };
        if let Some(alias) = self.aliases.files.get(&place.file) {
            return write!(
                speller,
                " loc(fused<{alias}>[\"\":{}:{}])",
                place.line, place.column
            );
        }
        speller.text(" loc(");
        speller.spell_attr(place.file);
        write!(speller, ":{}:{})", place.line, place.column);
    }

    /// Writes an op that has no body.
    pub fn statement(&mut self, interner: &mut Interner, statement: &Statement) -> Result<()> {
        let is_generic = self.head(interner, statement);
        if is_generic && (statement.wrapped.is_some() || statement.op.name == "func") {
            self.enter(true)?;
            if let Some(inner) = &statement.wrapped {
                self.statement(interner, inner)?;
                let last = Statement::using("mlir.yield", inner.results.clone());
                self.statement(interner, &last)?;
            }
            self.leave(interner, true);
        }
        self.tail(interner, statement, is_generic)
    }

    fn enter(&mut self, is_generic: bool) -> Result<()> {
        self.out += if is_generic { " ({" } else { "{" };
        self.depth += 1;
        self.end_line()
    }

    fn leave(&mut self, interner: &Interner, is_generic: bool) {
        self.depth -= 1;
        let depth = self.depth;
        self.speller(interner).indent(depth);
        self.out += if is_generic { "})" } else { "}" };
    }

    /// Writes an op as far as the first op of its body.
    pub fn open(&mut self, interner: &mut Interner, mut statement: Statement) -> Result<Opened> {
        statement.has_body = true;
        let is_generic = self.head(interner, &statement);
        self.enter(is_generic)?;
        // A custom form has shown the arguments in its signature. A module may be empty, and its
        // block is then only its label.
        if is_generic && (!statement.arguments.is_empty() || statement.op.name == "module") {
            self.label(interner, 0, &statement.arguments, None)?;
        }
        Ok(Opened {
            statement,
            is_generic,
        })
    }

    pub fn close(&mut self, interner: &Interner, opened: &Opened) -> Result<()> {
        self.leave(interner, opened.is_generic);
        self.tail(interner, &opened.statement, opened.is_generic)
    }

    /// Starts a block. As in MLIR, a comment names the blocks that lead to it.
    pub fn label(
        &mut self,
        interner: &Interner,
        block: u32,
        args: &[Value],
        sources: Option<&[u32]>,
    ) -> Result<()> {
        let depth = self.depth;
        let mut speller = self.speller(interner);
        speller.indent(depth - 1);
        speller.label(block);
        if !args.is_empty() {
            speller.text("(");
            speller.commas(args, |this, argument| {
                this.value(argument);
                this.text(": ");
                this.ty(argument.ty);
            });
            speller.text(")");
        }
        match sources {
            None => speller.text(":"),
            Some([]) => speller.text(":  // no predecessors"),
            Some([_]) => speller.text(":  // pred: "),
            Some(several) => write!(speller, ":  // {} preds: ", several.len()),
        }
        speller.commas(sources.unwrap_or_default().iter().copied(), Speller::label);
        self.end_line()
    }
}
