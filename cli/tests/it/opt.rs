//! `spirv-ops opt`.

use crate::run::{Folder, SHADER};

fn bound(binary: &[u8]) -> u32 {
    spirv_ops::deserialize(binary).unwrap().header().bound()
}

#[test]
fn passes_run_in_the_order_of_their_flags() {
    let text = "%1 = OpString \"a\"\n%2 = OpTypeBool";
    let input = spirv_ops::Module::from_assembly(text)
        .unwrap()
        .serialize()
        .unwrap();
    let run = |flags: &str| {
        bound(
            &Folder::new()
                .run(&format!("opt {flags} - -o -"), &input)
                .stdout,
        )
    };
    assert_eq!(run("--strip-debug --compact-ids"), 2);
    assert_eq!(run("--compact-ids --strip-debug"), 3);
    assert_eq!(run("--compact-ids --strip-debug --compact-ids"), 2);
}

#[test]
fn with_no_pass_the_module_is_unchanged() {
    assert_eq!(Folder::new().run("opt a.spv -o -", b"").stdout, SHADER);
}

#[test]
fn a_target_without_its_pass_is_bad_usage() {
    assert_eq!(
        Folder::new()
            .run("opt --max-version 1.3 a.spv -o -", b"")
            .status,
        2
    );
}
