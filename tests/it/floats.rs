//! Floats in other encodings than IEEE 754's, in each tool.

use crate::modules::module;
use spirv_ops::{
    Builder,
    builder::options,
    ir::Constant,
    mlir,
    spec::{AddressingModel, FPEncoding, MemoryModel},
    verify::Options,
};

/// Each encoding with its width, a value that it holds, and the bits of that.
const SAMPLES: [(FPEncoding, u32, f64, u32); 6] = [
    (FPEncoding::BFloat16KHR, 16, -1.5, 0xbfc0),
    (FPEncoding::Float4E2M1EXT, 4, -6.0, 0xf),
    (FPEncoding::Float6E2M3EXT, 6, 0.125, 1),
    (FPEncoding::Float6E3M2EXT, 6, 28.0, 0x1f),
    (FPEncoding::Float8UnsignedE8M0EXT, 8, 0.25, 125),
    (FPEncoding::MXInt8EXT, 8, -0.5, 0xe0),
];

/// The ids of the rules that the lines break, whatever they leave undeclared.
fn broken_rules(lines: &str) -> Vec<&'static str> {
    let mut module = module(&format!("OpMemoryModel Logical GLSL450\n{lines}"));
    module.update_vce(&Default::default()).unwrap();
    let findings = module.findings(&Options::default());
    findings.iter().map(|it| it.rule().id()).collect()
}

#[test]
fn a_constant_has_its_value_in_the_builder_and_the_module() {
    for (encoding, width, value, bits) in SAMPLES {
        let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
        let options = options::TypeFloat::new().floating_point_encoding(encoding);
        let ty = b.type_float_with(width, options);
        let constant = b.constant(ty, value);
        let module = b.finish().unwrap();
        assert_eq!(module.constant(constant), Some(Constant::Float(value)));
        assert_eq!(module.op(constant).unwrap().words().last(), Some(&bits));
    }
}

#[test]
fn every_constant_survives_dialect_text() {
    for (encoding, width, ..) in SAMPLES.into_iter().filter(|sample| sample.1 <= 8) {
        let all = |line: fn(u32) -> String| (0..1 << width).map(line).collect::<String>();
        let before = module(&format!(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450
            %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%f = OpTypeFloat {width} {encoding}
            {}%main = OpFunction %void None %fn\n%entry = OpLabel\n{}OpReturn\nOpFunctionEnd",
            all(|bits| format!("%c{bits} = OpConstant %f !{bits}\n")),
            all(|bits| format!("%u{bits} = OpCopyObject %f %c{bits}\n")),
        ));
        let after = mlir::parse(&mlir::print(&before).unwrap()).unwrap();
        let copied = after.ops_of::<spirv_ops::op::CopyObject>().map(|copy| {
            let constant = after.op(copy.operand()).unwrap();
            *constant.words().last().unwrap()
        });
        assert!(copied.eq(0..1 << width), "{encoding}");
        let float = after.ops_of::<spirv_ops::op::TypeFloat>().next().unwrap();
        assert_eq!(float.floating_point_encoding(), Some(encoding));
    }
}

#[test]
fn a_float_has_the_width_of_its_encoding() {
    for (encoding, width, ..) in SAMPLES {
        assert_eq!(encoding.width(), Some(width));
        let wide = format!("OpUnknown(22, 4) %1 32 {}", encoding.get());
        assert_eq!(broken_rules(&wide), ["float_width"], "{encoding}");
    }
}

#[test]
fn a_bfloat16_product_takes_no_halves() {
    let product = |ty: &str| {
        broken_rules(&format!(
            "%f32 = OpTypeFloat 32\n%narrow = OpTypeFloat {ty}\n%fn = OpTypeFunction %f32 %narrow %f32
            %f = OpFunction %f32 None %fn\n%a = OpFunctionParameter %narrow\n%c = OpFunctionParameter %f32
            %entry = OpLabel\n%r = OpBFloat16MulAddQCOM %f32 %a %a %c\nOpReturnValue %r\nOpFunctionEnd"
        ))
    };
    assert!(product("16 BFloat16KHR").is_empty());
    assert!(product("16").contains(&"type_kind"));
}
