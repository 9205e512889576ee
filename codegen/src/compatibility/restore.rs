//! Gives another grammar's model those of the vendored names that no definition can keep.

use super::items::extends;
use crate::model::{Count, Enumerant, Model, Needs, Op, Operand, OperandKind};

/// Restores operands that are lacking, and shadows each op and enumerant whose number is taken.
pub(crate) fn restore(vendored: &Model, model: &mut Model) {
    for old in vendored.ops() {
        restore_op(vendored, old, model);
    }
    for (index, old) in vendored.kinds.iter().enumerate() {
        let Some(at) = same_kind(vendored, index, model) else {
            continue;
        };
        for enumerant in &old.enumerants {
            restore_enumerant(vendored, enumerant, model, at);
        }
    }
}

fn restore_enumerant(vendored: &Model, old: &Enumerant, model: &mut Model, kind: usize) {
    let parameters = carried_over(vendored, &old.parameters, model);
    let kind = &mut model.kinds[kind];
    let is_namesake = |it: &&mut Enumerant| it.names().any(|name| name == old.name);
    match kind.enumerants.iter_mut().find(is_namesake) {
        Some(own) if is_short_of_core(&own.parameters, &parameters, &old.needs) => {
            own.parameters = parameters;
        }
        Some(_) => {}
        None => kind.shadowed.push(Enumerant {
            parameters,
            ..old.clone()
        }),
    }
}

/// What a core version has never loses an operand, so a grammar that lists fewer has a mistake.
fn is_short_of_core(own: &[Operand], vendored: &[Operand], needs: &Needs) -> bool {
    let required = |list: &[Operand]| list.iter().filter(|it| it.count == Count::One).count();
    needs.version.is_some() && own.len() < vendored.len() && required(own) < required(vendored)
}

fn restore_op(vendored: &Model, old: &Op, model: &mut Model) {
    let file = &vendored.sets[old.set].file;
    let Some(set) = model.sets.iter().position(|set| set.file == *file) else {
        return;
    };
    let ops = &model.sets[set].ops;
    let is_namesake = |op: &Op| op.names().any(|name| name == old.name);
    let Some(at) = ops.iter().position(is_namesake) else {
        let used = || ops.iter().chain(&model.sets[set].shadowed);
        let is_spare = |number: &u16| used().all(|op| op.opcode != *number);
        let shadowed = Op {
            opcode: (0..=u16::MAX).rfind(is_spare).unwrap_or(u16::MAX),
            set,
            operands: carried_over(vendored, &old.operands, model),
            ..old.clone()
        };
        return model.sets[set].shadowed.push(shadowed);
    };
    let own = &ops[at].operands;
    if is_short_of_core(own, &old.operands, &old.needs) {
        model.sets[set].ops[at].operands = carried_over(vendored, &old.operands, model);
    } else if own.len() < old.operands.len() && extends((vendored, &old.operands), (model, own)) {
        let lost = carried_over(vendored, &old.operands[own.len()..], model);
        if lost
            .iter()
            .all(|it| own.iter().all(|own| own.name != it.name))
        {
            model.sets[set].ops[at].operands.extend(lost);
        }
    }
}

/// Where `model` has the kind that `vendored` has at `index`.
fn same_kind(vendored: &Model, index: usize, model: &Model) -> Option<usize> {
    let old = &vendored.kinds[index];
    let file = &vendored.sets[old.set].file;
    let mut kinds = model.kinds.iter();
    kinds.position(|kind| kind.name == old.name && model.sets[kind.set].file == *file)
}

/// The operands, naming the kinds of `model`.
fn carried_over(vendored: &Model, operands: &[Operand], model: &Model) -> Vec<Operand> {
    let mut operands = operands.to_vec();
    for operand in &mut operands {
        if let OperandKind::Enum(index) = operand.kind {
            let kind = same_kind(vendored, index, model);
            operand.kind = kind.map_or(OperandKind::Integer, OperandKind::Enum);
        }
    }
    operands
}
