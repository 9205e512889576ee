use super::{binary, raw, text};
use spirv_ops::asm::assemble;

fn constant(ty: &str, literal: &str) -> String {
    format!("%1 = OpType{ty}\n%2 = OpConstant %1 {literal}\n")
}

fn bits(ty: &str, literal: &str) -> u128 {
    let words = binary(&constant(ty, literal));
    let value = &words[5 + (words[5] >> 16) as usize + 3..];
    value
        .iter()
        .rev()
        .fold(0, |bits, &word| bits << 32 | u128::from(word))
}

#[test]
fn each_form_is_read_and_written() {
    for (ty, literal, wanted) in [
        ("Int 8 1", "-128", 0xffff_ff80),
        ("Int 16 0", "65535", 0xffff),
        ("Int 32 0", "4294967295", 0xffff_ffff),
        ("Int 48 1", "-2", 0xffff_ffff_ffff_fffe),
        ("Int 64 1", "-9223372036854775808", 1 << 63),
        (
            "Int 128 0",
            "340282366920938463463374607431768211455",
            u128::MAX,
        ),
        ("Int 96 1", "-1", (1 << 96) - 1),
        ("Float 32", "-0", 0x8000_0000),
        ("Float 32", "0.100000001", 0x3dcc_cccd),
        ("Float 32", "100.5", 0x42c9_0000),
        ("Float 32", "0.000122070312", 0x3900_0000),
        ("Float 32", "3.05175781e-05", 0x3800_0000),
        ("Float 32", "1e+09", 0x4e6e_6b28),
        ("Float 32", "0x1p-149", 1),
        ("Float 32", "-0x1p+128", 0xff80_0000),
        ("Float 32", "0x1.800002p+128", 0x7fc0_0001),
        ("Float 64", "10000000000", 0x4202_a05f_2000_0000),
        ("Float 64", "0.10000000000000001", 0x3fb9_9999_9999_999a),
        ("Float 64", "0x1.0000000000001p+1024", 0x7ff0_0000_0000_0001),
        ("Float 16", "0x0p+0", 0),
        ("Float 16", "0x1.804p+16", 0x7e01),
        ("Float 16", "0x1p-24", 1),
        ("Float 16 BFloat16KHR", "0x1.02p+0", 0x3f81),
        ("Float 8 Float8E4M3EXT", "-0x1.ep+8", 0xff),
        ("Float 8 Float8E5M2EXT", "0x1.4p+0", 0x3d),
        ("Float 4 Float4E2M1EXT", "0x1p-1", 1),
        ("Float 4 Float4E2M1EXT", "-0x1.8p+2", 0xf),
        ("Float 6 Float6E2M3EXT", "0x1.8p-2", 3),
        ("Float 6 Float6E3M2EXT", "0x1.cp+4", 0x1f),
        ("Float 8 Float8UnsignedE8M0EXT", "0x1p-127", 0),
        ("Float 8 Float8UnsignedE8M0EXT", "0x1p+128", 0xff),
        ("Float 8 MXInt8EXT", "0x0p+0", 0),
        ("Float 8 MXInt8EXT", "-0x1.fcp+0", 0x81),
        ("Float 8 MXInt8EXT", "-0x1p+1", 0x80),
        ("Float 128", "!1 !0 !0 !2", 2 << 96 | 1),
    ] {
        assert_eq!(bits(ty, literal), wanted, "{ty} {literal}");
        assert_eq!(
            text(&binary(&constant(ty, literal)), raw),
            constant(ty, literal)
        );
    }
}

#[test]
fn other_spellings_are_read_as_spirv_as_reads_them() {
    for (ty, literal, wanted) in [
        ("Int 8 1", "0xff", 0xffff_ffff),
        ("Int 8 1", "-0x80", 0xffff_ff80),
        ("Int 32 0", "010", 8),
        ("Int 32 0", "+10", 10),
        ("Float 32", ".5", 0x3f00_0000),
        ("Float 32", "1e-50", 0),
        ("Float 32", "0x10.8p0", 0x4184_0000),
        ("Float 32", "0x1.fffffffp0", 0x3fff_ffff),
        ("Float 32", "0x1.8p129", 0x7f80_0000),
        ("Float 16", "1.9999", 0x3fff),
        ("Float 16", "65519", 0x7bff),
        ("Float 16 BFloat16KHR", "1.1", 0x3f8c),
        ("Float 8 Float8E4M3EXT", "448", 0x7e),
        ("Float 4 Float4E2M1EXT", "1.9", 3),
        ("Float 6 Float6E3M2EXT", "28", 0x1f),
        ("Float 8 Float8UnsignedE8M0EXT", "8", 0x82),
        ("Float 8 MXInt8EXT", "0.75", 0x30),
    ] {
        assert_eq!(bits(ty, literal), wanted, "{ty} {literal}");
    }
}

#[test]
fn decimals_at_both_ends_of_e4m3_keep_their_value() {
    assert_eq!(bits("Float 8 Float8E4M3EXT", "288"), 0x79);
    assert_eq!(bits("Float 8 Float8E4M3EXT", "1e-40"), 0);
}

#[test]
fn what_does_not_fit_is_refused() {
    for (ty, literal, cause) in [
        ("Int 8 1", "128", "does not fit in a signed 8-bit"),
        ("Int 8 1", "-129", "does not fit"),
        ("Int 8 0", "0x100", "does not fit"),
        (
            "Int 128 0",
            "340282366920938463463374607431768211456",
            "does not fit",
        ),
        ("Int 32 0", "-0", "is negative"),
        ("Int 32 0", "09", "expected an unsigned 32-bit integer"),
        ("Int 32 0", "1.0", "expected an unsigned 32-bit integer"),
        ("Int 0 0", "0", "no literal form"),
        ("Int 4000000000 0", "0", "no literal form"),
        ("Float 32", "1e39", "does not fit"),
        ("Float 64", "1e400", "does not fit"),
        ("Float 16", "65536", "does not fit"),
        ("Float 8 Float8E4M3EXT", "460", "does not fit"),
        ("Float 8 Float8E4M3EXT", "0x1p9", "does not fit"),
        ("Float 4 Float4E2M1EXT", "6.5", "does not fit"),
        ("Float 4 Float4E2M1EXT", "0x1p3", "does not fit"),
        ("Float 32 Float4E2M1EXT", "1", "cannot be 32 bits wide"),
        ("Float 8 Float8UnsignedE8M0EXT", "0", "does not fit"),
        ("Float 8 Float8UnsignedE8M0EXT", "3", "cannot be exactly"),
        ("Float 8 MXInt8EXT", "2", "does not fit"),
        ("Float 8 MXInt8EXT", "0.3", "cannot be exactly"),
        ("Float 32", "inf", "expected a float"),
        ("Float 32", "--1", "expected a float"),
        ("Float 32", "0x1", "expected a float"),
        ("Float 32", "0x1p", "expected a float"),
        ("Float 8", "1", "no literal form"),
        ("Bool", "1", "must be an integer or float type"),
    ] {
        let errors = assemble(&constant(ty, literal)).unwrap_err();
        assert!(errors.errors()[0].message().contains(cause), "{errors}");
    }
}

#[test]
fn every_small_float_survives_its_text() {
    let formats = [
        ("16", 16, 7),
        ("16 BFloat16KHR", 16, 7),
        ("8 Float8E4M3EXT", 8, 1),
        ("8 Float8E5M2EXT", 8, 1),
        ("8 Float8UnsignedE8M0EXT", 8, 1),
        ("8 MXInt8EXT", 8, 1),
        ("6 Float6E2M3EXT", 6, 1),
        ("6 Float6E3M2EXT", 6, 1),
        ("4 Float4E2M1EXT", 4, 1),
    ];
    for (ty, width, step) in formats {
        let constants: String = (0..1 << width)
            .step_by(step)
            .map(|bits| format!("%2 = OpConstant %1 !{bits}\n"))
            .collect();
        let words = binary(&format!("%1 = OpTypeFloat {ty}\n{constants}"));
        assert!(binary(&text(&words, raw)) == words, "{ty}");
    }
}

#[test]
fn a_case_is_as_wide_as_its_selector() {
    let source = "%1 = OpTypeInt 64 1\n%2 = OpUndef %1\nOpSwitch %2 %3 -1 %4\n";
    assert!(binary(source).ends_with(&[0x6_00fb, 2, 3, u32::MAX, u32::MAX, 4]));
    assert_eq!(text(&binary(source), raw), source);
}
