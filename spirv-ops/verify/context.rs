//! What every rule may ask about the module.

use super::{
    definitions::{Definitions, Site},
    options::Options,
};
use crate::{
    Function, Id, Module, Op, OpRef, Type, Value,
    analysis::{
        Calls, DeclaredLayouts, Decorations, EntryPoints, Environment, Holds, Node, Ty, Types, Vce,
        constants::Integer, interface::Locations,
    },
    op,
    spec::{AddressingModel, Capability, MemoryModel, Opcode, Trait, Version},
};
use alloc::{rc::Rc, vec::Vec};
use core::{
    any::Any,
    cell::{Cell, OnceCell, RefCell},
};

/// A summary of the module that some rules share. [`Context::fact`] works it out once.
pub(super) trait Fact: 'static {
    fn new(cx: &Context) -> Self;
}

pub(super) struct Context<'m> {
    pub module: &'m Module,
    pub options: Options,
    /// The version, capabilities and extensions that the module declares.
    pub declared: Vce,
    pub types: Types<'m>,
    pub decorations: Decorations<'m>,
    pub entry_points: EntryPoints<'m>,
    pub definitions: Definitions,
    /// The op being checked, and where it stands.
    pub current: Cell<(Option<Op>, Site)>,
    /// The bound in the header.
    pub bound: u32,
    models: Option<op::MemoryModel<'m>>,
    /// The enabled capabilities with small numbers, which the commonest rules ask about.
    common_capabilities: u128,
    calls: OnceCell<Calls>,
    layouts: OnceCell<DeclaredLayouts<'m>>,
    locations: OnceCell<Locations<'m>>,
    facts: RefCell<Vec<Rc<dyn Any>>>,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module, options: &Options) -> Self {
        let mut options = options.clone();
        options.relax_logical_pointer |= options.before_hlsl_legalization;
        let declared = module.vce();
        let types = Types::new(module);
        let common = (0..u128::BITS).filter(|&number| declared.enables(Capability::new(number)));
        Self {
            module,
            options,
            common_capabilities: common.fold(0, |all, number| all | 1 << number),
            declared,
            definitions: Definitions::new(module, &types),
            types,
            decorations: Decorations::new(module),
            entry_points: EntryPoints::new(module),
            current: Cell::new((None, Site::START)),
            bound: module.header().bound(),
            models: module.globals().find_map(OpRef::cast),
            calls: OnceCell::new(),
            layouts: OnceCell::new(),
            locations: OnceCell::new(),
            facts: RefCell::new(Vec::new()),
        }
    }

    pub fn version(&self) -> Version {
        self.declared.version()
    }

    /// Whether the module's version is at least this.
    pub fn is_at_least(&self, major: u8, minor: u8) -> bool {
        self.version() >= Version::new(major, minor)
    }

    /// Whether the module declares the capability, or one that implies it.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        match self.common_capabilities.checked_shr(capability.get()) {
            Some(bits) => bits & 1 != 0,
            None => self.declared.enables(capability),
        }
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.declared.has_extension(name)
    }

    pub fn environment(&self) -> Environment {
        self.options.environment
    }

    pub fn is_vulkan(&self) -> bool {
        self.environment().is_vulkan()
    }

    /// `Logical` if the module does not say.
    pub fn addressing(&self) -> AddressingModel {
        self.models
            .map_or(AddressingModel::Logical, |it| it.addressing_model())
    }

    /// `Simple` if the module does not say.
    pub fn memory_model(&self) -> MemoryModel {
        self.models
            .map_or(MemoryModel::Simple, |it| it.memory_model())
    }

    /// The bits of a pointer that has a size.
    pub fn pointer_width(&self) -> Option<u32> {
        match self.addressing() {
            AddressingModel::Physical32 => Some(32),
            AddressingModel::Physical64 | AddressingModel::PhysicalStorageBuffer64 => Some(64),
            _ => None,
        }
    }

    #[inline]
    pub fn ty(&self, id: Type) -> Ty<'m> {
        self.types.get(id)
    }

    /// The type of a value. A type stands for itself.
    #[inline]
    pub fn type_of(&self, id: impl Into<Id>) -> Ty<'m> {
        *self.type_ref(id.into())
    }

    #[inline]
    pub fn type_ref(&self, id: Id) -> &Ty<'m> {
        let index = self.definitions.get(id).map(|definition| definition.ty);
        self.types.at(index.unwrap_or_default())
    }

    /// [`Ty::pointee`], [`Ty::element`] and their like, from the snapshot.
    #[inline]
    pub fn inner(&self, ty: Ty) -> Option<Ty<'m>> {
        Some(self.ty(ty.inner_id()?))
    }

    /// The type one level down in a composite. Only a struct looks at the index.
    #[inline]
    pub fn constituent(&self, ty: Ty, index: u32) -> Option<Ty<'m>> {
        let part = if ty.is_struct() {
            ty.member_id(index)
        } else {
            ty.inner_id()
        };
        Some(self.ty(part?))
    }

    /// Whether a value of the type contains any of these.
    #[inline]
    pub fn holds(&self, ty: Ty, any: Holds) -> bool {
        self.types.holds(ty.id()).meets(any)
    }

    /// The op that defines an id.
    #[inline]
    pub fn def(&self, id: impl Into<Id>) -> Option<OpRef<'m>> {
        self.module.def(id.into().0)
    }

    /// The opcode of that op.
    #[inline]
    pub fn opcode_of(&self, id: impl Into<Id>) -> Option<Opcode> {
        Some(self.definitions.get(id)?.opcode)
    }

    /// Whether it is a constant or a specialization constant.
    pub fn is_constant(&self, id: impl Into<Id>) -> bool {
        self.opcode_of(id)
            .is_some_and(|opcode| opcode.is(Trait::Constant))
    }

    pub fn is_spec_constant(&self, id: impl Into<Id>) -> bool {
        self.opcode_of(id)
            .is_some_and(|opcode| opcode.is(Trait::Specialization))
    }

    /// The bits of an integer constant that cannot be specialized.
    pub fn integer(&self, id: impl Into<Id>) -> Option<u64> {
        Integer::of(self.module, Value(id.into().0))?.unsigned()
    }

    /// The function that an op is inside.
    pub fn function_of(&self, op: OpRef) -> Option<Function> {
        let (current, site) = self.current.get();
        if current == Some(op.handle()) {
            return self.definitions.function_at(site);
        }
        match op.result().and_then(|id| self.definitions.get(id)) {
            Some(definition) => self.definitions.function_at(definition.site),
            None => Some(op.parent_function()?.id()),
        }
    }

    /// Whether the op being checked is inside a function.
    pub fn is_in_function(&self) -> bool {
        self.current.get().1.function.is_some()
    }

    /// Whether the op being checked is in the first block of its function.
    pub fn is_in_first_block(&self) -> bool {
        self.current.get().1.block == Some(Node::FIRST)
    }

    /// Whether the op being checked comes before every function.
    pub fn is_before_functions(&self) -> bool {
        self.definitions.is_before_functions(self.current.get().1)
    }

    /// Whether an id is defined in the block of the op being checked.
    pub fn is_in_current_block(&self, id: impl Into<Id>) -> bool {
        let here = self.current.get().1;
        let there = self.definitions.get(id).map(|definition| definition.site);
        there.is_some_and(|it| it.function == here.function && it.block == here.block)
    }

    pub fn layouts(&self) -> &DeclaredLayouts<'m> {
        self.layouts
            .get_or_init(|| DeclaredLayouts::new(self.module, &self.decorations, None))
    }

    pub fn locations(&self) -> &Locations<'m> {
        self.locations
            .get_or_init(|| Locations::new(self.module, None))
    }

    pub fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| Calls::new(self.module))
    }

    pub fn fact<T: Fact>(&self) -> Rc<T> {
        let known = self
            .facts
            .borrow()
            .iter()
            .find(|fact| fact.is::<T>())
            .cloned();
        if let Some(fact) = known.and_then(|fact| fact.downcast().ok()) {
            return fact;
        }
        let fact = Rc::new(T::new(self));
        self.facts.borrow_mut().push(fact.clone());
        fact
    }
}
