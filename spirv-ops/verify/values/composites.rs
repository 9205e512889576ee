//! Building composites, taking them apart and choosing between them.
//!
//! Follows SPIR-V 3.3.12 "Composite Instructions".

use super::tensors::Tensor;
use crate::verify::prelude::*;

family!(
    struct Construction { result_type: Type, constituents: List<'c, Value> }
        of CompositeConstruct, ConstantComposite, SpecConstantComposite
);

family!(
    struct Replication { result_type: Type, value: Value }
        of CompositeConstructReplicateEXT, ConstantCompositeReplicateEXT,
        SpecConstantCompositeReplicateEXT
);

/// A component that a shuffle leaves undefined.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

rules!(
    /// A composite is made of one constituent of the right type for each of its places.
    #[rule(Types)]
    fn constituents_fit(cx: &Context, construction: Construction) -> Outcome {
        let ty = cx.ty(construction.result_type);
        let is_constant = construction.opcode() != Opcode::CompositeConstruct;
        if is_constant && Tensor::of(cx, ty).is_some_and(|tensor| tensor.shape.is_some()) {
            return Ok(());
        }
        let is_sized = ty.is(Class::COMPOSITE) && !ty.is_runtime_array();
        ensure!(is_sized, "the result must be a composite, but has {ty}");
        let mut given = Some(0u64);
        for (constituent, index) in construction.constituents.clone().zip(0..) {
            let mut part = cx.type_of(constituent);
            let mut places = Some(1);
            // Vectors are spliced into a vector.
            if ty.is_vector() && part.is_vector() && !is_constant {
                places = part.count();
                part = cx.inner(part).unwrap_or(part);
            }
            given = given
                .zip(places)
                .map(|(given, places)| given + u64::from(places));
            if let Some(wanted) = cx.constituent(ty, index) {
                let what = format_args!("constituent {constituent}");
                cx.expect_type(what, part, wanted, "the type of its place")?;
            }
        }
        let wanted = if ty.is_cooperative_matrix() {
            Some(1)
        } else {
            ty.count()
        };
        if let Some((wanted, given)) = wanted.zip(given).filter(|_| !is_continued(*construction)) {
            ensure!(
                given == wanted.into(),
                "{ty} takes {wanted} constituents, and is given {given}"
            );
        }
        Ok(())
    }

    /// A vector is constructed from at least two constituents, unless it may be a long vector.
    #[rule(Types, when(|cx| !cx.has(Capability::LongVectorEXT)))]
    fn vector_has_two_constituents(cx: &Context, construct: op::CompositeConstruct) -> Outcome {
        let is_vector = cx.ty(construct.result_type()).opcode() == Opcode::TypeVector;
        ensure!(!is_vector || construct.constituents().count() >= 2);
        Ok(())
    }

    /// A replicated value has the type of every place of its composite.
    #[rule(Types)]
    fn replicated_value_fits(cx: &Context, replication: Replication) -> Outcome {
        let ty = cx.ty(replication.result_type);
        let value = replication.value;
        if let Some(tensor) = Tensor::of(cx, ty) {
            ensure!(
                tensor.shape.is_some(),
                "a tensor without a shape is no composite"
            );
            return tensor.check_constituent(cx, value);
        }
        let is_sized = ty.is(Class::COMPOSITE) && !ty.is_runtime_array();
        ensure!(is_sized, "the result must be a composite, but has {ty}");
        for wanted in ty.member_ids().chain(ty.inner_id()) {
            let what = format_args!("value {value}");
            cx.expect_type(
                what,
                cx.type_of(value),
                cx.ty(wanted),
                "the type of each place",
            )?;
        }
        Ok(())
    }

    /// The indexes of OpCompositeExtract are in range, and lead to the type of the result.
    #[rule(Types)]
    fn extract_indexes(cx: &Context, extract: op::CompositeExtract) -> Outcome {
        let wanted = indexed(cx, extract.composite(), extract.indexes())?;
        let found = cx.ty(extract.result_type());
        cx.expect_type(
            "the result",
            found,
            wanted,
            "the type that the indexes lead to",
        )
    }

    /// The indexes of OpCompositeInsert are in range, and lead to the type of the object.
    #[rule(Types)]
    fn insert_indexes(cx: &Context, insert: op::CompositeInsert) -> Outcome {
        let wanted = indexed(cx, insert.composite(), insert.indexes())?;
        let object = insert.object();
        let what = format_args!("object {object}");
        cx.expect_type(
            what,
            cx.type_of(object),
            wanted,
            "the type that the indexes lead to",
        )
    }

    /// A shuffle picks one component of its vectors for each component of the result.
    #[rule(Types)]
    fn shuffle_components(cx: &Context, shuffle: op::VectorShuffle) -> Outcome {
        let ty = cx.ty(shuffle.result_type());
        let picked = shuffle.components().count();
        ensure!(
            agree(ty.count(), Some(picked as u32)),
            "{picked} components are picked for {ty}"
        );
        let first = cx.type_of(shuffle.vector_1()).count();
        let second = cx.type_of(shuffle.vector_2()).count();
        let Some((first, second)) = first.zip(second) else {
            return Ok(());
        };
        let count = first.saturating_add(second);
        for pick in shuffle
            .components()
            .filter(|&pick| pick != UNDEFINED_COMPONENT)
        {
            ensure!(
                pick < count,
                "component {pick} is out of range: the vectors have {count}"
            );
        }
        Ok(())
    }

    /// OpCopyLogical copies to another type that matches member for member.
    #[rule(Types)]
    fn copy_matches_logically(cx: &Context, copy: op::CopyLogical) -> Outcome {
        let to = cx.ty(copy.result_type());
        let from = cx.type_of(copy.operand());
        ensure!(
            to != from,
            "the result must have another type than the operand"
        );
        ensure!(
            cx.match_logically(to, from),
            "{to} does not match {from} member for member"
        );
        Ok(())
    }

    /// OpSelect chooses between scalars, pointers or composites, or bindless images.
    #[rule(Types)]
    fn select_type(cx: &Context, select: op::Select) -> Outcome {
        let ty = cx.ty(select.result_type());
        let choosable =
            Class::SCALAR | Class::VECTOR | Class::MATRIX | Class::ARRAY | Class::STRUCT;
        let handles = Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE;
        ensure!(
            ty.is(choosable | handles),
            "OpSelect cannot choose between values of {ty}"
        );
        Ok(())
    }
);

/// Whether the next op carries more of this one's operands.
fn is_continued(op: OpRef) -> bool {
    let continues = |next: OpRef| {
        next.is(Trait::Continued) || next.opcode() == Opcode::CompositeConstructContinuedINTEL
    };
    op.next().is_some_and(continues)
}

/// The type that literal indexes lead to.
fn indexed<'m>(
    cx: &Context<'m>,
    composite: Value,
    indexes: List<u32>,
) -> Result<Ty<'m>, RawFinding> {
    ensure!(!indexes.is_empty(), "there must be at least one index");
    let mut ty = cx.type_of(composite);
    for index in indexes {
        ensure!(
            ty.is(Class::COMPOSITE),
            "there are more indexes than levels: {ty} is not a composite"
        );
        let inner = cx
            .constituent(ty, index)
            .filter(|_| ty.count().is_none_or(|it| index < it));
        ty = inner.ok_or_else(|| finding!("index {index} is out of range for {ty}"))?;
    }
    Ok(ty)
}
