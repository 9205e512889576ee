//! A module's structure: globals, entry points, functions and their blocks.

use super::{Module, OpRef};
use crate::{
    Block, Function, Id, Type, Value, op,
    spec::{Capability, Defines, ExecutionMode, Opcode, Role, Section, Trait, words::Decode},
};
use alloc::{borrow::Cow, vec::Vec};

impl Module {
    /// The ops before the first function.
    pub fn globals(&self) -> impl Iterator<Item = OpRef<'_>> + Clone {
        self.ops().take_while(|op| op.opcode() != Opcode::Function)
    }

    /// The ops of one section, for sections that come before the types. They are found without
    /// reading further.
    pub(crate) fn ops_in(&self, section: Section) -> impl Iterator<Item = OpRef<'_>> + Clone {
        let end = self.after(self.section_end(section));
        self.ops()
            .take_while(move |op| op.index() != end)
            .filter(move |op| op.section() == Some(section))
    }

    /// The capabilities that it declares.
    pub fn capabilities(&self) -> impl Iterator<Item = Capability> + Clone {
        self.ops_in(Section::Capability)
            .filter_map(OpRef::cast::<op::Capability>)
            .map(|op| op.capability())
    }

    /// The extensions that it declares.
    pub fn extensions(&self) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.ops_in(Section::Extension)
            .filter_map(OpRef::cast::<op::Extension>)
            .map(|op| op.name())
    }

    /// The entry points.
    pub fn entry_points(&self) -> impl Iterator<Item = op::EntryPoint<'_>> + Clone {
        self.ops_in(Section::EntryPoint).filter_map(OpRef::cast)
    }

    /// The execution modes of an entry point's function, given by literals or by ids.
    pub fn execution_modes(
        &self,
        function: Function,
    ) -> impl Iterator<Item = ExecutionMode> + Clone {
        let own = self
            .ops_in(Section::ExecutionMode)
            .filter(move |op| op.words().get(1) == Some(&function.0));
        own.map(|op| ExecutionMode::decode(&mut &op.words()[2..]))
    }

    /// The variables outside functions, typed and untyped.
    pub fn global_variables(&self) -> impl Iterator<Item = Value> + Clone {
        self.globals()
            .filter(|op| op.is(Trait::Variable))
            .filter_map(|op| op.result())
            .map(|id| Value(id.0))
    }

    /// The functions, declared and defined.
    pub fn functions(&self) -> impl Iterator<Item = FunctionRef<'_>> + Clone {
        self.ops_of().map(FunctionRef)
    }

    /// The function with this id, if it is one.
    pub fn function(&self, id: impl Into<Id>) -> Option<FunctionRef<'_>> {
        self.def(id.into().0)?.cast().map(FunctionRef)
    }

    /// The block with this id, if it is one.
    pub fn block(&self, id: impl Into<Id>) -> Option<BlockRef<'_>> {
        self.def(id.into().0)?.cast().map(BlockRef)
    }
}

impl<'m> OpRef<'m> {
    /// The function that it is in, or that it starts or ends.
    pub fn parent_function(&self) -> Option<FunctionRef<'m>> {
        let last = match self.opcode() {
            Opcode::FunctionEnd => self.module.before(self.index),
            _ => self.index,
        };
        self.module.function_after(last)?.cast().map(FunctionRef)
    }

    /// The block that it is in, or that it starts.
    pub fn parent_block(&self) -> Option<BlockRef<'m>> {
        self.module.label_after(self.index)?.cast().map(BlockRef)
    }

    /// Visits the blocks that it names, in the order of its operands.
    pub(crate) fn for_each_block(&self, mut visit: impl FnMut(Block)) {
        self.for_each_id(|at, role| {
            if role == Role::Block {
                visit(Block(self.words[at]));
            }
        });
    }
}

/// A function in a module.
#[derive(Clone, Copy, Debug)]
pub struct FunctionRef<'m>(op::Function<'m>);

impl<'m> FunctionRef<'m> {
    /// Its handle.
    pub fn id(&self) -> Function {
        self.0.result()
    }

    /// Its `OpFunction`.
    pub fn op(&self) -> op::Function<'m> {
        self.0
    }

    /// The type that it returns.
    pub fn return_type(&self) -> Type {
        self.0.result_type()
    }

    /// Its parameters.
    pub fn parameters(&self) -> impl Iterator<Item = Value> + Clone + use<'m> {
        let head = self.ops().take_while(|op| op.opcode() != Opcode::Label);
        head.filter_map(OpRef::cast::<op::FunctionParameter>)
            .map(|parameter| parameter.result())
    }

    /// Its blocks, the entry first. A declaration has none.
    pub fn blocks(&self) -> impl Iterator<Item = BlockRef<'m>> + Clone + use<'m> {
        self.ops().filter_map(OpRef::cast).map(BlockRef)
    }

    /// The ops between its `OpFunction` and its `OpFunctionEnd`.
    pub fn ops(&self) -> impl Iterator<Item = OpRef<'m>> + Clone + use<'m> {
        let module = self.0.module;
        module
            .ops_from(module.after(self.0.index))
            .take_while(|op| op.opcode() != Opcode::FunctionEnd)
    }
}

/// A block in a function.
#[derive(Clone, Copy, Debug)]
pub struct BlockRef<'m>(op::Label<'m>);

impl<'m> BlockRef<'m> {
    /// Its handle.
    pub fn id(&self) -> Block {
        self.0.result()
    }

    /// Its `OpLabel`.
    pub fn label(&self) -> op::Label<'m> {
        self.0
    }

    /// The ops after its label, up to the next block or the end of the function.
    pub fn ops(&self) -> impl Iterator<Item = OpRef<'m>> + Clone + use<'m> {
        let module = self.0.module;
        let is_inside = |op: &OpRef| !matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd);
        module
            .ops_from(module.after(self.0.index))
            .take_while(is_inside)
    }

    /// The op that ends it, unless that is missing or unknown.
    pub fn terminator(&self) -> Option<OpRef<'m>> {
        self.ops().find(OpRef::is_terminator)
    }

    /// Its `OpSelectionMerge` or `OpLoopMerge`.
    pub fn merge(&self) -> Option<OpRef<'m>> {
        self.ops().find(|op| op.is(Trait::Merge))
    }

    /// The blocks that its terminator names, with any repeats.
    pub fn successors(&self) -> impl Iterator<Item = Block> + use<> {
        let mut blocks = Vec::new();
        self.terminator()
            .inspect(|op| op.for_each_block(|block| blocks.push(block)));
        blocks.into_iter()
    }
}

impl Module {
    /// Whether the id can stand where the role asks for one. An id that only an unknown op may
    /// define always can.
    pub(crate) fn fits_role(&self, id: u32, role: Role) -> bool {
        let Some(defines) = self
            .def(id)
            .and_then(|op| op.info())
            .map(|info| info.defines)
        else {
            return self.may_be_opaque();
        };
        match role {
            Role::Value | Role::Scope | Role::Semantics => defines == Defines::Value,
            Role::Type | Role::MemberTarget => defines == Defines::Type,
            Role::Block => defines == Defines::Block,
            Role::Function => defines == Defines::Function,
            Role::Any | Role::Target => true,
        }
    }
}
