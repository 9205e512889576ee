//! Conversions to and from the enums and masks of the `spirv` crate.
//!
//! Its enums are closed, and may be of an older grammar, so a conversion to one can fail.

use super::{Enum, Opcode, kind};
use core::{error::Error, fmt};

/// A value that the `spirv` crate has no variant for.
///
/// ```
/// use spirv_ops::spec::{Capability, DecorationKind, Opcode};
///
/// assert_eq!(Opcode::from(spirv::Op::Load), Opcode::Load);
/// assert_eq!(DecorationKind::Binding.try_into(), Ok(spirv::Decoration::Binding));
/// assert!(spirv::Capability::try_from(Capability::new(60000)).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownValueError {
    kind: &'static str,
    number: u32,
}

impl fmt::Display for UnknownValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "spirv::{} has no value {}", self.kind, self.number)
    }
}

impl Error for UnknownValueError {}

impl From<spirv::Op> for Opcode {
    fn from(op: spirv::Op) -> Self {
        Self(op as u16)
    }
}

impl TryFrom<Opcode> for spirv::Op {
    type Error = UnknownValueError;

    fn try_from(opcode: Opcode) -> Result<Self, UnknownValueError> {
        let number = opcode.into();
        Self::from_u32(number).ok_or(UnknownValueError { kind: "Op", number })
    }
}

macro_rules! enums {
    ($($name:ident)*) => {$(
        impl From<spirv::$name> for Enum<kind::$name> {
            #[inline]
            fn from(value: spirv::$name) -> Self {
                Self::new(value as u32)
            }
        }

        impl TryFrom<Enum<kind::$name>> for spirv::$name {
            type Error = UnknownValueError;

            #[inline]
            fn try_from(value: Enum<kind::$name>) -> Result<Self, UnknownValueError> {
                Self::from_u32(value.get()).ok_or(UnknownValueError {
                    kind: stringify!($name),
                    number: value.get(),
                })
            }
        }
    )*};
}

/// Both sides keep the bits that they have no name for.
macro_rules! masks {
    ($($name:ident)*) => {$(
        impl From<spirv::$name> for Enum<kind::$name> {
            #[inline]
            fn from(mask: spirv::$name) -> Self {
                Self::new(mask.bits())
            }
        }

        impl From<Enum<kind::$name>> for spirv::$name {
            #[inline]
            fn from(mask: Enum<kind::$name>) -> Self {
                Self::from_bits_retain(mask.get())
            }
        }
    )*};
}

enums! {
    AccessQualifier AddressingModel BuiltIn Capability ComponentType CooperativeMatrixLayout
    CooperativeMatrixUse CooperativeVectorMatrixLayout Decoration Dim ExecutionMode ExecutionModel
    FPDenormMode FPEncoding FPOperationMode FPRoundingMode FunctionParameterAttribute GroupOperation
    HostAccessQualifier ImageChannelDataType ImageChannelOrder ImageFormat
    InitializationModeQualifier KernelEnqueueFlags LinkageType LoadCacheControl MemoryModel
    NamedMaximumNumberOfRegisters OverflowModes PackedVectorFormat QuantizationModes
    RayQueryCandidateIntersectionType RayQueryCommittedIntersectionType RayQueryIntersection
    SamplerAddressingMode SamplerFilterMode Scope SourceLanguage StorageClass StoreCacheControl
    TensorClampMode
}

masks! {
    CooperativeMatrixOperands CooperativeMatrixReduce FPFastMathMode FragmentShadingRate
    FunctionControl ImageOperands KernelProfilingInfo LoopControl MatrixMultiplyAccumulateOperands
    MemoryAccess MemorySemantics RawAccessChainOperands RayFlags SelectionControl
    TensorAddressingOperands TensorOperands
}

#[cfg(test)]
mod tests {
    use crate::spec::{Capability, MemoryAccessBits, OpInfo, Opcode};
    use alloc::{format, string::ToString};

    #[test]
    fn every_op_that_both_know_converts_to_one_of_its_names_and_back() {
        let mut converted = 0;
        for info in OpInfo::core() {
            let opcode = Opcode::new(info.opcode);
            if let Ok(op) = spirv::Op::try_from(opcode) {
                assert_eq!(format!("{op:?}").parse(), Ok(opcode));
                assert_eq!(Opcode::from(op), opcode);
                converted += 1;
            }
        }
        assert!(converted > 700, "{converted}");
    }

    #[test]
    fn an_unknown_value_is_an_error_and_an_unknown_bit_is_kept() {
        assert_eq!(Capability::from(spirv::Capability::Int8), Capability::Int8);
        let error = spirv::Capability::try_from(Capability::new(60000)).unwrap_err();
        assert_eq!(error.to_string(), "spirv::Capability has no value 60000");
        let bits = MemoryAccessBits::Aligned | MemoryAccessBits::new(1 << 31);
        let theirs = spirv::MemoryAccess::from(bits);
        assert!(theirs.contains(spirv::MemoryAccess::ALIGNED));
        assert_eq!(MemoryAccessBits::from(theirs), bits);
    }
}
