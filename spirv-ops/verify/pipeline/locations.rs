//! The locations and components of inputs and outputs.
//!
//! Follows Vulkan, "Location and Component Assignment".

use super::{
    built_ins::built_in_struct,
    decorated::Decorated,
    footprints::{COMPONENTS, Footprint, Taken, placed_slots},
    interfaces::INTERPOLATIONS,
    marks::marks,
    tables::decoration_row,
    variables::{Listed, listed},
};
use crate::{
    analysis::interface::{Slot, StageVariable, components},
    verify::prelude::*,
};
use core::cell::RefCell;
use hashbrown::{HashMap, HashSet};

const NO_LOCATION: &str = "VUID-StandaloneSpirv-Location-04916";
const STRUCT_WITHOUT_LOCATION: &str = "VUID-StandaloneSpirv-Location-04917";
const LOCATION_TWICE: &str = "VUID-StandaloneSpirv-Location-04918";
const MEMBER_WITHOUT_LOCATION: &str = "VUID-StandaloneSpirv-Location-04919";
const INPUTS_OVERLAP: &str = "VUID-StandaloneSpirv-OpEntryPoint-08721";
const OUTPUTS_OVERLAP: &str = "VUID-StandaloneSpirv-OpEntryPoint-08722";
const COMPONENT_TYPE: &str = "VUID-StandaloneSpirv-Component-10583";
const COMPONENT_RANGE: &str = "VUID-StandaloneSpirv-Component-04920";
const NARROW_OVERRUN: &str = "VUID-StandaloneSpirv-Component-04921";
const WIDE_OVERRUN: &str = "VUID-StandaloneSpirv-Component-04922";
const WIDE_ODD: &str = "VUID-StandaloneSpirv-Component-04923";
const WIDE_VECTOR: &str = "VUID-StandaloneSpirv-Component-07703";
const NESTED_INPUT: &str = "VUID-StandaloneSpirv-Execution-10584";
const NESTED_OUTPUT: &str = "VUID-StandaloneSpirv-Execution-10585";

rules!(
    /// An input or an output has a `Location`, or is a `Block` whose members each have one.
    #[rule(
        Interfaces,
        vulkan(),
        vuid_table(|| {
            vec![NO_LOCATION, STRUCT_WITHOUT_LOCATION, LOCATION_TWICE, MEMBER_WITHOUT_LOCATION]
        })
    )]
    fn location_is_given(cx: &Context, listed: Listed) -> Outcome {
        let Some(variable) = user_defined(cx, &listed.entry, listed.variable.result) else {
            return Ok(());
        };
        let whole = variable.whole;
        let id = whole.variable;
        if !whole.has_own_location && !cx.decorations().has(whole.ty.id(), DecorationKind::Block) {
            let vuid = if whole.ty.is_struct() {
                STRUCT_WITHOUT_LOCATION
            } else {
                NO_LOCATION
            };
            return Err(listed.blame(finding!("{id} needs a Location").vuid(vuid)));
        }
        if !whole.has_own_location && !cx.fact::<MetBlocks>().0.borrow_mut().insert(whole.ty.id()) {
            return Ok(());
        }
        let mut slots = placed_slots(cx, whole).into_iter();
        slots
            .try_for_each(|slot| check_slot(cx, slot))
            .map_err(|finding| listed.blame(finding))
    }

    /// No two inputs, and no two outputs, share a component of a location.
    #[rule(
        Interfaces,
        vulkan(
            INPUTS_OVERLAP,
            OUTPUTS_OVERLAP,
            "VUID-StandaloneSpirv-Output-10586",
            "VUID-StandaloneSpirv-Output-10587",
            "VUID-StandaloneSpirv-Input-10588",
        )
    )]
    fn locations_do_not_overlap(cx: &Context, entry: EntryPoint) -> Outcome {
        let mut taken: HashMap<Space, Taken> = HashMap::new();
        for (space, slot) in placed_variables(cx, &entry) {
            let footprint = Footprint::of(cx, slot);
            let class = space.class;
            let vuid = if class == StorageClass::Input {
                INPUTS_OVERLAP
            } else {
                OUTPUTS_OVERLAP
            };
            let overlap = |(location, component)| {
                let id = slot.variable;
                finding!("{id} takes component {component} of {class} location {location}, which is taken already").vuid(vuid)
            };
            if let Some((member, place)) = footprint.overlap {
                return Err(overlap(place)
                    .at_type(slot.ty, Some(member))
                    .in_entry(&entry));
            }
            let taken = taken.entry(space).or_default();
            if let Some(place) = footprint.rows.iter().find_map(|&row| taken.take(row)) {
                return Err(overlap(place));
            }
        }
        Ok(())
    }

    /// The inputs of a fragment shader that share a location are interpolated alike.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-Input-10604"),
        pedantic,
        when(may_have_components)
    )]
    fn shared_location_interpolates_alike(cx: &Context, entry: EntryPoint) -> Outcome {
        if entry.model != ExecutionModel::Fragment {
            return Ok(());
        }
        let mut by_interpolation: HashMap<_, Taken> = HashMap::new();
        let variables = placed_variables(cx, &entry);
        for (_, slot) in variables.filter(|(space, _)| space.class == StorageClass::Input) {
            let id = slot.variable;
            let has = |kind| cx.decorations().has(id, kind);
            let interpolation = (INTERPOLATIONS.map(has), has(DecorationKind::PerVertexKHR));
            let footprint = Footprint::of(cx, slot);
            let rows = || footprint.rows.iter().map(|row| row.whole_locations());
            let others = by_interpolation
                .iter()
                .filter(|(other, _)| **other != interpolation);
            let shared = others.filter_map(|(_, taken)| rows().find_map(|row| taken.find(row)));
            if let Some((location, _)) = shared.min() {
                return Err(finding!(
                    "{id} shares location {location} with an input that is interpolated differently"
                ));
            }
            let taken = by_interpolation.entry(interpolation).or_default();
            for row in rows() {
                taken.take(row);
            }
        }
        Ok(())
    }

    /// A variable with a `Component` is an input or an output.
    #[rule(Interfaces, when(may_have_components))]
    fn component_is_of_interface(cx: &Context, decorated: Decorated) -> Outcome {
        if decorated.kind == DecorationKind::Component
            && let Some(Variable { storage_class, .. }) = decorated.variable(cx)
            && (!cx.is_vulkan() || decoration_allows(storage_class))
        {
            ensure!(matches!(
                storage_class,
                StorageClass::Input | StorageClass::Output
            ));
        }
        Ok(())
    }

    /// What has a `Component` is made of scalars or vectors that fit in the rest of the location.
    #[rule(
        Interfaces,
        vulkan(
            COMPONENT_TYPE,
            COMPONENT_RANGE,
            NARROW_OVERRUN,
            WIDE_OVERRUN,
            WIDE_ODD,
            WIDE_VECTOR
        ),
        when(may_have_components)
    )]
    fn component_fits_location(cx: &Context, decorated: Decorated) -> Outcome {
        if decorated.kind == DecorationKind::Component
            && let (Some(first), Some(ty)) = (decorated.literal(), decorated.data_type(cx))
        {
            ensure!(!ty.is_runtime_array(), "{ty} has no size");
            return check_component(cx.types().under_arrays(ty.id()), first);
        }
        Ok(())
    }

    /// An array of arrays has a `Component` only if the outer one is for each vertex.
    #[rule(
        Interfaces,
        vulkan(NESTED_INPUT, NESTED_OUTPUT),
        pedantic,
        when(may_have_components)
    )]
    fn component_array_is_flat(cx: &Context, listed: Listed) -> Outcome {
        let variable = user_defined(cx, &listed.entry, listed.variable.result);
        if let Some(StageVariable { whole, .. }) = variable
            && whole.component.is_some()
            && whole.ty.element().is_some_and(|element| element.is_array())
        {
            let is_input = listed.variable.storage_class == StorageClass::Input;
            return Err(listed.blame(finding!().vuid(if is_input {
                NESTED_INPUT
            } else {
                NESTED_OUTPUT
            })));
        }
        Ok(())
    }
);

fn may_have_components(cx: &Context) -> bool {
    cx.decorations().may_use(&[DecorationKind::Component])
}

/// Whether the table lets Vulkan have `Component` in the class. If not, that is reported.
fn decoration_allows(class: StorageClass) -> bool {
    decoration_row(DecorationKind::Component)
        .storage_classes
        .allows(class)
}

/// An input or an output of a graphics stage that is no built-in.
fn user_defined<'m>(
    cx: &Context<'m>,
    entry: &EntryPoint,
    variable: Value,
) -> Option<StageVariable<'m>> {
    let variable = cx.variable(variable)?;
    let has_locations = matches!(
        entry.model,
        ExecutionModel::Vertex
            | ExecutionModel::TessellationControl
            | ExecutionModel::TessellationEvaluation
            | ExecutionModel::Geometry
            | ExecutionModel::Fragment
    );
    if !has_locations || built_in_struct(cx, &variable).is_some() {
        return None;
    }
    StageVariable::new(variable, entry.model, cx.decorations(), cx.locations())
        .filter(|variable| variable.whole.built_in.is_none())
}

fn describe(slot: &Slot) -> String {
    match slot.member {
        Some(member) => format!("member {member} of {}", slot.variable),
        None => format!("{}", slot.variable),
    }
}

fn check_slot(cx: &Context, slot: Slot) -> Outcome {
    if !slot.has_own_location {
        return Err(finding!("{} needs a Location", describe(&slot)).vuid(MEMBER_WITHOUT_LOCATION));
    }
    if slot.ty.is(Class::STRUCT | Class::ARRAYS) && marks(cx, slot.ty.id()).has_member_location {
        let finding = finding!("{} has a Location, so its members cannot", describe(&slot));
        return Err(finding.vuid(LOCATION_TWICE));
    }
    // Booleans have a rule of their own.
    let can_be_placed = cx.locations().count(slot.ty).is_some() || cx.holds(slot.ty, Holds::BOOL);
    ensure!(can_be_placed, "{} cannot have a location", slot.ty);
    Ok(())
}

fn check_component(ty: Ty, first: u32) -> Outcome {
    ensure!(
        ty.is(Class::INTS | Class::FLOATS),
        "{ty} is no scalar or vector of numbers"
    );
    let count = components(ty).unwrap_or(0);
    let is_wide = ty.has_width(64);
    let vuid = match first {
        COMPONENTS.. => COMPONENT_RANGE,
        _ if is_wide && count > COMPONENTS => WIDE_VECTOR,
        1 | 3 if is_wide => WIDE_ODD,
        _ if count <= COMPONENTS - first => return Ok(()),
        _ if is_wide => WIDE_OVERRUN,
        _ => NARROW_OVERRUN,
    };
    Err(finding!("{ty} cannot start at component {first} of a location's four").vuid(vuid))
}

/// The blocks whose members have been checked.
#[derive(Default)]
struct MetBlocks(RefCell<HashSet<Type>>);

impl Fact for MetBlocks {
    fn new(_: &Context) -> Self {
        Self::default()
    }
}

/// Locations of different spaces do not meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: StorageClass,
    is_patch: bool,
    is_second_source: bool,
    stream: u32,
}

/// The inputs and outputs of an entry point that are no built-ins.
fn placed_variables<'m>(
    cx: &Context<'m>,
    entry: &EntryPoint,
) -> impl Iterator<Item = (Space, Slot<'m>)> {
    listed(cx, entry).into_iter().filter_map(|variable| {
        let slot = user_defined(cx, entry, variable.result)?.whole;
        let class = variable.storage_class;
        let has_streams = entry.model == ExecutionModel::Geometry && class == StorageClass::Output;
        let stream = cx
            .decorations()
            .literal(variable.result, DecorationKind::Stream);
        let space = Space {
            class,
            is_patch: slot.is_patch,
            is_second_source: slot.index == Some(1),
            stream: stream.filter(|_| has_streams).unwrap_or(0),
        };
        Some((space, slot))
    })
}
