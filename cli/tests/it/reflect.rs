//! `spirv-ops reflect`.

use crate::run::Folder;
use serde_json::{Value, json};
use spirv_ops::{Module, reflect::Reflection};

const SPEC_SIZED: &str = include_str!("../../../tests/fixtures/reflect/reflect_spec_sized.spvasm");
const INDIRECT: &str = include_str!("../../../tests/fixtures/reflect/reflect_indirect_use.spvasm");
const STAGES: &str = include_str!("../../../tests/fixtures/reflect/stages.spvasm");

fn folder_with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "m.spv",
        &Module::from_assembly(text).unwrap().serialize().unwrap(),
    );
    folder
}

fn json_of(folder: &Folder, line: &str) -> (i32, Value) {
    let outcome = folder.run(line, b"");
    (
        outcome.status,
        serde_json::from_slice(&outcome.stdout).unwrap(),
    )
}

/// Fields may be added to the format, and none may change.
fn assert_holds(found: &Value, stored: &Value, path: &str) {
    match (found, stored) {
        (Value::Object(found), Value::Object(stored)) => {
            for (key, stored) in stored {
                let path = format!("{path}.{key}");
                assert_holds(found.get(key).expect(&path), stored, &path);
            }
        }
        (Value::Array(found), Value::Array(stored)) if found.len() == stored.len() => {
            for (index, (found, stored)) in found.iter().zip(stored).enumerate() {
                assert_holds(found, stored, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(found, stored, "{path}"),
    }
}

#[test]
fn the_json_keeps_its_format() {
    let stored = include_str!("../../../tests/fixtures/reflect/stages.json");
    let (status, found) = json_of(&folder_with(STAGES), "reflect --json m.spv");
    assert_eq!(status, 0);
    assert_holds(&found, &serde_json::from_str(stored).unwrap(), "");
}

#[test]
fn the_json_is_the_librarys_answer() {
    let (_, mut found) = json_of(&folder_with(STAGES), "reflect --json m.spv");
    let read: Reflection = serde_json::from_value(found[0].take()).unwrap();
    assert_eq!(
        read,
        Module::from_assembly(STAGES).unwrap().reflect().unwrap()
    );
}

#[test]
fn tables_are_aligned() {
    let outcome = folder_with(SPEC_SIZED).run("reflect --spec 4=5 m.spv", b"");
    let expected = "\
m.spv

  set  binding  descriptor      count  size  name
  2    1        uniform_buffer  1      176   Rig

  block     offset  size  type           notes
  Rig               176   Rig            set 2, binding 1
    used    0       4     u32
    halves  16      160   vec4<f32>[10]  array stride 16, unused

  spec id  type  default  given  name
  4        u32   3        5      bones

  entry point go (compute)
    modes: LocalSize 1 1 1
    workgroup size: 1 x 1 x 1

    uses  set  binding  access
    Rig   2    1        read
";
    assert_eq!(String::from_utf8(outcome.stdout).unwrap(), expected);
}

#[test]
fn names_stay_text() {
    let folder = folder_with(&SPEC_SIZED.replace("\"halves\"", "\"a\x1b[2J\nb\""));
    let table = String::from_utf8(folder.run("reflect m.spv", b"").stdout).unwrap();
    assert!(table.contains(r"a\u{1b}[2J\nb"), "{table}");
}

#[test]
fn a_bad_module_in_a_folder_is_reported_beside_the_others() {
    let folder = folder_with(SPEC_SIZED);
    folder.write("z.spv", b"not a module, but long enough");
    let (status, found) = json_of(&folder, "reflect --json .");
    assert_eq!(status, 1);
    assert_eq!(found[1]["bindings"][0]["size"], 112);
    assert!(found[1]["error"].is_null() && found[2]["error"].is_string());
}

#[test]
fn wrong_values_and_names_are_told() {
    let folder = folder_with(SPEC_SIZED);
    for (flags, status, message) in [
        ("--spec 4", 2, "expected ID=VALUE"),
        (
            "--spec 4=-1",
            1,
            "cannot hold the value given for spec id 4",
        ),
        ("--spec 4=0", 1, "has no length"),
        ("--spec 9=1", 1, "no input has a constant with spec id 9"),
        (
            "--entry stop",
            1,
            "no module has an entry point named \"stop\"",
        ),
    ] {
        let outcome = folder.run(&format!("reflect {flags} m.spv"), b"");
        assert_eq!(outcome.status, status, "{flags}");
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn a_pipeline_holds_what_the_chosen_entry_points_use() {
    let folder = folder_with(INDIRECT);
    let (status, found) = json_of(&folder, "reflect --pipeline --json --entry count m.spv");
    assert_eq!(status, 0);
    let stored = json!({
        "stages": [{ "path": "m.spv", "name": "count", "stage": "compute" }],
        "bindings": [
            { "set": 0, "binding": 1, "descriptor_type": "storage_image", "count": 1 },
            { "binding": 2, "size": 4, "stages": ["compute"], "write": true, "atomic": true },
        ],
        "push_constant_ranges": [],
        "problems": [],
    });
    assert_holds(&found, &stored, "");
    let (_, found) = json_of(
        &folder,
        "reflect --pipeline --declared --json --entry count m.spv",
    );
    assert_eq!(found["bindings"].as_array().unwrap().len(), 4);
}

#[test]
fn stages_that_do_not_fit_fail() {
    let folder = folder_with(STAGES);
    let outcome = folder.run("reflect --pipeline m.spv", b"");
    assert_eq!(outcome.status, 1);
    let message = "error: fog: the fragment stage has an input at location 1, component 0, \
                   which the vertex stage does not write\n";
    assert_eq!(outcome.stderr, message);
    let stored = json!({
        "push_constant_ranges": [{ "offset": 16, "size": 40, "stages": ["vertex"] }],
        "problems": [{ "kind": "unwritten_input", "stage": "fragment", "location": 1, "set": null }],
    });
    assert_holds(
        &json_of(&folder, "reflect --pipeline --json m.spv").1,
        &stored,
        "",
    );
}

#[test]
fn a_tree_that_doubles_at_each_level_is_refused_quickly() {
    let mut text = String::from("OpDecorate %it Binding 0\nOpDecorate %s40 Block\n");
    let mut types = String::from("%s0 = OpTypeFloat 32\n");
    for (inner, outer) in (0..40).zip(1..) {
        text += &format!("OpMemberDecorate %s{outer} 0 Offset 0\n");
        text += &format!("OpMemberDecorate %s{outer} 1 Offset 0\n");
        types += &format!("%s{outer} = OpTypeStruct %s{inner} %s{inner}\n");
    }
    text += &(types + "%p = OpTypePointer Uniform %s40\n%it = OpVariable %p Uniform");
    let outcome = folder_with(&text).run("reflect m.spv", b"");
    assert_eq!(outcome.status, 1);
    assert!(
        outcome.stderr.contains("above the limit"),
        "{}",
        outcome.stderr
    );
}
