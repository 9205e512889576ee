//! Finds the hand-written lines that an update may have outdated, so that it can say what to read.

use crate::{checkout::Checkout, error::Result, files, model::short_name};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

const TESTS: [&str; 2] = ["tests", "cli/tests"];
const SOURCES: [&str; 2] = ["spirv-ops", "cli/src"];

/// For each test, the first line that names each thing whose change reaches callers.
pub(super) fn in_tests(checkout: &Checkout, diff: &Value) -> Result<Vec<Value>> {
    let mut names = BTreeSet::new();
    for change in changes(diff) {
        if change["effect"] == "output" || change["effect"] == "breaking" {
            let name = change["old_name"].as_str().unwrap_or_default();
            let name = name.rsplit('.').next().unwrap_or(name);
            names.extend([name, short_name(name)]);
        }
    }
    names.remove("");
    let mut rows = Vec::new();
    for (path, text) in texts(checkout, &TESTS)? {
        let mut left = names.clone();
        for (line, number) in text.lines().zip(1..) {
            for word in words(line).filter(|word| left.remove(word)) {
                let place = format!("{}:{number}", path.display());
                rows.push(json!({ "place": place, "name": word }));
            }
        }
    }
    Ok(rows)
}

/// For each kind that has new values, the lines of Rust that name one of its values.
pub(super) fn of_grown_kinds(checkout: &Checkout, diff: &Value) -> Result<Vec<Value>> {
    let mut grown = BTreeMap::<_, Vec<_>>::new();
    for change in changes(diff).filter(|it| it["what"] == "enumerant" && it["change"] == "added") {
        if let Some((kind, value)) = change["name"].as_str().and_then(|it| it.rsplit_once('.')) {
            let kind = kind.rsplit('.').next().unwrap_or(kind);
            grown.entry(kind).or_default().push(value);
        }
    }
    let sources = texts(checkout, &SOURCES)?;
    let mut rows = Vec::new();
    for (kind, values) in grown {
        let mut places = Vec::new();
        for (path, source) in &sources {
            let lines = lines_with_values(source, kind);
            if !lines.is_empty() {
                places.push(json!({ "file": path.display().to_string(), "lines": lines }));
            }
        }
        if !places.is_empty() {
            rows.push(json!({ "kind": kind, "values": values, "places": places }));
        }
    }
    Ok(rows)
}

/// The lines that have `Kind::Value`, under any name that the kind has there. This reads text,
/// since most rules stand inside macros.
fn lines_with_values(source: &str, kind: &str) -> Vec<usize> {
    let code = source.split("#[cfg(test)]\nmod ").next().unwrap_or(source);
    let mut names = ["", "Kind", "Bits"]
        .map(|end| format!("{kind}{end}"))
        .to_vec();
    let all_words: Vec<_> = words(code).collect();
    for phrase in all_words.windows(3) {
        if let [name, "as", alias] = phrase
            && names.iter().any(|own| own == name)
        {
            names.push((*alias).to_owned());
        }
    }
    let has_value = |line: &str| {
        let code = line.split("//").next().unwrap_or(line);
        code.match_indices("::").any(|(at, _)| {
            let owner = code[..at].rsplit(is_separator).next();
            names.iter().any(|name| Some(name.as_str()) == owner)
                && code[at + 2..].starts_with(char::is_uppercase)
        })
    };
    let lines = code.lines().zip(1..).filter(|(line, _)| has_value(line));
    lines.map(|(_, number)| number).collect()
}

fn changes(diff: &Value) -> impl Iterator<Item = &Value> {
    diff["changes"].as_array().into_iter().flatten()
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// The text files in and under these folders of the checkout, by their path in it.
fn texts(checkout: &Checkout, folders: &[&str]) -> Result<BTreeMap<PathBuf, String>> {
    let mut texts = BTreeMap::new();
    let mut left: Vec<_> = folders.iter().map(|it| Path::new(it).to_owned()).collect();
    while let Some(path) = left.pop() {
        let full = checkout.root.join(&path);
        if full.is_dir() && !full.is_symlink() {
            let entries = files::list(&full)?;
            left.extend(
                entries
                    .iter()
                    .filter_map(|it| Some(path.join(it.file_name()?))),
            );
        } else if let Ok(text) = files::read(&full) {
            texts.insert(path, text);
        }
    }
    Ok(texts)
}
