//! What each id operand refers to, and whether its definition reaches the use.
//!
//! Follows SPIR-V 2.4 "Logical Layout of a Module", 2.16.1 "Universal Validation Rules".

use super::{
    definitions::{Definition, Site, is_non_semantic},
    prelude::*,
    rows::Row,
};
use crate::analysis::DominatorTree;

cited_rules!(
    /// Every id is below the bound in the header.
    #[rule(Ids)]
    const BELOW_BOUND: &str = "id_is_below_bound";

    /// Every id that is used is defined.
    #[rule(Ids)]
    const DEFINED: &str = "id_is_defined";

    /// Each id is a value, a type, a block or a function, as its operand requires.
    #[rule(Ids)]
    const ROLE: &str = "id_fits_operand";

    /// An id that a function defines is used only in that function.
    #[rule(Ids)]
    const SAME_FUNCTION: &str = "id_stays_in_function";

    /// An id is defined before it is used, but for blocks, functions and the operands of phis.
    #[rule(Ids)]
    const EARLIER: &str = "id_precedes_use";

    /// The block that defines a value dominates the blocks that use it.
    #[rule(Ids)]
    const DOMINATES: &str = "id_dominates_use";

    /// Only non-semantic ops use the results of non-semantic ops.
    #[rule(Ids)]
    const SEMANTIC: &str = "id_is_semantic";

    /// A function type is not the type of a result.
    #[rule(Types)]
    const RESULT_TYPE: &str = "result_is_no_function";
);

/// What the operands of an op that passed are like.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    /// The classes of its values.
    pub classes: Class,
    /// Whether all its ids and their types are known, so that rules can judge it.
    pub are_known: bool,
}

/// What checking the ids of one op needs to know.
pub(super) struct Use<'a> {
    pub site: Site,
    /// `None` if the function has one block, or if its control flow is not known.
    pub dominators: Option<&'a DominatorTree>,
    pub may_look_ahead: bool,
    pub row: Option<&'static Row>,
}

/// Whether an op may use ids that are defined after it.
pub(super) fn may_look_ahead(op: OpRef, info: &OpInfo) -> bool {
    match op.opcode() {
        Opcode::Phi | Opcode::TypeForwardPointer | Opcode::ExtInstWithForwardRefsKHR => true,
        Opcode::GraphEntryPointARM => true,
        // Debug information that is not non-semantic may name functions and members ahead.
        Opcode::ExtInst => {
            let name = op.extended_info().map(OpInfo::name);
            matches!(name, Some("DebugFunction" | "DebugTypeComposite")) && !is_non_semantic(op)
        }
        _ => info.section < Section::Global && info.section != Section::Source,
    }
}

impl Use<'_> {
    #[inline]
    pub fn check(&self, cx: &Context, op: OpRef) -> Result<Operands, RawFinding> {
        let mut operands = Operands {
            classes: Class::UNKNOWN,
            are_known: true,
        };
        let mut first_problem = None;
        op.for_each_id(|at, role| {
            let Some(definition) = cx.definitions.get(Id::new(op.words()[at])) else {
                operands.are_known = false;
                if !cx.module.may_be_opaque() || op.words()[at] == 0 {
                    first_problem.get_or_insert((at, role, DEFINED));
                }
                return;
            };
            operands.are_known &= !definition.is_obscure;
            if definition.defines == Defines::Value {
                operands.classes |= cx.types().at(definition.ty).class();
            }
            let fits = fits(definition.defines, role) || self.is_exempt(op, at, role, definition);
            let broken = if fits {
                self.reaches(definition)
            } else {
                Some(ROLE)
            };
            if let Some(rule) = broken.or_else(|| self.is_misused(op, at, role, definition)) {
                first_problem.get_or_insert((at, role, rule));
            }
        });
        if let Some((at, role, rule)) = first_problem {
            return Err(explain(cx, op, at, role, rule));
        }
        if let Some(id) = op.result() {
            let bound = cx.bound;
            require!(
                id.get() < bound,
                BELOW_BOUND,
                "{id} is not below the header's bound, {bound}"
            );
        }
        Ok(operands)
    }

    /// The rule by which the definition does not reach this use.
    #[inline]
    fn reaches(&self, definition: &Definition) -> Option<&'static Rule> {
        let here = self.site;
        let there = definition.site;
        if there.function.is_some() && here.function.is_some() && there.function != here.function {
            return Some(SAME_FUNCTION);
        }
        if self.may_look_ahead || matches!(definition.defines, Defines::Block | Defines::Function) {
            return None;
        }
        if there.position >= here.position {
            return Some(EARLIER);
        }
        if there.block == here.block {
            return None;
        }
        let tree = self.dominators?;
        let is_dominated = tree.dominates(there.block?, here.block?);
        (!is_dominated && tree.is_reachable(here.block?)).then_some(DOMINATES)
    }

    /// The rule by which an id of the right role still cannot stand here.
    #[inline]
    fn is_misused(
        &self,
        op: OpRef,
        at: usize,
        role: Role,
        definition: &Definition,
    ) -> Option<&'static Rule> {
        if definition.is_non_semantic {
            let is_allowed =
                self.may_look_ahead && op.opcode() != Opcode::Phi || is_non_semantic(op);
            return (!is_allowed).then_some(SEMANTIC);
        }
        let is_result_type = at == 1 && role == Role::Type;
        (definition.opcode == Opcode::TypeFunction && is_result_type).then_some(RESULT_TYPE)
    }

    /// The grammar calls every id a value unless a definition says otherwise, so an operand's name
    /// or its row may show that it is something else.
    #[cold]
    fn is_exempt(&self, op: OpRef, at: usize, role: Role, definition: &Definition) -> bool {
        if role != Role::Value {
            return false;
        }
        let is_declaration = op
            .section()
            .is_some_and(|section| section < Section::Global);
        let name = operand_name(op, at);
        let is_named = match definition.defines {
            // OpSizeOf is met with a pointer type in place of the pointer.
            Defines::Type => name.contains("type") || op.opcode() == Opcode::SizeOf,
            Defines::Function => name.contains("func") || name.contains("kernel"),
            _ => false,
        };
        is_declaration || is_named || self.row.is_some_and(|row| row.names_definer(at))
    }
}

#[inline]
fn fits(defines: Defines, role: Role) -> bool {
    match role {
        Role::Value | Role::Scope | Role::Semantics => defines == Defines::Value,
        Role::Type | Role::MemberTarget => defines == Defines::Type,
        Role::Block => defines == Defines::Block,
        Role::Function => defines == Defines::Function,
        Role::Any | Role::Target => true,
    }
}

#[cold]
fn explain(cx: &Context, op: OpRef, at: usize, role: Role, rule: &'static Rule) -> RawFinding {
    let name = operand_name(op, at);
    let id = Id::new(op.words()[at]);
    let problems = [
        (DEFINED, "is not defined"),
        (SAME_FUNCTION, "belongs to another function"),
        (SEMANTIC, "is the result of a non-semantic op"),
        (
            RESULT_TYPE,
            "is a function type, which cannot be the type of a result",
        ),
        (EARLIER, "is used before it is defined"),
        (
            DOMINATES,
            "is defined in a block that does not dominate this one",
        ),
    ];
    let finding = match problems.iter().find(|(own, _)| *own == rule) {
        Some((_, problem)) => finding!("{name} {id} {problem}"),
        None => {
            let definition = cx.def(id).map(quote).unwrap_or_default();
            finding!("{name} must be a {}, but is `{definition}`", role.noun())
        }
    };
    finding.of(rule)
}

/// What the grammar calls the operand at a word.
fn operand_name(op: OpRef, at: usize) -> &'static str {
    let slot = op.slots().find(|slot| slot.at == at);
    slot.map_or("operand", |slot| slot.name)
}
