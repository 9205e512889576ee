//! Splitting assembly text into tokens. Line ends mean nothing: an instruction ends where the next
//! one starts.

use super::short_word::ShortWord;
use crate::spec::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `%name`.
    Id,
    /// `%name`, and the `=` after it, which is no part of the token's text.
    Result,
    /// `Op`, a capital and the rest of a word.
    Op,
    /// `!` and the rest of a word.
    Immediate,
    /// A string whose closing quote never comes.
    OpenString,
    /// A name, a number, a string or a punctuation mark.
    Word,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t [u8],
    /// Its offset in the source.
    pub at: usize,
    /// Whether it is `%` and a proper name.
    pub is_id: bool,
}

impl Token<'_> {
    /// Whether no operand can follow: the next instruction starts, or the text ends.
    #[inline]
    pub fn ends_instruction(&self) -> bool {
        matches!(self.kind, Kind::Result | Kind::Op | Kind::End)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// May be part of an id's name.
    Name,
    Space,
    /// Ends a word, as a space does.
    Mark,
    Other,
}

/// A 1 in each byte.
const EACH: u64 = 0x0101_0101_0101_0101;

/// The high bit of each byte of eight that is in the range, which is within ASCII.
#[inline(always)]
const fn in_range(bytes: u64, first: u8, last: u8) -> u64 {
    let low = bytes & (0x7f * EACH);
    let from_first = low + (0x80 - first as u64) * EACH;
    let past_last = low + (0x7f - last as u64) * EACH;
    from_first & !past_last & !bytes & (0x80 * EACH)
}

/// The high bit of each byte of eight that may be part of a name.
#[inline(always)]
const fn name_bytes(bytes: u64) -> u64 {
    let letters = in_range(bytes | (0x20 * EACH), b'a', b'z');
    letters | in_range(bytes, b'0', b'9') | in_range(bytes, b'_', b'_')
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            _ if name_bytes(byte as u64) != 0 => Class::Name,
            b' ' | b'\t' | b'\r' | b'\n' => Class::Space,
            b';' | b',' | b'(' | b')' | b'=' => Class::Mark,
            _ => Class::Other,
        };
        byte += 1u8;
    }
    classes
};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What ends a line, and so a comment: a carriage return only in a text that has no line feed.
pub(super) fn line_end(source: &[u8]) -> u8 {
    if source.contains(&b'\n') {
        b'\n'
    } else {
        b'\r'
    }
}

/// The tokens of a text, with one of lookahead.
pub(super) struct Lexer<'t> {
    source: &'t [u8],
    /// Where the token after `next` starts.
    at: usize,
    pub next: Token<'t>,
    line_end: u8,
}

impl<'t> Lexer<'t> {
    pub fn new(source: &'t [u8]) -> Self {
        let next = Token {
            kind: Kind::End,
            text: &[],
            at: 0,
            is_id: false,
        };
        let mut lexer = Self {
            source,
            at: 0,
            next,
            line_end: line_end(source),
        };
        lexer.at = lexer.skip_blank(if source.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        });
        lexer.advance();
        lexer
    }

    /// Hands out `next`, and reads the token after it.
    #[inline]
    pub fn take(&mut self) -> Token<'t> {
        let token = self.next;
        self.advance();
        token
    }

    fn advance(&mut self) {
        let source = self.source;
        let start = self.at;
        let mut kind = match source[start..] {
            [b'%', second, ..] if CLASSES[usize::from(second)] == Class::Name => Kind::Id,
            [b'O', b'p', b'A'..=b'Z', ..] => Kind::Op,
            [b'!', ..] => Kind::Immediate,
            [] => Kind::End,
            _ => Kind::Word,
        };
        let mut end = self.skip_name(start + usize::from(kind == Kind::Id));
        if self.class(end) == Class::Other {
            let closed = word_end(source, end);
            end = closed.unwrap_or(source.len());
            kind = match kind {
                _ if closed.is_none() => Kind::OpenString,
                Kind::Id => Kind::Word,
                other => other,
            };
        } else if end == start && kind != Kind::End {
            end += 1;
        }
        let is_id = kind == Kind::Id;
        self.at = self.skip_blank(end);
        if source.get(self.at) == Some(&b'=') && source[start] == b'%' {
            kind = Kind::Result;
            self.at = self.skip_blank(self.at + 1);
        }
        self.next = Token {
            kind,
            text: &source[start..end],
            at: start,
            is_id,
        };
    }

    #[inline]
    fn class(&self, at: usize) -> Class {
        self.source
            .get(at)
            .map_or(Class::Mark, |&byte| CLASSES[usize::from(byte)])
    }

    #[inline(always)]
    fn eight_bytes(&self, at: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.source.get(at..)?.first_chunk()?))
    }

    /// Passes over the characters of a name, eight at a time.
    #[inline(always)]
    fn skip_name(&self, mut at: usize) -> usize {
        while let Some(bytes) = self.eight_bytes(at) {
            let others = !name_bytes(bytes) & (0x80 * EACH);
            if others != 0 {
                return at + others.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        while self.class(at) == Class::Name {
            at += 1;
        }
        at
    }

    /// The token as a key, unless it is long.
    #[inline]
    pub fn short_word(&self, token: Token<'_>) -> Option<ShortWord> {
        ShortWord::new(&self.source[token.at..], token.text.len())
    }

    /// Passes over spaces and comments.
    #[inline(always)]
    fn skip_blank(&self, at: usize) -> usize {
        match self.source.get(at..) {
            // Most often there is one space.
            Some([b' ', next, ..]) if *next > b' ' && *next != b';' => at + 1,
            _ => self.skip_much_blank(at),
        }
    }

    fn skip_much_blank(&self, mut at: usize) -> usize {
        loop {
            while self.class(at) == Class::Space {
                at += 1;
                // Indentation is passed sixteen spaces at a time.
                if let Some(&bytes) = self.source[at..].first_chunk() {
                    let others = u128::from_le_bytes(bytes) ^ u128::from_le_bytes([b' '; 16]);
                    at += others.trailing_zeros() as usize / 8;
                }
            }
            let Some(comment @ [b';', ..]) = self.source.get(at..) else {
                return at;
            };
            at += comment
                .iter()
                .position(|&byte| byte == self.line_end)
                .unwrap_or(comment.len());
        }
    }

    /// Whether only spaces stand before the token on its line.
    pub fn starts_line(&self, token: Token<'_>) -> bool {
        let last = self.source[..token.at]
            .iter()
            .rfind(|byte| !matches!(byte, b' ' | b'\t'));
        last.is_none_or(|&byte| byte == self.line_end)
    }

    /// The version that a comment before the first instruction gives, as the disassembler writes
    /// it.
    pub fn declared_version(source: &[u8]) -> Option<Version> {
        let Lexer { next, line_end, .. } = Lexer::new(source);
        let comments = &source[..next.at];
        comments
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(comments)
            .split(|&byte| byte == line_end)
            .find_map(|line| {
                let (&minor, rest) = line
                    .trim_ascii_start()
                    .strip_prefix(b"; Version: 1.")?
                    .split_first()?;
                let version = Version::new(1, minor.checked_sub(b'0')?);
                (version <= Version::NEWEST && !rest.first().is_some_and(u8::is_ascii_digit))
                    .then_some(version)
            })
    }
}

/// Where a word ends that may hold quotes and escapes, unless a quote stays open.
fn word_end(source: &[u8], mut at: usize) -> Option<usize> {
    let mut is_quoted = false;
    while let Some(&byte) = source.get(at) {
        match byte {
            b'\\' => at += 1,
            b'"' => is_quoted = !is_quoted,
            _ if !is_quoted && matches!(CLASSES[usize::from(byte)], Class::Space | Class::Mark) => {
                break;
            }
            _ => {}
        }
        at += 1;
    }
    (!is_quoted).then_some(at.min(source.len()))
}
