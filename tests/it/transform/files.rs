//! File tests of passes. `tests/passes/PASS/NAME.spvasm` is a module, and `NAME.out` beside it is
//! what must become of it: a module, or an error. A comment gives the command:
//!
//! ```text
//! ; opt: --inline --dce --entry main --target-env vulkan1.3
//! ; link: --create-library
//! ```
//!
//! `link` also takes `NAME.b.spvasm`, `NAME.c.spvasm` and so on. A module is of the latest version
//! that the environment has, unless it has a line such as `; version: 1.3`. Every result must be
//! valid, and `opt` must not change it a second time.
//!
//! `PASSES=text` runs only the files whose path holds that text. `BLESS=1` writes the `.out` files.

use crate::case_files;
use crate::modules::spirv_val_for;
use spirv_ops::{
    Module,
    analysis::{SpecValue, Target},
    asm::{AssembleOptions, DisassembleOptions},
    passes::{
        DceOptions, FoldBranches, Freeze, InlineOptions, LinkOptions, OptimizeOptions, PassError,
        SpecializeOptions,
    },
    verify,
};
use std::{fs, path::PathBuf};

struct Case {
    path: PathBuf,
    text: String,
}

fn cases() -> Vec<Case> {
    let files = case_files::read("passes", "PASSES").into_iter();
    files.map(|(path, text)| Case { path, text }).collect()
}

fn directive<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let rest = text.lines().find_map(|line| line.strip_prefix(prefix));
    rest.map(str::trim)
}

/// The text with another name for each id.
fn renamed(text: &str, mut new_name: impl FnMut(&str) -> String) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        let words = line.split(' ').map(|word| match word.strip_prefix('%') {
            Some(name) => format!("%{}", new_name(name)),
            None => word.to_owned(),
        });
        lines.push(words.collect::<Vec<_>>().join(" ") + "\n");
    }
    lines.concat()
}

impl Case {
    fn is_link(&self) -> bool {
        directive(&self.text, "; link:").is_some()
    }

    fn flags(&self) -> Vec<&str> {
        let flags = directive(&self.text, "; opt:").or(directive(&self.text, "; link:"));
        let flags = flags.expect("a line that starts with `; opt:` or `; link:`");
        flags.split_whitespace().collect()
    }

    fn has(&self, flag: &str) -> bool {
        self.flags().contains(&flag)
    }

    /// What follows each time that the flag is given.
    fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        let flags = self.flags();
        let pairs = flags.windows(2).filter(|pair| pair[0] == flag);
        pairs.map(|pair| pair[1]).collect::<Vec<_>>().into_iter()
    }

    fn environment(&self) -> &str {
        self.values("--target-env").next().unwrap_or("spv1.6")
    }

    fn verify_options(&self) -> verify::Options {
        verify::Options {
            environment: self.environment().parse().unwrap(),
            scalar_block_layout: self.has("--scalar-block-layout"),
            ..Default::default()
        }
    }

    /// The module, and the name of each id from 1 on.
    fn assemble(&self, text: &str) -> (Module, Vec<String>) {
        let mut names: Vec<String> = Vec::new();
        let numbered = renamed(text, |name| {
            let known = names.iter().position(|it| it == name);
            names.extend(known.is_none().then(|| name.to_owned()));
            known.map_or(names.len(), |at| at + 1).to_string()
        });
        let latest = self.verify_options().environment.max_version();
        let version = directive(text, "; version:").map_or(latest, |it| it.parse().unwrap());
        let options = AssembleOptions {
            version: Some(version),
            preserve_numeric_ids: true,
            ..Default::default()
        };
        let module = Module::from_assembly_with(&numbered, &options);
        let module = module.unwrap_or_else(|error| panic!("{}: {error}", self.path.display()));
        (module, names)
    }

    fn link(&self, first: &Module) -> Result<Module, PassError> {
        let paths = ('b'..).map(|letter| self.path.with_extension(format!("{letter}.spvasm")));
        let texts = paths.map_while(|path| fs::read_to_string(path).ok());
        let others: Vec<Module> = texts.map(|text| self.assemble(&text).0).collect();
        let options = LinkOptions {
            create_library: self.has("--create-library"),
            allow_partial_linkage: self.has("--allow-partial-linkage"),
            allow_pointer_mismatch: self.has("--allow-pointer-mismatch"),
            use_highest_version: self.has("--use-highest-version"),
            verify: self.verify_options(),
            ..Default::default()
        };
        let modules: Vec<&Module> = [first].into_iter().chain(&others).collect();
        Module::link(&modules, &options)
    }

    /// Runs the pass that the flag names, if it names one.
    fn run_pass(&self, flag: &str, module: &mut Module) -> Result<(), PassError> {
        let verify = self.verify_options();
        let optimizer = OptimizeOptions {
            keep_bindings: self.has("--keep-bindings"),
            verify: verify.clone(),
            ..Default::default()
        };
        match flag {
            "-O" => module.optimize(&optimizer),
            "--split-variables" => module.split_variables(&optimizer),
            "--promote-variables" => module.promote_variables(&optimizer),
            "--fold" => module.fold(&optimizer),
            "--number-values" => module.number_values(&optimizer),
            "--simplify-control-flow" => module.simplify_control_flow(&optimizer),
            "--strip-nonsemantic" => module.run_verified(&verify, |it| Ok(it.strip_nonsemantic()?)),
            "--dce" => module.remove_dead_code(&DceOptions {
                entry_points: self.values("--entry").map(Into::into).collect(),
                keep_bindings: self.has("--keep-bindings"),
                verify,
                ..Default::default()
            }),
            "--inline" => module.inline_calls(&InlineOptions {
                verify,
                ..Default::default()
            }),
            "--specialize" | "--specialize=given" => module.specialize(&SpecializeOptions {
                values: (self.values("--spec"))
                    .map(|it| it.parse::<SpecValue>().unwrap())
                    .collect(),
                freeze: match flag {
                    "--specialize" => Freeze::All,
                    _ => Freeze::Given,
                },
                fold_branches: match self.values("--fold-branches").next() {
                    Some("all") => FoldBranches::All,
                    Some("none") => FoldBranches::None,
                    _ => FoldBranches::Given,
                },
                verify,
                ..Default::default()
            }),
            "--canonicalize" => module.run_verified(&verify, |it| Ok(it.canonicalize()?)),
            "--strip-debug" => module.run_verified(&verify, |it| {
                it.strip_debug();
                Ok(())
            }),
            "--update-vce" => {
                let mut target = Target::from(verify.environment);
                if let Some(version) = self.values("--max-version").next() {
                    target = target.max_version(version.parse().unwrap());
                }
                module.update_vce(&target)?;
                module
                    .verify_with(&verify)
                    .map_err(PassError::InvalidOutput)
            }
            _ => Ok(()),
        }
    }

    fn opt(&self, input: &Module) -> Result<Module, PassError> {
        let mut module = input.clone();
        for flag in self.flags() {
            self.run_pass(flag, &mut module)?;
        }
        Ok(module)
    }

    /// The result, and the names of its ids if it has kept their numbers.
    fn run(&self) -> (Result<Module, PassError>, Option<Vec<String>>) {
        let (input, names) = self.assemble(&self.text);
        if self.is_link() {
            (self.link(&input), None)
        } else if self.has("-O") {
            (self.opt(&input), None)
        } else {
            (self.opt(&input), Some(names))
        }
    }

    /// What the `.out` file must hold.
    fn outcome(&self) -> String {
        let (module, names) = match self.run() {
            (Ok(module), names) => (module, names),
            (Err(error), _) => return format!("error: {error}\n"),
        };
        let options = DisassembleOptions {
            raw_ids: names.is_some(),
            indent: false,
            header: false,
            ..Default::default()
        };
        let mut text = module.to_assembly_with(&options).unwrap();
        let version = module.header().version();
        if let Some(names) = names {
            let again = match self.opt(&module) {
                // The first run has frozen it.
                Err(PassError::UnknownConstant { .. }) => module,
                again => again.unwrap(),
            };
            let again = again.to_assembly_with(&options);
            assert_eq!(
                again.unwrap(),
                text,
                "{}: a second run",
                self.path.display()
            );
            text = renamed(&text, |number| {
                let name = names.get(number.parse::<usize>().unwrap() - 1);
                name.map_or(number, String::as_str).to_owned()
            });
        }
        format!("; version: {version}\n{text}")
    }
}

#[test]
fn each_file_gives_its_expected_output() {
    let mut failures = Vec::new();
    for case in cases() {
        let path = case.path.with_extension("out");
        let outcome = case.outcome();
        let expected = fs::read_to_string(&path).unwrap_or_default();
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, outcome).unwrap();
        } else if !outcome.lines().eq(expected.lines()) {
            failures.push(format!("{} differs from:\n{outcome}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_what_becomes_of_each_file() {
    let mut failures = Vec::new();
    // It is not told of relaxations.
    for case in cases().iter().filter(|it| !it.has("--scalar-block-layout")) {
        if let Ok(module) = case.run().0
            && let Err(said) = spirv_val_for(&module.serialize().unwrap(), case.environment())
        {
            failures.push(format!("{}: {said}", case.path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
