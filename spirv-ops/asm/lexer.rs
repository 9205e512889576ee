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

// These two have no branches, so that they can test many bytes at once.
const fn is_name(byte: u8) -> bool {
    (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte == b'_')
}

const fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\n') | (byte == b'\t') | (byte == b'\r')
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            _ if is_name(byte) => Class::Name,
            _ if is_space(byte) => Class::Space,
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
        let mut end = self.skip(start + usize::from(kind == Kind::Id), is_name);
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

    /// Passes over the bytes that pass the test, sixteen at a time.
    #[inline(always)]
    fn skip(&self, mut at: usize, passes: impl Fn(u8) -> bool) -> usize {
        while let Some(window) = self.source[at..].first_chunk::<16>() {
            let mut failures = [0; 16];
            for (failure, &byte) in failures.iter_mut().zip(window) {
                *failure = if passes(byte) { 0 } else { u8::MAX };
            }
            let passed = u128::from_le_bytes(failures).trailing_zeros() as usize / 8;
            at += passed;
            if passed < window.len() {
                return at;
            }
        }
        at + self.source[at..]
            .iter()
            .take_while(|&&byte| passes(byte))
            .count()
    }

    /// The token as a key, unless it is long.
    #[inline]
    pub fn short_word(&self, token: Token<'_>) -> Option<ShortWord> {
        ShortWord::new(&self.source[token.at..], token.text.len())
    }

    /// Passes over spaces and comments.
    #[inline]
    fn skip_blank(&self, mut at: usize) -> usize {
        loop {
            // Most often there is one space.
            at += usize::from(self.class(at) == Class::Space);
            if self.class(at) == Class::Space {
                at = self.skip(at, is_space);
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
