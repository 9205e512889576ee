//! `spirv-ops cfg`.

use crate::dis::{FLOW, assembled, refusal, run, success};

const HELPER: &str =
    "%helper = OpFunction %void None %signature\n%only = OpLabel\nOpKill\nOpFunctionEnd";

fn graph(flags: &[&str]) -> String {
    let text = FLOW.replace(
        "OpName %loop",
        "OpName %helper \"helper(f1;\"\nOpName %loop",
    ) + HELPER;
    String::from_utf8(success(run(&[&["cfg"], flags].concat(), assembled(&text)))).unwrap()
}

#[test]
fn all_functions_are_drawn_or_the_one_named() {
    assert_eq!(graph(&[]).matches("\"function %").count(), 2);
    for (name, label) in [
        ("main", "main"),
        ("%1", "main"),
        ("helper", "helper_f1_"),
        ("%helper_f1_", "helper_f1_"),
    ] {
        let dot = graph(&["--function", name]);
        assert!(
            dot.matches("\"function %").count() == 1
                && dot.contains(&format!("function %{label}\"")),
            "{name}"
        );
    }
}

#[test]
fn instructions_are_listed_on_request() {
    assert!(!graph(&[]).contains("OpBranch"));
    assert!(graph(&["--instructions"]).contains("OpBranch %loop\\l"));
    assert!(!graph(&["--instructions", "--raw-id"]).contains("%loop"));
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    assert!(
        refusal(run(&["cfg", "--function", "mian"], assembled(FLOW)))
            .contains("is called \"mian\"")
    );
    assert!(refusal(run(&["cfg"], FLOW)).contains("not a SPIR-V binary"));
}
