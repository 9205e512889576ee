//! Cooperative matrices: their types, and the shapes that their ops take.

use crate::verify::{likeness::MatrixShape, prelude::*};

family!(
    struct MulAdd { result_type: Type, a: Value, b: Value, c: Value }
        of CooperativeMatrixMulAddKHR, CooperativeMatrixMulAddNV
);

const USE_A: u64 = CooperativeMatrixUse::MatrixAKHR.get() as u64;
const USE_B: u64 = CooperativeMatrixUse::MatrixBKHR.get() as u64;
const ACCUMULATOR: u64 = CooperativeMatrixUse::MatrixAccumulatorKHR.get() as u64;
const SUBGROUP: u64 = Scope::Subgroup.get() as u64;
const WORKGROUP: u64 = Scope::Workgroup.get() as u64;

/// The bits in each row of an A matrix, and each column of a B matrix, that is built from arrays.
const ARRAY_BITS: u64 = 256;

/// A conversion to or from an array, whichever way it goes.
struct ArrayConversion<'c> {
    matrix: Ty<'c>,
    array: Ty<'c>,
}

impl<'c> Subject<'c> for ArrayConversion<'c> {
    const OPS: Ops = ops![CompositeConstructCoopMatQCOM, CompositeExtractCoopMatQCOM];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let (matrix, array) = match_op!(op {
            it: op::CompositeConstructCoopMatQCOM => {
                (cx.ty(it.result_type()), cx.type_of(it.source_array()))
            },
            it: op::CompositeExtractCoopMatQCOM => {
                (cx.type_of(it.source_cooperative_matrix()), cx.ty(it.result_type()))
            },
            _ => return,
        });
        visit(Self { matrix, array });
    }
}

fn shape_of(cx: &Context, id: impl Into<Id>) -> MatrixShape {
    cx.matrix_shape(&cx.type_of(id))
}

/// Whether all that are known are equal.
fn all_agree<const N: usize>(facts: [Option<u64>; N]) -> bool {
    let first = facts.into_iter().flatten().next();
    facts.into_iter().all(|fact| agree(fact, first))
}

rules!(
    /// The scope of a cooperative matrix is Subgroup or Workgroup.
    #[rule(
        Types,
        vuid("VUID-StandaloneSpirv-Scope-12243"),
        on(Opcode::TypeCooperativeMatrixKHR, Opcode::TypeCooperativeMatrixNV)
    )]
    fn cooperative_scope(cx: &Context, op: OpRef) -> Outcome {
        let scope = op.result().and_then(|ty| shape_of(cx, ty).scope);
        ensure!(matches!(scope, None | Some(SUBGROUP | WORKGROUP)));
        Ok(())
    }

    /// The size of every workgroup is declared before a cooperative matrix of Workgroup scope.
    #[rule(Types)]
    fn cooperative_workgroup_size(cx: &Context, matrix: op::TypeCooperativeMatrixKHR) -> Outcome {
        if cx.integer(matrix.scope()) != Some(WORKGROUP) {
            return Ok(());
        }
        let position = |id: Id| cx.definitions.get(id).map(|it| it.site.position);
        for entry in cx.entry_points().all() {
            let mode = |kind| cx.entry_points().mode(entry.function, kind);
            let Some(size) = mode(ExecutionModeKind::LocalSizeId) else {
                if mode(ExecutionModeKind::LocalSize).is_some() {
                    continue;
                }
                return Err(
                    finding!("the entry point has no LocalSize or LocalSizeId").in_entry(entry)
                );
            };
            for id in size.value.parameters().iter().copied().map(Id::new) {
                let is_earlier = position(id) < position(matrix.result().id());
                ensure!(
                    is_earlier,
                    "{id}, of the workgroup's size, must be declared before this type"
                );
            }
        }
        Ok(())
    }

    /// Multiplying and adding takes matrices A, B and an accumulator, whose sizes and scopes fit.
    #[rule(Types)]
    fn cooperative_product(cx: &Context, product: MulAdd) -> Outcome {
        let [a, b, c] = [product.a, product.b, product.c].map(|value| shape_of(cx, value));
        let result = shape_of(cx, product.result_type);
        for (shape, wanted, name) in [(a, USE_A, "A"), (b, USE_B, "B"), (c, ACCUMULATOR, "C")] {
            ensure!(
                agree(shape.usage, Some(wanted)),
                "{name} is a matrix for another use"
            );
        }
        ensure!(
            all_agree([a.scope, b.scope, c.scope, result.scope]),
            "the scopes differ"
        );
        ensure!(
            all_agree([a.rows, c.rows, result.rows]),
            "the rows of A, C and the result differ"
        );
        ensure!(
            all_agree([b.columns, c.columns, result.columns]),
            "the columns of B, C and the result differ"
        );
        ensure!(
            agree(a.columns, b.rows),
            "A must have as many columns as B has rows"
        );
        Ok(())
    }

    /// An op on each component keeps the use of a matrix, but for conversions of accumulators.
    #[rule(
        Types,
        taking(Class::COOPERATIVE),
        on(
            Opcode::IAdd,
            Opcode::ISub,
            Opcode::IMul,
            Opcode::SDiv,
            Opcode::SNegate,
            Opcode::ConvertFToU,
            Opcode::ConvertFToS,
            Opcode::ConvertSToF,
            Opcode::ConvertUToF,
            Opcode::UConvert,
            Opcode::SConvert,
            Opcode::FConvert,
            Opcode::CooperativeMatrixConvertNV
        )
    )]
    fn cooperative_use(cx: &Context, op: OpRef) -> Outcome {
        let result = op.result().and_then(|id| shape_of(cx, id).usage);
        let is_conversion = op.operands().count() == 1 && op.opcode() != Opcode::SNegate;
        let may_change = is_conversion && cx.has(Capability::CooperativeMatrixConversionsNV);
        for operand in op.operands().filter_map(|operand| operand.id()) {
            let usage = shape_of(cx, operand).usage;
            ensure!(
                agree(usage, result) || may_change && usage == Some(ACCUMULATOR),
                "{operand} is a matrix for another use than the result"
            );
        }
        Ok(())
    }

    /// The cooperative matrices of SPV_NV_cooperative_matrix are not multiplied component by
    /// component.
    #[rule(Types, taking(Class::COOPERATIVE), on(Opcode::FMul, Opcode::IMul))]
    fn componentwise_product(cx: &Context, op: OpRef) -> Outcome {
        let result = op.result_type().map(|ty| cx.ty(ty).opcode());
        ensure!(result != Some(Opcode::TypeCooperativeMatrixNV));
        Ok(())
    }

    /// Transposing an accumulator gives a B matrix with its rows and columns swapped.
    #[rule(Types)]
    fn cooperative_transpose(cx: &Context, transpose: op::CooperativeMatrixTransposeNV) -> Outcome {
        let from = shape_of(cx, transpose.matrix());
        let to = shape_of(cx, transpose.result_type());
        ensure!(agree(from.scope, to.scope), "the scopes differ");
        ensure!(agree(from.rows, to.columns) && agree(from.columns, to.rows));
        ensure!(
            agree(to.usage, Some(USE_B)),
            "the result must be a B matrix"
        );
        ensure!(
            from.usage != Some(USE_A),
            "an A matrix cannot be transposed"
        );
        Ok(())
    }

    /// A reduction goes from accumulator to accumulator, and keeps what it does not reduce.
    #[rule(Types)]
    fn cooperative_reduction(cx: &Context, reduction: op::CooperativeMatrixReduceNV) -> Outcome {
        let from = shape_of(cx, reduction.matrix());
        let to = shape_of(cx, reduction.result_type());
        ensure!(agree(from.scope, to.scope), "the scopes differ");
        ensure!(
            all_agree([Some(ACCUMULATOR), from.usage, to.usage]),
            "both must be accumulators"
        );
        let squares = CooperativeMatrixReduce::from_name("2x2").unwrap_or_default();
        let halved = |count: Option<u64>| count.map(|count| count / 2);
        let fits = match reduction.reduce() {
            CooperativeMatrixReduce::Row => agree(from.rows, to.rows),
            CooperativeMatrixReduce::Column => agree(from.columns, to.columns),
            how if how == squares => {
                agree(halved(from.rows), to.rows) && agree(halved(from.columns), to.columns)
            }
            how => !how.contains(squares),
        };
        ensure!(
            fits,
            "the size of the result does not suit the reduction {}",
            reduction.reduce()
        );
        Ok(())
    }

    /// The function of a reduction takes two components and returns one.
    #[rule(Types)]
    fn reduction_function(cx: &Context, reduction: op::CooperativeMatrixReduceNV) -> Outcome {
        let component = cx.ty(reduction.result_type()).component();
        let Some(function) = cx.signature(reduction.combine_func()) else {
            return Ok(());
        };
        ensure!(function.returned == component && function.parameters.eq([component.id(); 2]));
        Ok(())
    }

    /// The function that maps a matrix takes a row, a column and a component, and returns one.
    #[rule(Types)]
    fn per_element_function(cx: &Context, map: op::CooperativeMatrixPerElementOpNV) -> Outcome {
        let component = cx.ty(map.result_type()).component();
        let Some(function) = cx.signature(map.func()) else {
            return Ok(());
        };
        let parameters: Vec<_> = function.parameters.take(3).map(|ty| cx.ty(ty)).collect();
        let fits = matches!(
            parameters[..],
            [row, column, value] if row.is_int_of(32) && column.is_int_of(32) && value == component
        );
        ensure!(fits && function.returned == component);
        Ok(())
    }

    /// An array holds one line of a subgroup's matrix, as components or packed in 32-bit words.
    #[rule(Types)]
    fn cooperative_array(cx: &Context, conversion: ArrayConversion) -> Outcome {
        let ArrayConversion { matrix, array } = conversion;
        let shape = cx.matrix_shape(&matrix);
        ensure!(
            agree(shape.scope, Some(SUBGROUP)),
            "the matrix must have the scope Subgroup"
        );
        let component = matrix.component();
        let width = u64::from(component.width().unwrap_or_default());
        let (line, integer_width) = match shape.usage {
            Some(USE_A) => (shape.columns, 8),
            Some(USE_B) => (shape.rows, 8),
            Some(ACCUMULATOR) => (shape.columns, 32),
            None => return Ok(()),
            Some(_) => return Err(finding!("{matrix} has no known use")),
        };
        let is_allowed = if component.is_int() {
            width == integer_width
        } else {
            matches!(width, 16 | 32)
        };
        ensure!(
            is_allowed,
            "a matrix for this use cannot be made of {component}"
        );
        let bits = line.map(|line| line.saturating_mul(width));
        let is_whole = shape.usage == Some(ACCUMULATOR) || agree(bits, Some(ARRAY_BITS));
        ensure!(
            is_whole,
            "each line of {matrix} must have {ARRAY_BITS} bits"
        );
        let element = array.element().unwrap_or(array);
        let is_packed = element.is_int_of(32) && element.is_unsigned();
        ensure!(
            element == component || is_packed,
            "{array} holds neither components nor words"
        );
        let wanted = if is_packed {
            bits.map(|bits| bits / 32)
        } else {
            line
        };
        ensure!(
            agree(array.count().map(u64::from), wanted),
            "{array} is not as long as one line"
        );
        Ok(())
    }
);
