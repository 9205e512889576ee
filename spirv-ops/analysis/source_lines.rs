//! Where in the source each op is, by `OpLine` or by debug information.

use super::{Analyses, DebugOp, quote};
use crate::{Id, OpRef, ir::Location, op, spec::Opcode};

/// A place in a source file.
#[derive(Clone, Copy)]
pub(crate) struct SourcePoint {
    /// The `OpString` of its name.
    file: Id,
    line: u32,
    column: u32,
}

impl SourcePoint {
    /// Line 0 stands for no line.
    fn new(file: Id, line: u32, column: u32) -> Option<Self> {
        (line != 0).then_some(Self { file, line, column })
    }

    /// The place that an op gives in its `source` and in the operands of these names.
    pub fn of(facts: &Analyses, debug: DebugOp, line: &str, column: &str) -> Option<Self> {
        let number = |name| u32::try_from(debug.number(facts, name)?).ok();
        let file = debug.operand("source")?.id("file")?;
        Self::new(file, number(line)?, number(column)?)
    }

    /// The place as a message gives it.
    pub fn location(self, facts: &Analyses) -> Option<Location<'static>> {
        let file = facts.def(self.file)?.cast::<op::String>()?;
        Some(Location::new(quote(file.string()), self.line, self.column))
    }
}

impl<'m> Analyses<'m> {
    /// The ops that have a place, in order. Either kind of line holds until the end of its block.
    pub(crate) fn source_points(&self) -> impl Iterator<Item = (OpRef<'m>, SourcePoint)> {
        let mut line = None;
        let mut debug_line = None;
        self.module.ops().filter_map(move |op| {
            if let Some(it) = op.cast::<op::Line>() {
                line = SourcePoint::new(it.file(), it.line(), it.column());
            }
            match DebugOp::of(op) {
                Some(it) if it.info.name == "DebugLine" => {
                    debug_line = SourcePoint::of(self, it, "line_start", "column_start");
                }
                Some(it) if it.info.name == "DebugNoLine" => debug_line = None,
                _ if op.opcode() == Opcode::NoLine => line = None,
                _ => {}
            }
            let point = line.or(debug_line);
            if op.is_terminator() || op.opcode() == Opcode::FunctionEnd {
                line = None;
                debug_line = None;
            }
            Some((op, point?))
        })
    }
}
