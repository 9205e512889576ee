//! Builds a minimal reader with each form of the deserializers, and measures the programs.

use crate::{
    build_script::{FORM_VARIABLE, GRAMMAR_VARIABLE},
    checkout::Checkout,
    definitions::quoted,
    emit::Form,
    error::{Error, Result},
    files,
    tool::programs,
};
use object::{Object, ObjectSection, SectionKind};
use serde_json::{Value, json};
use std::{
    fs,
    path::{self, Path, PathBuf},
};

const MANIFEST: &str = r#"[workspace]

[package]
name = "reader"
edition = "2024"

[[bin]]
name = "reader"
path = "main.rs"

[profile.release]
lto = true
codegen-units = 1
panic = "abort"

[dependencies]
"#;

const PROGRAM: &str = "fn main() {
    let bytes = std::fs::read(std::env::args_os().nth(1).unwrap()).unwrap();
    std::process::exit(spirv_ops::deserialize(&bytes).is_err().into());
}
";

/// A row for each form. The reader's crate stays in `target`, so that a second run is quicker.
pub(super) fn measure(checkout: &Checkout, grammar: Option<&Path>) -> Result<Value> {
    let root = absolute(&Path::new(".").join(&checkout.root))?;
    let folder = root.join("target/codegen-size");
    fs::create_dir_all(&folder).map_err(|error| Error::in_file(&folder, error))?;
    let library = quoted(&root.display().to_string());
    let manifest = format!("{MANIFEST}spirv-ops = {{ path = {library} }}\n");
    files::write(&folder.join("Cargo.toml"), manifest)?;
    files::write(&folder.join("main.rs"), PROGRAM)?;
    if let Ok(lock) = files::read(&root.join("Cargo.lock")) {
        files::write(&folder.join("Cargo.lock"), lock)?;
    }
    let grammar = grammar.map(absolute).transpose()?.unwrap_or_default();
    let mut rows = Vec::new();
    for form in Form::ALL {
        eprintln!("building the {} reader", form.name());
        rows.push(sections(form, &build(&folder, &grammar, form)?)?);
    }
    Ok(rows.into())
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|error| Error::in_file(path, error))
}

/// The path of the program.
fn build(folder: &Path, grammar: &Path, form: Form) -> Result<PathBuf> {
    let setting = match form {
        Form::Delegated => "",
        other => other.name(),
    };
    let mut cargo = programs::cargo();
    cargo
        .current_dir(folder)
        .args(["build", "--quiet", "--release"])
        .arg("--message-format=json-render-diagnostics")
        .env(GRAMMAR_VARIABLE, grammar)
        .env(FORM_VARIABLE, setting);
    let program = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let messages = programs::output(&mut cargo, "cargo build")?;
    let found = messages.lines().find_map(program);
    found.ok_or_else(|| Error::new("cargo build", "it made no program"))
}

fn sections(form: Form, program: &Path) -> Result<Value> {
    let bytes = fs::read(program).map_err(|error| Error::in_file(program, error))?;
    let file = object::File::parse(&*bytes).map_err(|error| Error::in_file(program, error))?;
    let mut text = 0;
    let mut rodata = 0;
    // Tables of pointers, which the loader fills in before it makes them read-only.
    let mut relocated = 0;
    for section in file.sections() {
        match (section.name().unwrap_or_default(), section.kind()) {
            (".text" | "__text", _) => text += section.size(),
            (".rodata" | ".rdata", _) | ("__const", SectionKind::ReadOnlyData) => {
                rodata += section.size();
            }
            (".data.rel.ro" | "__const", _) => relocated += section.size(),
            _ => {}
        }
    }
    Ok(json!({ "name": form.name(), "text": text, "rodata": rodata, "relocated": relocated }))
}
