//! The module's words, indexed for what the text needs to know before it starts.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::limits::MAX_GROUP_EXPANSION;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction::DECORATORS;
use crate::mlir::syntax::{Code, Syntax};
use crate::spec::number::NumberType;
use crate::spec::walk::{Context, Slot, Walker};
use crate::spec::words::string_bytes;
use crate::spec::{DecorationKind, HEADER_WORDS, Import, OpInfo, Opcode, OperandKind, Trait};

/// The most ops that one use of a specialization constant operation may bring into a function.
const INLINE_OPERATIONS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'m> {
    pub words: &'m [u32],
    pub info: &'static OpInfo,
    /// Its first word's place in the module.
    pub at: usize,
    /// The operands of the `OpLine` in force.
    pub line: Option<&'m [u32]>,
    /// Whether it is inside a function or a graph.
    pub is_local: bool,
}

impl<'m> Instruction<'m> {
    pub fn opcode(self) -> Opcode {
        Opcode::of(self.words[0])
    }

    pub fn result(self) -> Option<u32> {
        self.info
            .has_result()
            .then(|| self.words[self.info.defines.words()])
    }

    pub fn result_type(self) -> Option<u32> {
        self.info.has_result_type().then(|| self.words[1])
    }

    /// The words after the result.
    pub fn operands(self) -> &'m [u32] {
        &self.words[1 + self.info.defines.words()..]
    }
}

/// One decoration of an id.
#[derive(Clone, Copy)]
pub(super) struct Note<'m> {
    pub member: Option<u32>,
    pub kind: DecorationKind,
    /// The instruction that says it, or its counterpart for ids if that is one for members.
    pub opcode: Opcode,
    pub parameters: &'m [u32],
    pub instruction: Instruction<'m>,
}

#[derive(Default)]
pub(super) struct Source<'m> {
    pub instructions: Vec<Instruction<'m>>,
    definitions: HashMap<u32, usize>,
    imports: HashMap<u32, Import>,
    pub names: HashMap<u32, &'m [u32]>,
    /// Sorted by member and kind, without repeats.
    notes: HashMap<u32, Vec<Note<'m>>>,
    /// The types behind forward pointers.
    pub forward: HashSet<u32>,
    /// Types that `OpCopyLogical` needs to differ, however alike they are.
    pub must_differ: HashSet<u32>,
    /// The kinds of decoration that a group applies.
    pub grouped: BTreeSet<DecorationKind>,
    pub graph_entries: HashSet<u32>,
    /// Ids that a function or a graph refers to.
    pub used_locally: HashSet<u32>,
    /// Specialization constant operations and graph constants that are written where they are used.
    pub inline: HashSet<u32>,
    /// Those of them that nothing uses, last first. They go in the first function or graph.
    pub unused_inline: Vec<Instruction<'m>>,
}

impl Context for Source<'_> {
    fn number_type(&self, id: u32) -> Option<NumberType> {
        NumberType::declared_by(self.definition(id)?.words)
    }

    fn type_id_of(&self, id: u32) -> Option<u32> {
        self.definition(id)?.result_type()
    }

    fn import(&self, id: u32) -> Option<Import> {
        self.imports.get(&id).copied()
    }
}

impl<'m> Source<'m> {
    pub fn new(words: &'m [u32]) -> Result<Self> {
        let mut source = Self::default();
        source.split(words)?;
        source.find_uses()?;
        source.gather_notes(words.len().saturating_mul(MAX_GROUP_EXPANSION))?;
        source.choose_inline();
        Ok(source)
    }

    pub fn definition(&self, id: u32) -> Option<Instruction<'m>> {
        self.definitions
            .get(&id)
            .map(|&index| self.instructions[index])
    }

    pub fn notes(&self, id: u32) -> &[Note<'m>] {
        self.notes.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The operands after the result.
    pub fn slots(&self, instruction: Instruction<'m>) -> impl Iterator<Item = Slot> {
        Walker::new(instruction.words, self).skip(instruction.info.defines.words())
    }

    fn ids(&self, instruction: Instruction<'m>) -> impl Iterator<Item = u32> {
        let is_use = |slot: &Slot| matches!(slot.kind, OperandKind::Id(role) if !role.is_target());
        self.slots(instruction)
            .filter(is_use)
            .map(move |slot| instruction.words[slot.at])
    }

    fn split(&mut self, module: &'m [u32]) -> Result<()> {
        let (mut at, mut line, mut is_local) = (HEADER_WORDS, None, false);
        while let Some(words) = module
            .get(at)
            .and_then(|first| module.get(at..at + (first >> 16).max(1) as usize))
        {
            let opcode = Opcode::of(words[0]);
            let info = opcode
                .info()
                .filter(|info| !info.is(Trait::Continued) && words.len() > info.defines.words());
            let info = info.ok_or_else(|| Fault::new(at, alloc::format!("{opcode}")))?;
            let instruction = Instruction {
                words,
                info,
                at,
                line,
                is_local,
            };
            at += words.len();
            match (opcode, instruction.operands()) {
                (Opcode::Line, operands) => line = Some(operands),
                (Opcode::Function | Opcode::GraphARM, _) => is_local = true,
                (Opcode::FunctionEnd | Opcode::GraphEndARM, _) => (is_local, line) = (false, None),
                (Opcode::Name, [target, name @ ..]) => drop(self.names.try_insert(*target, name)),
                (Opcode::GraphEntryPointARM, [graph, ..]) => {
                    drop(self.graph_entries.insert(*graph))
                }
                (Opcode::ExtInstImport, name) => {
                    let name =
                        alloc::string::String::from_utf8_lossy(&string_bytes(name)).into_owned();
                    self.imports.insert(words[1], Import::named(&name));
                }
                _ if opcode == Opcode::NoLine || info.is(Trait::Terminator) => line = None,
                _ => {}
            }
            if !info.is(Trait::Location) {
                self.definitions
                    .extend(instruction.result().map(|id| (id, self.instructions.len())));
                self.instructions.push(instruction);
            }
        }
        Ok(())
    }

    /// Also makes sure that the grammar describes every word, so that nothing later has to.
    fn find_uses(&mut self) -> Result<()> {
        let (mut used, mut forward, mut must_differ) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        for &instruction in &self.instructions {
            let mut walker = Walker::new(instruction.words, &*self);
            let mut is_opaque = false;
            for slot in &mut walker {
                match slot.kind {
                    OperandKind::Id(_) if instruction.is_local => {
                        drop(used.insert(instruction.words[slot.at]))
                    }
                    kind => is_opaque |= kind == OperandKind::Opaque,
                }
            }
            let is_cut_short = matches!(
                walker.problem,
                Some(crate::diagnostic::Cause::MissingOperand { .. })
            );
            if let Some(problem) = walker.problem.filter(|_| is_opaque || is_cut_short) {
                return Err(Fault::new(instruction.at, alloc::format!("{problem}")));
            }
            match (instruction.opcode(), instruction.words) {
                (Opcode::TypeForwardPointer, &[_, pointer, ..]) => {
                    let pointer = self
                        .definition(pointer)
                        .filter(|it| it.opcode() == Opcode::TypePointer);
                    forward.extend(pointer.and_then(|pointer| pointer.operands().get(1)));
                }
                (Opcode::CopyLogical, &[_, ty, _, value]) => {
                    must_differ.extend([Some(ty), self.type_id_of(value)].into_iter().flatten())
                }
                _ => {}
            }
        }
        (self.used_locally, self.forward, self.must_differ) = (used, forward, must_differ);
        Ok(())
    }

    fn gather_notes(&mut self, mut budget: usize) -> Result<()> {
        for &instruction in &self.instructions {
            let own = instruction.opcode();
            let Some(&(opcode, _)) = DECORATORS
                .iter()
                .find(|&&(id, member)| own == id || own == member)
            else {
                continue;
            };
            let (target, member, kind, parameters) = match *instruction.operands() {
                [target, kind, ref parameters @ ..] if own == opcode => {
                    (target, None, kind, parameters)
                }
                [target, member, kind, ref parameters @ ..] => {
                    (target, Some(member), kind, parameters)
                }
                _ => continue,
            };
            let note = Note {
                member,
                kind: DecorationKind::new(kind),
                opcode,
                parameters,
                instruction,
            };
            self.notes.entry(target).or_default().push(note);
        }
        for instruction in &self.instructions {
            let (group, targets, step) = match (instruction.opcode(), instruction.operands()) {
                (Opcode::GroupDecorate, [group, targets @ ..]) => (group, targets, 1),
                (Opcode::GroupMemberDecorate, [group, targets @ ..]) => (group, targets, 2),
                _ => continue,
            };
            for target in targets.chunks(step) {
                let shared = self.notes.get(group).cloned().unwrap_or_default();
                let left = budget.checked_sub(shared.len());
                budget = left.ok_or_else(|| {
                    Fault::new(instruction.at, "groups that expand to so many decorations")
                })?;
                let member = target.get(1).copied();
                self.grouped.extend(shared.iter().map(|note| note.kind));
                self.notes
                    .entry(target[0])
                    .or_default()
                    .extend(shared.into_iter().map(|note| Note { member, ..note }));
            }
        }
        for notes in self.notes.values_mut() {
            let key = |note: &Note<'m>| (note.member, note.kind, note.parameters, note.opcode);
            notes.sort_by_key(key);
            notes.dedup_by_key(|note| key(note));
        }
        Ok(())
    }

    /// MLIR can only write these inside a function, so that is done where nothing else needs them.
    fn choose_inline(&mut self) {
        let globals = || self.instructions.iter().copied().filter(|it| !it.is_local);
        let mut sizes = HashMap::new();
        for instruction in globals() {
            let is_spelled = match (instruction.opcode(), instruction.operands()) {
                (Opcode::SpecConstantOp, &[opcode, ..]) => {
                    Syntax::of(Code::Core(opcode as u16)).is_some_and(|it| it.wrappable)
                }
                (opcode, _) => opcode == Opcode::GraphConstantARM,
            };
            if let Some(id) = instruction
                .result()
                .filter(|&id| is_spelled && self.notes(id).is_empty())
            {
                let size = |id| sizes.get(&id).copied().unwrap_or(0);
                sizes.insert(
                    id,
                    self.ids(instruction)
                        .map(size)
                        .fold(1, usize::saturating_add),
                );
            }
        }
        let others = globals().filter(|it| {
            !sizes.is_empty() && it.result().is_none_or(|id| !sizes.contains_key(&id))
        });
        let mut needed: HashSet<_> = others.flat_map(|other| self.ids(other)).collect();
        let (mut inline, mut wrapped, mut unused) = (HashSet::new(), HashSet::new(), Vec::new());
        let has = |opcode| self.instructions.iter().any(|it| it.opcode() == opcode);
        let (has_function, has_graph) = (has(Opcode::Label), has(Opcode::GraphARM));
        for instruction in globals().rev() {
            let Some((id, &size)) = instruction
                .result()
                .and_then(|id| Some((id, sizes.get(&id)?)))
            else {
                continue;
            };
            let is_used = self.used_locally.contains(&id) || wrapped.contains(&id);
            let has_home = if instruction.opcode() == Opcode::SpecConstantOp {
                has_function
            } else {
                has_graph
            };
            if (is_used || has_home) && size <= INLINE_OPERATIONS && !needed.contains(&id) {
                inline.insert(id);
                unused.extend((!is_used).then_some(instruction));
                wrapped.extend(self.ids(instruction));
            } else {
                needed.extend(self.ids(instruction));
            }
        }
        (self.inline, self.unused_inline) = (inline, unused);
    }
}
