//! Lifting all types and constants that the text will hold, and settling their aliases.
//!
//! They are taken in the module's order, where each comes after its parts, so nothing recurses.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::lifter::Lifter;
use super::survey::{Survey, Usage, for_each_part, is_plain};
use crate::ir::IdTable;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::AttrId;
use crate::mlir::options::type_limit;
use crate::mlir::print::Printer;
use crate::spec::{Opcode, Trait};
use crate::{Id, OpRef, Type};

/// At each multiple of this many levels a constant gets an alias, however short it is.
const NESTING_IN_PLACE: u32 = 32;

#[derive(Clone, Copy, Default, PartialEq)]
enum Presence {
    #[default]
    Absent,
    Used,
    /// Only for the sake of a decoration, which has meaning even if nothing uses its target.
    Kept,
}

#[derive(Clone, Copy, Default)]
struct Declaration {
    presence: Presence,
    /// How many levels its text has below the first.
    height: u32,
}

/// The decorated declarations that nothing uses.
#[derive(Default)]
pub(super) struct Unused {
    pub types: Vec<AttrId>,
    pub constants: Vec<Id>,
}

fn is_declaration(op: OpRef) -> bool {
    op.is(Trait::Type) || is_plain(op)
}

fn declarations<'s>(survey: &'s Survey) -> impl DoubleEndedIterator<Item = (Id, OpRef<'s>)> {
    survey
        .outer()
        .filter(|&op| is_declaration(op))
        .filter_map(|op| Some((op.result()?, op)))
}

/// Gives a declaration and all its parts a presence, unless they have one.
fn include(survey: &Survey, table: &mut IdTable<Declaration>, id: Id, presence: Presence) {
    let mut pending = alloc::vec![id];
    while let Some(id) = pending.pop() {
        if table[id].presence == Presence::Absent
            && let Some(op) = survey.definition(id).filter(|&op| is_declaration(op))
        {
            table[id].presence = presence;
            for_each_part(op, |part| pending.push(part));
        }
    }
}

impl Lifter<'_> {
    pub(super) fn declare_all(&mut self, printer: &mut Printer, deepest: usize) -> Result<Unused> {
        let survey = self.survey;
        let mut table = IdTable::<Declaration>::default();
        for (id, _) in
            declarations(survey).filter(|&(id, _)| survey.usage[id].intersects(Usage::NEEDED))
        {
            include(survey, &mut table, id, Presence::Used);
        }
        // Backwards, so that what an unused one is made of is not listed again.
        let mut kept = Vec::new();
        for (id, op) in declarations(survey).rev() {
            if table[id].presence == Presence::Absent && survey.is_decorated(id) {
                include(survey, &mut table, id, Presence::Kept);
                kept.push((id, op));
            }
        }
        self.lift_all(&mut table, Presence::Used, deepest)?;
        let mut known = self.interner.types().len() as u32;
        self.lift_all(&mut table, Presence::Kept, deepest)?;
        let mut unused = Unused::default();
        for (id, op) in kept.into_iter().rev() {
            if is_plain(op) {
                unused.constants.push(id);
                continue;
            }
            // One that is spelled like an earlier type is that type.
            let ty = self.ty(Type(id.0))?;
            if ty.0 >= known {
                known = ty.0 + 1;
                unused.types.push(self.type_attr(Type(id.0))?);
            }
        }
        self.settle_all(printer, &table)?;
        Ok(unused)
    }

    fn lift_all(
        &mut self,
        table: &mut IdTable<Declaration>,
        presence: Presence,
        deepest: usize,
    ) -> Result<()> {
        for (id, op) in declarations(self.survey) {
            if table[id].presence != presence {
                continue;
            }
            self.visit(op);
            table[id].height = self.height(table, op);
            // One level more is allowed for the pointer of a variable.
            if table[id].height as usize > deepest.saturating_add(1) {
                let fault = Fault::too_deep(self.at, "types or constants", deepest);
                return Err(fault.past(type_limit(deepest)));
            }
            if op.is(Trait::Type) {
                self.ty(Type(id.0))?;
            } else if op.opcode() != Opcode::Constant || self.survey.is_decorated(id) {
                self.constant(id)?;
            }
        }
        self.finish_structs()
    }

    fn height(&self, table: &IdTable<Declaration>, op: OpRef) -> u32 {
        let mut height = 0;
        for_each_part(op, |part| {
            let is_own_type = op.result_type().map(Id::from) == Some(part);
            // A reader takes up the struct behind a forward pointer afresh.
            let is_put_off =
                op.opcode() == Opcode::TypePointer && self.survey.behind_forward.contains(&part);
            let below = if is_put_off { 0 } else { table[part].height };
            height = height.max(below + u32::from(!is_own_type));
        });
        height
    }

    fn settle_all(&mut self, printer: &mut Printer, table: &IdTable<Declaration>) -> Result<()> {
        let survey = self.survey;
        let is_recursive = |ty: &_| self.interner.recursive.contains(ty);
        let mut pending: VecDeque<_> = self.interner.types().filter(is_recursive).collect();
        while let Some(ty) = pending.pop_front() {
            pending.extend(printer.aliases.settle_recursive(&self.interner, ty));
            printer.write_aliases()?;
        }
        for &id in &survey.files {
            if let Some(file) = self.file(id) {
                printer.aliases.settle_file(&self.interner, file);
            }
        }
        for op in survey.outer() {
            let Some(id) = op.result() else {
                continue;
            };
            let is_repeated = survey.usage[id].intersects(Usage::REPEATED);
            let Declaration { presence, height } = table[id];
            match op.opcode() {
                Opcode::String | Opcode::ExtInstImport if is_repeated => {
                    let string = self.string(id, op);
                    printer.aliases.settle_attr(&self.interner, string, false);
                }
                _ if presence == Presence::Absent => {}
                Opcode::TypeFunction if !survey.usage[id].intersects(Usage::WRITTEN) => {}
                _ if op.is(Trait::Type) => {
                    let ty = self.ty(Type(id.0))?;
                    printer.aliases.settle_type(&self.interner, ty);
                }
                _ if is_repeated => self.settle_constant(printer, id, op, height)?,
                _ => {}
            }
            printer.write_aliases()?;
        }
        for ty in core::mem::take(&mut printer.aliases.tangled) {
            printer.aliases.define_tangled(&self.interner, ty);
            printer.write_aliases()?;
        }
        printer.write_aliases()
    }

    fn settle_constant(
        &mut self,
        printer: &mut Printer,
        id: Id,
        op: OpRef,
        height: u32,
    ) -> Result<()> {
        const LONGEST_NUMBER: usize = 5;
        if op.opcode() != Opcode::Constant || op.words().len() > LONGEST_NUMBER {
            let value = self.constant(id)?.value;
            let is_composite = op.operands().next().is_some();
            let is_deep = is_composite && height > 0 && height.is_multiple_of(NESTING_IN_PLACE);
            printer.aliases.settle_attr(&self.interner, value, is_deep);
        }
        if self.has_long_decorations(id) {
            let whole = self.operand(id)?;
            printer.aliases.settle_attr(&self.interner, whole, false);
        }
        Ok(())
    }
}
