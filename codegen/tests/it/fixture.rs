//! A checkout with a grammar of a few ops, and ways to run the command in it.

use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};
use tempfile::TempDir;

pub const CORE: &str = "spirv.core.grammar.json";
pub const MATH: &str = "extinst.math.grammar.json";

/// Operands from `Kind`, `Kind?` or `Kind* label`, parted by `;`.
pub fn operands(text: &str) -> Value {
    let one = |text: &str| {
        let (kind, name) = text
            .split_once(' ')
            .map_or((text, None), |(kind, name)| (kind, Some(name)));
        let bare = kind.trim_end_matches(['?', '*']);
        json!({ "kind": bare, "quantifier": &kind[bare.len()..], "name": name })
    };
    text.split(';')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(one)
        .collect()
}

pub fn op(name: &str, opcode: u32, listed: &str) -> Value {
    json!({ "opname": name, "opcode": opcode, "operands": operands(listed) })
}

pub fn enumerant(name: &str, value: u32, parameters: &str) -> Value {
    json!({ "enumerant": name, "value": value, "parameters": operands(parameters) })
}

/// The JSON files of a grammar, by name.
#[derive(Clone)]
pub struct Grammar(pub BTreeMap<String, Value>);

impl Grammar {
    pub fn new() -> Self {
        let mut add = op(
            "OpIAdd",
            128,
            "IdResultType; IdResult; IdRef Left; IdRef Right",
        );
        add["class"] = "Arithmetic".into();
        let instructions = [
            op("OpNop", 0, ""),
            op("OpTypeInt", 21, "IdResult; LiteralInteger Width"),
            op(
                "OpLoad",
                61,
                "IdResultType; IdResult; IdRef Pointer; Access?",
            ),
            add,
            op("OpBranch", 249, "IdRef Target"),
        ];
        let core = json!({
            "major_version": 1, "minor_version": 6, "revision": 3,
            "instructions": instructions, "operand_kinds": [],
        });
        let math = json!({ "instructions": [op("Sqrt", 1, "IdRef x")] });
        Self([(CORE.into(), core), (MATH.into(), math)].into())
            .with_kind("Capability", "ValueEnum", &[enumerant("Shader", 1, "")])
            .with_kind(
                "Storage",
                "ValueEnum",
                &[enumerant("Input", 1, ""), enumerant("Output", 3, "")],
            )
            .with_kind(
                "Access",
                "BitEnum",
                &[
                    enumerant("Volatile", 1, ""),
                    enumerant("Aligned", 2, "LiteralInteger Bytes"),
                ],
            )
    }

    pub fn list(&mut self, key: &str) -> &mut Vec<Value> {
        self.0.get_mut(CORE).unwrap()[key].as_array_mut().unwrap()
    }

    pub fn with(mut self, op: Value) -> Self {
        self.list("instructions").push(op);
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.list("instructions").retain(|op| op["opname"] != name);
        self.list("operand_kinds")
            .retain(|kind| kind["kind"] != name);
        self.0.remove(name);
        self
    }

    /// Adds the op in place of the one with its opcode.
    pub fn changing(mut self, op: Value) -> Self {
        self.list("instructions")
            .retain(|other| other["opcode"] != op["opcode"]);
        self.with(op)
    }

    /// Gives `OpIAdd` these operands after its result.
    pub fn with_add(self, operands: &str) -> Self {
        let mut add = op(
            "OpIAdd",
            128,
            &format!("IdResultType; IdResult; {operands}"),
        );
        add["class"] = "Arithmetic".into();
        self.changing(add)
    }

    /// Adds the kind, in place of any of that name.
    pub fn with_kind(self, name: &str, category: &str, enumerants: &[Value]) -> Self {
        let mut grammar = self.without(name);
        grammar
            .list("operand_kinds")
            .push(json!({ "kind": name, "category": category, "enumerants": enumerants }));
        grammar
    }

    pub fn with_file(mut self, name: &str, json: Value) -> Self {
        self.0.insert(name.into(), json);
        self
    }
}

/// The project's own folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn run_in(folder: &Path, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_codegen"));
    command
        .current_dir(folder)
        .env_remove("SPIRV_OPS_GRAMMAR")
        .args(args)
        .output()
        .unwrap()
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Every file in and under the folder, but for git's own.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.file_name() != ".git")
    {
        let path = entry.path();
        let name = PathBuf::from(entry.file_name());
        if path.is_dir() {
            files.insert(name.clone(), String::new());
            files.extend(
                tree(&path)
                    .into_iter()
                    .map(|(inner, text)| (name.join(inner), text)),
            );
        } else {
            files.insert(name, fs::read_to_string(path).unwrap());
        }
    }
    files
}

/// Asserts that the text holds each piece, however it is spaced and wrapped.
#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    let squeeze = |text: &str| {
        text.split_whitespace()
            .collect::<String>()
            .replace(",]", "]")
            .replace(",)", ")")
    };
    for piece in pieces {
        assert!(
            squeeze(text).contains(&squeeze(piece)),
            "no `{piece}` in:\n{text}"
        );
    }
}

/// The message without the line numbers of JSON files, which move with the fixture.
pub fn without_json_lines(message: &str) -> String {
    let mut parts = message.split(".json:");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit() || it == ':');
        text += &format!(".json:{rest}");
    }
    text
}

pub struct Checkout(TempDir);

impl Checkout {
    pub fn new() -> Self {
        Self::of(&Grammar::new())
    }

    pub fn of(grammar: &Grammar) -> Self {
        let checkout = Self(TempDir::new().unwrap());
        checkout.grammar("grammar/khronos", grammar).define("");
        checkout.write("codegen/Cargo.toml", "");
        checkout
    }

    /// One with the project's own grammar and definitions.
    pub fn of_project() -> Self {
        let checkout = Self::of(&Grammar::new().without(MATH));
        checkout.copy(&root().join("grammar"), "grammar");
        checkout
    }

    pub fn copy(&self, from: &Path, to: &str) -> &Self {
        for (path, text) in tree(from).iter().filter(|(_, text)| !text.is_empty()) {
            self.write(&format!("{to}/{}", path.display()), text);
        }
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
        self
    }

    pub fn grammar(&self, folder: &str, grammar: &Grammar) -> &Self {
        grammar.0.iter().fold(self, |_, (name, json)| {
            self.write(&format!("{folder}/{name}"), &format!("{json:#}"))
        })
    }

    pub fn define(&self, toml: &str) -> &Self {
        self.write("grammar/ops/own.toml", toml)
    }

    pub fn run(&self, args: &[&str]) -> Output {
        run_in(self.0.path(), args)
    }

    #[track_caller]
    pub fn text(&self, args: &[&str]) -> String {
        succeeded(self.run(args))
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--format", "json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.run(args);
        let message = String::from_utf8(output.stderr)
            .unwrap()
            .replace("\\own", "/own");
        assert_eq!(output.status.code(), Some(1), "{message}");
        message
    }

    /// What a run that succeeds prints to standard error.
    #[track_caller]
    pub fn warnings(&self, args: &[&str]) -> String {
        let output = self.run(args);
        let message = String::from_utf8(output.stderr.clone()).unwrap();
        succeeded(output);
        message.replace('\\', "/")
    }

    /// All the generated code.
    #[track_caller]
    pub fn emit(&self, args: &[&str]) -> String {
        let out = TempDir::new().unwrap();
        self.text(&[&["emit", "--out", out.path().to_str().unwrap()], args].concat());
        tree(out.path()).into_values().collect()
    }

    /// Why nothing is generated.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let message = self.error(&["emit", "--out", "out"]);
        assert!(!self.path("out").exists());
        message
    }

    /// Runs git here, apart from the user's own settings.
    pub fn git(&self, args: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(self.0.path())
            .env("GIT_CONFIG_GLOBAL", self.path("none"))
            .env_remove("GIT_DIR");
        succeeded(
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(args)
                .output()
                .unwrap(),
        );
    }
}
