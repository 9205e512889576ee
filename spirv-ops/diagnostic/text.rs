//! Errors in a text form, shown as `file:line:column`, the line and a caret.

use crate::Limit;
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::fmt::{self, Write};

/// How many characters of a long line are shown on each side of the caret.
#[cfg(any(feature = "asm", feature = "mlir"))]
const CONTEXT: usize = 80;

/// One mistake in a text.
#[derive(Clone, PartialEq, Eq)]
pub struct TextError {
    line: usize,
    column: usize,
    message: String,
    pub(crate) limit: Option<Limit>,
    /// The line up to the mistake, and from it on.
    excerpt: (String, String),
}

impl TextError {
    /// A mistake at byte `offset` of `source`. This reads the text up to there, so it is for errors
    /// only.
    #[cfg(any(feature = "asm", feature = "mlir"))]
    pub(crate) fn new(source: &str, offset: usize, message: impl fmt::Display) -> Self {
        let offset = (0..=offset.min(source.len()))
            .rfind(|&at| source.is_char_boundary(at))
            .unwrap_or(0);
        let (before, after) = source.split_at(offset);
        let head = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start_matches('\u{feff}');
        let column = head.chars().count() + 1;
        let shown = head
            .chars()
            .skip(column.saturating_sub(CONTEXT + 1))
            .collect();
        let tail = after
            .chars()
            .take_while(|c| !matches!(c, '\r' | '\n'))
            .take(CONTEXT)
            .collect();
        Self {
            line: before.matches('\n').count() + 1,
            column,
            message: message.to_string(),
            limit: None,
            excerpt: (shown, tail),
        }
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// What is wrong, and what was expected.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The limit that was passed, if [`Limits`](crate::Limits) can raise it.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

/// Shows text from a module or a file so that a terminal prints it and does not act on it.
///
/// Control characters, line separators and the marks that reorder text are spelt as in Rust.
/// Escaping twice changes nothing.
///
/// ```
/// use spirv_ops::diagnostic::Escaped;
///
/// assert_eq!(Escaped("main\n\x1b[2J").to_string(), r"main\n\u{1b}[2J");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Escaped<T>(pub T);

impl<T: fmt::Display> fmt::Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_escaped(f, &self.0)
    }
}

fn write_escaped(f: &mut fmt::Formatter<'_>, text: &dyn fmt::Display) -> fmt::Result {
    if f.width().is_some() {
        return f.pad(&Escaped(text).to_string());
    }
    write!(Escaping(f), "{text}")
}

struct Escaping<'a, 'f>(&'a mut fmt::Formatter<'f>);

impl Write for Escaping<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut written = 0;
        for (at, active) in text.match_indices(is_active) {
            write!(self.0, "{}{}", &text[written..at], active.escape_default())?;
            written = at + active.len();
        }
        self.0.write_str(&text[written..])
    }
}

/// Whether a terminal or a viewer of logs acts on the character.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes a line of source with one character for each of its own, so that the caret lines up.
fn write_excerpt(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let shown = |c| {
        if is_active(c) && c != '\t' {
            '\u{fffd}'
        } else {
            c
        }
    };
    text.chars().try_for_each(|c| f.write_char(shown(c)))
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: error: ", self.line, self.column)?;
        let (head, tail) = &self.excerpt;
        writeln!(f, "{}", Escaped(&self.message))?;
        write_excerpt(f, head)?;
        write_excerpt(f, tail)?;
        f.write_char('\n')?;
        head.chars()
            .try_for_each(|c| f.write_char(if c == '\t' { '\t' } else { ' ' }))?;
        f.write_char('^')
    }
}

/// As `Display`, since this is what an error returned from `main` prints.
impl fmt::Debug for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for TextError {}

/// All the mistakes found in one text; never none.
#[derive(Clone, PartialEq, Eq)]
pub struct TextErrors {
    file: Option<String>,
    errors: Vec<TextError>,
}

impl TextErrors {
    pub(crate) fn new(errors: Vec<TextError>) -> Self {
        Self { file: None, errors }
    }

    /// The mistakes, in the order of the text.
    pub fn errors(&self) -> &[TextError] {
        &self.errors
    }

    /// Names the file in front of each `line:column`.
    #[must_use]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self {
            file: Some(file.into()),
            ..self
        }
    }
}

impl From<TextError> for TextErrors {
    fn from(error: TextError) -> Self {
        Self::new(alloc::vec![error])
    }
}

impl fmt::Display for TextErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.errors.iter().enumerate() {
            if index > 0 {
                f.write_char('\n')?;
            }
            if let Some(file) = &self.file {
                write!(f, "{}:", Escaped(file))?;
            }
            error.fmt(f)?;
        }
        Ok(())
    }
}

/// As `Display`, since this is what an error returned from `main` prints.
impl fmt::Debug for TextErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for TextErrors {}

/// The candidate nearest to a misspelt name, if one is near enough to have been meant.
pub(crate) fn suggest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = (name.len() / 3).clamp(1, 4);
    let near = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed);
    let mut rows = [(); 3].map(|()| Vec::new());
    let scored = near.filter_map(|it| {
        Some((
            distance(name.as_bytes(), it.as_bytes(), allowed, &mut rows)?,
            it,
        ))
    });
    scored
        .min_by_key(|(score, _)| *score)
        .map(|(_, candidate)| candidate)
}

/// Insertions, deletions, changes and swaps of neighbours, ignoring case; `None` if more than
/// `allowed` are needed.
fn distance(a: &[u8], b: &[u8], allowed: usize, rows: &mut [Vec<usize>; 3]) -> Option<usize> {
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    for row in rows.iter_mut() {
        row.clear();
        row.extend(0..=b.len());
    }
    for i in 1..=a.len() {
        rows.rotate_left(1);
        let [older, old, new] = rows;
        new[0] = i;
        for j in 1..=b.len() {
            new[j] = (old[j] + 1)
                .min(new[j - 1] + 1)
                .min(old[j - 1] + usize::from(!same(i, j)));
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                new[j] = new[j].min(older[j - 2] + 1);
            }
        }
        // Most candidates are hopeless after a few letters.
        new.iter().find(|&&cost| cost <= allowed)?;
    }
    Some(rows[2][b.len()]).filter(|&cost| cost <= allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_stands_under_the_mistake() {
        let source = "first\r\n\té \u{1b}bad\r\nlast";
        let errors = TextErrors::from(TextError::new(source, 11, "no")).in_file("a.txt");
        assert_eq!(
            errors.to_string(),
            "a.txt:2:4: error: no\n\té \u{fffd}bad\n\t  ^"
        );
    }

    #[test]
    fn only_near_names_are_suggested() {
        let names = ["OpLoad", "OpStore", "OpLabel"];
        assert_eq!(suggest("OpLaod", names), Some("OpLoad"));
        assert_eq!(suggest("opstore", names), Some("OpStore"));
        assert_eq!(suggest("OpBranch", names), None);
    }
}
