//! MLIR's generic operation tree: what text is parsed into and printed from.
//!
//! It knows nothing of single ops or of words, and lives only for one translation.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::syntax::Syntax;
use super::terms::{AttrId, Terms, TypeId};

/// An SSA value: an index into [`Tables::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(pub usize);

/// A block's identity, below [`Tables::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BlockId(pub usize);

/// What the handles in a tree point into.
#[derive(Default)]
pub(super) struct Tables {
    pub terms: Terms,
    /// The type of each value.
    pub values: Vec<TypeId>,
    pub blocks: usize,
}

impl Tables {
    pub fn new_value(&mut self, ty: TypeId) -> Value {
        self.values.push(ty);
        Value(self.values.len() - 1)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks += 1;
        BlockId(self.blocks - 1)
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.values[value.0]
    }
}

/// A `spirv.module` op with its tables.
pub(super) struct Document {
    pub tables: Tables,
    pub module: Op,
}

#[derive(Default)]
pub(super) struct Op {
    /// Without the `spirv.` prefix.
    pub name: Cow<'static, str>,
    /// Present for the ops that MLIR has.
    pub syntax: Option<&'static Syntax>,
    pub results: Vec<Value>,
    pub operands: Vec<Value>,
    pub attrs: Vec<Attribute>,
    pub successors: Vec<Successor>,
    /// No op of the dialect has more than one.
    pub region: Option<Vec<Block>>,
    pub location: Option<AttrId>,
    /// Byte offset of the name in the text.
    pub at: usize,
}

impl Op {
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        let name = name.into();
        let syntax = Syntax::named(&name);
        Self {
            name,
            syntax,
            ..Self::default()
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    pub fn attr(&self, name: &str) -> Option<AttrId> {
        self.attribute(name).map(|attr| attr.value)
    }

    /// Adds an attribute that MLIR declares for this op.
    pub fn set(&mut self, name: &'static str, value: AttrId) {
        self.attrs.push(Attribute {
            name: name.into(),
            value,
            inherent: true,
            at: self.at,
        });
    }

    /// Adds a decoration or one of our own attributes.
    pub fn annotate(&mut self, name: impl Into<Cow<'static, str>>, value: AttrId) {
        self.attrs.push(Attribute {
            name: name.into(),
            value,
            inherent: false,
            at: self.at,
        });
    }

    pub fn blocks(&self) -> &[Block] {
        self.region.as_deref().unwrap_or_default()
    }
}

#[derive(Clone)]
pub(super) struct Attribute {
    pub name: Cow<'static, str>,
    pub value: AttrId,
    /// Printed between `<{` and `}>` in the generic form.
    pub inherent: bool,
    pub at: usize,
}

pub(super) struct Successor {
    pub block: BlockId,
    pub args: Vec<Value>,
}

pub(super) struct Block {
    pub id: BlockId,
    pub args: Vec<Value>,
    pub ops: Vec<Op>,
    pub at: usize,
}

impl Block {
    pub fn new(id: BlockId) -> Self {
        Self {
            id,
            args: Vec::new(),
            ops: Vec::new(),
            at: 0,
        }
    }
}
