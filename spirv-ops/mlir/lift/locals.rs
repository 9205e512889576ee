//! The values of the function being written: their names, and the regions that they leave.

use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::layout::{Layout, RegionIndex};
use super::steps::Stop;
use crate::ir::IdTable;
use crate::mlir::growth::Grow;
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
    id: Id,
    home: RegionIndex,
    ty: TypeId,
    /// Given at its first mention.
    number: Option<u32>,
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
    pub named: u32,
    pub booleans: [u32; 2],
}

pub(super) struct Locals {
    /// The function's arguments, then its other values.
    list: Vec<Local>,
    arguments: usize,
    /// Places in that list. It serves all functions, so an entry may be left from an earlier one.
    places: IdTable<u32>,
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
            list: Vec::new(),
            arguments: 0,
            places: IdTable::new(module),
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
        self.list.clear();
        self.arguments = 0;
        self.results = alloc::vec![Results::default(); layout.all_regions().len()];
        self.layout = Rc::new(layout);
        self.exported = HashMap::new();
        self.passing = HashMap::new();
        self.counts = Counts::default();
        self.crossings = 0;
    }

    #[inline]
    pub fn declare(&mut self, id: Id, ty: TypeId, home: RegionIndex) {
        self.places[id] = self.list.len() as u32;
        self.list.push_sparingly(Local {
            id,
            home,
            ty,
            number: None,
        });
    }

    /// Arguments are declared before all else.
    pub fn declare_argument(&mut self, id: Id, ty: TypeId) -> Value {
        self.declare(id, ty, RegionIndex::ROOT);
        self.arguments += 1;
        self.own_value(self.arguments - 1)
    }

    #[inline]
    fn place(&self, id: Id) -> Option<usize> {
        let place = self.places[id] as usize;
        (self.list.get(place)?.id == id).then_some(place)
    }

    #[inline]
    fn own_value(&mut self, place: usize) -> Value {
        let local = &mut self.list[place];
        let name = match place < self.arguments {
            true => Name::Argument(place as u32),
            false => Name::Plain(
                *local
                    .number
                    .get_or_insert_with(|| next(&mut self.counts.plain)),
            ),
        };
        Value { name, ty: local.ty }
    }

    fn name(&mut self, key: Key) -> Name {
        if let Key::Id(id, Stop::Last) = key
            && let Some(place) = self.place(id)
        {
            return self.own_value(place).name;
        }
        let fresh = || next(&mut self.counts.plain);
        match key {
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
        let place = self.place(id)?;
        if stop == Stop::Last {
            return Some(self.own_value(place));
        }
        Some(self.value((Key::Id(id, stop), self.list[place].ty)))
    }

    /// The value that stands for an id in `scope`, if it is local.
    #[inline]
    pub fn seen_from(&mut self, scope: RegionIndex, id: Id) -> Option<Value> {
        let place = self.place(id)?;
        if self.list[place].home == scope {
            return Some(self.own_value(place));
        }
        self.reach(id, Stop::Last, None, scope)
            .map(|it| self.value(it))
    }

    /// What stands for a local id in `scope`. Each region that it leaves gets a result for it.
    /// `home` is its region, unless that is the one it was declared with.
    pub fn reach(
        &mut self,
        id: Id,
        stop: Stop,
        home: Option<RegionIndex>,
        scope: RegionIndex,
    ) -> Option<(Key, TypeId)> {
        let local = self.list[self.place(id)?];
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
