//! The little languages of the `syntax`, `infer` and `bind` keys, turned into table entries.

use crate::{definitions::Node, error::Result, names};
use proc_macro2::TokenStream;
use quote::quote;

/// `%1`, `%1..`, `result`, `results` or `pointee`.
fn slot(text: &str) -> Option<TokenStream> {
    Some(match text {
        "result" => quote!(Slot::Result),
        "results" => quote!(Slot::Results),
        "pointee" => quote!(Slot::Pointee),
        _ => match operand(text)? {
            (index, false) => quote!(Slot::Operand(#index)),
            (index, true) => quote!(Slot::Operands(#index)),
        },
    })
}

/// An operand's index, and whether those after it are meant too.
fn operand(text: &str) -> Option<(usize, bool)> {
    let text = text.strip_prefix('%')?;
    let index = text.strip_suffix("..").unwrap_or(text);
    Some((index.parse().ok()?, index != text))
}

fn hole(text: &str) -> Option<TokenStream> {
    let (head, name) = text.split_once(' ').unwrap_or(("", text));
    let style = match (head, name) {
        ("", "attrs") => return Some(quote!(Piece::Attrs)),
        ("", "keyword-attrs") => return Some(quote!(Piece::KeywordAttrs)),
        ("", "result-or-unit") => return Some(quote!(Piece::ResultOrUnit)),
        ("", "successor" | "region" | "cases" | "constant" | "signature" | "wrapped") => {
            let piece = names::ident(&names::camel(name));
            return Some(quote!(Piece::#piece));
        }
        ("", _) if name.starts_with('%') => {
            let (index, rest) = operand(name)?;
            return Some(if rest {
                quote!(Piece::Operands(#index))
            } else {
                quote!(Piece::Operand(#index))
            });
        }
        ("type", _) => return slot(name).map(|slot| quote!(Piece::Type(#slot))),
        ("class", _) => return operand(name).map(|(index, _)| quote!(Piece::Class(#index))),
        ("", _) => "Any".into(),
        ("\"\"", _) => "Quoted".into(),
        ("<>", _) => "Angled".into(),
        ("@", _) => "Symbol".into(),
        ("word" | "control" | "int" | "ints" | "list" | "implied", _) => names::camel(head),
        _ => return None,
    };
    let style = names::ident(&style);
    names::is_identifier(name).then(|| quote!(Piece::Attr(#name, Style::#style)))
}

pub(super) fn pieces(node: &Node) -> Result<TokenStream> {
    let mut rest = node.str()?;
    let (mut pieces, mut outer) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix("{?") {
            outer.push(std::mem::take(&mut pieces));
            rest = after;
        } else if let Some(after) = rest.strip_prefix("?}") {
            let group = std::mem::replace(
                &mut pieces,
                outer
                    .pop()
                    .ok_or_else(|| node.error("`?}` closes nothing"))?,
            );
            pieces.push(quote!(Piece::Optional(&[#(#group),*])));
            rest = after;
        } else if let Some(after) = rest.strip_prefix('{') {
            let (text, after) = after
                .split_once('}')
                .ok_or_else(|| node.error("`{` is not closed"))?;
            pieces
                .push(hole(text).ok_or_else(|| node.error(format!("unknown hole `{{{text}}}`")))?);
            rest = after;
        } else {
            let end = [rest.find('{'), rest.find("?}")]
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(rest.len());
            let text;
            (text, rest) = rest.split_at(end);
            pieces.push(quote!(Piece::Text(#text)));
        }
    }
    if outer.is_empty() {
        Ok(quote!(&[#(#pieces),*]))
    } else {
        Err(node.error("`{?` is not closed"))
    }
}

/// `target = source`, `target = function source` or `target = i1`.
pub(super) fn rule(node: &Node) -> Result<TokenStream> {
    let read = |text: &str| {
        let (target, source) = text.split_once(" = ")?;
        let derive = match source.split_once(' ').unwrap_or(("same", source)) {
            ("same", "i1") => quote!(Derive::I1),
            ("same", "i32") => quote!(Derive::I32),
            (
                function @ ("same" | "bool" | "element" | "indexed" | "pointee" | "pointer"),
                source,
            ) => {
                let (function, source) = (names::ident(&names::camel(function)), slot(source)?);
                quote!(Derive::#function(#source))
            }
            _ => return None,
        };
        let target = slot(target)?;
        Some(quote!(Rule(#target, #derive)))
    };
    read(node.str()?).ok_or_else(|| node.error("expected a rule such as \"result = bool %0\""))
}

/// `%`, `name`, `name / parameter` or `name: form`.
pub(super) fn binding(node: &Node) -> Result<TokenStream> {
    let text = node.str()?;
    let (text, form) = text.split_once(": ").unwrap_or((text, ""));
    let (name, parameter) = text.split_once(" / ").unwrap_or((text, ""));
    let name = if name == "%" { "" } else { name };
    if ![name, parameter, form]
        .iter()
        .all(|part| part.is_empty() || names::is_identifier(part))
    {
        return Err(node.error("expected \"%\", \"name\", \"name / parameter\" or \"name: form\""));
    }
    let form = match form {
        "" => quote!(Form::Plain),
        "id" => quote!(Form::Id),
        "class" => quote!(Form::Class),
        kind => quote!(Form::Constant(#kind)),
    };
    Ok(quote!(Binding { name: #name, parameter: #parameter, form: #form }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definitions;

    fn read(with: fn(&Node) -> Result<TokenStream>, text: &str) -> String {
        let root = definitions::parse("a.toml", &format!("\nkey = '{text}'")).unwrap();
        with(root.require("key").unwrap())
            .map_or_else(|error| error.to_string(), |tokens| tokens.to_string())
    }

    #[test]
    fn groups_nest_and_text_is_kept() {
        let inner = quote!(
            Piece::Text(", "),
            Piece::Optional(&[Piece::Attr("n", Style::Int)])
        );
        let wanted = quote!(&[Piece::Operands(1usize), Piece::Optional(&[#inner])]);
        assert_eq!(
            read(pieces, "{%1..}{?, {?{int n}?}?}").replace(' ', ""),
            wanted.to_string().replace(' ', "")
        );
    }

    #[test]
    fn mistakes_name_their_line() {
        assert_eq!(
            read(pieces, "{typ %0}"),
            "a.toml:2: unknown hole `{typ %0}`"
        );
        assert_eq!(read(pieces, "{%0"), "a.toml:2: `{` is not closed");
        assert_eq!(read(pieces, "{? {%0}"), "a.toml:2: `{?` is not closed");
        assert_eq!(read(pieces, "{%0}?}"), "a.toml:2: `?}` closes nothing");
        assert!(read(rule, "result = size %0").starts_with("a.toml:2: expected a rule"));
        assert!(read(binding, "a b").starts_with("a.toml:2: expected \"%\""));
    }
}
