//! What an emitter is given, and what it gives.

use crate::{error::Result, files, model::Model};
use proc_macro2::TokenStream;
use std::path::Path;

type Emit = fn(&Model, &Options) -> Result<TokenStream>;

pub(crate) struct Emitter {
    /// The artefact's file name, without `.rs`.
    pub name: &'static str,
    pub emit: Emit,
    /// The library feature that needs the artefact, if not every build does.
    pub feature: Option<&'static str>,
    pub keys: Keys,
    /// Whether it is given [`Model::with_shadowed`].
    pub takes_shadowed: bool,
}

impl Emitter {
    pub(super) const fn new(name: &'static str, emit: Emit) -> Self {
        Self {
            name,
            emit,
            feature: None,
            keys: Keys::NONE,
            takes_shadowed: false,
        }
    }

    pub(super) const fn reading(self, keys: Keys) -> Self {
        Self { keys, ..self }
    }

    pub(super) const fn for_feature(mut self, feature: &'static str) -> Self {
        self.feature = Some(feature);
        self
    }

    pub(super) const fn with_shadowed(mut self) -> Self {
        self.takes_shadowed = true;
        self
    }
}

/// The keys of the definition files that an emitter reads for itself.
pub(crate) struct Keys {
    /// In `[[ops]]` entries.
    pub ops: &'static [&'static str],
    /// In `[[enumerants]]` entries.
    pub enumerants: &'static [&'static str],
    /// In `[[sets]]` entries.
    pub sets: &'static [&'static str],
    /// At the top level; they reach the emitter as [`Model::tables`].
    pub tables: &'static [&'static str],
}

impl Keys {
    pub const NONE: Self = Self {
        ops: &[],
        enumerants: &[],
        sets: &[],
        tables: &[],
    };
}

/// How the deserializers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Form {
    /// The row of an attribute-free op names the generic function. Others share equal bodies.
    #[default]
    Delegated,
    /// No generic function, and all ops share equal bodies.
    Shared,
    /// Every op has a body of its own.
    Expanded,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Delegated, Self::Shared, Self::Expanded];

    pub fn name(self) -> &'static str {
        match self {
            Self::Delegated => "delegated",
            Self::Shared => "shared",
            Self::Expanded => "expanded",
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub form: Form,
    /// Lets an emitter leave out what no op adds to, when only some ops' code is wanted.
    pub ops_only: bool,
}

impl Options {
    pub fn of(form: Form) -> Self {
        Self {
            form,
            ops_only: false,
        }
    }
}

pub(crate) struct Artefact {
    pub name: &'static str,
    pub source: String,
}

impl Artefact {
    pub fn file_name(&self) -> String {
        format!("{}.rs", self.name)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write(&folder.join(self.file_name()), &self.source)
    }
}
