//! The global variables that an entry point lists or uses, as subjects.

use super::tables::{Stages, storage_class_row};
use crate::{analysis::GlobalUses, limits::MAX_UNLISTED_USES, verify::prelude::*};
use hashbrown::{HashMap, HashSet};

/// How many functions that use a variable are tried in search of one that an entry point reaches.
const MAX_USERS: usize = 32;

/// Whether rules ask about the single variables of a class that an entry point has. Most of a long
/// interface is in the other classes.
fn is_notable(cx: &Context, variable: Value) -> bool {
    !matches!(
        cx.type_ref(variable.id()).storage_class(),
        None | Some(
            StorageClass::Private
                | StorageClass::Uniform
                | StorageClass::UniformConstant
                | StorageClass::StorageBuffer
        )
    )
}

/// For each entry point, the notable variables that it lists, by id.
struct ListedVariables(HashMap<crate::Op, Vec<Value>>);

impl Fact for ListedVariables {
    fn new(cx: &Context) -> Self {
        let of_entry = |entry: &EntryPoint| {
            let mut ids: Vec<_> = entry.interface().filter(|&id| is_notable(cx, id)).collect();
            ids.sort_unstable();
            ids.dedup();
            (entry.op.handle(), ids)
        };
        Self(cx.entry_points().all().iter().map(of_entry).collect())
    }
}

/// The variables that an entry point lists, each once, but for private ones and resources.
pub(super) fn listed<'m>(cx: &Context<'m>, entry: &EntryPoint) -> Vec<Variable<'m>> {
    let all = cx.fact::<ListedVariables>();
    let ids = all.0.get(&entry.op.handle()).into_iter().flatten();
    ids.filter_map(|&id| cx.variable(id)).collect()
}

/// Those of one storage class.
pub(super) fn listed_in<'m>(
    cx: &Context<'m>,
    entry: &EntryPoint,
    class: StorageClass,
) -> Vec<Variable<'m>> {
    let mut variables = listed(cx, entry);
    variables.retain(|variable| variable.storage_class == class);
    variables
}

/// One of the variables that [`listed`] gives.
pub(super) struct Listed<'c> {
    pub entry: EntryPoint<'c>,
    pub variable: Variable<'c>,
}

impl<'c> Subject<'c> for Listed<'c> {
    const OPS: Ops = <EntryPoint as Subject>::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let Some(entry) = EntryPoint::of(op) else {
            return;
        };
        for variable in listed(cx, &entry) {
            visit(Self {
                entry: entry.clone(),
                variable,
            });
        }
    }
}

impl Listed<'_> {
    pub fn has(&self, cx: &Context, kind: DecorationKind) -> bool {
        cx.decorations().has(self.variable.result, kind)
    }

    /// Whether it is of this storage class in this stage.
    pub fn is(&self, stage: ExecutionModel, class: StorageClass) -> bool {
        self.entry.model == stage && self.variable.storage_class == class
    }

    /// Places a finding at the variable.
    pub fn blame(&self, finding: RawFinding) -> RawFinding {
        finding.at(self.variable.op).in_entry(&self.entry)
    }
}

/// The stages that may use a storage class in the module's environment, if they are limited.
pub(super) fn stages_of_class(cx: &Context, class: StorageClass) -> Option<Stages> {
    let row = storage_class_row(class);
    Some(row.stages()).filter(|stages| !stages.are_all() && (cx.is_vulkan() || !row.only_vulkan))
}

/// For each entry point's function, the variables in its call tree that some rule asks about.
pub(super) struct UsedVariables {
    uses: GlobalUses,
    /// The entry points that come after the limit is reached, for which none are given.
    past_limit: HashSet<crate::Op>,
}

impl Fact for UsedVariables {
    fn new(cx: &Context) -> Self {
        let is_wanted = |variable: &Variable| {
            let class = variable.storage_class;
            let mut models = cx.entry_points().models().iter();
            variable.belongs_in_interface(cx.version())
                || class == StorageClass::PushConstant
                || stages_of_class(cx, class).is_some_and(|it| models.any(|&own| it.exclude(own)))
        };
        let entries = cx.entry_points().all();
        let listed: usize = entries.iter().map(|entry| entry.op.words().len()).sum();
        let limit = listed + MAX_UNLISTED_USES;
        let uses = cx.global_uses_up_to(limit, is_wanted);
        // One function may be many entry points, and each is checked.
        let mut count = 0usize;
        let past_limit = entries.iter().filter(|entry| {
            count = count.saturating_add(uses.of(entry.function).len());
            let is_function = cx.opcode_of(entry.function) == Some(Opcode::Function);
            count > limit || is_function && !uses.covers(entry.function)
        });
        Self {
            past_limit: past_limit.map(|entry| entry.op.handle()).collect(),
            uses,
        }
    }
}

impl UsedVariables {
    pub fn is_past_limit(&self, entry: &EntryPoint) -> bool {
        self.past_limit.contains(&entry.op.handle())
    }

    /// Sorted by id.
    pub fn of(&self, entry: &EntryPoint) -> &[Value] {
        if self.is_past_limit(entry) {
            &[]
        } else {
            self.uses.of(entry.function)
        }
    }

    /// Without private variables and resources.
    pub fn variables<'a, 'm>(
        &'a self,
        cx: &'a Context<'m>,
        entry: &EntryPoint,
    ) -> impl Iterator<Item = Variable<'m>> + use<'a, 'm> {
        let ids = self.of(entry).iter().filter(|&&id| is_notable(cx, id));
        ids.filter_map(|&id| cx.variable(id))
    }
}

/// A variable that the call tree of an entry point uses.
#[derive(Clone)]
pub(super) struct Used<'c> {
    pub entry: EntryPoint<'c>,
    pub variable: Variable<'c>,
}

impl<'c> Subject<'c> for Used<'c> {
    const OPS: Ops = <EntryPoint as Subject>::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let Some(entry) = EntryPoint::of(op) else {
            return;
        };
        for variable in cx.fact::<UsedVariables>().variables(cx, &entry) {
            visit(Self {
                entry: entry.clone(),
                variable,
            });
        }
    }
}

impl Used<'_> {
    /// Places a finding at an op that uses the variable, with the calls that lead there.
    #[cold]
    pub fn blame(&self, cx: &Context, finding: RawFinding) -> RawFinding {
        let users = cx.fact::<FirstUsers>();
        let users = users
            .0
            .get(&self.variable.result.id())
            .into_iter()
            .flatten();
        for user in users.filter_map(|&(_, user)| cx.module.op(user).ok()) {
            let reached = cx.stage_reaching(user, |stage| stage == self.entry.model);
            if let Some(reached) = reached.filter(|it| it.function == self.entry.function) {
                return finding.at(user).reached_from(reached);
            }
        }
        finding.at(self.variable.op).in_entry(&self.entry)
    }
}

/// For each global variable, its first use in each of the first functions that use it.
struct FirstUsers(HashMap<Id, Vec<(Function, crate::Op)>>);

impl Fact for FirstUsers {
    fn new(cx: &Context) -> Self {
        let variables = cx.module.globals().filter_map(Variable::of);
        let mut users: HashMap<_, _> = variables.map(|it| (it.result.id(), Vec::new())).collect();
        for function in cx.module.functions() {
            let note = |own: &mut Vec<(Function, crate::Op)>, op: OpRef| {
                let is_first = own.last().is_none_or(|(last, _)| *last != function.id());
                if is_first && own.len() < MAX_USERS {
                    own.push((function.id(), op.handle()));
                }
            };
            for op in function.ops() {
                for id in op.operands().filter_map(|operand| operand.id()) {
                    users.entry(id).and_modify(|own| note(own, op));
                }
            }
        }
        Self(users)
    }
}
