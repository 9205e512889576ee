//! Bit fields and dot products.
//!
//! Follows SPIR-V 3.3.13 "Arithmetic Instructions", 3.3.14 "Bit Instructions".

use crate::verify::prelude::*;

family!(
    struct BitField { base: Value }
        of BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse, BitCount
);

family!(
    struct IntegerDot {
        result_type: Type,
        vector_1: Value,
        vector_2: Value,
        packed_vector_format: Option<PackedVectorFormat>,
    } of SDot, UDot, SUDot, SDotAccSat, UDotAccSat, SUDotAccSat
);

/// The bits of each component in the one packed format.
const PACKED_WIDTH: u32 = 8;

rules!(
    /// In Vulkan, bit fields are those of 32-bit integers, unless maintenance9 is enabled.
    #[rule(
        Types,
        vulkan("VUID-RuntimeSpirv-None-10824"),
        when(|cx| !cx.options.allow_vulkan_32_bit_bitwise)
    )]
    fn bit_field_width(cx: &Context, field: BitField) -> Outcome {
        let base = field.base;
        let ty = cx.type_of(base);
        ensure!(
            ty.has_width(32),
            "base {base} must be 32 bits wide, but has {ty}"
        );
        Ok(())
    }

    /// An integer dot product takes vectors or packed 32-bit scalars, no wider than its result.
    #[rule(Types)]
    fn dot_operands(cx: &Context, dot: IntegerDot) -> Outcome {
        let operand = cx.type_of(dot.vector_1);
        let width = if operand.is_vector() {
            operand.width()
        } else {
            ensure!(
                operand.has_width(32),
                "a packed vector has 32 bits, and not {operand}"
            );
            ensure!(
                dot.packed_vector_format.is_some(),
                "a packed vector needs a format"
            );
            Some(PACKED_WIDTH)
        };
        let result = cx.ty(dot.result_type);
        ensure!(
            result.width() >= width,
            "the result, {result}, is narrower than the components"
        );
        Ok(())
    }

    /// The vectors that a dot product reads as unsigned have unsigned components.
    #[rule(
        Types,
        on(Opcode::UDot, Opcode::SUDot, Opcode::UDotAccSat, Opcode::SUDotAccSat)
    )]
    fn dot_signedness(cx: &Context, dot: IntegerDot) -> Outcome {
        let is_mixed = matches!(dot.opcode(), Opcode::SUDot | Opcode::SUDotAccSat);
        let first = (!is_mixed).then_some(dot.vector_1);
        for vector in first.into_iter().chain([dot.vector_2]) {
            let ty = cx.type_of(vector);
            ensure!(
                !ty.is_vector() || ty.is_unsigned(),
                "{vector} must be unsigned, but has {ty}"
            );
        }
        Ok(())
    }
);
