//! What every rule may ask about the module.

use super::{
    definitions::{Definitions, Site},
    options::Options,
};
use crate::{
    Function, Id, Module, Op, OpRef,
    analysis::{Analyses, DeclaredLayouts, Environment, Node, Reached, Ty, interface::Locations},
    spec::{AddressingModel, Capability, ExecutionModel, Opcode, Trait, Version},
};
use alloc::{rc::Rc, vec::Vec};
use core::{
    any::Any,
    cell::{Cell, OnceCell, RefCell},
    ops::Deref,
};

/// A summary of the module that some rules share. [`Context::fact`] works it out once.
pub(super) trait Fact: 'static {
    fn new(cx: &Context) -> Self;
}

/// The shared model, to which it dereferences, with the options and the place of the walk.
pub(super) struct Context<'m> {
    facts: Analyses<'m>,
    pub options: Options,
    pub definitions: Definitions,
    /// The op being checked, and where it stands.
    pub current: Cell<(Option<Op>, Site)>,
    /// The bound in the header.
    pub bound: u32,
    /// The enabled capabilities with small numbers, which the commonest rules ask about.
    common_capabilities: u128,
    layouts: OnceCell<DeclaredLayouts<'m>>,
    locations: OnceCell<Locations<'m>>,
    summaries: RefCell<Vec<Rc<dyn Any>>>,
}

impl<'m> Deref for Context<'m> {
    type Target = Analyses<'m>;

    #[inline]
    fn deref(&self) -> &Analyses<'m> {
        &self.facts
    }
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module, options: &Options) -> Self {
        let mut options = options.clone();
        options.relax_logical_pointer |= options.before_hlsl_legalization;
        let facts = Analyses::new(module);
        let common = (0..u128::BITS).filter(|&number| facts.vce().enables(Capability::new(number)));
        Self {
            options,
            common_capabilities: common.fold(0, |all, number| all | 1 << number),
            definitions: Definitions::new(module, facts.types()),
            current: Cell::new((None, Site::START)),
            bound: module.header().bound(),
            layouts: OnceCell::new(),
            locations: OnceCell::new(),
            summaries: RefCell::new(Vec::new()),
            facts,
        }
    }

    pub fn version(&self) -> Version {
        self.vce().version()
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
            None => self.vce().enables(capability),
        }
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.vce().has_extension(name)
    }

    pub fn environment(&self) -> Environment {
        self.options.environment
    }

    pub fn is_vulkan(&self) -> bool {
        self.environment().is_vulkan()
    }

    /// The bits of a pointer that has a size.
    pub fn pointer_width(&self) -> Option<u32> {
        match self.addressing() {
            AddressingModel::Physical32 => Some(32),
            AddressingModel::Physical64 | AddressingModel::PhysicalStorageBuffer64 => Some(64),
            _ => None,
        }
    }

    /// The type of a value. A type stands for itself.
    #[inline]
    pub fn type_of(&self, id: impl Into<Id>) -> Ty<'m> {
        *self.type_ref(id.into())
    }

    #[inline]
    pub fn type_ref(&self, id: Id) -> &Ty<'m> {
        let index = self.definitions.get(id).map(|definition| definition.ty);
        self.types().at(index.unwrap_or_default())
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

    /// The opcode of the op that defines an id.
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

    /// An entry point whose call tree holds the op, and whose execution model the test picks.
    pub fn stage_reaching(
        &self,
        op: OpRef,
        is_picked: impl Fn(ExecutionModel) -> bool,
    ) -> Option<Reached<'_>> {
        let models = self.entry_points().models();
        let may_reach = models.iter().any(|&model| is_picked(model));
        self.stage_reaching_function(may_reach.then(|| self.function_of(op))??, is_picked)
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
            .get_or_init(|| DeclaredLayouts::new(self, self.options.descriptor_layouts))
    }

    pub fn locations(&self) -> &Locations<'m> {
        self.locations
            .get_or_init(|| Locations::new(self.module, None))
    }

    pub fn fact<T: Fact>(&self) -> Rc<T> {
        let known = self
            .summaries
            .borrow()
            .iter()
            .find(|fact| fact.is::<T>())
            .cloned();
        if let Some(fact) = known.and_then(|fact| fact.downcast().ok()) {
            return fact;
        }
        let fact = Rc::new(T::new(self));
        self.summaries.borrow_mut().push(fact.clone());
        fact
    }
}
