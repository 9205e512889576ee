//! Valid modules that are large in one respect each. At scale 1 each has about 2.5 MB.

use spirv_ops::{Builder, Value, spec::*};

pub type Shape = fn(usize) -> Builder;

pub const SHAPES: [(&str, Shape); 4] = [
    ("functions", functions),
    ("blocks", blocks),
    ("types", types),
    ("names", names),
];

fn shader(body: impl FnOnce(&mut Builder, Value) -> Value) -> Builder {
    let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
    let void = b.type_void();
    let float = b.scalar_type::<f32>();
    let cell = b.global(StorageClass::Private, float);
    let main = b.function(void, &[], |b, _| {
        let input = b.load(cell);
        let output = body(b, input);
        b.store(cell, output);
    });
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
    b
}

/// 25,000 small functions, all called.
fn functions(scale: usize) -> Builder {
    shader(|b, input| {
        let float = b.scalar_type::<f32>();
        (0..25_000 * scale).fold(input, |value, _| {
            let callee = b.function(float, &[float], |b, parameters| {
                let one = b.scalar(1.0f32);
                let square = b.f_mul(parameters[0], parameters[0]);
                let less = b.f_sub(square, one);
                b.return_value(less);
            });
            b.function_call(callee, &[value])
        })
    })
}

/// One function of 100,000 blocks.
fn blocks(scale: usize) -> Builder {
    shader(|b, input| {
        let one = b.scalar(1.0f32);
        let is_small = b.f_ord_less_than(input, input);
        (0..33_334 * scale).fold(input, |value, _| {
            b.if_else(is_small, |b| b.f_sub(value, one), |_| value)
        })
    })
}

/// 100,000 types: arrays of each length, and a pointer to each.
fn types(scale: usize) -> Builder {
    shader(|b, input| {
        let float = b.scalar_type::<f32>();
        for length in 1..=50_000 * scale as u32 {
            let length = b.scalar(length);
            let array = b.type_array(float, length);
            b.type_pointer(StorageClass::Private, array);
        }
        input
    })
}

/// 100,000 values of one name.
fn names(scale: usize) -> Builder {
    shader(|b, input| {
        (0..100_000 * scale).fold(input, |value, _| {
            let negated = b.f_negate(value);
            b.name(negated, "x");
            negated
        })
    })
}
