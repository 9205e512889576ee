//! Lays tokens out well enough to read: an item, a statement or a row to a line.
//!
//! The build uses this, since a real formatter takes longer to compile than the generator does.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use std::fmt::Write;

/// A list or a block with more tokens than this takes several lines.
const SHORT_GROUP: usize = 24;
const LINE_WIDTH: usize = 90;

#[allow(clippy::unnecessary_wraps, reason = "a `Layout` may fail")]
pub(crate) fn plain(tokens: TokenStream) -> Result<String, String> {
    let mut writer = Writer::default();
    writer.tokens(&tokens.into_iter().collect::<Vec<_>>(), true);
    writer.break_line();
    Ok(writer.text)
}

#[derive(Default)]
struct Writer {
    text: String,
    depth: usize,
    line_start: usize,
}

impl Writer {
    fn break_line(&mut self) {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    /// The text, indented if a line starts here.
    fn line(&mut self) -> &mut String {
        if self.text.len() == self.line_start {
            self.text += &"    ".repeat(self.depth);
        }
        &mut self.text
    }

    fn tokens(&mut self, tokens: &[TokenTree], has_lines: bool) {
        let mut at = 0;
        while at < tokens.len() {
            if let Some(doc) = doc_comment(&tokens[at..]) {
                self.break_line();
                _ = write!(self.line(), "///{doc}");
                self.break_line();
                at += 2;
                continue;
            }
            let before = &tokens[..at];
            let token = &tokens[at];
            if self.text.len() > self.line_start && needs_space(before, token) {
                self.text.push(' ');
            }
            match token {
                TokenTree::Group(group) => self.group(group),
                TokenTree::Punct(punct) => self.line().push(punct.as_char()),
                word => _ = write!(self.line(), "{word}"),
            }
            if has_lines && self.ends_line(before.last(), token, tokens.get(at + 1)) {
                self.break_line();
            }
            at += 1;
        }
    }

    fn ends_line(
        &self,
        before: Option<&TokenTree>,
        token: &TokenTree,
        next: Option<&TokenTree>,
    ) -> bool {
        match (mark(token), before) {
            (';', _) | (',', Some(TokenTree::Group(_))) => true,
            (',' | '|', _) => self.text.len() - self.line_start > LINE_WIDTH,
            ('[', Some(before)) => mark(before) == '#',
            ('{', _) => next.is_some_and(|next| match next {
                TokenTree::Ident(word) => word != "else",
                other => mark(other) == '#',
            }),
            _ => false,
        }
    }

    fn group(&mut self, group: &Group) {
        let tokens: Vec<_> = group.stream().into_iter().collect();
        let is_long = tokens.len() > SHORT_GROUP;
        let has_statements = || tokens.iter().any(|it| matches!(mark(it), ';' | '#' | '{'));
        let (open, close, has_lines) = match group.delimiter() {
            Delimiter::Brace if is_long || has_statements() => ("{", "}", true),
            Delimiter::Brace if tokens.is_empty() => ("{", "}", false),
            Delimiter::Brace => ("{ ", " }", false),
            Delimiter::Bracket => ("[", "]", is_long),
            Delimiter::Parenthesis => ("(", ")", false),
            Delimiter::None => ("", "", false),
        };
        self.line().push_str(open);
        if has_lines {
            self.depth += 1;
            self.break_line();
        }
        self.tokens(&tokens, has_lines);
        if has_lines {
            self.depth -= 1;
            self.break_line();
        }
        self.line().push_str(close);
    }
}

/// A punctuation mark, a group's opening mark, `a` for a word or `0` for a literal.
fn mark(token: &TokenTree) -> char {
    match token {
        TokenTree::Punct(punct) => punct.as_char(),
        TokenTree::Literal(_) => '0',
        TokenTree::Ident(_) => 'a',
        TokenTree::Group(group) => match group.delimiter() {
            Delimiter::Brace => '{',
            Delimiter::Bracket => '[',
            Delimiter::Parenthesis => '(',
            Delimiter::None => 'a',
        },
    }
}

fn is_joint(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint)
}

/// A space is left out only where the two tokens cannot run into one.
fn needs_space(before: &[TokenTree], token: &TokenTree) -> bool {
    let Some((last, earlier)) = before.split_last() else {
        return false;
    };
    let ends_operator = earlier.last().is_some_and(is_joint);
    match (mark(last), mark(token)) {
        _ if is_joint(last) => false,
        (_, ',' | ';' | '?') | ('#', '[') => false,
        (':', 'a' | '<' | '{' | '*') if ends_operator => false,
        ('a' | '(' | '[' | '>', ':' | '.') => false,
        ('<', '\'') | ('&', '\'') => false,
        ('&' | '.' | '<' | '!', 'a' | '0' | '(' | '[') => ends_operator,
        ('a' | '>', '(') => ends_operator && mark(last) == '>',
        ('a' | '0' | '(' | '[' | '>', '<' | '>') => false,
        _ => true,
    }
}

/// The text of the `#[doc]` attribute that the tokens start with, if a comment can hold it.
fn doc_comment(tokens: &[TokenTree]) -> Option<String> {
    let [TokenTree::Punct(hash), TokenTree::Group(group), ..] = tokens else {
        return None;
    };
    if hash.as_char() != '#' {
        return None;
    }
    let attribute = group.stream().to_string();
    let text = attribute.strip_prefix("doc = ")?.trim_start_matches('r');
    let text = text.strip_prefix("\" ")?.strip_suffix('"')?;
    (!text.contains('\\')).then(|| format!(" {text}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn items_and_comments_take_lines_of_their_own() {
        let tokens = quote! {
            impl<'m> View<'m, shape::Load> {
                /// Reads.
                #[inline]
                pub fn pointer(&self) -> Option<Value> { self.read::<u32>(&[1, 2]) }
            }
            const A: u8 = 1;
        };
        let text = "impl<'m> View<'m, shape::Load> {\n    /// Reads.\n    #[inline]\n    \
            pub fn pointer(&self) -> Option<Value> { self.read::<u32>(&[1, 2]) }\n}\n\
            const A: u8 = 1;\n";
        assert_eq!(plain(tokens).unwrap(), text);
    }

    #[test]
    fn no_two_tokens_run_into_one() {
        let text = "\n*/";
        let tokens = quote! {
            #[doc = #text]
            fn f<'a>(a: &'a mut u8, b: ::x::Y) { 1 .max(- -a) < -b && & &c; a.0 .1; 0..=1; 'l: {} }
        };
        let again: TokenStream = plain(tokens.clone()).unwrap().parse().unwrap();
        let parse = |tokens| prettyplease::unparse(&syn::parse2(tokens).unwrap());
        assert_eq!(parse(again), parse(tokens));
    }
}
