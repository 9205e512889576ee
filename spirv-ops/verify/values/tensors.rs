//! Tensors, and the layouts and views that cooperative matrices are loaded through.
//!
//! Follows SPV_ARM_tensors; SPV_NV_tensor_addressing.

use crate::verify::prelude::*;

/// The most dimensions of a tensor layout or a tensor view.
const MAX_DIMENSIONS: u64 = 5;

/// What an `OpTypeTensorARM` says.
pub(super) struct Tensor<'m> {
    element: Ty<'m>,
    is_ranked: bool,
    /// Unless it can be specialized.
    rank: Option<u64>,
    pub shape: Option<Value>,
}

impl<'m> Tensor<'m> {
    pub fn of(cx: &Context<'m>, ty: Ty) -> Option<Self> {
        if ty.opcode() != Opcode::TypeTensorARM {
            return None;
        }
        let tensor = cx.def(ty.id())?.cast::<op::TypeTensorARM>()?;
        Some(Self {
            element: cx.ty(tensor.element_type()),
            is_ranked: tensor.rank().is_some(),
            rank: tensor.rank().and_then(|rank| cx.integer(rank)),
            shape: tensor.shape(),
        })
    }

    /// The size of each dimension, as far as a composite constant tells.
    fn sizes(&self, cx: &Context<'m>) -> impl Iterator<Item = Option<u64>> {
        let shape = self.shape.and_then(|shape| cx.def(shape));
        let shape = shape.and_then(OpRef::cast::<op::ConstantComposite>);
        shape
            .into_iter()
            .flat_map(|it| it.constituents())
            .map(|size| cx.integer(size))
    }

    /// A constituent is an element, or a tensor with the inner dimensions.
    pub fn check_constituent(&self, cx: &Context<'m>, value: Value) -> Outcome {
        let ty = cx.type_of(value);
        let Some(inner) = Tensor::of(cx, ty) else {
            ensure!(
                agree(self.rank, Some(1)),
                "constituent {value} must be a tensor"
            );
            return cx.expect_type(value, ty, self.element, "the tensor's element type");
        };
        cx.expect_type(
            "its element",
            inner.element,
            self.element,
            "the tensor's element type",
        )?;
        let is_one_lower = agree(inner.rank.map(|rank| rank.saturating_add(1)), self.rank);
        ensure!(
            is_one_lower && inner.is_ranked,
            "constituent {value} must have one dimension less"
        );
        let mut sizes = inner.sizes(cx).zip(self.sizes(cx).skip(1));
        ensure!(
            inner.shape.is_some() && sizes.all(|(one, other)| agree(one, other)),
            "constituent {value} must have the inner dimensions of the result"
        );
        Ok(())
    }
}

family!(
    struct Access { tensor: Value, coordinates: Value, tensor_operands: Option<TensorOperands> }
        of TensorReadARM, TensorWriteARM
);

family!(
    struct Ranked { tensor: Value } of TensorReadARM, TensorWriteARM, TensorQuerySizeARM
);

family!(
    struct Dimensioned { dim: Value } of TypeTensorLayoutNV, TypeTensorViewNV
);

rules!(
    /// A tensor has a rank of at least 1, and a shape of that many sizes, each at least 1.
    #[rule(Types)]
    fn tensor_shape(cx: &Context, declaration: op::TypeTensorARM) -> Outcome {
        let Some(tensor) = Tensor::of(cx, cx.ty(declaration.result())) else {
            return Ok(());
        };
        ensure!(tensor.rank != Some(0), "the rank must be at least 1");
        let dimensions = tensor.shape.and_then(|shape| cx.type_of(shape).count());
        ensure!(
            agree(dimensions.map(u64::from), tensor.rank),
            "the shape must be as long as the rank"
        );
        ensure!(
            tensor.sizes(cx).all(|size| size != Some(0)),
            "each size must be at least 1"
        );
        Ok(())
    }

    /// A constant tensor has one constituent for each index of its outermost dimension.
    #[rule(Types, on(Opcode::ConstantComposite, Opcode::SpecConstantComposite))]
    fn tensor_constituents(cx: &Context, constant: OpRef) -> Outcome {
        let tensor = constant
            .result_type()
            .and_then(|ty| Tensor::of(cx, cx.ty(ty)));
        let Some(tensor) = tensor.filter(|tensor| tensor.shape.is_some()) else {
            return Ok(());
        };
        let given = constant.continued_ids().count() as u64;
        let wanted = tensor.sizes(cx).next().flatten().unwrap_or(given);
        ensure!(
            given == wanted,
            "the tensor takes {wanted} constituents, and is given {given}"
        );
        let mut constituents = constant.continued_ids().map(Value);
        constituents.try_for_each(|value| tensor.check_constituent(cx, value))
    }

    /// A tensor that is read, written or measured has a rank.
    #[rule(Types)]
    fn tensor_is_ranked(cx: &Context, used: Ranked) -> Outcome {
        ensure!(Tensor::of(cx, cx.type_of(used.tensor)).is_none_or(|tensor| tensor.is_ranked));
        Ok(())
    }

    /// A tensor is accessed with a coordinate for each dimension, by elements or arrays of them.
    #[rule(Types)]
    fn tensor_access(cx: &Context, access: Access) -> Outcome {
        let Some(tensor) = Tensor::of(cx, cx.type_of(access.tensor)) else {
            return Ok(());
        };
        let coordinates = cx.type_of(access.coordinates).count().map(u64::from);
        ensure!(
            agree(coordinates, tensor.rank),
            "there must be a coordinate for each dimension"
        );
        let written = access
            .cast::<op::TensorWriteARM>()
            .map(|write| write.object().id());
        let Some(data) = written.or(access.result()).map(|id| cx.type_of(id)) else {
            return Ok(());
        };
        let scalar = data.element().filter(|_| data.is_array()).unwrap_or(data);
        cx.expect_type(
            "the data",
            scalar,
            tensor.element,
            "the tensor's element type",
        )
    }

    /// The operands of a tensor access suit reading or writing, and each other.
    #[rule(Memory)]
    fn tensor_operands(cx: &Context, access: Access) -> Outcome {
        use TensorOperandsBits as Bits;
        let Some(operands) = &access.tensor_operands else {
            return Ok(());
        };
        let refused: &[_] = match access.opcode() {
            Opcode::TensorReadARM => &[Bits::MakeElementAvailableARM],
            _ => &[Bits::MakeElementVisibleARM, Bits::OutOfBoundsValueARM],
        };
        for &bit in refused {
            ensure!(
                !operands.contains(bit),
                "{} cannot take {bit}",
                access.opcode()
            );
        }
        for bit in [Bits::MakeElementAvailableARM, Bits::MakeElementVisibleARM] {
            let is_shared = operands.contains(Bits::NonPrivateElementARM);
            ensure!(
                is_shared || !operands.contains(bit),
                "{bit} needs NonPrivateElementARM"
            );
        }
        let element = cx.type_of(access.tensor).element();
        let Some((value, element)) = operands.out_of_bounds_value_arm().zip(element) else {
            return Ok(());
        };
        cx.expect_type(
            value,
            cx.type_of(value),
            element,
            "the tensor's element type",
        )
    }

    /// The dimension whose size is asked for is below the rank.
    #[rule(Types)]
    fn tensor_dimension(cx: &Context, query: op::TensorQuerySizeARM) -> Outcome {
        let rank = Tensor::of(cx, cx.type_of(query.tensor())).and_then(|tensor| tensor.rank);
        ensure!(
            cx.integer(query.dimension())
                .zip(rank)
                .is_none_or(|(index, rank)| index < rank)
        );
        Ok(())
    }

    /// A tensor layout or view has from 1 to 5 dimensions.
    #[rule(Types)]
    fn layout_dimensions(cx: &Context, layout: Dimensioned) -> Outcome {
        ensure!(
            cx.integer(layout.dim)
                .is_none_or(|it| (1..=MAX_DIMENSIONS).contains(&it))
        );
        Ok(())
    }

    /// The clamp mode of a tensor layout is a TensorClampMode.
    #[rule(Types)]
    fn layout_clamp_mode(cx: &Context, layout: op::TypeTensorLayoutNV) -> Outcome {
        let mode = cx.integer(layout.clamp_mode());
        ensure!(mode.is_none_or(|mode| TensorClampMode::new(mode as u32).info().is_some()));
        Ok(())
    }

    /// A tensor view lists each of its dimensions once.
    #[rule(Types)]
    fn view_permutation(cx: &Context, view: op::TypeTensorViewNV) -> Outcome {
        let count = view.p().count() as u64;
        ensure!(agree(cx.integer(view.dim()), Some(count)));
        let listed: Option<Vec<_>> = view.p().map(|index| cx.integer(index)).collect();
        if let Some(mut listed) = listed {
            listed.sort_unstable();
            ensure!(listed.into_iter().eq(0..count));
        }
        Ok(())
    }

    /// Setting a layout or a view takes a value for each dimension, and slicing takes two.
    #[rule(
        Types,
        on(
            Opcode::TensorLayoutSetDimensionNV,
            Opcode::TensorLayoutSetStrideNV,
            Opcode::TensorLayoutSetBlockSizeNV,
            Opcode::TensorLayoutSliceNV,
            Opcode::TensorViewSetDimensionNV,
            Opcode::TensorViewSetStrideNV
        )
    )]
    fn layout_operand_count(cx: &Context, op: OpRef) -> Outcome {
        let layout = op.result_type().and_then(|ty| Dimensioned::of(cx.def(ty)?));
        let Some(dimensions) = layout.and_then(|it| cx.integer(it.dim)) else {
            return Ok(());
        };
        let each = if op.opcode() == Opcode::TensorLayoutSliceNV {
            2
        } else {
            1
        };
        let given = op.operands().skip(1).count() as u64;
        ensure!(
            given == dimensions * each,
            "{dimensions} dimensions are given {given} values"
        );
        Ok(())
    }
);
