//! Entry points, and what each one uses.

use super::{
    Access,
    bindings::{Binding, BufferBlock},
    context::{Context, Outcome},
    error::Error,
    interface::{InterfaceVariable, VertexAttribute},
    vulkan::Stages,
    workgroup::{WorkgroupMemory, WorkgroupSize},
};
use crate::{
    Function, Op, Type, Value,
    analysis::{self, interface::StageVariable},
    spec::{ExecutionMode, ExecutionModel, StorageClass},
};
use alloc::{string::String, vec::Vec};

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its `OpEntryPoint`.
    pub op: Op,
    /// Its function.
    pub function: Function,
    /// The name that a pipeline selects it by.
    pub name: String,
    /// Its execution model.
    pub model: ExecutionModel,
    /// Vulkan's stage for that. A kernel has none.
    pub stage: Stages,
    /// In the module's order.
    pub modes: Vec<ExecutionMode>,
    /// From the `WorkgroupSize` constant, or else from `LocalSize` or `LocalSizeId`.
    pub workgroup_size: Option<WorkgroupSize>,
    /// The bytes of workgroup memory that it uses, unless a type's size depends on the device.
    pub workgroup_memory: Option<u64>,
    /// In the order in which it lists them.
    pub inputs: Vec<InterfaceVariable>,
    /// In the order in which it lists them.
    pub outputs: Vec<InterfaceVariable>,
    /// The bindings that its call tree uses, by set and binding.
    pub bindings: Vec<BindingUse>,
    /// The push constants that its call tree uses.
    pub push_constants: Vec<PushConstantUse>,
}

/// An entry point's use of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingUse {
    /// Its place in [`Reflection::bindings`](super::Reflection::bindings).
    pub index: usize,
    /// Its variable.
    pub variable: Value,
    /// Its set.
    pub set: u32,
    /// Its binding.
    pub binding: u32,
    /// What is done with it.
    pub access: Access,
}

/// An entry point's use of push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstantUse {
    /// Their place in [`Reflection::push_constants`](super::Reflection::push_constants).
    pub index: usize,
    /// Their variable.
    pub variable: Value,
    /// What is done with them.
    pub access: Access,
}

impl EntryPoint {
    /// For a vertex stage, an attribute for each scalar, vector, column and array element among its
    /// inputs. Inputs that share a location by components each give one.
    pub fn vertex_attributes(&self) -> impl Iterator<Item = VertexAttribute> {
        let inputs = self.inputs.iter().filter(|_| self.stage == Stages::VERTEX);
        inputs.flat_map(InterfaceVariable::attributes)
    }
}

/// What a global variable is to a pipeline.
#[derive(Clone, Copy)]
enum Resource {
    Binding(usize),
    PushConstants(usize),
}

/// Describes the entry points of one module.
pub(super) struct EntryPointReader<'c, 'm> {
    cx: &'c Context<'m>,
    bindings: &'c [Binding],
    /// By variable.
    resources: Vec<(Value, Resource)>,
    /// It takes precedence over the execution modes.
    built_in_size: Option<WorkgroupSize>,
    memory: WorkgroupMemory<'c, 'm>,
}

impl<'c, 'm> EntryPointReader<'c, 'm> {
    pub fn new(
        cx: &'c Context<'m>,
        bindings: &'c [Binding],
        push_constants: &[BufferBlock],
        built_in_size: Option<WorkgroupSize>,
    ) -> Self {
        let mut resources = Vec::with_capacity(bindings.len() + push_constants.len());
        for (index, binding) in bindings.iter().enumerate() {
            resources.push((binding.variable, Resource::Binding(index)));
        }
        for (index, block) in push_constants.iter().enumerate() {
            resources.push((block.variable, Resource::PushConstants(index)));
        }
        resources.sort_unstable_by_key(|&(variable, _)| variable);
        Self {
            cx,
            bindings,
            resources,
            built_in_size,
            memory: WorkgroupMemory::new(cx),
        }
    }

    pub fn read(&mut self, entry: &analysis::EntryPoint) -> Result<EntryPoint, Error> {
        let cx = self.cx;
        let used = cx.facts.variable_accesses(entry.function);
        let described = self.without_interface(entry, &used);
        let mut described = described.map_err(|cause| cx.error(entry.function, cause))?;
        let variables = || entry.interface().filter_map(|it| cx.facts.variable(it));
        let count = |class| variables().filter(|it| it.storage_class == class).count();
        described.inputs.reserve_exact(count(StorageClass::Input));
        described.outputs.reserve_exact(count(StorageClass::Output));
        for variable in variables() {
            let side = match variable.storage_class {
                StorageClass::Input => &mut described.inputs,
                StorageClass::Output => &mut described.outputs,
                _ => continue,
            };
            let place = used.binary_search_by_key(&variable.result, |it| it.0);
            let mut access = place.map(|at| used[at].1).unwrap_or_default();
            access.write |= variable.initializer.is_some();
            if let Some(seen) =
                StageVariable::new(variable, entry.model, cx.decorations, &cx.locations)
            {
                let seen = InterfaceVariable::new(cx, seen, access);
                side.push(seen.map_err(|cause| cx.error(variable.result, cause))?);
            }
        }
        Ok(described)
    }

    fn without_interface(
        &mut self,
        entry: &analysis::EntryPoint,
        used: &[(Value, Access)],
    ) -> Outcome<EntryPoint> {
        let modes = self.cx.facts.entry_points().modes(entry.function);
        let mode_words = modes.iter().map(|it| it.op.words().len());
        self.cx
            .charge_words(mode_words.sum::<usize>() + used.len())?;
        let has_workgroups = Stages::has_workgroups(entry.model);
        let workgroup_size = match &self.built_in_size {
            Some(size) if has_workgroups => {
                self.cx
                    .charge_words(size.spec_ids.iter().map(Vec::len).sum())?;
                Some(size.clone())
            }
            _ => WorkgroupSize::of_modes(self.cx, modes)?,
        };
        let shared = if has_workgroups {
            self.workgroup_types(used)
        } else {
            Vec::new()
        };
        let mut described = EntryPoint {
            op: entry.op.handle(),
            function: entry.function,
            name: entry.name.as_ref().into(),
            model: entry.model,
            stage: Stages::of(entry.model),
            modes: modes.iter().map(|mode| mode.value.clone()).collect(),
            workgroup_size,
            workgroup_memory: self.memory.bytes(&shared)?,
            inputs: Vec::new(),
            outputs: Vec::new(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
        };
        for &(variable, access) in used {
            self.add_use(&mut described, variable, access);
        }
        described.bindings.sort_unstable_by_key(|it| it.index);
        Ok(described)
    }

    fn workgroup_types(&self, used: &[(Value, Access)]) -> Vec<Type> {
        let variables = used
            .iter()
            .filter_map(|&(it, _)| self.cx.facts.variable(it));
        let shared = variables.filter(|it| it.storage_class == StorageClass::Workgroup);
        shared.filter_map(|it| it.data_type).collect()
    }

    fn add_use(&self, entry: &mut EntryPoint, variable: Value, access: Access) {
        let first = self.resources.partition_point(|&(it, _)| it < variable);
        let own = self.resources[first..]
            .iter()
            .take_while(|(it, _)| *it == variable);
        for &(_, resource) in own {
            match resource {
                Resource::Binding(index) => entry.bindings.push(BindingUse {
                    index,
                    variable,
                    set: self.bindings[index].set,
                    binding: self.bindings[index].binding,
                    access,
                }),
                Resource::PushConstants(index) => entry.push_constants.push(PushConstantUse {
                    index,
                    variable,
                    access,
                }),
            }
        }
    }
}
