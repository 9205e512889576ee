//! One pass over the ops before the functions, which sorts out those that reflection starts from.
//!
//! Most shaders are so small that a pass for each analysis would cost more than all the rest.

use super::{names::Names, vulkan::Stages};
use crate::{
    Function, Module, OpRef, Type, Value,
    analysis::{EntryPoint, Mode, Variable},
    ir::Ops,
    spec::{Opcode, Section},
};
use alloc::vec::Vec;

/// Room for what a usual shader has of each kind.
const USUAL: usize = 12;

pub(super) struct Outline<'m> {
    pub entry_points: Vec<EntryPoint<'m>>,
    /// By function.
    modes: Vec<Mode<'m>>,
    pub names: Names<'m>,
    pub annotations: Vec<OpRef<'m>>,
    /// Structs and arrays, each after its parts.
    pub aggregates: Vec<Type>,
    pub variables: Vec<Variable<'m>>,
    /// Specialization constants, and the composites that may be the `WorkgroupSize` built-in.
    pub constants: Vec<Value>,
    /// From the first function on.
    pub body: Ops<'m>,
    has_workgroups: bool,
}

impl<'m> Outline<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut outline = Self {
            entry_points: Vec::new(),
            modes: Vec::new(),
            names: Names::new(),
            annotations: Vec::with_capacity(2 * USUAL),
            aggregates: Vec::with_capacity(USUAL),
            variables: Vec::with_capacity(USUAL),
            constants: Vec::new(),
            body: module.ops(),
            has_workgroups: false,
        };
        let mut ops = module.ops();
        while let Some(op) = ops.next().filter(|op| op.opcode() != Opcode::Function) {
            outline.body = ops.clone();
            outline.add(op);
        }
        outline.names.sort();
        outline.modes.sort_by_key(|mode| mode.function);
        outline
    }

    #[inline]
    fn add(&mut self, op: OpRef<'m>) {
        let value = || op.result().map(|id| Value(id.0));
        match op.opcode() {
            Opcode::Name | Opcode::MemberName => self.names.add(op),
            Opcode::Decorate | Opcode::MemberDecorate => self.annotations.push(op),
            Opcode::Variable | Opcode::UntypedVariableKHR => {
                self.variables.extend(Variable::of(op));
            }
            Opcode::TypeStruct | Opcode::TypeArray | Opcode::TypeRuntimeArray => {
                self.aggregates.extend(op.result().map(|id| Type(id.0)));
            }
            Opcode::ConstantComposite | Opcode::ConstantCompositeReplicateEXT
                if self.has_workgroups =>
            {
                self.constants.extend(value());
            }
            Opcode::SpecConstant
            | Opcode::SpecConstantTrue
            | Opcode::SpecConstantFalse
            | Opcode::SpecConstantOp
            | Opcode::SpecConstantComposite
            | Opcode::SpecConstantCompositeReplicateEXT => self.constants.extend(value()),
            Opcode::EntryPoint | Opcode::ConditionalEntryPointINTEL => self.add_entry_point(op),
            Opcode::ExecutionMode | Opcode::ExecutionModeId => self.modes.extend(Mode::of(op)),
            _ if op.section() == Some(Section::Annotation) => self.annotations.push(op),
            _ => {}
        }
    }

    fn add_entry_point(&mut self, op: OpRef<'m>) {
        if let Some(entry) = EntryPoint::of(op) {
            self.has_workgroups |= Stages::has_workgroups(entry.model);
            self.entry_points.push(entry);
        }
    }

    /// The execution modes of a function, in the module's order.
    pub fn modes(&self, function: Function) -> &[Mode<'m>] {
        let start = self.modes.partition_point(|it| it.function < function);
        let end = self.modes.partition_point(|it| it.function <= function);
        &self.modes[start..end]
    }
}
