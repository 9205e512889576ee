//! The rows that describe enums and masks.

use super::{
    Count, Needs, OperandInfo, OperandKind, ParseNameError, SetInfo, lookup, tables,
    words::string_words,
};
use core::fmt;

/// Names an enum or a mask in an [`OperandKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KindId(pub(crate) u16);

impl KindId {
    /// What the grammar says of it.
    #[inline]
    pub fn info(self) -> &'static KindInfo {
        &tables::kinds()[usize::from(self.0)]
    }
}

/// An enum or a mask of the grammar.
#[derive(Debug)]
pub struct KindInfo {
    pub(crate) name: &'static str,
    pub(crate) set: u16,
    pub(crate) is_mask: bool,
    pub(crate) has_parameters: bool,
    /// Sorted by value.
    pub(crate) enumerants: &'static [EnumerantInfo],
    /// For each small value, or each bit of a mask: its place in `enumerants`, or `u8::MAX`.
    pub(crate) small: [u8; 64],
    /// Of a mask, the bits that have a name; of an enum, the small values that have one.
    pub(crate) known: u64,
    /// Those of `known` that have no parameters.
    pub(crate) plain: u64,
    /// Those of `known` that have no id among their parameters.
    pub(crate) without_ids: u64,
}

impl KindInfo {
    /// Every enum and mask, the core's first.
    pub fn all() -> &'static [Self] {
        tables::kinds()
    }

    /// Its name, such as `StorageClass`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The extended set that declares it, unless the core does.
    pub fn set(&self) -> Option<&'static SetInfo> {
        SetInfo::numbered(self.set)
    }

    /// Whether its enumerants are bits.
    pub fn is_mask(&self) -> bool {
        self.is_mask
    }

    /// Its enumerants, by value.
    pub fn enumerants(&self) -> &'static [EnumerantInfo] {
        self.enumerants
    }

    /// The enumerant with this value.
    #[inline]
    pub fn enumerant(&self, value: u32) -> Option<&'static EnumerantInfo> {
        let slot = if self.is_mask {
            value.is_power_of_two().then(|| value.trailing_zeros())
        } else {
            Some(value)
        };
        match slot.and_then(|slot| self.small.get(slot as usize)) {
            Some(&at) => self
                .enumerants
                .get(usize::from(at))
                .filter(|_| at != u8::MAX),
            None => self
                .enumerants
                .binary_search_by_key(&value, |it| it.value)
                .ok()
                .map(|at| &self.enumerants[at]),
        }
    }

    /// `false` only if no parameter of the value is an id.
    #[inline]
    pub(crate) fn may_take_ids(&self, value: u32) -> bool {
        match self.is_mask {
            true => u64::from(value) & !self.without_ids != 0,
            false => self.without_ids.checked_shr(value).unwrap_or(0) & 1 == 0,
        }
    }

    /// The enumerant with this name or alias.
    pub fn named(&self, name: &str) -> Option<&'static EnumerantInfo> {
        lookup::enumerant(self, name)
    }

    /// The enumerants that `value` is made of: itself, or each bit of a mask, lowest first.
    #[inline]
    pub(crate) fn parts(&self, value: u32) -> impl Iterator<Item = u32> + use<> {
        let is_mask = self.is_mask;
        let mut left = (!is_mask || value != 0).then_some(value);
        core::iter::from_fn(move || {
            let all = left?;
            let part = if is_mask {
                all & all.wrapping_neg()
            } else {
                all
            };
            left = (part != all).then_some(all ^ part);
            Some(part)
        })
    }

    /// Each part of `value` with its parameters, which start `words`. An unknown part takes all.
    pub(crate) fn split<'w>(
        &'static self,
        value: u32,
        mut words: &'w [u32],
    ) -> impl Iterator<Item = (u32, &'w [u32])> {
        self.parts(value).map(move |part| {
            let length = self
                .enumerant(part)
                .map_or(words.len(), |info| info.parameter_words(words));
            let (own, rest) = words.split_at(length);
            words = rest;
            (part, own)
        })
    }

    /// Writes names joined by `|`, and numbers for what has none.
    pub(crate) fn write_value(&self, f: &mut fmt::Formatter<'_>, value: u32) -> fmt::Result {
        if self.is_mask && value == 0 {
            return f.write_str(self.enumerant(0).map_or("None", EnumerantInfo::name));
        }
        self.parts(value).enumerate().try_for_each(|(index, part)| {
            let separator = if index == 0 { "" } else { "|" };
            match self.enumerant(part) {
                Some(info) => write!(f, "{separator}{}", info.name),
                None => write!(f, "{separator}{part}"),
            }
        })
    }

    /// Reads what [`Self::write_value`] writes.
    pub(crate) fn parse_value(&self, text: &str) -> Result<u32, ParseNameError> {
        if !self.is_mask {
            return self.parse_part(text);
        }
        text.split('|').try_fold(0, |bits, part| match part.trim() {
            "None" => Ok(bits),
            part => Ok(bits | self.parse_part(part)?),
        })
    }

    fn parse_part(&self, text: &str) -> Result<u32, ParseNameError> {
        // The constant for a name such as `2D` is `Dim2D`.
        let starts_with_digit = |rest: &&str| rest.starts_with(|it: char| it.is_ascii_digit());
        let name = text.strip_prefix(self.name).filter(starts_with_digit);
        let named = self.named(name.unwrap_or(text)).map(EnumerantInfo::value);
        named.or_else(|| text.parse().ok()).ok_or_else(|| {
            let names = self.enumerants.iter().flat_map(EnumerantInfo::names);
            ParseNameError::new(self.name, text, names)
        })
    }
}

/// One value of an enum, or one bit of a mask.
#[derive(Debug)]
pub struct EnumerantInfo {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) value: u32,
    pub(crate) parameters: &'static [OperandInfo],
    pub(crate) needs: &'static Needs,
}

impl EnumerantInfo {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its other names.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// Its number.
    pub fn value(&self) -> u32 {
        self.value
    }

    /// The operands that follow it.
    pub fn parameters(&self) -> &'static [OperandInfo] {
        self.parameters
    }

    /// What a module needs to use it.
    pub fn needs(&self) -> &'static Needs {
        self.needs
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        core::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    fn parameter_words(&self, words: &[u32]) -> usize {
        self.parameters.iter().fold(0, |at, parameter| {
            let rest = &words[at..];
            at + match (parameter.count, parameter.kind) {
                (Count::Any, _) => rest.len(),
                (_, OperandKind::String) => string_words(rest).unwrap_or(rest.len()),
                _ => rest.len().min(1),
            }
        })
    }
}
