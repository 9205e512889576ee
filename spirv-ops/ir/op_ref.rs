//! One op of any kind: its handle, its borrowed form and its operands.

use super::{Module, OpView, lineage::Maker};
use crate::{
    Id, Type,
    diagnostic::{Cause, Error},
    spec::{
        Import, OpInfo, Opcode, OperandKind, Role, Section, Trait,
        walk::{self, Context, Walker},
        words::string_bytes,
    },
};
use alloc::borrow::Cow;
use core::fmt;

/// A handle to an op. It outlives edits, and once its op is erased it is an error, never another
/// op.
///
/// It belongs to its module and to the clones made of that afterwards, and is an error in any
/// other. Handles order as their ops were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub(crate) u32, pub(super) Maker);

#[cfg(feature = "serde")]
impl Op {
    /// A handle that is an error in every module.
    pub(crate) fn dangling() -> Self {
        Self(u32::MAX, Maker::fresh())
    }
}

/// An op in a module. [`OpRef::cast`] gives its typed view.
#[derive(Clone, Copy)]
pub struct OpRef<'m> {
    pub(super) module: &'m Module,
    pub(super) index: u32,
    pub(super) words: &'m [u32],
}

impl<'m> OpRef<'m> {
    /// The handle to edit it by.
    #[inline]
    pub fn handle(&self) -> Op {
        Op(self.index, self.module.lineage.maker_of(self.index))
    }

    /// The module that it is in.
    #[inline]
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// Its opcode. That of every extended op is `ExtInst` or `ExtInstWithForwardRefsKHR`.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        Opcode::of(self.words[0])
    }

    /// What the grammar says of its opcode.
    #[inline]
    pub fn info(&self) -> Option<&'static OpInfo> {
        self.opcode().info()
    }

    /// What the grammar says of it, if it is a known op of an extended set.
    pub fn extended_info(&self) -> Option<&'static OpInfo> {
        self.import()?.set?.op(self.words[4])
    }

    /// The id that it defines.
    #[inline]
    pub fn result(&self) -> Option<Id> {
        Some(self.info()?.defines.words())
            .filter(|&at| at != 0)
            .map(|at| Id(self.words[at]))
    }

    /// The type of its result.
    #[inline]
    pub fn result_type(&self) -> Option<Type> {
        self.info()?.has_result_type().then(|| Type(self.words[1]))
    }

    /// Its typed view, if it is that op: `op.cast::<op::Load>()`.
    #[inline]
    pub fn cast<V: OpView<'m>>(self) -> Option<V> {
        V::cast(self)
    }

    /// Its operands after the result, for code that treats all ops alike.
    pub fn operands(&self) -> impl Iterator<Item = Operand<'m>> + use<'m> {
        let words = self.words;
        let operands = self
            .slots()
            .filter(|slot| !matches!(slot.kind, OperandKind::ResultType | OperandKind::Result));
        operands.map(move |slot| Operand {
            name: slot.name,
            kind: slot.kind,
            words: &words[slot.at..][..slot.len],
        })
    }

    /// All its words, starting with the one that holds the length and the opcode.
    #[inline]
    pub fn words(&self) -> &'m [u32] {
        self.words
    }

    /// The words of its operands after the result.
    #[inline]
    pub(crate) fn operand_words(&self) -> &'m [u32] {
        &self.words[1 + self.info().map_or(0, |info| info.defines.words())..]
    }

    /// Whether it ends a block.
    pub fn is_terminator(&self) -> bool {
        self.is(Trait::Terminator)
    }

    /// Whether it has words that the grammar does not describe.
    pub fn is_opaque(&self) -> bool {
        self.info().is_none() || self.slots().any(|slot| slot.kind == OperandKind::Opaque)
    }

    /// The op after it in the module.
    pub fn next(&self) -> Option<Self> {
        self.module.ops_from(self.module.after(self.index)).next()
    }

    /// The op before it in the module.
    pub fn previous(&self) -> Option<Self> {
        self.module.ops_from(self.module.before(self.index)).next()
    }

    /// Its place in the arena, below [`Module::op_capacity`]. After edits it says nothing of order.
    #[inline]
    pub(crate) fn index(&self) -> u32 {
        self.index
    }

    /// Whether its opcode has the trait.
    #[inline]
    pub fn is(&self, wanted: Trait) -> bool {
        self.opcode().is(wanted)
    }

    /// The section that its opcode belongs in, if the grammar knows it.
    pub fn section(&self) -> Option<Section> {
        self.info().map(|info| info.section)
    }

    /// The op as it would be with other words.
    pub(crate) fn with_words<'w>(self, words: &'w [u32]) -> OpRef<'w>
    where
        'm: 'w,
    {
        OpRef { words, ..self }
    }

    /// The set that an extended op is from.
    #[inline]
    pub(crate) fn import(&self) -> Option<Import> {
        self.opcode()
            .is_ext_inst()
            .then(|| self.module.import(self.words[3]))
            .flatten()
    }

    /// Every operand with its place, the result type and the result among them.
    #[inline]
    pub(crate) fn slots(&self) -> Walker<'m, Module> {
        Walker::new(self.words, self.module)
    }

    /// Visits the place and the role of each id that the op refers to, its result type first.
    #[inline]
    pub(crate) fn for_each_id(&self, visit: impl FnMut(usize, Role)) {
        walk::for_each_id(self.words, self.module, visit);
    }

    /// Visits each id that it uses, its result type first. What a name or a decoration describes is
    /// no use.
    #[inline]
    pub fn for_each_use(&self, mut visit: impl FnMut(Id)) {
        self.for_each_id(|at, role| {
            if !role.is_target() {
                visit(Id(self.words[at]));
            }
        });
    }

    /// Visits each id that a name or a decoration describes.
    #[inline]
    pub fn for_each_target(&self, mut visit: impl FnMut(Id)) {
        self.for_each_id(|at, role| {
            if role.is_target() {
                visit(Id(self.words[at]));
            }
        });
    }

    /// An error about this op.
    pub(crate) fn error(&self, cause: Cause) -> Error {
        Error::from(cause)
            .in_op(self.opcode().name())
            .about(self.index)
    }
}

impl fmt::Debug for OpRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One operand of an op, from [`OpRef::operands`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand<'m> {
    name: &'static str,
    kind: OperandKind,
    words: &'m [u32],
}

impl<'m> Operand<'m> {
    /// Its name in the grammar.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it holds.
    pub fn kind(&self) -> OperandKind {
        self.kind
    }

    /// Its words.
    pub fn words(&self) -> &'m [u32] {
        self.words
    }

    /// The bytes of the string, if it is one. They need not be UTF-8.
    pub fn bytes(&self) -> Option<Cow<'m, [u8]>> {
        (self.kind == OperandKind::String).then(|| string_bytes(self.words))
    }

    /// The id, if it is one.
    pub fn id(&self) -> Option<Id> {
        matches!(self.kind, OperandKind::Id(_)).then(|| Id(self.words[0]))
    }
}

/// The iterator of [`Module::ops`].
#[derive(Clone)]
pub struct Ops<'m> {
    pub(super) module: &'m Module,
    /// 0 at the end.
    pub(super) next: u32,
}

impl<'m> Iterator for Ops<'m> {
    type Item = OpRef<'m>;

    #[inline]
    fn next(&mut self) -> Option<OpRef<'m>> {
        let index = Some(self.next).filter(|&index| index != 0)?;
        self.next = self.module.after(index);
        Some(self.module.op_at(index))
    }
}

impl core::iter::FusedIterator for Ops<'_> {}

impl fmt::Debug for Ops<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
