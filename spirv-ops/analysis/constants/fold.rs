//! The ops of functions whose operands are plain constants. These need no snapshot.

use super::{
    conditions::Conditions,
    scalar::{self, Scalar, ScalarType},
    store::Store,
};
use crate::{
    Module, OpRef, Type, Value,
    analysis::{Bearing, Element, FloatControls},
    ir::Decorations,
    match_op, op,
    spec::{DecorationKind, Opcode, Trait},
};
use alloc::{vec, vec::Vec};

/// The longest vector that any capability allows.
const MAX_COMPONENTS: u32 = 16;

/// A constant scalar or vector that cannot be specialized.
///
/// ```
/// use spirv_ops::analysis::{Analyses, Literal};
///
/// # let module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
/// let controls = Analyses::new(&module).float_controls();
/// for function in module.functions() {
///     for op in function.ops() {
///         if let Some(result) = Literal::result_of(op, controls[function.id()]) {
///             println!("{op} gives {:x?}", result.bits().collect::<Vec<_>>());
///         }
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Literal(Vec<Scalar>);

impl Literal {
    /// What a value is, if it is such a constant.
    pub fn of(module: &Module, value: Value) -> Option<Self> {
        let op = plain_constant(module, value)?;
        let scalar = |op| Store::new(module).literal(op).ok()?.scalar();
        if let Some(vector) = op.cast::<op::ConstantComposite>() {
            shape(module, vector.result_type())?;
            let parts = vector.constituents();
            let parts = parts.map(|part| scalar(plain_constant(module, part)?));
            return parts.collect::<Option<_>>().map(Self);
        }
        match op.opcode() {
            Opcode::ConstantNull => Self::splat(module, op.result_type()?, Element::Zero),
            _ => Some(Self(vec![scalar(op)?])),
        }
    }

    /// The scalar or the vector of this type whose components are all one element.
    pub fn splat(module: &Module, ty: Type, element: Element) -> Option<Self> {
        let (ty, count) = shape(module, ty)?;
        Some(Self(vec![ty.element(element)?; count]))
    }

    /// What an op computes, if its operands are such constants and every device must accept this
    /// result.
    ///
    /// So there is none where the result is undefined, a decoration or the float controls may
    /// change it, or infinities, NaNs or denormal numbers take part.
    pub fn result_of(op: OpRef, controls: FloatControls) -> Option<Self> {
        let module = op.module();
        let skipped = if op.opcode().is_ext_inst() { 2 } else { 0 };
        let ids = op.operand_words().get(skipped..)?;
        let is_constant = |&id: &u32| plain_constant(module, Value(id)).is_some();
        let is_on_ids = op.opcode().is_ext_inst() || op.info()?.only_ids;
        if !is_on_ids || !(1..=3).contains(&ids.len()) || !ids.iter().all(is_constant) {
            return None;
        }
        let result = Value(op.result()?.0);
        let decorations = Decorations::new(module);
        if decorations.bearing(result) > Bearing::Constraint {
            return None;
        }
        let operands = ids.iter().map(|&id| Self::of(module, Value(id)));
        let operands: Vec<Self> = operands.collect::<Option<_>>()?;
        let computed = compute(op, &operands, Conditions::of(module, result, controls))?;
        let is_relaxed = decorations.has(result, DecorationKind::RelaxedPrecision);
        let is_certain = |it: &Scalar| it.is_ordinary() && (!is_relaxed || it.fits_16_bits());
        let mut scalars = operands.iter().flat_map(|it| &it.0).chain(&computed);
        scalars.all(is_certain).then_some(Self(computed))
    }

    /// The bits of each component, extended with zeros. True is 1.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = u128> {
        self.0.iter().map(|scalar| scalar.bits)
    }

    /// Whether all its components are this element.
    pub fn is(&self, element: Element) -> bool {
        let is_it = |it: &Scalar| it.ty.element(element).map(|it| it.bits) == Some(it.bits);
        self.0.iter().all(is_it)
    }
}

#[inline]
fn plain_constant(module: &Module, value: Value) -> Option<OpRef<'_>> {
    let op = module.def(value.0)?;
    (op.is(Trait::Constant) && !op.is(Trait::Specialization)).then_some(op)
}

/// The type and the number of the components of a scalar or a vector.
fn shape(module: &Module, ty: Type) -> Option<(ScalarType, usize)> {
    let (component, count) = match module.def(ty.0)?.cast::<op::TypeVector>() {
        Some(vector) => (vector.component_type(), vector.component_count()),
        None => (ty, 1),
    };
    let component = ScalarType::of(module, component)?;
    (count <= MAX_COMPONENTS).then_some((component, count as usize))
}

fn compute(op: OpRef, operands: &[Literal], conditions: Conditions) -> Option<Vec<Scalar>> {
    let (ty, count) = shape(op.module(), op.result_type()?)?;
    let first = &operands[0].0;
    let truth = |is_true: bool| Some(vec![Scalar::new(ty, is_true.into())]);
    let opcode = match op.opcode() {
        Opcode::Any => return truth(first.iter().any(|it| it.bits != 0)),
        Opcode::All => return truth(first.iter().all(|it| it.bits != 0)),
        Opcode::VectorTimesScalar => Opcode::FMul,
        opcode => opcode,
    };
    let component = |at: usize| {
        let pick = |operand: &Literal| match operand.0[..] {
            [scalar] if count == 1 || opcode != Opcode::Bitcast => Some(scalar),
            ref all => all.get(at).copied().filter(|_| all.len() == count),
        };
        let scalars: Vec<Scalar> = operands.iter().map(pick).collect::<Option<_>>()?;
        match (opcode, &scalars[..]) {
            (Opcode::Bitcast, [operand]) => Some(Scalar::new(ty, operand.bits)),
            (Opcode::Select, &[condition, yes, no]) => match condition.truth().ok()? {
                true => Some(yes),
                false => Some(no),
            },
            (Opcode::ExtInst, _) => Some(Scalar::new(ty, extended(op, &scalars)?.bits)),
            // Vulkan derives these from a quotient, which may be far from exact.
            (Opcode::FRem | Opcode::FMod, _) => None,
            _ => conditions.apply(opcode, ty, &scalars).ok(),
        }
    };
    (0..count).map(component).collect()
}

/// The ops of `GLSL.std.450` that give one of their operands, or its negation.
fn extended(op: OpRef, operands: &[Scalar]) -> Option<Scalar> {
    let is_less = |less, left, right| {
        let truth = scalar::binary(less, ScalarType::Bool, left, right);
        Some(truth.ok()?.bits != 0)
    };
    let min = |less, x, y| Some(if is_less(less, y, x)? { y } else { x });
    let max = |less, x, y| Some(if is_less(less, x, y)? { y } else { x });
    let clamp = |less, x, low, high| {
        let is_defined = !is_less(less, high, low)?;
        min(less, max(less, x, low)?, high).filter(|_| is_defined)
    };
    let abs = |negate, x: Scalar| match x.bits & x.sign_bit() {
        0 => Some(x),
        _ => scalar::unary(negate, x.ty, x).ok(),
    };
    let [x, y, z] = [0, 1, 2].map(|at| operands.get(at).copied());
    match_op!(op {
        _it: op::gl::FAbs => abs(Opcode::FNegate, x?),
        _it: op::gl::SAbs => abs(Opcode::SNegate, x?).filter(|it| it.bits != it.sign_bit()),
        _it: op::gl::FMin => min(Opcode::FOrdLessThan, x?, y?),
        _it: op::gl::SMin => min(Opcode::SLessThan, x?, y?),
        _it: op::gl::UMin => min(Opcode::ULessThan, x?, y?),
        _it: op::gl::FMax => max(Opcode::FOrdLessThan, x?, y?),
        _it: op::gl::SMax => max(Opcode::SLessThan, x?, y?),
        _it: op::gl::UMax => max(Opcode::ULessThan, x?, y?),
        _it: op::gl::FClamp => clamp(Opcode::FOrdLessThan, x?, y?, z?),
        _it: op::gl::SClamp => clamp(Opcode::SLessThan, x?, y?, z?),
        _it: op::gl::UClamp => clamp(Opcode::ULessThan, x?, y?, z?),
        _ => None,
    })
}
