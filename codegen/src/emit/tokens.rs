//! Splits an emitter's tokens into items. A parser would add seconds to every user's build.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// An item or a member, with its attributes.
#[derive(Clone, Default)]
pub(crate) struct Item {
    pub tokens: Vec<TokenTree>,
    /// `fn`, `const`, `impl` and so on.
    pub keyword: String,
    /// The word after the keyword.
    pub name: String,
}

impl Item {
    /// What a module or an `impl` holds.
    pub fn members(&self) -> Option<&Group> {
        match self.tokens.last()? {
            TokenTree::Group(body) if matches!(&*self.keyword, "mod" | "impl") => Some(body),
            _ => None,
        }
    }

    fn note_word(&mut self, word: String) {
        if word == "fn" && self.keyword == "const" || word != "pub" && self.keyword.is_empty() {
            self.keyword = word;
        } else if word != "pub" {
            self.name = word;
        }
    }

    fn ends_with(&self, token: &TokenTree) -> bool {
        match token {
            TokenTree::Punct(punct) => punct.as_char() == ';',
            TokenTree::Group(group) => {
                let has_value = matches!(&*self.keyword, "const" | "static" | "type" | "use");
                group.delimiter() == Delimiter::Brace && !has_value
            }
            _ => false,
        }
    }
}

pub(crate) fn items(tokens: TokenStream) -> Vec<Item> {
    let mut items = Vec::new();
    let mut item = Item::default();
    for token in tokens {
        if item.name.is_empty()
            && let TokenTree::Ident(word) = &token
        {
            item.note_word(word.to_string());
        }
        let is_last = item.ends_with(&token);
        item.tokens.push(token);
        if is_last {
            items.push(std::mem::take(&mut item));
        }
    }
    items
}
