use super::{FLOW, binary, preserving};
use spirv_ops::{
    Module,
    asm::{AssembleOptions, assemble, assemble_with},
    spec::Version,
};

fn body(text: &str) -> Vec<u32> {
    assemble(text).unwrap()[5..].to_vec()
}

#[test]
fn ids_count_up_in_the_order_of_their_words() {
    let words = assemble("%9 = OpUndef %ty\nOpReturnValue %9\nOpBranch %09").unwrap();
    assert_eq!(words[3..], [4, 0, 0x3_0001, 1, 2, 0x2_00fe, 2, 0x2_00f9, 3]);
}

#[test]
fn names_fill_the_gaps_between_preserved_ids() {
    let words = binary("%a = OpTypeStruct %b %1 %0x3 %c %4000000000");
    assert_eq!(
        words[3..],
        [4_000_000_001, 0, 0x7_001e, 2, 4, 1, 3, 5, 4_000_000_000]
    );
}

#[test]
fn the_version_is_the_option_or_a_leading_comment_or_the_newest() {
    let version = |text, version| {
        let options = AssembleOptions {
            version,
            ..Default::default()
        };
        assemble_with(text, &options).unwrap()[1]
    };
    let newest = version("OpNop", None);
    assert_eq!(newest, version("OpNop", Some(Version::NEWEST)));
    assert_eq!(
        version("\u{feff}; SPIR-V\r\n ; Version: 1.2\r\nOpNop", None),
        0x1_0200
    );
    assert_eq!(
        version("; Version: 1.2\nOpNop", Some(Version::new(1, 0))),
        0x1_0000
    );
    assert_eq!(version("OpNop\n; Version: 1.2", None), newest);
    assert_eq!(version("; Version: 1.20\nOpNop", None), newest);
}

#[test]
fn layout_means_nothing() {
    let saved = format!(
        "\u{feff}{}",
        FLOW.replace('\n', " \r\n\r\n\t").replace(" = ", "\t=\t")
    );
    assert_eq!(assemble(&saved), assemble(FLOW));
    assert_eq!(assemble(&FLOW.replace('\n', "\r")), assemble(FLOW));
    assert_eq!(
        body("%a=OpTypeInt;why\n32\n0 OpNop"),
        [0x4_0015, 1, 32, 0, 0x1_0000]
    );
}

#[test]
fn aliases_mean_what_their_names_do() {
    let aliased = "OpDecorateStringGOOGLE %a HlslSemanticGOOGLE \"x\"";
    assert_eq!(
        body(aliased),
        body("OpDecorateString %a UserSemantic \"x\"")
    );
}

#[test]
fn parameters_follow_a_mask_from_its_lowest_bit_up() {
    assert_eq!(
        body("OpStore %a %b MakePointerAvailable|Aligned 4 %a"),
        [0x6_003e, 1, 2, 10, 4, 1]
    );
}

#[test]
fn after_an_immediate_operands_are_what_they_look_like() {
    assert_eq!(
        body("OpCapability !1 -4 1.5 \"a\" %b"),
        [0x6_0011, 1, -4i32 as u32, 0x3fc0_0000, 0x61, 1]
    );
    assert_eq!(body("%a = OpVariable !3 4"), [0x4_003b, 3, 1, 4]);
    assert_eq!(body("OpNop !0x20013 %a"), [0x1_0000, 0x2_0013, 1]);
}

#[test]
fn op_unknown_takes_raw_operands() {
    assert_eq!(
        body("OpUnknown(999, 4) %a 7 !8 OpNop"),
        [0x4_03e7, 1, 7, 8, 0x1_0000]
    );
}

#[test]
fn extended_ops_go_by_name_or_where_allowed_by_number() {
    let op = |set, op| {
        body(&format!(
            "%s = OpExtInstImport \"{set}\"\n%r = OpExtInst %t %s {op} %t"
        ))
        .into_iter()
        .nth_back(1)
    };
    assert_eq!(op("GLSL.std.450", "Sqrt"), Some(31));
    assert_eq!(op("NonSemantic.DebugPrintf", "DebugPrintf"), Some(1));
    assert_eq!(op("NonSemantic.DebugPrintf", "1"), Some(1));
    assert_eq!(op("NonSemantic.ClspvReflection.99", "7"), Some(7));
    assert_eq!(op("Acme.ops", "12"), Some(12));
}

#[test]
fn strings_keep_their_bytes() {
    let words = assemble_with(b"OpExtension \"\\\"\\\\\xff;\r\n\"", &preserving()).unwrap();
    assert_eq!(words[5..], [0x3_000a, 0x3bff_5c22, 0x0a0d]);
}

#[test]
fn a_module_goes_to_text_and_back() {
    let module = Module::from_assembly(FLOW).unwrap();
    let again = Module::from_assembly(&module.to_assembly().unwrap()).unwrap();
    assert_eq!(again.serialize_words().unwrap(), assemble(FLOW).unwrap());
}
