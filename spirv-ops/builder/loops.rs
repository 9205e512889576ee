//! Control flow in steps: loops.

use super::{
    Builder, Carried,
    constructs::{Construct, Kind, Loop},
    join::{Join, MISMATCH},
};
use crate::Value;
use alloc::vec::Vec;
use core::mem;

/// # Loops in steps
///
/// As [selections in steps](#selections-in-steps), with values that go round the loop.
///
/// ```
/// # use spirv_ops::{Builder, spec::*};
/// # let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
/// # let void = b.type_void();
/// # let main = b.function(void, &[], |b, _| {
/// let [one, limit] = [1u32, 100].map(|number| b.scalar(number));
/// let power = b.begin_loop(one);
/// let is_small = b.u_less_than(power, limit);
/// b.break_unless(is_small, power);
/// let twice = b.i_add(power, power);
/// let first_large_power = b.end_loop(twice);
/// # });
/// # b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
/// # b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
/// # b.finish().unwrap();
/// ```
impl Builder {
    /// Begins a loop's body, and returns the carried values: `initial` in the first round.
    ///
    /// The loop goes on until it is left, as by [`Builder::break_unless`].
    #[track_caller]
    pub fn begin_loop<C: Carried>(&mut self, initial: C) -> C {
        let control = mem::take(&mut self.next.loop_control);
        let mut exit = self.new_join();
        let mut continuing = self.new_join();
        let header = self.new_block();
        let body = self.new_block();
        let entry = self.current_block();
        self.branch(header);
        self.begin_successor(header, entry);
        let mut phis = Vec::new();
        for value in initial.into_values() {
            let incoming = Option::zip(Some(value), entry);
            let ty = self.type_of(value);
            phis.push(self.phi(ty, incoming.as_slice()));
        }
        self.loop_merge(exit.block, continuing.block, control);
        self.branch(body);
        self.begin_successor(body, Some(header));

        exit.sample.clone_from(&phis);
        continuing.sample.clone_from(&phis);
        let kind = Kind::Loop(Loop {
            phis: phis.clone(),
            continuing: Some(continuing),
        });
        self.open_construct(kind, Some(header), exit);
        C::from_values(phis)
    }

    /// Leaves the innermost loop with these values, unless the condition holds.
    #[track_caller]
    pub fn break_unless(&mut self, condition: Value, values: impl Carried) {
        let Some(index) = self.innermost_loop() else {
            return;
        };
        let from = self.current_block();
        let rest = self.new_block();
        let exit = &mut self.constructs[index].exit;
        exit.add_edge(from, values.into_values());
        let exit = exit.block;
        self.branch_conditional(condition, rest, exit, &[]);
        self.begin_successor(rest, from);
    }

    /// Leaves the innermost loop, which then returns these values. This ends the block.
    #[track_caller]
    pub fn break_loop(&mut self, values: impl Carried) {
        self.jump(values.into_values(), |open| Some(&mut open.exit));
    }

    /// Goes to the innermost loop's continue part with these values. This ends the block.
    #[track_caller]
    pub fn continue_loop(&mut self, values: impl Carried) {
        self.jump(values.into_values(), |open| match &mut open.kind {
            Kind::Loop(it) => it.continuing.as_mut(),
            _ => None,
        });
    }

    /// Ends a loop's body, and begins what runs before each further round: the step of a `for`.
    ///
    /// Returns the values that arrive, from the body's end or from [`Builder::continue_loop`].
    #[track_caller]
    pub fn begin_continuing<C: Carried>(&mut self, values: C) -> C {
        let Some(mut open) = self.take_construct("loop body", Kind::is_loop_body) else {
            return values;
        };
        let mut values = values.into_values();
        if let Kind::Loop(it) = &mut open.kind
            && let Some(mut continuing) = it.continuing.take()
        {
            self.arrive(&mut continuing, values);
            values = self.begin_join(continuing);
        }
        self.constructs.push(open);
        C::from_values(values)
    }

    /// Ends a loop with the values for the next round, and returns those that left it.
    #[track_caller]
    pub fn end_loop<C: Carried>(&mut self, values: C) -> C {
        self.close_loop(None, values)
    }

    /// Ends a `do … while`: there is another round if the condition holds, and otherwise the loop
    /// returns these values. Compute the condition after [`Builder::begin_continuing`].
    #[track_caller]
    pub fn end_loop_while<C: Carried>(&mut self, condition: Value, values: C) -> C {
        self.close_loop(Some(condition), values)
    }

    /// The index of the innermost loop, whose body the insertion point must be in.
    #[track_caller]
    fn innermost_loop(&mut self) -> Option<usize> {
        let index = self.constructs.iter().rposition(|it| it.kind.is_loop());
        match index {
            Some(index) if self.constructs[index].kind.is_loop_body() => return Some(index),
            Some(_) => self.fail("a loop's continue part can neither break nor continue"),
            None => self.fail("there is no loop to break or continue"),
        }
        None
    }

    #[track_caller]
    fn jump(&mut self, values: Vec<Value>, target: fn(&mut Construct) -> Option<&mut Join>) {
        let Some(index) = self.innermost_loop() else {
            return;
        };
        let mut constructs = mem::take(&mut self.constructs);
        if let Some(join) = target(&mut constructs[index]) {
            self.arrive(join, values);
        }
        self.constructs = constructs;
    }

    #[track_caller]
    fn close_loop<C: Carried>(&mut self, condition: Option<Value>, mut values: C) -> C {
        if self
            .constructs
            .last()
            .is_some_and(|it| it.kind.is_loop_body())
        {
            values = self.begin_continuing(values);
        }
        let Some(Construct {
            kind: Kind::Loop(Loop { phis, .. }),
            header: Some(header),
            mut exit,
            ..
        }) = self.take_construct("`begin_loop`", Kind::is_loop)
        else {
            return values;
        };
        let values = values.into_values();
        if !self.have_same_types(&phis, &values) {
            self.fail(MISMATCH);
        }
        let latch = self.current_block();
        if let Some(latch) = latch {
            for (&phi, &value) in phis.iter().zip(&values) {
                self.add_incoming(phi, value, latch);
            }
        }
        match condition {
            Some(condition) => {
                self.branch_conditional(condition, header, exit.block, &[]);
                exit.add_edge(latch, values);
            }
            None => self.branch(header),
        }
        C::from_values(self.begin_join(exit))
    }

    /// Begins a loop that also counts from `start`. Returns the counter, whose next value the
    /// caller adds, and the carried values.
    #[track_caller]
    pub(super) fn begin_counted_loop<C: Carried>(
        &mut self,
        start: Value,
        initial: C,
    ) -> (Value, C) {
        let mut values = initial.into_values();
        values.insert(0, start);
        let mut carried = self.begin_loop(values);
        let counter = carried.remove(0);
        if let Some(Construct {
            kind: Kind::Loop(it),
            exit,
            ..
        }) = self.constructs.last_mut()
        {
            it.phis.clone_from(&carried);
            exit.sample.clone_from(&carried);
            it.continuing
                .iter_mut()
                .for_each(|join| join.sample.clone_from(&carried));
        }
        (counter, C::from_values(carried))
    }
}
