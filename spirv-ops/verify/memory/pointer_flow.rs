//! What each logical pointer may point at, followed through phis, calls and variables.

use super::{
    chain::{Chain, Origin},
    common::{descriptor_of, is_block, logical_class},
};
use crate::verify::prelude::*;

/// The buffers or workgroup variables that a pointer may point into.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Targets {
    #[default]
    None,
    One(Value),
    Several(Value, Value),
}

/// What is known of one pointer. Each part only grows, and a few times at most.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pointing {
    /// Whether it is a variable pointer or derives from one.
    pub varies: bool,
    pub targets: Targets,
    pub into_matrix: bool,
    pub at_block_array: bool,
}

impl Pointing {
    fn joined(self, other: Self) -> Self {
        let targets = match (self.targets, other.targets) {
            (Targets::One(a), Targets::One(b)) if a != b => Targets::Several(a, b),
            (Targets::None, new) | (Targets::One(_), new @ Targets::Several(..)) => new,
            (own, _) => own,
        };
        Self {
            varies: self.varies || other.varies,
            targets,
            into_matrix: self.into_matrix || other.into_matrix,
            at_block_array: self.at_block_array || other.at_block_array,
        }
    }

    fn after(self, step: Step) -> Self {
        match step {
            Step::Copy => self,
            Step::Index => Self {
                at_block_array: false,
                ..self
            },
            Step::Store => Self {
                varies: false,
                ..self
            },
        }
    }
}

/// How a pointer gets to another id.
#[derive(Clone, Copy)]
enum Step {
    Copy,
    Index,
    /// Into a variable, which then stands for its contents too.
    Store,
}

#[derive(Clone, Copy)]
struct Edge {
    from: Id,
    to: Id,
    step: Step,
}

/// A function's id stands for what it returns.
struct Flow {
    pointing: IdTable<Pointing>,
    edges: Vec<Edge>,
}

pub(super) fn is_block_array(cx: &Context, ty: Ty) -> bool {
    ty.is(Class::ARRAYS) && is_block(cx, descriptor_of(ty))
}

impl Pointing {
    pub fn of(cx: &Context, pointer: impl Into<Id>) -> Self {
        cx.fact::<Flow>().pointing[pointer]
    }
}

impl Fact for Flow {
    fn new(cx: &Context) -> Self {
        let mut flow = Self {
            pointing: IdTable::new(cx.module),
            edges: Vec::new(),
        };
        for op in cx.module.ops() {
            flow.add_transfers(cx, op);
            if let Some((result, ty)) = op.result().zip(op.result_type())
                && logical_class(cx.ty(ty)).is_some()
            {
                flow.add_definition(cx, op, result);
            }
        }
        flow.propagate();
        flow
    }
}

impl Flow {
    fn link(&mut self, from: impl Into<Id>, to: impl Into<Id>, step: Step) {
        self.edges.push(Edge {
            from: from.into(),
            to: to.into(),
            step,
        });
    }

    /// The pointers that an op hands to something other than its result.
    fn add_transfers(&mut self, cx: &Context, op: OpRef) {
        let is_pointer = |value| logical_class(cx.type_of(value)).is_some();
        if let Some(store) = op.cast::<op::Store>().filter(|it| is_pointer(it.object())) {
            self.link(
                store.object(),
                Origin::of(cx, store.pointer()).root,
                Step::Store,
            );
        } else if let Some(exit) = op
            .cast::<op::ReturnValue>()
            .filter(|it| is_pointer(it.value()))
            && let Some(function) = cx.function_of(op)
        {
            self.link(exit.value(), function, Step::Copy);
        } else if let Some(call) = op.cast::<op::FunctionCall>() {
            let after_callee = core::iter::successors(cx.def(call.function()), OpRef::next).skip(1);
            let header = after_callee.filter(|op| !op.is(Trait::Location));
            let parameters = header.map_while(OpRef::cast::<op::FunctionParameter>);
            for (argument, parameter) in call.arguments().zip(parameters) {
                if is_pointer(argument) {
                    self.link(argument, parameter.result(), Step::Copy);
                }
            }
        }
    }

    fn add_definition(&mut self, cx: &Context, op: OpRef, result: Id) {
        let mut own = Pointing::default();
        if let Some(variable) = Variable::of(op) {
            if matches!(
                variable.storage_class,
                StorageClass::StorageBuffer | StorageClass::Workgroup
            ) {
                own.targets = Targets::One(variable.result);
            }
            own.at_block_array = variable
                .data_type
                .is_some_and(|it| is_block_array(cx, cx.ty(it)));
            if let Some(initializer) = variable.initializer {
                self.link(initializer, result, Step::Store);
            }
        } else if let Some(chain) = Chain::of(op) {
            own.varies = chain.element.is_some();
            own.into_matrix = chain.path(cx).any(|ty| ty.is_matrix());
            self.link(chain.base, result, Step::Index);
        } else {
            own.varies = matches!(
                op.opcode(),
                Opcode::Select
                    | Opcode::Phi
                    | Opcode::Load
                    | Opcode::FunctionCall
                    | Opcode::ConstantNull
            );
            let mut copy = |from: Id| self.link(from, result, Step::Copy);
            match_op!(op {
                it: op::Phi => it.incoming().for_each(|(value, _)| copy(value.id())),
                it: op::Select => {
                    copy(it.object_1().id());
                    copy(it.object_2().id());
                },
                it: op::Load => copy(it.pointer().id()),
                it: op::CopyObject => copy(it.operand().id()),
                it: op::FunctionCall => copy(it.function().id()),
                _ => (),
            });
        }
        self.pointing[result] = own;
    }

    fn propagate(&mut self) {
        let mut edges = core::mem::take(&mut self.edges);
        edges.sort_by_key(|edge| edge.from);
        let mut pending: Vec<Id> = edges.iter().map(|edge| edge.from).collect();
        pending.dedup();
        while let Some(from) = pending.pop() {
            let first = edges.partition_point(|edge| edge.from < from);
            for edge in edges[first..].iter().take_while(|edge| edge.from == from) {
                let before = self.pointing[edge.to];
                let after = before.joined(self.pointing[from].after(edge.step));
                if after != before {
                    self.pointing[edge.to] = after;
                    pending.push(edge.to);
                }
            }
        }
    }
}
