//! What several rules ask about a module. Whatever takes a pass is worked out on first use.

use crate::{
    Function, Id, Module, OpRef, Type, Value,
    analysis::{Decorations, EntryPoints, Holds, IdTable, Ty, Types, constants::Integer},
    match_op, op,
    spec::{
        AddressingModel, Capability, DecorationKind, ExecutionModel, List, MemoryModel, Opcode,
        OperandKind, StorageClass, Trait,
    },
};
use alloc::vec::Vec;
use core::cell::OnceCell;
use hashbrown::HashSet;

/// The numbers that a shader may store without being able to compute with them.
pub(super) const NARROW: Holds = Holds::INT8.or(Holds::INT16).or(Holds::HALF);

/// How many access chains and copies are followed from a pointer to its variable.
const MAX_POINTER_STEPS: usize = 16;

pub(super) struct Facts<'a, 'm> {
    pub module: &'m Module,
    pub types: &'a Types<'m>,
    pub decorations: &'a Decorations<'m>,
    pub entry_points: &'a EntryPoints<'m>,
    pub addressing: Option<AddressingModel>,
    pub memory_model: Option<MemoryModel>,
    /// The capabilities that the module lists.
    pub declared: HashSet<Capability>,
    narrow_reach: OnceCell<IdTable<Holds>>,
    non_uniform: OnceCell<HashSet<Id>>,
    accessed: OnceCell<HashSet<(Id, Option<u32>)>>,
    listed: OnceCell<HashSet<(Id, ExecutionModel)>>,
    /// The functions that a stage reaches which had no control barrier before SPIR-V 1.3.
    pub reached_without_barriers: OnceCell<HashSet<Function>>,
}

impl<'a, 'm> Facts<'a, 'm> {
    pub fn new(
        module: &'m Module,
        types: &'a Types<'m>,
        decorations: &'a Decorations<'m>,
        entry_points: &'a EntryPoints<'m>,
    ) -> Self {
        let model = module.globals().find_map(OpRef::cast::<op::MemoryModel>);
        let capabilities = module.globals().map_while(OpRef::cast::<op::Capability>);
        Self {
            module,
            types,
            decorations,
            entry_points,
            addressing: model.map(|it| it.addressing_model()),
            memory_model: model.map(|it| it.memory_model()),
            declared: capabilities.map(|it| it.capability()).collect(),
            narrow_reach: OnceCell::new(),
            non_uniform: OnceCell::new(),
            accessed: OnceCell::new(),
            listed: OnceCell::new(),
            reached_without_barriers: OnceCell::new(),
        }
    }

    /// The type of a value, or a type itself.
    pub fn type_or_type_of(&self, id: Id) -> Ty<'m> {
        let of_value = self.module.type_of(Value(id.0));
        self.types.get(of_value.unwrap_or(Type(id.0)))
    }

    /// The bits of an integer that cannot be specialized.
    pub fn constant(&self, value: Value) -> Option<u32> {
        Integer::of(self.module, value)?.unsigned()
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.module
            .def(value.0)
            .is_some_and(|op| op.is(Trait::Constant))
    }

    pub fn has_logical_pointers(&self) -> bool {
        matches!(
            self.addressing,
            Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
        )
    }

    /// Whether the type under any arrays has the decoration.
    pub fn is_block(&self, ty: Type, kind: DecorationKind) -> bool {
        self.decorations.has(self.types.under_arrays(ty).id(), kind)
    }

    /// The narrow numbers that a type holds or leads to, as spirv-val counts them: in images too,
    /// and behind any pointer that has no forward declaration.
    pub fn narrow_reach(&self, ty: Type) -> Holds {
        let table = self.narrow_reach.get_or_init(|| {
            let forward = self
                .module
                .globals()
                .filter_map(OpRef::cast::<op::TypeForwardPointer>);
            let forward: HashSet<Type> = forward.map(|it| it.pointer_type()).collect();
            let mut table = IdTable::<Holds>::new(self.module);
            for ty in self.types.iter().filter(|ty| !forward.contains(&ty.id())) {
                let own = self.types.holds(ty.id()) & NARROW;
                let parts = ty.member_ids().chain(ty.inner_id());
                table[ty.id()] = parts.fold(own, |all, part| all | table[part]);
            }
            table
        });
        table[ty]
    }

    /// Compilers decorate the index, the access chain or what is loaded through it. The chain
    /// counts in each case.
    pub fn is_non_uniform(&self, id: Id) -> bool {
        self.non_uniform
            .get_or_init(|| self.find_non_uniform())
            .contains(&id)
    }

    fn find_non_uniform(&self) -> HashSet<Id> {
        let mut marked = HashSet::new();
        for applied in self.decorations.all() {
            if applied.kind == DecorationKind::NonUniform {
                marked.insert(applied.target);
            }
        }
        if marked.is_empty() {
            return marked;
        }
        let ops: Vec<_> = self
            .module
            .ops()
            .filter_map(|op| Some((op.result()?, op)))
            .collect();
        for &(result, op) in ops.iter().rev() {
            if marked.contains(&result)
                && let Some(source) = descriptor_source(op)
                && self
                    .module
                    .def(source.0)
                    .and_then(descriptor_source)
                    .is_some()
            {
                marked.insert(source.id());
            }
        }
        for (result, op) in ops {
            let mut used = op.operands().filter_map(|operand| operand.id());
            if op.result_type().is_some() && used.any(|id| marked.contains(&id)) {
                marked.insert(result);
            }
        }
        marked
    }

    /// Whether a function uses the input or output variable, or this member of its block.
    pub fn is_accessed(&self, target: Id, member: Option<u32>) -> bool {
        self.accessed
            .get_or_init(|| self.find_accessed())
            .contains(&(target, member))
    }

    fn find_accessed(&self) -> HashSet<(Id, Option<u32>)> {
        let mut accessed = HashSet::new();
        for op in self.module.ops() {
            let (base, mut indexes) = match_op!(op {
                it: op::Load => (it.pointer(), None),
                it: op::Store => (it.pointer(), None),
                it: op::CopyMemory => (it.target(), None),
                _ => match access_chain(op) {
                    Some((base, indexes)) => (base, Some(indexes)),
                    None => continue,
                },
            });
            let pointer = self.types.of(base);
            let class = pointer.storage_class();
            if !matches!(class, Some(StorageClass::Input | StorageClass::Output)) {
                continue;
            }
            accessed.insert((base.id(), None));
            let Some(pointee) = pointer.inner_id() else {
                continue;
            };
            let block = self.types.under_arrays(pointee).id();
            let index = indexes
                .as_mut()
                .and_then(|it| it.nth(usize::from(block != pointee)));
            if let Some(member) = index.and_then(|index| self.constant(index)) {
                accessed.insert((block.id(), Some(member)));
            }
        }
        accessed
    }

    /// Whether the stage has the variable, or a variable of the block type, in its interface.
    /// Everything belongs to a module's only stage.
    pub fn is_in_stage(&self, target: Id, stage: ExecutionModel) -> bool {
        if let &[only] = self.entry_points.models() {
            return only == stage;
        }
        let listed = self.listed.get_or_init(|| {
            let mut listed = HashSet::new();
            for entry in self.entry_points.all() {
                for variable in entry.interface() {
                    let pointee = self.types.of(variable).inner_id();
                    let block = pointee.map(|ty| self.types.under_arrays(ty).id().id());
                    listed.insert((variable.id(), entry.model));
                    listed.extend(block.map(|block| (block, entry.model)));
                }
            }
            listed
        });
        listed.contains(&(target, stage))
    }

    /// Whether a call passes a pointer to a part of a workgroup variable.
    pub fn passes_part_of_workgroup(&self, call: op::FunctionCall) -> bool {
        let is_whole =
            |op: OpRef| op.is(Trait::Variable) || op.opcode() == Opcode::FunctionParameter;
        call.arguments().any(|argument| {
            self.types.of(argument).storage_class() == Some(StorageClass::Workgroup)
                && !self.module.def(argument.0).is_none_or(is_whole)
        })
    }

    /// Where the pointers among the op's operands come from: a variable, or an op that hides it.
    pub fn pointer_roots(&self, op: OpRef<'m>) -> impl Iterator<Item = OpRef<'m>> {
        let operands = op.operands().filter_map(|operand| operand.id());
        let pointers = operands.filter(|&id| self.type_or_type_of(id).is_pointer());
        pointers.filter_map(|id| self.root(id))
    }

    fn root(&self, pointer: Id) -> Option<OpRef<'m>> {
        let base = |&op: &OpRef| {
            let base = match_op!(op {
                it: op::PtrAccessChain => it.base(),
                it: op::CopyObject => it.operand(),
                it: op::UntypedAccessChainKHR => it.base(),
                it: op::UntypedInBoundsAccessChainKHR => it.base(),
                _ => access_chain(op)?.0,
            });
            self.module.def(base.0)
        };
        let steps = core::iter::successors(self.module.def(pointer.0), base);
        steps.take(MAX_POINTER_STEPS).last()
    }
}

/// The base and the indexes of a plain access chain.
pub(super) fn access_chain(op: OpRef<'_>) -> Option<(Value, List<'_, Value>)> {
    Some(match_op!(op {
        it: op::AccessChain => (it.base(), it.indexes()),
        it: op::InBoundsAccessChain => (it.base(), it.indexes()),
        _ => return None,
    }))
}

/// The operand that is one step nearer to the descriptor that the op's result comes from.
fn descriptor_source(op: OpRef) -> Option<Value> {
    Some(match_op!(op {
        it: op::Load => it.pointer(),
        it: op::SampledImage => it.image(),
        it: op::ImageTexelPointer => it.image(),
        _ => access_chain(op)?.0,
    }))
}

/// Whether a copy has a memory operand for its source as well as for its target.
pub(super) fn has_two_masks(op: OpRef) -> bool {
    let operands = op.operands();
    operands
        .filter(|it| matches!(it.kind(), OperandKind::Enum(_)))
        .count()
        > 1
}

/// Whether there are two ops or more.
pub(super) fn are_several<'m>(mut ops: impl Iterator<Item = OpRef<'m>>) -> bool {
    ops.next()
        .is_some_and(|first| ops.any(|op| op.handle() != first.handle()))
}
