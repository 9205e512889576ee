//! Tokens, read on demand: MLIR splits `4xf32` or `v1.0` differently in different places.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::mlir::fault::{Fault, Result};

/// A position in the text. It always rests on a token, never on space or a comment.
#[derive(Clone, Copy)]
pub(in crate::mlir) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

/// A literal whose type is not known yet.
#[derive(Clone, Copy)]
pub(in crate::mlir) struct Literal {
    pub at: usize,
    pub negative: bool,
    pub digits: Digits,
}

#[derive(Clone, Copy)]
pub(in crate::mlir) enum Digits {
    Bool(bool),
    Decimal(u64),
    Hex(u64),
    Float(f64),
}

/// Looked up, since every byte of every word is tested.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        byte += 1;
    }
    table
};

#[inline]
fn in_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)]
}

/// The name after the `%`, `^`, `#` or `!` at byte `at`.
#[inline]
pub(in crate::mlir) fn name_at(text: &str, at: usize) -> &str {
    let rest = &text.as_bytes()[at + 1..];
    let length = rest
        .iter()
        .take_while(|&&byte| in_word(byte) || byte == b'-')
        .count();
    let ends_in_arrow = rest.get(length) == Some(&b'>') && rest[..length].ends_with(b"-");
    &text[at + 1..][..length - usize::from(ends_in_arrow)]
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        let mut cursor = Self { text, at };
        cursor.advance(if text[at..].starts_with('\u{feff}') {
            3
        } else {
            0
        });
        cursor
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    /// Where the bytes that pass the test end, counted from here and starting at `from`.
    #[inline]
    fn run(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest().get(from..).unwrap_or_default();
        from + rest.iter().take_while(|&&byte| test(byte)).count()
    }

    /// Returns the next `length` bytes and moves on to the token after them.
    #[inline]
    pub fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.at..self.at + length];
        self.at += length;
        self.pass_space();
        token
    }

    #[inline]
    fn pass_space(&mut self) {
        let bytes = self.text.as_bytes();
        while let Some(&byte) = bytes.get(self.at) {
            if byte.is_ascii_whitespace() {
                self.at += 1;
            } else if byte == b'/' && bytes.get(self.at + 1) == Some(&b'/') {
                self.at += self.run(0, |byte| !matches!(byte, b'\n' | b'\r'));
            } else {
                return;
            }
        }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match (self.peek_word(), self.text[self.at..].chars().next()) {
            (Some(word), _) => format!("`{word:.40}`"),
            (None, Some(space)) if space.is_whitespace() => {
                format!("the space U+{:04X}", u32::from(space))
            }
            (None, Some(other)) => format!("`{other}`"),
            (None, None) => "the end of the text".into(),
        };
        let message = format!("expected {what}, found {found}");
        Err(Fault::new(self.at, message))
    }

    /// Whether punctuation or a whole keyword comes next.
    #[inline]
    pub fn sees(&self, token: &str) -> bool {
        let runs_on = || {
            token.bytes().all(in_word) && self.rest().get(token.len()).copied().is_some_and(in_word)
        };
        self.rest().starts_with(token.as_bytes()) && !runs_on()
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.expected(&format!("`{token}`"))
        }
    }

    /// The `x` between dimensions, which may touch what follows.
    pub fn expect_times(&mut self) -> Result<()> {
        if self.peek() != Some(b'x') {
            return self.expected("`x`");
        }
        self.advance(1);
        Ok(())
    }

    pub fn peek_word(&self) -> Option<&'a str> {
        let starts = self
            .peek()
            .is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        starts.then(|| &self.text[self.at..self.at + self.run(0, in_word)])
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        match self.peek_word() {
            Some(word) => Ok(self.advance(word.len())),
            None => self.expected(what),
        }
    }

    /// The name after `%`, `^`, `#` or `!`.
    #[inline]
    pub fn name(&mut self, sigil: u8, what: &str) -> Result<&'a str> {
        if self.peek() != Some(sigil) {
            return self.expected(what);
        }
        let name = name_at(self.text, self.at);
        if name.is_empty() {
            return self.expected(what);
        }
        self.advance(1 + name.len());
        Ok(name)
    }

    /// `@name` or `@"name"`.
    pub fn symbol(&mut self) -> Result<Vec<u8>> {
        if !self.eat("@") {
            return self.expected("a symbol such as `@name`");
        }
        if self.sees("\"") {
            self.string()
        } else {
            Ok(self.word("a symbol's name")?.into())
        }
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        if !self.sees("\"") {
            return self.expected("a string");
        }
        let rest = self.rest();
        let mut bytes = Vec::new();
        let mut at = 1;
        let digit = |byte: u8| char::from(byte).to_digit(16);
        loop {
            let (byte, length) = match rest[at..] {
                [b'"', ..] => break,
                [] | [b'\n' | b'\r', ..] => {
                    return Err(Fault::new(self.at, "the string is not closed"));
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', ref tail @ ..] => match tail
                    .get(..2)
                    .and_then(|pair| digit(pair[0]).zip(digit(pair[1])))
                {
                    Some((high, low)) => ((high << 4 | low) as u8, 3),
                    None => return Err(Fault::new(self.at + at, "unknown escape in a string")),
                },
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            at += length;
        }
        self.advance(at + 1);
        Ok(bytes)
    }

    /// A string that holds a name.
    pub fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let end = self.run(1, |byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
        if self.peek() == Some(b'"') && self.rest().get(end) == Some(&b'"') {
            return Ok(self.advance(end + 1)[1..end].into());
        }
        Ok(String::from_utf8_lossy(&self.string()?).into_owned().into())
    }

    pub fn sees_number(&self) -> bool {
        matches!(
            self.rest(),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9' | b' ', ..]
        )
    }

    /// Decimal digits alone, as in a shape.
    pub fn dimension(&mut self) -> Result<u32> {
        let at = self.at;
        let length = self.run(0, |byte| byte.is_ascii_digit());
        if length == 0 {
            return self.expected("a number");
        }
        self.advance(length)
            .parse()
            .map_err(|_| Fault::new(at, "the number does not fit 32 bits"))
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let at = self.at;
        for (word, value) in [("true", true), ("false", false)] {
            if self.eat(word) {
                return Ok(Literal {
                    at,
                    negative: false,
                    digits: Digits::Bool(value),
                });
            }
        }
        let negative = self.eat("-");
        let decimal = |byte: u8| byte.is_ascii_digit();
        let mut length = self.run(0, decimal);
        let digits = if length == 0 {
            return self.expected("a number");
        } else if matches!(self.rest(), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
            length = self.run(2, |byte| byte.is_ascii_hexdigit());
            u64::from_str_radix(&self.advance(length)[2..], 16)
                .ok()
                .map(Digits::Hex)
        } else if self.rest().get(length) == Some(&b'.') {
            length = self.run(length + 1, decimal);
            if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
                self.rest()[length..]
            {
                length = self.run(length + 2, decimal);
            }
            self.advance(length).parse().ok().map(Digits::Float)
        } else {
            self.advance(length).parse().ok().map(Digits::Decimal)
        };
        let digits = digits.ok_or_else(|| Fault::new(at, "the number does not fit 64 bits"))?;
        Ok(Literal {
            at,
            negative,
            digits,
        })
    }

    /// Passes over one token of text that is not ours, or over a whole bracketed group.
    pub fn skip(&mut self) -> Result<()> {
        let start = self.at;
        let mut open = Vec::new();
        loop {
            match self.text[self.at..].chars().next() {
                None => return Err(Fault::new(start, "the bracket is not closed")),
                Some('"') => drop(self.quoted()?),
                Some('-') if self.eat("->") => {}
                Some(next) => {
                    match next {
                        '(' | '[' | '{' | '<' => open.push(next),
                        '>' => drop(open.pop_if(|top| *top == '<')),
                        // A `<` that is still open here was a comparison.
                        ')' | ']' | '}' => while open.pop() == Some('<') {},
                        _ => {}
                    }
                    self.advance(self.peek_word().map_or(next.len_utf8(), str::len));
                }
            }
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    /// Passes over the value of an attribute in a dictionary, whatever it is.
    pub fn skip_value(&mut self) -> Result<()> {
        if matches!(self.peek(), Some(b',' | b'}')) {
            return self.expected("an attribute");
        }
        while !matches!(self.peek(), Some(b',' | b'}')) {
            self.skip()?;
        }
        Ok(())
    }

    /// Passes over a region, minding only braces, strings and comments.
    pub fn skip_region(&mut self) -> Result<()> {
        let start = self.at;
        self.expect("{")?;
        let mut depth = 1usize;
        while depth > 0 {
            // Without a branch for each byte, a whole chunk is tested at once.
            let is_plain = |byte| !matches!(byte, b'{' | b'}' | b'"' | b'/');
            let chunks = self.rest().as_chunks::<16>().0.iter();
            let plain = chunks.take_while(|it| it.iter().fold(true, |all, &b| all & is_plain(b)));
            self.at += self.run(16 * plain.count(), is_plain);
            match self.rest() {
                [] => return Err(Fault::new(start, "the brace is not closed")),
                [b'"', ..] => drop(self.quoted()?),
                [b'/', b'/', ..] => self.pass_space(),
                &[byte, ..] => {
                    depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
                    self.advance(1);
                }
            }
        }
        Ok(())
    }

    /// The text of a type such as `!spirv.ptr<…>`, if it is short and its end is plain to see.
    pub fn peek_bracketed(&self) -> Option<&'a str> {
        const LONGEST: usize = 1024;
        let open = self.run(1, in_word);
        let mut depth = 0usize;
        for (at, byte) in self.rest().iter().enumerate().take(LONGEST).skip(open) {
            match byte {
                b'<' => depth += 1,
                b'>' if depth == 1 => return Some(&self.text[self.at..=self.at + at]),
                b'>' if depth > 1 => depth -= 1,
                b'"' | b'/' | b'-' => return None,
                _ if depth == 0 => return None,
                _ => {}
            }
        }
        None
    }

    /// Passes over the rest of a line, and over every group opened on it.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip()?;
        while self.peek().is_some_and(|byte| byte != b'}') && !self.starts_line() {
            self.skip()?;
        }
        Ok(())
    }

    fn starts_line(&self) -> bool {
        self.text[..self.at]
            .trim_end_matches([' ', '\t'])
            .ends_with(['\n', '\r'])
    }
}
