//! Enumerants by MLIR's names, and by the grammar's where MLIR has none.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::fault::{Fault, Result};
use super::syntax::EnumSyntax;
use crate::diagnostic::suggest;
use crate::spec::{DecorationKind, KindInfo, StorageClass};

#[derive(Clone, Copy)]
pub(super) struct Enumeration {
    kind: &'static str,
    info: Option<&'static KindInfo>,
    syntax: Option<&'static EnumSyntax>,
}

/// `FPRoundingMode` as `fp_rounding_mode`.
pub(super) fn snake(name: &str) -> String {
    let mut out = String::new();
    for (at, letter) in name.char_indices() {
        let is_lower = |at: usize| name.as_bytes().get(at).is_some_and(u8::is_ascii_lowercase);
        let ends_word = |at: usize| is_lower(at) || name.as_bytes()[at].is_ascii_digit();
        if at > 0 && letter.is_ascii_uppercase() && (ends_word(at - 1) || is_lower(at + 1)) {
            out.push('_');
        }
        out.push(letter.to_ascii_lowercase());
    }
    out
}

/// Whether a name needs no quotes.
pub(super) fn is_bare(name: &[u8]) -> bool {
    let starts_well = |first: &u8| first.is_ascii_alphabetic() || *first == b'_';
    let fits = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
    name.first().is_some_and(starts_well) && name.iter().all(fits)
}

impl Enumeration {
    pub fn storage_class() -> Self {
        Self::of(StorageClass::kind_info())
    }

    pub fn decoration() -> Self {
        Self::of(DecorationKind::kind_info())
    }

    /// A core enumeration, or one that only the dialect has.
    pub fn named(kind: &'static str) -> Self {
        Self {
            kind,
            info: KindInfo::all().iter().find(|info| info.name() == kind),
            syntax: EnumSyntax::of(kind),
        }
    }

    pub fn of(info: &'static KindInfo) -> Self {
        Self {
            kind: info.name(),
            info: Some(info),
            syntax: EnumSyntax::of(info.name()),
        }
    }

    fn is_mask(self) -> bool {
        self.info.is_some_and(KindInfo::is_mask)
    }

    fn own_names(self) -> impl Iterator<Item = (u32, &'static str)> + Clone {
        self.syntax
            .into_iter()
            .flat_map(|syntax| syntax.names)
            .copied()
    }

    /// What follows `#spirv.` in its attributes.
    pub fn mnemonic(self) -> String {
        self.syntax
            .and_then(|syntax| syntax.mnemonic)
            .map_or_else(|| snake(self.kind), String::from)
    }

    /// `None` if some part of the value has no name that text can hold.
    pub fn spell(self, value: u32) -> Option<Cow<'static, str>> {
        match self.info {
            Some(info) if info.is_mask() && value.count_ones() > 1 => {
                let names: Option<Vec<_>> = info.parts(value).map(|bit| self.name(bit)).collect();
                Some(names?.join("|").into())
            }
            _ if value == 0 && self.is_mask() => Some(self.name(0).unwrap_or("None").into()),
            _ => self.name(value).map(Cow::from),
        }
    }

    fn name(self, value: u32) -> Option<&'static str> {
        let own = self.own_names().find(|&(own, _)| own == value);
        let name = match own {
            Some((_, name)) => name,
            None => self.info?.enumerant(value)?.name(),
        };
        is_bare(name.as_bytes()).then_some(name)
    }

    pub fn parse(self, at: usize, text: &str) -> Result<u32> {
        if text.contains('|') && !self.is_mask() {
            let message = format!("a {} is one name, not several", self.kind);
            return Err(Fault::new(at, message));
        }
        let mut value = 0;
        for name in text.split('|').map(str::trim) {
            value |= self.value_of(name).ok_or_else(|| self.unknown(at, name))?;
        }
        Ok(value)
    }

    fn value_of(self, name: &str) -> Option<u32> {
        let own = self.own_names().find(|&(_, own)| own == name);
        own.map(|(value, _)| value)
            .or_else(|| Some(self.info?.named(name)?.value()))
            .or_else(|| name.parse().ok())
            .or((self.is_mask() && name == "None").then_some(0))
    }

    fn unknown(self, at: usize, name: &str) -> Fault {
        let own = self.own_names().map(|(_, name)| name);
        let known = self.info.into_iter().flat_map(KindInfo::enumerants);
        let near = suggest(name, own.chain(known.map(|it| it.name())));
        let hint = near.map_or(String::new(), |near| format!("; did you mean `{near}`?"));
        Fault::new(at, format!("unknown {} `{name}`{hint}", self.kind))
    }
}
