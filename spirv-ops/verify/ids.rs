//! What each id operand refers to, and whether its definition reaches the use.

use super::{Checked, Verifier, findings::quote, require, types::class};
use crate::{
    Module, OpRef,
    analysis::{DominatorTree, graph::NONE},
    spec::{Defines, OpInfo, Opcode, Role, Scope, Section, Trait},
};
use alloc::{format, string::String, vec, vec::Vec};

/// Where an id is defined, and as what.
#[derive(Clone, Copy)]
pub(super) struct Def {
    /// The op's place in the module, from 1; 0 if nothing defines the id.
    pub order: u32,
    /// The id of the function that it is inside, or 0.
    pub function: u32,
    /// Its block's place in that function, or [`NONE`].
    pub node: u32,
    /// The type of a value; a type is its own. Otherwise 0.
    pub ty: u32,
    pub defines: Defines,
    pub opcode: Opcode,
}

const UNDEFINED: Def = Def {
    order: 0,
    function: 0,
    node: NONE,
    ty: 0,
    defines: Defines::Nothing,
    opcode: Opcode::Nop,
};

pub(super) struct Ids {
    defs: Vec<Def>,
    /// For each op index, its place in the module.
    orders: Vec<u32>,
}

impl Ids {
    pub fn new(module: &Module) -> Self {
        let (mut defs, mut orders) = (
            vec![UNDEFINED; module.id_capacity()],
            vec![0; module.op_capacity()],
        );
        let (mut function, mut node, mut labels) = (0, NONE, 0);
        let mut forward = Vec::new();
        for (op, order) in module.ops().zip(1..) {
            orders[op.index() as usize] = order;
            let (Some(info), opcode, words) = (op.info(), op.opcode(), op.words()) else {
                continue;
            };
            match opcode {
                Opcode::Function | Opcode::FunctionEnd => (function, node, labels) = (0, NONE, 0),
                Opcode::Label if function != 0 => (node, labels) = (labels, labels + 1),
                Opcode::TypeForwardPointer => forward.push((words[1], order)),
                _ => {}
            }
            if info.defines != Defines::Nothing {
                let ty = if matches!(info.defines, Defines::Value | Defines::Type) {
                    words[1]
                } else {
                    0
                };
                defs[words[info.defines.words()] as usize] = Def {
                    order,
                    function,
                    node,
                    ty,
                    defines: info.defines,
                    opcode,
                };
            }
            if opcode == Opcode::Function {
                function = words[2];
            }
        }
        // A pointer type can be used from its forward declaration on.
        for (id, order) in forward {
            if let Some(def) = defs
                .get_mut(id as usize)
                .filter(|def| def.defines == Defines::Type)
            {
                def.order = def.order.min(order);
            }
        }
        Self { defs, orders }
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Def {
        self.defs.get(id as usize).unwrap_or(&UNDEFINED)
    }
}

/// Where an op stands in a function.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub function: u32,
    /// [`NONE`] outside blocks.
    pub node: u32,
    /// `None` if the function has one block, or if its control flow is not known.
    pub dominators: Option<&'a DominatorTree>,
}

impl Site<'_> {
    pub const GLOBAL: Self = Self {
        function: 0,
        node: NONE,
        dominators: None,
    };
}

impl Verifier<'_> {
    /// `is_described` says that the op definitions vouch for the op's roles: without them every id counts as a value.
    #[inline]
    pub(super) fn operands(
        &self,
        op: OpRef,
        info: &OpInfo,
        site: Site,
        is_described: bool,
    ) -> Checked {
        if let Some(id) = op.result().map(|id| id.0) {
            let bound = self.module.header().bound();
            require!(id < bound, "%{id} is not below the header's bound, {bound}");
        }
        // OpSizeOf is met with a pointer type in place of the pointer.
        let is_core = info.needs.version.is_some()
            && !op.opcode().is_ext_inst()
            && op.opcode() != Opcode::SizeOf;
        let is_described = is_described || is_core;
        let may_look_ahead = match op.opcode() {
            Opcode::Phi | Opcode::TypeForwardPointer | Opcode::ExtInstWithForwardRefsKHR => true,
            Opcode::ExtInst => op
                .import()
                .is_some_and(|import| import.is_advisory() && !import.non_semantic),
            _ => info.section < Section::Global || info.section == Section::Graph,
        };
        let order = if may_look_ahead {
            u32::MAX
        } else {
            self.ids.orders[op.index() as usize]
        };
        let mut outcome = Ok(());
        op.for_each_id(|at, role| {
            let id = op.words()[at];
            if let Err(problem) = self.operand(
                id,
                role,
                order,
                site,
                is_described && info.section >= Section::Global,
            ) && outcome.is_ok()
            {
                outcome = Err(self.explain(op, at, problem));
            }
        });
        outcome
    }

    #[inline]
    fn operand(
        &self,
        id: u32,
        role: Role,
        order: u32,
        site: Site,
        is_described: bool,
    ) -> Result<(), Problem> {
        let def = self.ids.get(id);
        if def.order == 0 {
            return if self.module.may_be_opaque() && id != 0 {
                Ok(())
            } else {
                Err(Problem::Undefined)
            };
        }
        let fits = match role {
            Role::Value => def.defines == Defines::Value || !is_described,
            Role::Scope | Role::Semantics => def.defines == Defines::Value,
            Role::Type | Role::MemberTarget => def.defines == Defines::Type,
            Role::Block => def.defines == Defines::Block,
            Role::Function => def.defines == Defines::Function,
            Role::Any | Role::Target => true,
        };
        if !fits {
            return Err(Problem::Role(role));
        }
        if def.function != 0 && site.function != 0 && def.function != site.function {
            return Err(Problem::OtherFunction);
        }
        if matches!(def.defines, Defines::Block | Defines::Function) {
            return Ok(());
        }
        if def.order >= order {
            return Err(Problem::Later);
        }
        if def.node != site.node && def.node != NONE && site.node != NONE && order != u32::MAX {
            if site.dominators.is_some_and(|tree| {
                tree.is_reachable(site.node) && !tree.dominates(def.node, site.node)
            }) {
                return Err(Problem::NotDominated);
            }
            if def.opcode == Opcode::SampledImage && role == Role::Value {
                return Err(Problem::SampledImage);
            }
        }
        match role {
            Role::Scope | Role::Semantics => self.scope_or_semantics(id, role),
            _ => Ok(()),
        }
    }

    fn scope_or_semantics(&self, id: u32, role: Role) -> Result<(), Problem> {
        let ty = self.type_of(id);
        if !ty.is(class::INT) || !ty.has_width(32) {
            return Err(Problem::NotAWord);
        }
        if self.is_shader && !self.is_constant(id) {
            return Err(Problem::NotConstant);
        }
        const ORDERINGS: u64 = 0b11110;
        match (role, self.integer(id)) {
            (Role::Semantics, Some(bits)) if (bits & ORDERINGS).count_ones() > 1 => {
                Err(Problem::Orderings)
            }
            (Role::Scope, Some(scope))
                if !self.module.may_be_opaque()
                    && u32::try_from(scope).is_ok_and(|it| Scope::new(it).info().is_none()) =>
            {
                Err(Problem::NoScope)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn explain(&self, op: OpRef, at: usize, problem: Problem) -> String {
        let (name, id) = (operand_name(op, at), op.words()[at]);
        let problem = match problem {
            Problem::Role(role) => {
                let def = self.module.def(id).map(quote).unwrap_or_default();
                return format!("{name} must be a {}, but is `{def}`", role.noun());
            }
            Problem::Undefined => "is not defined",
            Problem::OtherFunction => "belongs to another function",
            Problem::Later => "is used before it is defined",
            Problem::NotDominated => "is defined in a block that does not dominate this one",
            Problem::SampledImage => "comes from an OpSampledImage in another block",
            Problem::NotAWord => "must be a 32-bit integer",
            Problem::NotConstant => "must be a constant in a shader",
            Problem::NoScope => "is no scope",
            Problem::Orderings => "names more than one memory ordering",
        };
        format!("{name} %{id} {problem}")
    }

    /// Also true of what only an unknown op may define.
    pub(super) fn is_constant(&self, id: u32) -> bool {
        let def = self.ids.get(id);
        def.order == 0 || def.opcode.is(Trait::Constant)
    }

    pub(super) fn integer(&self, id: u32) -> Option<u64> {
        super::types::integer(self.module, id)
    }
}

enum Problem {
    Undefined,
    Role(Role),
    OtherFunction,
    Later,
    NotDominated,
    SampledImage,
    NotAWord,
    NotConstant,
    NoScope,
    Orderings,
}

/// What the grammar calls the operand at a word.
pub(super) fn operand_name(op: OpRef, at: usize) -> &'static str {
    op.slots()
        .find(|slot| slot.at == at)
        .map_or("operand", |slot| slot.name)
}
