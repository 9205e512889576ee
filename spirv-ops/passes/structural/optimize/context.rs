//! What the passes must know of the module. It is copied out of the model, so that it outlives
//! their edits to functions.

use super::super::common;
use crate::{
    Module, Type,
    analysis::{Analyses, Class, FloatControls, Holds, Mutability, Variable},
    ir::IdTable,
    spec::Version,
};

/// The most parts that a value may have, at all depths, for a pass to handle each of them.
const MAX_PARTS: u32 = 128;

pub struct Context {
    pub is_structured: bool,
    /// Whether `OpSelect` takes one condition for a whole vector.
    pub selects_vectors: bool,
    /// By function.
    pub float_controls: IdTable<FloatControls>,
    /// By variable.
    pub mutability: IdTable<Mutability>,
    types: IdTable<TypeFacts>,
    /// What no phi may choose between.
    handles: Holds,
    /// What is not made a constant: it has none, or the module may only load and store it.
    not_constant: Holds,
}

#[derive(Clone, Copy, Default)]
struct TypeFacts {
    holds: Holds,
    /// How many members and elements it has, at all depths.
    parts: u32,
}

impl Context {
    pub fn new(module: &Module) -> Self {
        let facts = Analyses::new(module);
        let mut mutability = IdTable::new(module);
        for variable in module.ops().filter_map(Variable::of) {
            mutability[variable.result] = facts.mutability(&variable);
        }
        let mut handles = Holds::OPAQUE | Holds::UNKNOWN;
        handles.set(Holds::LOGICAL_POINTER, facts.has_logical_pointers());
        Self {
            is_structured: common::is_structured(module),
            selects_vectors: module.header().version() >= Version::new(1, 4),
            float_controls: facts.float_controls(),
            mutability,
            types: type_facts(&facts),
            handles,
            not_constant: handles
                | facts.storage_only_numbers()
                | Holds::FLOAT8
                | Holds::BFLOAT16
                | Holds::PHYSICAL_POINTER,
        }
    }

    /// Whether a pass may take a value of the type apart.
    pub fn is_small(&self, ty: Type) -> bool {
        self.types[ty].parts <= MAX_PARTS
    }

    /// Whether the type is or holds an image, a logical pointer or the like.
    pub fn holds_handle(&self, ty: Type) -> bool {
        self.holds(ty, self.handles)
    }

    pub fn allows_constant(&self, ty: Type) -> bool {
        !self.holds(ty, self.not_constant)
    }

    pub fn holds(&self, ty: Type, any: Holds) -> bool {
        self.types[ty].holds.intersects(any)
    }
}

fn type_facts(facts: &Analyses) -> IdTable<TypeFacts> {
    let mut types = IdTable::<TypeFacts>::new(facts.module);
    for ty in facts.types().iter() {
        let size = |part: Type| types[part].parts.saturating_add(1);
        let parts = match ty.inner_id().filter(|_| ty.is(Class::ARRAYS)) {
            Some(element) => size(element).saturating_mul(ty.count().unwrap_or(u32::MAX)),
            None => ty.member_ids().map(size).fold(0, u32::saturating_add),
        };
        let holds = facts.types().holds(ty.id());
        types[ty.id()] = TypeFacts { holds, parts };
    }
    types
}
