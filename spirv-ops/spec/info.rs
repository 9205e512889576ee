//! The rows that describe ops, their operands and extended sets.

use super::{
    Capability, KindId, Version, lookup, tables,
    vocabulary::{Role, Section, TRAITS, Trait},
};

/// What the grammar says a module needs to use an op or an enumerant.
#[derive(Debug)]
pub struct Needs {
    pub(crate) version: Option<Version>,
    pub(crate) last_version: Option<Version>,
    pub(crate) capabilities: &'static [Capability],
    pub(crate) extensions: &'static [&'static str],
    /// The capabilities and extensions that a grammar update added as alternatives, by name.
    pub(crate) fallbacks: &'static [&'static str],
}

impl Needs {
    /// The first core version that has it, if one does.
    pub fn version(&self) -> Option<Version> {
        self.version
    }

    /// The last core version that has it, if it was removed.
    pub fn last_version(&self) -> Option<Version> {
        self.last_version
    }

    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub fn capabilities(&self) -> &'static [Capability] {
        self.capabilities
    }

    /// Any one of these provides it where the version does not.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// Whether deduction should pick the extension only if nothing else will do.
    pub fn is_fallback_extension(&self, name: &str) -> bool {
        self.fallbacks.contains(&name)
    }

    /// Whether deduction should pick the capability only if nothing else will do.
    pub fn is_fallback_capability(&self, capability: Capability) -> bool {
        let is_named = |name: &&str| Capability::from_name(name) == Some(capability);
        self.fallbacks.iter().any(is_named)
    }
}

/// What an operand's words hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandKind {
    /// The type of the result.
    ResultType,
    /// The id that the op defines.
    Result,
    /// An id defined elsewhere.
    Id(Role),
    /// A 32-bit unsigned integer.
    Integer,
    /// A 32-bit float.
    Float,
    /// Text ending in a NUL.
    String,
    /// A number as wide as the result type.
    Number,
    /// A number as wide as the selector of the switch.
    Case,
    /// The number of an instruction in an extended set.
    ExtInstruction,
    /// The opcode nested in `OpSpecConstantOp`.
    SpecOpcode,
    /// An enumerant or mask bits. Their parameters are operands of their own.
    Enum(KindId),
    /// Words that the grammar does not describe.
    Opaque,
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Count {
    /// Once.
    One,
    /// Once, or not at all.
    Optional,
    /// Any number of times.
    Any,
}

/// An op's operand or an enumerant's parameter.
#[derive(Clone, Copy, Debug)]
pub struct OperandInfo {
    pub(crate) name: &'static str,
    pub(crate) kind: OperandKind,
    pub(crate) second: Option<OperandKind>,
    pub(crate) count: Count,
}

impl OperandInfo {
    /// Its name, which is that of its accessor.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it holds; of a pair, the first half.
    pub fn kind(&self) -> OperandKind {
        self.kind
    }

    /// The second half, if it is a pair.
    pub fn second(&self) -> Option<OperandKind> {
        self.second
    }

    /// How often it occurs.
    pub fn count(&self) -> Count {
        self.count
    }
}

/// What an op's result id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defines {
    Nothing,
    Value,
    Function,
    Type,
    Block,
    Id,
}

impl Defines {
    /// How many words the result type and the result take, which is also the result's place.
    #[inline]
    pub const fn words(self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Type | Self::Block | Self::Id => 1,
            Self::Value | Self::Function => 2,
        }
    }
}

/// A core or extended op of the grammar.
#[derive(Debug)]
pub struct OpInfo {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    /// 0 for the core, else the number of a [`SetInfo`].
    pub(crate) set: u16,
    pub(crate) opcode: u16,
    pub(crate) defines: Defines,
    pub(crate) section: Section,
    pub(crate) traits: u32,
    /// Whether every word after the result is an id.
    pub(crate) only_ids: bool,
    pub(crate) operands: &'static [OperandInfo],
    pub(crate) needs: &'static Needs,
}

impl OpInfo {
    /// Every core op, by opcode.
    pub fn core() -> &'static [Self] {
        tables::core_ops()
    }

    /// The core op with this name or alias, such as `OpIAdd`.
    pub fn named(name: &str) -> Option<&'static Self> {
        lookup::op(0, name)
    }

    /// Its name, as the grammar spells it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its other names.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// Its opcode, or its number in its extended set.
    pub fn number(&self) -> u32 {
        self.opcode.into()
    }

    /// Its extended set, unless it is a core op.
    pub fn set(&self) -> Option<&'static SetInfo> {
        SetInfo::numbered(self.set)
    }

    /// Whether it defines an id.
    pub fn has_result(&self) -> bool {
        self.defines != Defines::Nothing
    }

    /// Whether its result has a type.
    pub fn has_result_type(&self) -> bool {
        self.defines.words() == 2
    }

    /// Its operands after the result.
    pub fn operands(&self) -> &'static [OperandInfo] {
        self.operands
    }

    /// What a module needs to use it.
    pub fn needs(&self) -> &'static Needs {
        self.needs
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        core::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// The part of a module that it stands in.
    pub fn section(&self) -> Section {
        self.section
    }

    /// Its traits.
    pub fn traits(&self) -> impl Iterator<Item = Trait> {
        TRAITS.iter().copied().filter(|&it| self.is(it))
    }

    /// Whether it has the trait.
    #[inline]
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u32 != 0
    }

    /// The set and the opcode in one number, as generated views and builders name an op.
    #[inline]
    pub(crate) fn key(&self) -> u32 {
        u32::from(self.set) << 16 | u32::from(self.opcode)
    }

    pub(crate) fn keyed(key: u32) -> Option<&'static Self> {
        match SetInfo::numbered((key >> 16) as u16) {
            Some(set) => set.op(key & 0xffff),
            None => tables::core_op(key as u16),
        }
    }
}

/// An extended instruction set of the grammar.
#[derive(Debug)]
pub struct SetInfo {
    /// Counted from 1.
    pub(crate) number: u16,
    pub(crate) import: &'static str,
    /// What op definitions write before the dot.
    pub(crate) prefix: &'static str,
    /// If any version may follow `import`, the one that the grammar describes.
    pub(crate) version: Option<u32>,
    /// Whether it only carries debug information.
    pub(crate) debug: bool,
    pub(crate) ops: &'static [OpInfo],
}

impl SetInfo {
    /// Every extended set.
    pub fn all() -> &'static [Self] {
        tables::sets()
    }

    /// The set that `OpExtInstImport` means by this name.
    pub fn imported_as(name: &str) -> Option<&'static Self> {
        lookup::set(name)
    }

    /// The name that it is imported by, such as `GLSL.std.450`.
    pub fn name(&self) -> &'static str {
        self.import
    }

    /// What op definitions write before the dot, such as `GL`.
    pub fn prefix(&self) -> &'static str {
        self.prefix
    }

    /// Its ops, by number.
    pub fn ops(&self) -> &'static [OpInfo] {
        self.ops
    }

    /// The op with this number.
    pub fn op(&self, number: u32) -> Option<&'static OpInfo> {
        self.ops
            .binary_search_by_key(&number, OpInfo::number)
            .ok()
            .map(|at| &self.ops[at])
    }

    /// The op with this name or alias.
    pub fn named(&self, name: &str) -> Option<&'static OpInfo> {
        lookup::op(self.number, name)
    }

    pub(crate) fn numbered(number: u16) -> Option<&'static Self> {
        Self::all().get(usize::from(number).checked_sub(1)?)
    }
}

/// What the name in an `OpExtInstImport` tells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Import {
    pub set: Option<&'static SetInfo>,
    /// Its ops have no meaning, and operands that the grammar does not describe are ids.
    pub non_semantic: bool,
}

impl Import {
    pub fn named(name: &str) -> Self {
        Self {
            set: SetInfo::imported_as(name),
            non_semantic: name.starts_with("NonSemantic."),
        }
    }

    /// Whether its ops can be dropped without changing what the module computes.
    pub fn is_advisory(self) -> bool {
        self.non_semantic || self.set.is_some_and(|set| set.debug)
    }
}
