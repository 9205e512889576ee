//! Entry points, and what each one uses.

use super::{
    Access, MemberAccess, Sampling,
    bindings::{Binding, BufferBlock, Resources},
    context::{Context, Outcome},
    error::{Cause, Error},
    heaps::{self, HeapUse},
    interface::InterfaceVariable,
    payloads::{Payload, PayloadReader},
    vectors::{self, VertexAttribute},
    vulkan::Stages,
    workgroup::{WorkgroupMemory, WorkgroupSize},
};
use crate::{
    Function, Op, Value,
    analysis::{self, Uses, Variable, interface::StageVariable},
    spec::{ExecutionMode, ExecutionModel, StorageClass},
};
use alloc::{string::String, vec::Vec};

/// About how many words the use of a variable, a member or a sampler takes in the answer.
const WORDS_PER_USE: usize = 4;

/// An entry point.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its `OpEntryPoint`. That handle belongs to one `Module`, so it is neither compared nor stored.
    #[cfg_attr(feature = "serde", serde(skip, default = "Op::dangling"))]
    pub op: Op,
    /// Its function.
    pub function: Function,
    /// The name that a pipeline selects it by.
    pub name: String,
    /// Its execution model.
    #[cfg_attr(feature = "serde", serde(rename = "execution_model"))]
    pub model: ExecutionModel,
    /// Vulkan's stage for that. A kernel has none.
    #[cfg_attr(feature = "serde", serde(with = "super::stored::one_stage"))]
    pub stage: Stages,
    /// In the module's order.
    #[cfg_attr(feature = "serde", serde(rename = "execution_modes"))]
    pub modes: Vec<ExecutionMode>,
    /// From the `WorkgroupSize` constant, or else from `LocalSize` or `LocalSizeId`.
    #[cfg_attr(
        feature = "serde",
        serde(flatten, serialize_with = "super::stored::workgroup_or_nulls")
    )]
    pub workgroup_size: Option<WorkgroupSize>,
    /// The bytes of workgroup memory that it may take, unless a type's size depends on the device.
    pub workgroup_memory: Option<u64>,
    /// In the order in which it lists them.
    pub inputs: Vec<InterfaceVariable>,
    /// In the order in which it lists them.
    pub outputs: Vec<InterfaceVariable>,
    /// The bindings that its call tree uses, by set and binding.
    pub bindings: Vec<BindingUse>,
    /// The push constants that its call tree uses.
    pub push_constants: Vec<PushConstantUse>,
    /// The bindings that it only lists. Vulkan counts them as used, so a layout needs them too.
    pub listed_bindings: Vec<BindingUse>,
    /// The push constants that it only lists.
    pub listed_push_constants: Vec<PushConstantUse>,
    /// The members that it uses in buffers, push constants, shader records and payloads.
    pub used_members: Vec<MemberAccess>,
    /// Which images it samples with which samplers.
    pub samplings: Vec<Sampling>,
    /// What it takes from descriptor heaps.
    pub heaps: Vec<HeapUse>,
    /// What it passes to other ray tracing, task and mesh stages, or takes from them.
    pub payloads: Vec<Payload>,
    vertex_attributes: Vec<VertexAttribute>,
}

impl PartialEq for EntryPoint {
    fn eq(&self, other: &Self) -> bool {
        macro_rules! equal_in {
            ($($field:ident)*) => {{
                let Self { op: _, $($field),* } = self;
                $(*$field == other.$field)&&*
            }};
        }
        equal_in!(
            function name model stage modes workgroup_size workgroup_memory inputs outputs
            bindings push_constants listed_bindings listed_push_constants used_members samplings
            heaps payloads vertex_attributes
        )
    }
}

impl Eq for EntryPoint {}

/// An entry point's use of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
    /// Whether it is the image or the sampler in a comparison of depths.
    pub compares: bool,
}

/// An entry point's use of push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PushConstantUse {
    /// Their place in [`Reflection::push_constants`](super::Reflection::push_constants).
    pub index: usize,
    /// Their variable.
    pub variable: Value,
    /// Where their block starts.
    pub offset: u32,
    /// From there to its end.
    pub size: u32,
    /// What is done with them.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
}

impl EntryPoint {
    /// For a vertex stage, an attribute for each location that a scalar, a vector, a column or an
    /// array element among its inputs starts in, by location. Inputs that share one give one.
    pub fn vertex_attributes(&self) -> impl Iterator<Item = VertexAttribute> {
        self.vertex_attributes.iter().copied()
    }

    /// What it does with one member of a block, given by its [path](MemberAccess::path). None if it
    /// does not use the member.
    pub fn member_access(&self, variable: Value, path: &[u32]) -> Option<Access> {
        let own = self
            .used_members
            .iter()
            .filter(|it| it.variable == variable);
        let overlapping = own.filter(|it| it.path.starts_with(path) || path.starts_with(&it.path));
        overlapping.map(|it| it.access).reduce(|a, b| a | b)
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
    push_constants: &'c [BufferBlock],
    /// By variable.
    resources: Vec<(Value, Resource)>,
    /// It takes precedence over the execution modes.
    built_in_size: Option<WorkgroupSize>,
    memory: WorkgroupMemory<'c, 'm>,
    payloads: PayloadReader<'c, 'm>,
}

impl<'c, 'm> EntryPointReader<'c, 'm> {
    pub fn new(
        cx: &'c Context<'m>,
        bindings: &'c [Binding],
        push_constants: &'c [BufferBlock],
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
            push_constants,
            resources,
            built_in_size,
            memory: WorkgroupMemory::new(cx),
            payloads: PayloadReader::new(cx),
        }
    }

    pub fn read(
        &mut self,
        entry: &analysis::EntryPoint,
        types: &mut Resources,
    ) -> Result<EntryPoint, Error> {
        let cx = self.cx;
        let at_entry = |cause| cx.error(entry.function, cause);
        let uses = cx.facts.uses(entry.function);
        let mut uses = uses.map_err(|error| at_entry(Cause::TooManyUses(error)))?;
        let variables = statically_used(cx, entry, &uses);
        let mut described = self.outline(entry, &variables, &uses).map_err(at_entry)?;
        let compared = compared_variables(&uses.samplings);
        for &(variable, access) in &variables {
            self.add_use(&mut described, variable.result, access, &compared);
            let payload = self
                .payloads
                .read(variable, access.unwrap_or_default(), &uses);
            described
                .payloads
                .extend(payload.map_err(|cause| cx.error(variable.result, cause))?);
        }
        described.bindings.sort_unstable_by_key(|it| it.index);
        described
            .listed_bindings
            .sort_unstable_by_key(|it| it.index);
        described.inputs = interface(cx, entry, StorageClass::Input, &uses)?;
        described.outputs = interface(cx, entry, StorageClass::Output, &uses)?;
        if described.stage == Stages::VERTEX {
            described.vertex_attributes =
                vectors::attributes(cx, &described.inputs).map_err(at_entry)?;
        }
        described.heaps = heaps::describe(cx, types, &uses.heaps).map_err(at_entry)?;
        uses.members.retain(|it| is_block(cx, it.variable));
        described.used_members = uses.members;
        described.samplings = uses.samplings;
        Ok(described)
    }

    /// The entry point with empty lists.
    fn outline(
        &mut self,
        entry: &analysis::EntryPoint,
        variables: &[(Variable, Option<Access>)],
        uses: &Uses,
    ) -> Outcome<EntryPoint> {
        let modes = self.cx.facts.entry_points().modes(entry.function);
        let mode_words: usize = modes.iter().map(|it| it.op.words().len()).sum();
        let use_words: usize = uses
            .members
            .iter()
            .map(|it| WORDS_PER_USE + it.path.len())
            .sum();
        self.cx
            .charge_words(mode_words + use_words + uses.samplings.len() * WORDS_PER_USE)?;
        let has_workgroups = entry.has_workgroups();
        let workgroup_size = match &self.built_in_size {
            Some(size) if has_workgroups => {
                self.cx
                    .charge_words(size.spec_ids.iter().map(Vec::len).sum())?;
                Some(size.clone())
            }
            _ => WorkgroupSize::of_modes(self.cx, modes)?,
        };
        let is_shared =
            |it: &Variable| has_workgroups && it.storage_class == StorageClass::Workgroup;
        let shared = variables.iter().map(|it| it.0).filter(is_shared);
        let shared: Vec<_> = shared.filter_map(|it| it.data_type).collect();
        Ok(EntryPoint {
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
            listed_bindings: Vec::new(),
            listed_push_constants: Vec::new(),
            used_members: Vec::new(),
            samplings: Vec::new(),
            heaps: Vec::new(),
            payloads: Vec::new(),
            vertex_attributes: Vec::new(),
        })
    }

    /// A variable that is only listed has no `access`.
    fn add_use(
        &self,
        entry: &mut EntryPoint,
        variable: Value,
        access: Option<Access>,
        compared: &[Value],
    ) {
        let (bindings, push_constants) = match access {
            Some(_) => (&mut entry.bindings, &mut entry.push_constants),
            None => (&mut entry.listed_bindings, &mut entry.listed_push_constants),
        };
        let access = access.unwrap_or_default();
        let first = self.resources.partition_point(|&(it, _)| it < variable);
        let own = self.resources[first..]
            .iter()
            .take_while(|(it, _)| *it == variable);
        for &(_, resource) in own {
            match resource {
                Resource::Binding(index) => bindings.push(BindingUse {
                    index,
                    variable,
                    set: self.bindings[index].set,
                    binding: self.bindings[index].binding,
                    access,
                    compares: compared.binary_search(&variable).is_ok(),
                }),
                Resource::PushConstants(index) => push_constants.push(PushConstantUse {
                    index,
                    variable,
                    offset: self.push_constants[index].offset,
                    size: self.push_constants[index].size,
                    access,
                }),
            }
        }
    }
}

/// Vulkan's static use: the variables that the call tree mentions, with what it does with them, and
/// those that the entry point only lists.
fn statically_used<'m>(
    cx: &Context<'m>,
    entry: &analysis::EntryPoint,
    uses: &Uses,
) -> Vec<(Variable<'m>, Option<Access>)> {
    let mentioned = uses.variables().map(|(it, access)| (it, Some(access)));
    let mut all: Vec<_> = mentioned
        .chain(entry.interface().map(|it| (it, None)))
        .collect();
    all.sort_by_key(|it| it.0);
    all.dedup_by_key(|it| it.0);
    let declared = |(it, access)| Some((cx.facts.variable(it)?, access));
    all.into_iter().filter_map(declared).collect()
}

/// Sorted.
fn compared_variables(samplings: &[Sampling]) -> Vec<Value> {
    let comparisons = samplings.iter().filter(|it| it.compares);
    let mut compared: Vec<_> = comparisons.flat_map(|it| [it.image, it.sampler]).collect();
    compared.sort_unstable();
    compared
}

fn interface(
    cx: &Context,
    entry: &analysis::EntryPoint,
    class: StorageClass,
    uses: &Uses,
) -> Result<Vec<InterfaceVariable>, Error> {
    let listed = entry.interface().filter_map(|it| cx.facts.variable(it));
    let own = listed.filter(|it| it.storage_class == class);
    let mut described = Vec::with_capacity(own.clone().count());
    for seen in
        own.filter_map(|it| StageVariable::new(it, entry.model, cx.decorations, &cx.locations))
    {
        let variable = seen.whole.variable;
        let seen = InterfaceVariable::new(cx, seen, uses.members_of(variable));
        described.push(seen.map_err(|cause| cx.error(variable, cause))?);
    }
    Ok(described)
}

/// The members of inputs and outputs have their own access, and workgroups keep theirs to themselves.
fn is_block(cx: &Context, variable: Value) -> bool {
    use StorageClass as Class;
    cx.facts.variable(variable).is_some_and(|it| {
        !matches!(
            it.storage_class,
            Class::Input | Class::Output | Class::Workgroup
        ) && (it.data_type).is_some_and(|ty| cx.facts.types().under_arrays(ty).is_struct())
    })
}
