//! The one model that every tool asks.

use super::{
    Calls, Constants, Decorations, EntryPoints, Holds, Integer, Ty, Types, Variable, Vce,
    pointers::Pointers, reach::Reaches,
};
use crate::{
    Id, Module, OpRef, Type, Value, op,
    spec::{AddressingModel, Capability, DecorationKind, MemoryModel},
};
use core::cell::OnceCell;

/// What a module means. Each part is worked out when it is first asked for, and then kept.
///
/// It borrows the module, so a pass collects what it needs and then edits. The module need not be
/// valid: what makes no sense gives `None` or an empty answer.
///
/// ```
/// use spirv_ops::{analysis::Analyses, op};
///
/// let module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
/// let facts = Analyses::new(&module);
/// for load in module.ops_of::<op::Load>() {
///     let pointer = facts.pointer(load.pointer());
///     println!("{} from {:?}", facts.ty(load.result_type()), module.name(pointer.root()));
///     assert!(!pointer.is_volatile());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Analyses<'m> {
    /// The module that it is about.
    pub module: &'m Module,
    vce: OnceCell<Vce>,
    models: OnceCell<Option<(AddressingModel, MemoryModel)>>,
    types: OnceCell<Types<'m>>,
    constants: OnceCell<Constants<'m>>,
    entry_points: OnceCell<EntryPoints<'m>>,
    calls: OnceCell<Calls>,
    pub(super) reaches: Reaches,
    pub(super) pointers: Pointers,
}

impl<'m> Analyses<'m> {
    /// It costs nothing to make.
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            vce: OnceCell::new(),
            models: OnceCell::new(),
            types: OnceCell::new(),
            constants: OnceCell::new(),
            entry_points: OnceCell::new(),
            calls: OnceCell::new(),
            reaches: Reaches::default(),
            pointers: Pointers::default(),
        }
    }

    /// The version, capabilities and extensions that the module declares.
    pub fn vce(&self) -> &Vce {
        self.vce.get_or_init(|| self.module.vce())
    }

    /// What `OpMemoryModel` says.
    #[inline]
    pub fn models(&self) -> Option<(AddressingModel, MemoryModel)> {
        *self.models.get_or_init(|| {
            let models: op::MemoryModel = self.module.globals().find_map(OpRef::cast)?;
            Some((models.addressing_model(), models.memory_model()))
        })
    }

    /// `Logical` if the module does not say.
    #[inline]
    pub fn addressing(&self) -> AddressingModel {
        self.models().map_or(AddressingModel::Logical, |it| it.0)
    }

    /// `Simple` if the module does not say.
    pub fn memory_model(&self) -> MemoryModel {
        self.models().map_or(MemoryModel::Simple, |it| it.1)
    }

    /// Whether pointers are abstract, buffer addresses aside.
    #[inline]
    pub fn has_logical_pointers(&self) -> bool {
        matches!(
            self.addressing(),
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
        )
    }

    /// Every type, and what each holds.
    #[inline]
    pub fn types(&self) -> &Types<'m> {
        self.types.get_or_init(|| Types::new(self.module))
    }

    /// The decorations of ids and members.
    #[inline]
    pub fn decorations(&self) -> Decorations<'m> {
        Decorations::new(self.module)
    }

    /// The values of the constants, with the defaults of those that can be specialized.
    pub fn constants(&self) -> &Constants<'m> {
        self.constants
            .get_or_init(|| Constants::with_defaults(self.module))
    }

    /// The entry points and their modes.
    #[inline]
    pub fn entry_points(&self) -> &EntryPoints<'m> {
        self.entry_points
            .get_or_init(|| EntryPoints::new(self.module))
    }

    /// The call graph.
    pub fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| Calls::new(self.module))
    }

    /// The op that defines an id.
    #[inline]
    pub fn def(&self, id: impl Into<Id>) -> Option<OpRef<'m>> {
        self.module.def(id.into().0)
    }

    /// The variable that an id is.
    pub fn variable(&self, id: impl Into<Id>) -> Option<Variable<'m>> {
        Variable::of(self.def(id)?)
    }

    /// What a type is.
    #[inline]
    pub fn ty(&self, id: Type) -> Ty<'m> {
        self.types().get(id)
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Ty<'m> {
        self.types().of(value)
    }

    /// What a typed pointer points at.
    #[inline]
    pub fn pointee_of(&self, pointer: Value) -> Option<Ty<'m>> {
        let ty = self.type_of(pointer);
        Some(self.ty(ty.inner_id().filter(|_| ty.is_pointer())?))
    }

    /// Whether a value of the type contains any of these.
    #[inline]
    pub fn holds(&self, ty: Ty, any: Holds) -> bool {
        self.types().holds(ty.id()).intersects(any)
    }

    /// The 8- and 16-bit numbers that the module has no capability to compute with. It may only
    /// load, store and convert them.
    pub fn storage_only_numbers(&self) -> Holds {
        let numbers = [
            (Holds::INT8, Capability::Int8),
            (Holds::INT16, Capability::Int16),
            (Holds::HALF, Capability::Float16),
        ];
        let lacking = numbers
            .into_iter()
            .filter(|&(_, it)| !self.vce().enables(it));
        lacking.map(|(number, _)| number).collect()
    }

    /// Whether it is a struct with `Block` or `BufferBlock`.
    pub fn is_block(&self, ty: Ty) -> bool {
        let has = |kind| self.decorations().has(ty.id(), kind);
        ty.is_struct() && (has(DecorationKind::Block) || has(DecorationKind::BufferBlock))
    }

    /// Whether it is an array of such structs.
    pub fn is_block_array(&self, ty: Ty) -> bool {
        ty.is_any_array() && ty.element().is_some_and(|it| self.is_block(it))
    }

    /// The bits of an integer constant that cannot be specialized.
    #[inline]
    pub fn integer(&self, id: impl Into<Id>) -> Option<u64> {
        Integer::of(self.module, Value(id.into().0))?.unsigned()
    }
}
