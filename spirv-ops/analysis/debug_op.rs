//! An op of one of the sets that describe a module, whose operands are read by name, since the
//! sets share the names but not the positions or the kinds.

use super::Analyses;
use crate::{
    Id, OpRef,
    spec::{OpInfo, OperandKind},
};

#[derive(Clone, Copy)]
pub(crate) struct DebugOp<'m> {
    pub op: OpRef<'m>,
    pub info: &'static OpInfo,
    arguments: &'m [u32],
}

impl<'m> DebugOp<'m> {
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        Some(Self {
            op,
            info: op.extended_info()?,
            arguments: op.words().get(5..)?,
        })
    }

    /// The operand of this name, and the words from there on.
    fn find(&self, name: &str) -> Option<(OperandKind, &'m [u32])> {
        let index = self.info.operands.iter().position(|it| it.name == name)?;
        Some((self.info.operands[index].kind, self.arguments.get(index..)?))
    }

    /// The words of the last operand, which repeats.
    pub fn ids(&self, name: &str) -> impl Iterator<Item = Id> + use<'m> {
        let words = self.find(name).map_or(&[][..], |(_, words)| words);
        words.iter().copied().map(Id::new)
    }

    pub fn id(&self, name: &str) -> Option<Id> {
        self.ids(name).next()
    }

    /// The extended op that an operand names.
    pub fn operand(&self, name: &str) -> Option<Self> {
        Self::of(self.op.module().def(self.id(name)?.0)?)
    }

    /// A number, which one set gives as a literal and another as a constant.
    pub fn number(&self, facts: &Analyses, name: &str) -> Option<u64> {
        let (kind, words) = self.find(name)?;
        let word = *words.first()?;
        match kind {
            OperandKind::Id(_) => facts.integer(Id::new(word)),
            _ => Some(word.into()),
        }
    }
}
