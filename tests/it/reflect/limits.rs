//! Modules that are deep, vast or damaged.

use super::{function, module, named};
use spirv_ops::{
    Module,
    analysis::{ConstantProblem, Constants, LayoutRules, Layouts, MatrixOrder},
    reflect::{Cause, PipelineLayout},
};

const DEEP: usize = 10_000;

/// `%t0` is the first, and `%last` the last, of ops that each take the one before as `@`.
fn chain(first: &str, next: &str, length: usize) -> String {
    let link = |name: &str, index: usize| {
        format!(
            "%{name} = {}\n",
            next.replace('@', &format!("%t{}", index - 1))
        )
    };
    let links: String = (1..length)
        .map(|index| link(&format!("t{index}"), index))
        .collect();
    format!("%t0 = {first}\n{links}{}", link("last", length))
}

#[test]
fn long_chains_need_no_stack() {
    let head = "OpName %last \"last\"";
    let sums = module(
        head,
        &chain(
            "OpSpecConstant %u32 0",
            "OpSpecConstantOp %u32 IAdd @ %one",
            DEEP,
        ),
    );
    let last = sums.value(named(&sums, "last")).unwrap();
    assert_eq!(Constants::with_defaults(&sums).integer(last), Ok(DEEP));

    let structs = module(
        head,
        &chain("OpTypeStruct %u32", "OpTypeStruct %u32 @", DEEP),
    );
    let last = structs.ty(named(&structs, "last")).unwrap();
    let layout = Layouts::new(&structs, LayoutRules::Std430).of(last, MatrixOrder::ColumnMajor);
    assert_eq!(layout.unwrap().size, 4 + 4 * DEEP as u64);
}

#[test]
fn an_insertion_into_a_vast_null_is_refused() {
    let module = module(
        "OpName %last \"last\"",
        "%length = OpConstant %u32 4000000000
         %vast = OpTypeArray %u32 %length
         %null = OpConstantNull %vast
         %last = OpSpecConstantOp %vast CompositeInsert %one %null 5",
    );
    let last = module.value(named(&module, "last")).unwrap();
    let error = Constants::with_defaults(&module).get(last).unwrap_err();
    assert_eq!(error.problem, ConstantProblem::TooLarge);
}

#[test]
fn an_input_that_is_too_deep_or_too_large_is_refused() {
    let cause = |types: String| {
        let input = "%pointer = OpTypePointer Input %last\n%it = OpVariable %pointer Input";
        let rest = types + input + &function("main", "");
        let reflection = module("OpEntryPoint Vertex %main \"main\" %it", &rest).reflect();
        *reflection.unwrap_err().cause()
    };
    assert_eq!(
        cause(chain("OpTypeStruct %u32", "OpTypeStruct @", 300)),
        Cause::TooDeep(255)
    );
    assert!(matches!(
        cause("%last = OpTypeArray %last %two\n".into()),
        Cause::TooLarge(_)
    ));
}

#[test]
fn no_change_of_one_word_makes_it_panic() {
    let indirect = include_str!("../../fixtures/reflect/reflect_indirect_use.spvasm");
    let sized = include_str!("../../fixtures/reflect/reflect_spec_sized.spvasm");
    let tint = spirv_ops::deserialize(include_bytes!("../../../examples/shaders/tint.spv"));
    let assembled = [indirect, sized].map(|text| Module::from_assembly(text).unwrap());
    let mut answers = 0;
    for module in assembled.into_iter().chain(tint) {
        let words = module.serialize_words().unwrap();
        for (at, &word) in words.iter().enumerate() {
            for other in [0, word ^ 1, word ^ 6, u32::MAX] {
                let mut damaged = words.clone();
                damaged[at] = other;
                if let Ok(module) = spirv_ops::deserialize_words(&damaged)
                    && let Ok(reflection) = module.reflect()
                {
                    PipelineLayout::new(reflection.entry_points.iter().map(|it| (&reflection, it)));
                    answers += 1;
                }
            }
        }
    }
    assert!(answers > 500, "{answers}");
}
