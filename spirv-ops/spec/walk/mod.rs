//! The one operand walker: it says what each word of an instruction is, from the tables.
//!
//! [`Expected`] knows which operand comes next, and serves text as well as words. [`Walker`] runs
//! it over words.

mod expected;

pub(crate) use expected::{Expected, Next};

use super::{
    Count, Import, KindInfo, OpInfo, Opcode, OperandInfo, OperandKind, Role, number::NumberType,
    tables::are_literals, words::string_words,
};
use crate::diagnostic::Cause;
use core::ops::Range;

/// What the walker must know of other instructions.
pub(crate) trait Context {
    /// The number type that the id declares.
    fn number_type(&self, type_id: u32) -> Option<NumberType>;
    /// The id of the value's type.
    fn type_id_of(&self, value_id: u32) -> Option<u32>;
    /// What the id imports.
    fn import(&self, id: u32) -> Option<Import>;
}

/// One operand of an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub kind: OperandKind,
    pub name: &'static str,
    /// Its first word; the instruction's own first word is 0.
    pub at: usize,
    pub len: usize,
    /// As [`Next::index`].
    pub index: Option<u8>,
}

/// How far [`leading_ids`] came.
#[derive(Clone, Copy)]
pub(crate) struct Passed {
    /// With the instruction's first.
    pub words: usize,
    operands: usize,
}

impl Passed {
    /// `false` only if no id is left, as after `OpLoad`'s pointer with `Aligned 4`.
    #[inline]
    fn may_leave_ids(self, op: &OpInfo, words: &[u32]) -> bool {
        let rest = op.operands.get(self.operands..).unwrap_or_default();
        let Some((&value, later)) = words[self.words..].split_first() else {
            return false;
        };
        if let [first, others @ ..] = rest
            && let OperandKind::Enum(kind) = first.kind
            && first.count != Count::Any
            && first.second.is_none()
        {
            return !later.is_empty() && (kind.info().may_take_ids(value) || !are_literals(others));
        }
        !are_literals(rest)
    }

    /// Whether the instruction is well formed, and holds nothing more.
    #[cfg(feature = "asm")]
    #[inline]
    pub fn is_all(self, op: &OpInfo, words: &[u32]) -> bool {
        let next = op.operands.get(self.operands);
        self.words == words.len()
            && self.words > op.defines.words()
            && next.is_none_or(|it| it.count != Count::One)
    }
}

/// Visits the place and the role of each id that an instruction uses before its first operand of
/// another kind. Most words are such ids, and this is several times as fast as a [`Walker`].
#[inline]
pub(crate) fn leading_ids(
    op: &OpInfo,
    words: &[u32],
    mut visit: impl FnMut(usize, Role),
) -> Passed {
    let first = 1 + op.defines.words();
    if words.len() < first {
        return Passed {
            words: 1,
            operands: 0,
        };
    }
    if op.has_result_type() {
        visit(1, Role::Type);
    }
    run_of_ids(op.operands, first..words.len(), visit)
}

/// Visits the words for as long as the operands are single ids.
#[inline]
fn run_of_ids(
    operands: &[OperandInfo],
    words: Range<usize>,
    mut visit: impl FnMut(usize, Role),
) -> Passed {
    let mut passed = Passed {
        words: words.start,
        operands: 0,
    };
    while passed.words < words.end
        && let Some(operand) = operands.get(passed.operands)
        && let (OperandKind::Id(role), None) = (operand.kind, operand.second)
    {
        visit(passed.words, role);
        passed.words += 1;
        passed.operands += usize::from(operand.count != Count::Any);
    }
    passed
}

/// Visits the place and the role of each id that an instruction uses, its result type first.
#[inline]
pub(crate) fn for_each_id(
    words: &[u32],
    context: &impl Context,
    mut visit: impl FnMut(usize, Role),
) {
    let Some(op) = Opcode::of(words[0]).info() else {
        return;
    };
    let passed = leading_ids(op, words, &mut visit);
    if passed.words < words.len() && passed.may_leave_ids(op, words) {
        later_ids(op, passed, words, context, &mut visit);
    }
}

/// Goes on after [`leading_ids`]. Phis and extended ops are common, and so are spared the walker.
fn later_ids(
    op: &OpInfo,
    passed: Passed,
    words: &[u32],
    context: &impl Context,
    visit: &mut dyn FnMut(usize, Role),
) {
    let at = passed.words;
    let next = op.operands.get(passed.operands).filter(|_| at > 1);
    match next.map(|it| (it.kind, it.second, it.count)) {
        Some((OperandKind::Id(first), Some(OperandKind::Id(second)), Count::Any)) => {
            let roles = [first, second].into_iter().cycle();
            return (at..words.len())
                .zip(roles)
                .for_each(|it| visit(it.0, it.1));
        }
        Some((OperandKind::ExtInstruction, ..)) => {
            let set = context.import(words[at - 1]).and_then(|it| it.set);
            let rest = at + 1..words.len();
            if let Some(extended) = set.and_then(|it| it.op(words[at]))
                && extended.only_ids
                && rest.len() <= extended.operands.len()
            {
                run_of_ids(extended.operands, rest, visit);
                return;
            }
        }
        _ => {}
    }
    let mut walker = Walker::after(passed, words, context);
    while !walker.rest().is_empty()
        && let Some(slot) = walker.next()
    {
        if let OperandKind::Id(role) = slot.kind {
            visit(slot.at, role);
        }
    }
}

/// The operands of one instruction. Whatever it cannot read comes last, as one
/// [`OperandKind::Opaque`] slot.
pub(crate) struct Walker<'w, C> {
    words: &'w [u32],
    context: &'w C,
    at: usize,
    /// `None` once the rest is opaque.
    expected: Option<Expected>,
    /// The extended op, or the op in `OpSpecConstantOp`, once its number was read.
    pub nested: Option<&'static OpInfo>,
    /// The type of the last `Number` or `Case` read.
    pub number: Option<NumberType>,
    /// The first thing found malformed or unknown; complete once the walk has ended.
    pub problem: Option<Cause>,
}

impl<'w, C: Context> Walker<'w, C> {
    /// `words` is a whole instruction, with its first word.
    #[inline]
    pub fn new(words: &'w [u32], context: &'w C) -> Self {
        let opcode = Opcode::of(words[0]);
        let expected = opcode.info().map(Expected::new);
        let problem = expected.is_none().then(|| Cause::UnknownOpcode {
            opcode: opcode.0.into(),
        });
        Self {
            words,
            context,
            at: 1,
            expected,
            nested: None,
            number: None,
            problem,
        }
    }

    /// Goes on after [`leading_ids`].
    #[inline]
    pub fn after(passed: Passed, words: &'w [u32], context: &'w C) -> Self {
        let mut walker = Self::new(words, context);
        if let Some(expected) = walker.expected.as_mut().filter(|_| passed.words > 1) {
            expected.skip_to(passed.operands);
            walker.at = passed.words;
        }
        walker
    }

    /// The words that are still to be read.
    #[inline]
    pub fn rest(&self) -> &'w [u32] {
        &self.words[self.at..]
    }

    #[cold]
    fn note(&mut self, cause: Cause) {
        self.problem.get_or_insert(cause);
    }

    #[cold]
    fn give_up(&mut self, cause: Cause) {
        self.note(cause);
        self.expected = None;
    }

    /// The operand's length, or `None` after giving up at it.
    #[inline]
    fn read(&mut self, next: Next) -> Option<usize> {
        let word = self.words[self.at];
        match next.kind {
            OperandKind::String => {
                let length = string_words(&self.words[self.at..]);
                if length.is_none() {
                    self.give_up(Cause::UnterminatedString);
                }
                return length;
            }
            OperandKind::Number | OperandKind::Case => return self.read_number(next),
            OperandKind::Enum(kind) => {
                let kind = kind.info();
                if !self.expected.as_mut()?.enter_enumerant(kind, word) {
                    let cause = unknown_enumerant(kind, word);
                    if kind.has_parameters {
                        self.give_up(cause)
                    } else {
                        self.note(cause)
                    }
                }
            }
            OperandKind::ExtInstruction => self.enter_extended(word),
            OperandKind::SpecOpcode => match spec_op(word) {
                Ok(op) => {
                    self.nested = Some(op);
                    self.expected.as_mut()?.enter_op(op);
                }
                Err(cause) => self.give_up(cause),
            },
            _ => {}
        }
        Some(1)
    }

    fn read_number(&mut self, next: Next) -> Option<usize> {
        // The result type, or the selector.
        let id = self.words[1];
        let is_case = next.kind == OperandKind::Case;
        let type_id = if is_case {
            self.context.type_id_of(id)
        } else {
            Some(id)
        };
        self.number = type_id.and_then(|id| self.context.number_type(id));
        match self.number.map(NumberType::words) {
            Some(length) if self.at + length <= self.words.len() => return Some(length),
            Some(_) => self.give_up(Cause::MissingOperand { name: next.name }),
            None => self.give_up(not_a_number(id, is_case)),
        }
        None
    }

    fn enter_extended(&mut self, number: u32) {
        let id = self.words[self.at - 1];
        let Some(import) = self.context.import(id) else {
            return self.give_up(not_an_import(id));
        };
        self.nested = import.set.and_then(|set| set.op(number));
        if !self
            .expected
            .as_mut()
            .is_some_and(|expected| expected.enter_extended(import, self.nested))
        {
            let set = import.set.map_or("an unknown set", |set| set.import);
            self.give_up(Cause::UnknownExtInstruction { set, number });
        }
    }
}

impl<C: Context> Iterator for Walker<'_, C> {
    type Item = Slot;

    #[inline]
    fn next(&mut self) -> Option<Slot> {
        let at = self.at;
        let end = self.words.len();
        let next = self.expected.as_mut().and_then(Expected::next);
        if at == end {
            self.expected = None;
            if let Some(Next {
                name,
                required: true,
                ..
            }) = next
            {
                self.note(Cause::MissingOperand { name });
            }
            return None;
        }
        if let Some(next) = next
            && let Some(len) = self.read(next)
        {
            self.at += len;
            return Some(Slot {
                kind: next.kind,
                name: next.name,
                at,
                len,
                index: next.index,
            });
        }
        self.give_up(Cause::TrailingWords);
        self.at = end;
        Some(Slot {
            kind: OperandKind::Opaque,
            name: "opaque",
            at,
            len: end - at,
            index: None,
        })
    }
}

pub(crate) fn unknown_enumerant(kind: &KindInfo, value: u32) -> Cause {
    match kind.is_mask {
        true => Cause::UnknownMaskBits {
            kind: kind.name,
            bits: value & !(kind.known as u32),
        },
        false => Cause::UnknownEnumerant {
            kind: kind.name,
            value,
        },
    }
}

pub(crate) fn not_a_number(id: u32, is_selector: bool) -> Cause {
    Cause::WrongId {
        id,
        expected: if is_selector {
            "an integer to switch on"
        } else {
            "an integer or float type"
        },
    }
}

pub(crate) fn not_an_import(id: u32) -> Cause {
    Cause::WrongId {
        id,
        expected: "an imported instruction set",
    }
}

/// The op that `OpSpecConstantOp` nests. It must give a value, and be readable without context.
pub(crate) fn spec_op(opcode: u32) -> Result<&'static OpInfo, Cause> {
    let op = u16::try_from(opcode)
        .ok()
        .and_then(|it| Opcode(it).info())
        .ok_or(Cause::UnknownOpcode { opcode })?;
    let needs_context = |operand: &OperandInfo| {
        matches!(
            operand.kind,
            OperandKind::Number | OperandKind::ExtInstruction | OperandKind::SpecOpcode
        )
    };
    if op.defines != super::Defines::Value || op.operands.iter().any(needs_context) {
        return Err(Cause::InvalidSpecOp { op: op.name });
    }
    Ok(op)
}
