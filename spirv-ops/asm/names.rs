//! Friendly names for ids, as `spirv-dis` chooses them: from `OpName`, a built-in, or what a type
//! or constant is.
//!
//! The first name offered for an id stays, and one that is taken gets `_0`, `_1` and so on.

use super::{
    facts::{self, Piece},
    short_word::plain_number,
};
use crate::{
    Id,
    ir::IdTable,
    limits::MAX_NAME_BYTES,
    spec::{
        DecorationKind, Defines, OpInfo, Opcode,
        literal::{self, decimal, decimal_length},
        number::NumberType,
        print::{Style, result_of},
        words::string_bytes,
    },
};
use alloc::vec::Vec;
use core::{hash::BuildHasher, ops::Range};
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

/// The name of an id: nothing yet, its own number, or a place in `Names::texts` plus `FIRST_TEXT`.
type Handle = u32;
const UNNAMED: Handle = 0;
const NUMBER: Handle = 1;
const FIRST_TEXT: Handle = 2;

#[derive(Clone)]
struct Text {
    bytes: Range<usize>,
    /// Every suffix below this one is taken, so that equal names cost no search.
    next_suffix: u32,
}

pub(super) struct Names {
    handles: IdTable<Handle>,
    texts: Vec<Text>,
    /// All names, and at the end the one being made.
    pool: Vec<u8>,
    /// Hashes and places in `texts`. Neither an id's own number nor a name with our suffix is here,
    /// since both can be told without.
    taken: HashTable<(u64, u32)>,
    hasher: DefaultHashBuilder,
    has_numeric_text: bool,
    numbers: HashMap<u32, NumberType>,
}

impl Names {
    /// Every id goes by its number.
    pub fn none() -> Self {
        Self::new([].into_iter(), 0)
    }

    /// The names for instructions that take so many words in all.
    pub fn new<'w>(instructions: impl Iterator<Item = &'w [u32]>, word_count: usize) -> Self {
        let mut names = Self {
            handles: IdTable::with_dense(word_count / 2),
            texts: Vec::new(),
            pool: Vec::new(),
            taken: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            has_numeric_text: false,
            numbers: HashMap::new(),
        };
        instructions.for_each(|words| names.visit(words));
        names
    }

    #[inline]
    fn text(&self, id: u32) -> Option<&Text> {
        self.texts
            .get(self.handles[Id(id)].checked_sub(FIRST_TEXT)? as usize)
    }

    #[inline]
    pub fn length(&self, id: u32) -> usize {
        self.text(id)
            .map_or_else(|| decimal_length(id), |text| text.bytes.len())
    }

    #[inline]
    fn visit(&mut self, words: &[u32]) {
        match (Opcode::of(words[0]), words) {
            (Opcode::Name, &[_, id, ref name @ ..]) => self.offer(id, &string_bytes(name)),
            (Opcode::Decorate, &[_, id, kind, value, ..])
                if DecorationKind::new(kind) == DecorationKind::BuiltIn =>
            {
                facts::built_in_name(value)
                    .into_iter()
                    .for_each(|name| self.offer(id, name.as_bytes()));
            }
            (opcode, _) => opcode
                .info()
                .into_iter()
                .for_each(|op| self.name_result(op, words)),
        }
    }

    fn offer(&mut self, id: u32, name: &[u8]) {
        if self.handles[Id(id)] == UNNAMED {
            let start = self.pool.len();
            self.pool
                .extend_from_slice(if name.is_empty() { b"_" } else { name });
            self.keep_if_short(id, start);
        }
    }

    #[inline]
    fn name_result(&mut self, op: &OpInfo, words: &[u32]) {
        let Some(id) = result_of(op, words) else {
            return;
        };
        if op.defines == Defines::Type {
            self.numbers
                .extend(NumberType::declared_by(words).map(|ty| (id, ty)));
        }
        if self.handles[Id(id)] != UNNAMED {
            return;
        }
        let start = self.pool.len();
        let template = facts::name_template(Opcode::of(words[0]));
        if template.is_empty() {
            return self.keep_number(id);
        }
        if template.iter().all(|&it| self.spell(it, words).is_some()) {
            return self.keep_if_short(id, start);
        }
        self.pool.truncate(start);
        self.keep_number(id);
    }

    fn keep_if_short(&mut self, id: u32, start: usize) {
        if self.pool.len() - start <= MAX_NAME_BYTES {
            return self.keep(id, start);
        }
        self.pool.truncate(start);
        self.keep_number(id);
    }

    /// Adds a piece to the name being made. `None` if there is to be no name.
    fn spell(&mut self, piece: Piece, words: &[u32]) -> Option<()> {
        match piece {
            Piece::Text(text) => self.pool.extend_from_slice(text.as_bytes()),
            Piece::Name(at) => {
                let id = *words.get(at)?;
                match self.text(id).map(|text| text.bytes.clone()) {
                    Some(bytes) => self.pool.extend_from_within(bytes),
                    None => decimal(&mut self.pool, id),
                }
            }
            Piece::Integer(at) => decimal(&mut self.pool, *words.get(at)?),
            Piece::String(at) => {
                let text = string_bytes(words.get(at..)?);
                self.pool
                    .extend_from_slice(if text.is_empty() { b"_" } else { &text });
            }
            Piece::Enumerant(at, kind) => match kind.info().enumerant(*words.get(at)?) {
                Some(enumerant) => self.pool.extend_from_slice(enumerant.name.as_bytes()),
                // So says spirv-dis, of any enum.
                None => {
                    literal::formatted(&mut self.pool, format_args!("StorageClass{}", words[at]))
                }
            },
            Piece::Number(at) => {
                let start = self.pool.len();
                let ty = *self
                    .numbers
                    .get(&words[1])
                    .filter(|&&it| literal::has_form(it))?;
                literal::number(&mut self.pool, words.get(at..at + ty.words())?, ty);
                self.pool[start..]
                    .iter_mut()
                    .filter(|byte| **byte == b'-')
                    .for_each(|byte| *byte = b'n');
            }
            Piece::Scalar => scalar_name(&mut self.pool, NumberType::declared_by(words)?),
        }
        Some(())
    }

    #[inline]
    fn keep_number(&mut self, id: u32) {
        if self.has_numeric_text {
            let start = self.pool.len();
            decimal(&mut self.pool, id);
            if self.find(&self.pool[start..]).is_some() {
                return self.keep(id, start);
            }
            self.pool.truncate(start);
        }
        self.handles[Id(id)] = NUMBER;
    }

    /// The place in `texts` of a name that is in `taken`.
    fn find(&self, name: &[u8]) -> Option<usize> {
        let is_equal =
            |&(_, at): &(u64, u32)| self.pool[self.texts[at as usize].bytes.clone()] == *name;
        self.taken
            .find(self.hasher.hash_one(name), is_equal)
            .map(|&(_, at)| at as usize)
    }

    /// Whether the name being made was given out as another name with a suffix.
    fn is_suffixed(&self, start: usize) -> bool {
        let name = &self.pool[start..];
        let Some(stem) = name.iter().rposition(|&byte| byte == b'_') else {
            return false;
        };
        let suffix = plain_number(&name[stem + 1..]);
        suffix.is_some_and(|suffix| {
            self.find(&name[..stem])
                .is_some_and(|at| suffix < self.texts[at].next_suffix)
        })
    }

    /// Ends the name being made, and gives its place in `texts`.
    fn push(&mut self, start: usize) -> usize {
        self.texts.push(Text {
            bytes: start..self.pool.len(),
            next_suffix: 0,
        });
        self.texts.len() - 1
    }

    /// Enters the name being made among those taken.
    fn take(&mut self, start: usize) -> usize {
        let at = self.push(start);
        let hash = self.hasher.hash_one(&self.pool[start..]);
        self.taken
            .insert_unique(hash, (hash, at as u32), |&(hash, _)| hash);
        at
    }

    /// Gives an id the name being made, with only the characters of an id, and with a suffix if it
    /// is taken.
    fn keep(&mut self, id: u32, mut start: usize) {
        self.pool[start..]
            .iter_mut()
            .filter(|byte| !byte.is_ascii_alphanumeric())
            .for_each(|byte| *byte = b'_');
        let number = plain_number(&self.pool[start..]);
        self.has_numeric_text |= number.is_some();
        let mut first = self.find(&self.pool[start..]);
        let is_number = number.is_some_and(|other| self.handles[Id(other)] == NUMBER);
        if first.is_none() && (is_number || self.is_suffixed(start)) {
            // Another id has it. It needs an entry now, to count the suffixes.
            first = Some(self.take(start));
            let end = self.pool.len();
            self.pool.extend_from_within(start..);
            start = end;
        }
        if let Some(first) = first {
            self.pool.push(b'_');
            let stem = self.pool.len();
            while self.pool.len() == stem || self.find(&self.pool[start..]).is_some() {
                self.pool.truncate(stem);
                decimal(&mut self.pool, self.texts[first].next_suffix);
                self.texts[first].next_suffix += 1;
            }
        }
        let at = if first.is_some() {
            self.push(start)
        } else {
            self.take(start)
        };
        self.handles[Id(id)] = at as Handle + FIRST_TEXT;
    }
}

/// Appends the first `length` bytes. Copying a fixed number and dropping some is faster than a call
/// to `memcpy`.
#[inline]
fn prefix<const USUAL: usize>(out: &mut Vec<u8>, bytes: &[u8], length: usize) {
    match bytes.first_chunk::<USUAL>().filter(|_| length <= USUAL) {
        Some(chunk) => {
            out.extend_from_slice(chunk);
            out.truncate(out.len() - USUAL + length);
        }
        None => out.extend_from_slice(&bytes[..length]),
    }
}

impl Style for Names {
    #[inline(always)]
    fn name(&self, out: &mut Vec<u8>, id: u32) {
        match self.text(id) {
            Some(text) => prefix::<32>(out, &self.pool[text.bytes.start..], text.bytes.len()),
            None => decimal(out, id),
        }
    }
}

fn scalar_name(out: &mut Vec<u8>, ty: NumberType) {
    if let NumberType::Float { encoding, .. } = ty
        && let Some(name) = encoding.and_then(|it| facts::float_name(it.get()))
    {
        return out.extend_from_slice(name.as_bytes());
    }
    if let NumberType::Int { signed: false, .. } = ty {
        out.push(b'u');
    }
    let name = match ty {
        NumberType::Int { width: 8, .. } => "char",
        NumberType::Int { width: 16, .. } => "short",
        NumberType::Int { width: 32, .. } => "int",
        NumberType::Int { width: 64, .. } => "long",
        NumberType::Int {
            width,
            signed: true,
        } => return literal::formatted(out, format_args!("i{width}")),
        NumberType::Int {
            width,
            signed: false,
        } => return decimal(out, width),
        NumberType::Float { width: 16, .. } => "half",
        NumberType::Float { width: 32, .. } => "float",
        NumberType::Float { width: 64, .. } => "double",
        NumberType::Float { width, .. } => {
            return literal::formatted(out, format_args!("fp{width}"));
        }
    };
    out.extend_from_slice(name.as_bytes());
}
