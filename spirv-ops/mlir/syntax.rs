//! The syntax declared in `grammar/ops/dialect`, which drives the parser and the printer.

use crate::spec::{OpInfo, Opcode, SetInfo};

include!(concat!(env!("OUT_DIR"), "/dialect.rs"));

/// An op that MLIR has.
pub(super) struct Syntax {
    pub mnemonic: &'static str,
    /// The instruction that it mirrors, if any.
    pub code: Option<Code>,
    pub family: &'static Family,
    /// Whether `spirv.SpecConstantOperation` may wrap it.
    pub wrappable: bool,
}

/// An instruction: the number of its set, or 0 for the core, above its number there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Code(u32);

pub(super) struct Family {
    pub pieces: &'static [Piece],
    /// How the types that the text leaves out follow from the others, in order.
    pub rules: &'static [Rule],
    /// One for each of the instruction's leading operands.
    pub bindings: &'static [Binding],
}

/// One part of a custom form. `docs/definitions.md` describes each.
pub(super) enum Piece {
    Text(&'static str),
    Optional(&'static [Piece]),
    Operand(usize),
    Operands(usize),
    Type(Slot),
    Class(usize),
    Attr(&'static str, Style),
    Attrs,
    KeywordAttrs,
    ResultOrUnit,
    Successor,
    Region,
    Cases,
    Constant,
    Signature,
    Wrapped,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Any,
    Word,
    /// As `Word`, and left out when it is `None`.
    Control,
    Quoted,
    Angled,
    Symbol,
    Int,
    Ints,
    List,
    Implied,
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Operand(usize),
    /// This operand and all after it.
    Operands(usize),
    Result,
    Results,
    /// What the first operand points at.
    Pointee,
}

pub(super) struct Rule(pub Slot, pub Derive);

#[derive(Clone, Copy)]
pub(super) enum Derive {
    I1,
    I32,
    Same(Slot),
    Bool(Slot),
    Element(Slot),
    Indexed(Slot),
    Pointee(Slot),
    Pointer(Slot),
}

/// Where an instruction's operand goes in its op.
#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    pub name: &'static str,
    /// The attribute for an enumerant's one literal parameter, or nothing.
    pub parameter: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Form {
    /// As the grammar has it: an id is an SSA operand, anything else an attribute.
    #[default]
    Plain,
    /// An id written as a symbol or type attribute.
    Id,
    /// The id of a constant, written as an enumerant of this enumeration.
    Constant(&'static str),
    /// The storage class of the result type.
    Class,
}

/// MLIR's spelling of an enumeration, where it is not the grammar's.
pub(super) struct EnumSyntax {
    pub kind: &'static str,
    pub mnemonic: Option<&'static str>,
    pub names: &'static [(u32, &'static str)],
}

impl Code {
    pub fn of(info: &OpInfo) -> Self {
        Self(u32::from(info.set) << 16 | info.number())
    }

    pub fn info(self) -> Option<&'static OpInfo> {
        let opcode = self.0 as u16;
        match SetInfo::numbered((self.0 >> 16) as u16) {
            Some(set) => set.op(opcode.into()),
            None => Opcode::new(opcode).info(),
        }
    }

    /// The name that the text keeps for an op which the grammar has renamed.
    pub fn kept_name(self) -> Option<&'static str> {
        RENAMED
            .iter()
            .find(|(code, _)| *code == self)
            .map(|&(_, name)| name)
    }
}

impl EnumSyntax {
    pub fn of(kind: &str) -> Option<&'static Self> {
        ENUMS.iter().find(|syntax| syntax.kind == kind)
    }
}

impl Syntax {
    pub fn named(mnemonic: &str) -> Option<&'static Self> {
        OPS.binary_search_by(|op| op.mnemonic.cmp(mnemonic))
            .ok()
            .map(|at| &OPS[at])
    }

    /// Whether the custom form has a place for the attribute.
    pub fn shows(&self, name: &str) -> bool {
        fn within(pieces: &[Piece], name: &str) -> bool {
            pieces.iter().any(|piece| match piece {
                Piece::Optional(group) => within(group, name),
                _ => matches!(piece, Piece::Attr(own, _) if *own == name),
            })
        }
        within(self.family.pieces, name)
    }

    /// The op that MLIR has for an instruction.
    pub fn of(info: &OpInfo) -> Option<&'static Self> {
        row_of(Code::of(info)).map(|row| &OPS[row])
    }
}
