//! Where in the source an op is, by `OpLine` or else by the `DebugLine` of debug information.

use crate::{
    Id, Module, Op, OpRef, Value,
    analysis::{constants::Integer, quote},
    ir::Location,
    match_op, op,
    spec::Opcode,
};
use alloc::string::String;
use hashbrown::HashMap;

/// The `OpString` of a file, a line and a column.
type Point = (Id, u32, u32);

pub(super) struct SourceLines<'m> {
    module: &'m Module,
    points: HashMap<Op, Point>,
    /// A name may be long, and shared by very many findings.
    files: HashMap<Id, Option<String>>,
}

impl<'m> SourceLines<'m> {
    /// Finds the places of the wanted ops. Either kind of line holds until the end of its block.
    pub fn new(module: &'m Module, is_wanted: impl Fn(Op) -> bool) -> Self {
        let mut points = HashMap::new();
        let mut line = None;
        let mut debug_line = None;
        for op in module.ops() {
            match_op!(op {
                it: op::Line => line = Some((it.file(), it.line(), it.column())),
                _end: op::NoLine => line = None,
                it: op::shader_debug_100::DebugLine => {
                    debug_line = point(module, it.source(), it.line_start(), it.column_start());
                },
                it: op::shader_debug::DebugLine => {
                    debug_line = point(module, it.source(), it.line_start(), it.column_start());
                },
                _end: op::shader_debug_100::DebugNoLine => debug_line = None,
                _end: op::shader_debug::DebugNoLine => debug_line = None,
                _ => {},
            });
            if let Some(point) = line.or(debug_line).filter(|_| is_wanted(op.handle())) {
                points.insert(op.handle(), point);
            }
            if op.is_terminator() || op.opcode() == Opcode::FunctionEnd {
                line = None;
                debug_line = None;
            }
        }
        Self {
            module,
            points,
            files: HashMap::new(),
        }
    }

    pub fn of(&mut self, op: OpRef) -> Option<Location<'static>> {
        let &(file, line, column) = self.points.get(&op.handle())?;
        let look_up = || {
            Some(quote(
                self.module.def(file.0)?.cast::<op::String>()?.string(),
            ))
        };
        let name = self.files.entry(file).or_insert_with(look_up).clone()?;
        Some(Location::new(name, line, column))
    }
}

fn point(module: &Module, source: Id, line: Id, column: Id) -> Option<Point> {
    let number = |id: Id| Integer::of(module, Value(id.0))?.unsigned();
    let source = module.def(source.0)?;
    let file = match_op!(source {
        it: op::shader_debug_100::DebugSource => it.file(),
        it: op::shader_debug::DebugSource => it.file(),
        _ => return None,
    });
    Some((file, number(line)?, number(column)?))
}
