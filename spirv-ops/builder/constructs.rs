//! Control flow in steps: the stack of open constructs, and selections.

use super::{Builder, Carried, Position, join::Join};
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
    pub kind: Kind,
    pub header: Option<Block>,
    pub exit: Join,
    call: Call,
}

#[derive(Debug)]
pub(super) enum Kind {
    If(If),
    Switch(Switch),
    Loop(Loop),
}

#[derive(Debug)]
pub(super) struct If {
    /// The header's branch, which goes to the exit until there is an `else`.
    branch: Position,
    condition: Value,
    then: Block,
    has_else: bool,
}

#[derive(Debug)]
pub(super) struct Switch {
    /// The header's branch, which gets its targets at the end.
    branch: Position,
    selector: Value,
    cases: Vec<(u128, Block)>,
    default: Option<Block>,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub phis: Vec<Value>,
    /// The start of the continue part, until that begins.
    pub continuing: Option<Join>,
}

/// # Selections in steps
///
/// These do what [`Builder::if_else`] and its like do, without closures. So the code between two
/// steps can borrow anything, and use `?`. Each `values` is what the part that ends there hands
/// on: pass `()` for nothing. They count for nothing if the block has ended.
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
}

impl Kind {
    fn is_switch(&self) -> bool {
        matches!(self, Self::Switch(_))
    }

    pub(super) fn is_loop(&self) -> bool {
        matches!(self, Self::Loop(_))
    }

    pub(super) fn is_loop_body(&self) -> bool {
        matches!(self, Self::Loop(it) if it.continuing.is_some())
    }
}

impl Builder {
    #[track_caller]
    pub(super) fn open_construct(&mut self, kind: Kind, header: Option<Block>, exit: Join) {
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
    pub(super) fn take_construct(
        &mut self,
        expected: &str,
        fits: fn(&Kind) -> bool,
    ) -> Option<Construct> {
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
}
