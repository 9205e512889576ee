//! The outputs that transform feedback captures.
//!
//! Follows Vulkan, "Standalone SPIR-V Validation".

use super::variables::listed_in;
use crate::verify::prelude::*;
use hashbrown::HashMap;

const WIDE_OFFSET: &str = "VUID-StandaloneSpirv-Offset-04687";
const FIRST_OFFSET: &str = "VUID-StandaloneSpirv-Offset-04690";
const NARROW_OFFSET: &str = "VUID-StandaloneSpirv-Offset-04691";
const WIDTH: &str = "VUID-StandaloneSpirv-Offset-04692";
const ONE_STRIDE: &str = "VUID-StandaloneSpirv-XfbBuffer-04693";
const ONE_STREAM: &str = "VUID-StandaloneSpirv-Stream-04694";
const ONE_BUFFER: &str = "VUID-StandaloneSpirv-XfbBuffer-04697";

/// No device captures this many members of a block, so later ones are not checked.
const MAX_MEMBERS: usize = 128;

/// An output with an `Offset`, or a member of one.
#[derive(Clone, Copy)]
struct Capture<'m> {
    variable: Variable<'m>,
    ty: Ty<'m>,
    offset: u32,
    /// That of the first captured member of its block.
    first_offset: u32,
    buffer: Option<u32>,
    stride: Option<u32>,
    stream: Option<u32>,
}

impl<'c> Subject<'c> for Capture<'c> {
    const OPS: Ops = EntryPoint::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        for capture in EntryPoint::of(op)
            .iter()
            .flat_map(|entry| captures(cx, entry))
        {
            visit(capture);
        }
    }
}

rules!(
    /// A captured output holds numbers of 32 or 64 bits, at an offset that is aligned for them.
    #[rule(
        Interfaces,
        vulkan(WIDE_OFFSET, FIRST_OFFSET, NARROW_OFFSET, WIDTH),
        pedantic,
        when(has_feedback)
    )]
    fn feedback_offset_is_aligned(cx: &Context, capture: Capture) -> Outcome {
        let Capture {
            ty,
            offset,
            first_offset,
            ..
        } = capture;
        let is_wide = cx.holds(ty, Holds::INT64 | Holds::DOUBLE);
        let finding = if cx.holds(ty, Holds::INT8 | Holds::INT16 | Holds::HALF) {
            finding!("{ty} has numbers of fewer than 32 bits").vuid(WIDTH)
        } else if is_wide && offset % 8 != 0 {
            finding!("offset {offset} is no multiple of 8").vuid(WIDE_OFFSET)
        } else if is_wide && first_offset % 8 != 0 {
            finding!("a block with 64-bit numbers cannot start at {first_offset}")
                .vuid(FIRST_OFFSET)
        } else if offset % 4 != 0 {
            finding!("offset {offset} is no multiple of 4").vuid(NARROW_OFFSET)
        } else {
            return Ok(());
        };
        Err(finding.at(capture.variable.op))
    }

    /// An output with an `Offset` has an `XfbBuffer` and an `XfbStride`.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-Offset-04716"),
        pedantic,
        when(has_feedback)
    )]
    fn feedback_has_buffer(_: &Context, capture: Capture) -> Outcome {
        match (capture.buffer, capture.stride) {
            (Some(_), Some(_)) => Ok(()),
            _ => Err(finding!().at(capture.variable.op)),
        }
    }

    /// A feedback buffer has one stride and one stream, and a block goes to one buffer.
    #[rule(
        Interfaces,
        vulkan(ONE_STRIDE, ONE_STREAM, ONE_BUFFER),
        pedantic,
        when(has_feedback)
    )]
    fn feedback_buffer_is_consistent(cx: &Context, entry: EntryPoint) -> Outcome {
        let mut first_in_buffer = HashMap::new();
        let mut buffer_of_variable = HashMap::new();
        for capture in captures(cx, &entry) {
            let Some(buffer) = capture.buffer else {
                continue;
            };
            let id = capture.variable.result;
            if *buffer_of_variable.entry(id).or_insert(buffer) != buffer {
                return Err(finding!("the members of {id} go to several buffers").vuid(ONE_BUFFER));
            }
            let first = first_in_buffer.entry(buffer).or_insert(capture);
            let strides = first.stride.zip(capture.stride);
            ensure!(
                strides.is_none_or(|(first, own)| first == own),
                "{id} gives buffer {buffer} a second stride"
            );
            if first.stream.unwrap_or(0) != capture.stream.unwrap_or(0) {
                return Err(finding!("{id} gives buffer {buffer} a second stream").vuid(ONE_STREAM));
            }
        }
        Ok(())
    }

    /// The outputs in one feedback buffer do not overlap.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-XfbBuffer-04696"),
        pedantic,
        when(has_feedback)
    )]
    fn feedback_does_not_overlap(cx: &Context, entry: EntryPoint) -> Outcome {
        let mut captures = captures(cx, &entry);
        captures.retain(|capture| capture.buffer.is_some());
        captures.sort_by_key(|capture| (capture.buffer, capture.offset));
        for (first, second) in captures.iter().zip(captures.iter().skip(1)) {
            let end = u64::from(first.offset) + least_bytes(cx, first.ty).unwrap_or(1);
            ensure!(
                first.buffer != second.buffer || end <= second.offset.into(),
                "{} and {} are both captured at offset {}",
                first.variable.result,
                second.variable.result,
                second.offset
            );
        }
        Ok(())
    }
);

fn has_feedback(cx: &Context) -> bool {
    cx.has(Capability::TransformFeedback)
}

fn captures<'m>(cx: &Context<'m>, entry: &EntryPoint) -> Vec<Capture<'m>> {
    let mut captures = Vec::new();
    for variable in listed_in(cx, entry, StorageClass::Output) {
        let Some(ty) = variable.data_type.map(|ty| cx.ty(ty)) else {
            continue;
        };
        let members = ty.members().take(MAX_MEMBERS).zip((0..).map(Some));
        let mut first_offset = None;
        for (part, member) in core::iter::once((ty, None)).chain(members) {
            let of_variable = |kind| cx.decorations().literal(variable.result, kind);
            let own = |kind| match member {
                Some(member) => cx.decorations().member_literal(ty.id(), member, kind),
                None => of_variable(kind),
            };
            let inherited = |kind| own(kind).or_else(|| of_variable(kind));
            let Some(offset) = own(DecorationKind::Offset) else {
                continue;
            };
            captures.push(Capture {
                variable,
                ty: part,
                offset,
                first_offset: *first_offset.get_or_insert(offset),
                buffer: inherited(DecorationKind::XfbBuffer),
                stride: inherited(DecorationKind::XfbStride),
                stream: inherited(DecorationKind::Stream),
            });
            if member.is_none() {
                break;
            }
        }
    }
    captures
}

/// The size of numbers, vectors, matrices and arrays of them, which are captured without padding.
fn least_bytes(cx: &Context, ty: Ty) -> Option<u64> {
    let element = cx.types().under_arrays(ty.id());
    let vector = element.column().unwrap_or(element);
    let vectors = cx
        .locations()
        .count(ty)?
        .checked_div(cx.locations().count(vector)?)?;
    let vector_bytes = vector.count()?.checked_mul(vector.width()? / 8)?;
    Some(u64::from(vectors) * u64::from(vector_bytes))
}
