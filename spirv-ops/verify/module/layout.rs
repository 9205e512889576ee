//! Where ops stand: the order of sections, and how functions and blocks are delimited.
//!
//! Follows SPIR-V 2.4 "Logical Layout of a Module".

use crate::verify::{prelude::*, rows::Row};

cited_rules!(
    /// A module has exactly one OpMemoryModel.
    #[rule(Layout)]
    const ONE_MEMORY_MODEL: &str = "one_memory_model";

    /// The sections of a module come in the specification's order.
    #[rule(Layout)]
    const SECTION_ORDER: &str = "section_order";

    /// Ops that execute stand in a block of a function.
    #[rule(Layout)]
    const IN_BLOCK: &str = "op_is_in_block";

    /// Declarations stand outside functions.
    #[rule(Layout)]
    const OUTSIDE_FUNCTIONS: &str = "declaration_is_global";

    /// A function has its parameters first, and OpFunctionEnd last.
    #[rule(Layout)]
    const DELIMITED: &str = "function_is_delimited";

    /// Functions without a body must come before those with one.
    #[rule(Layout)]
    const DECLARATIONS_FIRST: &str = "function_declarations_first";

    /// Every block ends in a terminator.
    #[rule(Layout)]
    const TERMINATED: &str = "block_is_terminated";

    /// Phis come first in their block, which is not the first of its function.
    #[rule(Layout)]
    const PHIS_FIRST: &str = "phis_come_first";

    /// A function's variables must come at the start of its first block.
    #[rule(Layout)]
    const VARIABLES_FIRST: &str = "variables_come_first";

    /// A merge op comes just before the branch that it belongs to.
    #[rule(Layout)]
    const MERGE_BEFORE_BRANCH: &str = "merge_precedes_branch";
);

/// How far a function has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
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

/// Follows the ops of a module in order.
#[derive(Default)]
pub(in crate::verify) struct Layout<'m> {
    /// The latest section that was met.
    section: Option<Section>,
    state: State,
    label: Option<OpRef<'m>>,
    has_definition: bool,
    has_memory_model: bool,
}

impl<'m> Layout<'m> {
    pub fn pass_unknown(&mut self) {
        if self.state != State::Outside {
            self.state = State::Unknown;
        }
    }

    /// Whether the op may stand here.
    #[inline]
    pub fn check(&mut self, op: OpRef<'m>, info: &OpInfo, report: &mut Report) -> bool {
        let outcome = match (self.state, op.opcode()) {
            (State::Outside, _) => self.outside(op, info),
            (_, Opcode::Label | Opcode::FunctionEnd | Opcode::Function) => {
                self.delimiter(op, report)
            }
            _ => self.inside(op, info),
        };
        report.check(op, outcome)
    }

    pub fn finish(self, report: &mut Report) {
        if self.state != State::Outside {
            report.add_to_module(finding!("the last function has no OpFunctionEnd").of(DELIMITED));
        }
        if !self.has_memory_model {
            report.add_to_module(finding!("the module has no OpMemoryModel").of(ONE_MEMORY_MODEL));
        }
    }

    fn outside(&mut self, op: OpRef, info: &OpInfo) -> Outcome {
        let latest = self.section.unwrap_or(Section::Capability);
        if op.opcode() == Opcode::MemoryModel {
            let is_first = !core::mem::replace(&mut self.has_memory_model, true);
            require!(
                is_first,
                ONE_MEMORY_MODEL,
                "a module has only one OpMemoryModel"
            );
        }
        if op.opcode() == Opcode::Function {
            self.state = State::Parameters;
            self.label = None;
            return self.enter(Section::Function);
        }
        let is_in_graph = latest == Section::Graph && is_for_graphs(op);
        if is_in_graph || info.is(Trait::Location) && latest >= Section::Global {
            return Ok(());
        }
        if let Some(set) = op.import() {
            let is_executed = !set.is_advisory() && set.set.is_some();
            require!(
                !is_executed,
                IN_BLOCK,
                "this op cannot stand outside a function"
            );
            self.section = Some(latest.max(Section::Global));
            return Ok(());
        }
        if info.section == Section::Function {
            // Without a definition, the section of an extension's op is a guess.
            let may_be_global = info.needs.version.is_none() && Row::of(info).is_none();
            require!(
                may_be_global,
                IN_BLOCK,
                "this op cannot stand outside a function"
            );
            return Ok(());
        }
        self.enter(info.section)
    }

    fn enter(&mut self, section: Section) -> Outcome {
        // Going back blames the one op that came too early, and not all that follow it.
        let latest = self.section.replace(section).unwrap_or(section);
        require!(
            section >= latest,
            SECTION_ORDER,
            "{} must come before {}",
            contents(section),
            contents(latest)
        );
        Ok(())
    }

    /// An op that ends the block before it.
    fn delimiter(&mut self, op: OpRef<'m>, report: &mut Report) -> Outcome {
        let before = self.state;
        if let Some(label) = self.label
            && !matches!(before, State::Terminated | State::Unknown)
        {
            report.add(
                label,
                finding!("the block does not end in a terminator").of(TERMINATED),
            );
        }
        self.state = match op.opcode() {
            Opcode::Label if self.label.is_none() => State::Variables,
            Opcode::Label => State::Phis,
            Opcode::Function => State::Parameters,
            _ => State::Outside,
        };
        self.label = (op.opcode() == Opcode::Label).then_some(op);
        self.has_definition |= self.label.is_some();
        require!(
            op.opcode() != Opcode::Function,
            DELIMITED,
            "the function before this one has no OpFunctionEnd"
        );
        let is_declaration = op.opcode() == Opcode::FunctionEnd && before == State::Parameters;
        require!(!is_declaration || !self.has_definition, DECLARATIONS_FIRST);
        Ok(())
    }

    #[inline]
    fn inside(&mut self, op: OpRef, info: &OpInfo) -> Outcome {
        let before = self.state;
        if op.opcode() == Opcode::FunctionParameter {
            require!(
                self.label.is_none(),
                DELIMITED,
                "parameters must come before the first block"
            );
            return Ok(());
        }
        if info.section != Section::Function {
            require!(
                info.is(Trait::Local),
                OUTSIDE_FUNCTIONS,
                "this op cannot stand in a function"
            );
            if is_passed_over(op, info, before) {
                return Ok(());
            }
        }
        require!(
            !matches!(before, State::Parameters | State::Terminated),
            IN_BLOCK,
            "this op is in no block"
        );
        if op.opcode() == Opcode::Phi {
            require!(
                before != State::Variables,
                PHIS_FIRST,
                "the first block cannot have an OpPhi"
            );
            require!(
                matches!(before, State::Phis | State::Unknown),
                PHIS_FIRST,
                "OpPhi must come before the other ops of its block"
            );
            return Ok(());
        }
        if info.is(Trait::Variable) {
            require!(
                matches!(before, State::Variables | State::Unknown),
                VARIABLES_FIRST
            );
            return Ok(());
        }
        self.state = if info.is(Trait::Terminator) {
            State::Terminated
        } else if info.is(Trait::Merge) {
            State::Merge(op.opcode())
        } else {
            State::Body
        };
        if let State::Merge(merge) = before {
            let other = if merge == Opcode::LoopMerge {
                Opcode::Branch
            } else {
                Opcode::Switch
            };
            require!(
                op.opcode() == other || op.opcode() == Opcode::BranchConditional,
                MERGE_BEFORE_BRANCH,
                "{merge} must be followed by {other} or OpBranchConditional"
            );
        }
        Ok(())
    }
}

/// Whether the op may stand here without counting as an op of the block.
fn is_passed_over(op: OpRef, info: &OpInfo, state: State) -> bool {
    if info.is(Trait::Location) {
        return !matches!(state, State::Merge(_));
    }
    let Some(import) = op.import().filter(|it| it.set.is_some_and(|set| set.debug)) else {
        return false;
    };
    match state {
        State::Parameters | State::Terminated => true,
        State::Merge(_) => false,
        _ => !import.non_semantic,
    }
}

/// Whether an op of another section may stand among the graphs.
fn is_for_graphs(op: OpRef) -> bool {
    op.opcode().is_ext_inst() || op.opcode() == Opcode::CompositeExtract
}

fn contents(section: Section) -> &'static str {
    match section {
        Section::Capability => "capabilities",
        Section::Extension => "extensions",
        Section::Import => "imports",
        Section::MemoryModel => "the memory model",
        Section::AddressingMode => "the addressing mode of images",
        Section::EntryPoint => "entry points",
        Section::ExecutionMode => "execution modes",
        Section::Source => "strings and sources",
        Section::Name => "names",
        Section::Processed => "OpModuleProcessed",
        Section::Annotation => "decorations",
        Section::Global => "types, constants and global variables",
        Section::Function => "functions",
        Section::Graph => "graphs",
    }
}
