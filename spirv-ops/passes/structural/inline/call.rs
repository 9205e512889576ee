//! Putting a callee's body in the place of one call.

use super::{
    super::common,
    body::{Body, Site},
    debug,
};
use crate::{
    Block, Error, Function, Id, Module, Op, Value,
    diagnostic::Cause,
    ir::{Copier, NewOp, Place},
    op,
    spec::{Opcode, StorageClass},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// The specification's limit for one function.
const MAX_VARIABLES: usize = 524_287;

/// A function that calls are inlined into.
pub(super) struct Caller {
    function: Function,
    /// Where the variables of callees go.
    variables: Place,
    variable_count: usize,
    /// The calls that have become copies of what their callees return.
    results: HashSet<Op>,
}

impl Caller {
    pub fn new(module: &mut Module, function: Function, own: &Body) -> Result<Self, Error> {
        let entry = common::function(module, function)?.blocks().next();
        let entry = entry.ok_or_else(|| common::wrong_id(function, "a function with a body"))?;
        let label = entry.label().handle();
        debug::end_of_opening(module, entry.id())?;
        Ok(Self {
            function,
            variables: Place::After(label),
            variable_count: own.variables.len(),
            results: HashSet::new(),
        })
    }

    /// Inlines a call, and returns the calls in the copy.
    pub fn inline(
        &mut self,
        module: &mut Module,
        site: &Site,
        body: &Body,
    ) -> Result<Vec<Site>, Error> {
        let view = module.view::<op::FunctionCall>(site.call)?;
        let call = view.handle();
        let arguments: Vec<Value> = view.arguments().collect();
        self.variable_count += body.variables.len();
        if self.variable_count > MAX_VARIABLES {
            let what = "the number of variables in a function";
            return Err(Cause::FixedLimit {
                what,
                limit: MAX_VARIABLES,
            }
            .into());
        }
        let origin = debug::Origin::new(*view, site);
        let mut copier = Copier::within();
        let mut place = Place::Before(call);
        if body.needs_blocks {
            let (head, branch) = split(module, call, site)?;
            place = Place::Before(branch);
            if let Some(entry) = body.entry {
                copier.map(entry, head);
            }
        }
        for (&(parameter, is_by_value), argument) in body.parameters.iter().zip(arguments) {
            let argument = match is_by_value {
                true => self.copy_pointee(module, argument, place)?,
                false => argument.id(),
            };
            copier.map(parameter, argument);
        }
        for variable in copier.ops(module, &body.variables, self.variables)? {
            initialize_at(module, variable, place)?;
        }
        copier.ops(module, &body.ops, place)?;
        let copy = |id: Id| copier.get(id).unwrap_or(id);
        origin.mark_inlined(module, body.debug_ops.iter().map(|&id| copy(id)))?;

        match body.exit.and_then(|exit| exit.value) {
            Some(value) => {
                let ty = module.view::<op::FunctionCall>(call)?.result_type();
                let result = NewOp::new(Opcode::CopyObject).typed(ty);
                module.set_op(call, result.operand(copy(value.id())))?;
                self.results.insert(call);
            }
            None => module.erase(call)?,
        }
        let nested = body.sites.iter().map(|inner| Site {
            call: copy(inner.call),
            loop_header: inner.loop_header.map(copy).or(site.loop_header),
            is_in_continue: inner.is_in_continue || site.is_in_continue,
            depth: inner.depth + site.depth,
            scope: inner.scope.map(copy).or(site.scope),
            debug_line: inner.debug_line.map(copy).or(site.debug_line),
        });
        Ok(nested.collect())
    }

    /// A variable with a copy of what a `ByVal` argument points at.
    fn copy_pointee(&self, module: &mut Module, pointer: Value, place: Place) -> Result<Id, Error> {
        let ty = module.type_of(pointer);
        let ty = ty.ok_or_else(|| common::wrong_id(pointer, "a pointer"))?;
        let pointee = module.pointee(ty);
        let pointee = pointee.ok_or_else(|| common::wrong_id(pointer, "a typed pointer"))?;
        let class = module.view::<op::TypePointer>(ty)?.storage_class();
        let mut local_type = ty;
        if class != StorageClass::Function {
            let local = NewOp::new(Opcode::TypePointer).operand((StorageClass::Function, pointee));
            local_type = common::intern_type(module, local)?;
        }
        let variable = NewOp::new(Opcode::Variable).typed(local_type);
        let variable = variable.operand(StorageClass::Function);
        let variable = common::define(module, self.variables, variable)?;
        module.insert(
            place,
            NewOp::new(Opcode::CopyMemory).operand((variable, pointer)),
        )?;
        match class {
            StorageClass::Function => Ok(variable),
            StorageClass::Generic => {
                let cast = NewOp::new(Opcode::PtrCastToGeneric).typed(ty);
                common::define(module, place, cast.operand(variable))
            }
            _ => Err(common::wrong_id(
                pointer,
                "a pointer that can be passed by value",
            )),
        }
    }

    /// Has the users of each inlined call use what the callee returned.
    pub fn finish(self, module: &mut Module, has_sampled_images: bool) -> Result<(), Error> {
        // In the function's order, where a chain of results is resolved from its start. One with a
        // decoration, such as `NonUniform`, stays to carry that.
        let function = common::function(module, self.function)?;
        let results = function
            .ops()
            .filter(|op| self.results.contains(&op.handle()));
        let results = results.filter_map(|op| op.result());
        let results: Vec<Id> = results
            .filter(|&id| module.decorations(id).next().is_none())
            .collect();
        for &result in &results {
            let value = module.view::<op::CopyObject>(result)?.operand();
            module.replace_uses_if(result, value.id(), |_| true)?;
        }
        module.erase_all(results)?;
        if has_sampled_images {
            let blocks = common::function(module, self.function)?.blocks();
            for block in blocks.map(|block| block.id()).collect::<Vec<_>>() {
                module.repeat_sampled_images(block)?;
            }
        }
        Ok(())
    }
}

/// Starts a new block at a call. Returns the block before it, and that one's branch.
fn split(module: &mut Module, call: Op, site: &Site) -> Result<(Block, Op), Error> {
    let mut head = common::block_of(module.op(call)?)?;
    if Some(head.id()) == site.loop_header {
        head = module.open_loop_header(head)?;
    }
    let tail = module.split_block(call)?;
    let branch = module.op(tail)?.previous().map(|op| op.handle());
    let mut markers = Vec::new();
    for marker in site.scope.into_iter().chain(site.debug_line) {
        markers.push(module.op(marker)?.handle());
    }
    Copier::within().ops(module, &markers, Place::Before(call))?;
    Ok((head, branch.unwrap_or(call)))
}

/// Makes a variable's initializer a store, since the body may now run many times in one call.
fn initialize_at(module: &mut Module, variable: Op, place: Place) -> Result<(), Error> {
    let op = module.op(variable)?;
    let is_initializer = |operand: &crate::ir::Operand| operand.name() == "initializer";
    let initializer = op.operands().find(is_initializer).and_then(|it| it.id());
    let (Some(initializer), Some(id), Some(ty)) = (initializer, op.result(), op.result_type())
    else {
        return Ok(());
    };
    let others = op
        .operands()
        .filter(|it| !is_initializer(it))
        .map(|it| it.words());
    module.set_op(variable, NewOp::new(op.opcode()).typed(ty).operands(others))?;
    module.insert(place, NewOp::new(Opcode::Store).operand((id, initializer)))?;
    Ok(())
}
