//! What rules ask of the ops of debug information, beyond their operands.

pub(super) use crate::analysis::DebugOp;
use crate::verify::prelude::*;

impl<'c> DebugOp<'c> {
    /// The id of its import.
    pub fn set(&self) -> Id {
        Id::new(self.op.words()[3])
    }

    /// The op that defines an id, if it is of the same set and has this name.
    pub fn sibling(&self, id: Id, name: &str) -> Option<Self> {
        let other = Self::of(self.op.module().def(id.0)?)?;
        (other.info.set == self.info.set && other.info.name == name).then_some(other)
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
            .def(self.set().0)?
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
