//! Why a pass did nothing.

use crate::{
    Error, Value,
    analysis::{ConstantError, SpecKey},
    diagnostic::Escaped,
    spec::Version,
    verify::Findings,
};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

/// Why a structural pass left the module as it was, or linking gave none.
#[derive(Debug)]
#[non_exhaustive]
pub enum PassError {
    /// The verifier refuses the input.
    InvalidInput(Findings),
    /// The verifier refuses what the pass would give.
    InvalidOutput(Findings),
    /// The module has opaque words, or reached one of its [`Limits`](crate::Limits).
    Edit(Error),
    /// A value does not fit its specialization constant.
    Constant(ConstantError),
    /// No specialization constant has the id or the name that a value was given for.
    #[non_exhaustive]
    UnknownConstant {
        /// The id or the name.
        key: SpecKey,
    },
    /// The composites that specialization computes are out of all proportion to the module.
    #[non_exhaustive]
    ConstantTooLarge {
        /// The constant that passed the limit.
        value: Value,
    },
    /// No entry point has a name that was asked for.
    #[non_exhaustive]
    UnknownEntryPoint {
        /// The name.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// Inlining would add more words than `InlineOptions::max_growth` allows.
    #[non_exhaustive]
    TooMuchGrowth {
        /// About how many it would add.
        growth: usize,
        /// How many it may.
        limit: usize,
    },
    /// The modules differ in version, which only `LinkOptions::use_highest_version` allows.
    #[non_exhaustive]
    MixedVersions {
        /// The first module's version.
        first: Version,
        /// The place of one that differs, from 0.
        index: usize,
        /// Its version.
        other: Version,
    },
    /// No module exports an import, which only `LinkOptions::allow_partial_linkage` allows.
    #[non_exhaustive]
    Unresolved {
        /// The place of the module that imports it, from 0.
        index: usize,
        /// The symbol.
        name: String,
    },
    /// The modules cannot be linked.
    #[non_exhaustive]
    Link {
        /// Why not. It counts modules from 1.
        reason: String,
    },
    /// One of the modules to link is at fault by itself.
    #[non_exhaustive]
    InModule {
        /// Its place among them, from 0.
        index: usize,
        /// What is wrong with it.
        error: Box<PassError>,
    },
}

impl From<Error> for PassError {
    fn from(error: Error) -> Self {
        Self::Edit(error)
    }
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidInput(findings) => {
                write!(f, "the module is not valid: {}", First(findings))
            }
            Self::InvalidOutput(findings) => {
                write!(f, "the result would not be valid: {}", First(findings))
            }
            Self::Edit(error) => error.fmt(f),
            Self::Constant(error) => error.fmt(f),
            Self::UnknownConstant { key } => write!(f, "no specialization constant has {key}"),
            Self::ConstantTooLarge { value } => write!(
                f,
                "{value} takes the parts of computed composites above the limit of 262144, and 16 \
                 more for each constant"
            ),
            Self::UnknownEntryPoint { name, known } => {
                write!(f, "no entry point is named {name:?}; ")?;
                match known.len() {
                    0 => f.write_str("the module has none"),
                    1..=SHOWN_NAMES => write!(f, "there are {known:?}"),
                    _ => write!(f, "there are {:?} and more", &known[..SHOWN_NAMES]),
                }
            }
            Self::TooMuchGrowth { growth, limit } => write!(
                f,
                "inlining would add at least {growth} words, above the limit of {limit}"
            ),
            Self::MixedVersions {
                first,
                index,
                other,
            } => write!(
                f,
                "module 1 is SPIR-V {first} and module {} is SPIR-V {other}",
                index + 1
            ),
            Self::Unresolved { index, name } => write!(
                f,
                "module {} imports {name:?}, which no module exports",
                index + 1
            ),
            Self::Link { reason } => Escaped(reason).fmt(f),
            Self::InModule { index, error } => write!(f, "module {}: {error}", index + 1),
        }
    }
}

impl core::error::Error for PassError {}

const SHOWN_NAMES: usize = 10;

/// The first finding, and how many follow.
struct First<'f>(&'f Findings);

impl fmt::Display for First<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut findings = self.0.into_iter();
        if let Some(first) = findings.next() {
            write!(f, "{first}")?;
        }
        match findings.count() {
            0 => Ok(()),
            more => write!(f, " (and {more} more)"),
        }
    }
}
