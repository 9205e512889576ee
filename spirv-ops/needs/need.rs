//! The answer: what one module or several need.

use super::Enable;
use crate::{Op, ir::Location};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::fmt;
use hashbrown::HashSet;

/// One thing that a module asks of a device. It is displayed as its alternatives.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Need {
    /// Any one of these meets it. There are none for a capability or an extension that Vulkan does
    /// not have, or that is not known.
    pub any_of: Vec<Enable>,
    /// False for a capability or an extension that is newer than the table of them.
    #[cfg_attr(feature = "serde", serde(rename = "known"))]
    pub is_known: bool,
    /// What has the need, such as `capability Int64`.
    pub subject: String,
    /// The rule of Vulkan, where one states just this.
    pub vuid: Option<String>,
    /// The first op that causes it, or that which asks most of a limit. The header has none.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub op: Option<Op>,
    /// That op as text.
    #[cfg_attr(feature = "serde", serde(rename = "op"))]
    pub op_text: Option<String>,
    /// The source line of that op, or of the first use of what it declares.
    #[cfg_attr(feature = "serde", serde(serialize_with = "super::stored::location"))]
    pub location: Option<Location<'static>>,
    /// In a [union](Needs::union), the place of the module that the cause is in.
    pub module: usize,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.any_of.is_empty() {
            return f.write_str(match self.is_known {
                true => "what Vulkan does not have",
                false => "what is not known",
            });
        }
        for (place, enable) in self.any_of.iter().enumerate() {
            let has_name = |it: &Enable| it.to_string() == enable.to_string();
            f.write_str(if place == 0 { "" } else { " or " })?;
            match enable {
                // Its struct tells it from an earlier one.
                Enable::Feature(it) if self.any_of[..place].iter().any(has_name) => {
                    write!(f, "{it:?}")
                }
                _ => enable.fmt(f),
            }?;
        }
        Ok(())
    }
}

/// All that some entry points ask of a device. No need follows from another.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// Those with alternatives, sorted. The tables bound their number.
    named: Vec<Need>,
    unnamed: Vec<Need>,
    unnamed_subjects: HashSet<String>,
}

impl Needs {
    /// What several modules need together.
    pub fn union<'n>(modules: impl IntoIterator<Item = &'n Self>) -> Self {
        let mut all = Self::default();
        for (module, needs) in modules.into_iter().enumerate() {
            for need in needs.iter() {
                if !all.covers(&need.any_of) {
                    all.add(Need {
                        module,
                        ..need.clone()
                    });
                }
            }
        }
        all
    }

    /// Versions, extensions, features, properties and limits, and last those without alternatives.
    pub fn iter(&self) -> impl Iterator<Item = &Need> + Clone {
        self.named.iter().chain(&self.unnamed)
    }

    pub(super) fn named_mut(&mut self) -> &mut [Need] {
        &mut self.named
    }

    /// Whether a device that meets these needs has one of the alternatives.
    pub(super) fn covers(&self, any_of: &[Enable]) -> bool {
        any_of.contains(&Enable::Version(1, 0))
            || self.named.iter().any(|it| implies(&it.any_of, any_of))
    }

    pub(super) fn add(&mut self, need: Need) {
        if need.any_of.is_empty() {
            if self.unnamed_subjects.insert(need.subject.clone()) {
                self.unnamed.push(need);
            }
            return;
        }
        self.named.retain(|it| !implies(&need.any_of, &it.any_of));
        let place = self.named.partition_point(|it| it.any_of < need.any_of);
        self.named.insert(place, need);
    }
}

fn implies(first: &[Enable], second: &[Enable]) -> bool {
    first
        .iter()
        .all(|it| second.iter().any(|&other| it.implies(other)))
}
