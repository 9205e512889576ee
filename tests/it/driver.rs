//! Built and rewritten shaders compute the right numbers on a real driver.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/collatz.rs"]
mod collatz;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/rewrite_fsub.rs"]
pub mod rewrite_fsub;

use crate::vulkan;
use spirv_ops::{Builder, Module, Value, op, spec::*};

/// A shader that maps each word of the buffer.
pub fn mapping(map: impl FnOnce(&mut Builder, Value) -> Value) -> Module {
    let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
    let void = b.type_void();
    let uint = b.scalar_type::<u32>();
    let zero = b.scalar(0u32);
    let words = b.type_runtime_array(uint);
    let buffer = b.storage_buffer(0, 0, &[words]);
    let invocation = b.built_in_input(BuiltIn::GlobalInvocationId);
    let main = b.function(void, &[], |b, _| {
        let x = b.access_chain(invocation, &[zero]);
        let index = b.load(x);
        let slot = b.access_chain(buffer, &[zero, index]);
        let input = b.load(slot);
        let output = map(b, input);
        b.store(slot, output);
    });
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
    b.finish().unwrap_or_else(|error| panic!("{error}"))
}

/// Nested loops with a break, a continue and a switch; [`tangle_on_host`] computes the same.
pub fn tangle() -> Module {
    mapping(|b, n| {
        let [zero, one, four, limit] = [0u32, 1, 4, 200].map(|it| b.scalar(it));
        b.for_range(zero, n, zero, |b, i, sum| {
            let is_enough = b.u_greater_than(sum, limit);
            b.if_then(is_enough, |b| {
                let marked = b.i_add(sum, limit);
                b.break_loop(marked);
            });
            let phase = b.u_mod(i, four);
            let sum = b.switch_cases(phase, &[&[0, 2], &[1]], |b, arm| match arm {
                Some(0) => b.for_range(zero, i, sum, |b, j, sum| b.i_add(sum, j)),
                Some(_) => {
                    b.continue_loop(sum);
                    sum
                }
                None => b.i_add(sum, four),
            });
            b.i_add(sum, one)
        })
    })
}

fn tangle_on_host(n: u32) -> u32 {
    let mut sum = 0;
    for i in 0..n {
        match i % 4 {
            _ if sum > 200 => return sum + 200,
            0 | 2 => sum += (0..i).sum::<u32>() + 1,
            1 => {}
            _ => sum += 5,
        }
    }
    sum
}

pub fn run(module: &Module, data: &[u32]) -> Vec<u32> {
    vulkan::run(&module.serialize_words().unwrap(), data, data.len() as u32)
}

#[test]
#[ignore = "needs lavapipe"]
fn the_built_example_counts_collatz_steps() {
    assert_eq!(
        run(&collatz::collatz().unwrap(), &[1, 2, 6, 7, 27, 97]),
        [0, 1, 8, 16, 111, 118]
    );
}

#[test]
#[ignore = "needs lavapipe"]
fn control_flow_helpers_carry_the_right_values() {
    let inputs: Vec<u32> = (0..24).collect();
    assert_eq!(
        run(&tangle(), &inputs),
        inputs
            .iter()
            .map(|&n| tangle_on_host(n))
            .collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs lavapipe"]
fn a_rewritten_shader_gives_the_same_numbers() {
    let mut module = mapping(|b, input| {
        let float = b.scalar_type::<f32>();
        let uint = b.scalar_type::<u32>();
        let ten = b.scalar(10.0f32);
        let half = b.scalar(0.5f32);
        let x = b.bitcast(float, input);
        let rest = b.f_sub(ten, x);
        let less = b.f_sub(rest, half);
        b.bitcast(uint, less)
    });
    let inputs = [1.0, -2.5, 100.0].map(f32::to_bits);
    let outputs = [8.5, 12.0, -90.5].map(f32::to_bits);
    assert_eq!(run(&module, &inputs), outputs);
    assert_eq!(rewrite_fsub::rewrite(&mut module), Ok(2));
    assert_eq!(module.ops_of::<op::FSub>().count(), 0);
    assert_eq!(run(&module, &inputs), outputs);
}
