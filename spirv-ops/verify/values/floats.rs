//! Where floats of other encodings than IEEE 754's may go, beyond the `ieee` of the type rows.
//!
//! Follows SPV_KHR_bfloat16; SPV_EXT_float8; SPV_EXT_ocp_microscaling_types; Vulkan, "Standalone
//! SPIR-V Validation".

use crate::verify::prelude::*;

const WITH_INTEGERS: &str = "VUID-StandaloneSpirv-OpConvertFToU-12465";
const TO_MICROSCALING: &str = "VUID-StandaloneSpirv-OpFConvert-12466";
const FROM_MICROSCALING: &str = "VUID-StandaloneSpirv-OpFConvert-12467";
const EXTRACTED_BASE: &str = "VUID-StandaloneSpirv-Base-12469";

rules!(
    /// GLSL.std.450 and OpenCL.std work on IEEE floats only.
    #[rule(Types, among(Ops::Where(is_standard_math)), when(has_encoded_floats))]
    fn extended_float_is_ieee(cx: &Context, op: OpRef) -> Outcome {
        for ty in types_of(cx, op) {
            ensure!(ty.is_ieee(), "this set has no ops on {ty}");
        }
        Ok(())
    }

    /// A dot product takes IEEE floats or bfloat16, and no product takes microscaling floats.
    #[rule(
        Types,
        on(Opcode::Dot, Opcode::CooperativeMatrixMulAddKHR),
        when(has_encoded_floats)
    )]
    fn product_float_encoding(cx: &Context, op: OpRef) -> Outcome {
        let refused = match op.opcode() {
            Opcode::Dot => Holds::MICROSCALING | Holds::FLOAT8,
            _ => Holds::MICROSCALING,
        };
        for ty in types_of(cx, op) {
            ensure!(!cx.holds(ty, refused), "{} cannot take {ty}", op.opcode());
        }
        Ok(())
    }

    /// Only Function and Private variables hold floats of fewer than 8 bits.
    #[rule(Memory, when(has_encoded_floats))]
    fn sub_byte_float_variable(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        let data = variable.data_type.map(|ty| cx.ty(ty));
        ensure!(
            matches!(class, StorageClass::Function | StorageClass::Private)
                || !data.is_some_and(|ty| cx.holds(ty, Holds::SUB_BYTE_FLOAT)),
            "a variable of class {class} cannot hold floats of fewer than 8 bits"
        );
        Ok(())
    }

    /// In Vulkan, microscaling floats are converted only to other floats, and nothing to them.
    #[rule(
        Types,
        vulkan(WITH_INTEGERS, TO_MICROSCALING, FROM_MICROSCALING),
        among(ops![ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, FConvert]),
        when(has_encoded_floats)
    )]
    fn microscaling_conversion(cx: &Context, op: OpRef) -> Outcome {
        let is_microscaling = |ty| cx.holds(ty, Holds::MICROSCALING);
        let mut types = types_of(cx, op).map(is_microscaling);
        let is_to = types.next() == Some(true);
        let is_from = types.next() == Some(true);
        if op.opcode() != Opcode::FConvert {
            ensure!(
                !is_to && !is_from,
                "Vulkan has no conversion between integers and microscaling floats"
            );
        } else if is_to {
            let finding = finding!("Vulkan has no conversion to microscaling floats");
            return Err(finding.vuid(if is_from {
                FROM_MICROSCALING
            } else {
                TO_MICROSCALING
            }));
        }
        Ok(())
    }

    /// OpBitcastExtractEXT takes its bits from wider components.
    #[rule(Types)]
    fn extracted_bits_fit(cx: &Context, extract: op::BitcastExtractEXT) -> Outcome {
        let result = cx.ty(extract.result_type());
        let base = cx.type_of(extract.base());
        ensure!(
            base.width() > result.width(),
            "the base, {base}, must be wider than the result, {result}"
        );
        Ok(())
    }

    /// In Vulkan, OpBitcastExtractEXT makes floats of 4 or 6 bits from integers.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-Result-12468", EXTRACTED_BASE))]
    fn extracted_bits_are_floats(cx: &Context, extract: op::BitcastExtractEXT) -> Outcome {
        let result = cx.ty(extract.result_type());
        ensure!(
            cx.holds(result, Holds::SUB_BYTE_FLOAT),
            "the result must be made of floats of 4 or 6 bits, but has {result}"
        );
        let base = cx.type_of(extract.base());
        if !base.is(Class::INTS) {
            return Err(
                finding!("the base must be made of integers, but has {base}").vuid(EXTRACTED_BASE),
            );
        }
        Ok(())
    }
);

fn has_encoded_floats(cx: &Context) -> bool {
    let encoded = Holds::BFLOAT16 | Holds::FLOAT8 | Holds::MICROSCALING;
    cx.types().held_anywhere().intersects(encoded)
}

fn is_standard_math(info: &OpInfo) -> bool {
    info.set()
        .is_some_and(|set| matches!(set.prefix, "GL" | "CL"))
}

/// The type of the result, and then those of the operands.
fn types_of<'m>(cx: &Context<'m>, op: OpRef) -> impl Iterator<Item = Ty<'m>> {
    let operands = op.operands().filter_map(|operand| operand.id());
    op.result()
        .into_iter()
        .chain(operands)
        .map(|id| cx.type_of(id))
}
