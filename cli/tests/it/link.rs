//! `spirv-ops link`.

use crate::run::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    let program = include_str!("../../../tests/fixtures/transform/link_array_param.spvasm");
    let library = include_str!("../../../tests/fixtures/transform/link_array_param_lib.spvasm");
    let broken = library.replace("%arg 1", "%arg 7");
    for (name, text) in [
        ("main.spv", program),
        ("lib.spv", library),
        ("bad.spv", &broken),
    ] {
        let module = spirv_ops::Module::from_assembly(text).unwrap();
        folder.write(name, &module.serialize().unwrap());
    }
    folder
}

#[test]
fn modules_are_linked_to_out_spv_by_default() {
    let folder = folder();
    assert_eq!(
        folder
            .run("link main.spv lib.spv --target-env vulkan1.3", b"")
            .status,
        0
    );
    let linked = spirv_ops::deserialize(&folder.read("out.spv")).unwrap();
    assert_eq!(linked.functions().count(), 2);
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let folder = folder();
    for (inputs, expected) in [
        ("main.spv", "imports \"middle_of\", which no module exports"),
        ("main.spv bad.spv", "bad.spv: the input is not valid"),
    ] {
        let outcome = folder.run(&format!("link {inputs}"), b"");
        assert_eq!(outcome.status, 1);
        assert!(outcome.stderr.contains(expected), "{}", outcome.stderr);
        assert!(!folder.path("out.spv").exists());
    }
    assert_eq!(
        folder
            .run("link main.spv --allow-partial-linkage", b"")
            .status,
        0
    );
}
