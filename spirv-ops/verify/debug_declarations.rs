//! The ops of debug information that describe variables, functions, structs and their members.

use super::{debug_op::DebugOp, prelude::*};
use hashbrown::HashMap;

/// How many arrays, pointers, qualifiers and aliases are looked through to find a struct.
const MAX_WRAPPERS: usize = 16;

#[derive(Default)]
pub(super) struct DebugDeclarations<'m> {
    of_id: HashMap<Id, DebugOp<'m>>,
    of_members: HashMap<Type, Vec<DebugOp<'m>>>,
}

impl<'m> DebugDeclarations<'m> {
    pub fn new(cx: &Context<'m>) -> Self {
        let mut found = Self::default();
        let mut composites = HashMap::new();
        let ops = cx.module.ops().filter_map(DebugOp::of);
        for debug in ops.filter(|debug| super::debug_op::is_debug(debug.info)) {
            let (id, declaration) = match debug.info.name {
                "DebugGlobalVariable" => (debug.id("variable"), Some(debug)),
                "DebugDeclare" => (debug.id("variable"), debug.operand("local_variable")),
                "DebugFunction" => (debug.id("function"), Some(debug)),
                "DebugFunctionDefinition" => (debug.id("definition"), debug.operand("function")),
                "DebugTypeComposite" => {
                    composites.extend(debug.text("name").map(|name| (quote(name), debug)));
                    continue;
                }
                _ => continue,
            };
            if let Some((id, declaration)) = id.zip(declaration) {
                found.of_id.insert(id, declaration);
                found.pair(cx, cx.type_of(id), declaration.operand("type"));
            }
        }
        // What no variable leads to is found by its name.
        for ty in cx.types().iter().filter(Ty::is_struct) {
            let composite = cx
                .module
                .name(ty.id())
                .and_then(|name| composites.get(&quote(name)));
            found.pair(cx, ty, composite.copied());
        }
        found
    }

    pub fn of(&self, id: Id, member: Option<u32>) -> Option<DebugOp<'m>> {
        match member {
            Some(member) => self.of_members.get(&Type(id.0))?.get(member as usize),
            None => self.of_id.get(&id),
        }
        .copied()
    }

    /// Nothing links a struct to its debug type, so the two are walked side by side.
    fn pair(&mut self, cx: &Context<'m>, ty: Ty<'m>, debug: Option<DebugOp<'m>>) {
        let mut pending = vec![(ty, debug)];
        while let Some((ty, debug)) = pending.pop() {
            let types = core::iter::successors(Some(ty), |&ty| cx.inner(ty));
            let inner = |it: &DebugOp<'m>| it.operand("base_type").or(it.operand("target"));
            let mut debug_types = core::iter::successors(debug, inner).take(MAX_WRAPPERS);
            let (Some(ty), Some(composite)) = (
                types.take(MAX_WRAPPERS).find(Ty::is_struct),
                debug_types.find(|it| it.info.name == "DebugTypeComposite"),
            ) else {
                continue;
            };
            if self.of_id.try_insert(ty.id().id(), composite).is_err() {
                continue;
            }
            let members = composite
                .ids("members")
                .filter_map(|id| composite.sibling(id, "DebugTypeMember"));
            let count = ty.count().unwrap_or(0) as usize;
            let members: Vec<_> = members.take(count + 1).collect();
            if members.len() == count {
                pending.extend(
                    ty.members()
                        .zip(members.iter().map(|it| it.operand("type"))),
                );
                self.of_members.insert(ty.id(), members);
            }
        }
    }
}
