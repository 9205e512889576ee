//! Arithmetic on Booleans, and on integers and floats of any width.

use super::ConstantProblem::{self, DivisionByZero, Malformed, NotKnown, Overflow, ShiftTooFar};
use crate::{
    Module, Type,
    analysis::Element,
    ir::Constant,
    spec::{
        Opcode,
        float::FloatFormat,
        number::{NumberType, extend, literal_bits},
        walk::Context,
    },
};

type Outcome<T = u128> = Result<T, ConstantProblem>;

const HALF: FloatFormat = FloatFormat::HALF;
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

/// A scalar type of at most 128 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ScalarType {
    Bool,
    Number(NumberType),
}

impl ScalarType {
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        match module.number_type(ty.0) {
            Some(number) => (1..=u128::BITS)
                .contains(&number.width())
                .then_some(Self::Number(number)),
            None => (module.def(ty.0)?.opcode() == Opcode::TypeBool).then_some(Self::Bool),
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Number(number) => number.width(),
        }
    }

    fn is_int(self) -> bool {
        matches!(self, Self::Number(NumberType::Int { .. }))
    }

    fn float_format(self) -> Outcome<FloatFormat> {
        match self {
            Self::Number(number @ NumberType::Float { .. }) => {
                number.float_format().ok_or(NotKnown)
            }
            _ => Err(Malformed),
        }
    }

    /// Whether it is no float, or one of IEEE 754.
    pub fn is_standard(self) -> bool {
        matches!(
            self.float_format(),
            Ok(FloatFormat::HALF | FloatFormat::SINGLE | FloatFormat::DOUBLE) | Err(Malformed)
        )
    }

    /// The scalar that an element is in this type.
    pub fn element(self, element: Element) -> Option<Scalar> {
        let bits = match (self.float_format(), element) {
            (Ok(format), Element::Zero) => format.encode(0.0)?.into(),
            (Ok(format), Element::NegativeZero) => format.encode(-0.0)?.into(),
            (Ok(format), Element::One) => format.encode(1.0)?.into(),
            (Err(Malformed), Element::Zero) => 0,
            (Err(Malformed), Element::One) => 1,
            (Err(Malformed), Element::AllBits) => u128::MAX,
            _ => return None,
        };
        Some(Scalar::new(self, bits))
    }

    /// The bits of a client's value, if the type can hold it. A kernel's integers have no sign of
    /// their own, so there they also take negative values.
    pub fn bits_of(self, given: &Constant, is_kernel: bool) -> Option<u128> {
        let number = match (self, given) {
            (Self::Bool, &Constant::Bool(truth)) => return Some(truth.into()),
            (Self::Bool, _) => return given.to_int().filter(|&bits| bits <= 1),
            (Self::Number(NumberType::Int { width, .. }), Constant::Signed(..0)) if is_kernel => {
                NumberType::Int {
                    width,
                    signed: true,
                }
            }
            (Self::Number(number), _) => number,
        };
        let literal = match (number.float_format(), given) {
            (Some(format), &Constant::Unsigned(value)) => {
                return format.encode(widen(value, format)).map(u128::from);
            }
            (Some(format), &Constant::Signed(value)) => {
                return format.encode(widen_signed(value, format)).map(u128::from);
            }
            _ => given.literal(number)?,
        };
        Some(literal_bits(&literal))
    }
}

/// A scalar value. The bits above its width are zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub ty: ScalarType,
    pub bits: u128,
}

impl Scalar {
    pub fn new(ty: ScalarType, bits: u128) -> Self {
        let bits = extend(bits, ty.width(), false);
        Self { ty, bits }
    }

    pub fn truth(self) -> Outcome<bool> {
        let is_bool = self.ty == ScalarType::Bool;
        is_bool.then_some(self.bits != 0).ok_or(Malformed)
    }

    fn unsigned(self) -> Outcome {
        self.ty.is_int().then_some(self.bits).ok_or(Malformed)
    }

    fn signed(self) -> Outcome<i128> {
        Ok(extend(self.unsigned()?, self.ty.width(), true).cast_signed())
    }

    /// An integer as one of the two ways reads it, if an `i128` can hold that.
    pub fn integer(self, is_signed: bool) -> Option<i128> {
        match is_signed {
            true => self.signed().ok(),
            false => self.unsigned().ok()?.try_into().ok(),
        }
    }

    pub fn is_denormal(self) -> bool {
        let magnitude = self.bits & (self.sign_bit() - 1);
        let format = self.ty.float_format();
        format.is_ok_and(|it| magnitude != 0 && magnitude >> it.fraction_bits == 0)
    }

    /// Whether every device keeps it: it is no float, or a zero or a normal one of IEEE 754.
    pub fn is_ordinary(self) -> bool {
        self.ty.is_standard() && self.float().ok().is_none_or(f64::is_finite) && !self.is_denormal()
    }

    /// Whether relaxed precision keeps it.
    pub fn fits_16_bits(self) -> bool {
        match self.float() {
            Ok(number) => number.is_finite() && quantize(number) == number,
            Err(_) => self.bits <= i16::MAX as u128,
        }
    }

    pub fn float(self) -> Outcome<f64> {
        Ok(self.ty.float_format()?.decode(self.bits as u64))
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.ty.width() - 1)
    }
}

/// An operation of one operand.
pub(super) fn unary(opcode: Opcode, result: ScalarType, operand: Scalar) -> Outcome<Scalar> {
    let bits = match opcode {
        Opcode::LogicalNot => (!operand.truth()?).into(),
        Opcode::Not => !operand.unsigned()?,
        Opcode::SNegate => operand.unsigned()?.wrapping_neg(),
        Opcode::UConvert => operand.unsigned()?,
        Opcode::SConvert => operand.signed()?.cast_unsigned(),
        Opcode::FNegate => operand.bits ^ operand.sign_bit(),
        Opcode::FConvert => round(operand.float()?, result)?,
        Opcode::QuantizeToF16 => round(quantize(operand.float()?), result)?,
        Opcode::ConvertUToF => round(widen(operand.unsigned()?, result.float_format()?), result)?,
        Opcode::ConvertSToF => {
            let value = widen_signed(operand.signed()?, result.float_format()?);
            round(value, result)?
        }
        Opcode::ConvertFToU => truncate_to_unsigned(operand.float()?, result.width())?,
        Opcode::ConvertFToS => truncate_to_signed(operand.float()?, result.width())?,
        _ => return Err(Malformed),
    };
    Ok(Scalar::new(result, bits))
}

/// An operation of two operands.
pub(super) fn binary(
    opcode: Opcode,
    result: ScalarType,
    left: Scalar,
    right: Scalar,
) -> Outcome<Scalar> {
    let bits = match (result, left.ty) {
        (ScalarType::Bool, ScalarType::Bool) => {
            logical(opcode, left.truth()?, right.truth()?)?.into()
        }
        (ScalarType::Bool, ty) if !ty.is_int() => {
            compare_floats(opcode, left.float()?, right.float()?)?.into()
        }
        (ScalarType::Bool, _) => compare(opcode, left, right)?.into(),
        _ if result.is_int() => integer_arithmetic(opcode, left, right)?,
        _ => round(
            float_arithmetic(opcode, left.float()?, right.float()?)?,
            result,
        )?,
    };
    Ok(Scalar::new(result, bits))
}

fn logical(opcode: Opcode, left: bool, right: bool) -> Outcome<bool> {
    Ok(match opcode {
        Opcode::LogicalOr => left || right,
        Opcode::LogicalAnd => left && right,
        Opcode::LogicalEqual => left == right,
        Opcode::LogicalNotEqual => left != right,
        _ => return Err(Malformed),
    })
}

fn compare(opcode: Opcode, left: Scalar, right: Scalar) -> Outcome<bool> {
    let unsigned = left.unsigned()?.cmp(&right.unsigned()?);
    let signed = left.signed()?.cmp(&right.signed()?);
    Ok(match opcode {
        Opcode::IEqual => unsigned.is_eq(),
        Opcode::INotEqual => unsigned.is_ne(),
        Opcode::ULessThan => unsigned.is_lt(),
        Opcode::ULessThanEqual => unsigned.is_le(),
        Opcode::UGreaterThan => unsigned.is_gt(),
        Opcode::UGreaterThanEqual => unsigned.is_ge(),
        Opcode::SLessThan => signed.is_lt(),
        Opcode::SLessThanEqual => signed.is_le(),
        Opcode::SGreaterThan => signed.is_gt(),
        Opcode::SGreaterThanEqual => signed.is_ge(),
        _ => return Err(Malformed),
    })
}

fn compare_floats(opcode: Opcode, left: f64, right: f64) -> Outcome<bool> {
    let order = left.partial_cmp(&right).ok_or(NotKnown)?;
    Ok(match opcode {
        Opcode::FOrdEqual | Opcode::FUnordEqual => order.is_eq(),
        Opcode::FOrdNotEqual | Opcode::FUnordNotEqual => order.is_ne(),
        Opcode::FOrdLessThan | Opcode::FUnordLessThan => order.is_lt(),
        Opcode::FOrdLessThanEqual | Opcode::FUnordLessThanEqual => order.is_le(),
        Opcode::FOrdGreaterThan | Opcode::FUnordGreaterThan => order.is_gt(),
        Opcode::FOrdGreaterThanEqual | Opcode::FUnordGreaterThanEqual => order.is_ge(),
        _ => return Err(Malformed),
    })
}

fn integer_arithmetic(opcode: Opcode, left: Scalar, right: Scalar) -> Outcome {
    let first = left.unsigned()?;
    let second = right.unsigned()?;
    let is_within_width = second < left.ty.width().into();
    let shift = is_within_width.then_some(second).ok_or(ShiftTooFar);
    Ok(match opcode {
        Opcode::IAdd => first.wrapping_add(second),
        Opcode::ISub => first.wrapping_sub(second),
        Opcode::IMul => first.wrapping_mul(second),
        Opcode::UDiv => first.checked_div(second).ok_or(DivisionByZero)?,
        Opcode::UMod => first.checked_rem(second).ok_or(DivisionByZero)?,
        Opcode::SDiv | Opcode::SRem | Opcode::SMod => {
            signed_division(opcode, left, right)?.cast_unsigned()
        }
        Opcode::BitwiseOr => first | second,
        Opcode::BitwiseXor => first ^ second,
        Opcode::BitwiseAnd => first & second,
        Opcode::ShiftLeftLogical => first << shift?,
        Opcode::ShiftRightLogical => first >> shift?,
        Opcode::ShiftRightArithmetic => (left.signed()? >> shift?).cast_unsigned(),
        _ => return Err(Malformed),
    })
}

fn signed_division(opcode: Opcode, left: Scalar, right: Scalar) -> Outcome<i128> {
    let dividend = left.signed()?;
    let divisor = right.signed()?;
    if divisor == 0 {
        return Err(DivisionByZero);
    }
    if divisor == -1 && left.bits == left.sign_bit() {
        return Err(Overflow);
    }
    let remainder = dividend % divisor;
    Ok(match opcode {
        Opcode::SDiv => dividend / divisor,
        Opcode::SMod if remainder != 0 && (remainder < 0) != (divisor < 0) => remainder + divisor,
        _ => remainder,
    })
}

/// An `f64` has over twice the precision of the narrower formats, so rounding twice does no harm.
fn float_arithmetic(opcode: Opcode, left: f64, right: f64) -> Outcome<f64> {
    Ok(match opcode {
        Opcode::FAdd => left + right,
        Opcode::FSub => left - right,
        Opcode::FMul => left * right,
        Opcode::FDiv | Opcode::FRem | Opcode::FMod if right == 0.0 => return Err(DivisionByZero),
        Opcode::FDiv => left / right,
        Opcode::FRem => left % right,
        Opcode::FMod => match left % right {
            0.0 => 0.0f64.copysign(right),
            remainder if (remainder < 0.0) != (right < 0.0) => remainder + right,
            remainder => remainder,
        },
        _ => return Err(Malformed),
    })
}

/// The nearest value of the type. Past its range that is an infinity, or a NaN where it has none.
fn round(value: f64, ty: ScalarType) -> Outcome {
    let format = ty.float_format()?;
    let candidates = [value, f64::INFINITY.copysign(value), f64::NAN];
    let bits = candidates.into_iter().find_map(|it| format.encode(it));
    bits.map(u128::from).ok_or(Overflow)
}

fn quantize(value: f64) -> f64 {
    let half = HALF
        .encode(value)
        .map_or(f64::INFINITY, |bits| HALF.decode(bits));
    let is_subnormal = half.abs() < SMALLEST_NORMAL_HALF;
    if is_subnormal { 0.0 } else { half }.copysign(value)
}

/// An `f64` that rounds to the same value of the format as the integer does.
fn widen(value: u128, format: FloatFormat) -> f64 {
    if format.fraction_bits + 1 == f64::MANTISSA_DIGITS {
        return value as f64;
    }
    // The lowest bit that is kept records whether any was lost, so that no false tie arises.
    let lost_bits = (u128::BITS - value.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    let is_inexact = value.trailing_zeros() < lost_bits;
    ((value >> lost_bits | u128::from(is_inexact)) << lost_bits) as f64
}

fn widen_signed(value: i128, format: FloatFormat) -> f64 {
    let magnitude = widen(value.unsigned_abs(), format);
    if value < 0 { -magnitude } else { magnitude }
}

fn truncate_to_unsigned(value: f64, width: u32) -> Outcome {
    let limit = (1u128 << (width - 1)) as f64 * 2.0;
    let fits = value > -1.0 && value < limit;
    fits.then_some(value as u128).ok_or(Overflow)
}

fn truncate_to_signed(value: f64, width: u32) -> Outcome {
    let limit = (1u128 << (width - 1)) as f64;
    let fits = value + limit > -1.0 && value < limit;
    fits.then_some((value as i128).cast_unsigned())
        .ok_or(Overflow)
}
