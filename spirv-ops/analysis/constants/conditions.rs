//! What decorations and float controls make of an operation on scalars.

use super::{
    ConstantProblem::{self, Malformed, NotKnown, Overflow},
    scalar::{self, Scalar, ScalarType},
};
use crate::{
    Module, Value,
    analysis::{Bearing, FloatControls},
    ir::Decorations,
    spec::{DecorationKind, Opcode},
};

/// All that decides an operation's result, beside its operands.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    controls: FloatControls,
    /// Whether a decoration tells it how to round or to saturate.
    has_own_rules: bool,
    no_signed_wrap: bool,
    no_unsigned_wrap: bool,
}

impl Conditions {
    pub fn of(module: &Module, result: Value, controls: FloatControls) -> Self {
        let decorations = Decorations::new(module);
        let mut bearings = decorations.of(result).map(|it| Bearing::of(it.kind));
        Self {
            controls,
            has_own_rules: bearings.any(|it| it == Bearing::Result),
            no_signed_wrap: decorations.has(result, DecorationKind::NoSignedWrap),
            no_unsigned_wrap: decorations.has(result, DecorationKind::NoUnsignedWrap),
        }
    }

    /// The result, if these conditions leave no doubt about it.
    pub fn apply(
        self,
        opcode: Opcode,
        ty: ScalarType,
        operands: &[Scalar],
    ) -> Result<Scalar, ConstantProblem> {
        let result = match *operands {
            _ if self.has_own_rules => return Err(NotKnown),
            [operand] => scalar::unary(opcode, ty, operand)?,
            [left, right] => scalar::binary(opcode, ty, left, right)?,
            _ => return Err(Malformed),
        };
        let has_denormal = operands.iter().chain([&result]).any(|it| it.is_denormal());
        let may_flush = self.controls.contains(FloatControls::DENORMALS) && has_denormal;
        // Clients differ in how they round and saturate to floats of other encodings.
        let is_uncertain = self.controls.contains(FloatControls::ROUNDING) || !ty.is_standard();
        let may_round = is_uncertain && may_have_rounded(opcode, operands, result);
        if may_flush || may_round {
            return Err(NotKnown);
        }
        let wraps = |is_signed| wraps(opcode, operands, result, is_signed);
        if self.no_signed_wrap && wraps(true) || self.no_unsigned_wrap && wraps(false) {
            return Err(Overflow);
        }
        Ok(result)
    }
}

/// False only if the result is no float, or is exactly the number that was converted.
fn may_have_rounded(opcode: Opcode, operands: &[Scalar], result: Scalar) -> bool {
    let Ok(number) = result.float() else {
        return false;
    };
    match (opcode, operands) {
        (Opcode::FNegate, _) => false,
        (Opcode::ConvertSToF, [it]) => it.integer(true) != Some(number as i128),
        (Opcode::ConvertUToF, [it]) => it.integer(false) != Some(number as i128),
        (_, [it]) => it.float() != Ok(number),
        _ => true,
    }
}

/// False only if the result is that of unbounded integers.
fn wraps(opcode: Opcode, operands: &[Scalar], result: Scalar, is_signed: bool) -> bool {
    let operand = |at: usize| operands.get(at)?.integer(is_signed);
    let unbounded = || match opcode {
        Opcode::SNegate => operand(0)?.checked_neg(),
        Opcode::IAdd => operand(0)?.checked_add(operand(1)?),
        Opcode::ISub => operand(0)?.checked_sub(operand(1)?),
        Opcode::IMul => operand(0)?.checked_mul(operand(1)?),
        Opcode::ShiftLeftLogical => {
            let factor = 2_i128.checked_pow(operand(1)?.try_into().ok()?)?;
            operand(0)?.checked_mul(factor)
        }
        _ => None,
    };
    unbounded().is_none_or(|it| Some(it) != result.integer(is_signed))
}
