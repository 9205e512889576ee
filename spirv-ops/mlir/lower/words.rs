//! Instructions as plain words.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;
use crate::spec::number::NumberType;
use crate::spec::walk::{Context, Walker};
use crate::spec::words::string_bytes;
use crate::spec::{Import, Opcode, OperandKind};

/// The operands of an `OpLine`.
pub(super) type Line = [u32; 3];

/// Appends an instruction whose operands are given in pieces.
#[inline]
pub(super) fn push(
    out: &mut Vec<u32>,
    at: usize,
    opcode: Opcode,
    operands: &[&[u32]],
) -> Result<()> {
    let count = 1 + operands.iter().map(|piece| piece.len()).sum::<usize>();
    if count > MAX_INSTRUCTION_WORDS {
        let message = format!("{opcode} would have {count} words, and the format allows 65,535");
        return Err(Fault::new(at, message));
    }
    out.reserve_sparingly(count);
    out.push((count as u32) << 16 | u32::from(opcode.get()));
    operands
        .iter()
        .for_each(|piece| out.extend_from_slice(piece));
    Ok(())
}

/// Instructions, and the source line that is in force after them.
#[derive(Default)]
pub(super) struct Stream {
    pub words: Vec<u32>,
    pub line: Option<Line>,
}

impl Stream {
    #[inline]
    pub fn push(&mut self, at: usize, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        push(&mut self.words, at, opcode, operands)
    }

    pub fn locate(&mut self, line: Option<Line>) -> Result<()> {
        match line {
            _ if core::mem::replace(&mut self.line, line) == line => Ok(()),
            Some(line) => push(&mut self.words, 0, Opcode::Line, &[&line]),
            None => push(&mut self.words, 0, Opcode::NoLine, &[]),
        }
    }
}

fn length(first_word: u32) -> usize {
    (first_word >> 16) as usize
}

fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    core::iter::from_fn(move || words.split_off(..length(*words.first()?)))
}

/// The ids that the instructions define.
pub(super) fn results(words: &[u32]) -> impl Iterator<Item = u32> {
    instructions(words).filter_map(|instruction| {
        let info = Opcode::of(instruction[0]).info()?;
        info.has_result().then(|| instruction[info.defines.words()])
    })
}

/// Removes the annotations from `start` on that describe one of the ids.
pub(super) fn drop_annotations(section: &mut Vec<u32>, start: usize, ids: &HashSet<u32>) {
    for instruction in instructions(&section.split_off(start)) {
        // Each `OpGroupDecorate` has one target, after the group.
        let is_grouped = Opcode::of(instruction[0]) == Opcode::GroupDecorate;
        if !ids.contains(&instruction[1 + usize::from(is_grouped)]) {
            section.extend(instruction);
        }
    }
}

/// All that it takes to find ids: no number's width matters, as a switch's selector comes first.
#[derive(Default)]
struct Imports(HashMap<u32, Import>);

impl Context for Imports {
    fn number_type(&self, _: u32) -> Option<NumberType> {
        None
    }

    fn type_id_of(&self, _: u32) -> Option<u32> {
        None
    }

    fn import(&self, id: u32) -> Option<Import> {
        self.0.get(&id).copied()
    }
}

/// Replaces the ids that stood for something not yet known.
pub(super) fn replace_ids(mut words: &mut [u32], replacements: &HashMap<u32, u32>) {
    let mut imports = Imports::default();
    let mut places = Vec::new();
    while let Some(&first) = words.first()
        && let Some(instruction) = words.split_off_mut(..length(first))
    {
        if let (Opcode::ExtInstImport, [_, id, name @ ..]) = (Opcode::of(first), &*instruction) {
            let import = Import::named(&String::from_utf8_lossy(&string_bytes(name)));
            imports.0.insert(*id, import);
        }
        let slots = Walker::new(instruction, &imports);
        let ids = slots.filter(|it| matches!(it.kind, OperandKind::Id(_)));
        places.extend(ids.map(|it| it.at));
        for at in places.drain(..) {
            // A stand-in may lead to another, and in a text that defines a value by itself, back.
            let chain = core::iter::successors(Some(&instruction[at]), |id| replacements.get(*id));
            let last = chain.take(LONGEST_CHAIN).last();
            instruction[at] = last.copied().unwrap_or_default();
        }
    }
}

/// A chain grows only where a region yields a result of a later region.
const LONGEST_CHAIN: usize = 1024;
