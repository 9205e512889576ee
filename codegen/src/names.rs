//! Rust names for what Khronos names.

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

/// Sorted.
const KEYWORDS: &[&str] = &[
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// Whether the text can stand in an identifier or a doc comment as it is.
pub(crate) fn is_word(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && text.bytes().any(|byte| byte.is_ascii_alphanumeric())
}

/// Whether the text is a word that can also start an identifier.
pub(crate) fn is_identifier(text: &str) -> bool {
    is_word(text) && text.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// An identifier; a keyword gets a trailing underscore.
pub(crate) fn ident(name: &str) -> Ident {
    if KEYWORDS.binary_search(&name).is_ok() {
        return Ident::new(&format!("{name}_"), Span::call_site());
    }
    Ident::new(name, Span::call_site())
}

/// `snake_case`, keeping only what an identifier may hold.
pub(crate) fn snake(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), " ")
        .to_snake_case()
}

/// `CamelCase`. Names that already are, such as `FMix`, keep their capitals.
pub(crate) fn camel(name: &str) -> String {
    let is_camel = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.contains(|c: char| c.is_ascii_lowercase())
        && !name.contains('_');
    if is_camel {
        name.to_owned()
    } else {
        name.to_upper_camel_case()
    }
}

/// An operand's accessor. Of a label such as `'Operand 1', +\n'Operand 2'`, the first part counts.
pub(crate) fn accessor(label: &str) -> String {
    let first = label.split([',', '\n']).next().unwrap_or_default();
    let name = snake(&first.replace("<<", "").replace(['~', '\''], ""));
    if is_identifier(&name) {
        name
    } else {
        snake(&format!("operand {name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_become_accessors() {
        assert_eq!(accessor("'Operand 1', +\n'Operand 2', +\n..."), "operand_1");
        assert_eq!(accessor("D~ref~"), "dref");
        assert_eq!(accessor("2D size"), "operand_2d_size");
        assert_eq!(accessor("*/ é"), "operand");
    }

    #[test]
    fn keywords_are_not_emitted_bare() {
        assert!(KEYWORDS.is_sorted());
        assert_eq!(ident("type"), "type_");
        assert_eq!(ident("typed"), "typed");
    }

    #[test]
    fn op_names_become_type_names() {
        assert_eq!(
            ["FMix", "native_sqrt", "AVG_POOL2D"].map(camel),
            ["FMix", "NativeSqrt", "AvgPool2d"]
        );
    }
}
