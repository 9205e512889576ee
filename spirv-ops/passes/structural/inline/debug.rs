//! Keeping debug information true of inlined code.

use super::{
    super::{common, debug_info},
    body::Site,
};
use crate::{
    Block, Error, Id, Module, Op, OpRef,
    ir::{NewOp, Place},
    op,
    spec::{Opcode, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Moves an entry block's `DebugFunctionDefinition`, which must stay in that block, to just after
/// the variables. Returns the last of these opening ops.
pub(super) fn end_of_opening(module: &mut Module, entry: Block) -> Result<Op, Error> {
    let mut last = module.op(entry)?.handle();
    let mut definition = None;
    // Whether only debug information stands between `last` and the op in hand.
    let mut is_opening = true;
    for op in module
        .block(entry)
        .into_iter()
        .flat_map(|block| block.ops())
    {
        let is_definition = debug_info::name(op) == Some("DebugFunctionDefinition");
        if op.is(Trait::Variable) || is_definition && is_opening {
            last = op.handle();
        } else if is_definition {
            definition = Some(op.handle());
        }
        is_opening &= op.is(Trait::Variable) || op.is(Trait::Location) || op.is_debug_info();
    }
    if let Some(definition) = definition {
        module.move_after(definition, last)?;
    }
    Ok(definition.unwrap_or(last))
}

/// Where in the source a call was.
pub(super) struct Origin {
    scope: Option<Id>,
    debug_line: Option<Id>,
    /// From an `OpLine`, or 0.
    line: u32,
}

impl Origin {
    pub fn new(call: OpRef, site: &Site) -> Self {
        let location = site.scope.and_then(|_| call.location());
        Self {
            scope: site.scope,
            debug_line: site.debug_line,
            line: location.map_or(0, |location| location.line),
        }
    }

    /// Has the copies of a callee's scopes say that they were inlined here.
    pub fn mark_inlined(
        &self,
        module: &mut Module,
        copies: impl Iterator<Item = Id>,
    ) -> Result<(), Error> {
        // For each `DebugInlinedAt` of the callee, and for none, the one that goes on to this call.
        let mut extended: HashMap<Option<Id>, Id> = HashMap::new();
        for copy in copies {
            let op = module.op(copy)?;
            if debug_info::name(op) == Some("DebugDeclare") {
                drop_if_not_storage(module, copy)?;
                continue;
            }
            let Some(scope) = debug_info::operand(op, "scope") else {
                continue;
            };
            let inner = debug_info::operand(op, "inlined_at");
            let new = debug_info::sibling(op, "DebugScope");
            if !extended.contains_key(&None) {
                extended.extend(self.inlined_at(module)?.map(|id| (None, id)));
            }
            if let (Some(new), Some(inlined_at)) = (new, extend(module, inner, &mut extended)?) {
                module.set_op(copy, new.operand((scope, inlined_at)))?;
            }
        }
        Ok(())
    }

    /// Makes the `DebugInlinedAt` for the call, if that is in a scope.
    fn inlined_at(&self, module: &mut Module) -> Result<Option<Id>, Error> {
        let Some(marker) = self.scope.map(|id| module.op(id)).transpose()? else {
            return Ok(None);
        };
        let scope = debug_info::operand(marker, "scope");
        let outer = debug_info::operand(marker, "inlined_at");
        let (Some(scope), Some(new)) = (scope, debug_info::sibling(marker, "DebugInlinedAt"))
        else {
            return Ok(None);
        };
        let set = marker.extended_info().and_then(|info| info.set());
        let takes_ids = set.is_some_and(|set| set.name().starts_with("NonSemantic."));
        let debug_line = self.debug_line.map(|id| module.op(id)).transpose()?;
        let new = match debug_line.and_then(|op| debug_info::operand(op, "line_start")) {
            _ if !takes_ids => new.operand(self.line),
            Some(line) => new.operand(line),
            None => {
                let uint = NewOp::new(Opcode::TypeInt).operand((32_u32, 0_u32));
                let uint = common::intern_type(module, uint)?;
                let line = NewOp::new(Opcode::Constant).typed(uint).operand(self.line);
                new.operand(module.intern(line)?)
            }
        };
        common::define(module, Place::End, new.operand(scope).operands(outer)).map(Some)
    }
}

/// A copy of a chain of `DebugInlinedAt`s, whose end goes on to the call.
fn extend(
    module: &mut Module,
    chain: Option<Id>,
    extended: &mut HashMap<Option<Id>, Id>,
) -> Result<Option<Id>, Error> {
    let mut links = Vec::new();
    let mut next = chain;
    // A chain that comes back to itself is longer than the module has ids.
    let longest = module.header().bound() as usize;
    while let Some(link) = next.filter(|_| !extended.contains_key(&next) && links.len() < longest) {
        links.push(link);
        next = debug_info::operand(module.op(link)?, "inlined");
    }
    let Some(mut outer) = extended.get(&next).copied() else {
        return Ok(None);
    };
    for link in links.into_iter().rev() {
        let op = module.view::<op::ExtInst>(link)?;
        let own = op.operands().filter(|operand| operand.name() != "inlined");
        let new = NewOp::new(Opcode::ExtInst)
            .typed(op.result_type())
            .operands(own.map(|operand| operand.words()));
        outer = common::define(module, Place::End, new.operand(outer))?;
        extended.insert(Some(link), outer);
    }
    Ok(Some(outer))
}

/// Only a variable or a parameter can be declared, and an argument may be neither.
fn drop_if_not_storage(module: &mut Module, declaration: Id) -> Result<(), Error> {
    let storage = debug_info::operand(module.op(declaration)?, "variable");
    let storage = storage.map(|id| module.op(id)).transpose()?;
    let is_storage = |op: OpRef| op.is(Trait::Variable) || op.opcode() == Opcode::FunctionParameter;
    if storage.is_some_and(|op| !is_storage(op) && !op.is_debug_info()) {
        module.erase(declaration)?;
    }
    Ok(())
}
