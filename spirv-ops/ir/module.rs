//! The module, and the ways to reach its ops.

use super::{
    Header, IdTable, Op, OpRef, OpView, Ops,
    index::Indexes,
    lineage::Lineage,
    store::{Definition, Link, Parts, instruction_at},
    transaction::Journal,
};
use crate::{
    Block, Function, Id, Limits, Type, Value,
    diagnostic::{Cause, Diagnostic, Error},
    spec::{Defines, GENERATOR, Import, MAGIC, OpInfo, Version, number::NumberType, walk::Context},
};
use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};
use core::fmt;

/// A SPIR-V module. It owns all that it holds; what is not edited comes out as it went in.
#[derive(Clone)]
pub struct Module {
    pub(super) words: Vec<u32>,
    pub(super) starts: Vec<u32>,
    /// Empty until the first edit.
    pub(super) links: Vec<Link>,
    pub(super) ids: IdTable<Definition>,
    /// The highest id that was seen or handed out.
    pub(super) highest_id: u32,
    pub(super) imports: BTreeMap<u32, Import>,
    /// The words of the header and of the ops that are not erased.
    pub(super) word_count: usize,
    pub(super) is_big_endian: bool,
    /// Whether some op had opaque words when it was read.
    pub(super) has_opaque: bool,
    pub(super) limits: Limits,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) indexes: Indexes,
    pub(super) journal: Journal,
    pub(super) lineage: Lineage,
    pub(super) name: Option<String>,
}

impl Module {
    /// A module with no ops.
    pub fn new(version: Version) -> Self {
        let mut ids = IdTable::default();
        ids[Id(0)] = Definition::RESERVED;
        Self::from_parts(Parts {
            words: vec![MAGIC, version.word(), GENERATOR, 1, 0],
            starts: vec![0],
            ids,
            imports: BTreeMap::new(),
            is_big_endian: false,
            has_opaque: false,
            limits: Limits::default(),
            warnings: Vec::new(),
        })
    }

    /// The header.
    pub fn header(&self) -> Header {
        Header::read(&self.words, self.is_big_endian)
    }

    /// How many words its binary has, with those of the header.
    pub fn word_count(&self) -> usize {
        self.word_count
    }

    /// Sets the version in the header, and changes nothing else.
    pub fn set_version(&mut self, version: Version) {
        self.words[Header::VERSION] = version.word();
    }

    /// The module's own name. Dialect text carries it; a binary does not.
    pub fn module_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Gives the module a name, or takes it away.
    pub fn set_module_name(&mut self, name: Option<&str>) {
        self.name = name.map(String::from);
    }

    /// The limits that it was read with, which edits and printers also keep to.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Changes the limits.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// The first 100 warnings from reading that no handler took.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Every op, in order.
    #[inline]
    pub fn ops(&self) -> Ops<'_> {
        self.ops_from(self.after(0))
    }

    /// The last op, unless there is none.
    pub fn last_op(&self) -> Option<OpRef<'_>> {
        self.ops_from(self.before(0)).next()
    }

    /// Every op of one kind, in order: `module.ops_of::<op::Load>()`.
    pub fn ops_of<'m, V: OpView<'m>>(&'m self) -> impl Iterator<Item = V> + Clone {
        self.ops().filter_map(V::cast)
    }

    /// The op behind a handle, or the op that defines an id.
    ///
    /// # Errors
    ///
    /// If the op was erased, or nothing defines the id.
    pub fn op(&self, what: impl Locate) -> Result<OpRef<'_>, Error> {
        what.locate(self).map_err(Error::from)
    }

    /// The typed view of an op: `module.view::<op::Load>(handle)`.
    ///
    /// # Errors
    ///
    /// As [`Module::op`], and if it is another op.
    pub fn view<'m, V: OpView<'m>>(&'m self, what: impl Locate) -> Result<V, Error> {
        let op = self.op(what)?;
        op.cast().ok_or_else(|| {
            let wanted = OpInfo::keyed(V::KEY).map_or("another op", OpInfo::name);
            op.error(super::invalid(format_args!("expected {wanted}")))
        })
    }

    /// The id as a value, if it is one.
    pub fn value(&self, id: Id) -> Option<Value> {
        self.defines(id.0, Defines::Value).then_some(Value(id.0))
    }

    /// The id as a type, if it is one.
    pub fn ty(&self, id: Id) -> Option<Type> {
        self.defines(id.0, Defines::Type).then_some(Type(id.0))
    }

    /// The type of a value, unless the value was erased or an unknown op defines it.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        self.type_id_of(value.0).map(Type)
    }

    pub(crate) fn defines(&self, id: u32, what: Defines) -> bool {
        self.def(id)
            .and_then(|op| op.info())
            .is_some_and(|info| info.defines == what)
    }

    /// The op that defines an id.
    #[inline]
    pub(crate) fn def(&self, id: u32) -> Option<OpRef<'_>> {
        Some(self.op_at(self.ids[Id(id)].op()?))
    }

    /// The op with an index that is known to be live.
    #[inline]
    pub(crate) fn op_at(&self, index: u32) -> OpRef<'_> {
        OpRef {
            module: self,
            index,
            words: instruction_at(&self.words, self.starts[index as usize]),
        }
    }

    /// The op with an index, unless it was erased.
    #[inline]
    pub(crate) fn live_op(&self, index: u32) -> Option<OpRef<'_>> {
        self.is_live(index).then(|| self.op_at(index))
    }

    /// The op with this index and all after it.
    #[inline]
    pub(crate) fn ops_from(&self, index: u32) -> Ops<'_> {
        Ops {
            module: self,
            next: index,
        }
    }

    /// The ids that import extended sets.
    #[cfg(feature = "verify")]
    pub(crate) fn import_ids(&self) -> impl Iterator<Item = u32> {
        self.imports.keys().copied()
    }

    /// The first op with words that the grammar does not describe, and that may so hide ids.
    pub(crate) fn first_opaque(&self) -> Option<OpRef<'_>> {
        self.has_opaque
            .then(|| self.ops().find(OpRef::is_opaque))
            .flatten()
    }

    /// Refuses a module in which not every id can be found. `action` starts the message, as in
    /// "renumbering ids".
    ///
    /// # Errors
    ///
    /// Names the first op with words that the grammar does not describe.
    pub fn refuse_opaque(&self, action: &'static str) -> Result<(), Error> {
        self.first_opaque()
            .map_or(Ok(()), |op| Err(op.error(Cause::Opaque { action })))
    }

    /// Whether some op had opaque words when the module was read.
    pub(crate) fn may_be_opaque(&self) -> bool {
        self.has_opaque
    }
}

impl Context for Module {
    #[inline]
    fn number_type(&self, type_id: u32) -> Option<NumberType> {
        NumberType::declared_by(self.def(type_id)?.words)
    }

    #[inline]
    fn type_id_of(&self, value_id: u32) -> Option<u32> {
        self.def(value_id)?.result_type().map(|ty| ty.0)
    }

    fn import(&self, id: u32) -> Option<Import> {
        self.imports.get(&id).copied()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("header", &self.header())
            .field("ops", &self.ops())
            .finish_non_exhaustive()
    }
}

/// What names an op: its [`Op`] handle, or the id that it defines.
pub trait Locate: Copy + sealed::Locate {}

mod sealed {
    pub trait Locate {
        fn locate(self, module: &super::Module) -> Result<super::OpRef<'_>, super::Cause>;
    }
}

impl Locate for Op {}

impl sealed::Locate for Op {
    #[inline]
    fn locate(self, module: &Module) -> Result<OpRef<'_>, Cause> {
        match module.live_op(self.0) {
            Some(op) if op.handle() == self => Ok(op),
            _ => Err(Cause::Erased),
        }
    }
}

macro_rules! locate_by_id {
    ($($handle:ident $role:literal)*) => {$(
        impl Locate for $handle {}

        impl sealed::Locate for $handle {
            #[inline]
            fn locate(self, module: &Module) -> Result<OpRef<'_>, Cause> {
                match module.def(self.0) {
                    Some(op) => Ok(op),
                    None => Err(Cause::UndefinedId { id: self.0, role: $role }),
                }
            }
        }
    )*};
}

locate_by_id!(Id "result" Type "type" Value "value" Block "block" Function "function");
