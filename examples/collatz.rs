//! Builds a compute shader that replaces each number in a buffer with its count of Collatz steps:
//! `cargo run --example collatz -- OUT.spv`

use spirv_ops::{Builder, Module, builder::FinishError, spec::*};
use std::{env, error::Error, fs};

/// The shader. Capabilities, extensions and the interface are derived.
pub fn collatz() -> Result<Module, FinishError> {
    let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450).named("collatz");
    let void = b.type_void();
    let uint = b.scalar_type::<u32>();
    let [zero, one, three] = [0u32, 1, 3].map(|number| b.scalar(number));
    let numbers = b.type_runtime_array(uint);
    let buffer = b.storage_buffer(0, 0, &[numbers]);
    let invocation = b.built_in_input(BuiltIn::GlobalInvocationId);

    let main = b.function(void, &[], |b, _| {
        let id = b.load(invocation);
        let index = b.composite_extract(id, &[0]);
        let slot = b.access_chain(buffer, &[zero, index]);
        let start = b.load(slot);
        let is_above_one = |b: &mut Builder, [number, _]: [_; 2]| b.u_greater_than(number, one);
        let [_, steps] = b.while_loop([start, zero], is_above_one, |b, [number, steps]| {
            let low_bit = b.bitwise_and(number, one);
            let is_even = b.i_equal(low_bit, zero);
            let triple_plus_one = |b: &mut Builder| {
                let triple = b.i_mul(number, three);
                b.i_add(triple, one)
            };
            let half = |b: &mut Builder| b.shift_right_logical(number, one);
            let next = b.if_else(is_even, half, triple_plus_one);
            [next, b.i_add(steps, one)]
        });
        b.store(slot, steps);
    });
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
    b.finish()
}

fn main() -> Result<(), Box<dyn Error>> {
    let output = env::args_os().nth(1).ok_or("usage: collatz OUT.spv")?;
    Ok(fs::write(output, collatz()?.serialize()?)?)
}
