//! Structured control flow from closures.

use super::{Builder, Carried};
use crate::{
    Value,
    analysis::{Ty, constants::Integer},
    spec::{LoopControl, SelectionControl},
};

/// # Control flow from closures
///
/// These write the blocks, the merge ops and the phis. A closure may end its block, as with
/// `return_` or [`Builder::break_loop`]; the values that it returns then count for nothing.
impl Builder {
    /// Runs `then` if the condition holds.
    #[track_caller]
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.begin_if(condition);
        then(self);
        self.end_if(());
    }

    /// Runs one of two branches, and returns the values of the one that ran.
    #[track_caller]
    pub fn if_else<C: Carried>(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> C,
        otherwise: impl FnOnce(&mut Self) -> C,
    ) -> C {
        self.if_else_with(condition, &mut (), |b, ()| then(b), |b, ()| otherwise(b))
    }

    /// [`Builder::if_else`], which lends your own state to each branch in turn.
    #[track_caller]
    pub fn if_else_with<S: ?Sized, C: Carried>(
        &mut self,
        condition: Value,
        state: &mut S,
        then: impl FnOnce(&mut Self, &mut S) -> C,
        otherwise: impl FnOnce(&mut Self, &mut S) -> C,
    ) -> C {
        self.begin_if(condition);
        let values = then(self, state);
        self.begin_else(values);
        let values = otherwise(self, state);
        self.end_if(values)
    }

    /// Runs the arm that lists the selector's value, and returns its values. No arm falls through.
    ///
    /// `arm` is called with the index of each list in `cases`, then with `None` for the default.
    #[track_caller]
    pub fn switch_cases<C: Carried>(
        &mut self,
        selector: Value,
        cases: &[&[i128]],
        mut arm: impl FnMut(&mut Self, Option<usize>) -> C,
    ) -> C {
        self.begin_switch(selector);
        for (index, numbers) in cases.iter().enumerate() {
            self.begin_case(numbers);
            let values = arm(self, Some(index));
            self.break_switch(values);
        }
        self.begin_default();
        let values = arm(self, None);
        self.end_switch(values)
    }

    /// Runs `body` while `condition` holds. Both get the carried values; `body` returns the next.
    ///
    /// Returns the values for which the condition failed, or those given to `break_loop`.
    #[track_caller]
    pub fn while_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Value,
        body: impl FnOnce(&mut Self, C) -> C,
    ) -> C {
        self.for_loop(initial, condition, |_, values| values, body)
    }

    /// C's `for`: a [`Builder::while_loop`] that runs `step` after `body` and after a `continue`.
    #[track_caller]
    pub fn for_loop<C: Carried>(
        &mut self,
        initial: C,
        condition: impl FnOnce(&mut Self, C) -> Value,
        step: impl FnOnce(&mut Self, C) -> C,
        body: impl FnOnce(&mut Self, C) -> C,
    ) -> C {
        let carried = self.begin_loop(initial).into_values();
        let goes_on = condition(self, C::from_values(carried.clone()));
        self.break_unless(goes_on, carried.clone());
        let values = body(self, C::from_values(carried));
        let values = self.begin_continuing(values);
        let values = step(self, values);
        self.end_loop(values)
    }

    /// Runs `body` for each integer from `start` up to, but without, `end`.
    ///
    /// It carries values as [`Builder::while_loop`] does.
    #[track_caller]
    pub fn for_range<C: Carried>(
        &mut self,
        start: Value,
        end: Value,
        initial: C,
        body: impl FnOnce(&mut Self, Value, C) -> C,
    ) -> C {
        let ty = self.type_of(start);
        let one = self.constant(ty, 1u8);
        self.for_range_by(start, end, one, initial, body)
    }

    /// [`Builder::for_range`] in steps of `step`. The counter never wraps round.
    ///
    /// A negative constant counts down to, but without, `end`. Any other step must be positive.
    #[track_caller]
    pub fn for_range_by<C: Carried>(
        &mut self,
        start: Value,
        end: Value,
        step: Value,
        initial: C,
        body: impl FnOnce(&mut Self, Value, C) -> C,
    ) -> C {
        let known_step = self.known_integer(step);
        if known_step == Some(0) {
            self.fail("the step of a range cannot be 0");
        }
        let is_down = known_step.is_some_and(|step| step < 0);
        let (counter, carried) = self.begin_counted_loop(start, initial);
        let carried = carried.into_values();
        let (low, high) = if is_down {
            (end, counter)
        } else {
            (counter, end)
        };
        let goes_on = if Ty::of(&self.module, start).is_signed() {
            self.s_less_than(low, high)
        } else {
            self.u_less_than(low, high)
        };
        self.break_unless(goes_on, carried.clone());
        let values = body(self, counter, C::from_values(carried));

        let values = self.begin_continuing(values);
        let mut next = self.i_add(counter, step);
        if self.may_wrap(end, step) {
            let remaining = self.i_sub(high, low);
            let stride = if is_down { self.s_negate(step) } else { step };
            let stays_inside = self.u_less_than(stride, remaining);
            next = self.select(stays_inside, next, end);
        }
        if let Some(latch) = self.current_block() {
            self.add_incoming(counter, next, latch);
        }
        self.end_loop(values)
    }

    /// Gives the next `if` or switch a hint, such as `Flatten`.
    pub fn with_selection_control(&mut self, control: SelectionControl) -> &mut Self {
        self.next.selection_control = control;
        self
    }

    /// Gives the next loop a hint: `b.with_loop_control(LoopControl::Unroll).for_range(…)`.
    pub fn with_loop_control(&mut self, control: LoopControl) -> &mut Self {
        self.next.loop_control = control;
        self
    }

    fn known_integer(&self, value: Value) -> Option<i128> {
        Integer::of(&self.module, value)?.to()
    }

    /// Whether a step from just before `end` may leave the range of the type.
    fn may_wrap(&self, end: Value, step: Value) -> bool {
        let Some(step) = self.known_integer(step) else {
            return true;
        };
        let ty = Ty::of(&self.module, end);
        let width = ty.width().filter(|width| (1..=64).contains(width));
        let Some((end, width)) = self.known_integer(end).zip(width) else {
            return step.unsigned_abs() != 1;
        };
        let lowest = if ty.is_signed() { -1 << (width - 1) } else { 0 };
        let furthest = end.saturating_add(step - step.signum());
        !(lowest..lowest + (1 << width)).contains(&furthest)
    }
}
