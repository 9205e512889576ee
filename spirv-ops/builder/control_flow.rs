//! Structured control flow from closures. The helpers write the blocks, the merge ops and the phis.

use super::Builder;
use crate::{
    Block, Type, Value,
    ir::TypeView,
    spec::{LoopControl, SelectionControl},
};
use alloc::{vec, vec::Vec};

/// The values that leave a branch or go round a loop: `()`, one [`Value`], an array or a vector of them.
pub trait Carried: sealed::Carried {}

mod sealed {
    use super::{Value, Vec};

    pub trait Carried {
        fn into_values(self) -> Vec<Value>;
        /// A value that is missing, as after an error, is 0.
        fn from_values(values: Vec<Value>) -> Self;
    }

    impl Carried for () {
        fn into_values(self) -> Vec<Value> {
            Vec::new()
        }

        fn from_values(_: Vec<Value>) -> Self {}
    }

    impl Carried for Value {
        fn into_values(self) -> Vec<Value> {
            [self].into()
        }

        fn from_values(values: Vec<Value>) -> Self {
            <[Value; 1]>::from_values(values)[0]
        }
    }

    impl<const N: usize> Carried for [Value; N] {
        fn into_values(self) -> Vec<Value> {
            self.into()
        }

        fn from_values(values: Vec<Value>) -> Self {
            core::array::from_fn(|at| values.get(at).copied().unwrap_or(Value(0)))
        }
    }

    impl Carried for Vec<Value> {
        fn into_values(self) -> Vec<Value> {
            self
        }

        fn from_values(values: Vec<Value>) -> Self {
            values
        }
    }
}

impl Carried for () {}
impl Carried for Value {}
impl<const N: usize> Carried for [Value; N] {}
impl Carried for Vec<Value> {}

/// A block where paths meet, and what each brings.
#[derive(Debug)]
struct Join {
    block: Block,
    edges: Vec<(Vec<Value>, Block)>,
    /// Values of the right number and types, for when no path arrives.
    sample: Vec<Value>,
}

/// The loop being built.
#[derive(Debug)]
pub(super) struct Loop {
    exit: Join,
    next: Join,
}

impl Builder {
    /// Runs `then` if the condition holds.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (mut join, block, header) = (self.new_join(), self.new_block(), self.current_block());
        self.selection_merge(join.block, SelectionControl::None);
        self.branch_conditional(condition, block, join.block, &[]);
        join.edges.extend(header.map(|header| (Vec::new(), header)));
        self.arm(&mut join, block, then);
        self.begin_join(join);
    }

    /// Runs one of two branches, and returns the values of the one that ran.
    ///
    /// A branch may end itself, as with `return_` or `break_loop`; its values then count for nothing.
    pub fn if_else<C: Carried>(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> C,
        otherwise: impl FnOnce(&mut Self) -> C,
    ) -> C {
        let (mut join, blocks) = (self.new_join(), [self.new_block(), self.new_block()]);
        self.selection_merge(join.block, SelectionControl::None);
        self.branch_conditional(condition, blocks[0], blocks[1], &[]);
        self.arm(&mut join, blocks[0], then);
        self.arm(&mut join, blocks[1], otherwise);
        C::from_values(self.begin_join(join))
    }

    /// Runs the arm that lists the selector's value, and returns that arm's values. No arm falls through.
    ///
    /// `arm` is called with the index of each list in `cases`, and then with `None` for the default.
    pub fn switch_cases<C: Carried>(
        &mut self,
        selector: Value,
        cases: &[&[i128]],
        mut arm: impl FnMut(&mut Self, Option<usize>) -> C,
    ) -> C {
        let (mut join, default) = (self.new_join(), self.new_block());
        let blocks: Vec<Block> = cases.iter().map(|_| self.new_block()).collect();
        let pairs = cases
            .iter()
            .zip(&blocks)
            .flat_map(|(values, &block)| values.iter().map(move |&it| (it, block)));
        let targets: Vec<_> = pairs
            .map(|(value, block)| (self.case_bits(selector, value), block))
            .collect();
        self.selection_merge(join.block, SelectionControl::None);
        self.switch(selector, default, &targets);
        for (index, &block) in blocks.iter().enumerate() {
            self.arm(&mut join, block, |b| arm(b, Some(index)));
        }
        self.arm(&mut join, default, |b| arm(b, None));
        C::from_values(self.begin_join(join))
    }

    fn case_bits(&mut self, selector: Value, value: i128) -> u128 {
        use crate::spec::walk::Context;
        let number = self
            .module
            .type_id_of(selector.0)
            .and_then(|ty| self.module.number_type(ty));
        if number
            .and_then(|number| crate::ir::Constant::Signed(value).literal(number))
            .is_none()
        {
            self.fail(format_args!(
                "the selector {selector} cannot hold the case {value}"
            ));
        }
        value.cast_unsigned()
    }

    /// Runs `body` while `condition` holds. Both are given the carried values, and `body` returns the next ones.
    ///
    /// Returns the values for which the condition failed, or those given to [`Builder::break_loop`].
    pub fn while_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Value,
        body: impl FnOnce(&mut Self, C) -> C,
    ) -> C {
        self.any_loop(
            initial,
            None,
            |b, _, values| condition(b, values),
            |b, _, values| body(b, values),
        )
    }

    /// Runs `body` for each integer from `start` up to, but without, `end`. Otherwise as [`Builder::while_loop`].
    pub fn for_range<C: Carried>(
        &mut self,
        start: Value,
        end: Value,
        initial: C,
        body: impl FnOnce(&mut Self, Value, C) -> C,
    ) -> C {
        let is_signed = matches!(
            self.module.type_view(self.type_of(start)),
            Some(TypeView::Int { signed: true, .. })
        );
        let is_below = |b: &mut Self, at, _| {
            if is_signed {
                b.s_less_than(at, end)
            } else {
                b.u_less_than(at, end)
            }
        };
        self.any_loop(initial, Some(start), is_below, body)
    }

    /// Leaves the innermost loop, which then returns these values. This ends the block.
    pub fn break_loop(&mut self, values: impl Carried) {
        self.jump(values.into_values(), |current| &mut current.exit);
    }

    /// Starts the innermost loop's next round with these values. This ends the block.
    pub fn continue_loop(&mut self, values: impl Carried) {
        self.jump(values.into_values(), |current| &mut current.next);
    }

    fn jump(&mut self, values: Vec<Value>, pick: fn(&mut Loop) -> &mut Join) {
        let Some(mut current) = self.loops.pop() else {
            return self.fail("there is no loop to break or continue");
        };
        self.arrive(pick(&mut current), values);
        self.loops.push(current);
    }

    fn any_loop<C: Carried>(
        &mut self,
        initial: C,
        start: Option<Value>,
        condition: impl FnOnce(&mut Self, Value, C) -> Value,
        body: impl FnOnce(&mut Self, Value, C) -> C,
    ) -> C {
        let (mut exit, mut next) = (self.new_join(), self.new_join());
        let [header, test, first] = [(); 3].map(|()| self.new_block());
        let entry = self.current_block().unwrap_or(Block(0));
        self.branch(header);
        self.begin_block(header);
        let mut phi = |value| self.phi(self.type_of(value), &[(value, entry)]);
        let counter = start.map(&mut phi);
        let carried: Vec<Value> = initial.into_values().into_iter().map(phi).collect();
        (exit.sample, next.sample) = (carried.clone(), carried.clone());
        self.loop_merge(exit.block, next.block, LoopControl::None);
        self.branch(test);

        self.begin_block(test);
        let at = counter.unwrap_or(Value(0));
        let goes_on = condition(self, at, C::from_values(carried.clone()));
        exit.edges
            .extend(self.current_block().map(|block| (carried.clone(), block)));
        self.branch_conditional(goes_on, first, exit.block, &[]);

        self.begin_block(first);
        self.loops.push(Loop { exit, next });
        let values = body(self, at, C::from_values(carried.clone())).into_values();
        let Some(Loop { exit, mut next }) = self.loops.pop() else {
            return C::from_values(carried);
        };
        self.arrive(&mut next, values);

        let latch = next.block;
        for (phi, value) in carried.into_iter().zip(self.begin_join(next)) {
            self.add_incoming(phi, value, latch);
        }
        if let Some(counter) = counter {
            let one = self.constant(self.type_of(counter), 1u8);
            let following = self.i_add(counter, one);
            self.add_incoming(counter, following, latch);
        }
        self.branch(header);
        C::from_values(self.begin_join(exit))
    }

    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(value).unwrap_or(Type(0))
    }

    fn new_join(&mut self) -> Join {
        Join {
            block: self.new_block(),
            edges: Vec::new(),
            sample: Vec::new(),
        }
    }

    fn arm<C: Carried>(
        &mut self,
        join: &mut Join,
        block: Block,
        body: impl FnOnce(&mut Self) -> C,
    ) {
        self.begin_block(block);
        let values = body(self).into_values();
        join.sample.clone_from(&values);
        self.arrive(join, values);
    }

    /// Branches to the join, unless the block has ended.
    fn arrive(&mut self, join: &mut Join, values: Vec<Value>) {
        if let Some(from) = self.leave() {
            self.branch(join.block);
            join.edges.push((values, from));
        }
    }

    /// Begins the join's block, and returns for each carried value what arrives there.
    fn begin_join(&mut self, join: Join) -> Vec<Value> {
        self.begin_block(join.block);
        let Some((first, _)) = join.edges.first() else {
            self.dead_block = join.block.0;
            return join
                .sample
                .iter()
                .map(|&value| self.undef(self.type_of(value)))
                .collect();
        };
        let types = |b: &Self, values: &[Value]| {
            values
                .iter()
                .map(|&value| b.type_of(value))
                .collect::<Vec<_>>()
        };
        if join
            .edges
            .iter()
            .any(|(values, _)| types(self, values) != types(self, first))
        {
            self.fail("the paths that meet here carry values of different types, or different numbers of them");
            return vec![Value(0); first.len()];
        }
        let merge = |(at, &value): (usize, &Value)| {
            let incoming: Vec<_> = join
                .edges
                .iter()
                .map(|(values, from)| (values[at], *from))
                .collect();
            if incoming.iter().all(|(own, _)| *own == value) {
                value
            } else {
                self.phi(self.type_of(value), &incoming)
            }
        };
        first.iter().enumerate().map(merge).collect()
    }
}
