use super::FLOW;
use spirv_ops::{Limits, Module, asm::DotOptions};

/// Each named block with how many clusters are around it.
fn depths(dot: &str) -> Vec<(&str, usize)> {
    let mut depth = 0;
    let mut found = Vec::new();
    for line in dot.lines().map(str::trim) {
        depth = depth + usize::from(line.contains('{')) - usize::from(line == "}");
        let name = line
            .split_once("[label=\"%")
            .map(|(_, rest)| rest.trim_end_matches("\"]"));
        found.extend(
            name.filter(|name| name.starts_with(char::is_alphabetic))
                .map(|name| (name, depth - 1)),
        );
    }
    assert_eq!(depth, 0);
    found
}

#[test]
fn regions_are_nested_clusters() {
    let dot = Module::from_assembly(FLOW)
        .unwrap()
        .to_dot(&DotOptions::default());
    assert_eq!(
        depths(&dot),
        [
            ("dead", 1),
            ("done", 1),
            ("loop", 2),
            ("next", 2),
            ("body", 3),
            ("then", 4)
        ]
    );
    assert_eq!(
        (
            dot.matches("label=loop").count(),
            dot.matches("label=selection").count()
        ),
        (1, 2)
    );
    assert_eq!(
        (dot.matches("dashed").count(), dot.matches("dotted").count()),
        (3, 1)
    );
    for label in ["true", "false", "default", "-1", "2, 3"] {
        assert!(dot.contains(&format!("[label=\"{label}\"]")), "{label}");
    }
}

#[test]
fn clusters_stop_at_the_limit() {
    let mut module = Module::from_assembly(FLOW).unwrap();
    let limits = Limits {
        max_region_nesting: 1,
        ..Default::default()
    };
    module.set_limits(limits);
    assert_eq!(
        depths(&module.to_dot(&DotOptions::default())).last(),
        Some(&("then", 2))
    );
}

#[test]
fn a_modules_own_text_stays_text() {
    let source = FLOW
        .replace("\"then\"", "\"\\\"]; }\"")
        .replace("OpReturn", "%s = OpString \"\\\"&\n\"\nOpReturn");
    let options = DotOptions {
        instructions: true,
        ..Default::default()
    };
    let dot = Module::from_assembly(&source).unwrap().to_dot(&options);
    assert!(dot.contains("[label=\"%_____:\\l\""), "{dot}");
    assert!(
        dot.contains("OpString \\\"\\\\\\\"&amp;\u{fffd}\\\"\\l"),
        "{dot}"
    );
}
