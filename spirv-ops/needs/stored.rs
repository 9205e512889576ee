//! How needs are written. The names are those of the command's JSON: add, and never change.

use super::{Demand, Enable, Needs};
use crate::ir::Location;
use alloc::format;
use serde::{Serialize, Serializer, ser::SerializeMap};

impl Serialize for Needs {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter())
    }
}

impl Serialize for Enable {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let version;
        let (kind, structure, name) = match *self {
            Self::Version(major, minor) => {
                version = format!("{major}.{minor}");
                ("version", None, version.as_str())
            }
            Self::Extension(name) => ("extension", None, name),
            Self::Feature(feature) => ("feature", Some(feature.structure().name), feature.name()),
            Self::Property(name, _) => match name.split_once("::") {
                Some((structure, name)) => ("property", Some(structure), name),
                None => ("property", None, name),
            },
        };
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("kind", kind)?;
        fields.serialize_entry("name", name)?;
        fields.serialize_entry("struct", &structure)?;
        if let Self::Property(_, demand) = self {
            match demand {
                Demand::IsTrue => fields.serialize_entry("is", &true),
                Demand::Has(bit) => fields.serialize_entry("has", bit),
                Demand::OneOf(names) => fields.serialize_entry("one_of", names),
                Demand::AtLeast(number) => fields.serialize_entry("at_least", number),
                Demand::AtMost(number) => fields.serialize_entry("at_most", number),
                Demand::Exceeds(base, number) => {
                    fields.serialize_entry("at_least", number)?;
                    fields.serialize_entry("plus", base)
                }
            }?;
        }
        fields.end()
    }
}

pub(super) fn location<S: Serializer>(
    location: &Option<Location>,
    out: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Stored<'l> {
        file: &'l str,
        line: u32,
        column: u32,
    }
    let stored = location.as_ref().map(|it| Stored {
        file: &it.file,
        line: it.line,
        column: it.column,
    });
    stored.serialize(out)
}
