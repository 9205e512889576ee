//! Structured control flow in steps: a `begin_` call opens a construct, and an `end_` call closes it.

use super::{
    Builder, Carried, Position,
    join::{Join, MISMATCH},
};
use crate::{
    Block, Value,
    diagnostic::Call,
    ir::Constant,
    spec::{Opcode, walk::Context, words::Words},
};
use alloc::vec::Vec;
use core::{mem, panic::Location};

/// A construct that has begun and not ended.
#[derive(Debug)]
pub(super) struct Construct {
    kind: Kind,
    header: Option<Block>,
    exit: Join,
    call: Call,
}

#[derive(Debug)]
enum Kind {
    If(If),
    Switch(Switch),
    Loop(Loop),
}

#[derive(Debug)]
struct If {
    /// The header's branch, which goes to the exit until there is an `else`.
    branch: Position,
    condition: Value,
    then: Block,
    has_else: bool,
}

#[derive(Debug)]
struct Switch {
    /// The header's branch, which gets its targets at the end.
    branch: Position,
    selector: Value,
    cases: Vec<(u128, Block)>,
    default: Option<Block>,
}

#[derive(Debug)]
struct Loop {
    phis: Vec<Value>,
    /// The start of the continue part, until that begins.
    continuing: Option<Join>,
}

/// # Control flow in steps
///
/// These do what [`Builder::if_else`] and its like do, without closures. So the code between two
/// steps can borrow anything, and use `?`. Each `values` is what the part that ends there hands
/// on: pass `()` for nothing. They count for nothing if the block has ended.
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
    /// Begins what runs if the condition holds.
    #[track_caller]
    pub fn begin_if(&mut self, condition: Value) {
        let exit = self.begin_selection();
        let then = self.new_block();
        let header = self.current_block();
        self.branch_conditional(condition, then, exit.block, &[]);
        let kind = Kind::If(If {
            branch: self.position(),
            condition,
            then,
            has_else: false,
        });
        self.open_construct(kind, header, exit);
        self.begin_successor(then, header);
    }

    /// Ends the first arm of an `if`, and begins the other.
    #[track_caller]
    pub fn begin_else(&mut self, values: impl Carried) {
        let is_in_then = |kind: &Kind| matches!(kind, Kind::If(it) if !it.has_else);
        let Some(mut open) = self.take_construct("`begin_if`", is_in_then) else {
            return;
        };
        self.arrive(&mut open.exit, values.into_values());
        let otherwise = self.new_block();
        if let Kind::If(it) = &mut open.kind {
            it.has_else = true;
            let opcode = Opcode::BranchConditional;
            let branch = Words::of(&[&opcode, &it.condition, &it.then, &otherwise]);
            self.rewrite_at(it.branch, branch);
        }
        self.begin_successor(otherwise, open.header);
        self.constructs.push(open);
    }

    /// Ends an `if`, and returns the values of the arm that ran. Only one with two arms has any.
    #[track_caller]
    pub fn end_if<C: Carried>(&mut self, values: C) -> C {
        let is_if = |kind: &Kind| matches!(kind, Kind::If(_));
        let Some(mut open) = self.take_construct("`begin_if`", is_if) else {
            return values;
        };
        if matches!(&open.kind, Kind::If(it) if !it.has_else) {
            open.exit.add_edge(open.header, Vec::new());
        }
        self.end_selection(open.exit, values)
    }

    /// Begins a switch. A case or the default must begin next.
    #[track_caller]
    pub fn begin_switch(&mut self, selector: Value) {
        let exit = self.begin_selection();
        let header = self.current_block();
        self.switch(selector, exit.block, &[]);
        let kind = Kind::Switch(Switch {
            branch: self.position(),
            selector,
            cases: Vec::new(),
            default: None,
        });
        self.open_construct(kind, header, exit);
    }

    /// Begins the arm for these values of the selector.
    ///
    /// As in C, the arm before falls through unless it has ended, as by [`Builder::break_switch`].
    #[track_caller]
    pub fn begin_case(&mut self, numbers: &[i128]) {
        self.begin_arm(Some(numbers));
    }

    /// Begins the arm for all other values of the selector, as [`Builder::begin_case`] does.
    #[track_caller]
    pub fn begin_default(&mut self) {
        self.begin_arm(None);
    }

    /// Leaves the innermost switch, which then returns these values. This ends the block.
    #[track_caller]
    pub fn break_switch(&mut self, values: impl Carried) {
        let is_if = |it: &Construct| matches!(it.kind, Kind::If(_));
        let index = self.constructs.iter().rposition(|it| !is_if(it));
        let is_switch = |&index: &usize| matches!(self.constructs[index].kind, Kind::Switch(_));
        let Some(index) = index.filter(is_switch) else {
            return self.fail("there is no switch to break, or a loop is in between");
        };
        let mut constructs = mem::take(&mut self.constructs);
        self.arrive(&mut constructs[index].exit, values.into_values());
        self.constructs = constructs;
    }

    /// Ends a switch, and returns the values that left it. Only one with a default has any.
    #[track_caller]
    pub fn end_switch<C: Carried>(&mut self, values: C) -> C {
        let Some(mut open) = self.take_construct("`begin_switch`", Kind::is_switch) else {
            return values;
        };
        if let Kind::Switch(it) = &open.kind {
            if it.default.is_none() {
                open.exit.add_edge(open.header, Vec::new());
            }
            let default = it.default.unwrap_or(open.exit.block);
            let mut branch = Words::of(&[&Opcode::Switch]);
            self.encode_switch(&mut branch, it.selector, default, &it.cases);
            self.rewrite_at(it.branch, branch);
        }
        self.end_selection(open.exit, values)
    }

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
}

impl Kind {
    fn is_switch(&self) -> bool {
        matches!(self, Self::Switch(_))
    }

    fn is_loop(&self) -> bool {
        matches!(self, Self::Loop(_))
    }

    fn is_loop_body(&self) -> bool {
        matches!(self, Self::Loop(it) if it.continuing.is_some())
    }
}

impl Builder {
    #[track_caller]
    fn open_construct(&mut self, kind: Kind, header: Option<Block>, exit: Join) {
        let call = Location::caller();
        self.constructs.push(Construct {
            kind,
            header,
            exit,
            call,
        });
    }

    /// Takes the innermost construct, which must be the `expected` one.
    #[track_caller]
    fn take_construct(&mut self, expected: &str, fits: fn(&Kind) -> bool) -> Option<Construct> {
        let open = self.constructs.pop_if(|open| fits(&open.kind));
        if open.is_none() {
            self.fail(format_args!(
                "this needs a {expected} as the innermost open construct"
            ));
        }
        open
    }

    /// Fails at the call that began a construct which is still open.
    pub(super) fn refuse_open_constructs(&mut self) {
        if let Some(open) = self.constructs.pop() {
            self.fail_at(open.call, "this construct never ends");
        }
    }

    #[track_caller]
    fn begin_selection(&mut self) -> Join {
        let control = mem::take(&mut self.next.selection_control);
        let exit = self.new_join();
        self.selection_merge(exit.block, control);
        exit
    }

    #[track_caller]
    fn end_selection<C: Carried>(&mut self, mut exit: Join, values: C) -> C {
        exit.sample = values.into_values();
        let values = exit.sample.clone();
        self.arrive(&mut exit, values);
        C::from_values(self.begin_join(exit))
    }

    /// Begins a case, or with `None` the default.
    #[track_caller]
    fn begin_arm(&mut self, numbers: Option<&[i128]>) {
        let Some(mut open) = self.take_construct("`begin_switch`", Kind::is_switch) else {
            return;
        };
        let block = self.new_block();
        if let Kind::Switch(it) = &mut open.kind {
            if numbers.is_none() && it.default.replace(block).is_some() {
                self.fail("the switch has a default already");
            }
            for &number in numbers.unwrap_or_default() {
                it.cases.push((self.case_bits(it.selector, number), block));
            }
        }
        if self.leave().is_some() {
            self.branch(block);
        }
        self.begin_successor(block, open.header);
        self.constructs.push(open);
    }

    #[track_caller]
    fn case_bits(&mut self, selector: Value, number: i128) -> u128 {
        let ty = self.type_of(selector);
        let ty = self.module.number_type(ty.0);
        if ty
            .and_then(|ty| Constant::Signed(number).literal(ty))
            .is_none()
        {
            self.fail(format_args!(
                "the selector {selector} cannot hold the case {number}"
            ));
        }
        number.cast_unsigned()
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
