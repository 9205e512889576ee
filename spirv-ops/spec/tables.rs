//! The generated tables, and the short `const` constructors that their rows are written with.

use super::{
    Capability as C, Count, Defines as D, EnumKind, EnumerantInfo, KindId, KindInfo, Needs, OpInfo,
    OperandInfo, OperandKind as K, Role, Section as S, SetInfo, Trait as T, Version, kind,
    numbered::Table,
};
use core::num::NonZeroU16;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

pub(super) const NEWEST: Version = NEWEST_VERSION;

impl super::DecorationKind {
    /// Whether one target may have several of this kind, as of `UserSemantic`. A kind that the
    /// grammar does not know may.
    pub fn adds_up(self) -> bool {
        REPEATING_DECORATIONS.contains(&self.get()) || self.info().is_none()
    }
}

/// For each opcode, its place in `CORE_OPS`, counted from 1.
static PLACES: Places = {
    let mut rows = [(0, NonZeroU16::MIN); CORE_OPS.len()];
    let mut at = 0;
    while at < rows.len() {
        let place = NonZeroU16::MIN.saturating_add(at as u16);
        rows[at] = (CORE_OPS[at].opcode, place);
        at += 1;
    }
    Table::new(&rows)
};

#[inline]
pub(super) fn core_op(opcode: u16) -> Option<&'static OpInfo> {
    CORE_OPS.get(usize::from(PLACES.get(opcode)?.get() - 1))
}

pub(super) fn core_ops() -> &'static [OpInfo] {
    &CORE_OPS
}

pub(super) fn sets() -> &'static [SetInfo] {
    &SETS
}

#[inline]
pub(super) fn kinds() -> &'static [KindInfo] {
    &KINDS
}

type Operands = &'static [OperandInfo];

const VALUE: K = K::Id(Role::Value);
const TYPE: K = K::Id(Role::Type);
const BLOCK: K = K::Id(Role::Block);
const FUNCTION: K = K::Id(Role::Function);
const ANY: K = K::Id(Role::Any);
const SCOPE: K = K::Id(Role::Scope);
const SEMANTICS: K = K::Id(Role::Semantics);
const TARGET: K = K::Id(Role::Target);
const MEMBER_TARGET: K = K::Id(Role::MemberTarget);

const fn of<Marker: EnumKind>() -> K {
    K::Enum(KindId(Marker::INDEX))
}

pub(super) const fn one(name: &'static str, kind: K) -> OperandInfo {
    OperandInfo {
        name,
        kind,
        second: None,
        count: Count::One,
    }
}

const fn each<const N: usize>(kind: K, names: [&'static str; N]) -> [OperandInfo; N] {
    let mut operands = [one("", kind); N];
    let mut at = 0;
    while at < N {
        operands[at].name = names[at];
        at += 1;
    }
    operands
}

const fn optional(name: &'static str, kind: K) -> OperandInfo {
    OperandInfo {
        count: Count::Optional,
        ..one(name, kind)
    }
}

pub(super) const fn many(name: &'static str, kind: K) -> OperandInfo {
    OperandInfo {
        count: Count::Any,
        ..one(name, kind)
    }
}

impl OperandInfo {
    const fn then(self, second: K) -> Self {
        Self {
            second: Some(second),
            ..self
        }
    }
}

const fn v(major: u8, minor: u8) -> Version {
    Version::new(major, minor)
}

const RESERVED: Needs = Needs {
    version: None,
    last_version: None,
    capabilities: &[],
    extensions: &[],
    fallbacks: &[],
};

const fn since(version: Version) -> Needs {
    Needs {
        version: Some(version),
        ..RESERVED
    }
}

impl Needs {
    const fn until(self, last: Version) -> Self {
        Self {
            last_version: Some(last),
            ..self
        }
    }

    const fn with(self, capabilities: &'static [C]) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    const fn via(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    #[allow(dead_code, reason = "only a grammar update brings fallbacks")]
    const fn ranking_last(self, fallbacks: &'static [&'static str]) -> Self {
        Self { fallbacks, ..self }
    }
}

const fn op(
    name: &'static str,
    opcode: u16,
    defines: D,
    operands: Operands,
    needs: &'static Needs,
) -> OpInfo {
    let mut only_ids = true;
    let mut at = 0;
    while at < operands.len() {
        only_ids &= matches!(operands[at].kind, K::Id(_)) && operands[at].second.is_none();
        at += 1;
    }
    OpInfo {
        name,
        aliases: &[],
        set: 0,
        opcode,
        defines,
        section: S::Function,
        traits: 0,
        only_ids,
        operands,
        needs,
    }
}

const fn ext(
    name: &'static str,
    set: u16,
    opcode: u16,
    operands: Operands,
    needs: &'static Needs,
) -> OpInfo {
    OpInfo {
        set,
        ..op(name, opcode, D::Value, operands, needs)
    }
}

impl OpInfo {
    const fn has(mut self, section: S, traits: &[T]) -> Self {
        let mut at = 0;
        while at < traits.len() {
            self.traits |= 1 << traits[at] as u16;
            at += 1;
        }
        Self { section, ..self }
    }

    const fn aka(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

const fn item(
    name: &'static str,
    value: u32,
    parameters: Operands,
    needs: &'static Needs,
) -> EnumerantInfo {
    EnumerantInfo {
        name,
        aliases: &[],
        value,
        parameters,
        needs,
    }
}

impl EnumerantInfo {
    const fn aka(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

const fn values(name: &'static str, set: u16, enumerants: &'static [EnumerantInfo]) -> KindInfo {
    indexed(name, set, false, enumerants)
}

const fn mask(name: &'static str, set: u16, enumerants: &'static [EnumerantInfo]) -> KindInfo {
    indexed(name, set, true, enumerants)
}

const fn indexed(
    name: &'static str,
    set: u16,
    is_mask: bool,
    enumerants: &'static [EnumerantInfo],
) -> KindInfo {
    let small = [u8::MAX; 64];
    let mut kind = KindInfo {
        name,
        set,
        is_mask,
        has_parameters: false,
        enumerants,
        small,
        known: 0,
        plain: 0,
        without_ids: 0,
    };
    let mut at = 0;
    while at < enumerants.len() {
        let value = enumerants[at].value;
        let is_plain = enumerants[at].parameters.is_empty();
        kind.has_parameters |= !is_plain;
        let slot = if is_mask {
            value.trailing_zeros()
        } else {
            value
        };
        if slot < 64 && (!is_mask || value.is_power_of_two()) {
            kind.small[slot as usize] = at as u8;
            kind.known |= 1 << slot;
            kind.plain |= (is_plain as u64) << slot;
            kind.without_ids |= (are_literals(enumerants[at].parameters) as u64) << slot;
        }
        at += 1;
    }
    kind
}

/// Whether the operands are all numbers, text or the like, and so hold no id.
#[inline]
pub(super) const fn are_literals(mut operands: Operands) -> bool {
    while let [first, others @ ..] = operands {
        let is_literal = matches!(first.kind, K::Integer | K::Float | K::String | K::Number);
        if !is_literal || first.second.is_some() {
            return false;
        }
        operands = others;
    }
    true
}
