use super::{FLOW, NAMES, binary, bytes, options, preserving, raw, text};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use spirv_ops::{
    Module,
    asm::{assemble_with, disassemble_with},
};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|at| line(at) + "\n").collect()
}

fn friendly(source: &str) -> String {
    text(&binary(source), |it| it.indent = false)
}

#[test]
fn equal_names_are_numbered_without_a_search() {
    let names = friendly(&lines(100_000, |id| format!("OpName %{id} \"x\"")));
    assert!(names.ends_with("OpName %x_99998 \"x\"\n"));
}

#[test]
fn a_name_of_over_256_bytes_gives_way_to_the_number() {
    let named = |length| {
        let name = "x".repeat(length);
        friendly(&format!(
            "OpName %1 \"{name}\"\n%1 = OpTypeBool\n%2 = OpTypeVector %1 2"
        ))
    };
    assert!(named(254).contains("\n%v2xx"));
    assert!(named(256).contains("x = OpTypeBool\n%2 = OpTypeVector %xx"));
    assert!(named(257).ends_with("\n%1 = OpTypeBool\n%v21 = OpTypeVector %1 2\n"));
}

#[test]
fn names_that_double_stay_short() {
    let names = friendly(&lines(100, |id| {
        format!("%{} = OpTypeArray %{id} %{id}", id + 1)
    }));
    assert!(names.split_whitespace().all(|word| word.len() <= 257));
}

#[test]
fn indentation_stops_at_the_nesting_limit() {
    let source = lines(20_000, |id| {
        format!("%{id} = OpLabel\nOpBranchConditional %0 %{} %{id}", id + 1)
    });
    let nested = text(&binary(&source), |it| {
        (it.nested_indent, it.limits.max_region_nesting) = (true, 2)
    });
    assert_eq!(
        nested.lines().last().unwrap().find("Op"),
        Some(15 + 2 * 4 + 2)
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_words_never_panic_and_their_text_assembles(
        source in select(&[FLOW, NAMES][..]),
        flips in vec((any::<Index>(), 0..32u32), 1..4),
    ) {
        let mut words = binary(source);
        for (at, bit) in flips {
            *at.get_mut(&mut words[5..]) ^= 1u32 << bit;
        }
        let everything = options(|it| {
            it.comments = true;
            it.nested_indent = true;
            it.reorder_blocks = true;
            it.handle_unknown_opcodes = true;
        });
        if disassemble_with(&bytes(&words), &everything).is_ok() {
            let once = text(&words, raw);
            match assemble_with(&once, &preserving()) {
                Ok(again) => prop_assert_eq!(text(&again, raw), once),
                // As spirv-as does, the assembler refuses some types that the disassembler shows.
                Err(errors) => {
                    let message = errors.errors()[0].message();
                    let is_known = |known| message.contains(known);
                    prop_assert!(is_known("already defined") || is_known("bits wide"), "{errors}");
                }
            }
        }
    }

    #[test]
    fn damaged_text_gives_words_or_an_error_within_it(
        source in select(&[FLOW, NAMES][..]),
        edits in vec((any::<Index>(), select(&b" \n\"\\%=!|;(),-.0xOp\0"[..])), 1..6),
        end in any::<Index>(),
    ) {
        let mut damaged = source.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut damaged) = byte;
        }
        for part in [&damaged[..], &damaged[..end.index(damaged.len())]] {
            let part = String::from_utf8_lossy(part);
            if let Err(errors) = Module::from_assembly(&part) {
                let lines = part.split('\n').count();
                prop_assert!(errors.errors().iter().all(|error| error.line() <= lines));
            }
        }
    }
}
