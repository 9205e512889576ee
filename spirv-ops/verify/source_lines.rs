//! Where in the source an op is, by `OpLine` or by debug information.

use super::{debug_declarations::DebugDeclarations, debug_op::DebugOp, prelude::*};
use crate::{Op, ir::Location};
use hashbrown::HashMap;

/// The `OpString` of a file, a line and a column.
type Point = (Id, u32, u32);

pub(super) struct SourceLines<'c, 'm> {
    cx: &'c Context<'m>,
    points: HashMap<Op, Point>,
    pub declarations: DebugDeclarations<'m>,
}

impl<'c, 'm> SourceLines<'c, 'm> {
    /// Finds the places of the wanted ops. Either kind of line holds until the end of its block.
    pub fn new(cx: &'c Context<'m>, is_wanted: impl Fn(Op) -> bool) -> Self {
        let mut points = HashMap::new();
        let mut line = None;
        let mut debug_line = None;
        for op in cx.module.ops() {
            if let Some(it) = op.cast::<op::Line>() {
                line = Some((it.file(), it.line(), it.column()));
            }
            match DebugOp::of(op) {
                Some(it) if it.info.name == "DebugLine" => {
                    debug_line = point(cx, it, "line_start", "column_start")
                }
                Some(it) if it.info.name == "DebugNoLine" => debug_line = None,
                _ if op.opcode() == Opcode::NoLine => line = None,
                _ => {}
            }
            if let Some(point) = line.or(debug_line).filter(|_| is_wanted(op.handle())) {
                points.insert(op.handle(), point);
            }
            if op.is_terminator() || op.opcode() == Opcode::FunctionEnd {
                line = None;
                debug_line = None;
            }
        }
        Self {
            cx,
            points,
            declarations: DebugDeclarations::new(cx),
        }
    }

    /// That of the member, of the op, or of what the op declares or decorates.
    pub fn of(&self, op: OpRef, member: Option<u32>) -> Option<Location<'static>> {
        let declared = |id, member| {
            point(
                self.cx,
                self.declarations.of(id?, member)?,
                "line",
                "column",
            )
        };
        let (subject, member) = match Applied::of(op) {
            Some(applied) => (Some(applied.target), applied.member),
            None => (
                op.result()
                    .or(EntryPoint::of(op).map(|it| it.function.id())),
                member,
            ),
        };
        let points = [
            member.and_then(|_| declared(subject, member)),
            self.points.get(&op.handle()).copied(),
            declared(subject, None),
        ];
        // Line 0 stands for no line.
        let (file, line, column) = points
            .into_iter()
            .flatten()
            .find(|&(_, line, _)| line != 0)?;
        let file = self.cx.def(file)?.cast::<op::String>()?;
        Some(Location::new(quote(file.string()), line, column))
    }
}

fn point(cx: &Context, debug: DebugOp, line: &str, column: &str) -> Option<Point> {
    let number = |name| u32::try_from(debug.number(cx, name)?).ok();
    let file = debug.operand("source")?.id("file")?;
    Some((file, number(line)?, number(column)?))
}
