//! Reads JSON into nodes that remember their line.
//!
//! `serde_json` has no lines to give, and would add a third of rspirv's build time to every user's.

use crate::{
    definitions::{Node, Value},
    error::{Error, Result},
};
use std::sync::Arc;

const MAX_DEPTH: usize = 128;

/// `file` names the text in errors. A key whose value is `null` is left out.
pub(crate) fn parse(file: &str, text: &str) -> Result<Node> {
    let mut reader = Reader {
        file: file.into(),
        text,
        at: 0,
        line: 1,
    };
    let root = reader.node(0)?;
    match reader.peek() {
        None => Ok(root),
        Some(_) => Err(reader.expected("the end of the file")),
    }
}

/// The text as a JSON string, which is a TOML string too.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_control() => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

struct Reader<'a> {
    file: Arc<str>,
    text: &'a str,
    at: usize,
    line: usize,
}

impl Reader<'_> {
    fn error(&self, message: &str) -> Error {
        Error::new(format!("{}:{}", self.file, self.line), message)
    }

    fn expected(&self, wanted: &str) -> Error {
        match self.text[self.at..].chars().next() {
            Some(found) => self.error(&format!("expected {wanted}, not {found:?}")),
            None => self.error(&format!("expected {wanted}, but the file ends")),
        }
    }

    /// The next byte that is no white space.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            match bytes[self.at] {
                b'\n' => self.line += 1,
                b' ' | b'\t' | b'\r' => {}
                other => return Some(other),
            }
            self.at += 1;
        }
        None
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.at += usize::from(is_there);
        is_there
    }

    fn node(&mut self, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(self.error("lists and objects nest too deeply"));
        }
        let first = self.peek();
        let line = self.line;
        let value = match first {
            Some(b'"') => Value::String(self.string()?),
            Some(b'[') => self.list(depth)?,
            Some(b'{') => self.object(depth)?,
            _ => self.word()?,
        };
        Ok(Node::new(self.file.clone(), line, value))
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(b']') {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(self.node(depth + 1)?);
        }
        Ok(Value::List(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value> {
        self.at += 1;
        let mut entries = Vec::new();
        let mut is_first = true;
        while !self.eat(b'}') {
            if !is_first && !self.eat(b',') {
                return Err(self.expected("`,` or `}`"));
            }
            is_first = false;
            let key = self.string()?;
            if !self.eat(b':') {
                return Err(self.expected("`:`"));
            }
            let node = self.node(depth + 1)?;
            if !matches!(&node.value, Value::Other(text) if text == "null") {
                entries.push((key, node));
            }
        }
        // Of a repeated key, the last counts, and a lookup finds the first.
        entries.reverse();
        Ok(Value::Table(entries))
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self) -> Result<Value> {
        let rest = &self.text[self.at..];
        let ends_word = |letter: char| !letter.is_ascii_alphanumeric() && !"+-.".contains(letter);
        let word = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
        let is_number = word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
            && word.parse::<f64>().is_ok();
        let value = match word {
            "true" | "false" => Value::Bool(word == "true"),
            "null" => Value::Other(word.into()),
            _ if is_number => word
                .parse()
                .map_or_else(|_| Value::Other(word.into()), Value::Integer),
            _ => return Err(self.expected("a value")),
        };
        self.at += word.len();
        Ok(value)
    }

    fn string(&mut self) -> Result<String> {
        if !self.eat(b'"') {
            return Err(self.expected("a string"));
        }
        let bytes = self.text.as_bytes();
        let mut string = String::new();
        loop {
            let start = self.at;
            while self.at < bytes.len() && !matches!(bytes[self.at], b'"' | b'\\' | ..b' ') {
                self.at += 1;
            }
            string += &self.text[start..self.at];
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => self.escape(&mut string)?,
                _ => return Err(self.expected("`\"`")),
            }
        }
        self.at += 1;
        Ok(string)
    }

    fn escape(&mut self, string: &mut String) -> Result<()> {
        let letter = match self.text.as_bytes().get(self.at + 1) {
            Some(b'u') => return self.code_units(string),
            Some(&plain @ (b'"' | b'\\' | b'/')) => plain.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.error("unknown escape in a string")),
        };
        string.push(letter);
        self.at += 2;
        Ok(())
    }

    /// A run of `\uXXXX`, since one letter may take two.
    fn code_units(&mut self, string: &mut String) -> Result<()> {
        let mut units = Vec::new();
        while let Some(rest) = self.text[self.at..].strip_prefix("\\u") {
            let digits = rest.get(..4).filter(|digits| !digits.starts_with('+'));
            let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
            units.push(unit.ok_or_else(|| self.error("expected four hex digits after `\\u`"))?);
            self.at += 6;
        }
        *string += &String::from_utf16_lossy(&units);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_come_back_from_their_escapes() {
        let text = "a\"\\\n\u{1b}é😀";
        assert_eq!(parse("f", &quoted(text)).unwrap().str(), Ok(text));
        let pair = parse("f", r#""\ud83d\ude00\/\t""#).unwrap();
        assert_eq!(pair.str(), Ok("😀/\t"));
    }

    #[test]
    fn values_remember_their_line_and_the_last_of_a_key_counts() {
        let root = parse("f", "{\"a\": 1, \"b\": null,\r\n\"a\":\n-2, \"c\": 1e3}").unwrap();
        let last = root.get("a").unwrap();
        assert_eq!(last.integer(), Ok(-2));
        assert_eq!(last.place(), "f:3");
        assert!(root.get("b").is_none());
    }

    #[test]
    fn what_is_no_json_is_refused() {
        let deep = "[".repeat(100_000);
        let texts = [
            "",
            "[1,]",
            "[1 2]",
            "{,}",
            "{1:2}",
            "\"a",
            "\"\\",
            "\"\\u1é\"",
            "nan",
            "1 1",
            "é",
        ];
        for text in texts.into_iter().chain([deep.as_str()]) {
            assert!(parse("f", text).is_err(), "{text}");
        }
    }
}
