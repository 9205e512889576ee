//! Matching the inputs of each graphics stage with the outputs of the one before, component by
//! component, as Vulkan's "Interface Matching" and its rules 07754, 08743 and 08746 ask.

use super::{
    entry_points::EntryPoint,
    problem::Problem,
    vectors::{Vector, spell_out},
    vulkan::Stages,
};
use alloc::vec::Vec;
use hashbrown::HashMap;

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
        let Some(previous) = previous.replace(entry) else {
            continue;
        };
        let Some((outputs, inputs)) = Outputs::of(previous).zip(spell_out(&entry.inputs)) else {
            problems.push(Problem::TooManyLocations { stage });
            continue;
        };
        for input in inputs.chunk_by(|a, b| a.leaf.variable == b.leaf.variable) {
            problems.extend(input.iter().find_map(|&it| outputs.check(stage, it)));
        }
    }
}

/// What a stage hands on.
struct Outputs<'r> {
    stage: Stages,
    /// By whether it is for the patch, and by location and component.
    components: HashMap<(bool, (u32, u32)), Vector<'r>>,
}

impl<'r> Outputs<'r> {
    fn of(entry: &'r EntryPoint) -> Option<Self> {
        let mut vectors = spell_out(&entry.outputs)?;
        if entry.stage == Stages::GEOMETRY {
            let inputs = spell_out(&entry.inputs)?.into_iter();
            vectors.extend(inputs.filter(|it| it.leaf.is_passthrough));
        }
        let components = vectors.into_iter().flat_map(|vector| {
            (vector.components()).map(move |place| ((vector.leaf.is_patch, place), vector))
        });
        Some(Self {
            stage: entry.stage,
            components: components.collect(),
        })
    }

    /// The first thing that is wrong with a vector among the inputs of `stage`.
    fn check(&self, stage: Stages, input: Vector) -> Option<Problem> {
        let previous = self.stage;
        let variable = input.leaf.variable;
        input.components().find_map(|(location, component)| {
            let unwritten = Problem::UnwrittenInput {
                stage,
                previous,
                variable,
                location,
                component,
            };
            let place = (input.leaf.is_patch, (location, component));
            let Some(output) = self.components.get(&place) else {
                return Some(unwritten);
            };
            if input.scalar != output.scalar {
                return Some(Problem::InputMismatch {
                    stage,
                    previous,
                    variable,
                    location,
                    read: input.scalar,
                    written: output.scalar,
                });
            }
            if input.leaf.is_per_primitive != output.leaf.is_per_primitive {
                return Some(Problem::PerPrimitiveMismatch {
                    stage,
                    previous,
                    variable,
                    location,
                });
            }
            let is_written = output.leaf.access.write || output.leaf.is_passthrough;
            (input.leaf.access.read && !is_written).then_some(unwritten)
        })
    }
}
