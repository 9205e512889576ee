//! A pipeline layout, as it is printed: the library's answer, with names for its stages and problems.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use spirv_ops::{
    Value,
    reflect::{EntryPoint, PipelineLayout, Problem, Reflection, Stages},
};
use std::{borrow::Cow, collections::HashMap, path::Path};

pub struct PipelineReport<'r> {
    pub stages: Vec<StageReport<'r>>,
    pub layout: PipelineLayout,
    /// One for each problem.
    pub messages: Vec<String>,
}

#[derive(Serialize)]
pub struct StageReport<'r> {
    pub path: Cow<'r, str>,
    pub name: &'r str,
    pub stage: Option<&'static str>,
}

impl<'r> PipelineReport<'r> {
    pub fn new(modules: &[(&'r Path, &'r Reflection)], keeps_declared: bool) -> Self {
        let mut entries = Vec::new();
        let mut stages = Vec::new();
        for &(path, reflection) in modules {
            for entry in &reflection.entry_points {
                entries.push((reflection, entry));
                stages.push(StageReport {
                    path: path.to_string_lossy(),
                    name: &entry.name,
                    stage: entry.stage.names().next(),
                });
            }
        }
        let layout = if keeps_declared {
            PipelineLayout::with_declared(entries.iter().copied())
        } else {
            PipelineLayout::new(entries.iter().copied())
        };
        let subjects = Subjects::new(entries.iter().map(|it| it.1).zip(&stages));
        let messages = layout
            .problems
            .iter()
            .map(|it| subjects.message(it))
            .collect();
        Self {
            stages,
            layout,
            messages,
        }
    }

    pub fn json(&self) -> Json {
        let mut report = json!(self.layout);
        report["stages"] = json!(self.stages);
        let problems = report["problems"].as_array_mut().into_iter().flatten();
        for (problem, message) in problems.filter_map(Json::as_object_mut).zip(&self.messages) {
            complete(problem, message);
        }
        report
    }
}

/// Every problem has these fields, whatever its kind.
fn complete(problem: &mut Map<String, Json>, message: &str) {
    problem.insert("message".into(), message.into());
    for field in ["set", "binding", "stage", "location"] {
        problem.entry(field).or_insert(Json::Null);
    }
}

/// What the variables in problems are called.
#[derive(Default)]
struct Subjects {
    inputs: HashMap<(Stages, Value), String>,
    /// By the place of the stage.
    payloads: HashMap<(usize, Value), String>,
}

impl Subjects {
    fn new<'s>(stages: impl Iterator<Item = (&'s EntryPoint, &'s StageReport<'s>)>) -> Self {
        let name = |name: &Option<String>, variable: Value| match name {
            Some(name) => format!("{name:.100}"),
            None => variable.to_string(),
        };
        let mut subjects = Self::default();
        for (place, (entry, stage)) in stages.enumerate() {
            for input in &entry.inputs {
                let known = subjects.inputs.entry((entry.stage, input.variable));
                known.or_insert_with(|| name(&input.name, input.variable));
            }
            for payload in &entry.payloads {
                let name = name(&payload.name, payload.variable);
                let subject = format!("{}: {name} ({:.200})", stage.path, payload.structure);
                subjects.payloads.insert((place, payload.variable), subject);
            }
        }
        subjects
    }

    fn message(&self, problem: &Problem) -> String {
        let subject = match *problem {
            Problem::UnwrittenInput {
                stage, variable, ..
            }
            | Problem::InputMismatch {
                stage, variable, ..
            }
            | Problem::PerPrimitiveMismatch {
                stage, variable, ..
            } => self.inputs.get(&(stage, variable)),
            Problem::PayloadMismatch {
                entry, variable, ..
            } => self.payloads.get(&(entry, variable)),
            _ => None,
        };
        subject.map_or_else(|| problem.to_string(), |it| format!("{it}: {problem}"))
    }
}
