//! The value of every constant of a module, under a specialization.

use super::{
    ConstantError, ConstantProblem, Specialization, operation,
    scalar::{Scalar, ScalarType},
    store::{Content, Datum, Outcome, Store},
};
use crate::{
    Module, OpRef, Type, Value,
    analysis::FloatControls,
    ir::{Constant, SpecConstant},
    op,
    spec::{Capability, Opcode},
};
use alloc::vec::Vec;
use core::{cell::OnceCell, fmt, iter};

/// A snapshot of the values of a module's constants, specialization constants included.
///
/// It evaluates every operation that `OpSpecConstantOp` allows, on integers of up to 128 bits and
/// floats of up to 64. A constant without a value, such as a quotient by zero, is an error only to
/// who asks for it or for what is computed from it.
///
/// ```
/// use spirv_ops::analysis::{Constants, Specialization};
///
/// # let module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
/// let constants = Constants::new(&module, &Specialization::new().with(4, 5u32))?;
/// for array in module.ops_of::<spirv_ops::op::TypeArray>() {
///     println!("{} elements", constants.integer::<u64>(array.length())?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Constants<'m> {
    store: Store<'m>,
}

impl<'m> Constants<'m> {
    /// Evaluates with the given values, and the defaults for the rest. As in Vulkan, a value for a
    /// constant that the module lacks is ignored.
    ///
    /// # Errors
    ///
    /// If the type of a constant cannot hold the value that is given for it, or that is ambiguous.
    pub fn new(module: &'m Module, given: &Specialization) -> Result<Self, ConstantError> {
        let mut constants = Self::of_literals(module);
        if !given.is_empty() {
            constants.specialize(given)?;
        }
        constants.evaluate_all();
        Ok(constants)
    }

    /// Evaluates with the defaults.
    pub fn with_defaults(module: &'m Module) -> Self {
        let mut constants = Self::of_literals(module);
        constants.evaluate_all();
        constants
    }

    /// Costs nothing, and knows only the scalars that are spelt out, with their defaults.
    pub(crate) fn of_literals(module: &'m Module) -> Self {
        Self {
            store: Store::new(module),
        }
    }

    /// The value of a constant.
    ///
    /// # Errors
    ///
    /// If it is no constant, or it or one of its parts has no value.
    pub fn get(&self, value: Value) -> Result<Evaluated<'_>, ConstantError> {
        Ok(Evaluated {
            store: &self.store,
            datum: self.store.get(value)?.whole()?,
        })
    }

    /// The value of an integer constant, as its type reads it.
    ///
    /// # Errors
    ///
    /// As [`Self::get`], and if it is no integer or `T` cannot hold it.
    pub fn integer<T: TryFrom<u128> + TryFrom<i128>>(
        &self,
        value: Value,
    ) -> Result<T, ConstantError> {
        let integer = self.store.get(value)?.integer();
        integer.and_then(|it| it.to()).ok_or(ConstantError {
            value,
            problem: ConstantProblem::OutOfRange,
        })
    }

    fn specialize(&mut self, given: &Specialization) -> Result<(), ConstantError> {
        let module = self.store.module;
        let is_kernel = module.capabilities().any(|it| it == Capability::Kernel);
        let values = given.resolve(module)?;
        for constant in module.spec_constants() {
            let SpecConstant { value, spec_id, .. } = constant;
            let (Some(given), Some(ty)) = (values.get(&spec_id), module.type_of(value)) else {
                continue;
            };
            if given.is_hexadecimal && matches!(constant.default, Constant::Float(_)) {
                let problem = ConstantProblem::AmbiguousValue { spec_id };
                return Err(ConstantError { value, problem });
            }
            let scalar = ScalarType::of(module, ty)
                .and_then(|ty| Some(Scalar::new(ty, ty.bits_of(&given.value, is_kernel)?)));
            let problem = ConstantProblem::Unfit { spec_id };
            let scalar = scalar.ok_or(ConstantError { value, problem })?;
            let datum = Datum::new(ty, Content::Scalar(scalar));
            self.store.define(value, Ok(datum));
        }
        Ok(())
    }

    fn evaluate_all(&mut self) {
        let module = self.store.module;
        let controls = OnceCell::new();
        let controls = || *controls.get_or_init(|| FloatControls::of_module(module));
        module.globals().for_each(|op| self.evaluate(op, controls));
    }

    /// Operands stand before their users, so one pass in order needs no recursion.
    fn evaluate(&mut self, op: OpRef, controls: impl Fn() -> FloatControls) {
        if let Some(operation) = op.cast::<op::SpecConstantOp>() {
            let outcome = operation::evaluate(&mut self.store, operation, controls());
            return self.store.define(operation.result(), outcome);
        }
        let is_replicated = match op.opcode() {
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => false,
            Opcode::ConstantCompositeReplicateEXT | Opcode::SpecConstantCompositeReplicateEXT => {
                true
            }
            _ => return,
        };
        if let Some((value, ty)) = result_of(op) {
            let parts = op.continued_ids().map(|id| self.store.get(Value(id)));
            let parts: Vec<Outcome> = parts.collect();
            let composite = self.store.composite(ty, &parts, is_replicated);
            self.store.define(value, Ok(composite));
        }
    }
}

fn result_of(op: OpRef) -> Option<(Value, Type)> {
    Some((Value(op.result()?.0), op.result_type()?))
}

/// The value of a constant or of a part of one, from [`Constants::get`]. It is a scalar, a null or
/// a composite with parts.
#[derive(Clone, Copy)]
pub struct Evaluated<'c> {
    store: &'c Store<'c>,
    datum: Datum,
}

impl<'c> Evaluated<'c> {
    /// Its type.
    pub fn ty(&self) -> Type {
        self.datum.ty
    }

    /// The Boolean or the number, if it is one.
    pub fn scalar(&self) -> Option<Constant> {
        let scalar = self.datum.scalar()?;
        Some(match scalar.ty {
            ScalarType::Bool => Constant::Bool(scalar.bits != 0),
            ScalarType::Number(number) => Constant::of_bits(number, scalar.bits),
        })
    }

    /// The exact bits of a scalar, extended with zeros. True is 1.
    pub fn bits(&self) -> Option<u128> {
        self.datum.scalar().map(|scalar| scalar.bits)
    }

    /// Whether it is the zero of a type that is no scalar. That lists no parts.
    pub fn is_null(&self) -> bool {
        matches!(self.datum.content, Content::Null)
    }

    /// Whether it is a composite whose parts are all the same one.
    pub fn is_replicated(&self) -> bool {
        matches!(self.datum.content, Content::Composite(parts) if parts.is_replicated)
    }

    /// The parts of a composite. Those of a replicated one may be very many.
    pub fn parts(&self) -> impl Iterator<Item = Evaluated<'c>> + use<'c> {
        let store = self.store;
        let stored = match self.datum.content {
            Content::Composite(parts) => store.stored(parts),
            _ => &[],
        };
        let repeats = match store.elements(self.ty()) {
            _ if !self.is_replicated() => 1,
            Some((_, count)) => count,
            None => store.module.members(self.ty()).count().max(1),
        };
        let parts = stored.iter().flatten();
        parts.flat_map(move |&datum| iter::repeat_n(Evaluated { store, datum }, repeats))
    }

    /// The constant that first made this value: the one asked for, or an earlier one that it was
    /// selected or extracted from. A part that an operation made on its way has none.
    pub fn origin(&self) -> Option<Value> {
        self.datum.origin
    }
}

impl fmt::Debug for Evaluated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluated")
            .field("ty", &self.ty())
            .field("scalar", &self.scalar())
            .finish_non_exhaustive()
    }
}
