//! Which components of which locations an input or an output takes.

use crate::{
    analysis::interface::{Slot, components},
    verify::prelude::*,
};
use alloc::rc::Rc;
use core::{cell::RefCell, num::NonZeroU64};
use hashbrown::HashMap;

/// No device has this many locations, so those above are not compared.
const MAX_LOCATIONS: u32 = 4096;
pub(super) const COMPONENTS: u32 = 4;
const LOCATIONS_PER_ROW: u32 = u64::BITS / COMPONENTS;

/// A location and a component of it.
pub(super) type Place = (u32, u32);

/// The components of 16 locations, a bit each.
#[derive(Clone, Copy)]
pub(super) struct Row {
    index: u32,
    bits: u64,
}

impl Row {
    /// With every component of each location that it touches.
    pub fn whole_locations(self) -> Self {
        const FIRST_COMPONENTS: u64 = u64::MAX / 0xf;
        let touched = (0..COMPONENTS).fold(0, |any, component| any | self.bits >> component);
        Self {
            bits: (touched & FIRST_COMPONENTS) * 0xf,
            ..self
        }
    }
}

/// The components that are taken so far, by rows.
#[derive(Default)]
pub(super) struct Taken(Vec<u64>);

impl Taken {
    /// The first place of the row that is taken.
    pub fn find(&self, row: Row) -> Option<Place> {
        let bit = NonZeroU64::new(self.0.get(row.index as usize)? & row.bits)?.trailing_zeros();
        Some((
            row.index * LOCATIONS_PER_ROW + bit / COMPONENTS,
            bit % COMPONENTS,
        ))
    }

    /// Takes the places of the row, and gives the first that was taken already.
    pub fn take(&mut self, row: Row) -> Option<Place> {
        let shared = self.find(row);
        let index = row.index as usize;
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] |= row.bits;
        shared
    }
}

pub(super) struct Footprint {
    pub rows: Vec<Row>,
    /// The first member that takes a location and a component of an earlier one.
    pub overlap: Option<(u32, Place)>,
}

/// The type, the location and the component, which are all that a footprint depends on.
type Key = (Type, Option<u32>, Option<u32>);

/// Many entry points may list one wide block, and many variables may have one type.
#[derive(Default)]
struct Footprints(RefCell<HashMap<Key, Rc<Footprint>>>);

impl Fact for Footprints {
    fn new(_: &Context) -> Self {
        Self::default()
    }
}

impl Footprint {
    pub fn of<'m>(cx: &Context<'m>, variable: Slot<'m>) -> Rc<Self> {
        let known = cx.fact::<Footprints>();
        let mut known = known.0.borrow_mut();
        let key = (variable.ty.id(), variable.location, variable.component);
        known
            .entry(key)
            .or_insert_with(|| Rc::new(Self::new(cx, variable)))
            .clone()
    }

    fn new<'m>(cx: &Context<'m>, variable: Slot<'m>) -> Self {
        let mut taken = Taken::default();
        let overlap = placed_slots(cx, variable).into_iter().find_map(|slot| {
            slot.member
                .zip(rows_of(cx, slot).find_map(|row| taken.take(row)))
        });
        let rows = (0..).zip(taken.0).map(|(index, bits)| Row { index, bits });
        Self {
            rows: rows.filter(|row| row.bits != 0).collect(),
            overlap,
        }
    }
}

/// The variable if it has a location, and otherwise its members.
pub(super) fn placed_slots<'m>(cx: &Context<'m>, variable: Slot<'m>) -> Vec<Slot<'m>> {
    if variable.has_own_location {
        return vec![variable];
    }
    variable.members(cx.decorations(), cx.locations()).collect()
}

/// One for each location of the slot.
fn rows_of(cx: &Context, slot: Slot) -> impl Iterator<Item = Row> + use<> {
    let start = slot.location.unwrap_or(0);
    let count = cx
        .locations()
        .count(slot.ty)
        .filter(|_| slot.has_own_location);
    let end = start.saturating_add(count.unwrap_or(0)).min(MAX_LOCATIONS);
    let first = slot.component.unwrap_or(0).min(COMPONENTS);
    // A matrix or a struct takes whole locations.
    let width = components(cx.types().under_arrays(slot.ty.id())).unwrap_or(COMPONENTS);
    (start..end).map(move |location| {
        // Three 64-bit numbers leave half of every second location free.
        let is_half = width == 6 && (location - start) % 2 == 1;
        let count = if is_half { 2 } else { width.min(COMPONENTS) };
        let mask = ((1 << count) - 1) << first & 0xf;
        Row {
            index: location / LOCATIONS_PER_ROW,
            bits: mask << (location % LOCATIONS_PER_ROW * COMPONENTS),
        }
    })
}
