//! A shader's interface: bound resources, push constants and built-in variables.

use super::{Builder, NO_ID};
use crate::{
    Type, Value,
    analysis::{
        Class, LayoutRules, Ty,
        interface::{Scalar, Shape, built_in_shape},
    },
    diagnostic::Result,
    op,
    spec::{BuiltIn, Decoration, ExecutionModel, StorageClass},
};
use alloc::vec::Vec;

#[derive(Debug)]
pub(super) struct BuiltInVariable {
    built_in: BuiltIn,
    class: StorageClass,
    ty: Type,
    variable: Value,
}

/// # Resources and built-ins
///
/// Each method returns a variable. A buffer's members are reached by `access_chain`.
impl Builder {
    /// A storage buffer with these members, in std430 layout. The last may be a runtime array.
    #[track_caller]
    pub fn storage_buffer(&mut self, set: u32, binding: u32, members: &[Type]) -> Value {
        let block = self.block_type(LayoutRules::Std430, members);
        self.resource(set, binding, StorageClass::StorageBuffer, block)
    }

    /// A uniform buffer with these members, in std140 layout.
    #[track_caller]
    pub fn uniform_buffer(&mut self, set: u32, binding: u32, members: &[Type]) -> Value {
        let block = self.block_type(LayoutRules::Std140, members);
        self.resource(set, binding, StorageClass::Uniform, block)
    }

    /// Push constants with these members, in std430 layout.
    #[track_caller]
    pub fn push_constants(&mut self, members: &[Type]) -> Value {
        let block = self.block_type(LayoutRules::Std430, members);
        self.global(StorageClass::PushConstant, block)
    }

    /// Any bound resource: an image or a sampler in `UniformConstant`, a buffer of a
    /// [`Builder::block_type`], or an array of such.
    #[track_caller]
    pub fn resource(&mut self, set: u32, binding: u32, class: StorageClass, ty: Type) -> Value {
        let variable = self.global(class, ty);
        self.decorate(variable, Decoration::DescriptorSet(set));
        self.decorate(variable, Decoration::Binding(binding));
        variable
    }

    /// The input variable of a built-in, with the type that Vulkan gives it. Integers are unsigned.
    ///
    /// Each call gives the same variable. [`Builder::typed`] chooses another type for it, as a
    /// kernel or an array of any length needs: `b.typed(floats).built_in_input(ClipDistance)`.
    /// If a fragment shader reads integers from it, `finish` makes it `Flat`.
    #[track_caller]
    pub fn built_in_input(&mut self, built_in: BuiltIn) -> Value {
        self.built_in_variable(built_in, StorageClass::Input)
    }

    /// The output variable of a built-in, as [`Builder::built_in_input`] gives the input.
    #[track_caller]
    pub fn built_in_output(&mut self, built_in: BuiltIn) -> Value {
        self.built_in_variable(built_in, StorageClass::Output)
    }

    #[track_caller]
    fn built_in_variable(&mut self, built_in: BuiltIn, class: StorageClass) -> Value {
        let chosen = self.next.result_type.take();
        let known = self.built_ins.iter().find(|it| {
            it.built_in == built_in && it.class == class && chosen.is_none_or(|ty| ty == it.ty)
        });
        if let Some(known) = known {
            return known.variable;
        }
        let ty = match (chosen, built_in_shape(built_in)) {
            (None, Some(shape)) => self.type_of_shape(shape),
            _ => chosen,
        };
        let Some(ty) = ty else {
            self.fail(format_args!(
                "{built_in} has no one type; choose it with `typed`"
            ));
            return Value(NO_ID);
        };
        let variable = self.global(class, ty);
        self.decorate(variable, Decoration::BuiltIn(built_in));
        self.built_ins.push(BuiltInVariable {
            built_in,
            class,
            ty,
            variable,
        });
        variable
    }

    /// `None` for an array whose length is the shader's choice.
    #[track_caller]
    fn type_of_shape(&mut self, shape: Shape) -> Option<Type> {
        Some(match shape {
            Shape::Scalar(Scalar::Bool) => self.type_bool(),
            Shape::Scalar(Scalar::Int | Scalar::AnyInt) => self.scalar_type::<u32>(),
            Shape::Scalar(Scalar::Float) => self.scalar_type::<f32>(),
            Shape::Vector(count, &component) => {
                let component = self.type_of_shape(component)?;
                self.type_vector(component, count)
            }
            Shape::Matrix(count, &column) => {
                let column = self.type_of_shape(column)?;
                self.type_matrix(column, count)
            }
            Shape::Array(length, &element) => {
                let length = self.scalar(length?);
                let element = self.type_of_shape(element)?;
                self.type_array(element, length)
            }
        })
    }

    /// Vulkan has no interpolation of the integers that a fragment shader reads.
    pub(super) fn flatten_built_ins(&mut self) -> Result<()> {
        let module = &self.module;
        let is_read_by_fragments = |variable: Value| {
            let entry_points = module.uses(variable).map(|it| it.op());
            entry_points
                .filter_map(|op| op.cast::<op::EntryPoint>())
                .any(|entry| entry.execution_model() == ExecutionModel::Fragment)
        };
        let is_flat = |it: &&BuiltInVariable| {
            let ty = Ty::new(module, it.ty);
            it.class == StorageClass::Input
                && ty.element().unwrap_or(ty).is(Class::INTS)
                && is_read_by_fragments(it.variable)
        };
        let flat: Vec<Value> = self
            .built_ins
            .iter()
            .filter(is_flat)
            .map(|it| it.variable)
            .collect();
        flat.into_iter()
            .try_for_each(|variable| self.module.decorate(variable, Decoration::Flat))
    }
}
