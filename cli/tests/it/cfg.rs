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

#[test]
fn a_shown_name_wins_and_overloads_come_together() {
    let names = ["x", "x", "x_0", "y(f1;", "y(i1;"];
    let mut text = String::new();
    for (at, name) in names.iter().enumerate() {
        text += &format!("OpName %f{at} \"{name}\"\n");
    }
    text += "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n";
    for at in 0..names.len() {
        text += &format!(
            "%f{at} = OpFunction %void None %fn %b{at} = OpLabel OpReturn OpFunctionEnd\n"
        );
    }
    for (name, wanted) in [
        ("x", "x x_0"),
        ("%x", "x"),
        ("x_0", "x_0"),
        ("x_0_0", "x_0_0"),
        ("y", "y_f1_ y_i1_"),
        ("y(i1;", "y_i1_"),
    ] {
        let dot = success(run(&["cfg", "--function", name], assembled(&text)));
        let dot = String::from_utf8(dot).unwrap();
        let labels = dot.split("\"function %").skip(1);
        let drawn: Vec<_> = labels.filter_map(|it| it.split('"').next()).collect();
        assert_eq!(drawn.join(" "), wanted, "{name}");
    }
}

#[test]
fn no_string_is_too_long_for_graphviz() {
    let cases: String = (0..5000).map(|case| format!(" {case} %end")).collect();
    let text = format!(
        "%void = OpTypeVoid %fn = OpTypeFunction %void %u = OpTypeInt 32 0 %c = OpConstant %u 0
        %f = OpFunction %void None %fn %top = OpLabel OpSwitch %c %end{cases}
        %end = OpLabel OpReturn OpFunctionEnd"
    );
    let dot = String::from_utf8(success(run(&["cfg", "--instructions"], assembled(&text))));
    let dot = dot.unwrap();
    assert!(dot.contains(" 4999\"") && dot.split('"').all(|part| part.len() < 1000));
}
