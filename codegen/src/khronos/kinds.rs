//! Reads the enums and masks of one set.

use super::{
    entry::{Entry, Origin},
    operands::{self, is_same_shape, merge_needs, stem, unknown_capability},
};
use crate::{
    error::{Error, Result},
    model::{Enumerant, Kind, Model, Operand, OperandKind},
    names,
};

const MASK: &str = "BitEnum";
const ENUM: &str = "ValueEnum";

/// An enumerant that repeats another's value, was read as its alias, and does not look like one.
pub(crate) struct DoubtfulAlias {
    /// An index into [`Model::kinds`].
    pub kind: usize,
    pub names: [String; 2],
    pub warning: Error,
}

pub(super) struct Reader<'a> {
    model: &'a mut Model,
    doubtful: &'a mut Vec<DoubtfulAlias>,
    /// Where the set's own kinds start.
    first: usize,
}

impl<'a> Reader<'a> {
    /// For the set that the model gets next.
    pub fn new(model: &'a mut Model, doubtful: &'a mut Vec<DoubtfulAlias>) -> Self {
        let first = model.kinds.len();
        Self {
            model,
            doubtful,
            first,
        }
    }

    /// `kept` are single enumerants, each of which names its kind.
    pub fn read(mut self, kinds: &[Entry], kept: &[Entry]) -> Result<()> {
        // Parameters name other kinds, so all kinds are declared before any is filled in.
        let mut declared = Vec::new();
        for entry in kinds {
            declared.extend(self.declare(entry)?.map(|index| (index, entry)));
        }
        let overlays = declared.partition_point(|(_, entry)| entry.origin != Origin::Overlay);
        let known_kinds = declared[..overlays].iter().map(|(index, _)| index + 1);
        let known_kinds = known_kinds.max().unwrap_or(0);
        for &(index, entry) in &declared[..overlays] {
            self.fill(index, entry)?;
        }
        for entry in kept {
            let name = entry.node.require("kind")?.str()?;
            match self.find(name) {
                Some(index) => self.add(index, entry)?,
                None => {
                    let own = self.model.kinds[self.first..].iter().map(|kind| &kind.name);
                    entry.node.misspelt("operand kind", name, own)?;
                }
            }
        }
        for &(index, entry) in &declared[overlays..] {
            let was_plain = index < known_kinds && !self.model.kinds[index].has_parameters();
            self.fill(index, entry)?;
            if was_plain && self.model.kinds[index].has_parameters() {
                let message = "an overlay cannot give parameters to a kind that has none: \
                    its Rust type would change";
                return Err(entry.error(message));
            }
        }
        let own = &self.model.kinds[self.first..];
        own.iter().try_for_each(|kind| check(self.model, kind))
    }

    fn find(&self, name: &str) -> Option<usize> {
        (self.first..self.model.kinds.len()).find(|&at| self.model.kinds[at].name == name)
    }

    /// The kind that the entry's enumerants go to. Ids, literals and pairs are built in.
    fn declare(&mut self, entry: &Entry) -> Result<Option<usize>> {
        let category = entry.text("category");
        if entry.origin == Origin::Grammar {
            if !matches!(category, Some(MASK | ENUM)) {
                return Ok(None);
            }
        } else if matches!(category, Some("Id" | "Literal" | "Composite")) {
            return Ok(None);
        }
        let name = entry.identifier("kind")?;
        let is_mask = || -> Result<bool> {
            let category = entry.node.require("category")?;
            Ok(category.choice("category", &[MASK, ENUM])? == MASK)
        };
        let Some(index) = self.find(&name) else {
            self.model.kinds.push(Kind {
                name,
                set: self.model.sets.len(),
                is_mask: is_mask()?,
                ..Kind::default()
            });
            return Ok(Some(self.model.kinds.len() - 1));
        };
        let is_alike = category.is_none() || is_mask()? == self.model.kinds[index].is_mask;
        match entry.origin {
            Origin::Grammar => Err(entry.error("the kind is declared twice")),
            Origin::Kept => Ok(None),
            Origin::Overlay if is_alike => Ok(Some(index)),
            Origin::Overlay => Err(entry.error("the grammar gives the kind another category")),
        }
    }

    fn fill(&mut self, index: usize, kind: &Entry) -> Result<()> {
        let entries = kind.children("enumerants", "enumerant")?;
        entries.iter().try_for_each(|entry| self.add(index, entry))
    }

    fn add(&mut self, index: usize, entry: &Entry) -> Result<()> {
        let parameters = entry.children("parameters", "name")?;
        let new = Enumerant {
            name: entry.word("enumerant", names::is_word)?,
            aliases: entry.words("aliases", names::is_word)?,
            value: entry.number("value")?,
            parameters: operands::read(self.model, self.model.sets.len(), &parameters)?,
            needs: entry.needs()?,
            place: entry.node.place(),
            ..Enumerant::default()
        };
        let kind = &mut self.model.kinds[index];
        if let Some(name) = new.names().find(|name| kind.enumerant(name).is_some()) {
            return match entry.origin {
                Origin::Kept => Ok(()),
                _ => Err(entry.error(format!("duplicate name {name}"))),
            };
        }
        let is_one_bit = new.value == 0 || new.value.is_power_of_two();
        if entry.origin == Origin::Overlay && kind.is_mask && !is_one_bit {
            return Err(entry.error(format!("{:#x} is more than one bit", new.value)));
        }
        let enumerants = &mut kind.enumerants;
        let other = match enumerants.binary_search_by_key(&new.value, |other| other.value) {
            Ok(at) => &mut enumerants[at],
            Err(at) => {
                enumerants.insert(at, new);
                return Ok(());
            }
        };
        let clash = format!("duplicate value {}: {} has it", new.value, other.name);
        if entry.origin != Origin::Grammar || !is_same_shape(&other.parameters, &new.parameters) {
            return match entry.node.lenient {
                true => Ok(()),
                false => Err(entry.error(clash)),
            };
        }
        if stem(&other.name) != stem(&new.name) || other.needs.extensions != new.needs.extensions {
            self.doubtful.push(DoubtfulAlias {
                kind: index,
                names: [other.name.clone(), new.name.clone()],
                warning: entry.error(format!(
                    "{clash}, so the two are read as one, with the needs of both"
                )),
            });
        }
        other.aliases.extend(new.names().map(str::to_owned));
        merge_needs(&mut other.needs, new.needs);
        Ok(())
    }
}

fn check(model: &Model, kind: &Kind) -> Result<()> {
    // The operand walker keeps one list of parameters at a time, and reads them without context.
    let is_flat = |parameter: &Operand| match parameter.kind {
        OperandKind::Enum(inner) => !model.kinds[inner].has_parameters(),
        OperandKind::Id(_) | OperandKind::Integer | OperandKind::Float | OperandKind::String => {
            parameter.second.is_none()
        }
        _ => false,
    };
    for enumerant in &kind.enumerants {
        let refuse = |message: &str| {
            let message = format!("{}: {}: {message}", kind.name, enumerant.name);
            Err(Error::new(&enumerant.place, message))
        };
        if let Some(message) = unknown_capability(model, &enumerant.needs) {
            return refuse(&message);
        }
        if !enumerant.parameters.iter().all(is_flat) {
            return refuse(
                "a parameter must be an id, a 32-bit number, a string or a plain enumerant",
            );
        }
    }
    Ok(())
}
