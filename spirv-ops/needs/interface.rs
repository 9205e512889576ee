//! What inputs and outputs need, and the limits on them.

use super::{finder::Finder, rows};
use crate::{
    OpRef, match_op, op,
    reflect::{EntryPoint, InterfaceVariable, Shape, Stages},
    spec::{BuiltIn, DecorationKind, ExecutionModeKind, ExecutionModel},
};
use alloc::collections::BTreeMap;
use core::iter;

const COMPONENTS: u64 = 4;

/// The limit on the inputs or the outputs of a stage, and how much of it a location takes.
fn location_limit(
    model: ExecutionModel,
    is_input: bool,
    it: &InterfaceVariable,
) -> Option<(&'static str, u64)> {
    use ExecutionModel as Stage;
    let components = match (model, is_input) {
        (Stage::Vertex, true) => return Some(("maxVertexInputAttributes", 1)),
        (Stage::Fragment, false) if it.index != 0 => {
            return Some(("maxFragmentDualSrcAttachments", 1));
        }
        (Stage::Fragment, false) => return Some(("maxFragmentOutputAttachments", 1)),
        (Stage::Vertex, false) => "maxVertexOutputComponents",
        (Stage::TessellationControl, true) => "maxTessellationControlPerVertexInputComponents",
        (Stage::TessellationControl, false) if it.is_patch => {
            "maxTessellationControlPerPatchOutputComponents"
        }
        (Stage::TessellationControl, false) => "maxTessellationControlPerVertexOutputComponents",
        (Stage::TessellationEvaluation, true) => "maxTessellationEvaluationInputComponents",
        (Stage::TessellationEvaluation, false) => "maxTessellationEvaluationOutputComponents",
        (Stage::Geometry, true) => "maxGeometryInputComponents",
        (Stage::Geometry, false) => "maxGeometryOutputComponents",
        (Stage::Fragment, true) | (Stage::MeshNV, false) => "maxFragmentInputComponents",
        (Stage::MeshEXT, false) => "maxMeshOutputComponents",
        _ => return None,
    };
    Some((components, COMPONENTS))
}

/// Each variable, and each member of a block.
pub(super) fn parts(
    variables: &[InterfaceVariable],
) -> impl Iterator<Item = &InterfaceVariable> + Clone {
    variables
        .iter()
        .flat_map(|it| iter::once(it).chain(&it.members))
}

/// A block of built-ins mentions some whether or not the shader uses them.
fn used(variables: &[InterfaceVariable], built_in: BuiltIn) -> Option<&InterfaceVariable> {
    parts(variables).find(|it| it.built_in == Some(built_in) && (it.access.read || it.access.write))
}

fn elements(part: &InterfaceVariable) -> u64 {
    let lengths = part.data.dimensions.iter().map(|it| it.length.unwrap_or(1));
    lengths.fold(1, u64::saturating_mul)
}

/// Without padding.
pub(super) fn bytes(part: &InterfaceVariable) -> u64 {
    let count = match part.data.shape {
        Shape::Vector { count, .. } => count.into(),
        Shape::Matrix { columns, rows, .. } => u64::from(columns) * u64::from(rows),
        _ => 1,
    };
    let each = match part.data.shape.scalar() {
        Some(scalar) => count.saturating_mul((scalar.width / 8).into()),
        None => part.members.iter().map(bytes).fold(0, u64::saturating_add),
    };
    each.saturating_mul(elements(part))
}

/// One past its last location. The members of a block may lie apart.
fn end(variable: &InterfaceVariable) -> u64 {
    if variable.members.is_empty() || !variable.data.dimensions.is_empty() {
        return variable
            .location
            .map_or(0, |it| u64::from(it) + u64::from(variable.location_count));
    }
    variable.members.iter().map(end).max().unwrap_or(0)
}

impl<'m> Finder<'_, 'm> {
    pub(super) fn add_interface(&mut self, entry: &EntryPoint) {
        for (variables, is_input) in [(&entry.inputs, true), (&entry.outputs, false)] {
            for variable in variables {
                if let Some((limit, each)) = location_limit(entry.model, is_input, variable) {
                    self.add_limit(
                        limit,
                        end(variable) * each,
                        "a location",
                        self.declaration(variable),
                    );
                }
            }
            self.add_built_in_arrays(variables);
        }
        if let Some(second) = entry.outputs.iter().find(|it| it.index != 0) {
            self.add_rule(rows::DUAL_SOURCE, self.declaration(second));
        }
        if entry.stage == Stages::MESH {
            self.add_mesh_outputs(entry);
        }
        self.add_captures(entry);
    }

    fn declaration(&self, variable: &InterfaceVariable) -> Option<OpRef<'m>> {
        self.facts.def(variable.variable)
    }

    fn has_mode(&self, entry: &EntryPoint, mode: ExecutionModeKind) -> bool {
        self.facts.entry_points().has_mode(entry.function, mode)
    }

    fn add_built_in_arrays(&mut self, variables: &[InterfaceVariable]) {
        let [clip, cull, mask] = [
            BuiltIn::ClipDistance,
            BuiltIn::CullDistance,
            BuiltIn::SampleMask,
        ]
        .map(|it| used(variables, it));
        for (limit, arrays) in [
            ("maxClipDistances", [clip, None]),
            ("maxCullDistances", [cull, None]),
            ("maxCombinedClipAndCullDistances", [clip, cull]),
            ("maxSampleMaskWords", [mask, None]),
        ] {
            let length = arrays
                .into_iter()
                .flatten()
                .map(elements)
                .fold(0, u64::saturating_add);
            let op = arrays[0].or(arrays[1]).and_then(|it| self.declaration(it));
            self.add_limit(limit, length, "a built-in array", op);
        }
    }

    fn add_mesh_outputs(&mut self, entry: &EntryPoint) {
        if let Some(rate) = used(&entry.outputs, BuiltIn::PrimitiveShadingRateKHR) {
            self.add_rule(rows::MESH_SHADING_RATE, self.declaration(rate));
        }
        if self.has_mode(entry, ExecutionModeKind::OutputPoints)
            && used(&entry.outputs, BuiltIn::PointSize).is_none()
        {
            self.add_rule(rows::POINTS_WITHOUT_SIZE, self.op_of(entry));
        }
    }

    /// The bytes that transform feedback captures, for each buffer and for each stream.
    fn add_captures(&mut self, entry: &EntryPoint) {
        let decorations = self.facts.decorations();
        let mut ends = BTreeMap::<(u32, u32), u64>::new();
        for output in &entry.outputs {
            let members = output.members.iter().zip((0..).map(Some));
            for (part, member) in iter::once((output, None)).chain(members) {
                let own = |kind| match member {
                    Some(member) => decorations.member_literal(output.data.element, member, kind),
                    None => decorations.literal(output.variable, kind),
                };
                let inherited =
                    |kind| own(kind).or_else(|| decorations.literal(output.variable, kind));
                if let Some((offset, buffer)) =
                    own(DecorationKind::Offset).zip(inherited(DecorationKind::XfbBuffer))
                {
                    let stream = inherited(DecorationKind::Stream).unwrap_or(0);
                    let end = ends.entry((stream, buffer)).or_default();
                    *end = bytes(part).saturating_add(offset.into()).max(*end);
                }
            }
        }
        let mut streams = BTreeMap::<u32, u64>::new();
        let (subject, op) = ("captured outputs", self.op_of(entry));
        for ((stream, _), end) in ends {
            let sum = streams.entry(stream).or_default();
            *sum = sum.saturating_add(end);
            self.add_limit("maxTransformFeedbackBufferDataSize", end, subject, op);
            self.add_limit("maxTransformFeedbackStreamDataSize", *sum, subject, op);
        }
    }

    /// An entry point that emits to several streams, of anything but points.
    pub(super) fn add_streams(&mut self) {
        let entries = self.reflection.entry_points.iter();
        let entries = entries.filter(|it| {
            it.stage == Stages::GEOMETRY && !self.has_mode(it, ExecutionModeKind::OutputPoints)
        });
        let reach = self
            .facts
            .calls()
            .reach(entries.map(|it| (it.function, it.function)));
        let mut first_streams = BTreeMap::new();
        for function in self.facts.module.functions() {
            let Some(root) = reach.root(function.id()) else {
                continue;
            };
            for op in function.ops() {
                let stream = match_op!(op {
                    it: op::EmitStreamVertex => self.constants.integer(it.stream()).unwrap_or(0),
                    _it: op::EmitVertex => 0u32,
                    _ => continue,
                });
                if *first_streams.entry(root).or_insert(stream) != stream {
                    self.add_rule(rows::SEVERAL_STREAMS, Some(op));
                }
            }
        }
    }
}
