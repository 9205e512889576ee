//! Writing the generic op form.

use alloc::vec::Vec;

use super::statement::{Statement, Value};
use crate::mlir::interned::Attr;
use crate::mlir::interner::Interner;
use crate::mlir::op::{Attribute, Op};
use crate::mlir::spell::Speller;

/// The generic form lists block arguments among the operands.
fn all_operands(statement: &Statement) -> impl Iterator<Item = &Value> {
    let passed = statement
        .successors
        .iter()
        .flat_map(|successor| &successor.args);
    statement.operands.iter().chain(passed)
}

/// The properties that say which operands go to which block.
pub(super) fn segments(statement: &Statement, interner: &mut Interner) -> Vec<Attribute<'static>> {
    let counts: Vec<_> = statement
        .successors
        .iter()
        .map(|it| it.args.len() as u32)
        .collect();
    let mut segments = Op::default();
    let mut set =
        |name, sizes: &[u32]| segments.set(name, interner.attr(Attr::Sizes(sizes.into())));
    match (statement.op.name, &counts[..]) {
        ("BranchConditional", &[yes, no]) => set("operandSegmentSizes", &[1, yes, no]),
        ("Switch", [default, cases @ ..]) => {
            set("operandSegmentSizes", &[1, *default, cases.iter().sum()]);
            set("case_operand_segments", cases);
        }
        _ => {}
    }
    segments.attrs
}

impl Speller<'_> {
    /// The attributes between `open` and `close`, or nothing if there are none.
    #[inline]
    pub(super) fn attributes<'o>(
        &mut self,
        open: &str,
        attrs: impl Iterator<Item = &'o Attribute<'static>>,
        close: &str,
    ) {
        let mut attrs = attrs.map(|attr| (&*attr.name, attr.value)).peekable();
        if attrs.peek().is_some() {
            self.text(open);
            self.dict(attrs);
            self.text(close);
        }
    }

    /// The name, operands, successors and properties.
    pub(super) fn generic_head(&mut self, statement: &Statement, segments: &[Attribute<'static>]) {
        let op = &statement.op;
        self.text("\"spirv.");
        if let Some(set) = op
            .info
            .and_then(|info| info.set())
            .filter(|_| !op.name.contains('.'))
        {
            write!(self, "{}.", set.prefix);
        }
        self.text(op.name);
        self.text("\"(");
        self.commas(all_operands(statement), Self::value);
        self.text(")");
        if !statement.successors.is_empty() {
            self.text("[");
            self.commas(&statement.successors, |this, successor| {
                this.label(successor.block)
            });
            self.text("]");
        }
        self.attributes(
            " <",
            op.attrs.iter().filter(|attr| attr.inherent).chain(segments),
            ">",
        );
    }

    /// The other attributes and the types.
    pub(super) fn generic_tail(&mut self, statement: &Statement) {
        self.attributes(
            " ",
            statement.op.attrs.iter().filter(|attr| !attr.inherent),
            "",
        );
        self.text(" : ");
        let results: Vec<_> = statement.results.iter().map(|result| result.ty).collect();
        self.function(all_operands(statement).map(|operand| operand.ty), &results);
    }
}
