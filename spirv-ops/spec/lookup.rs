//! Finding table rows by name. The index is built the first time that a name is looked up.

use super::{EnumerantInfo, KindInfo, OpInfo, SetInfo};
use crate::diagnostic::suggest;
use alloc::boxed::Box;
use hashbrown::HashMap;
use once_cell::race::OnceBox;

type Index<Scope, Row> = OnceBox<HashMap<(Scope, &'static str), &'static Row>>;

fn all_ops() -> impl Iterator<Item = &'static OpInfo> {
    OpInfo::core()
        .iter()
        .chain(SetInfo::all().iter().flat_map(SetInfo::ops))
}

pub(super) fn op(set: u16, name: &str) -> Option<&'static OpInfo> {
    static INDEX: Index<u16, OpInfo> = OnceBox::new();
    let rows = || all_ops().flat_map(|op| op.names().map(move |name| ((op.set, name), op)));
    INDEX
        .get_or_init(|| Box::new(rows().collect()))
        .get(&Key(set, name))
        .copied()
}

pub(super) fn enumerant(kind: &KindInfo, name: &str) -> Option<&'static EnumerantInfo> {
    static INDEX: Index<usize, EnumerantInfo> = OnceBox::new();
    // Every `KindInfo` is a row of one static table, so its address identifies it.
    let scope = |kind: &KindInfo| core::ptr::from_ref(kind).addr();
    let of_kind = |kind: &'static KindInfo| {
        kind.enumerants
            .iter()
            .flat_map(move |it| it.names().map(move |name| ((scope(kind), name), it)))
    };
    let index = INDEX.get_or_init(|| Box::new(KindInfo::all().iter().flat_map(of_kind).collect()));
    index.get(&Key(scope(kind), name)).copied()
}

/// Looks up a name that does not live as long as the index's.
#[derive(Hash)]
struct Key<'a, Scope>(Scope, &'a str);

impl<Scope: PartialEq> hashbrown::Equivalent<(Scope, &'static str)> for Key<'_, Scope> {
    fn equivalent(&self, other: &(Scope, &'static str)) -> bool {
        self.0 == other.0 && self.1 == other.1
    }
}

pub(super) fn set(name: &str) -> Option<&'static SetInfo> {
    let sets = || SetInfo::all().iter();
    let is_version = |rest: &str| {
        rest.strip_prefix('.')
            .is_some_and(|it| it.bytes().all(|b| b.is_ascii_digit()))
    };
    // A set that no definition names goes by its file name, in lower case and punctuated otherwise.
    let is_file_name = |set: &SetInfo| !set.import.contains(|c: char| c.is_ascii_uppercase());
    let letters = |text: &'_ str| {
        text.to_ascii_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "")
    };
    let is_like = |set: &SetInfo| {
        letters(name)
            .strip_prefix(&letters(set.import))
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
    };
    (sets().find(|set| set.import == name))
        .or_else(|| {
            sets().find(|set| {
                set.version.is_some() && name.strip_prefix(set.import).is_some_and(is_version)
            })
        })
        .or_else(|| sets().find(|set| is_file_name(set) && is_like(set)))
}

/// The name of the op, enum or enumerant nearest to a misspelt one, if any is near.
pub fn nearest_name(name: &str) -> Option<&'static str> {
    let kinds = KindInfo::all().iter();
    let enumerants = kinds
        .clone()
        .flat_map(KindInfo::enumerants)
        .flat_map(EnumerantInfo::names);
    suggest(
        name,
        all_ops()
            .flat_map(OpInfo::names)
            .chain(kinds.map(KindInfo::name))
            .chain(enumerants),
    )
}
