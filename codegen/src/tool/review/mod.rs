//! `cargo codegen review`: what the working tree does to the generated code, against a revision.

mod api;
mod base;
mod facts;
mod history;
mod patch;

use super::{
    diff,
    size::{self, baseline::Size},
};
use crate::{checkout::Checkout, error::Result};
use base::Base;
use history::{Cause, Code, History};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The revision to compare the working tree with
    #[arg(long, value_name = "GIT_REV")]
    base: String,
    /// Cut the diff of the generated code after this many lines
    #[arg(long, value_name = "N", default_value_t = 400)]
    diff_lines: usize,
}

/// One line of the verdict.
struct Finding {
    cause: String,
    subject: String,
    detail: String,
}

impl Finding {
    fn json(&self) -> Value {
        json!({ "cause": self.cause, "subject": self.subject, "detail": self.detail })
    }
}

pub(super) fn run(checkout: &Checkout, args: &Args) -> Result<Value> {
    let base = Base::export(checkout, &args.base)?;
    let history = History::new(checkout, &base)?;
    let mut breaks = Vec::new();
    let mut outputs = Vec::new();
    let mut grammar = Value::Null;
    if history.has(Cause::Grammar) {
        // Today's definitions may know a renamed op only by its new name.
        let library = history
            .old_model
            .as_ref()
            .map_or(checkout, |_| &base.checkout);
        grammar = diff::run(library, Some(&base.checkout.khronos()), &checkout.khronos())?;
        breaks.extend(of_grammar(&grammar, "breaking"));
        outputs.extend(of_grammar(&grammar, "output"));
    }
    let api = api::compare(&history)?;
    breaks.extend(api.breaks);
    outputs.extend(facts::changed(&history));
    outputs.extend(of_emitters(&history));

    let [before, after] = history.ends();
    Ok(json!({
        "base": args.base,
        "breaks": breaks.iter().map(Finding::json).collect::<Vec<_>>(),
        "outputs": outputs.iter().map(Finding::json).collect::<Vec<_>>(),
        "added_items": api.added,
        "grammar": grammar["counts"],
        "sizes": size::moved(&sizes(after), &sizes(before)),
        "diff": patch::between(&base.scratch, [before, after], args.diff_lines)?,
    }))
}

fn of_grammar(diff: &Value, effect: &str) -> impl Iterator<Item = Finding> {
    let changes = diff["changes"].as_array().into_iter().flatten();
    changes.filter(move |it| it["effect"] == effect).map(|it| {
        let text = |key: &str| it[key].as_str().unwrap_or_default();
        Finding {
            cause: Cause::Grammar.name().into(),
            subject: text("name").into(),
            detail: format!("{}. {}", text("detail"), text("advice")),
        }
    })
}

/// What an emitter's new code does cannot be told from outside, so any change to it counts.
fn of_emitters(history: &History) -> Vec<Finding> {
    let mut findings = Vec::new();
    for step in history.steps().filter(|it| it.has(Cause::Emitter)) {
        for name in history.changed_files() {
            let [old, new] = step
                .code
                .map(|code| code.get(name).map(|it| statements(it)));
            if old != new {
                findings.push(Finding {
                    cause: step.cause(),
                    subject: format!("{name}.rs"),
                    detail: "its code changes, so read the diff".into(),
                });
            }
        }
    }
    findings
}

/// The lines that are no comments.
fn statements(source: &str) -> Vec<&str> {
    let lines = source.lines().map(str::trim);
    lines.filter(|line| !line.starts_with("//")).collect()
}

fn sizes(code: &Code) -> size::baseline::Table<Size> {
    let size = |(name, source): (&String, &String)| (name.clone(), Size::of(source));
    code.iter().map(size).collect()
}
