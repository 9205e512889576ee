//! The row and the rules for the ops of one kind, worked out when the first of them is met.

use super::{operands, prelude::*, rows::Row, rule::Check};
use hashbrown::HashMap;

/// Opcodes below this, which are nearly all that modules use, find their selection without hashing.
const COMMON_OPCODES: usize = 512;

pub(super) struct Selection {
    pub may_look_ahead: bool,
    pub row: Option<&'static Row>,
    pub steps: Vec<Step>,
}

/// One rule to run.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub rule: &'static Rule,
    pub check: Check,
    pub operand_classes: Option<Class>,
    /// The op that the rule is written for, if a definition lends it to this one.
    pub borrowed_from: Option<Opcode>,
    /// The [`residue`]s of the rule's ops. A small module spends much of its time on selecting, and
    /// this rules out most steps at one look.
    residues: u64,
}

/// The bit for an opcode or a key, modulo 64.
fn residue(key: u32) -> u64 {
    1 << (key % u64::BITS)
}

fn residues(ops: Ops) -> u64 {
    let add = |all, key| all | residue(key);
    match ops {
        Ops::Keys(keys) => keys.iter().copied().fold(0, add),
        Ops::Opcodes(opcodes) => opcodes.iter().map(|it| it.get().into()).fold(0, add),
        Ops::With(_) | Ops::Where(_) => u64::MAX,
    }
}

pub(super) struct Selector {
    /// The rules that apply to this module.
    steps: Vec<Step>,
    common: Vec<Option<Selection>>,
    /// By opcode and by key.
    others: HashMap<(Opcode, u32), Selection>,
}

impl Selector {
    pub fn new(cx: &Context, wants_warnings: bool) -> Self {
        let is_wanted = |rule: &&Rule| (wants_warnings || !rule.is_pedantic()) && rule.applies(cx);
        let step = |rule: &'static Rule| {
            Some(Step {
                rule,
                check: rule.check?,
                operand_classes: rule.operand_classes,
                borrowed_from: None,
                residues: residues(rule.ops),
            })
        };
        Self {
            steps: Rule::all().filter(is_wanted).filter_map(step).collect(),
            common: core::iter::repeat_with(|| None)
                .take(COMMON_OPCODES)
                .collect(),
            others: HashMap::new(),
        }
    }

    #[inline]
    pub fn of(&mut self, op: OpRef, info: &'static OpInfo) -> &Selection {
        let opcode = op.opcode();
        let number = usize::from(opcode.get());
        if number < COMMON_OPCODES && !opcode.is_ext_inst() {
            return self.common[number].get_or_insert_with(|| select(&self.steps, op, info, info));
        }
        self.of_uncommon(op, info)
    }

    fn of_uncommon(&mut self, op: OpRef, info: &'static OpInfo) -> &Selection {
        let own = op.extended_info().unwrap_or(info);
        let entry = self.others.entry((op.opcode(), own.key()));
        entry.or_insert_with(|| select(&self.steps, op, info, own))
    }
}

/// `own` is the extended op's row of the grammar, or else the same as `core`.
#[cold]
fn select(all: &[Step], op: OpRef, core: &OpInfo, own: &OpInfo) -> Selection {
    let row = Row::of(own);
    let loan = row.and_then(|row| row.loan);
    let for_op = |step: &Step| {
        if step.rule.ops.contains(op.opcode(), own) {
            return Some(*step);
        }
        let (lender, _) = loan.filter(|(_, rules)| rules.contains(&step.rule.id()))?;
        Some(Step {
            borrowed_from: Some(lender),
            ..*step
        })
    };
    let wanted = match loan {
        Some(_) => u64::MAX,
        None => residue(own.key()) | residue(core.key()),
    };
    let candidates = all.iter().filter(|step| step.residues & wanted != 0);
    Selection {
        may_look_ahead: operands::may_look_ahead(op, core),
        row,
        steps: candidates.filter_map(for_op).collect(),
    }
}
