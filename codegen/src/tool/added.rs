//! Subtracts one emitter's tokens from another's: item by item, member by member and row by row.

use crate::emit::clashes::name_of;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};

/// An item or a member, with its attributes.
struct Item {
    tokens: Vec<TokenTree>,
    /// Empty for an `impl` or a `use`.
    name: String,
    has_members: bool,
}

impl Item {
    /// What a module or an `impl` holds.
    fn members(&self) -> Option<&Group> {
        match self.tokens.last()? {
            TokenTree::Group(body) if self.has_members => Some(body),
            _ => None,
        }
    }
}

/// The items of a file, a module or an `impl` that has passed [`crate::emit::check`].
fn items(tokens: TokenStream) -> Vec<Item> {
    let file: syn::File = syn::parse2(tokens).expect("emitters write items");
    let split = |item: &syn::Item| Item {
        tokens: item.to_token_stream().into_iter().collect(),
        name: name_of(item).map(ToString::to_string).unwrap_or_default(),
        has_members: matches!(item, syn::Item::Mod(_) | syn::Item::Impl(_)),
    };
    file.items.iter().map(split).collect()
}

/// The items to take away.
pub(super) struct Base {
    texts: HashSet<String>,
    by_head: HashMap<String, Item>,
}

impl Base {
    pub fn new(tokens: TokenStream) -> Self {
        let items = items(tokens);
        Self {
            texts: items.iter().map(|item| text(&item.tokens)).collect(),
            by_head: items.into_iter().map(|item| (head(&item), item)).collect(),
        }
    }

    /// What only `tokens` has, with the scopes around it and the shared constants that it names.
    pub fn added(&self, tokens: TokenStream) -> TokenStream {
        let items = items(tokens);
        let mut shown: Vec<_> = items.iter().map(|item| self.prune(item)).collect();
        loop {
            let is_hidden = |&at: &usize| shown[at].is_none() && is_numbered(&items[at].name);
            let hidden: Vec<_> = (0..items.len()).filter(is_hidden).collect();
            if hidden.is_empty() {
                break;
            }
            let all = quote!(#(#shown)*).to_string();
            let used: HashSet<_> = all.split(|letter| !is_in_word(letter)).collect();
            let Some(&at) = hidden.iter().find(|&&at| used.contains(&*items[at].name)) else {
                break;
            };
            shown[at] = Some(stream(&items[at].tokens));
        }
        quote!(#(#shown)*)
    }

    fn prune(&self, item: &Item) -> Option<TokenStream> {
        let old = self.by_head.get(&head(item));
        // An item of a new name is new, but a numbered one may only have been renumbered.
        let is_numbered = is_numbered(&item.name);
        if (old.is_some() || is_numbered) && self.texts.contains(&text(&item.tokens)) {
            return None;
        }
        let Some(old) = old.filter(|_| !is_numbered) else {
            return Some(stream(&item.tokens));
        };
        let Some((members, old_members)) = item.members().zip(old.members()) else {
            return added_within(&item.tokens, &old.tokens);
        };
        let added = Self::new(old_members.stream()).added(members.stream());
        let head = &item.tokens[..item.tokens.len() - 1];
        (!added.is_empty()).then(|| quote!(#(#head)* { #added }))
    }
}

/// What tells an item from the others in its scope.
fn head(item: &Item) -> String {
    match &*item.name {
        "" => text(&item.tokens[..item.tokens.len() - 1]),
        name => name.to_owned(),
    }
}

/// `new`, with only the added rows left in its lists. `None` if there are none.
fn added_within(new: &[TokenTree], old: &[TokenTree]) -> Option<TokenStream> {
    if new.len() != old.len() {
        return Some(stream(new));
    }
    let has_arms = (new.iter()).any(|it| matches!(it, TokenTree::Ident(word) if word == "match"));
    let mut tokens = new.to_vec();
    let mut has_grown = false;
    for (token, old) in tokens.iter_mut().zip(old) {
        let (TokenTree::Group(group), TokenTree::Group(old)) = (&*token, old) else {
            continue;
        };
        let inner = trees(group);
        let added = match group.delimiter() {
            Delimiter::Bracket if inner.iter().any(|it| is_mark(it, ';')) => None,
            Delimiter::Bracket => added_rows(&inner, &trees(old)),
            Delimiter::Brace if has_arms => added_rows(&inner, &trees(old)),
            _ => added_within(&inner, &trees(old)),
        };
        if let Some(added) = added {
            *token = Group::new(group.delimiter(), added).into();
            has_grown = true;
        }
    }
    has_grown.then(|| stream(&tokens))
}

fn added_rows(new: &[TokenTree], old: &[TokenTree]) -> Option<TokenStream> {
    // An arm is known by its pattern, since what it gives may be the number of a row.
    let key = |row: &[TokenTree]| {
        let text = text(row);
        text.split("=>").next().unwrap_or_default().to_owned()
    };
    let known: HashSet<_> = rows(old).map(key).collect();
    let added = rows(new).filter(|row| !known.contains(&key(row)));
    let added: Vec<_> = added.map(stream).collect();
    (!added.is_empty()).then(|| quote!(#(#added),*))
}

fn rows(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    let rows = tokens.split(|token| is_mark(token, ','));
    rows.filter(|row| !row.is_empty())
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn trees(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Whether it is a name such as `O12`, which emitters give to what they write once for many rows.
fn is_numbered(word: &str) -> bool {
    let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_capital = |byte: u8| byte.is_ascii_uppercase() || byte == b'_';
    stem.len() < word.len() && !stem.is_empty() && stem.bytes().all(is_capital)
}

/// The tokens as text, but for the numbers in numbered names: those move when rows are added.
fn text(tokens: &[TokenTree]) -> String {
    let mut text = String::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => text += &format!("({})", self::text(&trees(group))),
            TokenTree::Punct(punct) => text.push(punct.as_char()),
            word => {
                let word = word.to_string();
                text += match is_numbered(&word) {
                    true => word.trim_end_matches(char::is_numeric),
                    false => &word,
                };
                text.push(' ');
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_adds(base: TokenStream, tokens: TokenStream, expected: &TokenStream) {
        let added = Base::new(base).added(tokens);
        assert_eq!(added.to_string(), expected.to_string());
    }

    #[test]
    fn new_rows_come_with_their_table_and_the_constants_they_name() {
        assert_adds(
            quote! { static T: [Row; 1] = [row("a", N0)]; const N0: u8 = 7; const N1: u8 = 8; },
            quote! {
                static T: [Row; 2] = [row("b", N0), row("a", N1)];
                const N0: u8 = 8;
                const N1: u8 = 7;
            },
            &quote! { static T: [Row; 2] = [row("b", N0)]; const N0: u8 = 8; },
        );
    }

    #[test]
    fn members_and_arms_keep_what_is_around_them() {
        assert_adds(
            quote! { impl X { fn a() {} } fn f(k: u8) -> u8 { match k { _ => 0 } } },
            quote! {
                impl X { fn a() {} fn b() {} }
                fn f(k: u8) -> u8 { match k { 1 => 5, _ => 1 } }
            },
            &quote! { impl X { fn b() {} } fn f(k: u8) -> u8 { match k { 1 => 5 } } },
        );
    }
}
