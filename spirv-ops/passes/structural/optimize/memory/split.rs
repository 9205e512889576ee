//! Scalar replacement: a local composite that is reached by constant indexes becomes a variable for
//! each part. The parts are split in their turn.

use super::{
    super::{super::common, Body, context::Context, values},
    debug,
    locals::{self, Access, AccessKind, Local},
};
use crate::{
    Error, Id, Module, Op, Type,
    analysis::{Chain, Class, Decorations, Holds, Mutability, Ty},
    ir::{NewOp, Place},
    op,
    spec::{DecorationKind, Opcode, StorageClass},
};
use alloc::{collections::BTreeMap, vec::Vec};

/// How many `DebugDeclare`s of a variable are repeated for each of its parts.
const MAX_DECLARES: usize = 16;

pub fn split(module: &mut Module, context: &mut Context, body: &Body) -> Result<bool, Error> {
    let mut is_changed = false;
    for _ in 0..super::super::MAX_ROUNDS {
        let is_composite = |ty| Ty::new(module, ty).is(Class::COMPOSITE);
        let mut locals = locals::survey(module, context, body, is_composite);
        locals.retain(|local| can_split(module, context, local));
        if locals.is_empty() {
            break;
        }
        is_changed = true;
        if locals::expand_copies(module, &locals)? {
            continue;
        }
        let start = locals::after_variables(module, body.cfg.blocks()[0])?;
        let mut erased = Vec::new();
        for local in &locals {
            let mut splitter = Splitter {
                module,
                local,
                parts: BTreeMap::new(),
                erased: &mut erased,
            };
            splitter.run(start)?;
            for part in splitter.parts.into_values() {
                context.mutability[part.variable] = Mutability::ByEffects;
            }
        }
        module.erase_all(erased)?;
    }
    Ok(is_changed)
}

fn can_split(module: &Module, context: &Context, local: &Local) -> bool {
    let has_constant_indexes = local.selections.iter().all(|(_, first)| first.is_some());
    if local.selections.is_empty() || !has_constant_indexes || local.has_memory_operands {
        return false;
    }
    let pointers = Holds::PHYSICAL_POINTER | Holds::LOGICAL_POINTER;
    let is_declare = |access: &&Access| access.kind == AccessKind::Declare;
    let mut declares = local.accesses.iter().filter(is_declare);
    if context.holds(local.ty, pointers)
        || context.holds_handle(local.ty)
        || !declares.all(|it| module.op(it.op).is_ok_and(debug::takes_indexes))
    {
        return false;
    }
    let is_used_whole = local.initializer.is_some()
        || !local.copies.is_empty()
        || (local.accesses.iter()).any(|it| it.is_whole() && !is_declare(&it));
    // A vector or a matrix that is used whole is smaller as one value.
    let is_aggregate = Ty::new(module, local.ty).is(Class::STRUCT | Class::ARRAY);
    !is_used_whole || is_aggregate && context.is_small(local.ty)
}

#[derive(Clone, Copy)]
struct Part {
    variable: Id,
    ty: Type,
}

struct Splitter<'a> {
    module: &'a mut Module,
    local: &'a Local,
    /// Those that something uses, by index.
    parts: BTreeMap<u32, Part>,
    erased: &'a mut Vec<Op>,
}

impl Splitter<'_> {
    fn run(&mut self, start: Place) -> Result<(), Error> {
        let local = self.local;
        for &(chain, first) in &local.selections {
            self.shorten(chain, first.unwrap_or(0))?;
        }
        if let Some(initializer) = local.initializer {
            let store = NewOp::new(Opcode::Store).operand((local.variable, initializer));
            let store = self.module.insert(start, store)?;
            self.store_parts(store)?;
        }
        let mut declares = Vec::new();
        for access in local.accesses.iter().filter(|it| it.is_whole()) {
            match access.kind {
                AccessKind::Load => self.load_parts(access.op)?,
                AccessKind::Store => self.store_parts(access.op)?,
                AccessKind::Declare => declares.push(access.op),
            }
        }
        for &declare in declares.iter().take(MAX_DECLARES) {
            for (&index, part) in &self.parts {
                debug::declare_part(self.module, declare, part.variable, index)?;
            }
        }
        self.erased.extend(declares);
        self.erased.extend(&local.remarks);
        self.erased.push(self.module.op(local.variable)?.handle());
        Ok(())
    }

    fn part(&mut self, index: u32) -> Result<Part, Error> {
        if let Some(&part) = self.parts.get(&index) {
            return Ok(part);
        }
        let module = &mut *self.module;
        let Local { variable, ty, .. } = *self.local;
        let is_relaxed = values::is_relaxed(module, variable)
            || Decorations::new(module).member_has(ty, index, DecorationKind::RelaxedPrecision);
        let part = Ty::new(module, ty).constituent(Some(index));
        let ty = part
            .ok_or_else(|| common::wrong_id(ty, "a composite"))?
            .id();
        let pointer = NewOp::new(Opcode::TypePointer).operand((StorageClass::Function, ty));
        let new = NewOp::new(Opcode::Variable).typed(common::intern_type(module, pointer)?);
        let place = Place::Before(module.op(variable)?.handle());
        let variable = common::define(module, place, new.operand(StorageClass::Function))?;
        values::relax_if(module, variable, is_relaxed)?;
        self.parts.insert(index, Part { variable, ty });
        Ok(Part { variable, ty })
    }

    fn count(&self) -> u32 {
        Ty::new(self.module, self.local.ty).count().unwrap_or(0)
    }

    /// Starts a chain at the part that its first index selects.
    fn shorten(&mut self, op: Op, first: u32) -> Result<(), Error> {
        let part = self.part(first)?.variable;
        let old = self.module.op(op)?;
        let (Some(chain), Some(result), Some(ty)) =
            (Chain::of(old), old.result(), old.result_type())
        else {
            return Ok(());
        };
        let rest = chain.indexes.skip(1);
        if rest.clone().next().is_none() && values::type_of(self.module, part)? == ty {
            self.module.replace_uses_if(result, part, |_| true)?;
            self.erased.push(op);
            return Ok(());
        }
        let new = NewOp::new(Opcode::AccessChain).typed(ty).operand(part);
        self.module.set_op(op, new.operands(rest))
    }

    fn load_parts(&mut self, load: Op) -> Result<(), Error> {
        let mut whole = NewOp::new(Opcode::CompositeConstruct).typed(self.local.ty);
        for index in 0..self.count() {
            let Part { variable, ty } = self.part(index)?;
            let new = NewOp::new(Opcode::Load).typed(ty).operand(variable);
            whole = whole.operand(common::define(self.module, Place::Before(load), new)?);
        }
        self.module.set_op(load, whole)
    }

    fn store_parts(&mut self, store: Op) -> Result<(), Error> {
        let whole = self.module.view::<op::Store>(store)?.object();
        for index in 0..self.count() {
            let Part { variable, ty } = self.part(index)?;
            let extract = NewOp::new(Opcode::CompositeExtract).typed(ty);
            let extract = extract.operand((whole, index));
            let value = common::define(self.module, Place::Before(store), extract)?;
            let new = NewOp::new(Opcode::Store).operand((variable, value));
            self.module.insert(Place::Before(store), new)?;
        }
        self.erased.push(store);
        Ok(())
    }
}
