//! What an op says besides its values and blocks. Only one op is held at a time.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::instruction;
use super::interned::{Attr, AttrId, Type, TypeId};
use super::interner::Interner;
use super::syntax::Syntax;
use crate::spec::OpInfo;

/// A place in a source file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SourceLine {
    /// A string.
    pub file: AttrId,
    pub line: u32,
    pub column: u32,
}

/// What `loc(…)` says.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Location {
    #[default]
    Unstated,
    Unknown,
    Known(SourceLine),
}

#[derive(Clone)]
pub(super) struct Attribute<'t> {
    pub name: Cow<'t, str>,
    pub value: AttrId,
    /// Printed between `<{` and `}>` in the generic form.
    pub inherent: bool,
    pub at: usize,
}

#[derive(Clone, Default)]
pub(super) struct Op<'t> {
    /// Without the `spirv.` prefix.
    pub name: &'t str,
    /// Present for the ops that MLIR has.
    pub syntax: Option<&'static Syntax>,
    /// The instruction that it stands for.
    pub info: Option<&'static OpInfo>,
    pub attrs: Vec<Attribute<'t>>,
    pub location: Location,
    /// Byte offset of the name in the text.
    pub at: usize,
}

impl<'t> Op<'t> {
    /// An op that stands for no single instruction, or whose instruction does not matter.
    pub fn new(name: &'t str) -> Self {
        Self {
            name,
            syntax: Syntax::named(name),
            ..Self::default()
        }
    }

    /// Makes this the bare op for an instruction. It is done in place, as it is for every op.
    #[inline]
    pub fn reset(&mut self, info: &'static OpInfo) {
        self.syntax = Syntax::of(info);
        self.name = match self.syntax {
            Some(syntax) => syntax.mnemonic,
            None => instruction::short_name(info),
        };
        self.info = Some(info);
        self.attrs.clear();
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute<'t>> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    pub fn attr(&self, name: &str) -> Option<AttrId> {
        self.attribute(name).map(|attr| attr.value)
    }

    pub fn add(&mut self, name: impl Into<Cow<'t, str>>, value: AttrId, inherent: bool) {
        self.attrs.push(Attribute {
            name: name.into(),
            value,
            inherent,
            at: self.at,
        });
    }

    /// Adds an attribute that MLIR declares for this op.
    pub fn set(&mut self, name: &'t str, value: AttrId) {
        self.add(name, value, true);
    }

    /// Adds a decoration or one of our own attributes.
    pub fn annotate(&mut self, name: impl Into<Cow<'t, str>>, value: AttrId) {
        self.add(name, value, false);
    }

    /// Gives a switch the values of its cases.
    pub fn set_literals(&mut self, interner: &mut Interner, literals: Vec<u64>, selector: TypeId) {
        if !literals.is_empty() {
            let ty = interner.ty(Type::Vector(literals.len() as u32, selector));
            self.set("literals", interner.attr(Attr::Dense(literals, ty)));
        }
    }

    /// The values of a switch's cases.
    pub fn literals<'i>(&self, interner: &'i Interner) -> &'i [u64] {
        match self.attr("literals").map(|it| &interner[it]) {
            Some(Attr::Dense(literals, _)) => literals,
            _ => &[],
        }
    }

    pub fn is_selection_or_loop(&self) -> bool {
        matches!(self.name, "mlir.selection" | "mlir.loop")
    }

    /// As in MLIR, the module and its functions may carry any attribute.
    pub fn takes_any_attribute(&self) -> bool {
        matches!(self.name, "module" | "func" | "ARM.Graph")
    }

    /// Whether the op is a constant or an undefined value.
    pub fn is_constant(&self) -> bool {
        matches!(
            self.name,
            "Constant" | "Undef" | "EXT.ConstantCompositeReplicate"
        )
    }

    /// MLIR looks for decorations only where it can write some, and passes over the rest.
    pub fn ignores_unknown_attributes(&self) -> bool {
        let has_no_result = self.info.is_some_and(|info| !info.has_result());
        self.takes_any_attribute()
            || self.is_constant()
            || self.name == "ARM.GraphEntryPoint"
            || self.syntax.is_some() && has_no_result
    }
}
