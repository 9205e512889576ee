//! An op of one of the sets that describe a module, whose operands are read by name, since the
//! sets share the names but not the positions or the kinds.

use crate::verify::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct DebugOp<'c> {
    pub op: OpRef<'c>,
    pub info: &'static OpInfo,
    /// The id of its import.
    pub set: Id,
    arguments: &'c [u32],
}

impl<'c> DebugOp<'c> {
    pub fn of(op: OpRef<'c>) -> Option<Self> {
        let info = op.extended_info()?;
        let &[_, _, _, set, _, ref arguments @ ..] = op.words() else {
            return None;
        };
        Some(Self {
            op,
            info,
            set: Id::new(set),
            arguments,
        })
    }

    /// The op that defines an id, if it is of the same set and has this name.
    pub fn sibling(&self, id: Id, name: &str) -> Option<Self> {
        let other = Self::of(self.op.module().def(id.0)?)?;
        (other.info.set == self.info.set && other.info.name == name).then_some(other)
    }

    /// The operand of this name, and the words from there on.
    fn find(&self, name: &str) -> Option<(OperandKind, &'c [u32])> {
        let index = self.info.operands.iter().position(|it| it.name == name)?;
        Some((self.info.operands[index].kind, self.arguments.get(index..)?))
    }

    /// The words of the last operand, which repeats.
    pub fn ids(&self, name: &str) -> impl Iterator<Item = Id> + use<'c> {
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
    pub fn number(&self, cx: &Context, name: &str) -> Option<u64> {
        let (kind, words) = self.find(name)?;
        let word = *words.first()?;
        match kind {
            OperandKind::Id(_) => cx.integer(Id::new(word)),
            _ => Some(word.into()),
        }
    }

    /// The text of an operand that is an `OpString`.
    pub fn text(&self, name: &str) -> Option<alloc::borrow::Cow<'c, str>> {
        let string = self.op.module().def(self.id(name)?.0)?;
        Some(string.cast::<op::String>()?.string())
    }

    /// The version at the end of the name of its import.
    pub fn set_version(&self) -> Option<u32> {
        let import = self
            .op
            .module()
            .def(self.set.0)?
            .cast::<op::ExtInstImport>()?;
        import.name().rsplit('.').next()?.parse().ok()
    }
}

impl<'c> Subject<'c> for DebugOp<'c> {
    const OPS: Ops = Ops::Where(is_debug);

    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Self::of(op).into_iter().for_each(visit);
    }
}

pub(super) fn is_debug(info: &OpInfo) -> bool {
    info.set().is_some_and(|set| set.debug)
}

/// The ops of one name in the sets whose operands are checked.
macro_rules! debug_ops {
    ($($name:ident),+) => {
        ops![$(shader_debug_100::$name, shader_debug::$name, cl_debug::$name),+]
    };
}
pub(super) use debug_ops;
