//! Text to words, one instruction at a time. The tables say which operand comes next.

mod operand;

use super::{
    AssembleOptions, facts,
    lexer::{Kind, Lexer, Token},
    mistakes::{Mistake, op_names, quote},
    numbering::Numbering,
    scope::Scope,
    short_word::WordCache,
};
use crate::{
    diagnostic::Cause,
    ir::Header,
    limits::{MAX_INSTRUCTION_WORDS, MAX_TEXT_ERRORS},
    spec::{
        Defines, GENERATOR, KindId, MAGIC, OpInfo, Opcode, OperandKind, Version,
        number::NumberType, walk::Expected,
    },
};
use alloc::{format, vec::Vec};
use hashbrown::HashSet;

type Result<T = ()> = core::result::Result<T, Mistake>;

pub(super) struct Assembler<'t> {
    lexer: Lexer<'t>,
    ids: Numbering<'t>,
    scope: Scope,
    /// Types and imports, which decide how other instructions are read and so cannot be defined
    /// again.
    declared: HashSet<u32>,
    /// The results of instructions with a mistake. Their uses bring no further one.
    spoilt: HashSet<u32>,
    /// A text uses few ops and enumerants, and finding one here is quicker than in the tables.
    recent_ops: WordCache<&'static OpInfo>,
    recent_enumerants: WordCache<(KindId, u32)>,
    words: Vec<u32>,
    /// Where the current instruction starts in `words`.
    start: usize,
}

impl<'t> Assembler<'t> {
    pub fn new(source: &'t [u8], options: &AssembleOptions) -> Self {
        let version = options
            .version
            .or_else(|| Lexer::declared_version(source))
            .unwrap_or(Version::NEWEST);
        let mut words = Vec::with_capacity(source.len() / 8);
        words.extend([MAGIC, version.word(), GENERATOR, 0, 0]);
        Self {
            lexer: Lexer::new(source),
            ids: Numbering::new(source, options.preserve_numeric_ids),
            scope: Scope::new(source.len() / 12, facts::import_for_reading),
            declared: HashSet::new(),
            spoilt: HashSet::new(),
            recent_ops: WordCache::new(),
            recent_enumerants: WordCache::new(),
            words,
            start: 0,
        }
    }

    pub fn run(mut self) -> core::result::Result<Vec<u32>, Vec<Mistake>> {
        let mut mistakes = Vec::new();
        while self.lexer.next.kind != Kind::End && mistakes.len() < MAX_TEXT_ERRORS {
            let first = self.lexer.next;
            if let Err(mistake) = self.instruction() {
                mistakes.push(mistake);
                self.spoil(first);
            }
        }
        self.words[Header::BOUND] = self.ids.bound;
        if mistakes.is_empty() {
            Ok(self.words)
        } else {
            Err(mistakes)
        }
    }

    /// Where in a faultless text the instruction starts that gives the word at this index.
    pub fn source_of(mut self, word: usize) -> usize {
        let mut at = 0;
        while self.words.len() <= word && self.lexer.next.kind != Kind::End {
            at = self.lexer.next.at;
            if self.instruction().is_err() {
                break;
            }
        }
        at
    }

    /// Gives up the instruction that starts with this token.
    #[cold]
    fn spoil(&mut self, first: Token<'t>) {
        if first.kind == Kind::Result {
            self.spoilt.insert(self.ids.id(first));
        }
        self.skip_operands();
    }

    fn skip_operands(&mut self) {
        let is_misspelt_op = |text: &[u8]| {
            text.get(..2)
                .is_some_and(|start| start.eq_ignore_ascii_case(b"op"))
        };
        while !(self.lexer.next.ends_instruction()
            || (is_misspelt_op(self.lexer.next.text) && self.lexer.starts_line(self.lexer.next)))
        {
            self.lexer.take();
        }
    }

    fn instruction(&mut self) -> Result {
        self.start = self.words.len();
        let mut name = self.lexer.take();
        let mut result = None;
        match name.kind {
            Kind::Op => {}
            Kind::Result if !name.is_id => {
                self.lexer.take();
                return Err(Mistake::not_an_id(name));
            }
            Kind::Result if matches!(self.lexer.next.kind, Kind::Result | Kind::End) => {
                return Err(Mistake::new(
                    name.at,
                    format_args!("expected an op after {} and `=`", quote(name.text)),
                ));
            }
            Kind::Result => result = Some(core::mem::replace(&mut name, self.lexer.take())),
            Kind::Immediate => return self.raw_operand(name).and_then(|()| self.raw_operands()),
            _ => return Err(Mistake::not_an_instruction(name)),
        }
        let Some(op) = self.op_named(name) else {
            return match (name.text, result) {
                (b"OpUnknown", None) => self.unknown_instruction(),
                (b"OpUnknown", Some(result)) => Err(Mistake::new(
                    result.at,
                    "OpUnknown takes its result as an operand, not before `=`",
                )),
                _ if name.kind == Kind::Op => Err(Mistake::unknown(
                    "instruction",
                    name.at,
                    name.text,
                    op_names(),
                )),
                _ => Err(Mistake::not_an_instruction(name)),
            };
        };
        match (result, op.has_result()) {
            (Some(result), false) => {
                return Err(Mistake::new(
                    result.at,
                    format_args!("{} has no result", op.name),
                ));
            }
            (None, true) => {
                return Err(Mistake::new(
                    name.at,
                    format_args!("expected `%name =` before {}", op.name),
                ));
            }
            _ => {}
        }
        self.words.push(op.number());
        self.operands(op, name, result)?;
        self.finish(op, result.unwrap_or(name))
    }

    #[inline]
    fn op_named(&mut self, name: Token<'_>) -> Option<&'static OpInfo> {
        let Some(word) = self.lexer.short_word(name) else {
            return OpInfo::named(text_of(name.text));
        };
        let recent = self.recent_ops.slot(word);
        *recent = recent.or_else(|| OpInfo::named(text_of(name.text)));
        *recent
    }

    fn operands(
        &mut self,
        op: &'static OpInfo,
        name: Token<'t>,
        result: Option<Token<'t>>,
    ) -> Result {
        let mut expected = Expected::new(op);
        let mut end = name.at + name.text.len();
        let mut is_raw = false;
        while let Some(next) = expected.next() {
            if let (OperandKind::Result, Some(result)) = (next.kind, result) {
                self.id(result);
                continue;
            }
            if is_raw {
                break;
            }
            if self.lexer.next.ends_instruction() {
                return if next.required {
                    Err(Mistake::missing(op, end, next))
                } else {
                    Ok(())
                };
            }
            let token = self.lexer.take();
            end = token.at + token.text.len();
            match (token.kind, next.kind) {
                (Kind::Id, OperandKind::Id(_) | OperandKind::ResultType) => self.id(token),
                // After a word that may mean anything, the grammar no longer says what follows.
                (Kind::Immediate, _) => is_raw = self.raw_operand(token).map(|()| true)?,
                (_, kind) => match self.operand(token, kind, &mut expected) {
                    Ok(is_known) => is_raw = !is_known,
                    Err(_) if !next.required && self.is_stray(token) => {
                        return Err(Mistake::not_an_instruction(token));
                    }
                    Err(mistake) => return Err(mistake),
                },
            }
        }
        if is_raw {
            return self.raw_operands();
        }
        let extra = self.lexer.next;
        if extra.ends_instruction()
            || extra.kind == Kind::Immediate
            || self.lexer.starts_line(extra)
        {
            return Ok(());
        }
        Err(Mistake::expected(
            format_args!("no more operands for {}", op.name),
            extra,
        ))
    }

    /// Whether a token that is no operand was more likely meant to start an instruction.
    fn is_stray(&self, token: Token<'_>) -> bool {
        self.lexer.starts_line(token) && token.text[0].is_ascii_alphabetic()
    }

    #[inline]
    fn id(&mut self, token: Token<'t>) {
        self.words.push(self.ids.id(token));
    }

    /// What follows `OpUnknown`: `(opcode, word count)` and raw operands.
    fn unknown_instruction(&mut self) -> Result {
        const HALF: NumberType = NumberType::Int {
            width: 16,
            signed: false,
        };
        let at = self.lexer.next.at;
        for mark in ["(", ",", ")"] {
            if self.lexer.next.text != mark.as_bytes() {
                let what = format!("`{mark}`, as in `OpUnknown(opcode, word count)`");
                return Err(Mistake::expected(what, self.lexer.next));
            }
            self.lexer.take();
            if mark != ")" {
                let token = self.lexer.take();
                self.number(token, HALF)?;
            }
        }
        let count = self.words.pop().unwrap_or_default();
        self.words[self.start] |= count << 16;
        while self.words.len() - self.start < count as usize && !self.lexer.next.ends_instruction()
        {
            let token = self.lexer.take();
            self.raw_operand(token)?;
        }
        let words = &self.words[self.start..];
        if words.len() != count as usize {
            let message = format!(
                "the word count is {count}, and opcode and operands take {}",
                words.len()
            );
            return Err(Mistake::new(at, message));
        }
        if let Some(op) = Opcode::of(words[0]).info() {
            self.scope.record(op, words);
        }
        Ok(())
    }

    /// `first` is the result, if there is one.
    #[inline]
    fn finish(&mut self, op: &OpInfo, first: Token<'_>) -> Result {
        let words = &mut self.words[self.start..];
        if words.len() > MAX_INSTRUCTION_WORDS {
            return Err(Mistake::new(
                first.at,
                Cause::InstructionTooLong { words: words.len() },
            ));
        }
        words[0] |= (words.len() as u32) << 16;
        if op.defines == Defines::Type || Opcode::of(words[0]) == Opcode::ExtInstImport {
            if !self.declared.insert(words[1]) {
                return Err(Mistake::new(
                    first.at,
                    format_args!("{} is already defined", quote(first.text)),
                ));
            }
            if let Some(NumberType::Float {
                width,
                encoding: Some(encoding),
            }) = NumberType::declared_by(words)
                && encoding.width().is_some_and(|own| own != width)
            {
                return Err(Mistake::new(
                    first.at,
                    format_args!("a {encoding:?} float cannot be {width} bits wide"),
                ));
            }
        }
        self.scope.record(op, words);
        Ok(())
    }
}

/// A name to look up. What is not UTF-8 is in no table, and neither is the empty name.
#[inline]
fn text_of(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}
