//! Pointers and descriptors: where each comes from, what holds along the way, and what is done
//! through it.
//!
//! `flow` finds how they get from id to id. `targets` follows that forwards and `accesses`
//! backwards. `uses` tells it by entry point, with the members from `places`, and with the
//! descriptors that `sampling` and `heaps` trace through `sources`.

mod accesses;
mod flow;
mod heaps;
mod operands;
mod places;
mod sampling;
mod sources;
mod targets;
mod uses;
mod variable_pointers;

pub use heaps::{Heap, HeapAccess};
pub use operands::Access;
pub use sampling::Sampling;
pub use uses::{MemberAccess, TooManyUses, Uses};
pub use variable_pointers::variable_pointer_capability;

use super::{Analyses, Chain, Variable};
use crate::{OpRef, Value, ir::IdTable, op, spec::DecorationKind};
use accesses::Accesses;
use core::cell::OnceCell;
use flow::Flow;
use targets::{Pointing, Qualifiers, Targets};
use uses::{ItemsByEntry, PartUses};

/// What has been worked out so far.
#[derive(Default)]
pub(super) struct Pointers {
    origins: OnceCell<IdTable<Option<Origin>>>,
    flow: OnceCell<Flow>,
    targets: OnceCell<Targets>,
    accesses: OnceCell<Accesses>,
    parts: OnceCell<PartUses>,
    by_entry: OnceCell<ItemsByEntry>,
}

#[derive(Clone, Copy)]
struct Origin {
    original: Value,
    root: Value,
}

/// A pointer or a descriptor, from [`Analyses::pointer`].
///
/// Where it may be one of several, through phis, calls or memory, an answer covers them all.
#[derive(Clone, Copy)]
pub struct Pointer<'a, 'm> {
    facts: &'a Analyses<'m>,
    value: Value,
}

impl<'m> Analyses<'m> {
    /// Questions about a value that is a pointer or a descriptor.
    pub fn pointer(&self, value: Value) -> Pointer<'_, 'm> {
        Pointer { facts: self, value }
    }

    /// [`OpRef::has_effects`], or the op reads memory that a decoration makes volatile.
    pub fn has_effects(&self, op: OpRef) -> bool {
        let mut has_effects = op.has_effects();
        if !has_effects && self.decorations().may_use(&[DecorationKind::Volatile]) {
            self.for_each_access(op, |pointer, access| {
                has_effects |= access.read && self.pointer(pointer).is_volatile();
            });
        }
        has_effects
    }

    fn flow(&self) -> &Flow {
        self.pointers.flow.get_or_init(|| Flow::new(self))
    }

    fn targets(&self) -> &Targets {
        self.pointers.targets.get_or_init(|| Targets::new(self))
    }

    fn accesses(&self) -> &Accesses {
        self.pointers.accesses.get_or_init(|| Accesses::new(self))
    }

    /// A definition comes before its uses, so one pass is enough.
    fn origins(&self) -> &IdTable<Option<Origin>> {
        self.pointers.origins.get_or_init(|| {
            let mut origins = IdTable::new(self.module);
            for op in self.module.ops() {
                if let Some(copy) = op.cast::<op::CopyObject>() {
                    origins[copy.result()] = Some(origin_in(&origins, copy.operand()));
                } else if let Some(chain) = Chain::of(op)
                    && let Some(result) = op.result()
                {
                    origins[result] = Some(Origin {
                        original: Value(result.0),
                        root: origin_in(&origins, chain.base).root,
                    });
                }
            }
            origins
        })
    }
}

fn origin_in(origins: &IdTable<Option<Origin>>, pointer: Value) -> Origin {
    origins[pointer].unwrap_or(Origin {
        original: pointer,
        root: pointer,
    })
}

impl<'m> Pointer<'_, 'm> {
    /// The value under all copies.
    pub fn original(self) -> Value {
        origin_in(self.facts.origins(), self.value).original
    }

    /// The value under all copies and access chains: a variable, or an op that hides which, such as
    /// a parameter or a phi.
    pub fn root(self) -> Value {
        origin_in(self.facts.origins(), self.value).root
    }

    /// The variable that it surely points into.
    pub fn variable(self) -> Option<Variable<'m>> {
        self.facts.variable(self.root())
    }

    /// Whether `Volatile` is on its variable, on a parameter or a member along the way, or on a
    /// member of what it points at.
    pub fn is_volatile(self) -> bool {
        self.has(DecorationKind::Volatile, Qualifiers::VOLATILE)
    }

    /// The same of `Coherent`.
    pub fn is_coherent(self) -> bool {
        self.has(DecorationKind::Coherent, Qualifiers::COHERENT)
    }

    /// Whether it is a variable pointer or derives from one.
    pub fn varies(self) -> bool {
        self.pointing().varies
    }

    /// Two storage buffers or workgroup variables that it may point into, if there are several.
    pub fn several_buffers(self) -> Option<[Value; 2]> {
        let [first, second] = self.pointing().buffers;
        Some([first?, second?])
    }

    /// Whether a chain on the way went into a matrix.
    pub fn is_into_matrix(self) -> bool {
        self.pointing().into_matrix
    }

    /// Whether it may point at a whole variable that is an array of blocks.
    pub fn is_at_block_array(self) -> bool {
        self.pointing().at_block_array
    }

    /// All that the module does through it and through what is made from it.
    pub fn access(self) -> Access {
        self.facts.accesses().through(self.facts, self.value)
    }

    fn pointing(self) -> Pointing {
        self.facts.targets().of(self.value)
    }

    fn has(self, kind: DecorationKind, qualifier: Qualifiers) -> bool {
        let facts = self.facts;
        facts.decorations().may_use(&[kind])
            && (facts.targets().qualifiers(facts, self.value)).contains(qualifier)
    }
}
