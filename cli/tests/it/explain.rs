//! `spirv-ops explain`.

use assert_cmd::{Command, assert::Assert};

fn explain(name: &str) -> Assert {
    Command::new(env!("CARGO_BIN_EXE_spirv-ops"))
        .args(["explain", name])
        .assert()
}

fn text(name: &str) -> String {
    String::from_utf8(
        explain(name)
            .success()
            .stderr("")
            .get_output()
            .stdout
            .clone(),
    )
    .unwrap()
}

fn error(name: &str) -> String {
    String::from_utf8(explain(name).code(1).stdout("").get_output().stderr.clone()).unwrap()
}

fn headings(name: &str) -> Vec<String> {
    text(name)
        .lines()
        .filter(|line| line.starts_with(char::is_alphabetic))
        .map(str::to_owned)
        .collect()
}

#[test]
fn an_op_is_found_by_name_alias_or_opcode() {
    let expected = "\
OpSDot: opcode 4450
  Result        an id, with a result type
  Operands      vector_1: value id
                vector_2: value id
                packed_vector_format: PackedVectorFormat, optional
  Version       1.6 and later
  Capabilities  DotProduct
  Extensions    SPV_KHR_integer_dot_product
  Aliases       OpSDotKHR
";
    for name in [
        "OpSDot",
        "SDot",
        "OpSDotKHR",
        "4450",
        "0x1162",
        " OpSDot\r\n",
    ] {
        assert_eq!(text(name), expected, "{name}");
    }
}

#[test]
fn an_enumerant_shows_its_parameters_and_needs() {
    let expected = "\
MemoryAccess.MakePointerAvailable: mask bit 0x8
  Parameters    scope: Scope id
  Version       1.5 and later
  Capabilities  VulkanMemoryModel
  Extensions    SPV_KHR_vulkan_memory_model
  Aliases       MakePointerAvailableKHR
";
    for name in [
        "MakePointerAvailableKHR",
        "MemoryAccess::MakePointerAvailable",
        "MemoryAccess.8",
    ] {
        assert_eq!(text(name), expected, "{name}");
    }
    assert!(text("BufferBlock").contains("Version       1.0 to 1.3\n"));
    assert!(text("Capability.Shader").contains("Implies       Matrix\n"));
    assert_eq!(headings("2D"), headings("Dim2D"));
}

#[test]
fn a_name_with_several_meanings_shows_each_until_it_is_narrowed() {
    assert_eq!(
        headings("Uniform"),
        [
            "StorageClass.Uniform: value 2",
            "Decoration.Uniform: value 26"
        ]
    );
    assert_eq!(
        headings("StorageClass.Uniform"),
        ["StorageClass.Uniform: value 2"]
    );
    for name in ["Sqrt", "GL.Sqrt", "GLSL.std.450.Sqrt", "GL.31"] {
        assert_eq!(
            headings(name),
            ["Sqrt: instruction 31 of GLSL.std.450"],
            "{name}"
        );
    }
}

#[test]
fn pairs_and_enums_are_spelt_out() {
    assert!(text("OpPhi").contains("incoming: value id and block id, repeated\n"));
    assert!(text("MemoryModel").contains("MemoryModel: enum\n           0  Simple\n"));
}

#[test]
fn a_typo_gets_a_suggestion() {
    for (typo, meant) in [
        ("OpIAdt", "OpIAdd"),
        ("iadd", "OpIAdd"),
        ("AcessChain", "OpAccessChain"),
        ("StorageClass.Unifrom", "StorageClass.Uniform"),
        ("StorageClas.Uniform", "Uniform"),
    ] {
        assert_eq!(
            error(typo),
            format!("error: no op, enum or enumerant is named {typo:?}; did you mean {meant}?\n")
        );
    }
}

#[test]
fn what_is_near_nothing_is_refused_plainly() {
    assert_eq!(error("9"), "error: no op has opcode 9\n");
    assert_eq!(error("65597"), "error: no op has opcode 65597\n");
    assert_eq!(error(""), "error: no op, enum or enumerant is named \"\"\n");
    assert!(!error("\x1b[2Jé").contains('\x1b'));
}
