//! What changed in one op or enumerant: its result, its operands, its class and its needs.

use super::changes::{Changes, Effect, Subject};
use crate::{
    compatibility::{
        Plan,
        items::{Group, Item, capability_name},
    },
    emit::rust::describe_needs,
    khronos::kind_name,
    model::{Count, Defines, Model, Needs, Op, Operand, OperandKind, Role},
};

pub(super) fn compare(
    changes: &mut Changes,
    plan: &Plan,
    (old_group, old): (&Group, &Item),
    (group, new): (&Group, &Item),
) {
    let subject = Subject::successor(group, old, new);
    for rename in plan.renames.iter().filter(|it| it.owner == subject.name) {
        let detail = format!("operand {} is renamed {}", rename.old, rename.new);
        changes.changed(&subject, Effect::KeptName, &detail);
    }
    for doubt in plan.doubts.iter().filter(|it| it.owner == subject.name) {
        let advice = "Tell update which it is, with --operand.".into();
        changes.changed(&subject, Effect::Breaking(advice), &doubt.question());
    }
    let function = match old.op {
        Some(op) => format!("Builder::{}", old_group.model.function_name(op, old.name)),
        None => old_group.qualify(old.name).replace('.', "::"),
    };
    let mut comparison = Comparison {
        changes,
        subject,
        function,
        old_model: old_group.model,
        new_model: group.model,
    };
    if let Some((old, new)) = old.op.zip(new.op) {
        comparison.ops(old, new);
    }
    comparison.operands(old, new);
    comparison.needs(old.needs, new.needs);
}

struct Comparison<'a> {
    changes: &'a mut Changes,
    subject: Subject,
    /// What callers build the op or the enumerant with.
    function: String,
    old_model: &'a Model,
    new_model: &'a Model,
}

impl Comparison<'_> {
    fn note(&mut self, effect: Effect, detail: &str) {
        self.changes.changed(&self.subject, effect, detail);
    }

    fn ops(&mut self, old: &Op, new: &Op) {
        if old.defines != new.defines {
            let before = result(old.defines);
            let after = result(new.defines);
            let arguments = match (old.defines.has_result_type(), new.defines.has_result_type()) {
                (true, false) => "Pass it no result type. ",
                (false, true) => "Pass it a result type. ",
                _ => "",
            };
            let advice = format!(
                "{} and its view's result() now give {after}. {arguments}Build its modules again.",
                self.function
            );
            let detail = format!("defined {before}, now {after}");
            self.note(Effect::Breaking(advice), &detail);
        }
        if old.class != new.class {
            let detail = format!("its class goes from {:?} to {:?}", old.class, new.class);
            self.note(Effect::Compatible, &detail);
        }
    }

    fn operands(&mut self, old: &Item, new: &Item) {
        let find =
            |operands: &[Operand], name: &str| operands.iter().position(|it| it.name == name);
        let names: Vec<_> = new.operands.iter().map(|it| it.name.as_str()).collect();
        let takes = format!("{} takes, in order: {}.", self.function, names.join(", "));
        let mut places = Vec::new();
        for operand in old.operands {
            let name = &operand.name;
            if let Some(at) = find(new.operands, name) {
                places.push(at);
                self.operand(operand, &new.operands[at]);
                continue;
            }
            let advice = format!("Stop passing {name} to {}, or reading it.", self.function);
            let kind = describe_operand(self.old_model, operand);
            let detail = format!("loses operand {name} ({kind})");
            self.note(Effect::Breaking(advice), &detail);
        }
        if !places.is_sorted() {
            self.note(Effect::Breaking(takes.clone()), "its operands change order");
        }
        for (at, operand) in new.operands.iter().enumerate() {
            let name = &operand.name;
            if find(old.operands, name).is_some() {
                continue;
            }
            // Only an op's optional operands are not positional.
            let is_free = new.op.is_some()
                && operand.count == Count::Optional
                && places.iter().all(|&place| place < at);
            let effect = match is_free {
                true => Effect::Compatible,
                false => Effect::Breaking(format!("Pass {name}: {takes}")),
            };
            let kind = describe_operand(self.new_model, operand);
            self.note(effect, &format!("gains operand {name} ({kind})"));
        }
    }

    fn operand(&mut self, old: &Operand, new: &Operand) {
        let before = describe_operand(self.old_model, old);
        let after = describe_operand(self.new_model, new);
        if before == after {
            return;
        }
        let what = match (old.kind, new.kind) {
            (OperandKind::Id(before), OperandKind::Id(after)) if before != after => "role",
            _ => "kind",
        };
        let name = &old.name;
        let advice = format!(
            "Pass {name} to {}, and read it, as this: {after}.",
            self.function
        );
        let detail = format!("the {what} of operand {name} goes from {before} to {after}");
        self.note(Effect::Breaking(advice), &detail);
    }

    fn needs(&mut self, old: &Needs, new: &Needs) {
        let before = self.canonical(old, true);
        let after = self.canonical(new, true);
        if before == after {
            return;
        }
        let mut detail = format!("needed ({before}), now ({after})");
        if self.canonical(old, false) == self.canonical(new, false) {
            detail += "; deduction picks as before";
            return self.note(Effect::KeptOutput, &detail);
        }
        let advice = "finish, update_vce and verify may ask for another version, capability or \
            extension.";
        self.note(Effect::Output(advice.into()), &detail);
    }

    /// In words. The order counts, since it settles ties; which alias names a capability does not.
    fn canonical(&self, needs: &Needs, with_fallbacks: bool) -> String {
        let list = |names: &[String]| {
            let mut list = Vec::new();
            for name in names {
                let is_wanted = with_fallbacks || !needs.fallbacks.contains(name);
                let name = capability_name(self.new_model, name).to_owned();
                if is_wanted && !list.contains(&name) {
                    list.push(name);
                }
            }
            list
        };
        let needs = Needs {
            capabilities: list(&needs.capabilities),
            extensions: list(&needs.extensions),
            ..needs.clone()
        };
        let sentence = describe_needs(&needs).replace('`', "");
        sentence.trim_end_matches('.').replace("In no", "no")
    }
}

fn result(defines: Defines) -> &'static str {
    match defines {
        Defines::Nothing => "nothing",
        Defines::Value => "a value",
        Defines::Function => "a function",
        Defines::Type => "a type",
        Defines::Block => "a block",
        Defines::Id => "an id with no type",
    }
}

/// `optional type id`, `LiteralInteger`.
fn describe_operand(model: &Model, operand: &Operand) -> String {
    let id = |role: Role| format!("{} id", role.name());
    let kind = match (operand.kind, operand.second) {
        (OperandKind::Id(role), None) => id(role),
        (_, Some(OperandKind::Id(role))) | (OperandKind::Id(role), _) => {
            format!("{} of {}", kind_name(model, operand), id(role))
        }
        _ => kind_name(model, operand).to_owned(),
    };
    match operand.count {
        Count::One => kind,
        Count::Optional => format!("optional {kind}"),
        Count::Any => format!("repeated {kind}"),
    }
}
