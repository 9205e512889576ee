//! Writing an instruction's operands as Khronos assembly, for `Display` and the disassembler alike.

use super::{
    KindInfo, OpInfo, Opcode, OperandKind,
    literal::{self, decimal, escaped},
    number::NumberType,
    walk::{Context, Slot, Walker},
    words::string_bytes,
};
use alloc::vec::Vec;

/// The terminal codes that `spirv-dis` uses.
pub(crate) mod color {
    pub const ID: &str = "\x1b[33m";
    pub const NUMBER: &str = "\x1b[31m";
    pub const STRING: &str = "\x1b[32m";
    pub const RESET: &str = "\x1b[0m";
}

/// What differs between the writers. The defaults are numbers for ids, and no colour.
pub(crate) trait Style {
    /// Writes an id without its `%`.
    fn name(&self, out: &mut Vec<u8>, id: u32) {
        decimal(out, id);
    }

    /// Writes what stands between a string's quotes.
    fn string(&self, out: &mut Vec<u8>, text: &[u8]) {
        escaped(out, text);
    }

    fn has_color(&self) -> bool {
        false
    }

    #[inline]
    fn paint(&self, out: &mut Vec<u8>, color: &str) {
        if self.has_color() {
            out.extend_from_slice(color.as_bytes());
        }
    }
}

pub(crate) struct Plain;

impl Style for Plain {}

/// A whole instruction, with nothing around it. What the grammar does not describe is written as
/// raw words.
pub(crate) fn instruction(
    out: &mut Vec<u8>,
    words: &[u32],
    context: &impl Context,
    style: &impl Style,
) {
    let Some(op) = Opcode::of(words[0]).info() else {
        return unknown(out, words);
    };
    if let Some(result) = result_of(op, words) {
        out.push(b'%');
        style.name(out, result);
        out.extend_from_slice(b" = ");
    }
    out.extend_from_slice(op.name.as_bytes());
    operands(out, words, &mut Walker::new(words, context), style);
}

#[inline]
pub(crate) fn result_of(op: &OpInfo, words: &[u32]) -> Option<u32> {
    words
        .get(op.defines.words())
        .copied()
        .filter(|_| op.has_result())
}

/// Any instruction, as `OpUnknown` and numbers.
pub(crate) fn unknown(out: &mut Vec<u8>, words: &[u32]) {
    literal::formatted(
        out,
        format_args!("OpUnknown({}, {})", words[0] & 0xffff, words.len()),
    );
    for &word in &words[1..] {
        out.push(b' ');
        decimal(out, word);
    }
}

/// The operands that the walker has left, but for the result, each after a space.
#[inline]
pub(crate) fn operands(
    out: &mut Vec<u8>,
    words: &[u32],
    walker: &mut Walker<'_, impl Context>,
    style: &impl Style,
) {
    // After one raw word, an assembler takes no more names or typed numbers.
    let mut is_raw = false;
    while let Some(slot) = walker.next() {
        match slot.kind {
            OperandKind::Result => {}
            OperandKind::ResultType | OperandKind::Id(_) => id_operand(out, words[slot.at], style),
            _ => {
                let start = out.len();
                let words = &words[slot.at..][..slot.len];
                out.push(b' ');
                is_raw = is_raw || literal_operand(out, slot, words, walker, style).is_none();
                if is_raw {
                    out.truncate(start);
                    words
                        .iter()
                        .for_each(|word| literal::formatted(out, format_args!(" !{word}")));
                }
                style.paint(out, color::RESET);
            }
        }
    }
}

/// An id after a space.
#[inline(always)]
pub(crate) fn id_operand(out: &mut Vec<u8>, id: u32, style: &impl Style) {
    if style.has_color() {
        return colored_id_operand(out, id, style);
    }
    out.extend_from_slice(b" %");
    style.name(out, id);
}

#[inline(never)]
fn colored_id_operand(out: &mut Vec<u8>, id: u32, style: &impl Style) {
    out.push(b' ');
    style.paint(out, color::ID);
    out.push(b'%');
    style.name(out, id);
    style.paint(out, color::RESET);
}

/// `None` if the operand has no form but raw words.
fn literal_operand(
    out: &mut Vec<u8>,
    slot: Slot,
    words: &[u32],
    walker: &Walker<'_, impl Context>,
    style: &impl Style,
) -> Option<()> {
    let ty = match slot.kind {
        OperandKind::Enum(kind) => return enumerant(out, kind.info(), words[0]),
        OperandKind::String => {
            out.push(b'"');
            style.paint(out, color::STRING);
            style.string(out, &string_bytes(words));
            style.paint(out, color::RESET);
            out.push(b'"');
            return Some(());
        }
        OperandKind::ExtInstruction | OperandKind::SpecOpcode => {
            style.paint(out, color::NUMBER);
            match walker.nested {
                Some(op) if op.set == 0 => {
                    out.extend_from_slice(op.name.trim_start_matches("Op").as_bytes())
                }
                Some(op) => out.extend_from_slice(op.name.as_bytes()),
                None if walker.problem.is_none() => decimal(out, words[0]),
                None => return None,
            }
            return Some(());
        }
        OperandKind::Integer => NumberType::Int {
            width: 32,
            signed: false,
        },
        OperandKind::Float => NumberType::Float {
            width: 32,
            encoding: None,
        },
        OperandKind::Number | OperandKind::Case => {
            walker.number.filter(|&ty| literal::has_form(ty))?
        }
        _ => return None,
    };
    style.paint(out, color::NUMBER);
    literal::number(out, words, ty);
    style.paint(out, color::RESET);
    Some(())
}

fn enumerant(out: &mut Vec<u8>, kind: &KindInfo, value: u32) -> Option<()> {
    let mut parts = kind.parts(value);
    out.extend_from_slice(kind.enumerant(parts.next().unwrap_or(0))?.name.as_bytes());
    for part in parts {
        out.push(b'|');
        out.extend_from_slice(kind.enumerant(part)?.name.as_bytes());
    }
    Some(())
}
