//! Changing a function's parameters and its result, with its type and its calls.

use super::{Module, NewOp, Op, OpRef, Place, erase::still_used, invalid};
use crate::{
    Error, Function, Type, Value,
    diagnostic::Result,
    op,
    spec::{Opcode, words::Words},
};
use alloc::vec::Vec;

impl Module {
    /// Gives a function one more parameter, after the others, and returns it.
    ///
    /// `argument` says what each call passes. It is given the call and the new parameter, which a
    /// recursive call may pass on.
    ///
    /// # Errors
    ///
    /// If anything but a call or debug information uses the function, as an entry point does, or
    /// an argument is of another type. A kernel's entry point may have parameters, and is no error.
    pub fn add_parameter(
        &mut self,
        function: Function,
        ty: Type,
        mut argument: impl FnMut(op::FunctionCall<'_>, Value) -> Value,
    ) -> Result<Value, Error> {
        let calls = self.calls_of(function)?;
        let parameters = self.parameters_of(function);
        let last = match parameters.last() {
            Some(&last) => self.op(last)?.handle(),
            None => self.op(function)?.handle(),
        };
        self.transaction(|module| {
            let parameter = NewOp::new(Opcode::FunctionParameter).typed(ty);
            let parameter = module.insert(Place::After(last), parameter)?;
            let parameter = module.view::<op::FunctionParameter>(parameter)?.result();
            module.retype(function)?;
            for call in calls {
                let view = module.view::<op::FunctionCall>(call)?;
                let value = argument(view, parameter);
                if module.type_of(value) != Some(ty) {
                    let reason = invalid(format_args!("the argument {value} is not of type {ty}"));
                    return Err(view.error(reason));
                }
                module.set_op(call, NewOp::from(*view).operand(value))?;
            }
            Ok(parameter)
        })
    }

    /// Takes a parameter from its function, and its argument from each call.
    ///
    /// # Errors
    ///
    /// If it is still used, and as [`Module::add_parameter`].
    pub fn remove_parameter(&mut self, parameter: Value) -> Result<(), Error> {
        let view = self.view::<op::FunctionParameter>(parameter)?;
        if let Some(user) = self.uses(parameter).next() {
            return Err(view.error(still_used(parameter.id(), user.op())));
        }
        let outside = || view.error(crate::diagnostic::Cause::OutsideFunction);
        let function = view.parent_function().ok_or_else(outside)?.id();
        let parameters = self.parameters_of(function);
        let position = parameters.iter().position(|&it| it == parameter);
        let calls = self.calls_of(function)?;
        let op = view.index;
        self.transaction(|module| {
            module.drop_annotations(parameter.id());
            module.remove(op);
            module.retype(function)?;
            for call in calls {
                let view = module.view::<op::FunctionCall>(call)?;
                let arguments = view.arguments().enumerate();
                let kept = arguments.filter(|&(at, _)| Some(at) != position);
                let shorter = NewOp::new(Opcode::FunctionCall)
                    .typed(view.result_type())
                    .operand(function)
                    .operands(kept.map(|(_, argument)| argument));
                module.set_op(call, shorter)?;
            }
            Ok(())
        })
    }

    /// Follows up on an op's new result type, if it is a function or a parameter.
    pub(super) fn follow_result_type(&mut self, op: u32) -> Result<()> {
        let op = self.op_at(op);
        if !matches!(op.opcode(), Opcode::Function | Opcode::FunctionParameter) {
            return Ok(());
        }
        let Some(function) = op.parent_function() else {
            return Ok(());
        };
        let ty = function.return_type();
        let function = function.id();
        if op.opcode() == Opcode::Function {
            let calls = self.uses(function).filter_map(|it| it.op().cast());
            let calls: Vec<Op> = calls.map(|call: op::FunctionCall| call.handle()).collect();
            for call in calls {
                self.set_result_type(call, ty)?;
            }
        }
        self.retype(function)
    }

    fn parameters_of(&self, function: Function) -> Vec<Value> {
        let function = self.function(function).into_iter();
        function.flat_map(|it| it.parameters()).collect()
    }

    /// The calls of a function whose signature is free to change.
    fn calls_of(&self, function: Function) -> Result<Vec<Op>> {
        let own = self.view::<op::Function>(function)?;
        let is_kernel = |user: OpRef| {
            let entry = user.cast::<op::EntryPoint>();
            entry.is_some_and(|it| it.execution_model() == crate::spec::ExecutionModel::Kernel)
        };
        let mut calls = Vec::new();
        for user in self.uses(function).map(|it| it.op()) {
            match user.opcode() {
                Opcode::FunctionCall => calls.push(user.handle()),
                Opcode::ExecutionMode | Opcode::ExecutionModeId => {}
                _ if user.is_bystander() || is_kernel(user) => {}
                _ => return Err(own.error(still_used(function.id(), user))),
            }
        }
        Ok(calls)
    }

    /// Gives a function the type that its parameters have now.
    fn retype(&mut self, function: Function) -> Result<()> {
        let view = self.view::<op::Function>(function)?;
        let index = view.index;
        let result_type = view.result_type();
        let control = view.function_control();
        let parameters = self.parameters_of(function).into_iter();
        let ty = NewOp::new(Opcode::TypeFunction)
            .operand(result_type)
            .operands(parameters.filter_map(|parameter| self.type_of(parameter)));
        let ty = self.intern(ty)?;
        let words = Words::of(&[&Opcode::Function, &result_type, &function, &control, &ty]);
        self.rewrite(index, &words.into_instruction()?);
        Ok(())
    }
}
