//! Where ops stand: the order of sections, and how functions and blocks are delimited.

use super::{Category, Checked, Report, Verifier, require};
use crate::{
    OpRef,
    spec::{OpInfo, Opcode, Section, Trait, Version},
};
use alloc::format;

/// How far a function has come.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    Parameters,
    /// At the start of the first block.
    Variables,
    /// At the start of a later block.
    Phis,
    Body,
    /// After an `OpSelectionMerge` or an `OpLoopMerge`.
    Merge(Opcode),
    Terminated,
    /// After an unknown op, which may start or end a block.
    Unknown,
}

struct Layout<'m> {
    section: Section,
    state: State,
    label: Option<OpRef<'m>>,
    has_definition: bool,
}

impl<'m> Verifier<'m> {
    pub(super) fn layout(&self, report: &mut Report<'m>) {
        let version = self.declared.version();
        if version.major != Version::NEWEST.major {
            report.add_to_module(Category::Layout, format!("there is no SPIR-V {version}"));
        }
        let mut layout = Layout {
            section: Section::Capability,
            state: State::Outside,
            label: None,
            has_definition: false,
        };
        let mut memory_models = 0;
        for op in self.module.ops() {
            let Some(info) = op.info() else {
                layout.state = if layout.state == State::Outside {
                    State::Outside
                } else {
                    State::Unknown
                };
                continue;
            };
            if op.opcode() == Opcode::MemoryModel {
                memory_models += 1;
                if memory_models > 1 {
                    report.add(op, Category::Layout, "a module has only one OpMemoryModel");
                }
            }
            let checked = match layout.state {
                State::Outside => layout.outside(op, info),
                _ => layout.inside(op, info, report),
            };
            report.check(op, Category::Layout, checked);
        }
        if layout.state != State::Outside {
            report.add_to_module(Category::Layout, "the last function has no OpFunctionEnd");
        }
        if memory_models == 0 {
            report.add_to_module(Category::Layout, "the module has no OpMemoryModel");
        }
    }
}

/// Whether it may stand anywhere from the types on.
fn is_commentary(op: OpRef, info: &OpInfo) -> bool {
    info.is(Trait::Location) || op.import().is_some_and(|import| import.is_advisory())
}

impl<'m> Layout<'m> {
    fn outside(&mut self, op: OpRef, info: &OpInfo) -> Checked {
        if op.opcode() == Opcode::Function {
            (self.state, self.section, self.label) =
                (State::Parameters, self.section.max(Section::Function), None);
            return Ok(());
        }
        if info.section == Section::Graph || self.section == Section::Graph {
            self.section = Section::Graph;
            return Ok(());
        }
        if is_commentary(op, info) {
            self.section = self.section.max(Section::Global);
            return Ok(());
        }
        // Where an extension's op goes is up to the extension.
        if info.needs.version.is_none() && !info.is(Trait::Type) && !info.is(Trait::Constant) {
            return Ok(());
        }
        let is_of_unknown_set = op.import().is_some_and(|import| import.set.is_none());
        let needs_function =
            info.section == Section::Function || op.opcode().is_ext_inst() && !is_of_unknown_set;
        require!(!needs_function, "this op cannot stand outside a function");
        let latest = self.section;
        require!(
            info.section >= latest,
            "{} must come before {}",
            contents(info.section),
            contents(latest)
        );
        self.section = info.section;
        Ok(())
    }

    #[inline]
    fn inside(&mut self, op: OpRef<'m>, info: &OpInfo, report: &mut Report<'m>) -> Checked {
        let state = self.state;
        match op.opcode() {
            Opcode::Label | Opcode::FunctionEnd | Opcode::Function => {
                if let Some(label) = self
                    .label
                    .filter(|_| !matches!(state, State::Terminated | State::Unknown))
                {
                    report.add(
                        label,
                        Category::Layout,
                        "the block does not end in a terminator",
                    );
                }
                let is_first = self.label.is_none();
                self.label = (op.opcode() == Opcode::Label).then_some(op);
                self.state = match op.opcode() {
                    Opcode::Label if is_first => State::Variables,
                    Opcode::Label => State::Phis,
                    Opcode::Function => State::Parameters,
                    _ => State::Outside,
                };
                self.has_definition |= self.label.is_some();
                require!(
                    op.opcode() != Opcode::Function,
                    "the function before this one has no OpFunctionEnd"
                );
                let is_declaration =
                    op.opcode() == Opcode::FunctionEnd && state == State::Parameters;
                require!(
                    !is_declaration || !self.has_definition,
                    "functions without a body must come before those with one"
                );
                return Ok(());
            }
            Opcode::FunctionParameter => {
                require!(
                    self.label.is_none(),
                    "parameters must come before the first block"
                );
                return Ok(());
            }
            _ if info.section == Section::Function => {}
            _ if is_commentary(op, info) => return Ok(()),
            _ => require!(info.is(Trait::Local), "this op cannot stand in a function"),
        }
        require!(
            !matches!(state, State::Parameters | State::Terminated),
            "this op is in no block"
        );
        if op.opcode() == Opcode::Phi {
            require!(
                state != State::Variables,
                "the first block cannot have an OpPhi"
            );
            require!(
                matches!(state, State::Phis | State::Unknown),
                "OpPhi must come before the other ops of its block"
            );
            return Ok(());
        }
        if info.is(Trait::Variable) {
            let is_first = matches!(state, State::Variables | State::Unknown);
            require!(
                is_first,
                "a function's variables must come at the start of its first block"
            );
            return Ok(());
        }
        self.state = match () {
            () if info.is(Trait::Terminator) => State::Terminated,
            () if info.is(Trait::Merge) => State::Merge(op.opcode()),
            () => State::Body,
        };
        if let State::Merge(merge) = state {
            let other = if merge == Opcode::LoopMerge {
                Opcode::Branch
            } else {
                Opcode::Switch
            };
            let is_branch = op.opcode() == other || op.opcode() == Opcode::BranchConditional;
            require!(
                is_branch,
                "{merge} must be followed by {other} or OpBranchConditional"
            );
        }
        Ok(())
    }
}

fn contents(section: Section) -> &'static str {
    match section {
        Section::Capability => "capabilities",
        Section::Extension => "extensions",
        Section::Import => "imports",
        Section::MemoryModel | Section::AddressingMode => "the memory model",
        Section::EntryPoint => "entry points",
        Section::ExecutionMode => "execution modes",
        Section::Source => "strings and sources",
        Section::Name => "names",
        Section::Processed => "OpModuleProcessed",
        Section::Annotation => "decorations",
        Section::Global => "types, constants and global variables",
        Section::Function | Section::Graph => "functions",
    }
}
