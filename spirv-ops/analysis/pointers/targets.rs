//! What each reference may point at, spread forwards along the flow.

use super::flow::{Step, propagate};
use crate::{
    OpRef, Value,
    analysis::{Analyses, Chain, Class, Ty, Variable},
    ir::IdTable,
    spec::{DecorationKind, StorageClass, Trait},
};

bitflags::bitflags! {
    /// The decorations that hold for every pointer that is made from a decorated one.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Qualifiers: u8 {
        const VOLATILE = 1;
        const COHERENT = 1 << 1;
    }
}

impl Qualifiers {
    fn found_by(has: impl Fn(DecorationKind) -> bool) -> Self {
        let mut found = Self::empty();
        found.set(Self::VOLATILE, has(DecorationKind::Volatile));
        found.set(Self::COHERENT, has(DecorationKind::Coherent));
        found
    }
}

/// What is known of one reference. A variable that holds references stands for those too.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pointing {
    pub varies: bool,
    /// The first two storage buffers or workgroup variables that it may point into.
    pub buffers: [Option<Value>; 2],
    pub into_matrix: bool,
    pub at_block_array: bool,
    qualifiers: Qualifiers,
}

impl Pointing {
    fn joined(source: Self, mut own: Self, step: Step) -> Self {
        own.qualifiers |= source.qualifiers;
        if step == Step::Escape {
            return own;
        }
        for buffer in source.buffers.into_iter().flatten() {
            match own.buffers {
                [None, _] => own.buffers[0] = Some(buffer),
                [Some(first), None] if first != buffer => own.buffers[1] = Some(buffer),
                _ => {}
            }
        }
        own.varies |= source.varies && step != Step::Store;
        own.into_matrix |= source.into_matrix;
        own.at_block_array |= source.at_block_array && step != Step::Index;
        own
    }
}

pub(super) struct Targets {
    pointing: IdTable<Pointing>,
    /// For each type, the qualifiers of its members at any depth.
    within: IdTable<Qualifiers>,
}

impl Targets {
    pub fn new(facts: &Analyses) -> Self {
        let mut targets = Self {
            pointing: IdTable::new(facts.module),
            within: IdTable::new(facts.module),
        };
        for ty in facts.types().iter().filter(|ty| ty.is(Class::COMPOSITE)) {
            let parts = ty.member_ids().chain(ty.inner_id());
            let in_parts: Qualifiers = parts.map(|part| targets.within[part]).collect();
            let has = |kind| {
                facts
                    .decorations()
                    .find_on_any_member(ty.id(), kind)
                    .is_some()
            };
            targets.within[ty.id()] = in_parts | Qualifiers::found_by(has);
        }
        for op in facts.module.ops() {
            if let Some(result) = op.result().filter(|_| facts.is_reference(op.result_type())) {
                let mut own = targets.at_definition(facts, op);
                own.qualifiers |=
                    Qualifiers::found_by(|kind| facts.decorations().has(result, kind));
                targets.pointing[result] = own;
            }
        }
        let edges = &facts.flow().edges;
        // After a cast, nothing tells which members are reached.
        for edge in edges.iter().filter(|edge| edge.step != Step::Index) {
            let [from, to] = [edge.from, edge.to].map(|id| facts.pointee_of(Value(id.0)));
            if from != to {
                let within = targets.within(from);
                targets.pointing[edge.to].qualifiers |= within;
            }
        }
        let edges = edges.iter().map(|edge| (edge.from, edge.to, edge.step));
        propagate(&mut targets.pointing, edges.collect(), Pointing::joined);
        targets
    }

    pub fn of(&self, reference: Value) -> Pointing {
        self.pointing[reference]
    }

    pub fn qualifiers(&self, facts: &Analyses, reference: Value) -> Qualifiers {
        self.pointing[reference].qualifiers | self.within(facts.pointee_of(reference))
    }

    fn within(&self, ty: Option<Ty>) -> Qualifiers {
        ty.map_or(Qualifiers::empty(), |ty| self.within[ty.id()])
    }

    /// What an op tells of its result by itself.
    fn at_definition(&self, facts: &Analyses, op: OpRef) -> Pointing {
        let mut own = Pointing {
            varies: op.is(Trait::VariablePointer),
            ..Pointing::default()
        };
        if let Some(variable) = Variable::of(op) {
            let data = variable.data_type.map(|ty| facts.ty(ty));
            if let StorageClass::StorageBuffer | StorageClass::Workgroup = variable.storage_class {
                own.buffers[0] = Some(variable.result);
            }
            own.at_block_array = data.is_some_and(|ty| facts.is_block_array(ty));
            if facts.ty(variable.pointer_type).is_untyped_pointer() {
                own.qualifiers = self.within(data);
            }
        } else if let Some(chain) = Chain::of(op) {
            own.into_matrix = chain.path(facts).any(|ty| ty.is_matrix());
            for (ty, member) in chain.members(facts) {
                let has = |kind| facts.decorations().member_has(ty, member, kind);
                own.qualifiers |= Qualifiers::found_by(has);
            }
            if chain.base_type.is_some() {
                own.qualifiers |= self.within(facts.pointee_of(chain.base));
                own.qualifiers |= self.within(chain.path(facts).last());
            }
        }
        own
    }
}
