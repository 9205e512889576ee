//! A pipeline layout, as it is printed.

use super::entry_point::AccessReport;
use serde::Serialize;
use spirv_ops::{
    Value,
    reflect::{EntryPoint, LayoutBinding, PipelineLayout, Problem, Reflection, Stages},
};
use std::{borrow::Cow, collections::HashMap, path::Path};

#[derive(Serialize)]
pub struct PipelineReport<'r> {
    pub stages: Vec<StageReport<'r>>,
    pub bindings: Vec<LayoutBindingReport>,
    pub push_constant_ranges: Vec<RangeReport>,
    pub problems: Vec<ProblemReport>,
}

#[derive(Serialize)]
pub struct StageReport<'r> {
    pub path: Cow<'r, str>,
    pub name: &'r str,
    pub stage: Option<&'static str>,
}

#[derive(Serialize)]
pub struct LayoutBindingReport {
    pub set: u32,
    pub binding: u32,
    pub descriptor_type: &'static str,
    pub count: Option<u32>,
    pub size: Option<u64>,
    pub stages: Vec<&'static str>,
    #[serde(flatten)]
    pub access: AccessReport,
}

#[derive(Serialize)]
pub struct RangeReport {
    pub offset: u32,
    pub size: u32,
    pub stages: Vec<&'static str>,
}

#[derive(Default, Serialize)]
pub struct ProblemReport {
    pub kind: &'static str,
    pub message: String,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub stage: Option<&'static str>,
    pub location: Option<u32>,
}

/// The names of inputs, by stage and variable.
type InputNames<'r> = HashMap<(Stages, Value), Option<&'r str>>;

impl<'r> PipelineReport<'r> {
    pub fn new(modules: &[(&'r Path, &'r Reflection)]) -> Self {
        let mut entries: Vec<(&Reflection, &EntryPoint)> = Vec::new();
        let mut stages = Vec::new();
        let mut names = InputNames::new();
        for &(path, reflection) in modules {
            for entry in &reflection.entry_points {
                entries.push((reflection, entry));
                stages.push(StageReport {
                    path: path.to_string_lossy(),
                    name: &entry.name,
                    stage: entry.stage.names().next(),
                });
                for input in &entry.inputs {
                    names
                        .entry((entry.stage, input.variable))
                        .or_insert(input.name.as_deref());
                }
            }
        }
        let layout = PipelineLayout::new(entries);
        let ranges = layout.push_constant_ranges.iter().map(|range| RangeReport {
            offset: range.offset,
            size: range.size,
            stages: range.stages.names().collect(),
        });
        Self {
            stages,
            bindings: layout.bindings.iter().map(Into::into).collect(),
            push_constant_ranges: ranges.collect(),
            problems: layout
                .problems
                .iter()
                .map(|it| ProblemReport::new(it, &names))
                .collect(),
        }
    }
}

impl From<&LayoutBinding> for LayoutBindingReport {
    fn from(binding: &LayoutBinding) -> Self {
        Self {
            set: binding.set,
            binding: binding.binding,
            descriptor_type: binding.descriptor_type.name(),
            count: binding.count,
            size: binding.size,
            stages: binding.stages.names().collect(),
            access: binding.access.into(),
        }
    }
}

impl ProblemReport {
    fn new(problem: &Problem, names: &InputNames) -> Self {
        let plain = |kind| Self {
            kind,
            message: problem.to_string(),
            ..Self::default()
        };
        let of_input = |kind, stage: Stages, variable, location| Self {
            message: match names.get(&(stage, variable)).copied().flatten() {
                Some(name) => format!("{name:.100}: {problem}"),
                None => format!("{variable}: {problem}"),
            },
            stage: stage.names().next(),
            location: Some(location),
            ..plain(kind)
        };
        match *problem {
            Problem::BindingConflict { set, binding, .. } => Self {
                set: Some(set),
                binding: Some(binding),
                ..plain("binding_conflict")
            },
            Problem::RepeatedStage { stage, .. } => Self {
                stage: stage.names().next(),
                ..plain("repeated_stage")
            },
            Problem::UnwrittenInput {
                stage,
                variable,
                location,
                ..
            } => of_input("unwritten_input", stage, variable, location),
            Problem::InputMismatch {
                stage,
                variable,
                location,
                ..
            } => of_input("input_mismatch", stage, variable, location),
            _ => plain("other"),
        }
    }
}
