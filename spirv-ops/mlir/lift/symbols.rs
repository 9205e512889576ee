//! Which ids become symbols, and their names: unique, although debug names need not be.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::constants;
use super::source::{Instruction, Source};
use crate::spec::words::string_bytes;
use crate::spec::{Opcode, Trait};

/// A name is repeated at every use, so a longer debug name is cut.
pub(super) const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<Vec<u8>>,
    /// The next number to try after each stem.
    counters: HashMap<Vec<u8>, usize>,
}

impl Names {
    /// `name` if it is free; otherwise with a number after it.
    pub fn unique(&mut self, name: Vec<u8>) -> Vec<u8> {
        if self.taken.insert(name.clone()) {
            name
        } else {
            self.numbered(name)
        }
    }

    /// A name such as `spirv_var_0`, for an id that has none.
    pub fn made_up(&mut self, kind: &str) -> Vec<u8> {
        self.numbered(format!("spirv_{kind}").into())
    }

    fn numbered(&mut self, stem: Vec<u8>) -> Vec<u8> {
        let counter = self.counters.entry(stem.clone()).or_default();
        loop {
            let name = [&stem, format!("_{counter}").as_bytes()].concat();
            *counter += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// MLIR's op for an instruction at module level that defines a symbol.
pub(super) fn dialect_op(instruction: Instruction<'_>) -> Option<&'static str> {
    Some(match instruction.opcode() {
        Opcode::Variable => "GlobalVariable",
        Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse => {
            "SpecConstant"
        }
        Opcode::SpecConstantComposite => "SpecConstantComposite",
        Opcode::SpecConstantCompositeReplicateEXT => "EXT.SpecConstantCompositeReplicate",
        _ => return None,
    })
}

/// What a made-up name calls the instruction, if it defines a symbol.
fn kind(source: &Source<'_>, instruction: Instruction<'_>, id: u32) -> Option<&'static str> {
    match instruction.opcode() {
        _ if instruction.is_local || instruction.info.is(Trait::Type) => None,
        _ if constants::is_plain(instruction) || source.inline.contains(&id) => None,
        Opcode::ExtInstImport | Opcode::DecorationGroup => None,
        Opcode::String if source.notes(id).is_empty() => None,
        Opcode::Function => Some("fn"),
        Opcode::GraphARM => Some("graph"),
        _ if instruction.info.is(Trait::Variable) => Some("var"),
        _ if instruction.info.is(Trait::Specialization) => Some("spec_const"),
        _ => Some("id"),
    }
}

pub(super) fn assign(source: &Source<'_>) -> HashMap<u32, Vec<u8>> {
    let (mut names, mut symbols) = (Names::default(), HashMap::new());
    // The dialect takes an entry point's name from its function, so those come first.
    for instruction in &source.instructions {
        if let (Opcode::EntryPoint, [_, id, name @ ..])
        | (Opcode::GraphEntryPointARM, [id, name @ ..]) =
            (instruction.opcode(), instruction.operands())
            && let name = string_bytes(name)
            && (1..=LONGEST_NAME).contains(&name.len())
        {
            symbols
                .entry(*id)
                .or_insert_with(|| names.unique(name.into_owned()));
        }
    }
    let mut nameless = Vec::new();
    for &instruction in &source.instructions {
        let Some((id, kind)) = instruction
            .result()
            .and_then(|id| Some((id, kind(source, instruction, id)?)))
        else {
            continue;
        };
        match source
            .names
            .get(&id)
            .map(|name| string_bytes(name))
            .filter(|name| !name.is_empty())
        {
            _ if symbols.contains_key(&id) => {}
            Some(name) => drop(symbols.insert(
                id,
                names.unique(name[..name.len().min(LONGEST_NAME)].into()),
            )),
            None => nameless.push((id, kind)),
        }
    }
    symbols.extend(
        nameless
            .into_iter()
            .map(|(id, kind)| (id, names.made_up(kind))),
    );
    symbols
}
