//! Enumerants by MLIR's names, and by the grammar's where MLIR has none.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::fault::{Fault, Result};
use super::syntax::EnumSyntax;
use super::terms::{Attr, AttrId, Terms};
use crate::diagnostic::suggest;
use crate::spec::KindInfo;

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

impl Enumeration {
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
    fn mnemonic(self) -> String {
        self.syntax
            .and_then(|syntax| syntax.mnemonic)
            .map_or_else(|| snake(self.kind), String::from)
    }

    /// `None` if some part of the value has no name that text can hold.
    pub fn spell(self, value: u32) -> Option<String> {
        let name = |part| {
            let own = self
                .own_names()
                .find(|&(own, _)| own == part)
                .map(|(_, name)| name);
            own.or_else(|| Some(self.info?.enumerant(part)?.name()))
                .filter(|name| super::print::is_bare(name.as_bytes()))
        };
        match self.info {
            Some(info) if info.is_mask() && value != 0 => Some(
                info.parts(value)
                    .map(name)
                    .collect::<Option<Vec<_>>>()?
                    .join("|"),
            ),
            _ => name(value)
                .or((self.is_mask()).then_some("None"))
                .map(String::from),
        }
    }

    /// `#spirv.kind<Name>`, or the number if it has no name.
    pub fn attr(self, terms: &mut Terms, value: u32) -> AttrId {
        let Some(word) = self.spell(value) else {
            return terms.int(value);
        };
        let word = terms.attr(Attr::Word(word));
        terms.dialect(&self.mnemonic(), &[word])
    }

    pub fn parse(self, at: usize, text: &str) -> Result<u32> {
        if text.contains('|') && !self.is_mask() {
            return Err(Fault::new(
                at,
                format!("a {} is one name, not several", self.kind),
            ));
        }
        text.split('|').map(str::trim).try_fold(0, |value, name| {
            let own = self
                .own_names()
                .find(|&(_, own)| own == name)
                .map(|(value, _)| value);
            let part = own
                .or_else(|| Some(self.info?.named(name)?.value()))
                .or_else(|| name.parse().ok());
            part.or((self.is_mask() && name == "None").then_some(0))
                .map(|part| value | part)
                .ok_or_else(|| {
                    let known = self
                        .info
                        .into_iter()
                        .flat_map(KindInfo::enumerants)
                        .map(|it| it.name());
                    let near = suggest(name, self.own_names().map(|(_, name)| name).chain(known));
                    let hint = near
                        .map(|near| format!("; did you mean `{near}`?"))
                        .unwrap_or_default();
                    Fault::new(at, format!("unknown {} `{name}`{hint}", self.kind))
                })
        })
    }

    /// The value of `#spirv.kind<Name>`, of a bare or quoted name, or of a number.
    pub fn read(self, at: usize, terms: &Terms, attr: AttrId) -> Result<u32> {
        let expected = || Fault::new(at, format!("expected `#spirv.{}<…>`", self.mnemonic()));
        match &terms[attr] {
            Attr::Dialect(name, _) if !name.is_empty() && *name != self.mnemonic() => {
                Err(expected())
            }
            Attr::String(name) => self.parse(at, &String::from_utf8_lossy(name)),
            _ => terms.enumerant(attr).map_or_else(
                || terms.word(attr).ok_or_else(expected),
                |name| self.parse(at, name),
            ),
        }
    }
}
