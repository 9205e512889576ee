//! Removing what has no meaning for a driver, but needs an extension of it.

use crate::{
    Error, Id, Module, Op, OpRef,
    analysis::{Applied, Bearing},
    op,
    spec::Opcode,
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// The extensions that serve nothing else.
const EXTENSIONS: [&str; 3] = [
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_GOOGLE_user_type",
];

impl Module {
    /// Removes the `NonSemantic.*` sets with their ops, such as `DebugPrintf` and the debug
    /// information of shaders; the decorations that only reflection reads, such as `UserSemantic`;
    /// and the strings and extensions that only these needed.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, or an op with a meaning uses one of these. It is then as it
    /// was.
    pub fn strip_nonsemantic(&mut self) -> Result<(), Error> {
        self.refuse_opaque("stripping non-semantic ops")?;
        let mut used_by_stripped: HashSet<Id> = HashSet::new();
        let mut used_by_others: HashSet<Id> = HashSet::new();
        let mut stripped: Vec<Op> = Vec::new();
        let mut decorates_with_strings = false;
        for op in self.ops() {
            if is_nonsemantic(op) {
                stripped.push(op.handle());
                op.for_each_use(|id| _ = used_by_stripped.insert(id));
            } else {
                op.for_each_use(|id| _ = used_by_others.insert(id));
                decorates_with_strings |= matches!(
                    op.opcode(),
                    Opcode::DecorateString | Opcode::MemberDecorateString
                );
            }
        }
        let is_unneeded = |string: &op::String| {
            let id = string.result();
            used_by_stripped.contains(&id) && !used_by_others.contains(&id)
        };
        stripped.extend(self.ops_of().filter(is_unneeded).map(|op| op.handle()));
        let is_unneeded = |extension: &op::Extension| match &*extension.name() {
            "SPV_GOOGLE_decorate_string" | "SPV_GOOGLE_hlsl_functionality1" => {
                !decorates_with_strings
            }
            name => EXTENSIONS.contains(&name),
        };
        stripped.extend(self.ops_of().filter(is_unneeded).map(|op| op.handle()));
        self.erase_all(stripped)
    }
}

fn is_nonsemantic(op: OpRef) -> bool {
    let import = op.cast::<op::ExtInstImport>();
    import.is_some_and(|it| it.name().starts_with("NonSemantic."))
        || op.import().is_some_and(|it| it.non_semantic)
        || Applied::of(op).is_some_and(|it| Bearing::of(it.kind) == Bearing::None)
}
