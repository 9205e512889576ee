//! The resolved model: the Khronos grammar with our definitions applied. Emitters read only this.

use crate::{
    definitions::{Definitions, Node},
    error::{Error, Result},
    names,
};
use std::sync::Arc;

pub(crate) use crate::vocabulary::Role;

/// A whole grammar.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    /// The newest SPIR-V version that the grammar describes.
    pub version: Version,
    /// The core instructions first, then one entry an extended set.
    pub sets: Vec<Set>,
    /// The enums and masks of all sets; the core's come first.
    pub kinds: Vec<Kind>,
    /// Top-level tables of the definition files that belong to single emitters.
    pub tables: Vec<(String, Node)>,
    /// What is allowed in the input, but likely a mistake.
    pub warnings: Vec<Error>,
}

pub(crate) type Version = (u8, u8);

impl Model {
    /// Every core and extended op.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.sets.iter().flat_map(|set| &set.ops)
    }

    /// The core enum or mask of that name.
    pub fn core_kind(&self, name: &str) -> Option<&Kind> {
        self.kinds
            .iter()
            .find(|kind| kind.set == 0 && kind.name == name)
    }

    /// The value of each enumerant of a core kind that is given the key, and what it is given.
    pub fn enumerant_rows(&self, kind: &str, key: &str) -> Result<Vec<(u32, &Node)>> {
        let mut rows = Vec::new();
        for enumerant in self.core_kind(kind).iter().flat_map(|it| &it.enumerants) {
            let row = enumerant.definitions.one(key)?;
            rows.extend(row.map(|row| (enumerant.value, row)));
        }
        Ok(rows)
    }

    /// A copy that has the shadowed ops and enumerants too, for the artefacts that only give names.
    pub fn with_shadowed(&self) -> Option<Self> {
        let has_some = self.sets.iter().any(|set| !set.shadowed.is_empty())
            || self.kinds.iter().any(|kind| !kind.shadowed.is_empty());
        let mut model = has_some.then(|| self.clone())?;
        for set in &mut model.sets {
            set.ops.append(&mut set.shadowed);
        }
        for kind in &mut model.kinds {
            kind.enumerants.append(&mut kind.shadowed);
        }
        Some(model)
    }

    /// An op's name as definitions spell it: `OpIAdd`, `GL.Sqrt`.
    pub fn full_name(&self, op: &Op) -> String {
        self.sets[op.set].qualify(&op.name)
    }

    /// The stem of the functions generated for one of the op's names: `i_add`, `gl_sqrt`.
    pub fn function_name(&self, op: &Op, name: &str) -> String {
        match op.set {
            0 => names::snake(short_name(name)),
            set => format!("{}_{}", self.sets[set].module, names::snake(name)),
        }
    }
}

/// A core op's name without its `Op`.
pub(crate) fn short_name(name: &str) -> &str {
    name.strip_prefix("Op")
        .filter(|rest| names::is_identifier(rest))
        .unwrap_or(name)
}

/// The core instructions, or one extended instruction set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Set {
    /// The middle of `extinst.*.grammar.json`; empty for the core.
    pub file: String,
    /// The name in `OpExtInstImport`.
    pub import: String,
    /// What definitions write before the dot.
    pub prefix: String,
    /// The Rust module of its views and enums.
    pub module: String,
    /// Whether any version number may follow `import`.
    pub versioned: bool,
    /// The file's version, or failing that its revision.
    pub version: u32,
    /// Whether it only carries debug information.
    pub debug: bool,
    /// Sorted by opcode.
    pub ops: Vec<Op>,
    /// Vendored ops whose opcode this grammar gives to another. They have a spare one.
    pub shadowed: Vec<Op>,
    pub definitions: Definitions,
    /// The file that declares it, and of a definition file the line.
    pub place: String,
}

impl Set {
    pub fn qualify(&self, name: &str) -> String {
        if self.file.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.prefix)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Op {
    pub name: String,
    pub aliases: Vec<String>,
    pub opcode: u16,
    /// An index into [`Model::sets`].
    pub set: usize,
    /// The grammar's printing class.
    pub class: String,
    pub defines: Defines,
    /// Without the result type and the result.
    pub operands: Vec<Operand>,
    pub needs: Needs,
    pub has_opcode: bool,
    pub autogen_serialization: bool,
    /// From [`TRAITS`](crate::vocabulary::TRAITS), in its order.
    pub traits: Vec<&'static str>,
    /// From [`SECTIONS`](crate::vocabulary::SECTIONS).
    pub section: &'static str,
    /// The alias that dialect text prints in place of `name`.
    pub dialect_alias: Option<String>,
    /// Whether no `seen` list has it, so that the project's definitions cannot know it.
    pub is_foreign: bool,
    /// The entries whose patterns fit it, and whose facts it lacks because it is foreign.
    pub withheld: Vec<Arc<Node>>,
    /// Whether a vendor declares it, so that no text of Khronos does.
    pub is_from_overlay: bool,
    pub definitions: Definitions,
    /// The file that declares it, and of a definition file the line.
    pub place: String,
}

impl Op {
    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name)
            .chain(&self.aliases)
            .map(String::as_str)
    }

    /// The name that dialect text prints. An update does not change it.
    pub fn dialect_name(&self) -> &str {
        self.dialect_alias.as_ref().unwrap_or(&self.name)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(&self.place, format!("{}: {message}", self.name))
    }

    pub fn has_trait(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    /// Whether its operands are a fixed number of ids.
    pub fn is_attribute_free(&self) -> bool {
        self.operands.iter().all(|operand| {
            matches!(operand.kind, OperandKind::Id(_))
                && operand.second.is_none()
                && operand.count == Count::One
        })
    }

    /// The set and the opcode in one number, as the library keys views and builders.
    pub fn key(&self) -> u32 {
        (self.set as u32) << 16 | u32::from(self.opcode)
    }
}

/// What an op's result id stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Defines {
    #[default]
    Nothing,
    Value,
    Function,
    Type,
    Block,
    Id,
}

impl Defines {
    pub fn has_result_type(self) -> bool {
        matches!(self, Self::Value | Self::Function)
    }

    /// How many words the result type and the result take.
    pub fn words(self) -> usize {
        usize::from(self != Self::Nothing) + usize::from(self.has_result_type())
    }
}

/// An op's operand or an enumerant's parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Operand {
    /// The accessor's name, unique within the op.
    pub name: String,
    pub kind: OperandKind,
    /// The other half of a pair.
    pub second: Option<OperandKind>,
    pub count: Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OperandKind {
    Id(Role),
    Integer,
    Float,
    String,
    /// As wide as the result type.
    Number,
    /// As wide as the type of the first operand.
    Case,
    ExtInstruction,
    SpecOpcode,
    /// An index into [`Model::kinds`].
    Enum(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub(crate) enum Count {
    #[default]
    #[serde(rename = "")]
    One,
    #[serde(rename = "?")]
    Optional,
    #[serde(rename = "*")]
    Any,
}

impl Count {
    /// As the grammar spells it.
    pub fn quantifier(self) -> &'static str {
        match self {
            Self::One => "",
            Self::Optional => "?",
            Self::Any => "*",
        }
    }
}

/// An enum or a mask.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    pub name: String,
    /// An index into [`Model::sets`].
    pub set: usize,
    pub is_mask: bool,
    /// Sorted by value.
    pub enumerants: Vec<Enumerant>,
    /// Vendored enumerants whose value this grammar gives to another.
    pub shadowed: Vec<Enumerant>,
}

impl Kind {
    pub fn has_parameters(&self) -> bool {
        self.enumerants
            .iter()
            .any(|enumerant| !enumerant.parameters.is_empty())
    }

    /// The enumerant with that name or alias.
    pub fn enumerant(&self, name: &str) -> Option<&Enumerant> {
        self.enumerants
            .iter()
            .find(|enumerant| enumerant.names().any(|own| own == name))
    }

    /// The constant for one of its enumerants: `2D` becomes `Dim2D`.
    pub fn constant_name(&self, name: &str) -> String {
        if names::is_identifier(name) {
            name.to_owned()
        } else {
            format!("{}{name}", self.name)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Enumerant {
    pub name: String,
    pub aliases: Vec<String>,
    pub value: u32,
    pub parameters: Vec<Operand>,
    pub needs: Needs,
    /// The alias that dialect text prints in place of `name`.
    pub dialect_alias: Option<String>,
    pub definitions: Definitions,
    /// The file that declares it, and of a definition file the line.
    pub place: String,
}

impl Enumerant {
    /// The name that dialect text prints. An update does not change it.
    pub fn dialect_name(&self) -> &str {
        self.dialect_alias.as_ref().unwrap_or(&self.name)
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name)
            .chain(&self.aliases)
            .map(String::as_str)
    }
}

/// What the grammar says that an op or an enumerant requires.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Needs {
    /// `None` if it is in no core version.
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    /// Any one of these.
    pub capabilities: Vec<String>,
    /// Any one of these.
    pub extensions: Vec<String>,
    /// The capabilities and extensions that deduction picks only if nothing else will do.
    pub fallbacks: Vec<String>,
}
