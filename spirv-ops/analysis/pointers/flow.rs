//! How references get from id to id: through chains, phis, calls and variables.
//!
//! Targets and `Volatile` spread forwards along this graph, and accesses backwards. A pointer that
//! goes where it cannot be followed counts as read and written.

use super::operands::{Access, Usage};
use crate::{
    Function, Id, Op, OpRef, Value,
    analysis::{Analyses, Holds, Variable},
    ir::IdTable,
    match_op, op,
    spec::{Opcode, Section, StorageClass, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Stands for wherever references go that cannot be followed, and come from again.
const ELSEWHERE: Id = Id(0);

/// How a reference gets to another id.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Copy,
    Index,
    /// Into the variable that the edge leads to.
    Store,
    /// Out of the memory that the edge comes from.
    Load,
    /// From one memory to another.
    CopyMemory,
    /// To or from [`ELSEWHERE`].
    Escape,
}

/// A function's id stands for what it returns.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Id,
    pub to: Id,
    pub step: Step,
    /// The function or the global whose op made it.
    pub owner: Id,
}

/// An op's access through a reference.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub reference: Value,
    pub access: Access,
    pub op: Op,
    pub owner: Id,
}

#[derive(Default)]
pub(super) struct Flow {
    pub edges: Vec<Edge>,
    pub touches: Vec<Touch>,
}

impl Flow {
    pub fn new(facts: &Analyses) -> Self {
        let mut scan = Scan {
            facts,
            flow: Self::default(),
            parameters: HashMap::new(),
            owner: ELSEWHERE,
        };
        let mut function = None;
        for op in facts.module.ops() {
            match op.opcode() {
                Opcode::Function => function = op.result(),
                Opcode::FunctionEnd => function = None,
                _ if op.section().is_some_and(|it| it < Section::Global) => {}
                _ => {
                    scan.owner = function.or(op.result()).unwrap_or(ELSEWHERE);
                    scan.add(op);
                }
            }
        }
        scan.flow
    }
}

/// Spreads what is known along the edges until nothing changes. `join` gives the new state of an
/// edge's end from that of its start and its own. A state may grow only a few times.
pub(super) fn propagate<T: Copy + Default + PartialEq>(
    states: &mut IdTable<T>,
    mut edges: Vec<(Id, Id, Step)>,
    join: impl Fn(T, T, Step) -> T,
) {
    edges.sort_by_key(|&(from, ..)| from);
    let mut pending: Vec<Id> = edges.iter().map(|&(from, ..)| from).collect();
    pending.dedup();
    while let Some(from) = pending.pop() {
        let first = edges.partition_point(|edge| edge.0 < from);
        for &(_, to, step) in edges[first..].iter().take_while(|edge| edge.0 == from) {
            let joined = join(states[from], states[to], step);
            if core::mem::replace(&mut states[to], joined) != joined {
                pending.push(to);
            }
        }
    }
}

struct Scan<'a, 'm> {
    facts: &'a Analyses<'m>,
    flow: Flow,
    /// Of the functions that were called. One without a body has none.
    parameters: HashMap<Function, Vec<Value>>,
    owner: Id,
}

impl Scan<'_, '_> {
    fn link(&mut self, from: impl Into<Id>, to: impl Into<Id>, step: Step) {
        self.flow.edges.push(Edge {
            from: from.into(),
            to: to.into(),
            step,
            owner: self.owner,
        });
    }

    fn touch(&mut self, op: OpRef, reference: Value, access: Access) {
        self.flow.touches.push(Touch {
            reference,
            access,
            op: op.handle(),
            owner: self.owner,
        });
    }

    fn is_reference(&self, value: Value) -> bool {
        self.facts.is_reference(self.facts.module.type_of(value))
    }

    fn add(&mut self, op: OpRef) {
        let facts = self.facts;
        let result = op.result().filter(|_| facts.is_reference(op.result_type()));
        if let Some(variable) = Variable::of(op) {
            if let Some(value) = variable.initializer.filter(|&it| self.is_reference(it)) {
                self.link(value, variable.result, Step::Store);
            }
            return;
        }
        match_op!(op {
            call: op::FunctionCall => return self.add_call(call),
            exit: op::ReturnValue => {
                if self.is_reference(exit.value()) {
                    self.link(exit.value(), self.owner, Step::Copy);
                }
                return;
            },
            load: op::Load => if result.is_some() {
                return self.add_load(op, load);
            },
            store: op::Store => if self.is_reference(store.object()) {
                return self.add_store(op, store.object(), store.pointer(), Step::Store);
            },
            copy: op::CopyMemory => {
                if facts.is_reference(facts.pointee_of(copy.source()).map(|it| it.id())) {
                    self.add_store(op, copy.source(), copy.target(), Step::CopyMemory);
                }
            },
            _ => (),
        });
        let step = if op.is(Trait::Chain) {
            Step::Index
        } else {
            Step::Copy
        };
        let mut is_derived = false;
        facts.for_each_reference(op, |value, usage| match (usage, result) {
            (Usage::Access(access), _) => self.touch(op, value, access),
            (Usage::Derive, Some(result)) => {
                is_derived = true;
                self.link(value, result, step);
            }
            _ => self.link(value, ELSEWHERE, Step::Escape),
        });
        if let Some(result) = result.filter(|_| !is_derived) {
            self.link(ELSEWHERE, result, Step::Escape);
        }
    }

    fn add_load(&mut self, op: OpRef, load: op::Load) {
        self.link(load.pointer(), load.result(), Step::Load);
        self.link(ELSEWHERE, load.result(), Step::Escape);
        // Fetching a descriptor does not yet read what it describes.
        let class = self.facts.type_of(load.pointer()).storage_class();
        let loaded = self.facts.ty(load.result_type());
        let is_fetch = class == Some(StorageClass::UniformConstant)
            && self.facts.holds(loaded, Holds::DESCRIPTOR);
        let access = Access {
            read: !is_fetch,
            ..Access::default()
        };
        self.touch(op, load.pointer(), access);
    }

    fn add_store(&mut self, op: OpRef, source: Value, target: Value, step: Step) {
        let target_root = self.facts.pointer(target).root();
        self.link(source, target_root, step);
        let class = self.facts.variable(target_root).map(|it| it.storage_class);
        if !matches!(
            class,
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Workgroup)
        ) {
            self.link(source, ELSEWHERE, Step::Escape);
        }
        let access = Access {
            write: true,
            ..Access::default()
        };
        self.touch(op, target, access);
    }

    fn add_call(&mut self, call: op::FunctionCall) {
        let callee = call.function();
        if self.is_reference(call.result()) {
            self.link(callee, call.result(), Step::Copy);
            self.link(ELSEWHERE, call.result(), Step::Escape);
        }
        let module = self.facts.module;
        for (place, argument) in call.arguments().enumerate() {
            if !self.is_reference(argument) {
                continue;
            }
            let parameters = self.parameters.entry(callee).or_insert_with(|| {
                let defined = module.function(callee);
                let defined = defined.filter(|it| it.blocks().next().is_some());
                defined.iter().flat_map(|it| it.parameters()).collect()
            });
            match parameters.get(place).copied() {
                Some(parameter) => self.link(argument, parameter, Step::Copy),
                None => self.link(argument, ELSEWHERE, Step::Escape),
            }
        }
    }
}
