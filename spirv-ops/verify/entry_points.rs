//! Entry points, their execution modes and their interfaces.

use super::{Category, Checked, Report, Verifier, findings::quote, require, types::class};
use crate::{
    analysis::{FULL_INTERFACES, GlobalUses, belongs_in_interface},
    op,
    spec::{Capability, ExecutionModeKind, ExecutionModel, MemoryModel, Opcode},
};
use hashbrown::{HashMap, HashSet};

impl<'m> Verifier<'m> {
    pub(super) fn entry_points(&self, report: &mut Report<'m>) {
        let module = self.module;
        // For each function that is an entry point, how many origins its modes give.
        let mut origins: HashMap<u32, u32> = module
            .entry_points()
            .map(|entry| (entry.entry_point().0, 0))
            .collect();
        origins.extend(
            module
                .globals()
                .filter_map(|op| op.cast::<op::ConditionalEntryPointINTEL>())
                .map(|it| (it.entry_point().0, 0)),
        );
        for op in module.globals() {
            match (op.opcode(), op.words()) {
                (Opcode::ExecutionMode | Opcode::ExecutionModeId, &[_, function, mode, ..]) => {
                    let mode = ExecutionModeKind::new(mode);
                    let is_origin = matches!(
                        mode,
                        ExecutionModeKind::OriginUpperLeft | ExecutionModeKind::OriginLowerLeft
                    );
                    match origins.get_mut(&function) {
                        Some(count) => *count += u32::from(is_origin),
                        // Extensions give modes to other functions too.
                        None if module.may_be_opaque()
                            || mode.info().is_none_or(|it| it.needs.version.is_none()) => {}
                        None => report.add(
                            op,
                            Category::EntryPoints,
                            "the function is not an entry point",
                        ),
                    }
                }
                (Opcode::MemoryModel, &[_, _, model])
                    if self.declared.enables(Capability::VulkanMemoryModel)
                        && model != MemoryModel::Vulkan.get() =>
                {
                    report.add(
                        op,
                        Category::Requirements,
                        "capability VulkanMemoryModel needs the Vulkan memory model",
                    );
                }
                _ => {}
            }
        }
        if origins.is_empty() {
            return;
        }
        let (uses, mut names) = (
            GlobalUses::for_version(module, self.declared.version()),
            HashSet::new(),
        );
        for entry in module.entry_points() {
            let is_new = names.insert((entry.execution_model(), entry.name()));
            report.check(
                *entry,
                Category::EntryPoints,
                self.entry_point(entry, is_new, origins[&entry.entry_point().0]),
            );
            report.check(*entry, Category::EntryPoints, self.interface(entry, &uses));
        }
        for call in module
            .ops_of::<op::FunctionCall>()
            .filter(|call| origins.contains_key(&call.function().0))
        {
            report.add(
                *call,
                Category::EntryPoints,
                "an entry point cannot be called",
            );
        }
    }

    fn entry_point(&self, entry: op::EntryPoint, is_new: bool, origins: u32) -> Checked {
        let model = entry.execution_model();
        require!(
            is_new,
            "there is already a {model} entry point of this name"
        );
        require!(
            model != ExecutionModel::Fragment || origins != 0,
            "a fragment shader needs the mode OriginUpperLeft or OriginLowerLeft"
        );
        let Some((&returned, parameters)) = self.signature_of(entry.entry_point().0) else {
            return Ok(());
        };
        require!(
            self.types.get(returned).is(class::VOID),
            "an entry point must return void"
        );
        let may_take_any = model == ExecutionModel::Kernel || model.info().is_none();
        require!(
            parameters.is_empty() || may_take_any,
            "a {model} entry point cannot have parameters"
        );
        Ok(())
    }

    fn interface(&self, entry: op::EntryPoint, uses: &GlobalUses) -> Checked {
        let (version, mut listed) = (self.declared.version(), HashSet::new());
        for id in entry
            .interface()
            .map(|variable| variable.0)
            .filter(|&id| self.ids.get(id).order != 0)
        {
            require!(
                belongs_in_interface(self.module, id, FULL_INTERFACES),
                "%{id} in the interface is not a global variable"
            );
            require!(
                belongs_in_interface(self.module, id, version),
                "before SPIR-V 1.4 an interface lists only inputs and outputs, and %{id} is neither"
            );
            require!(
                listed.insert(id) || version < FULL_INTERFACES,
                "the interface lists %{id} twice"
            );
        }
        let mut missing = uses.interface(entry.entry_point(), version);
        missing.retain(|variable| !listed.contains(&variable.0));
        let names = || {
            missing
                .iter()
                .map(|variable| alloc::format!("{variable}"))
                .collect::<alloc::vec::Vec<_>>()
                .join(", ")
        };
        require!(
            missing.is_empty(),
            "the interface lacks variables that the entry point uses: {}",
            quote(names())
        );
        Ok(())
    }
}
