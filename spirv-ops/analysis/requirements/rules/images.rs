//! What images and arrays of descriptors need.

use crate::{
    OpRef,
    analysis::{
        Analyses, Chain, Class, Ty, Variable,
        requirements::{
            context::{Context, Rule},
            need::{Capabilities, Requirement, needs},
        },
    },
    match_op, op,
    spec::{
        AccessQualifier, Capability as C, DecorationKind, Dim, ImageFormat, Opcode, StorageClass,
        Trait,
    },
};

/// The value of an image type's `Sampled` operand.
const WITH_SAMPLER: u32 = 1;
const FOR_STORAGE: u32 = 2;

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::TypeImage => image_type,
        Opcode::ImageRead | Opcode::ImageSparseRead | Opcode::ImageWrite => access,
        _ if !cx.is_deducing() => return None,
        Opcode::Variable | Opcode::UntypedVariableKHR => descriptors,
        _ if opcode.is(Trait::Chain) => indexing,
        _ => return None,
    })
}

/// Attachments are read without a sampler too, but are no storage images.
fn is_attachment(image: op::TypeImage) -> bool {
    matches!(image.dim(), Dim::SubpassData | Dim::TileImageDataEXT)
}

/// What reading or writing a storage image of this shape needs.
fn storage_shape(image: op::TypeImage) -> impl Iterator<Item = Requirement> {
    let is_arrayed = image.arrayed() == 1;
    let of_dim = match image.dim() {
        Dim::Dim1D => Some(needs("a 1D storage image").any_of(&[C::Image1D])),
        Dim::Rect => Some(needs("a rectangle storage image").any_of(&[C::ImageRect])),
        Dim::Buffer => Some(needs("a storage texel buffer").any_of(&[C::ImageBuffer])),
        Dim::Cube if is_arrayed => {
            Some(needs("an arrayed cube storage image").any_of(&[C::ImageCubeArray]))
        }
        _ => None,
    };
    let of_samples = (is_arrayed && image.ms() == 1)
        .then_some(needs("an arrayed multisampled storage image").any_of(&[C::ImageMSArray]));
    let is_storage = image.sampled() == FOR_STORAGE;
    of_dim
        .into_iter()
        .chain(of_samples)
        .filter(move |_| is_storage)
}

fn image_type<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(image) = op.cast::<op::TypeImage>() else {
        return;
    };
    let texel = cx.facts.types().get(image.sampled_type());
    if texel.is_int_of(64) {
        // Only the 64-bit formats are refused without it, as the grammar says.
        let wide = needs("an image of 64-bit integers").any_of(&[C::Int64ImageEXT]);
        cx.add(op, wide.deduced_only());
    }
    if image.ms() == 1 && image.sampled() == FOR_STORAGE && !is_attachment(image) {
        cx.add(
            op,
            needs("a multisampled storage image").any_of(&[C::StorageImageMultisample]),
        );
    }
    if !cx.is_deducing() {
        return;
    }
    storage_shape(image).for_each(|requirement| cx.add(op, requirement));
    if image.dim() == Dim::Cube && image.arrayed() == 1 {
        cx.add(
            op,
            needs("an arrayed cube image").any_of(&[C::SampledCubeArray]),
        );
    }
    if cx.is_kernel() {
        cx.add(op, needs("an image in a kernel").any_of(&[C::ImageBasic]));
        if image.access_qualifier() == Some(AccessQualifier::ReadWrite) {
            cx.add(
                op,
                needs("a read-write image in a kernel").any_of(&[C::ImageReadWrite]),
            );
        }
    } else if texel.is_float_of(16) && texel.encoding().is_none() {
        cx.add(
            op,
            needs("an image of 16-bit floats").any_of(&[C::Float16ImageAMD]),
        );
    }
}

fn access<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let (image, operands) = match_op!(op {
        it: op::ImageRead => (it.image(), it.image_operands()),
        it: op::ImageSparseRead => (it.image(), it.image_operands()),
        it: op::ImageWrite => (it.image(), it.image_operands()),
        _ => return,
    });
    let Some(image) = cx.type_of(image).image() else {
        return;
    };
    storage_shape(image).for_each(|requirement| cx.add(op, requirement));
    if operands.is_some_and(|it| it.lod().is_some()) {
        let of_storage = needs("a level of detail of a storage image");
        cx.add(op, of_storage.any_of(&[C::ImageReadWriteLodAMD]));
        if cx.is_kernel() {
            let in_kernel = needs("a level of detail in a kernel");
            cx.add(op, in_kernel.any_of(&[C::ImageMipmap]).deduced_only());
        }
    }
    if image.image_format() == ImageFormat::Unknown && !is_attachment(image) && !cx.is_kernel() {
        let requirement = if op.opcode() == Opcode::ImageWrite {
            needs("writing an image of unknown format").any_of(&[C::StorageImageWriteWithoutFormat])
        } else {
            needs("reading an image of unknown format").any_of(&[C::StorageImageReadWithoutFormat])
        };
        cx.add(op, requirement.enforced_if(cx.verifies_vulkan()));
    }
}

fn descriptors<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    use StorageClass as S;
    if let Some(variable) = Variable::of(op)
        && matches!(
            variable.storage_class,
            S::UniformConstant | S::Uniform | S::StorageBuffer
        )
        && variable
            .data_type
            .is_some_and(|ty| cx.facts.types().get(ty).is_runtime_array())
    {
        cx.add(
            op,
            needs("a runtime array of descriptors").any_of(&[C::RuntimeDescriptorArray]),
        );
    }
}

fn indexing<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let is_computed = |index| !cx.facts.is_constant(index);
    let chain = Chain::of(op).filter(|it| it.indexes.clone().next().is_some_and(is_computed));
    let Some(dynamic) = chain.and_then(|chain| dynamic_indexing(&cx.facts, &chain)) else {
        return;
    };
    let requirement = if op.result().is_some_and(|id| cx.facts.is_non_uniform(id)) {
        needs("indexing these descriptors non-uniformly").any_of(&dynamic[1..])
    } else {
        needs("indexing these descriptors dynamically").any_of(dynamic)
    };
    cx.add(op, requirement);
}

/// For a chain into an array of descriptors, the capabilities to index that dynamically and
/// non-uniformly.
pub(crate) fn dynamic_indexing(facts: &Analyses, chain: &Chain) -> Option<Capabilities> {
    const STORAGE_BUFFERS: Capabilities = &[
        C::StorageBufferArrayDynamicIndexing,
        C::StorageBufferArrayNonUniformIndexing,
    ];
    const SAMPLED_IMAGES: Capabilities = &[
        C::SampledImageArrayDynamicIndexing,
        C::SampledImageArrayNonUniformIndexing,
    ];

    let pointer = facts.type_of(chain.base);
    let array = facts.pointee_of(chain.base).filter(Ty::is_any_array)?;
    let descriptor = facts.types().under_arrays(array.id());
    let has = |kind| facts.decorations().has(descriptor.id(), kind);
    let Some(image) = descriptor.image() else {
        return match pointer.storage_class()? {
            _ if descriptor.is(Class::SAMPLER) => Some(SAMPLED_IMAGES),
            StorageClass::StorageBuffer if has(DecorationKind::Block) => Some(STORAGE_BUFFERS),
            StorageClass::Uniform if has(DecorationKind::BufferBlock) => Some(STORAGE_BUFFERS),
            StorageClass::Uniform if has(DecorationKind::Block) => Some(&[
                C::UniformBufferArrayDynamicIndexing,
                C::UniformBufferArrayNonUniformIndexing,
            ]),
            _ => None,
        };
    };
    Some(match (image.dim(), image.sampled()) {
        (Dim::SubpassData, _) => &[
            C::InputAttachmentArrayDynamicIndexing,
            C::InputAttachmentArrayNonUniformIndexing,
        ],
        (Dim::TileImageDataEXT, _) => return None,
        (Dim::Buffer, WITH_SAMPLER) => &[
            C::UniformTexelBufferArrayDynamicIndexing,
            C::UniformTexelBufferArrayNonUniformIndexing,
        ],
        (Dim::Buffer, FOR_STORAGE) => &[
            C::StorageTexelBufferArrayDynamicIndexing,
            C::StorageTexelBufferArrayNonUniformIndexing,
        ],
        (_, WITH_SAMPLER) => SAMPLED_IMAGES,
        (_, FOR_STORAGE) => &[
            C::StorageImageArrayDynamicIndexing,
            C::StorageImageArrayNonUniformIndexing,
        ],
        _ => return None,
    })
}
