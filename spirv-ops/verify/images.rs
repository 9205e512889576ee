//! What depends on an image's shape: coordinates, image operands and sizes.

use super::{
    Checked, Verifier, require,
    types::{Ty, class},
};
use crate::{
    OpRef,
    spec::{Dim, EnumKind, ImageOperandsBits as Operand, OperandKind, kind},
};

/// The shape of an `OpTypeImage`.
struct Image {
    dim: Dim,
    /// How many coordinates address one layer.
    plane: u32,
    arrayed: u32,
    is_multisampled: bool,
    sampled: u32,
}

impl Verifier<'_> {
    /// The image type of an image or a sampled image.
    pub(super) fn image_type<'a>(&'a self, ty: &'a Ty) -> &'a Ty {
        let image = if ty.is(class::SAMPLED_IMAGE) {
            self.inner(ty)
        } else {
            ty
        };
        if image.is_surely(class::IMAGE) {
            image
        } else {
            &Ty::UNKNOWN
        }
    }

    fn image(&self, ty: &Ty) -> Option<Image> {
        let &[_, _, _, dim, _, arrayed, multisampled, sampled, ..] =
            self.words_of(self.image_type(ty))
        else {
            return None;
        };
        let dim = Dim::new(dim);
        let plane = match dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim2D | Dim::Rect | Dim::SubpassData => 2,
            Dim::Dim3D | Dim::Cube => 3,
            _ => return None,
        };
        Some(Image {
            dim,
            plane,
            arrayed: arrayed.min(1),
            is_multisampled: multisampled != 0,
            sampled,
        })
    }

    fn coordinate(&self, id: u32, wanted: u32) -> Checked {
        let ty = self.type_of(id);
        require!(
            ty.count.is_none_or(|count| count >= wanted),
            "coordinate %{id} must have at least {wanted} components, but has {}",
            self.show(ty)
        );
        Ok(())
    }

    /// `extra` counts the coordinate that a projection divides by.
    pub(super) fn image_sample(&self, op: OpRef, extra: u32) -> Checked {
        let Some(image) = self.image(self.type_of(op.words()[3])) else {
            return Ok(());
        };
        require!(
            !image.is_multisampled,
            "a multisampled image cannot be sampled"
        );
        if self.is_shader {
            self.expect_class("the coordinate", self.type_of(op.words()[4]), class::FLOATS)?;
        }
        self.coordinate(op.words()[4], image.plane + image.arrayed + extra)?;
        self.image_operands(op, &image, class::FLOAT)
    }

    /// A fetch, a read or a write. The layer and the face of a cube share one coordinate.
    pub(super) fn image_access(&self, op: OpRef) -> Checked {
        let at = if op.result().is_some() { 3 } else { 1 };
        let Some(image) = self.image(self.type_of(op.words()[at])) else {
            return Ok(());
        };
        self.coordinate(
            op.words()[at + 1],
            if image.dim == Dim::Cube {
                3
            } else {
                image.plane + image.arrayed
            },
        )?;
        self.image_operands(op, &image, class::INT)
    }

    fn image_operands(&self, op: OpRef, image: &Image, lod: u32) -> Checked {
        let is_mask =
            |kind| matches!(kind, OperandKind::Enum(kind) if kind.0 == kind::ImageOperands::INDEX);
        let words = op
            .slots()
            .find(|slot| is_mask(slot.kind))
            .map_or(&[0][..], |slot| &op.words()[slot.at..]);
        let has_sample = Operand::new(words[0]).contains(Operand::Sample);
        require!(
            !has_sample || image.is_multisampled,
            "only a multisampled image takes the operand Sample"
        );
        for (bit, ids) in Operand::kind_info().split(words[0], &words[1..]) {
            let bit = Operand::new(bit);
            let (classes, count) = match bit {
                Operand::Bias | Operand::MinLod => (class::FLOAT, None),
                Operand::Lod if self.is_shader => (lod, None),
                Operand::Lod => (class::INT | class::FLOAT, None),
                Operand::Grad => (class::FLOATS, Some(image.plane)),
                Operand::ConstOffset | Operand::Offset => (class::INTS, Some(image.plane)),
                Operand::ConstOffsets | Operand::Offsets => (class::ARRAY, Some(4)),
                Operand::Sample => (class::INT, None),
                _ => continue,
            };
            for &id in ids {
                let ty = self.type_of(id);
                self.expect_class(format_args!("{bit} %{id}"), ty, classes)?;
                require!(
                    ty.has_count(count),
                    "{bit} %{id} must have {} components, but has {}",
                    count.unwrap_or(1),
                    self.show(ty)
                );
                let must_be_constant = matches!(bit, Operand::ConstOffset | Operand::ConstOffsets);
                require!(
                    !must_be_constant || self.is_constant(id),
                    "{bit} %{id} must be a constant"
                );
            }
        }
        Ok(())
    }

    pub(super) fn image_query_size(&self, words: &[u32]) -> Checked {
        let Some(image) = self.image(self.type_of(words[3])) else {
            return Ok(());
        };
        let (ty, wanted) = (
            self.type_of(words[1]),
            if image.dim == Dim::Cube {
                2
            } else {
                image.plane
            } + image.arrayed,
        );
        require!(
            ty.has_count(Some(wanted)),
            "the result must have {wanted} components, but has {}",
            self.show(ty)
        );
        Ok(())
    }

    pub(super) fn image_query_lod(&self, words: &[u32]) -> Checked {
        self.image(self.type_of(words[3]))
            .map_or(Ok(()), |image| self.coordinate(words[4], image.plane))
    }

    /// The two image types may differ in what they say of depth.
    pub(super) fn sampled_image(&self, words: &[u32]) -> Checked {
        let (wanted, found) = (
            self.image_type(self.type_of(words[1])),
            self.type_of(words[3]),
        );
        let Some((outer, inner)) = self.image(wanted).zip(self.image(found)) else {
            return Ok(());
        };
        require!(
            inner.sampled != 2,
            "a storage image cannot be combined with a sampler"
        );
        let shape = |it: &Image| (it.dim, it.arrayed, it.is_multisampled);
        if shape(&outer) == shape(&inner) && wanted.inner == found.inner {
            return Ok(());
        }
        self.expect_type("the image", found, wanted, "the image type of the result")
    }

    pub(super) fn texel_pointer(&self, words: &[u32]) -> Checked {
        let (result, ty) = (self.type_of(words[1]), self.inner(self.type_of(words[3])));
        let Some(image) = self.image(ty) else {
            return Ok(());
        };
        require!(
            image.is_multisampled || self.integer(words[5]).is_none_or(|sample| sample == 0),
            "the sample must be 0 for an image that is not multisampled"
        );
        // Atomics on vectors of halves point at several components at once.
        let (texel, sampled) = (self.inner(result), self.inner(ty));
        if !texel.is(class::VECTOR) && !sampled.is(class::VOID) {
            self.expect_type(
                "the pointee of the result",
                texel,
                sampled,
                "the image's sampled type",
            )?;
        }
        self.coordinate(
            words[4],
            if image.dim == Dim::Cube {
                3
            } else {
                image.plane + image.arrayed
            },
        )
    }
}
