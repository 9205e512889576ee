//! Which components of which locations an input or an output takes.

use crate::{
    analysis::interface::{Slot, components},
    verify::prelude::*,
};
use alloc::{collections::BTreeMap, rc::Rc};
use core::cell::RefCell;
use hashbrown::HashMap;

/// No device has this many locations, so those above are not compared.
const MAX_LOCATIONS: u32 = 4096;
pub(super) const COMPONENTS: u32 = 4;
const LOCATIONS_PER_ROW: u32 = u64::BITS / COMPONENTS;

/// The components of 16 locations, a bit each.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub index: u32,
    pub bits: u64,
}

impl Row {
    /// The first location and component that are also among `other`, of the same row.
    pub fn first_shared(self, other: u64) -> Option<(u32, u32)> {
        let bit = core::num::NonZeroU64::new(self.bits & other)?.trailing_zeros();
        Some((
            self.index * LOCATIONS_PER_ROW + bit / COMPONENTS,
            bit % COMPONENTS,
        ))
    }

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

pub(super) struct Footprint {
    pub rows: Vec<Row>,
    /// The first member that takes a location and a component of an earlier one.
    pub overlap: Option<(u32, (u32, u32))>,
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
        let mut taken = BTreeMap::new();
        let mut overlap = None;
        'slots: for slot in placed_slots(cx, variable) {
            for row in rows_of(cx, slot) {
                let earlier = taken.entry(row.index).or_insert(0);
                overlap = slot.member.zip(row.first_shared(*earlier));
                if overlap.is_some() {
                    break 'slots;
                }
                *earlier |= row.bits;
            }
        }
        let rows = taken.into_iter().map(|(index, bits)| Row { index, bits });
        Self {
            rows: rows.collect(),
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
