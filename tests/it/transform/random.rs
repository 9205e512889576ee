//! Each pass on seeded random programs. `SPIRV_OPS_SEEDS=100..2000` picks other seeds.

use super::{
    after,
    programs::{SLOTS, library, program},
    specialize, valid,
};
use crate::{modules::spirv_val, vulkan};
use spirv_ops::{
    Module,
    analysis::Specialization,
    passes::{FoldBranches, SpecializeOptions},
    spec::Opcode,
};
use std::ops::Range;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("SPIRV_OPS_SEEDS") else {
        return usual;
    };
    let (start, end) = chosen.split_once("..").expect("a range such as 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

/// A program, and what the passes make of it.
fn variants(seed: u64) -> Vec<(&'static str, Module)> {
    let flag = seed.is_multiple_of(2);
    let mode = (seed % 3) as u32;
    // The defaults are the values, so that the original computes the same.
    let with_defaults = |text: String| {
        let constant = if flag { "True" } else { "False" };
        let text = text.replace("SpecConstantTrue", &format!("SpecConstant{constant}"));
        valid(&text.replace(
            "SpecConstant %uint 1",
            &format!("SpecConstant %uint {mode}"),
        ))
    };
    let original = with_defaults(program(seed, false));
    let options = SpecializeOptions {
        values: Specialization::new().with(0, flag).with(1, mode),
        fold_branches: FoldBranches::All,
        ..Default::default()
    };

    let specialized = after(&valid(&program(seed, false)), |it| specialize(it, &options));
    let inlined = after(&original, |it| it.inline_calls(&Default::default()));
    assert_eq!(super::count(&inlined, Opcode::FunctionCall), 0);
    let trimmed = after(&original, |it| it.remove_dead_code(&Default::default()));
    let parts = [program(seed, true), library(seed)].map(with_defaults);
    let linked = Module::link(&[&parts[0], &parts[1]], &Default::default()).unwrap();
    let all = after(&linked, |it| {
        it.inline_calls(&Default::default())?;
        specialize(it, &options)?;
        it.remove_dead_code(&Default::default())
    });
    let optimized = after(&original, |it| it.optimize(&Default::default()));
    let frozen = after(&specialized, |it| it.optimize(&Default::default()));
    vec![
        ("nothing", original),
        ("specialize", specialized),
        ("inline", inlined),
        ("dce", trimmed),
        ("link", linked),
        ("all", all),
        ("optimize", optimized),
        ("specialize and optimize", frozen),
    ]
}

#[test]
fn random_programs_stay_valid_and_come_to_rest() {
    for seed in seeds(0..12) {
        println!("seed {seed}");
        variants(seed);
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_what_passes_make_of_random_programs() {
    for seed in seeds(12..24) {
        for (pass, module) in variants(seed) {
            let verdict = spirv_val(&module.serialize().unwrap());
            assert_eq!(verdict, Ok(()), "{pass} with seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn random_programs_compute_the_same_after_each_pass() {
    let data: Vec<u32> = (0..SLOTS).map(|slot| slot * 2_654_435 + 1).collect();
    for seed in seeds(0..6) {
        let mut expected = None;
        for (pass, module) in variants(seed) {
            let got = vulkan::run(&module.serialize_words().unwrap(), &data, 1);
            assert_ne!(got, data);
            assert_eq!(
                *expected.get_or_insert(got.clone()),
                got,
                "{pass} with seed {seed}"
            );
        }
    }
}
