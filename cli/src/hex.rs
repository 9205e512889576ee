//! Binaries that are written out as numbers: hexadecimal dumps, and arrays in C or Rust.

use anyhow::{Result, anyhow, bail, ensure};
use std::borrow::Cow;

const MAGIC: u32 = 0x0723_0203;

/// How a text spells a binary. Its first numbers tell, since they must give the magic number.
#[derive(Clone, Copy)]
enum Notation {
    Words {
        radix: u32,
    },
    Bytes {
        radix: u32,
    },
    /// Two hexadecimal digits a byte, in groups of any length.
    Digits,
}

const NOTATIONS: [Notation; 5] = [
    Notation::Words { radix: 16 },
    Notation::Bytes { radix: 16 },
    Notation::Words { radix: 10 },
    Notation::Bytes { radix: 10 },
    Notation::Digits,
];

/// The binary that the input spells, or else the input itself.
pub fn decode(input: &[u8]) -> Result<Cow<'_, [u8]>> {
    if starts_with_magic(input) {
        return Ok(input.into());
    }
    let text = without_comments(&String::from_utf8_lossy(input));
    let mut lists = text
        .split(['{', '[', '}', ']'])
        .filter_map(|list| Some((list, Notation::of(list)?)));
    let Some((list, notation)) = lists.next() else {
        return Ok(input.into());
    };
    let line_of = |part: &str| {
        let offset = part.as_ptr().addr() - text.as_ptr().addr();
        text[..offset].matches('\n').count() + 1
    };
    if let Some((other, _)) = lists.next() {
        let line = line_of(other);
        bail!("line {line}: a second module starts here, and only one can be read");
    }
    let mut bytes = Vec::new();
    for number in numbers(list) {
        notation.read(number, &mut bytes).ok_or_else(|| {
            let line = line_of(number);
            anyhow!(
                "line {line}: expected {}, found `{number:.40}`",
                notation.unit()
            )
        })?;
    }
    let size = bytes.len();
    ensure!(
        size % 4 == 0,
        "the text spells {size} bytes, which is no whole number of words"
    );
    // Text has no byte order to keep.
    if bytes.starts_with(&MAGIC.to_be_bytes()) {
        bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    }
    Ok(bytes.into())
}

fn starts_with_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The text without its comments and preprocessor lines, but with all its line ends.
fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['/', '#']) {
        let (code, marked) = rest.split_at(start);
        plain += code;
        let length = match marked.as_bytes() {
            [b'/', b'*', ..] => marked[2..].find("*/").map(|end| end + 4),
            [b'/', b'/', ..] | [b'#', ..] => marked.find(['\n', '\r']),
            _ => {
                plain.push('/');
                Some(1)
            }
        };
        let comment;
        (comment, rest) = marked.split_at(length.unwrap_or(marked.len()));
        plain.push(' ');
        plain.extend(comment.matches('\n'));
    }
    plain + rest
}

fn numbers(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || c == ',')
        .filter(|number| !number.is_empty())
}

impl Notation {
    fn of(list: &str) -> Option<Self> {
        NOTATIONS.into_iter().find(|notation| {
            let mut bytes = Vec::new();
            for number in numbers(list) {
                if bytes.len() >= 4 || notation.read(number, &mut bytes).is_none() {
                    break;
                }
            }
            starts_with_magic(&bytes)
        })
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Words { .. } => "a word of 32 bits",
            Self::Bytes { .. } => "a byte",
            Self::Digits => "pairs of hexadecimal digits",
        }
    }

    fn read(self, number: &str, bytes: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Words { radix } => bytes.extend(value(number, radix)?.to_le_bytes()),
            Self::Bytes { radix } => bytes.push(value(number, radix)?.try_into().ok()?),
            Self::Digits => {
                for at in (0..number.len()).step_by(2) {
                    bytes.push(u8::from_str_radix(number.get(at..at + 2)?, 16).ok()?);
                }
            }
        }
        Some(())
    }
}

fn value(number: &str, radix: u32) -> Option<u32> {
    let number = number.trim_end_matches(['u', 'U', 'l', 'L']);
    let unprefixed = number.strip_prefix('0').unwrap_or(number);
    match unprefixed.strip_prefix(['x', 'X']) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => u32::from_str_radix(number, radix).ok(),
    }
}
