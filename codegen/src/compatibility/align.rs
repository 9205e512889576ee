//! Which operand of an op's new form each operand of its old form has become.
//!
//! Every pair gets a score from its kinds and names, and the alignment that keeps the order and has
//! the highest sum wins. If several do, nothing is guessed.

use super::items::{Operands, shape};
use crate::model::Operand;

const SAME_NAME: u32 = 1000;
const SHARED_WORD: u32 = 24;
const SAME_SHAPE: u32 = 10;
const SIMILAR_SPELLING: u32 = 4;
const SAME_PLACE: u32 = 1;

/// An old operand's name and a new one's.
pub(super) type Pair<'a> = (&'a str, &'a str);

#[derive(Debug, Default, PartialEq)]
pub(super) struct Alignment<'a> {
    pub renamed: Vec<Pair<'a>>,
    /// Pairs that are as likely as others, which they rule out.
    pub doubtful: Vec<Pair<'a>>,
}

/// `settled` pairs count as known; one with no new name says that the operand is gone.
pub(super) fn align<'a>(old: Operands<'a>, new: Operands<'a>, settled: &[Pair]) -> Alignment<'a> {
    let has = |list: &[Operand], name: &str| list.iter().any(|operand| operand.name == name);
    if old.1.iter().all(|operand| has(new.1, &operand.name)) {
        return Alignment::default();
    }
    let score = |i: usize, j: usize| {
        let pair = (old.1[i].name.as_str(), new.1[j].name.as_str());
        if pair.0 == pair.1 || settled.contains(&pair) {
            return SAME_NAME;
        }
        let is_spoken_for = has(new.1, pair.0)
            || has(old.1, pair.1)
            || settled.iter().any(|it| it.0 == pair.0 || it.1 == pair.1);
        if is_spoken_for {
            return 0;
        }
        let is_same_shape = shape(old.0, &old.1[i]) == shape(new.0, &new.1[j]);
        let is_same_place = i == j && old.1.len() == new.1.len();
        let layout = SAME_SHAPE * u32::from(is_same_shape) + SAME_PLACE * u32::from(is_same_place);
        if layout == 0 {
            return 0;
        }
        layout + likeness(pair.0, pair.1)
    };
    let best = best_pairs(old.1.len(), new.1.len(), &score);
    let mut alignment = Alignment::default();
    for &(i, j) in &best {
        let pair = (old.1[i].name.as_str(), new.1[j].name.as_str());
        let fits = |&(k, l): &(usize, usize)| k.cmp(&i) == l.cmp(&j);
        if pair.0 == pair.1 {
            continue;
        }
        match settled.contains(&pair) || best.iter().all(fits) {
            true => alignment.renamed.push(pair),
            false => alignment.doubtful.push(pair),
        }
    }
    alignment
}

/// Every pair of places that is part of some alignment with the highest sum.
fn best_pairs(
    rows: usize,
    columns: usize,
    score: &dyn Fn(usize, usize) -> u32,
) -> Vec<(usize, usize)> {
    let before = sums(rows, columns, score);
    let after = sums(rows, columns, &|i, j| score(rows - 1 - i, columns - 1 - j));
    let mut pairs = Vec::new();
    for i in 0..rows {
        for j in 0..columns {
            let own = score(i, j);
            let sum = before[i][j] + own + after[rows - 1 - i][columns - 1 - j];
            if own != 0 && sum == before[rows][columns] {
                pairs.push((i, j));
            }
        }
    }
    pairs
}

/// For each `i` and `j`, the highest sum for the first `i` old and the first `j` new operands.
fn sums(rows: usize, columns: usize, score: &dyn Fn(usize, usize) -> u32) -> Vec<Vec<u32>> {
    let mut sums = vec![vec![0; columns + 1]; rows + 1];
    for i in 0..rows {
        for j in 0..columns {
            let unpaired = sums[i][j + 1].max(sums[i + 1][j]);
            sums[i + 1][j + 1] = unpaired.max(sums[i][j] + score(i, j));
        }
    }
    sums
}

fn likeness(old: &str, new: &str) -> u32 {
    let is_shared = |word: &&str| {
        let singular = word.trim_end_matches('s');
        word.len() > 2
            && new
                .split('_')
                .any(|it| it.trim_end_matches('s') == singular)
    };
    match old.split('_').filter(is_shared).count() {
        0 if is_spelt_alike(old.as_bytes(), new.as_bytes()) => SIMILAR_SPELLING,
        shared => SHARED_WORD * shared as u32,
    }
}

/// Whether they start alike, and the shorter is an initial or has most of its letters in the other.
fn is_spelt_alike(old: &[u8], new: &[u8]) -> bool {
    let shorter = old.len().min(new.len());
    let common = sums(old.len(), new.len(), &|i, j| u32::from(old[i] == new[j]));
    let common = common[old.len()][new.len()] as usize;
    old.first() == new.first() && (shorter <= 2 || common * 2 > shorter)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Count, Model, OperandKind};

    /// The renamed pairs, then the doubtful ones.
    fn aligned(old: &str, new: &str, settled: &[Pair]) -> [String; 2] {
        let operand = |name: &str| Operand {
            name: name.into(),
            kind: OperandKind::Integer,
            second: None,
            count: Count::One,
        };
        let model = Model::default();
        let old: Vec<_> = old.split(' ').map(operand).collect();
        let new: Vec<_> = new.split(' ').map(operand).collect();
        let alignment = align((&model, &old), (&model, &new), settled);
        [alignment.renamed, alignment.doubtful].map(|pairs| {
            let pairs = pairs.iter().map(|(old, new)| format!("{old}>{new}"));
            pairs.collect::<Vec<_>>().join(" ")
        })
    }

    #[test]
    fn an_operand_in_the_middle_starts_no_chain_of_renames() {
        let old = "a m1 enable_subnormals rounding_mode rounding_accuracy";
        let new = "a ma to_sign subnormal rounding accuracy";
        let renamed =
            "m1>ma enable_subnormals>subnormal rounding_mode>rounding rounding_accuracy>accuracy";
        assert_eq!(aligned(old, new, &[]), [renamed, ""]);
    }

    #[test]
    fn one_gained_and_one_lost_are_told_from_renames() {
        let found = aligned("sign low_bits high_bits", "low high scale", &[]);
        assert_eq!(found, ["low_bits>low high_bits>high", ""]);
        assert_eq!(aligned("left right", "x y", &[]), ["left>x right>y", ""]);
    }

    #[test]
    fn what_could_be_either_is_doubtful_until_it_is_settled() {
        let found = |settled| aligned("size", "scale length", settled);
        assert_eq!(found(&[]), ["", "size>scale size>length"]);
        assert_eq!(found(&[("size", "length")]), ["size>length", ""]);
        assert_eq!(found(&[("size", "")]), ["", ""]);
    }
}
