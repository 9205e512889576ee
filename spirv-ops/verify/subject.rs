//! What a rule looks at. The type of a rule's parameter picks the ops that it runs on.

use super::context::Context;
use crate::{
    OpRef,
    analysis::{Applied, Chain, EntryPoint, Mode, Variable},
    ir::OpView,
    spec::{OpInfo, Opcode, Trait},
};

/// A set of ops.
#[derive(Clone, Copy)]
pub(super) enum Ops {
    /// By [`OpInfo::key`].
    Keys(&'static [u32]),
    Opcodes(&'static [Opcode]),
    With(Trait),
    /// An extended op is asked about by its own row of the grammar.
    Where(fn(&OpInfo) -> bool),
}

impl Ops {
    pub const ALL: Self = Self::Where(|_| true);

    /// `info` is that of the extended op, if the op is a known one.
    pub fn contains(&self, opcode: Opcode, info: &OpInfo) -> bool {
        match self {
            Self::Keys(keys) => keys.contains(&info.key()) || keys.contains(&opcode.get().into()),
            Self::Opcodes(opcodes) => opcodes.contains(&opcode),
            Self::With(wanted) => info.is(*wanted),
            Self::Where(is_picked) => is_picked(info),
        }
    }
}

/// The ops of these views, such as `ops![Load, gl::Modf]`.
macro_rules! ops {
    ($($($view:ident)::+),+ $(,)?) => {
        $crate::verify::subject::Ops::Keys(&[$(
            <$crate::op$(::$view)+ as $crate::ir::view::sealed::Sealed>::KEY
        ),+])
    };
}

/// Something that rules check, of which an op has any number.
pub(super) trait Subject<'c>: Sized {
    /// The ops that may have one.
    const OPS: Ops;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self));
}

impl<'c, V: OpView<'c>> Subject<'c> for V {
    const OPS: Ops = Ops::Keys(&[V::KEY]);

    #[inline]
    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        visit(V::assume(op));
    }
}

impl<'c> Subject<'c> for OpRef<'c> {
    const OPS: Ops = Ops::ALL;

    #[inline]
    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        visit(op);
    }
}

/// Makes subjects of types that have `fn of(OpRef) -> Option<Self>`.
macro_rules! subjects {
    ($($subject:ident: $ops:expr;)*) => {$(
        impl<'c> Subject<'c> for $subject<'c> {
            const OPS: Ops = $ops;

            #[inline]
            fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
                if let Some(subject) = Self::of(op) {
                    visit(subject);
                }
            }
        }
    )*};
}

subjects! {
    Variable: ops![Variable, UntypedVariableKHR];
    EntryPoint: ops![EntryPoint, ConditionalEntryPointINTEL];
    Mode: ops![ExecutionMode, ExecutionModeId];
    Applied: Ops::With(Trait::Decorates);
    Chain: Ops::With(Trait::Chain);
}

/// Declares one subject for several ops. Each field is read by the views' accessor of its name,
/// and converted with `into`. The struct has `of`, and dereferences to the op.
macro_rules! family {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident $fields:tt of $($($view:ident)::+),+ $(,)?
    ) => {
        family!(@declare $(#[$meta])* $visibility $name $fields);

        impl<'c> $name<'c> {
            #[inline]
            $visibility fn of(op: $crate::OpRef<'c>) -> Option<Self> {
                $(if let Some(view) = op.cast::<$crate::op$(::$view)+>() {
                    return Some(family!(@read op view $fields));
                })+
                None
            }
        }

        impl<'c> $crate::verify::subject::Subject<'c> for $name<'c> {
            const OPS: $crate::verify::subject::Ops = ops![$($($view)::+),+];

            #[inline]
            fn each(_: &'c Context, op: $crate::OpRef<'c>, visit: &mut dyn FnMut(Self)) {
                if let Some(subject) = Self::of(op) {
                    visit(subject);
                }
            }
        }

        impl<'c> core::ops::Deref for $name<'c> {
            type Target = $crate::OpRef<'c>;

            fn deref(&self) -> &Self::Target {
                &self.op
            }
        }
    };
    (
        @declare $(#[$meta:meta])* $visibility:vis $name:ident
        { $($(#[$field_meta:meta])* $field:ident: $ty:ty),* $(,)? }
    ) => {
        $(#[$meta])*
        #[derive(Clone)]
        $visibility struct $name<'c> {
            pub op: $crate::OpRef<'c>,
            $($(#[$field_meta])* pub $field: $ty,)*
        }
    };
    (@read $op:ident $view:ident { $($(#[$meta:meta])* $field:ident: $ty:ty),* $(,)? }) => {{
        let _ = $view;
        Self { op: $op, $($field: $view.$field().into(),)* }
    }};
}

pub(super) use {family, ops};
