//! The values that a client gives to specialization constants.

use super::{ConstantError, ConstantProblem};
use crate::{
    Module,
    ir::{Constant, SpecConstant},
};
use alloc::{collections::BTreeMap, string::String};
use core::{fmt, str::FromStr};

/// Values for specialization constants, by `SpecId` or by name. A constant that has none keeps its
/// default.
///
/// An integer suits any number type that can hold it, and 0 and 1 suit a Boolean.
///
/// ```
/// use spirv_ops::analysis::{SpecValue, Specialization};
///
/// let parsed = Specialization::from_iter(["4=5".parse::<SpecValue>()?, "FOG=true".parse()?]);
/// assert_eq!(parsed, Specialization::new().with(4, 5u32).with_name("FOG", true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specialization(BTreeMap<SpecKey, SpecValue>);

impl Specialization {
    /// No values: every constant keeps its default.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Sets or replaces the value for a `SpecId`.
    #[must_use]
    pub fn with(self, spec_id: u32, value: impl Into<Constant>) -> Self {
        self.with_key(SpecKey::Id(spec_id), value.into())
    }

    /// Sets or replaces the value for the constant with this debug name.
    #[must_use]
    pub fn with_name(self, name: &str, value: impl Into<Constant>) -> Self {
        self.with_key(SpecKey::Name(name.into()), value.into())
    }

    fn with_key(mut self, key: SpecKey, value: Constant) -> Self {
        let given = SpecValue {
            key: key.clone(),
            value,
            is_hexadecimal: false,
        };
        self.0.insert(key, given);
        self
    }

    /// The value that was given by this `SpecId`.
    pub fn get(&self, spec_id: u32) -> Option<&Constant> {
        self.0.get(&SpecKey::Id(spec_id)).map(|given| &given.value)
    }

    /// The values: those by id from low to high, and then those by name.
    pub fn values(&self) -> impl Iterator<Item = &SpecValue> {
        self.0.values()
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value for each `SpecId` of a module that has one.
    ///
    /// # Errors
    ///
    /// If a name stands for two ids, or one id is given two values.
    pub fn resolve(&self, module: &Module) -> Result<BTreeMap<u32, &SpecValue>, ConstantError> {
        let mut by_id: BTreeMap<u32, &SpecValue> = BTreeMap::new();
        let mut by_key = BTreeMap::new();
        for constant in module.spec_constants() {
            let SpecConstant { value, spec_id, .. } = constant;
            for given in keys_of(module, &constant).filter_map(|key| self.0.get(&key)) {
                let first_id = *by_key.entry(&given.key).or_insert(spec_id);
                let first = *by_id.entry(spec_id).or_insert(given);
                if first_id != spec_id || first.key != given.key && first.value != given.value {
                    let problem = ConstantProblem::AmbiguousKey { spec_id };
                    return Err(ConstantError { value, problem });
                }
            }
        }
        Ok(by_id)
    }

    /// The keys that no constant of a module has.
    pub fn unmatched(&self, module: &Module) -> impl Iterator<Item = &SpecKey> {
        let constants = module.spec_constants();
        let keys = constants.flat_map(|constant| keys_of(module, &constant));
        let keys: alloc::collections::BTreeSet<SpecKey> = keys.collect();
        self.0.keys().filter(move |key| !keys.contains(key))
    }
}

fn keys_of(module: &Module, constant: &SpecConstant) -> impl Iterator<Item = SpecKey> + use<> {
    let name = module.name(constant.value);
    let name = name.map(|name| SpecKey::Name(name.into_owned()));
    [SpecKey::Id(constant.spec_id)].into_iter().chain(name)
}

/// Of two values for one key, the later counts.
impl FromIterator<SpecValue> for Specialization {
    fn from_iter<I: IntoIterator<Item = SpecValue>>(values: I) -> Self {
        let mut all = Self::new();
        all.0
            .extend(values.into_iter().map(|given| (given.key.clone(), given)));
        all
    }
}

/// What picks a specialization constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SpecKey {
    /// Its `SpecId`.
    Id(u32),
    /// Its debug name.
    Name(String),
}

/// `spec id 4`, or `the name "FOG"`.
impl fmt::Display for SpecKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(spec_id) => write!(f, "spec id {spec_id}"),
            Self::Name(name) => write!(f, "the name {name:?}"),
        }
    }
}

/// `ID=VALUE` or `NAME=VALUE`, as a command line gives it. The value is `true`, `false`, a decimal
/// or `0x` integer, or a decimal float.
///
/// What could be read two ways is refused: `010`, `-0`, and a `0x` integer for a float.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecValue {
    /// The constant that it is for.
    pub key: SpecKey,
    /// The value.
    pub value: Constant,
    pub(super) is_hexadecimal: bool,
}

impl SpecValue {
    /// Whether a module has the constant that it is for.
    pub fn is_for(&self, module: &Module) -> bool {
        let mut constants = module.spec_constants();
        constants.any(|constant| keys_of(module, &constant).any(|key| key == self.key))
    }
}

impl FromStr for SpecValue {
    type Err = ParseSpecValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once('=');
        let (key, value) = parts.ok_or(ParseSpecValueError(
            "expected ID=VALUE or NAME=VALUE, such as 4=5",
        ))?;
        Ok(Self {
            key: parse_key(key.trim())?,
            value: parse_value(value.trim())?,
            is_hexadecimal: value.contains(['x', 'X']),
        })
    }
}

fn parse_key(text: &str) -> Result<SpecKey, ParseSpecValueError> {
    if text.starts_with(|c: char| !c.is_ascii_digit() && !matches!(c, '-' | '+')) {
        return Ok(SpecKey::Name(text.into()));
    }
    let error = ParseSpecValueError("the spec id is not a number from 0 to 4294967295");
    text.parse().map(SpecKey::Id).map_err(|_| error)
}

fn parse_value(text: &str) -> Result<Constant, ParseSpecValueError> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if text != "0" && digits.starts_with('0') && digits.bytes().all(|it| it.is_ascii_digit()) {
        return Err(ParseSpecValueError(
            "the value could be read two ways; write it without the leading zero, or as a float",
        ));
    }
    let value = text.parse().ok().map(Constant::Bool);
    let value = value.or_else(|| parse_integer(text).or_else(|| parse_float(text)));
    value.ok_or(ParseSpecValueError(
        "the value is not true, false, an integer or a float",
    ))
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
