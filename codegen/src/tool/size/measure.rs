//! Counts the generated code: by artefact, by family, by op, and in each form.

use super::baseline::{Baseline, Size, Table};
use crate::{
    emit::{self, Artefact, Emitter, Form, Options},
    error::Result,
    model::{Model, Op},
    names,
    tool::slice::Slicer,
};
use std::{num::NonZero, panic, thread};

pub(super) const DESERIALIZERS: &str = "deserializers";

/// Where an op's deserializer comes from.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::tool) enum Body {
    Delegated,
    Specialised,
    HandWritten,
}

impl Body {
    pub fn of(op: &Op, form: Form) -> Self {
        match op.autogen_serialization {
            false => Self::HandWritten,
            true if op.is_attribute_free() && form == Form::Delegated => Self::Delegated,
            true => Self::Specialised,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Delegated => "delegated",
            Self::Specialised => "specialised",
            Self::HandWritten => "hand_written",
        }
    }
}

pub(in crate::tool) struct Measured {
    pub figures: Baseline,
    pub(super) family_ops: Table<usize>,
    /// The deserializers and their dispatch tables, in the order of [`Form::ALL`].
    pub(super) forms: [Size; 3],
}

/// Runs every emitter, so it also shows that the grammar generates.
pub(in crate::tool) fn measure(
    model: &Model,
    options: Options,
    base: Option<&Baseline>,
) -> Result<Measured> {
    let with_ops = base.is_some_and(|base| !base.op_sizes.is_empty());
    let mut figures = Baseline::default();
    for artefact in emit::run(model, &options, &|_| true)? {
        let size = Size::of(&artefact.source);
        figures.artefacts.insert(artefact.name.into(), size);
    }
    for body in [Body::Delegated, Body::Specialised, Body::HandWritten] {
        let ops = model.ops().filter(|op| Body::of(op, options.form) == body);
        figures.ops.insert(body.name().into(), ops.count() as i64);
    }
    let mut forms = [Size::default(); 3];
    for (size, form) in forms.iter_mut().zip(Form::ALL) {
        let is_chosen = |emitter: &Emitter| emitter.name == DESERIALIZERS;
        let found = emit::run(model, &Options::of(form), &is_chosen)?;
        *size = total(&found);
    }

    let mut families = Table::<Vec<&Op>>::new();
    for op in model.ops() {
        families.entry(family(model, op)).or_default().push(op);
    }
    let all: Vec<_> = families.iter().collect();
    let workers = thread::available_parallelism().map_or(1, NonZero::get);
    let shares: Vec<_> = thread::scope(|scope| {
        let start = |worker| {
            let share = all.iter().copied().skip(worker).step_by(workers);
            scope.spawn(move || measure_families(model, options, share.collect(), with_ops))
        };
        let threads: Vec<_> = (0..workers).map(start).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.collect()
    });
    for share in shares {
        let share = share.unwrap_or_else(|it| panic::resume_unwind(it))?;
        figures.families.extend(share.families);
        figures.op_sizes.extend(share.op_sizes);
    }
    let counts = families.iter().map(|(name, ops)| (name.clone(), ops.len()));
    Ok(Measured {
        figures,
        family_ops: counts.collect(),
        forms,
    })
}

/// The sizes of these families, and if asked of each op in them.
fn measure_families(
    model: &Model,
    options: Options,
    families: Vec<(&String, &Vec<&Op>)>,
    with_ops: bool,
) -> Result<Baseline> {
    let mut figures = Baseline::default();
    let mut slicers: Vec<_> = model.sets.iter().map(|_| None).collect();
    for (name, ops) in families {
        let set = ops[0].set;
        let slicer = match &mut slicers[set] {
            Some(slicer) => slicer,
            empty => empty.insert(Slicer::new(model, set, options)?),
        };
        let opcodes: Vec<_> = ops.iter().map(|op| op.opcode).collect();
        let code = slicer.code(&opcodes)?;
        figures.families.insert(name.clone(), total(&code));
        for op in ops.iter().filter(|_| with_ops) {
            let size = total(&slicer.code(&[op.opcode])?);
            figures.op_sizes.insert(model.full_name(op), size);
        }
    }
    Ok(figures)
}

fn total(artefacts: &[Artefact]) -> Size {
    artefacts.iter().map(|it| Size::of(&it.source)).sum()
}

/// A core op's class, or an extended op's set.
fn family(model: &Model, op: &Op) -> String {
    if op.set != 0 {
        return format!("ext_{}", model.sets[op.set].module);
    }
    match names::snake(&op.class) {
        class if class.is_empty() || class == "exclude" => "unclassified".into(),
        // A family has the ops of one set.
        class if class.starts_with("ext_") => format!("core_{class}"),
        class => class,
    }
}
