//! The tables generated from `grammar/ops/assembly.toml`.

use crate::spec::{Import, KindId, Opcode, SetInfo};

/// A part of a friendly name. Numbers are places among the instruction's words.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Text(&'static str),
    /// The friendly name of an id.
    Name(usize),
    Integer(usize),
    String(usize),
    Enumerant(usize, KindId),
    /// A literal of the result type.
    Number(usize),
    /// The number type that the instruction declares.
    Scalar,
}

include!(concat!(env!("OUT_DIR"), "/assembly.rs"));

fn set_by_prefix(name: &str) -> Option<&'static SetInfo> {
    SET_PREFIXES
        .iter()
        .find(|(prefix, _)| name.starts_with(prefix))
        .and_then(|&(_, set)| SetInfo::numbered(set))
}

/// An import, with the set whose names the assembler takes.
pub(super) fn import_for_reading(name: &str) -> Import {
    let import = Import::named(name);
    Import {
        set: set_by_prefix(name).or(import.set),
        ..import
    }
}

/// An import, with a set only if `spirv-as` would take its names too.
pub(super) fn import_for_writing(name: &str) -> Import {
    let import = Import::named(name);
    let has_names = |set: &&SetInfo| {
        !NUMBERED_SETS.contains(&set.number) && SET_PREFIXES.iter().all(|it| it.1 != set.number)
    };
    Import {
        set: set_by_prefix(name).or(import.set.filter(has_names)),
        ..import
    }
}
