//! The verifier's rules. Each file under `tests/rules` is a module with one op a line, and with the
//! findings that it must get written beside them:
//!
//! ```text
//! ; verify: --target-env vulkan1.2 --relax-block-layout
//! %x = OpLoad %float %nothing ; error: id_is_defined
//! ; > pointer %9 is not defined
//! ```
//!
//! A finding about the whole module stands alone on a line. What no binary can hold is made by an
//! edit: `; edit: dangle` gives that line's op an undefined operand, and `; edit: start a function`
//! adds an `OpFunction` like that line's at the end.
//!
//! `RULES=text` runs only the files whose path holds that text, and `BLESS=1` rewrites the messages.

use crate::case_files;
use spirv_ops::{
    Error, Module,
    diagnostic::Severity,
    ir::{NewOp, Place},
    spec::Version,
    verify::{DescriptorLayout, Finding, Options, Rule},
};
use std::{
    collections::BTreeSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// A finding as a file states it: the line of the op, the severity and the rule.
type Mark = (Option<usize>, Severity, String);

/// What starts a line with the message of a finding above it.
const MESSAGE: &str = "; > ";

/// Where the header has its bound.
const BOUND_BYTES: std::ops::Range<usize> = 12..16;

struct Case {
    path: PathBuf,
    text: String,
}

fn cases() -> Vec<Case> {
    let files = case_files::read("rules", "RULES").into_iter();
    files.map(|(path, text)| Case { path, text }).collect()
}

fn is_op(line: &str) -> bool {
    line.trim_start().starts_with(['%', 'O', '!'])
}

fn descriptor_layout(text: &str) -> DescriptorLayout {
    let (size, alignment) = text.split_once(':').unwrap();
    DescriptorLayout {
        size: size.parse().unwrap(),
        alignment: alignment.parse().unwrap(),
    }
}

/// The findings that a line states.
fn marks(line: &str) -> impl Iterator<Item = (Severity, &str)> {
    let comments = line
        .split(';')
        .skip(1)
        .filter(|_| !line.starts_with(MESSAGE));
    let stated = comments.filter_map(|comment| match comment.trim().split_once(": ")? {
        ("error", rules) => Some((Severity::Error, rules)),
        ("warning", rules) => Some((Severity::Warning, rules)),
        _ => None,
    });
    stated.flat_map(|(severity, rules)| rules.split(", ").map(move |rule| (severity, rule)))
}

impl Case {
    fn directive(&self, prefix: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(prefix))
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.directive("; verify:")
            .unwrap_or_default()
            .split_whitespace()
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        let mut flags = self.flags();
        while let Some(flag) = flags.next() {
            let mut value = || flags.next().unwrap();
            let limits = &mut options.limits;
            let descriptors = &mut options.descriptor_layouts;
            match flag.trim_start_matches('-') {
                "target-env" => options.environment = value().parse().unwrap(),
                "allow-unknown" => options.allow_unknown = true,
                "buffer-descriptor-layout" => descriptors.buffer = descriptor_layout(value()),
                "image-descriptor-layout" => descriptors.image = descriptor_layout(value()),
                "sampler-descriptor-layout" => descriptors.sampler = descriptor_layout(value()),
                "pedantic" => options.pedantic = true,
                "relax-logical-pointer" => options.relax_logical_pointer = true,
                "relax-block-layout" => options.relax_block_layout = true,
                "uniform-buffer-standard-layout" => options.uniform_buffer_standard_layout = true,
                "scalar-block-layout" => options.scalar_block_layout = true,
                "workgroup-scalar-block-layout" => options.workgroup_scalar_block_layout = true,
                "skip-block-layout" => options.skip_block_layout = true,
                "relax-struct-store" => options.relax_struct_store = true,
                "allow-localsizeid" => options.allow_local_size_id = true,
                "allow-offset-texture-operand" => options.allow_offset_texture_operand = true,
                "allow-vulkan-32-bit-bitwise" => options.allow_vulkan_32_bit_bitwise = true,
                "before-hlsl-legalization" => options.before_hlsl_legalization = true,
                limit => {
                    let field = match limit {
                        "max-struct-members" => &mut limits.max_struct_members,
                        "max-struct-depth" | "max-struct_depth" => &mut limits.max_struct_depth,
                        "max-local-variables" => &mut limits.max_local_variables,
                        "max-global-variables" => &mut limits.max_global_variables,
                        "max-switch-branches" => &mut limits.max_switch_branches,
                        "max-function-args" => &mut limits.max_function_args,
                        "max-control-flow-nesting-depth" => {
                            &mut limits.max_control_flow_nesting_depth
                        }
                        "max-access-chain-indexes" => &mut limits.max_access_chain_indexes,
                        "max-id-bound" => &mut limits.max_id_bound,
                        _ => panic!("{}: unknown flag {flag}", self.path.display()),
                    };
                    *field = value().parse().unwrap();
                }
            }
        }
        options
    }

    /// Its version is that of a `; Version: 1.N` line, or else the highest of its environment.
    /// A `; Bound: N` line replaces its bound.
    fn module(&self) -> Module {
        let assembled = Module::from_assembly(&self.text);
        let mut module = assembled.unwrap_or_else(|it| panic!("{}: {it}", self.path.display()));
        let stated = self.directive("; Version: 1.");
        let stated = stated.map(|minor| Version::new(1, minor.trim().parse().unwrap()));
        module.set_version(stated.unwrap_or(self.options().environment.max_version()));
        let Some(bound) = self.directive("; Bound: ") else {
            return module;
        };
        let mut binary = module.serialize().unwrap();
        binary[BOUND_BYTES].copy_from_slice(&bound.parse::<u32>().unwrap().to_le_bytes());
        spirv_ops::deserialize(&binary).unwrap()
    }

    /// Each finding with its message. An edit that leaves the module unfinished is verified inside
    /// its transaction.
    fn found(&self) -> Vec<(Mark, String)> {
        let mut found = Vec::new();
        let _ = self.module().transaction(|module| {
            self.edit(module).unwrap();
            for finding in module.findings(&self.options()) {
                let message = self.with_names(module, finding.message());
                found.push((self.mark(module, &finding), message));
            }
            Ok::<_, Error>(())
        });
        found
    }

    fn edit(&self, module: &mut Module) -> Result<(), Error> {
        let mut ops = module
            .ops()
            .zip(self.text.lines().filter(|line| is_op(line)));
        let Some((op, line)) = ops.find(|(_, line)| line.contains("; edit: ")) else {
            return Ok(());
        };
        let handle = op.handle();
        if line.contains("; edit: start a function") {
            let function = NewOp::from(op);
            return module.insert(Place::End, function).map(drop);
        }
        let dangling = NewOp::new(op.opcode()).typed(op.result_type().unwrap());
        let undefined = module.reserve_id()?;
        module.set_op(handle, dangling.operand(undefined))
    }

    fn expected(&self) -> BTreeSet<Mark> {
        let of_line = |(line, number): (&str, usize)| {
            let place = is_op(line).then_some(number);
            Vec::from_iter(marks(line).map(|(severity, rule)| (place, severity, rule.to_owned())))
        };
        self.text.lines().zip(1..).flat_map(of_line).collect()
    }

    /// The file with these messages under the lines that state their findings.
    fn with_messages(&self, found: &[(Mark, String)]) -> String {
        let mut text = String::new();
        let lines = self.text.lines().zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.starts_with(MESSAGE)) {
            text += &format!("{line}\n");
            let place = is_op(line).then_some(number);
            for ((own, _, rule), message) in found {
                if *own == place && marks(line).any(|(_, stated)| stated == rule) {
                    text += &format!("{MESSAGE}{message}\n");
                }
            }
        }
        text
    }

    /// The message with the file's names in place of the numbers of ids.
    fn with_names(&self, module: &Module, message: &str) -> String {
        let ops = || {
            module
                .ops()
                .zip(self.text.lines().filter(|line| is_op(line)))
        };
        let mut parts = message.split('%');
        let mut named = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
            let id = format!("%{}", &part[..part.len() - rest.len()]);
            let definition =
                ops().find(|(op, _)| op.result().is_some_and(|it| it.to_string() == id));
            named += definition
                .and_then(|(_, line)| line.split_whitespace().next())
                .unwrap_or(&id);
            named += rest;
        }
        named
    }

    fn mark(&self, module: &Module, finding: &Finding) -> Mark {
        let lines = self.text.lines().zip(1..).filter(|(line, _)| is_op(line));
        let mut ops = module.ops().zip(lines);
        let place = ops.find(|(op, _)| Some(op.handle()) == finding.op());
        let line = place.map(|(_, (_, number))| number);
        (line, finding.severity(), finding.rule().id().to_owned())
    }

    fn is_accepted_by_spirv_val(&self) -> bool {
        let mut command = Command::new("spirv-val");
        command
            .args(
                self.flags()
                    .filter(|flag| !matches!(*flag, "--pedantic" | "--allow-unknown")),
            )
            .arg("-");
        let mut child = command
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let binary = self.module().serialize().unwrap();
        // It may refuse a flag and leave before it reads.
        let _ = child.stdin.take().unwrap().write_all(&binary);
        child.wait().unwrap().success()
    }
}

#[test]
fn each_file_gets_the_findings_that_it_states() {
    let mut failures = String::new();
    for case in cases() {
        let found = case.found();
        let expected = case.expected();
        let path = case.path.display();
        for mark in expected
            .iter()
            .filter(|mark| found.iter().all(|(own, _)| own != *mark))
        {
            failures += &format!("{path}: missing {mark:?}\n");
        }
        for (mark, message) in found.iter().filter(|(mark, _)| !expected.contains(mark)) {
            failures += &format!("{path}: unexpected {mark:?}: {message}\n");
        }
        let text = case.with_messages(&found);
        if text.lines().eq(case.text.lines()) {
            continue;
        }
        if std::env::var_os("BLESS").is_some() {
            fs::write(&case.path, text).unwrap();
        } else {
            failures += &format!("{path}: the messages are now {found:#?}\n");
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn every_rule_fires_in_a_file_of_its_name() {
    let cases = cases();
    let fires = |rule: &Rule, case: &Case| {
        case.path.file_stem().is_some_and(|stem| stem == rule.id())
            && case.expected().iter().any(|(_, _, id)| id == rule.id())
    };
    let silent = Rule::all().filter(|rule| !cases.iter().any(|case| fires(rule, case)));
    let silent: Vec<_> = silent.collect();
    assert!(silent.is_empty(), "rules without a test file: {silent:?}");
}

#[test]
fn rules_have_distinct_ids_and_one_sentence() {
    let mut ids = BTreeSet::new();
    for rule in Rule::all() {
        assert!(ids.insert(rule.id()), "{rule:?} is declared twice");
        assert!(rule.statement().ends_with('.'), "{rule:?} has no full stop");
        assert!(
            rule.vuids().all(|vuid| vuid.starts_with("VUID-")),
            "{rule:?}"
        );
    }
}

#[test]
fn every_file_of_rules_says_what_it_follows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("spirv-ops/verify");
    for folder in ["", "memory", "module", "pipeline", "values"] {
        for path in fs::read_dir(root.join(folder))
            .unwrap()
            .map(|it| it.unwrap().path())
        {
            let text = fs::read_to_string(&path).unwrap_or_default();
            let has_rules = text
                .lines()
                .any(|line| matches!(line, "rules!(" | "cited_rules!("));
            assert!(!has_rules || text.contains("//! Follows "), "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_gives_each_file_the_same_verdict() {
    let differs = |case: &Case| {
        let is_valid = case
            .expected()
            .iter()
            .all(|(_, severity, _)| *severity != Severity::Error);
        let is_exception = case.directive("; spirv-val accepts this").is_some()
            || case.directive("; spirv-val refuses this").is_some()
            || case.text.contains("; edit: ");
        case.is_accepted_by_spirv_val() != (is_valid != is_exception)
    };
    let different: Vec<_> = cases()
        .into_iter()
        .filter(differs)
        .map(|case| case.path)
        .collect();
    assert!(different.is_empty(), "{different:#?}");
}
