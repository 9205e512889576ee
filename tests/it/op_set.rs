//! Opcodes, enums and views, as a caller converts, parses and names them.

use spirv_ops::{
    op,
    spec::{Capability, DecorationKind, Dim, FunctionControl, MemoryAccessBits, OpInfo, Opcode},
};
use std::any::type_name;

#[test]
fn every_opcode_comes_back_from_its_number_and_its_text() {
    for number in (0..7000).chain([65535u32]) {
        let opcode = Opcode::try_from(number).unwrap();
        assert_eq!(u32::from(opcode), number);
        assert_eq!(opcode.to_string().parse(), Ok(opcode));
    }
    assert!(Opcode::try_from(0x1_003du32).is_err());
    for info in OpInfo::core() {
        for name in info.aliases().iter().chain([&info.name()]) {
            assert_eq!(name.parse::<Opcode>().map(u32::from), Ok(info.number()));
            assert_eq!(name[2..].parse::<Opcode>(), name.parse());
        }
    }
}

#[test]
fn enums_come_back_from_their_numbers_and_their_text() {
    for number in 0..7000 {
        let capability = Capability::from(number);
        assert_eq!(u32::from(capability), number);
        assert_eq!(capability.to_string().parse(), Ok(capability));
        let bits = MemoryAccessBits::from(number << 19 | number);
        assert_eq!(bits.to_string().parse(), Ok(bits));
    }
    assert_eq!(
        "HlslSemanticGOOGLE".parse(),
        Ok(DecorationKind::UserSemantic)
    );
    assert_eq!("2D".parse(), Ok(Dim::Dim2D));
    assert_eq!("Dim2D".parse(), Ok(Dim::Dim2D));
    assert_eq!("None | Pure".parse(), Ok(FunctionControl::Pure));
}

#[test]
fn a_wrong_name_is_quoted_with_the_nearest_right_one() {
    let error = |text: &str| text.parse::<Capability>().unwrap_err().to_string();
    assert_eq!(
        error("Shadre"),
        "unknown Capability \"Shadre\"; did you mean Shader?"
    );
    assert_eq!(error("Shader|Int8"), "unknown Capability \"Shader|Int8\"");
    assert_eq!(error("\u{1b}"), "unknown Capability \"\\u{1b}\"");
    let error = "OpLaod".parse::<Opcode>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown op \"OpLaod\"; did you mean OpLoad?"
    );
    assert!("65536".parse::<Opcode>().is_err());
    assert!("Pure|".parse::<FunctionControl>().is_err());
}

#[test]
fn the_compiler_names_a_view_after_its_op() {
    assert!(type_name::<op::Load>().contains("::op::Load"));
    assert!(type_name::<op::gl::Sqrt>().contains("::op::gl::Sqrt"));
}
