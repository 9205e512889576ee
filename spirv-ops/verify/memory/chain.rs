//! The eight access chain ops as one, and where chains start.

use super::common::{pointee_of, with_view};
use crate::verify::prelude::*;

/// A typed or an untyped access chain.
#[derive(Clone)]
pub(super) struct Chain<'c> {
    pub op: OpRef<'c>,
    pub base: Value,
    /// What an untyped chain takes its base to point at.
    pub base_type: Option<Type>,
    /// The index that steps over whole objects, before any other.
    pub element: Option<Value>,
    pub indexes: List<'c, Value>,
}

impl<'c> Chain<'c> {
    #[inline]
    pub fn of(op: OpRef<'c>) -> Option<Self> {
        let plain = |base, indexes| Self {
            op,
            base,
            base_type: None,
            element: None,
            indexes,
        };
        let typed =
            with_view!(op, it: AccessChain | InBoundsAccessChain => plain(it.base(), it.indexes()));
        typed
            .or_else(|| {
                with_view!(op, it: PtrAccessChain | InBoundsPtrAccessChain => Self {
                    element: Some(it.element()),
                    ..plain(it.base(), it.indexes())
                })
            })
            .or_else(|| {
                with_view!(op, it: UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => Self {
                    base_type: Some(it.base_type()),
                    ..plain(it.base(), it.indexes())
                })
            })
            .or_else(|| {
                with_view!(op, it: UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => {
                    Self {
                        base_type: Some(it.base_type()),
                        element: Some(it.element()),
                        ..plain(it.base(), it.indexes())
                    }
                })
            })
    }

    /// The type that the first index goes into.
    #[inline]
    pub fn start(&self, cx: &'c Context) -> Option<Ty<'c>> {
        match self.base_type {
            Some(ty) => Some(cx.ty(ty)),
            None => pointee_of(cx, self.base),
        }
    }

    /// That type, and the one after each index for as long as the indexes are right.
    pub fn path(&self, cx: &'c Context) -> impl Iterator<Item = Ty<'c>> {
        let mut indexes = self.indexes.clone();
        core::iter::successors(self.start(cx), move |&ty| step(cx, ty, indexes.next()?))
    }
}

/// The type that an index selects in a composite.
#[inline]
pub(super) fn step<'c>(cx: &'c Context, ty: Ty, index: Value) -> Option<Ty<'c>> {
    let part = if ty.is_struct() {
        ty.member_id(u32::try_from(cx.integer(index)?).ok()?)
    } else {
        ty.inner_id().filter(|_| ty.is(Class::COMPOSITE))
    };
    Some(cx.ty(part?))
}

impl<'c> Subject<'c> for Chain<'c> {
    const OPS: Ops = ops![
        AccessChain,
        InBoundsAccessChain,
        PtrAccessChain,
        InBoundsPtrAccessChain,
        UntypedAccessChainKHR,
        UntypedInBoundsAccessChainKHR,
        UntypedPtrAccessChainKHR,
        UntypedInBoundsPtrAccessChainKHR
    ];

    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Self::of(op).into_iter().for_each(visit);
    }
}

/// Where a pointer comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// The value under all copies.
    pub original: Value,
    /// The value under all copies and access chains.
    pub root: Value,
}

struct Origins(IdTable<Option<Origin>>);

impl Origins {
    fn get(&self, pointer: Value) -> Origin {
        self.0[pointer].unwrap_or(Origin {
            original: pointer,
            root: pointer,
        })
    }
}

impl Fact for Origins {
    /// A definition comes before its uses, so one pass is enough.
    fn new(cx: &Context) -> Self {
        let mut origins = Self(IdTable::new(cx.module));
        for op in cx.module.ops() {
            if let Some(copy) = op.cast::<op::CopyObject>() {
                origins.0[copy.result()] = Some(origins.get(copy.operand()));
            } else if let Some((chain, result)) = Chain::of(op).zip(op.result()) {
                let origin = Origin {
                    original: Value(result.0),
                    root: origins.get(chain.base).root,
                };
                origins.0[result] = Some(origin);
            }
        }
        origins
    }
}

impl Origin {
    pub fn of(cx: &Context, pointer: Value) -> Self {
        cx.fact::<Origins>().get(pointer)
    }
}

/// The data type of a value that is a variable.
pub(super) fn variable_data<'c>(cx: &'c Context, value: Value) -> Option<Ty<'c>> {
    Some(cx.ty(Variable::of(cx.def(value)?)?.data_type?))
}
