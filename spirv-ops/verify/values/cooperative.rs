//! Cooperative matrices: their types, and the shapes that their ops take.
//!
//! Follows SPV_KHR_cooperative_matrix; SPV_NV_cooperative_matrix2;
//! SPV_EXT_cooperative_matrix_maintenance1.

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

/// The id that gives the use of a matrix. One id is one use, however it is specialized.
fn use_operand(matrix: Ty) -> Option<Value> {
    Some(matrix.cast::<op::TypeCooperativeMatrixKHR>()?.use_())
}

fn is_factor(usage: Option<u64>) -> bool {
    matches!(usage, None | Some(USE_A | USE_B))
}

/// Whether the module's capabilities allow a conversion from one use to the other.
fn may_convert(cx: &Context, from: Option<u64>, to: Option<u64>) -> bool {
    let goes_both_ways = cx.has(Capability::CooperativeMatrixConversionsEXT);
    if agree(from, Some(ACCUMULATOR)) && is_factor(to) {
        return goes_both_ways || cx.has(Capability::CooperativeMatrixConversionsNV);
    }
    goes_both_ways && is_factor(from) && agree(to, Some(ACCUMULATOR))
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

    /// An op on each component keeps the use of a matrix, but for conversions that a capability
    /// allows.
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
            Opcode::FConvert
        )
    )]
    fn cooperative_use(cx: &Context, op: OpRef) -> Outcome {
        let result = op.result().and_then(|id| shape_of(cx, id).usage);
        let is_conversion = op.operands().count() == 1 && op.opcode() != Opcode::SNegate;

        for operand in op.operands().filter_map(|operand| operand.id()) {
            let usage = shape_of(cx, operand).usage;
            ensure!(
                agree(usage, result) || is_conversion && may_convert(cx, usage, result),
                "{operand} is a matrix for another use than the result"
            );
        }
        Ok(())
    }

    /// OpCooperativeMatrixConvertUseEXT changes the use of a matrix, and of its components at most
    /// the signedness.
    #[rule(Types)]
    fn cooperative_use_conversion(
        cx: &Context,
        conversion: op::CooperativeMatrixConvertUseEXT,
    ) -> Outcome {
        let from = cx.type_of(conversion.matrix());
        let to = cx.ty(conversion.result_type());
        let are_integers = from.component().is_int() && to.component().is_int();
        ensure!(
            are_integers || from.component() == to.component(),
            "{from} and {to} have different components"
        );
        let [from_use, to_use] = [from, to].map(|ty| cx.matrix_shape(&ty).usage);
        ensure!(
            use_operand(from) != use_operand(to) && may_convert(cx, from_use, to_use),
            "the use of {from} cannot be converted to that of {to}"
        );
        Ok(())
    }

    /// A conversion with CooperativeMatrixTransposeEXT makes an A or a B matrix of an accumulator.
    #[rule(Types, when(|cx| cx.has(Capability::CooperativeMatrixConversionsEXT)))]
    fn transposing_conversion(cx: &Context, op: OpRef) -> Outcome {
        let mut operands = op.operands().filter_map(|operand| operand.id());
        let result = op.result_type().filter(|_| cx.transposes(op));
        let Some((result, operand)) = result.zip(operands.next()) else {
            return Ok(());
        };
        let from = cx.type_of(operand);
        let to = cx.ty(result);
        ensure!(use_operand(from) != use_operand(to));
        ensure!(agree(cx.matrix_shape(&from).usage, Some(ACCUMULATOR)));
        ensure!(is_factor(cx.matrix_shape(&to).usage));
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
        let from = cx.type_of(transpose.matrix());
        let to = cx.ty(transpose.result_type());
        ensure!(
            cx.are_transposed(&from, &to),
            "{to} is not the transpose of {from}"
        );
        ensure!(
            agree(cx.matrix_shape(&to).usage, Some(USE_B)),
            "the result must be a B matrix"
        );
        let is_accumulator = agree(cx.matrix_shape(&from).usage, Some(ACCUMULATOR));
        ensure!(
            is_accumulator && use_operand(from) != use_operand(to),
            "only an accumulator can be transposed"
        );
        Ok(())
    }

    /// A reduction goes from accumulator to accumulator, and keeps what it does not reduce.
    #[rule(Types)]
    fn cooperative_reduction(cx: &Context, reduction: op::CooperativeMatrixReduceEXT) -> Outcome {
        let from = shape_of(cx, reduction.matrix());
        let to = shape_of(cx, reduction.result_type());
        ensure!(agree(from.scope, to.scope), "the scopes differ");
        ensure!(
            all_agree([Some(ACCUMULATOR), from.usage, to.usage]),
            "both must be accumulators"
        );
        let squares = CooperativeMatrixReduce::from_name("2x2").unwrap_or_default();
        let doubled = |count: Option<u64>| count.map(|count| count.saturating_mul(2));
        let fits = match reduction.reduce() {
            CooperativeMatrixReduce::Row => agree(from.rows, to.rows),
            CooperativeMatrixReduce::Column => agree(from.columns, to.columns),
            how if how == squares => {
                agree(from.rows, doubled(to.rows)) && agree(from.columns, doubled(to.columns))
            }
            how => how == CooperativeMatrixReduce::Row | CooperativeMatrixReduce::Column,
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
    fn reduction_function(cx: &Context, reduction: op::CooperativeMatrixReduceEXT) -> Outcome {
        let component = cx.ty(reduction.result_type()).component();
        let Some(function) = cx.signature(reduction.combine_func()) else {
            return Ok(());
        };
        ensure!(function.returned == component && function.parameters.eq([component.id(); 2]));
        Ok(())
    }

    /// The function that maps a matrix takes a row, a column, a component and the further operands,
    /// and returns a component.
    #[rule(Types)]
    fn per_element_function(cx: &Context, map: op::CooperativeMatrixPerElementOpEXT) -> Outcome {
        let matrix = cx.ty(map.result_type());
        let component = matrix.component();
        let Some(function) = cx.signature(map.func()) else {
            return Ok(());
        };
        let mut parameters = function.parameters.map(|ty| cx.ty(ty));
        let indexes = parameters.by_ref().take(2).filter(|ty| ty.is_int_of(32));
        ensure!(
            indexes.count() == 2,
            "the row and the column must be 32-bit integers"
        );
        ensure!(
            parameters.next() == Some(component) && function.returned == component,
            "the function must take and return {component}"
        );
        for operand in OpRef::operands(&map).filter_map(|it| it.id()).skip(2) {
            let mut passed = cx.type_of(operand);
            if passed.is_cooperative_matrix() {
                cx.expect_type(operand, passed, matrix, "the type of the result")?;
                passed = component;
            }
            ensure!(
                parameters.next() == Some(passed),
                "for {operand}, the function must take {passed}"
            );
        }
        ensure!(
            parameters.next().is_none(),
            "the function has more parameters than the op has operands"
        );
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
