//! The shape of an image, and the ops that address its texels as one.

use super::{common::with_view, mask::Mask};
use crate::verify::prelude::*;
use Opcode as O;

/// What an `OpTypeImage` says.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub sampled_type: Type,
    pub dim: Dim,
    pub is_depth: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub usage: Usage,
    pub format: ImageFormat,
}

/// The `Sampled` operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    KnownAtRunTime,
    Sampling,
    Storage,
}

impl From<op::TypeImage<'_>> for Image {
    fn from(image: op::TypeImage) -> Self {
        Self {
            sampled_type: image.sampled_type(),
            dim: image.dim(),
            is_depth: image.depth() != 0,
            is_arrayed: image.arrayed() != 0,
            is_multisampled: image.ms() != 0,
            usage: match image.sampled() {
                1 => Usage::Sampling,
                2 => Usage::Storage,
                _ => Usage::KnownAtRunTime,
            },
            format: image.image_format(),
        }
    }
}

impl Image {
    /// Of an image or a sampled image.
    pub fn of(cx: &Context, value: Value) -> Option<Self> {
        cx.type_of(value).image().map(Self::from)
    }

    /// How many coordinates address one layer.
    pub fn plane(&self) -> Option<u32> {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => Some(1),
            Dim::Dim2D | Dim::Rect | Dim::SubpassData | Dim::TileImageDataEXT => Some(2),
            Dim::Dim3D | Dim::Cube => Some(3),
            _ => None,
        }
    }

    /// Whether its dimensionality is one that can have levels of detail.
    pub fn has_levels(&self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
    }
}

/// What an op does with texels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    SampleImplicit,
    SampleExplicit,
    Gather,
    Fetch,
    Read,
    Write,
    QueryLod,
    Point,
}

/// An op that takes an image and a coordinate.
#[derive(Clone, Copy)]
pub(super) struct Access<'c> {
    pub op: OpRef<'c>,
    pub action: Action,
    pub image: Image,
    pub coordinate: Value,
}

impl<'c> Access<'c> {
    fn of(cx: &'c Context, op: OpRef<'c>) -> Option<Self> {
        let (action, image, coordinate) = Self::sampling(op)
            .or_else(|| Self::addressing(op))
            .map(|(action, image, coordinate)| (action, cx.type_of(image), coordinate))
            .or_else(|| Self::pointing(cx, op))?;
        Some(Self {
            op,
            action,
            image: image.image()?.into(),
            coordinate,
        })
    }

    fn sampling(op: OpRef) -> Option<(Action, Value, Value)> {
        macro_rules! sampled {
            ($action:ident: $($name:ident)|+) => {
                with_view!(op, it: $($name)|+ => {
                    (Action::$action, it.sampled_image(), it.coordinate())
                })
            };
        }
        let implicit = sampled!(SampleImplicit: ImageSampleImplicitLod | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod | ImageSampleProjDrefImplicitLod
            | ImageSparseSampleImplicitLod | ImageSparseSampleDrefImplicitLod);
        let explicit = sampled!(SampleExplicit: ImageSampleExplicitLod | ImageSampleDrefExplicitLod
            | ImageSampleProjExplicitLod | ImageSampleProjDrefExplicitLod
            | ImageSparseSampleExplicitLod | ImageSparseSampleDrefExplicitLod);
        let gather = sampled!(Gather: ImageGather | ImageDrefGather | ImageSparseGather
            | ImageSparseDrefGather | ImageGatherQCOM);
        implicit
            .or(explicit)
            .or(gather)
            .or(sampled!(QueryLod: ImageQueryLod))
    }

    fn addressing(op: OpRef) -> Option<(Action, Value, Value)> {
        let action = match op.opcode() {
            O::ImageFetch | O::ImageSparseFetch => Action::Fetch,
            O::ImageWrite => Action::Write,
            _ => Action::Read,
        };
        with_view!(op, it: ImageFetch | ImageSparseFetch | ImageRead | ImageSparseRead
            | ImageWrite => (action, it.image(), it.coordinate()))
    }

    fn pointing(cx: &'c Context, op: OpRef) -> Option<(Action, Ty<'c>, Value)> {
        let (image, coordinate) = match_op!(op {
            it: op::ImageTexelPointer => (cx.pointee_of(it.image())?, it.coordinate()),
            it: op::UntypedImageTexelPointerEXT => (cx.ty(it.image_type()), it.coordinate()),
            _ => return None,
        });
        Some((Action::Point, image, coordinate))
    }

    /// Whether the last coordinate divides the others.
    pub fn is_projective(&self) -> bool {
        matches!(
            self.op.opcode(),
            O::ImageSampleProjImplicitLod
                | O::ImageSampleProjExplicitLod
                | O::ImageSampleProjDrefImplicitLod
                | O::ImageSampleProjDrefExplicitLod
        )
    }

    /// Whether it compares with a reference depth.
    pub fn compares_depth(&self) -> bool {
        self.op
            .info()
            .is_some_and(|info| info.operands().iter().any(|it| it.name() == "dref"))
    }

    pub fn operands(&self) -> Option<Mask<'c, kind::ImageOperands>> {
        Mask::of(self.op)
    }

    /// Whether it has one of these image operands.
    pub fn has(&self, bits: ImageOperandsBits) -> bool {
        self.operands().is_some_and(|mask| mask.has(bits))
    }

    /// The type of what it reads, without a sparse op's residency code.
    pub fn texel(&self, cx: &'c Context) -> Option<Ty<'c>> {
        let result = cx.ty(self.op.result_type()?);
        Some(result.member(1).unwrap_or(result))
    }
}

impl<'c> Subject<'c> for Access<'c> {
    const OPS: Ops = ops![
        ImageSampleImplicitLod,
        ImageSampleDrefImplicitLod,
        ImageSampleProjImplicitLod,
        ImageSampleProjDrefImplicitLod,
        ImageSparseSampleImplicitLod,
        ImageSparseSampleDrefImplicitLod,
        ImageSampleExplicitLod,
        ImageSampleDrefExplicitLod,
        ImageSampleProjExplicitLod,
        ImageSampleProjDrefExplicitLod,
        ImageSparseSampleExplicitLod,
        ImageSparseSampleDrefExplicitLod,
        ImageGather,
        ImageDrefGather,
        ImageSparseGather,
        ImageSparseDrefGather,
        ImageGatherQCOM,
        ImageQueryLod,
        ImageFetch,
        ImageSparseFetch,
        ImageRead,
        ImageSparseRead,
        ImageWrite,
        ImageTexelPointer,
        UntypedImageTexelPointerEXT
    ];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Self::of(cx, op).into_iter().for_each(visit);
    }
}

/// How a shader sees the texels of a format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numeric {
    Float,
    Signed,
    Unsigned,
}

impl Numeric {
    /// The name of an integer format ends in `i` or `ui`.
    pub fn of(format: ImageFormat) -> Option<Self> {
        Some(
            match format.name().filter(|_| format != ImageFormat::Unknown)? {
                name if name.ends_with("ui") => Self::Unsigned,
                name if name.ends_with('i') => Self::Signed,
                _ => Self::Float,
            },
        )
    }
}
