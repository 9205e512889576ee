//! Seeded properties: damaged binaries, and random sequences of edits.

use crate::modules::{SHADER, id, module, words};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};
use spirv_ops::{Module, ir::Location, op, spec::*};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Whatever deserializes serializes to the same words, and can be given to everything else.
fn exercise(words: &[u32]) -> bool {
    let Ok(mut module) = spirv_ops::deserialize_words(words) else {
        return false;
    };
    assert_eq!(module.serialize_words().unwrap(), words);
    let _ = (
        module.verify(),
        module.to_assembly(),
        spirv_ops::mlir::print(&module),
        facts(&module),
    );
    let _ = (
        module.update_vce(&Default::default()),
        module.canonicalize(),
    );
    module.strip_debug();
    spirv_ops::deserialize(&module.serialize().unwrap()).unwrap();
    let _ = module.compact_ids();
    true
}

#[test]
fn a_binary_cut_at_any_word_is_refused_or_survives() {
    let words = words(SHADER);
    let accepted: Vec<_> = (0..=words.len())
        .filter(|&length| exercise(&words[..length]))
        .collect();
    // The header, then each op up to the memory model, since the entry point names what comes last.
    assert_eq!(accepted, [5, 7, 13, 16, words.len()]);
}

/// All that the indexes know, in a form that does not depend on how the module came about.
pub fn facts(module: &Module) -> Vec<String> {
    let describe = |op: spirv_ops::OpRef| {
        let parents = (
            op.parent_function().map(|it| it.id()),
            op.parent_block().map(|it| it.id()),
        );
        let mut notes = Vec::new();
        if let Some(id) = op.result() {
            notes.extend(
                module
                    .uses(id)
                    .map(|it| format!("{} {}", it.op(), it.operand_name())),
            );
            notes.extend(module.decorations(id).map(|it| format!("{it:?}")));
            notes.extend(module.name(id).map(String::from));
        }
        notes.sort();
        format!("{op} {parents:?} {:?} {notes:?}", op.location())
    };
    module.ops().map(describe).collect()
}

/// One edit, with its ops picked at random. Tells whether it was done.
fn edit(module: &mut Module, (kind, first, second, number): (u8, Index, Index, u32)) -> bool {
    let ops: Vec<_> = module.ops().collect();
    let values: Vec<_> = ops
        .iter()
        .filter_map(|op| module.value(op.result()?))
        .collect();
    let op = first.get(&ops).handle();
    let anchor = second.get(&ops).handle();
    let a = *first.get(&values);
    let b = *second.get(&values);
    match kind {
        0 => module.erase(op).is_ok(),
        1 => module.move_before(op, anchor).is_ok(),
        2 => module.move_after(op, anchor).is_ok(),
        3 => module.replace_all_uses(a, b).is_ok(),
        4 => module
            .replace_with(a, |builder| builder.copy_object(b))
            .is_ok(),
        5 => module
            .replace_with(a, |builder| builder.scalar(number as f32))
            .is_ok(),
        6 => module.replace_with(op, |builder| builder.kill()).is_ok(),
        7 => module
            .insert_before(op, |builder| builder.f_negate(b))
            .is_ok(),
        8 => module
            .insert_after(op, |builder| {
                builder.if_then(b, |builder| builder.store(a, b))
            })
            .is_ok(),
        9 => module.set_operand(a, op::FSub::OPERAND_1, b).is_ok(),
        10 => module.decorate(a, Decoration::Location(number)).is_ok(),
        11 => module.remove_decoration(a, DecorationKind::RelaxedPrecision),
        12 => module.set_name(a, &*"n".repeat(number as usize)).is_ok(),
        _ => module
            .set_location(op, (number > 1).then(|| Location::new("b.frag", number, 1)))
            .is_ok(),
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn flipped_bits_are_refused_or_survive(
        flips in vec((any::<Index>(), prop_oneof![0..6u32, 0..32u32]), 1..3),
    ) {
        let mut words = words(SHADER);
        for (at, bit) in flips {
            *at.get_mut(&mut words[1..]) ^= 1 << bit;
        }
        exercise(&words);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn edits_keep_the_module_readable_and_its_indexes_true(
        steps in vec((0..14u8, any::<Index>(), any::<Index>(), 0..8u32), 1..25),
    ) {
        let mut module = module(SHADER);
        let anchor = module.op(id(6)).unwrap().handle();
        for step in steps {
            let before = facts(&module);
            let is_done = edit(&mut module, step);
            let reread = spirv_ops::deserialize(&module.serialize().unwrap());
            prop_assert!(reread.is_ok(), "{reread:?} for {module:?}");
            let known = facts(&module);
            let expected = if is_done { facts(&reread.unwrap()) } else { before };
            prop_assert_eq!(known.iter().zip(&expected).find(|(a, b)| a != b), None);
            prop_assert_eq!(known.len(), expected.len());
        }
        prop_assert_eq!(module.op(anchor).unwrap().result(), Some(id(6)));
    }
}
