//! Generates for some ops of one set. What that adds to generating for none is their code.
//!
//! The model has nothing in it that could renumber that code: no other ops, and no other sets.

use super::added::Base;
use crate::{
    definitions::{Definitions, Node},
    emit::{Artefact, EMITTERS, Emitter, Options},
    error::{Error, Result},
    model::{Model, Op, Operand, OperandKind, Set},
};
use std::{collections::HashMap, sync::Arc};

/// The artefacts that are the same whatever the ops.
const WITHOUT_OPS: [&str; 3] = ["vocabulary", "enums", "vulkan"];

pub(super) struct Slicer {
    /// The core and the one set, with no ops.
    model: Model,
    /// The set's ops, as that model numbers sets and kinds.
    ops: Vec<Op>,
    options: Options,
    bases: Vec<(&'static Emitter, Base)>,
}

impl Slicer {
    /// `set` is an index into the model's sets.
    pub fn new(whole: &Model, set: usize, options: Options) -> Result<Self> {
        let (model, ops) = isolate(whole, set);
        let options = Options {
            ops_only: true,
            ..options
        };
        let mut bases = Vec::new();
        for emitter in EMITTERS.iter().filter(|it| !WITHOUT_OPS.contains(&it.name)) {
            bases.push((emitter, Base::new((emitter.emit)(&model, &options)?)));
        }
        Ok(Self {
            model,
            ops,
            options,
            bases,
        })
    }

    /// The code of the ops with these opcodes, in each artefact that has some.
    pub fn code(&mut self, opcodes: &[u16]) -> Result<Vec<Artefact>> {
        let ops = self.ops.iter().filter(|op| opcodes.contains(&op.opcode));
        let set = self.model.sets.len() - 1;
        self.model.sets[set].ops = ops.cloned().collect();
        let mut artefacts = Vec::new();
        for (emitter, base) in &self.bases {
            let tokens = (emitter.emit)(&self.model, &self.options)?;
            let added = base.added(tokens.clone());
            if added.is_empty() {
                continue;
            }
            // Should a row have been cut where none ends, too much is better than nothing.
            let file = syn::parse2(added).or_else(|_| syn::parse2(tokens));
            let file = file.map_err(|error| Error::new(emitter.name, error))?;
            artefacts.push(Artefact {
                name: emitter.name,
                source: prettyplease::unparse(&file),
            });
        }
        Ok(artefacts)
    }
}

fn isolate(whole: &Model, set: usize) -> (Model, Vec<Op>) {
    let mut relaxer = Relaxer::default();
    let mut model = Model {
        version: whole.version,
        ..Model::default()
    };
    for (key, table) in &whole.tables {
        model.tables.push((key.clone(), table.relaxed()));
    }
    let own_set = usize::from(set != 0);
    for index in [0, set].into_iter().take(own_set + 1) {
        model.sets.push(Set {
            ops: Vec::new(),
            definitions: relaxer.relax(&whole.sets[index].definitions),
            ..whole.sets[index].clone()
        });
    }

    let is_kept = |&index: &usize| [0, set].contains(&whole.kinds[index].set);
    let kept: Vec<_> = (0..whole.kinds.len()).filter(is_kept).collect();
    let renumber = |operands: &mut [Operand]| {
        for operand in operands {
            if let OperandKind::Enum(index) = &mut operand.kind {
                *index = kept.partition_point(|kept| kept < index);
            }
        }
    };
    for &index in &kept {
        let mut kind = whole.kinds[index].clone();
        kind.set = kind.set.min(own_set);
        for enumerant in &mut kind.enumerants {
            enumerant.definitions = Definitions::default();
            renumber(&mut enumerant.parameters);
        }
        model.kinds.push(kind);
    }
    let mut ops = whole.sets[set].ops.clone();
    for op in &mut ops {
        op.set = own_set;
        op.definitions = relaxer.relax(&op.definitions);
        renumber(&mut op.operands);
    }
    (model, ops)
}

/// Lets definitions name the ops that a slice lacks. It copies an entry once for all its ops.
#[derive(Default)]
struct Relaxer(HashMap<*const Node, Arc<Node>>);

impl Relaxer {
    fn relax(&mut self, definitions: &Definitions) -> Definitions {
        let mut relax = |entry: &Arc<Node>| {
            let copy = self.0.entry(Arc::as_ptr(entry));
            copy.or_insert_with(|| Arc::new(entry.relaxed())).clone()
        };
        Definitions {
            by_pattern: definitions.by_pattern.iter().map(&mut relax).collect(),
            by_name: definitions.by_name.iter().map(&mut relax).collect(),
        }
    }
}
