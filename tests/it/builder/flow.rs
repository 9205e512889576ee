//! Control flow in steps, ranges, hints, and control flow in a loop's header.

use super::{refused, shader};
use crate::{
    driver::{mapping, run},
    modules::spirv_val,
};
use spirv_ops::{Builder, Module, Value, op, spec::*};

#[test]
fn both_branches_borrow_the_callers_state() {
    let mut visited = Vec::new();
    shader(|b| {
        let yes = b.scalar(true);
        b.if_else_with(yes, &mut visited, |_, it| it.push(1), |_, it| it.push(2));
    });
    assert_eq!(visited, [1, 2]);
}

#[test]
fn a_block_is_terminated_where_nothing_can_run() {
    shader(|b| {
        let yes = b.scalar(true);
        let uint = b.scalar_type::<u32>();
        b.function(uint, &[uint], |b, number| {
            b.if_then(yes, |b| {
                assert!(!b.is_terminated());
                b.return_value(number[0]);
                assert!(b.is_terminated());
            });
            assert!(!b.is_terminated());
            b.begin_loop(());
            b.end_loop(());
            assert!(b.is_terminated());
            // What is built all the same needs no return value.
            b.if_then(yes, |b| assert!(b.is_terminated()));
        });
        assert!(!b.is_terminated());
    });
}

#[test]
fn a_hint_goes_to_the_next_construct_alone() {
    let module = shader(|b| {
        let yes = b.scalar(true);
        let [zero, four] = [0u32, 4].map(|it| b.scalar(it));
        b.with_loop_control(LoopControl::Unroll)
            .for_range(zero, four, (), |b, _, ()| {
                b.with_selection_control(SelectionControl::Flatten)
                    .if_then(yes, |b| {
                        b.if_then(yes, |b| b.for_range(zero, four, (), |_, _, ()| ()));
                    });
            });
    });
    let loops = module.ops_of::<op::LoopMerge>().map(|it| it.loop_control());
    assert!(loops.eq([LoopControl::Unroll, LoopControl::None]));
    let selections = module
        .ops_of::<op::SelectionMerge>()
        .map(|it| it.selection_control());
    assert!(selections.eq([SelectionControl::Flatten, SelectionControl::None]));
}

#[test]
fn steps_out_of_order_are_errors() {
    refused(|b| b.begin_else(()), "`begin_if`");
    refused(|b| b.begin_loop(()), "never ends");
    refused(|b| b.break_switch(()), "no switch");
    let break_in_step = |b: &mut Builder| {
        b.begin_loop(());
        b.begin_continuing(());
        b.break_loop(());
    };
    refused(break_in_step, "continue part");
    let value_without_else = |b: &mut Builder| {
        let yes = b.scalar(true);
        b.begin_if(yes);
        b.end_if(yes)
    };
    refused(value_without_else, "different numbers");
    let no_step = |b: &mut Builder| {
        let zero = b.scalar(0u32);
        b.for_range_by(zero, zero, zero, (), |_, _, ()| ());
    };
    refused(no_step, "cannot be 0");
}

/// How many rounds a range has.
fn rounds(b: &mut Builder, start: Value, end: Value, step: Value) -> Value {
    let [zero, one] = [0u32, 1].map(|it| b.scalar(it));
    b.for_range_by(start, end, step, zero, |b, _, count| b.i_add(count, one))
}

fn up_to_the_limit(b: &mut Builder, start: Value) -> Value {
    let [end, step] = [u32::MAX, 4].map(|it| b.scalar(it));
    rounds(b, start, end, step)
}

fn down_to_the_limit(b: &mut Builder, start: Value) -> Value {
    let int = b.scalar_type::<i32>();
    let start = b.bitcast(int, start);
    let [end, step] = [i32::MIN, -3].map(|it| b.scalar(it));
    rounds(b, start, end, step)
}

/// `for (i = 0, sum = 0; i < n; i += 2) { if (i == 4) continue; sum += i; }`
fn general_for(b: &mut Builder, n: Value) -> Value {
    let [zero, two, four] = [0u32, 2, 4].map(|it| b.scalar(it));
    let [_, sum] = b.for_loop(
        [zero, zero],
        |b, [i, _]| b.u_less_than(i, n),
        |b, [i, sum]| [b.i_add(i, two), sum],
        |b, [i, sum]| {
            let is_four = b.i_equal(i, four);
            b.if_then(is_four, |b| b.continue_loop([i, sum]));
            [i, b.i_add(sum, i)]
        },
    );
    sum
}

/// `do { n += n; } while (n < 10);`
fn do_while(b: &mut Builder, n: Value) -> Value {
    let ten = b.scalar(10u32);
    let n = b.begin_loop(n);
    let twice = b.i_add(n, n);
    let twice = b.begin_continuing(twice);
    let is_small = b.u_less_than(twice, ten);
    b.end_loop_while(is_small, twice)
}

/// `switch (n) { case 1: n += 10; case 2: n += 10; break; case 3: n += 10; }`
fn falling_through(b: &mut Builder, n: Value) -> Value {
    let ty = b.type_of(n);
    let total = b.local(ty);
    b.store(total, n);
    b.begin_switch(n);
    for case in 1..=3 {
        b.begin_case(&[case]);
        let old = b.load(total);
        let ten = b.scalar(10u32);
        let new = b.i_add(old, ten);
        b.store(total, new);
        if case == 2 {
            b.break_switch(());
        }
    }
    b.end_switch(());
    b.load(total)
}

/// `do { n += n; } while (n < 10);` in one block, whose addition is then limited to 12.
fn limited_in_a_header() -> Module {
    let mut module = mapping(|b, n| {
        let ten = b.scalar(10u32);
        let entry = b.current_block().unwrap();
        let [header, exit] = [(); 2].map(|()| b.new_block());
        b.branch(header);
        b.begin_block(header);
        let ty = b.type_of(n);
        let n = b.phi(ty, &[(n, entry)]);
        let twice = b.i_add(n, n);
        b.add_incoming(n, twice, header);
        let is_small = b.u_less_than(twice, ten);
        b.loop_merge(exit, header, LoopControl::None);
        b.branch_conditional(is_small, header, exit, &[]);
        b.begin_block(exit);
        twice
    });
    let add: op::IAdd = module.ops_of().next().unwrap();
    let n = add.operand_1();
    let limited = |b: &mut Builder| {
        let six = b.scalar(6u32);
        let is_large = b.u_greater_than(n, six);
        b.if_else(is_large, |b| b.scalar(12u32), |b| b.i_add(n, n))
    };
    module.replace_with(add.result(), limited).unwrap();
    module
}

/// Each module, some inputs, and the outputs for them.
fn cases() -> [(Module, [u32; 4], [u32; 4]); 6] {
    let above_lowest = [0, 1, 3, 7].map(|it: i32| (i32::MIN + it).cast_unsigned());
    [
        (
            mapping(up_to_the_limit),
            [0, 1, 4, 9].map(|it| u32::MAX - it),
            [0, 1, 1, 3],
        ),
        (mapping(down_to_the_limit), above_lowest, [0, 1, 1, 3]),
        (mapping(general_for), [0, 3, 5, 9], [0, 2, 2, 16]),
        (mapping(do_while), [1, 3, 5, 20], [16, 12, 10, 40]),
        (mapping(falling_through), [1, 2, 3, 4], [21, 12, 13, 4]),
        (limited_in_a_header(), [1, 3, 5, 20], [12, 12, 10, 12]),
    ]
}

#[test]
fn every_shape_verifies() {
    for (module, ..) in cases() {
        module.verify().unwrap();
    }
}

#[test]
fn control_flow_goes_anywhere_in_a_loops_header() {
    for built in [mapping(do_while), limited_in_a_header()] {
        let merge: op::LoopMerge = built.ops_of().next().unwrap();
        for op in merge.parent_block().unwrap().ops() {
            let mut module = built.clone();
            let branch = |b: &mut Builder| {
                let yes = b.scalar(true);
                b.if_then(yes, |_| ());
            };
            module.insert_before(op.handle(), branch).unwrap();
            module.verify().unwrap();
        }
    }
}

#[test]
#[ignore = "needs spirv-val and lavapipe"]
fn every_shape_computes_what_c_does() {
    for (module, inputs, outputs) in cases() {
        assert_eq!(spirv_val(&module.serialize().unwrap()), Ok(()));
        assert_eq!(run(&module, &inputs), outputs);
    }
}
