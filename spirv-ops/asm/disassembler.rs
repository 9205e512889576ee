//! Words to text, one line an instruction, laid out as `spirv-dis` does.

use super::{
    DisassembleOptions, facts, layout,
    names::Names,
    operand_cache::{OperandCache, Tail},
    scope::Scope,
};
use crate::{
    binary::{Binary, Instruction},
    diagnostic::{Cause, Error, is_active},
    ir::Header,
    spec::{
        OpInfo, Opcode,
        literal::{decimal, escaped, formatted},
        print::{self, Style, color, result_of},
        walk::{Passed, Walker, leading_ids},
    },
};
use alloc::{string::String, vec::Vec};
use core::ops::ControlFlow;
use hashbrown::HashMap;

/// The column where ops' names start.
const INDENT: usize = 15;
/// The first column where a comment may start.
const COMMENT_COLUMN: usize = 50;
/// How far one long line can push the comments of the lines after it.
const LAST_KEPT_COLUMN: usize = 256;
/// How much text gathers before it is handed on; little enough to stay in the cache.
const CHUNK_BYTES: usize = 64 << 10;

const RESULT_COLOR: &str = "\x1b[34m";
const OFFSET_COLOR: &str = "\x1b[1;30m";

pub(super) type Sink<'s> = &'s mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// Why the text ends early: an error, or else the sink wants no more.
type Stop = Option<Error>;

struct Ink {
    names: Names,
    has_color: bool,
    is_inert: bool,
}

impl Style for Ink {
    #[inline(always)]
    fn name(&self, out: &mut Vec<u8>, id: u32) {
        self.names.name(out, id);
    }

    #[inline]
    fn has_color(&self) -> bool {
        self.has_color
    }

    fn string(&self, out: &mut Vec<u8>, text: &[u8]) {
        if self.is_inert {
            let acts = |c: char| is_active(c) && !matches!(c, '\t' | '\n');
            let text = String::from_utf8_lossy(text)
                .replace("\r\n", "\n")
                .replace(acts, "\u{fffd}");
            escaped(out, text.as_bytes());
        } else {
            escaped(out, text);
        }
    }
}

struct Disassembler<'a> {
    options: &'a DisassembleOptions,
    sink: Sink<'a>,
    out: Vec<u8>,
    ink: Ink,
    scope: Scope,
    operand_cache: OperandCache,
    indent: usize,
    /// The headings written so far.
    headings: Vec<&'static str>,
    /// For each id, the comment that lists its decorations.
    decorations: HashMap<u32, Vec<u8>>,
    /// Where the last line's comment started. Comments on lines that follow each other stay in one
    /// column.
    comment_column: usize,
}

pub(super) fn run(
    binary: &Binary<'_>,
    options: &DisassembleOptions,
    sink: Sink<'_>,
) -> Result<(), Error> {
    let word_count = binary.words.len();
    let names = match options.raw_ids {
        true => Names::none(),
        false => Names::new(
            binary.instructions().flatten().map(|it| it.words()),
            word_count,
        ),
    };
    let mut disassembler = Disassembler {
        options,
        sink,
        out: Vec::with_capacity((word_count * 16).min(2 * CHUNK_BYTES)),
        ink: Ink {
            names,
            has_color: options.color,
            is_inert: options.replace_control_characters,
        },
        scope: Scope::new(word_count / 2, facts::import_for_writing),
        operand_cache: OperandCache::new(),
        indent: if options.indent { INDENT } else { 0 },
        headings: Vec::new(),
        decorations: HashMap::new(),
        comment_column: 0,
    };
    if options.header {
        header(&mut disassembler.out, binary.header());
    }
    let outcome = disassembler.module(binary);
    if outcome != Err(None) {
        let _ = disassembler.flush();
    }
    outcome.err().flatten().map_or(Ok(()), Err)
}

fn header(out: &mut Vec<u8>, header: Header) {
    let tool = header.generator() >> 16;
    let revision = header.generator() & 0xffff;
    formatted(
        out,
        format_args!("; SPIR-V\n; Version: {}\n; Generator: ", header.version()),
    );
    match facts::GENERATORS.get(tool as usize) {
        Some(name) => out.extend_from_slice(name.as_bytes()),
        None => formatted(out, format_args!("Unknown({tool})")),
    }
    formatted(
        out,
        format_args!(
            "; {revision}\n; Bound: {}\n; Schema: {}\n",
            header.bound(),
            header.schema()
        ),
    );
}

#[inline]
fn spaces(out: &mut Vec<u8>, count: usize) {
    let end = out.len() + count;
    // A fixed number is written without a call, and is nearly always enough.
    out.extend_from_slice(&[b' '; 16]);
    out.resize(end, b' ');
}

/// The line's length in bytes, without colour codes.
fn visible_length(line: &[u8]) -> usize {
    let mut parts = line.split(|&byte| byte == 0x1b);
    let plain = parts.next().map_or(0, <[u8]>::len);
    plain
        + parts
            .map(|part| {
                part.iter()
                    .skip_while(|&&byte| byte != b'm')
                    .skip(1)
                    .count()
            })
            .sum::<usize>()
}

impl Disassembler<'_> {
    fn module(&mut self, binary: &Binary<'_>) -> Result<(), Stop> {
        let arranges = self.options.nested_indent || self.options.reorder_blocks;
        // The blocks of a function, held back until all are known.
        let mut body = Vec::new();
        for instruction in binary.instructions() {
            let instruction = match instruction {
                Ok(instruction) => instruction,
                Err(error) => return self.blocks(&mut body).and(Err(Some(error))),
            };
            let opcode = instruction.opcode();
            if let Some(op) = opcode.info() {
                self.scope.record(op, instruction.words());
                if self.options.comments {
                    self.heading(op, instruction.words());
                }
            }
            if arranges && opcode == Opcode::FunctionEnd {
                self.blocks(&mut body)?;
            }
            if arranges && (opcode == Opcode::Label || !body.is_empty()) {
                body.push(instruction);
            } else {
                self.line(instruction, 0)?;
            }
        }
        self.blocks(&mut body)
    }

    fn blocks(&mut self, body: &mut Vec<Instruction<'_>>) -> Result<(), Stop> {
        let step = if self.options.nested_indent { 2 } else { 0 };
        let deepest = self.options.limits.max_region_nesting.saturating_mul(2);
        for (block, level) in layout::arrange(body, &self.scope, self.options.reorder_blocks) {
            self.out.extend(self.options.nested_indent.then_some(b'\n'));
            for (at, &instruction) in block.iter().enumerate() {
                self.line(
                    instruction,
                    step * (level.min(deepest) + usize::from(at != 0)),
                )?;
            }
        }
        body.clear();
        Ok(())
    }

    fn heading(&mut self, op: &OpInfo, words: &[u32]) {
        let opcode = Opcode::of(words[0]);
        let function = result_of(op, words).filter(|_| opcode == Opcode::Function);
        let heading = facts::heading(opcode).filter(|heading| !self.headings.contains(heading));
        let Some(text) = heading.or(function.map(|_| "Function ")) else {
            return;
        };
        self.headings.extend(heading);
        self.out
            .extend_from_slice(if function.is_some() && self.options.nested_indent {
                b"\n\n"
            } else {
                b"\n"
            });
        spaces(&mut self.out, self.indent);
        formatted(&mut self.out, format_args!("; {text}"));
        function
            .into_iter()
            .for_each(|id| self.ink.name(&mut self.out, id));
        self.out.push(b'\n');
    }

    /// `nesting` is how many more spaces stand before the op's name.
    #[inline]
    fn line(&mut self, instruction: Instruction<'_>, nesting: usize) -> Result<(), Stop> {
        let words = instruction.words();
        let start = self.out.len();
        let Some(op) = instruction.opcode().info() else {
            let opcode = instruction.opcode().get().into();
            self.unknown(instruction, Cause::UnknownOpcode { opcode })?;
            return self.end_line();
        };
        let out = &mut self.out;
        let result = result_of(op, words);
        if let Some(id) = result {
            self.ink.paint(out, RESULT_COLOR);
            spaces(
                out,
                self.indent
                    .saturating_sub(self.ink.names.length(id) + "% = ".len()),
            );
            out.push(b'%');
            self.ink.name(out, id);
            self.ink.paint(out, color::RESET);
            out.extend_from_slice(b" = ");
        } else {
            spaces(out, self.indent);
        }
        if nesting != 0 {
            spaces(out, nesting);
        }
        out.extend_from_slice(op.name.as_bytes());
        let passed = leading_ids(op, words, |at, _| {
            print::id_operand(out, words[at], &self.ink)
        });
        let problem = if passed.is_all(op, words) {
            None
        } else {
            self.other_operands(words, passed)
        };
        if let Some(cause) = problem {
            self.out.truncate(start);
            self.unknown(instruction, cause)?;
        } else if self.options.comments || self.options.offsets {
            self.comment(instruction, result, start);
        }
        self.end_line()
    }

    #[inline]
    fn end_line(&mut self) -> Result<(), Stop> {
        self.out.push(b'\n');
        if self.out.len() < CHUNK_BYTES {
            Ok(())
        } else {
            self.flush()
        }
    }

    /// Writes the operands after the leading ids, and gives what is wrong with them.
    #[inline]
    fn other_operands(&mut self, words: &[u32], passed: Passed) -> Option<Cause> {
        let out = &mut self.out;
        let tail = Tail::new(words[0], &words[passed.words..]);
        if let Some(text) = tail.and_then(|tail| self.operand_cache.get(tail)) {
            out.extend_from_slice(text);
            return None;
        }
        let start = out.len();
        let mut walker = Walker::after(passed, words, &self.scope);
        print::operands(out, words, &mut walker, &self.ink);
        // How a number or an extended op reads depends on the ids before it.
        let stands_alone = walker.problem.is_none()
            && walker.number.is_none()
            && !Opcode::of(words[0]).is_ext_inst();
        if let Some(tail) = tail.filter(|_| stands_alone) {
            self.operand_cache.set(tail, &out[start..]);
        }
        walker.problem
    }

    #[cold]
    fn unknown(&mut self, instruction: Instruction<'_>, cause: Cause) -> Result<(), Stop> {
        if !self.options.handle_unknown_opcodes {
            return Err(Some(
                Error::from(cause)
                    .at_word(instruction.offset() / 4)
                    .in_op(instruction.opcode().name()),
            ));
        }
        spaces(&mut self.out, self.indent);
        print::unknown(&mut self.out, instruction.words());
        self.out
            .extend_from_slice(b"  ; note: ID bound may be incorrect after reassembly");
        self.comment_column = 0;
        Ok(())
    }

    /// Ends the line that begins at `start` with its comment, if it has one.
    fn comment(&mut self, instruction: Instruction<'_>, result: Option<u32>, start: usize) {
        let words = instruction.words();
        let opcode = self.options.comments.then(|| instruction.opcode());
        if opcode == Some(Opcode::Decorate) {
            let comment = self.decorations.entry(words[1]).or_default();
            comment.extend((!comment.is_empty()).then_some(b','));
            let mut walker = Walker::new(words, &self.scope);
            walker.next();
            print::operands(comment, words, &mut walker, &self.ink);
        }
        let is_name = opcode == Some(Opcode::Name);
        let decorations = result.and_then(|id| self.decorations.remove(&id));
        if !self.options.offsets && !is_name && decorations.is_none() {
            self.comment_column = 0;
            return;
        }
        let out = &mut self.out;
        let length = visible_length(&out[start..]);
        let column = self
            .comment_column
            .max(length + 2)
            .max(COMMENT_COLUMN)
            .next_multiple_of(4);
        self.comment_column = column.min(LAST_KEPT_COLUMN);
        spaces(out, column - length);
        out.push(b';');
        if self.options.offsets {
            out.push(b' ');
            self.ink.paint(out, OFFSET_COLOR);
            formatted(out, format_args!("{:#010x}", instruction.offset()));
            self.ink.paint(out, color::RESET);
            out.extend((is_name || decorations.is_some()).then_some(b','));
        }
        if is_name {
            out.extend_from_slice(b" id %");
            decimal(out, words[1]);
        }
        out.extend(decorations.unwrap_or_default());
    }

    fn flush(&mut self) -> Result<(), Stop> {
        let flow = (self.sink)(&self.out);
        self.out.clear();
        if flow.is_break() { Err(None) } else { Ok(()) }
    }
}
