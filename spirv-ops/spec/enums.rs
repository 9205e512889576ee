//! What every enum and mask shares. The generated part only adds names.

use super::{
    EnumerantInfo, KindId, KindInfo, ParseNameError,
    words::{Decode, Encode, Words},
};
use alloc::vec::Vec;
use core::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ops::{BitAnd, BitOr, BitOrAssign},
    str::FromStr,
};

/// The `K` of an [`Enum`] or a [`Parameterized`], for code that is generic over them.
///
/// ```
/// use spirv_ops::spec::{Capability, Enum, EnumKind};
///
/// fn parse<K: EnumKind>(names: &str) -> Option<Vec<Enum<K>>> {
///     names.split(',').map(Enum::from_name).collect()
/// }
/// assert_eq!(parse("Shader,Int8"), Some(vec![Capability::Shader, Capability::Int8]));
/// ```
pub trait EnumKind: PartialEq + Sealed {
    /// Its row of the kind table.
    #[doc(hidden)]
    const INDEX: u16;
}

/// Not exported, so that no other type can be a kind.
pub trait Sealed {}

/// A kind whose enumerants are bits.
pub trait MaskKind: EnumKind {}

/// A value of one of the grammar's enums or masks, such as [`Capability`](super::Capability).
///
/// It converts to and from its number, and parses from what it displays as:
///
/// ```
/// use spirv_ops::spec::{Capability, FunctionControl};
///
/// assert_eq!(Capability::from(1), Capability::Shader);
/// assert_eq!(u32::from(Capability::Shader), 1);
/// assert_eq!("Inline|Pure".parse(), Ok(FunctionControl::Inline | FunctionControl::Pure));
/// ```
// Only a derived `PartialEq` lets constants stand in patterns.
#[derive(PartialEq)]
pub struct Enum<K>(u32, PhantomData<fn() -> K>);

impl<K> Enum<K> {
    /// The value with this number, whether or not the grammar names it.
    pub const fn new(number: u32) -> Self {
        Self(number, PhantomData)
    }

    /// The number.
    pub const fn get(self) -> u32 {
        self.0
    }

    const fn of(number: u32) -> Self {
        Self::new(number)
    }
}

impl<K: EnumKind> Enum<K> {
    /// The value with this name or alias.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::kind_info()
            .named(name)
            .map(|info| Self::new(info.value))
    }

    /// What the grammar says of the value; for a mask, of a single bit.
    pub fn info(self) -> Option<&'static EnumerantInfo> {
        Self::kind_info().enumerant(self.0)
    }

    /// The value's name, if the grammar has one.
    pub fn name(self) -> Option<&'static str> {
        self.info().map(EnumerantInfo::name)
    }

    pub(crate) fn kind_info() -> &'static KindInfo {
        KindId(K::INDEX).info()
    }
}

impl<K: MaskKind> Enum<K> {
    /// Whether every bit of `other` is set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any bit of `other` is set.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These bits, less those of `other`.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self::new(self.0 & !other.0)
    }
}

impl<K> Clone for Enum<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Enum<K> {}

impl<K: PartialEq> Eq for Enum<K> {}

impl<K: PartialEq> Ord for Enum<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<K: PartialEq> PartialOrd for Enum<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> Hash for Enum<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<K: MaskKind> Default for Enum<K> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<K: MaskKind> BitOr for Enum<K> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.0 | other.0)
    }
}

impl<K: MaskKind> BitOrAssign for Enum<K> {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl<K: MaskKind> BitAnd for Enum<K> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::new(self.0 & other.0)
    }
}

impl<K> From<u32> for Enum<K> {
    fn from(number: u32) -> Self {
        Self::new(number)
    }
}

impl<K> From<Enum<K>> for u32 {
    fn from(value: Enum<K>) -> Self {
        value.0
    }
}

/// Reads a name, an alias or a decimal number; of a mask, any number of them joined by `|`.
impl<K: EnumKind> FromStr for Enum<K> {
    type Err = ParseNameError;

    fn from_str(text: &str) -> Result<Self, ParseNameError> {
        Self::kind_info().parse_value(text).map(Self::new)
    }
}

impl<K: EnumKind> fmt::Display for Enum<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::kind_info().write_value(f, self.0)
    }
}

impl<K: EnumKind> fmt::Debug for Enum<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<K> Encode for Enum<K> {
    fn encode(&self, out: &mut Words) {
        out.words.push(self.0);
    }
}

impl<K> Decode<'_> for Enum<K> {
    #[inline]
    fn decode(words: &mut &[u32]) -> Self {
        Self::new(u32::decode(words))
    }
}

/// An enumerant or mask bits with their parameters, such as a [`Decoration`](super::Decoration).
///
/// [`match_decoration!`](crate::match_decoration) and [`match_mode!`](crate::match_mode) take one
/// apart. Each enumerant with parameters also has a constructor and a getter:
///
/// ```
/// use spirv_ops::spec::{Decoration, DecorationKind, MemoryAccess};
///
/// assert_eq!(Decoration::Binding(3).binding(), Some(3));
/// assert_eq!(Decoration::Binding(3).kind(), DecorationKind::Binding);
/// assert_eq!((MemoryAccess::Volatile | MemoryAccess::Aligned(16)).aligned(), Some(16));
/// ```
pub struct Parameterized<K> {
    kind: Enum<K>,
    parameters: Vec<u32>,
    has_nul: bool,
}

impl<K: EnumKind> Parameterized<K> {
    /// A value from its number and its parameters' words, for what the grammar does not name.
    pub fn from_words(kind: Enum<K>, parameters: &[u32]) -> Self {
        Self {
            kind,
            parameters: parameters.to_vec(),
            has_nul: false,
        }
    }

    /// Which enumerant, or which bits, it is.
    pub fn kind(&self) -> Enum<K> {
        self.kind
    }

    /// The words of all its parameters.
    pub fn parameters(&self) -> &[u32] {
        &self.parameters
    }

    const fn of(number: u32) -> Self {
        Self {
            kind: Enum::new(number),
            parameters: Vec::new(),
            has_nul: false,
        }
    }

    fn with(number: u32, parameters: &[&dyn Encode]) -> Self {
        let Words { words, has_nul, .. } = Words::of(parameters);
        Self {
            kind: Enum::new(number),
            parameters: words,
            has_nul,
        }
    }

    fn read<'w, T: Decode<'w>>(&'w self, number: u32) -> Option<T> {
        let (_, mut words) = self.split().find(|(own, _)| *own == number)?;
        Some(T::decode(&mut words))
    }

    fn split(&self) -> impl Iterator<Item = (u32, &[u32])> {
        Enum::<K>::kind_info().split(self.kind.0, &self.parameters)
    }
}

impl<K: MaskKind> Parameterized<K> {
    /// Whether every one of these bits is set.
    pub fn contains(&self, bits: Enum<K>) -> bool {
        self.kind.contains(bits)
    }

    /// Whether any of these bits is set.
    pub fn intersects(&self, bits: Enum<K>) -> bool {
        self.kind.intersects(bits)
    }
}

/// Where both sides set a bit, the right side's parameters count.
impl<K: MaskKind> BitOr for Parameterized<K> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let mut parts: Vec<_> = self
            .split()
            .filter(|(bit, _)| other.kind.0 & bit == 0)
            .chain(other.split())
            .collect();
        parts.sort_unstable();
        let parameters = parts
            .iter()
            .flat_map(|(_, words)| *words)
            .copied()
            .collect();
        Self {
            kind: self.kind | other.kind,
            parameters,
            has_nul: self.has_nul || other.has_nul,
        }
    }
}

impl<K: MaskKind> Default for Parameterized<K> {
    fn default() -> Self {
        Self::of(0)
    }
}

impl<K> Clone for Parameterized<K> {
    fn clone(&self) -> Self {
        Self {
            kind: self.kind,
            parameters: self.parameters.clone(),
            has_nul: self.has_nul,
        }
    }
}

impl<K> PartialEq for Parameterized<K> {
    fn eq(&self, other: &Self) -> bool {
        self.kind.0 == other.kind.0 && self.parameters == other.parameters
    }
}

impl<K> Eq for Parameterized<K> {}

impl<K> Hash for Parameterized<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.kind, &self.parameters).hash(state);
    }
}

impl<K: EnumKind> fmt::Debug for Parameterized<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)?;
        if self.parameters.is_empty() {
            Ok(())
        } else {
            self.parameters.fmt(f)
        }
    }
}

impl<K> Encode for Parameterized<K> {
    fn encode(&self, out: &mut Words) {
        out.has_nul |= self.has_nul;
        out.words.push(self.kind.0);
        out.words.extend(&self.parameters);
    }
}

impl<K: EnumKind> Decode<'_> for Parameterized<K> {
    fn decode(words: &mut &[u32]) -> Self {
        let kind = Enum::decode(words);
        let length = Enum::<K>::kind_info()
            .split(kind.0, words)
            .map(|(_, own)| own.len())
            .sum();
        let (parameters, rest) = words.split_at(length);
        *words = rest;
        Self::from_words(kind, parameters)
    }
}

#[allow(
    non_upper_case_globals,
    non_snake_case,
    unused_imports,
    clippy::type_complexity
)]
pub(super) mod generated {
    use super::{Enum, EnumKind, MaskKind, Parameterized, Sealed};
    use crate::spec::{
        self, List,
        id::{Block, Function, Id, Type, Value},
    };
    use alloc::borrow::Cow;
    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}
