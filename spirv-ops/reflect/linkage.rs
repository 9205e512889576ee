//! Matching the inputs of each graphics stage with the outputs of the one before.

use super::{
    data::Scalar, entry_points::EntryPoint, interface::InterfaceVariable, problem::Problem,
    vulkan::Stages,
};
use alloc::vec::Vec;
use core::ops::Range;

const COMPONENTS: u32 = 4;

/// In the order in which they run.
const GRAPHICS_STAGES: [Stages; 7] = [
    Stages::VERTEX,
    Stages::TESSELLATION_CONTROL,
    Stages::TESSELLATION_EVALUATION,
    Stages::GEOMETRY,
    Stages::TASK,
    Stages::MESH,
    Stages::FRAGMENT,
];

pub(super) fn check(entries: &[&EntryPoint], problems: &mut Vec<Problem>) {
    let mut previous = None;
    for stage in GRAPHICS_STAGES {
        let mut own = entries.iter().filter(|entry| entry.stage == stage);
        let Some(&entry) = own.next() else { continue };
        if own.next().is_some() {
            problems.push(Problem::RepeatedStage { stage });
        }
        if let Some(previous) = previous.replace(entry) {
            let written = Written::by(previous);
            let inputs = entry.inputs.iter().flat_map(InterfaceVariable::leaves);
            problems.extend(inputs.filter_map(|input| written.check(stage, input)));
        }
    }
}

/// One component of a run of locations.
struct Run {
    component: u32,
    is_patch: bool,
    locations: Range<u32>,
    /// An array of structs has no one type.
    scalar: Option<Scalar>,
}

impl Run {
    /// What is in an array of structs, or spills over a location, counts as filling its locations.
    fn all_of(leaf: &InterfaceVariable) -> impl Iterator<Item = Self> {
        let first = leaf.location.unwrap_or(0);
        let vector = leaf.vector().filter(|_| leaf.location_count != 0);
        let count = match vector {
            Some((scalar, count)) => count.saturating_mul(scalar.width.div_ceil(32)),
            None if leaf.location_count == 0 || leaf.built_in.is_some() => 0,
            None => COMPONENTS,
        };
        let end = leaf.component.saturating_add(count).min(COMPONENTS);
        (leaf.component..end).map(move |component| Self {
            component,
            is_patch: leaf.is_patch,
            locations: first..first.saturating_add(leaf.location_count),
            scalar: vector.map(|(scalar, _)| scalar),
        })
    }

    fn lane(&self) -> (bool, u32) {
        (self.is_patch, self.component)
    }
}

/// What a stage writes.
struct Written {
    stage: Stages,
    /// By lane and location.
    runs: Vec<Run>,
}

impl Written {
    fn by(entry: &EntryPoint) -> Self {
        let outputs = entry.outputs.iter().filter(|output| output.access.write);
        let leaves = outputs.flat_map(InterfaceVariable::leaves);
        let mut runs: Vec<_> = leaves.flat_map(Run::all_of).collect();
        runs.sort_by_key(|run| (run.lane(), run.locations.start));
        runs.dedup_by(|next, run| {
            let continues = (next.lane(), next.scalar) == (run.lane(), run.scalar)
                && next.locations.start <= run.locations.end;
            if continues {
                run.locations.end = run.locations.end.max(next.locations.end);
            }
            continues
        });
        Self {
            stage: entry.stage,
            runs,
        }
    }

    fn at(&self, lane: (bool, u32), location: u32) -> Option<&Run> {
        let starts_by = |run: &Run| (run.lane(), run.locations.start) <= (lane, location);
        let run = self.runs[..self.runs.partition_point(starts_by)].last()?;
        (run.lane() == lane && run.locations.contains(&location)).then_some(run)
    }

    /// The first thing that is wrong with an input.
    fn check(&self, stage: Stages, input: &InterfaceVariable) -> Option<Problem> {
        for wanted in Run::all_of(input) {
            let mut location = wanted.locations.start;
            while location < wanted.locations.end {
                let Some(run) = self.at(wanted.lane(), location) else {
                    return Some(Problem::UnwrittenInput {
                        stage,
                        previous: self.stage,
                        variable: input.variable,
                        location,
                        component: wanted.component,
                    });
                };
                if let Some((read, written)) = wanted.scalar.zip(run.scalar)
                    && read != written
                {
                    return Some(Problem::InputMismatch {
                        stage,
                        previous: self.stage,
                        variable: input.variable,
                        location,
                        read,
                        written,
                    });
                }
                location = run.locations.end;
            }
            // An array of structs need not fill its locations, so its first component will do.
            if wanted.scalar.is_none() {
                break;
            }
        }
        None
    }
}
