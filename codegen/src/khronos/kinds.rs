//! Reads the enums and masks of one set.

use super::{
    needs,
    operands::{self, is_same_shape, stem},
    schema,
    site::{Origin, Site},
};
use crate::{
    definitions::Node,
    error::{Error, Result},
    model::{Enumerant, Kind, Model, Operand, OperandKind},
    spelling::{not_among, suggestion},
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

    /// `kept` are single enumerants, each with the name of its kind.
    pub fn read(
        mut self,
        kinds: &[(&Site, &schema::Kind)],
        kept: &[(&Site, &Node, &schema::Enumerant)],
    ) -> Result<()> {
        // Parameters name other kinds, so all kinds are declared before any is filled in.
        let mut declared = Vec::new();
        for &(site, entry) in kinds {
            let site = site.child(&entry.kind.0);
            declared.extend(
                self.declare(&site, entry)?
                    .map(|index| (index, site, entry)),
            );
        }
        let overlays = declared.partition_point(|(_, site, _)| site.origin != Origin::Overlay);
        let known_kinds = declared[..overlays].iter().map(|(index, ..)| index + 1);
        let known_kinds = known_kinds.max().unwrap_or(0);
        for &(index, ref site, entry) in &declared[..overlays] {
            self.fill(index, site, entry)?;
        }
        for &(site, kind, entry) in kept {
            let name = kind.str()?;
            match self.find(name) {
                Some(index) => self.add(index, site, entry)?,
                None => {
                    let own = self.model.kinds[self.first..].iter().map(|kind| &kind.name);
                    kind.misspelt("operand kind", name, own)?;
                }
            }
        }
        for &(index, ref site, entry) in &declared[overlays..] {
            let was_plain = index < known_kinds && !self.model.kinds[index].has_parameters();
            self.fill(index, site, entry)?;
            if was_plain && self.model.kinds[index].has_parameters() {
                let message = "an overlay cannot give parameters to a kind that has none: \
                    its Rust type would change";
                return Err(site.error(message));
            }
        }
        let own = &self.model.kinds[self.first..];
        own.iter().try_for_each(|kind| check(self.model, kind))
    }

    fn find(&self, name: &str) -> Option<usize> {
        (self.first..self.model.kinds.len()).find(|&at| self.model.kinds[at].name == name)
    }

    /// The kind that the entry's enumerants go to. Ids, literals and pairs are built in.
    fn declare(&mut self, site: &Site, entry: &schema::Kind) -> Result<Option<usize>> {
        site.check_keys(&entry.unread, &[schema::Kind::KEYS])?;
        let is_mask = match entry.category.as_deref() {
            Some(MASK) => Some(true),
            Some(ENUM) => Some(false),
            _ if site.origin == Origin::Grammar => return Ok(None),
            Some("Id" | "Literal" | "Composite") if entry.enumerants.is_empty() => return Ok(None),
            Some(other) => return Err(site.error(not_among("category", other, &[MASK, ENUM]))),
            None => None,
        };
        let name = entry.kind.0.clone();
        let Some(index) = self.find(&name) else {
            let Some(is_mask) = is_mask else {
                let known = self.model.kinds[self.first..].iter();
                let advice = suggestion(&name, &mut known.map(|kind| kind.name.as_str()));
                return Err(site.error(format!("a new kind needs a `category`{advice}")));
            };
            self.model.kinds.push(Kind {
                name,
                set: self.model.sets.len(),
                is_mask,
                ..Kind::default()
            });
            return Ok(Some(self.model.kinds.len() - 1));
        };
        let is_alike = is_mask.is_none_or(|is_mask| is_mask == self.model.kinds[index].is_mask);
        match site.origin {
            Origin::Grammar => Err(site.error("the kind is declared twice")),
            Origin::Kept => Ok(None),
            Origin::Overlay if is_alike => Ok(Some(index)),
            Origin::Overlay => Err(site.error("the grammar gives the kind another category")),
        }
    }

    fn fill(&mut self, index: usize, site: &Site, kind: &schema::Kind) -> Result<()> {
        let mut entries = kind.enumerants.iter();
        entries.try_for_each(|entry| self.add(index, site, entry))
    }

    fn add(&mut self, index: usize, site: &Site, entry: &schema::Enumerant) -> Result<()> {
        let site = site.child(&entry.enumerant.0);
        site.check_keys(
            &entry.unread,
            &[schema::Enumerant::KEYS, schema::Needs::KEYS],
        )?;
        let new = Enumerant {
            name: entry.enumerant.0.clone(),
            aliases: entry.aliases.iter().map(|it| it.0.clone()).collect(),
            value: entry.value,
            parameters: operands::read(self.model, &site, &entry.parameters)?,
            needs: needs::read(self.model, &site, &entry.needs)?,
            place: site.place.clone(),
            ..Enumerant::default()
        };
        let kind = &mut self.model.kinds[index];
        if let Some(name) = new.names().find(|name| kind.enumerant(name).is_some()) {
            return match site.origin {
                Origin::Kept => Ok(()),
                _ => Err(site.error(format!("duplicate name {name}"))),
            };
        }
        let is_one_bit = new.value == 0 || new.value.is_power_of_two();
        if site.origin == Origin::Overlay && kind.is_mask && !is_one_bit {
            return Err(site.error(format!("{:#x} is more than one bit", new.value)));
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
        if site.origin != Origin::Grammar || !is_same_shape(&other.parameters, &new.parameters) {
            return match site.lenient {
                true => Ok(()),
                false => Err(site.error(clash)),
            };
        }
        if stem(&other.name) != stem(&new.name) || other.needs.extensions != new.needs.extensions {
            self.doubtful.push(DoubtfulAlias {
                kind: index,
                names: [other.name.clone(), new.name.clone()],
                warning: site.error(format!(
                    "{clash}, so the two are read as one, with the needs of both"
                )),
            });
        }
        other.aliases.extend(new.names().map(str::to_owned));
        needs::merge(&mut other.needs, new.needs);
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
        if let Some(message) = needs::unknown_capability(model, &enumerant.needs) {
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
