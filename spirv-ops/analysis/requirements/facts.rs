//! What several rules ask about a module. Whatever takes a pass is worked out on first use.

use crate::{
    Id, OpRef, Type, Value,
    analysis::{Analyses, Chain, Holds, IdTable, Ty},
    match_op, op,
    spec::{Capability, DecorationKind, ExecutionModel, OperandKind, StorageClass, Trait},
};
use alloc::vec::Vec;
use core::{cell::OnceCell, ops::Deref};
use hashbrown::HashSet;

/// The numbers that a shader may store without being able to compute with them.
pub(super) const NARROW: Holds = Holds::INT8.union(Holds::INT16).union(Holds::HALF);

/// The shared model, to which it dereferences, and what only these rules ask.
pub(crate) struct Facts<'a, 'm> {
    analyses: &'a Analyses<'m>,
    /// The capabilities that the module lists.
    pub declared: HashSet<Capability>,
    narrow_reach: OnceCell<IdTable<Holds>>,
    non_uniform: OnceCell<HashSet<Id>>,
    accessed: OnceCell<HashSet<(Id, Option<u32>)>>,
    listed: OnceCell<HashSet<(Id, ExecutionModel)>>,
}

impl<'m> Deref for Facts<'_, 'm> {
    type Target = Analyses<'m>;

    fn deref(&self) -> &Analyses<'m> {
        self.analyses
    }
}

impl<'a, 'm> Facts<'a, 'm> {
    pub fn new(analyses: &'a Analyses<'m>) -> Self {
        let capabilities = analyses
            .module
            .globals()
            .map_while(OpRef::cast::<op::Capability>);
        Self {
            analyses,
            declared: capabilities.map(|it| it.capability()).collect(),
            narrow_reach: OnceCell::new(),
            non_uniform: OnceCell::new(),
            accessed: OnceCell::new(),
            listed: OnceCell::new(),
        }
    }

    /// The type of a value, or a type itself.
    pub fn type_or_type_of(&self, id: Id) -> Ty<'m> {
        let of_value = self.module.type_of(Value(id.0));
        self.types().get(of_value.unwrap_or(Type(id.0)))
    }

    /// The bits of an integer that cannot be specialized.
    pub fn constant(&self, value: Value) -> Option<u32> {
        self.integer(value)?.try_into().ok()
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.module
            .def(value.0)
            .is_some_and(|op| op.is(Trait::Constant))
    }

    /// Whether the type under any arrays has the decoration.
    pub fn is_block_with(&self, ty: Type, kind: DecorationKind) -> bool {
        self.decorations()
            .has(self.types().under_arrays(ty).id(), kind)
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
            for ty in self.types().iter().filter(|ty| !forward.contains(&ty.id())) {
                let own = self.types().holds(ty.id()) & NARROW;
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
        if self.decorations().may_use(&[DecorationKind::NonUniform]) {
            let results = self.module.ops().filter_map(|op| op.result());
            marked.extend(
                results.filter(|&id| self.decorations().has(id, DecorationKind::NonUniform)),
            );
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

    /// Whether a function uses the variable, or this member of a variable of the block type.
    pub fn is_accessed(&self, target: Id, member: Option<u32>) -> bool {
        let accessed = self.accessed.get_or_init(|| {
            let mut accessed = HashSet::new();
            for used in self.member_accesses() {
                let ty = self.variable(used.variable).and_then(|it| it.data_type);
                let block = ty.map(|ty| self.types().under_arrays(ty).id().id());
                accessed.insert((used.variable.id(), None));
                accessed.extend(block.map(|block| (block, used.path.first().copied())));
            }
            accessed
        });
        accessed.contains(&(target, member)) || accessed.contains(&(target, None))
    }

    /// Whether the stage has the variable, or a variable of the block type, in its interface.
    /// Everything belongs to a module's only stage.
    pub fn is_in_stage(&self, target: Id, stage: ExecutionModel) -> bool {
        if let &[only] = self.entry_points().models() {
            return only == stage;
        }
        let listed = self.listed.get_or_init(|| {
            let mut listed = HashSet::new();
            for entry in self.entry_points().all() {
                for variable in entry.interface() {
                    let pointee = self.types().of(variable).inner_id();
                    let block = pointee.map(|ty| self.types().under_arrays(ty).id().id());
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
        let passed = |argument| self.variable_pointer_passed_as(argument);
        call.arguments()
            .any(|argument| passed(argument) == Some(StorageClass::Workgroup))
    }

    /// Whether the pointers among the op's operands surely lead into different variables.
    pub fn mixes_variables(&self, op: OpRef<'m>) -> bool {
        let values = op.operands().filter_map(|it| self.module.value(it.id()?));
        let mut variables = values.filter_map(|value| Some(self.pointer(value).variable()?.result));
        variables
            .next()
            .is_some_and(|first| variables.any(|it| it != first))
    }
}

/// The operand that is one step nearer to the descriptor that the op's result comes from.
fn descriptor_source(op: OpRef) -> Option<Value> {
    Some(match_op!(op {
        it: op::Load => it.pointer(),
        it: op::SampledImage => it.image(),
        it: op::ImageTexelPointer => it.image(),
        _ => Chain::of(op)?.base,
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
