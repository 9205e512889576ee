//! Putting a callee's body in the place of one call.

use super::{
    super::common,
    body::{Body, Parameter, Site},
    debug,
};
use crate::{
    Block, Error, Function, Id, Module, Op, Type, Value,
    analysis::{Decorations, Integer},
    diagnostic::Cause,
    ir::{Copier, NewOp, Place},
    op,
    spec::{Decoration, DecorationKind, Opcode, StorageClass},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// The specification's limit for one function.
const MAX_VARIABLES: usize = 524_287;

/// The rare ops that take extra care, and whether the module has any.
#[derive(Clone, Copy, Default)]
pub(super) struct RareOps {
    sampled_images: bool,
    sized_copies: bool,
}

impl RareOps {
    pub fn of(module: &Module) -> Self {
        let mut found = Self::default();
        for op in module.ops() {
            found.sampled_images |= op.opcode() == Opcode::SampledImage;
            found.sized_copies |= op.opcode() == Opcode::CopyMemorySized;
        }
        found
    }
}

/// A function that calls are inlined into.
pub(super) struct Caller {
    rare_ops: RareOps,
    function: Function,
    /// Where the variables of callees go.
    variables: Place,
    variable_count: usize,
    /// The calls that have become copies of what their callees return.
    results: HashSet<Op>,
}

impl Caller {
    pub fn new(
        module: &mut Module,
        function: Function,
        own: &Body,
        rare_ops: RareOps,
    ) -> Result<Self, Error> {
        let entry = common::function(module, function)?.blocks().next();
        let entry = entry.ok_or_else(|| common::wrong_id(function, "a function with a body"))?;
        let label = entry.label().handle();
        debug::end_of_opening(module, entry.id())?;
        Ok(Self {
            rare_ops,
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
        for (parameter, argument) in body.parameters.iter().zip(arguments) {
            copier.map(
                parameter.value,
                self.pass(module, parameter, argument, place)?,
            );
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

    /// What stands for a parameter in the copy.
    fn pass(
        &self,
        module: &mut Module,
        parameter: &Parameter,
        argument: Value,
        place: Place,
    ) -> Result<Id, Error> {
        let ty = module.type_of(argument);
        let ty = ty.ok_or_else(|| common::wrong_id(argument, "a value"))?;
        let passed = if parameter.is_by_value {
            self.copy_pointee(module, parameter, (argument, ty), place)?
        } else if !parameter.bounds.is_empty() || self.must_stay_unknown(module, argument) {
            let copy = NewOp::new(Opcode::CopyObject).typed(ty).operand(argument);
            let copy = common::define(module, place, copy)?;
            bound(module, copy, parameter)?;
            copy
        } else {
            argument.id()
        };
        // It is never wrong of a value, and so the argument itself can have it.
        if parameter.is_non_uniform && !module.op(passed)?.is_global() {
            module.decorate(passed, Decoration::NonUniform)?;
        }
        Ok(passed)
    }

    /// Whether it is a constant that no index or size may be, even in code that never runs.
    fn must_stay_unknown(&self, module: &Module, value: Value) -> bool {
        let number = Integer::of(module, value).and_then(Integer::to::<i128>);
        number.is_some_and(|it| it < 0 || it == 0 && self.rare_ops.sized_copies)
    }

    /// A variable with a copy of what a `ByVal` argument points at.
    fn copy_pointee(
        &self,
        module: &mut Module,
        parameter: &Parameter,
        (pointer, ty): (Value, Type),
        place: Place,
    ) -> Result<Id, Error> {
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
        bound(module, variable, parameter)?;
        module.insert(
            place,
            NewOp::new(Opcode::CopyMemory).operand((variable, pointer)),
        )?;
        if class == StorageClass::Function {
            return Ok(variable);
        }
        let cast = NewOp::new(Opcode::PtrCastToGeneric).typed(ty);
        common::define(module, place, cast.operand(variable))
    }

    /// Has the users of each inlined call use what the callee returned.
    pub fn finish(self, module: &mut Module) -> Result<(), Error> {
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
        let mut replaced = Vec::new();
        for result in results {
            let value = module.view::<op::CopyObject>(result)?.operand();
            if !self.must_stay_unknown(module, value) {
                module.replace_uses_if(result, value.id(), |_| true)?;
                replaced.push(result);
            }
        }
        module.erase_all(replaced)?;
        if self.rare_ops.sampled_images {
            let blocks = common::function(module, self.function)?.blocks();
            for block in blocks.map(|block| block.id()).collect::<Vec<_>>() {
                module.repeat_sampled_images(block)?;
            }
        }
        Ok(())
    }
}

/// Gives a pointer the bounds of the parameter that it stands for.
fn bound(module: &mut Module, pointer: Id, parameter: &Parameter) -> Result<(), Error> {
    let mut bounds = parameter.bounds.iter().cloned();
    bounds.try_for_each(|decoration| module.decorate(pointer, decoration))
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

/// Makes a variable's initializer a store, since the body may now run many times in one call. A
/// variable that nothing may write keeps it.
fn initialize_at(module: &mut Module, variable: Op, place: Place) -> Result<(), Error> {
    let op = module.op(variable)?;
    let is_initializer = |operand: &crate::ir::Operand| operand.name() == "initializer";
    let initializer = op.operands().find(is_initializer).and_then(|it| it.id());
    let (Some(initializer), Some(id), Some(ty)) = (initializer, op.result(), op.result_type())
    else {
        return Ok(());
    };
    let has = |kind| Decorations::new(module).has(id, kind);
    if has(DecorationKind::NonWritable) || has(DecorationKind::Constant) {
        return Ok(());
    }
    let others = op
        .operands()
        .filter(|it| !is_initializer(it))
        .map(|it| it.words());
    module.set_op(variable, NewOp::new(op.opcode()).typed(ty).operands(others))?;
    module.insert(place, NewOp::new(Opcode::Store).operand((id, initializer)))?;
    Ok(())
}
