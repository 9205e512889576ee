//! The source lines of findings.

use super::{debug_declarations::DebugDeclarations, prelude::*};
use crate::{Op, analysis::SourcePoint, ir::Location};
use hashbrown::HashMap;

pub(super) struct SourceLines<'c, 'm> {
    cx: &'c Context<'m>,
    points: HashMap<Op, SourcePoint>,
    pub declarations: DebugDeclarations<'m>,
}

impl<'c, 'm> SourceLines<'c, 'm> {
    /// Finds the places of the wanted ops.
    pub fn new(cx: &'c Context<'m>, is_wanted: impl Fn(Op) -> bool) -> Self {
        let points = cx.source_points().map(|(op, point)| (op.handle(), point));
        Self {
            cx,
            points: points.filter(|&(op, _)| is_wanted(op)).collect(),
            declarations: DebugDeclarations::new(cx),
        }
    }

    /// That of the member, of the op, or of what the op declares or decorates.
    pub fn of(&self, op: OpRef, member: Option<u32>) -> Option<Location<'static>> {
        let declared = |id, member| {
            let declaration = self.declarations.of(id?, member)?;
            SourcePoint::of(self.cx, declaration, "line", "column")
        };
        let function = EntryPoint::of(op).map(|it| it.function.id());
        let (subject, member) = match Applied::of(op) {
            Some(applied) => (Some(applied.target), applied.member),
            None => (op.result().or(function), member),
        };
        let points = [
            member.and_then(|_| declared(subject, member)),
            self.points.get(&op.handle()).copied(),
            declared(subject, None),
        ];
        points.into_iter().flatten().next()?.location(self.cx)
    }
}
