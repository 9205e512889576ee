//! How instructions and their operands are named as ops and attributes, in both directions.

use alloc::format;
use alloc::string::String;

use super::enums::Enumeration;
use super::syntax::{Binding, Code, Form, Syntax};
use crate::spec::{DecorationKind, OpInfo, Opcode, OperandKind, Role, Section, SetInfo, Trait};

/// The extended sets whose instructions are ops of their own, such as `spirv.GL.Sqrt`.
const SPELLED_SETS: [&str; 2] = ["GL", "CL"];

fn spelled_set(prefix: &str) -> Option<&'static SetInfo> {
    SetInfo::all()
        .iter()
        .find(|set| set.prefix == prefix)
        .filter(|_| SPELLED_SETS.contains(&prefix))
}

/// Whether an extended instruction is an op of its own. Others go through `spirv.ExtInst`.
pub(super) fn is_spelled(info: &OpInfo) -> bool {
    let is_in_set = info
        .set()
        .is_some_and(|set| SPELLED_SETS.contains(&set.prefix));
    is_in_set || Syntax::of(info).is_some()
}

/// The instruction that `spirv.mnemonic` stands for.
pub(super) fn named(mnemonic: &str) -> Option<&'static OpInfo> {
    if let Some(code) = Syntax::named(mnemonic).and_then(|syntax| syntax.code) {
        return code.info();
    }
    match mnemonic.split_once('.') {
        Some((prefix, name)) => spelled_set(prefix)?.named(name),
        None => OpInfo::named(&format!("Op{mnemonic}")),
    }
}

/// An instruction's name in the text: a core one goes without its `Op`.
pub(super) fn short_name(info: &OpInfo) -> &'static str {
    let name = Code::of(info).kept_name().unwrap_or(info.name());
    name.strip_prefix("Op")
        .filter(|_| info.set().is_none())
        .unwrap_or(name)
}

/// Whether a function may hold the instruction. The validator lets pipe storage and every
/// continuation stand there too.
pub(super) fn fits_in_function(info: &OpInfo) -> bool {
    info.section >= Section::Function
        || info.is(Trait::Local)
        || info.is(Trait::Continued)
        || Opcode::new(info.opcode) == Opcode::ConstantPipeStorage
}

/// Whether each of an instruction's operands is an SSA value, as with most.
#[inline]
pub(super) fn takes_only_values(syntax: Option<&Syntax>, info: &OpInfo) -> bool {
    let is_value = |kind| match kind {
        OperandKind::Id(role) => !matches!(role, Role::Block | Role::Scope | Role::Semantics),
        _ => false,
    };
    info.only_ids
        && syntax.is_none_or(|syntax| syntax.family.bindings.is_empty())
        && info.operands().iter().all(|it| is_value(it.kind()))
}

/// The attributes that stand for one of an instruction's operands.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub name: &'static str,
    syntax: Option<&'static Syntax>,
    binding: Binding,
}

impl Operand {
    /// `index` and `name` are the grammar's.
    pub fn new(syntax: Option<&'static Syntax>, index: usize, name: &'static str) -> Self {
        let binding = syntax.and_then(|syntax| syntax.family.bindings.get(index));
        let binding = binding.copied().unwrap_or_default();
        let name = if binding.name.is_empty() {
            name
        } else {
            binding.name
        };
        Self {
            name,
            syntax,
            binding,
        }
    }

    /// Whether MLIR has the attribute too.
    pub fn is_declared(self) -> bool {
        !self.binding.name.is_empty() || self.syntax.is_some_and(|it| it.shows(self.name))
    }

    /// Whether an id in this place is a value and never an attribute.
    pub fn is_value(self, role: Role) -> bool {
        let is_plain = matches!(self.binding.form, Form::Plain | Form::Class);
        is_plain && !matches!(role, Role::Scope | Role::Semantics)
    }

    pub fn form(self) -> Form {
        self.binding.form
    }

    /// MLIR's attribute for the enumerant's one literal parameter.
    pub fn parameter(self) -> Option<&'static str> {
        Some(self.binding.parameter).filter(|name| !name.is_empty())
    }

    /// The attribute that lists the enumerant's literal parameters.
    pub fn parameters(self) -> String {
        format!("{}_parameters", self.name)
    }

    /// The enumeration in which a constant id in this place is written.
    pub fn constant_kind(self, role: Role) -> Option<Enumeration> {
        match (self.binding.form, role) {
            (Form::Constant(kind), _) => Some(Enumeration::named(kind)),
            (_, Role::Scope) => Some(Enumeration::named("Scope")),
            (_, Role::Semantics) => Some(Enumeration::named("MemorySemantics")),
            _ => None,
        }
    }
}

/// Each instruction that decorates an id, with its counterpart for members.
pub(super) const DECORATORS: [(Opcode, Opcode); 3] = [
    (Opcode::Decorate, Opcode::MemberDecorate),
    (Opcode::DecorateId, Opcode::MemberDecorateIdEXT),
    (Opcode::DecorateString, Opcode::MemberDecorateString),
];

/// The instruction for ids that corresponds to one for members, or else the instruction itself.
pub(super) fn plain_decorator(opcode: Opcode) -> Opcode {
    DECORATORS
        .iter()
        .find(|&&(_, member)| member == opcode)
        .map_or(opcode, |&(plain, _)| plain)
}

/// The one of [`DECORATORS`] that a decoration's parameters call for.
pub(super) fn decorator(kind: DecorationKind) -> (Opcode, Opcode) {
    let mut kinds = kind
        .info()
        .map_or(&[][..], |info| info.parameters())
        .iter()
        .map(|it| it.kind());
    if kinds.clone().any(|kind| matches!(kind, OperandKind::Id(_))) {
        DECORATORS[1]
    } else if kinds.len() > 0 && kinds.all(|kind| kind == OperandKind::String) {
        DECORATORS[2]
    } else {
        DECORATORS[0]
    }
}

/// The keys of a decoration that MLIR writes as `#spirv.name<key = value, key = value>`.
pub(super) fn decoration_keys(kind: DecorationKind) -> Option<[&'static str; 2]> {
    match kind {
        DecorationKind::LinkageAttributes => Some(["linkage_name", "linkage_type"]),
        DecorationKind::CacheControlLoadINTEL => Some(["cache_level", "load_cache_control"]),
        DecorationKind::CacheControlStoreINTEL => Some(["cache_level", "store_cache_control"]),
        _ => None,
    }
}

/// Whether a name has the shape of those made up for ids without one, such as `spirv_var_3`.
pub(super) fn is_made_up(name: &[u8]) -> bool {
    let stem = name
        .iter()
        .rposition(|byte| !byte.is_ascii_digit())
        .map_or(&[][..], |last| &name[..=last]);
    let kinds: [&[u8]; 6] = [
        b"fn_",
        b"var_",
        b"spec_const_",
        b"struct_",
        b"graph_",
        b"id_",
    ];
    stem.len() < name.len()
        && stem
            .strip_prefix(b"spirv_")
            .is_some_and(|kind| kinds.contains(&kind))
}
