//! The values of the function being written: their names, and the regions that they leave.

use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::layout::{Layout, RegionIndex};
use super::steps::Stop;
use crate::ir::IdTable;
use crate::mlir::interned::TypeId;
use crate::mlir::print::{Name, Value};
use crate::{Id, Module};

/// A value of the text that stands for a local id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Any id at [`Stop::Last`] is the id itself.
    Id(Id, Stop),
    /// One of a region's results.
    Result(RegionIndex, u32),
}

#[derive(Clone, Copy)]
struct Local {
    /// The [`Locals::round`] in which it was declared.
    round: u32,
    home: RegionIndex,
    ty: TypeId,
    /// Given at its first mention.
    name: Option<Name>,
}

#[derive(Clone, Default)]
struct Results {
    yielded: Vec<(Key, TypeId)>,
    first_number: Option<u32>,
}

/// How many names of each sort the function has so far.
#[derive(Default)]
pub(super) struct Counts {
    pub plain: u32,
    pub arguments: u32,
    pub named: u32,
    pub booleans: [u32; 2],
}

pub(super) struct Locals {
    /// For all functions, so that none pays for a table of its own.
    table: IdTable<Option<Local>>,
    round: u32,
    pub layout: Rc<Layout>,
    /// By region.
    results: Vec<Results>,
    /// The place among its region's results of each value that leaves that.
    exported: HashMap<Key, u32>,
    /// The numbers of phis at their earlier stops.
    passing: HashMap<(Id, Stop), u32>,
    pub counts: Counts,
    /// How many regions uses have had to leave, in all.
    pub crossings: usize,
}

/// Counts on, and returns the number before.
pub(super) fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count - 1
}

impl Locals {
    pub fn new(module: &Module) -> Self {
        Self {
            table: IdTable::new(module),
            round: 0,
            layout: Rc::new(Layout::flat(1)),
            results: Vec::new(),
            exported: HashMap::new(),
            passing: HashMap::new(),
            counts: Counts::default(),
            crossings: 0,
        }
    }

    /// Forgets all values.
    pub fn start(&mut self, layout: Layout) {
        self.round += 1;
        self.results = alloc::vec![Results::default(); layout.all_regions().len()];
        self.layout = Rc::new(layout);
        self.exported = HashMap::new();
        self.passing = HashMap::new();
        self.counts = Counts::default();
        self.crossings = 0;
    }

    #[inline]
    pub fn declare(&mut self, id: Id, ty: TypeId, home: RegionIndex) {
        self.table[id] = Some(Local {
            round: self.round,
            home,
            ty,
            name: None,
        });
    }

    pub fn declare_argument(&mut self, id: Id, ty: TypeId) -> Value {
        let name = Name::Argument(next(&mut self.counts.arguments));
        self.table[id] = Some(Local {
            round: self.round,
            home: RegionIndex::ROOT,
            ty,
            name: Some(name),
        });
        Value { name, ty }
    }

    #[inline]
    fn local(&self, id: Id) -> Option<Local> {
        self.table[id].filter(|local| local.round == self.round)
    }

    #[inline]
    fn name(&mut self, key: Key) -> Name {
        let mut fresh = || next(&mut self.counts.plain);
        match key {
            Key::Id(id, Stop::Last) => match &mut self.table[id] {
                Some(local) => *local.name.get_or_insert_with(|| Name::Plain(fresh())),
                None => Name::Plain(fresh()),
            },
            Key::Id(id, stop) => Name::Plain(*self.passing.entry((id, stop)).or_insert_with(fresh)),
            Key::Result(region, index) => {
                let results = &mut self.results[region.index()];
                let first = *results.first_number.get_or_insert_with(|| {
                    self.counts.plain += results.yielded.len() as u32;
                    self.counts.plain - results.yielded.len() as u32
                });
                Name::Plain(first + index)
            }
        }
    }

    /// An id's value where it is defined, if it is local.
    #[inline]
    pub fn defined(&mut self, id: Id, stop: Stop) -> Option<Value> {
        let ty = self.local(id)?.ty;
        Some(Value {
            name: self.name(Key::Id(id, stop)),
            ty,
        })
    }

    /// What stands for a local id in `scope`. Each region that it leaves gets a result for it.
    /// `home` is its region, unless that is the one it was declared with.
    #[inline]
    pub fn reach(
        &mut self,
        id: Id,
        stop: Stop,
        home: Option<RegionIndex>,
        scope: RegionIndex,
    ) -> Option<(Key, TypeId)> {
        let local = self.local(id)?;
        let mut home = home.unwrap_or(local.home);
        let mut key = Key::Id(id, stop);
        while !self.layout.is_within(scope, home) {
            let yielded = &mut self.results[home.index()].yielded;
            let index = *self.exported.entry(key).or_insert_with(|| {
                yielded.push((key, local.ty));
                yielded.len() as u32 - 1
            });
            key = Key::Result(home, index);
            home = self.layout[home].parent;
            self.crossings += 1;
        }
        Some((key, local.ty))
    }

    #[inline]
    pub fn value(&mut self, (key, ty): (Key, TypeId)) -> Value {
        Value {
            name: self.name(key),
            ty,
        }
    }

    /// What a region's `spirv.mlir.merge` yields.
    pub fn yielded(&mut self, region: RegionIndex) -> Vec<Value> {
        let yielded = self.results[region.index()].yielded.clone();
        yielded.into_iter().map(|it| self.value(it)).collect()
    }

    pub fn results(&mut self, region: RegionIndex) -> Vec<Value> {
        let yielded = self.results[region.index()].yielded.clone();
        let each = (0..)
            .zip(yielded)
            .map(|(index, (_, ty))| (Key::Result(region, index), ty));
        each.map(|it| self.value(it)).collect()
    }
}
