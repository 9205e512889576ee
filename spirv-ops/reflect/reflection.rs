//! The answer for a whole module.

use super::{
    bindings::{self, Binding, BufferBlock, Resources},
    context::{Context, Outcome, error_at},
    data::{DataType, Member, Pointee, Struct},
    describe::TypeCollector,
    entry_points::{EntryPoint, EntryPointReader},
    error::Error,
    spec_constants::{self, SpecConstant},
    workgroup::WorkgroupSize,
};
use crate::{
    Module, Type, Value,
    analysis::{Constants, Specialization, Variable},
    spec::{BuiltIn, DecorationKind, StorageClass, Trait},
};
use alloc::vec::Vec;

/// Everything that a pipeline needs to know of a module, from [`Module::reflect`].
///
/// Those of equal modules are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reflection {
    /// In the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// Every variable with a binding, used or not, by set and binding.
    pub bindings: Vec<Binding>,
    /// Every push constant variable, used or not.
    pub push_constants: Vec<BufferBlock>,
    /// The blocks that ray tracing stages read from the shader binding table.
    pub shader_records: Vec<BufferBlock>,
    /// One for each spec id, from low to high.
    pub spec_constants: Vec<SpecConstant>,
    /// Each struct that a buffer, push constants or a shader record holds or points to, by type.
    pub structs: Vec<Struct>,
    /// What each buffer address in those points to, by the type of the address.
    pub pointers: Vec<Pointee>,
    /// Structs that were left out, since they have no layout and no `Block` holds them, and spec ids
    /// that no map entry suits.
    #[cfg_attr(feature = "serde", serde(rename = "notes"))]
    pub warnings: Vec<Error>,
}

impl Module {
    /// Describes the module, with the defaults of its specialization constants.
    ///
    /// # Errors
    ///
    /// The module is not verified. It is an error only if:
    /// - a length or a workgroup size has no value, as after a division by zero, or a length is
    ///   below 1;
    /// - a size overflows 64 bits, or a descriptor count, a push constant range or a location 32;
    /// - something in a `Block` lacks its `Offset`, `ArrayStride` or `MatrixStride`. Any other
    ///   struct without them is left out, with a warning;
    /// - structs nest deeper than the module's `max_type_nesting` in an input, an output or a
    ///   payload;
    /// - the answer would pass 32,768 items, beside one for each word of the module. Long names and
    ///   deep nesting count extra;
    /// - finding what the entry points use would pass 1,048,576 steps and 16 more for each op.
    pub fn reflect(&self) -> Result<Reflection, Error> {
        self.reflect_with(&Specialization::new())
    }

    /// Describes the module as it is with these values for its specialization constants.
    ///
    /// # Errors
    ///
    /// As [`Module::reflect`], and if a constant's type cannot hold its value.
    pub fn reflect_with(&self, specialization: &Specialization) -> Result<Reflection, Error> {
        let constants = Constants::new(self, specialization)
            .map_err(|error| error_at(self, error.value.id(), error.into()))?;
        let cx = Context::new(self, &constants);
        let mut reflection = Reflection::default();
        let mut resources = Resources::new(&cx);
        reflection.add_variables(&cx, &mut resources)?;
        let built_in_size = reflection.add_constants(&cx)?;
        reflection.add_entry_points(&cx, &mut resources, built_in_size)?;
        reflection.add_types(&cx, resources.collector);
        Ok(reflection)
    }
}

impl Reflection {
    /// The entry point with this name; the first, if several stages share it.
    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.name == name)
    }

    /// The binding that a variable is, such as the image or the sampler of a
    /// [`Sampling`](super::Sampling).
    pub fn binding_of(&self, variable: Value) -> Option<&Binding> {
        self.bindings.iter().find(|it| it.variable == variable)
    }

    /// The variables at a set and a binding: several, if they are aliased.
    pub fn bindings_at(&self, set: u32, binding: u32) -> &[Binding] {
        let start = self
            .bindings
            .partition_point(|it| (it.set, it.binding) < (set, binding));
        let end = self
            .bindings
            .partition_point(|it| (it.set, it.binding) <= (set, binding));
        self.bindings.get(start..end).unwrap_or_default()
    }

    /// A struct that a buffer, push constants or a shader record holds or points to.
    pub fn structure(&self, ty: Type) -> Option<&Struct> {
        let place = self.structs.binary_search_by_key(&ty, |it| it.ty);
        self.structs.get(place.ok()?)
    }

    /// The members of such a struct, or of the element of arrays of it. Other types have none.
    pub fn members(&self, data: &DataType) -> &[Member] {
        self.structure(data.element).map_or(&[], |it| &it.members)
    }

    /// What a buffer address in such a struct points to. An untyped pointer leaves that open.
    pub fn pointee(&self, pointer: Type) -> Option<&DataType> {
        let place = self
            .pointers
            .binary_search_by_key(&pointer, |it| it.pointer);
        Some(&self.pointers.get(place.ok()?)?.data)
    }

    /// Every such type of pointer, with what it points to.
    pub fn pointees(&self) -> impl Iterator<Item = (Type, &DataType)> {
        self.pointers.iter().map(|it| (it.pointer, &it.data))
    }

    fn add_variables(&mut self, cx: &Context, resources: &mut Resources) -> Result<(), Error> {
        for variable in cx.module.globals().filter_map(Variable::of) {
            let added = self.add_variable(cx, resources, &variable);
            added.map_err(|cause| cx.error(variable.result, cause))?;
        }
        bindings::arrange(&mut self.bindings);
        Ok(())
    }

    fn add_types(&mut self, cx: &Context, types: TypeCollector) {
        self.structs = types.structs.into_values().collect();
        let pointees = types.pointees.into_iter();
        self.pointers = pointees
            .map(|(pointer, data)| Pointee { pointer, data })
            .collect();
        let left_out = types.left_out.into_iter();
        self.warnings
            .extend(left_out.map(|(ty, cause)| cx.error(ty, cause)));
    }

    fn add_variable(
        &mut self,
        cx: &Context,
        resources: &mut Resources,
        variable: &Variable,
    ) -> Outcome<()> {
        if let Some(binding) = cx
            .decorations
            .literal(variable.result, DecorationKind::Binding)
        {
            self.bindings.push(resources.binding(variable, binding)?);
        }
        let blocks = match variable.storage_class {
            StorageClass::PushConstant => &mut self.push_constants,
            StorageClass::ShaderRecordBufferKHR => &mut self.shader_records,
            _ => return Ok(()),
        };
        if let Some(ty) = variable.data_type {
            blocks.push(resources.block(variable, ty)?);
        }
        Ok(())
    }

    /// Adds those with a `SpecId`, and gives the `WorkgroupSize` built-in.
    fn add_constants(&mut self, cx: &Context) -> Result<Option<WorkgroupSize>, Error> {
        let mut built_in_size = None;
        let constants = cx.module.globals().filter(|op| op.is(Trait::Constant));
        for constant in constants.filter_map(|op| cx.module.value(op.result()?)) {
            let at_constant = |cause| cx.error(constant, cause);
            if let Some(spec_id) = cx.decorations.literal(constant, DecorationKind::SpecId) {
                let described = spec_constants::describe(cx, constant, spec_id);
                self.spec_constants.extend(described.map_err(at_constant)?);
            }
            if is_workgroup_size(cx, constant) {
                let size = WorkgroupSize::of_constant(cx, constant);
                built_in_size = Some(size.map_err(at_constant)?);
            }
        }
        spec_constants::merge(cx, &mut self.spec_constants, &mut self.warnings);
        Ok(built_in_size)
    }

    fn add_entry_points(
        &mut self,
        cx: &Context,
        resources: &mut Resources,
        built_in_size: Option<WorkgroupSize>,
    ) -> Result<(), Error> {
        let mut reader =
            EntryPointReader::new(cx, &self.bindings, &self.push_constants, built_in_size);
        for entry in cx.facts.entry_points().all() {
            self.entry_points.push(reader.read(entry, resources)?);
        }
        Ok(())
    }
}

fn is_workgroup_size(cx: &Context, constant: Value) -> bool {
    let built_in = cx.decorations.find(constant, DecorationKind::BuiltIn);
    built_in.and_then(|it| it.parameter()) == Some(BuiltIn::WorkgroupSize)
}
