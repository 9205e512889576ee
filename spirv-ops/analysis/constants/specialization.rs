//! The values that a client gives to specialization constants.

use crate::ir::Constant;
use alloc::collections::BTreeMap;
use core::{fmt, str::FromStr};

/// Values for specialization constants, by `SpecId`. A constant that has none keeps its default,
/// and as in Vulkan a value for an id that the module lacks is ignored.
///
/// An integer suits any number type that can hold it, and 0 and 1 suit a Boolean.
///
/// ```
/// use spirv_ops::analysis::{SpecValue, Specialization};
///
/// let parsed = Specialization::from_iter(["4=5".parse::<SpecValue>()?]);
/// assert_eq!(parsed, Specialization::new().with(4, 5u32));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specialization(BTreeMap<u32, Constant>);

impl Specialization {
    /// No values: every constant keeps its default.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Sets or replaces the value for a `SpecId`.
    #[must_use]
    pub fn with(mut self, spec_id: u32, value: impl Into<Constant>) -> Self {
        self.0.insert(spec_id, value.into());
        self
    }

    /// The value for a `SpecId`.
    pub fn get(&self, spec_id: u32) -> Option<&Constant> {
        self.0.get(&spec_id)
    }

    /// The ids that have a value, from low to high.
    pub fn spec_ids(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Of two values for one id, the later counts.
impl FromIterator<SpecValue> for Specialization {
    fn from_iter<I: IntoIterator<Item = SpecValue>>(values: I) -> Self {
        let add = |all: Self, given: SpecValue| all.with(given.spec_id, given.value);
        values.into_iter().fold(Self::new(), add)
    }
}

/// `ID=VALUE`, as a command line gives it. The value is `true`, `false`, a decimal or `0x` integer,
/// or a decimal float.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecValue {
    /// The `SpecId`.
    pub spec_id: u32,
    /// The value.
    pub value: Constant,
}

impl FromStr for SpecValue {
    type Err = ParseSpecValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((spec_id, value)) = text.split_once('=') else {
            return Err(ParseSpecValueError("expected ID=VALUE, such as 4=5"));
        };
        let Ok(spec_id) = spec_id.trim().parse() else {
            return Err(ParseSpecValueError(
                "the spec id is not a number from 0 to 4294967295",
            ));
        };
        let Some(value) = parse_value(value.trim()) else {
            return Err(ParseSpecValueError(
                "the value is not true, false, an integer or a float",
            ));
        };
        Ok(Self { spec_id, value })
    }
}

fn parse_value(text: &str) -> Option<Constant> {
    if let Ok(truth) = text.parse() {
        return Some(Constant::Bool(truth));
    }
    parse_integer(text).or_else(|| parse_float(text))
}

fn parse_integer(text: &str) -> Option<Constant> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if !digits.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => u128::from_str_radix(digits, 16).ok()?,
        None => digits.parse().ok()?,
    };
    if text.starts_with('-') {
        0i128.checked_sub_unsigned(magnitude).map(Constant::Signed)
    } else {
        Some(Constant::Unsigned(magnitude))
    }
}

fn parse_float(text: &str) -> Option<Constant> {
    let value: f64 = text.parse().ok()?;
    let has_overflowed = value.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!has_overflowed).then_some(Constant::Float(value))
}

/// Why a text is no [`SpecValue`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseSpecValueError(&'static str);

impl fmt::Display for ParseSpecValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl core::error::Error for ParseSpecValueError {}
