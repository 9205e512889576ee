//! What inlining needs to know of a function.

use super::{
    super::{
        branches, common,
        debug_info::{self, Marker},
    },
    obstacles,
};
use crate::{
    Block, Error, Function, Id, Module, Op, OpRef, Value,
    analysis::{Analyses, Cfg, Regions},
    op,
    spec::{Decoration, DecorationKind, Opcode, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// A call, and what holds where it stands.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The call's result.
    pub call: Id,
    /// Its block, if that is a loop's header.
    pub loop_header: Option<Id>,
    pub is_in_continue: bool,
    /// How many constructs are around it.
    pub depth: usize,
    /// The `DebugScope` in force.
    pub scope: Option<Id>,
    /// The `DebugLine` in force.
    pub debug_line: Option<Id>,
}

/// The one return of a function, which is in no construct.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub value: Option<Value>,
}

/// A parameter, and what its decorations say that its arguments' may not.
pub(super) struct Parameter {
    pub value: Value,
    /// Whether it points at a value that the function gets a copy of.
    pub is_by_value: bool,
    pub is_non_uniform: bool,
    /// The alignment and the extent of what it points at.
    pub bounds: Vec<Decoration>,
}

impl Parameter {
    fn new(facts: &Analyses, value: Value) -> Self {
        let bounds = [
            DecorationKind::Alignment,
            DecorationKind::AlignmentId,
            DecorationKind::MaxByteOffset,
            DecorationKind::MaxByteOffsetId,
        ];
        Self {
            value,
            is_by_value: obstacles::is_by_value(facts, value),
            is_non_uniform: facts.decorations().has(value, DecorationKind::NonUniform),
            bounds: bounds
                .iter()
                .filter_map(|&kind| facts.module.decoration(value, kind))
                .collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct Body {
    pub parameters: Vec<Parameter>,
    pub entry: Option<Block>,
    pub variables: Vec<Op>,
    /// What a copy holds besides the variables. The block of the return is last, without that.
    pub ops: Vec<Op>,
    /// `None` until the function has exactly one.
    pub exit: Option<Exit>,
    pub sites: Vec<Site>,
    /// The results of its `DebugScope`s, `DebugNoScope`s and `DebugDeclare`s.
    pub debug_ops: Vec<Id>,
    /// Whether a copy needs blocks of its own: it has several, or sets lines or scopes.
    pub needs_blocks: bool,
    /// How deeply its constructs nest.
    pub depth: usize,
    pub ends_invocation: bool,
    pub has_unreachable: bool,
    /// Whether it has unreachable blocks that cannot go, and so no sure structure.
    pub is_tangled: bool,
}

impl Body {
    /// The body of a function, once its unreachable blocks are gone.
    pub fn pruned(module: &mut Module, id: Function, is_structured: bool) -> Result<Self, Error> {
        let is_pruned = branches::prune(module, id)?;
        let mut body = Self::new(module, id, is_structured)?;
        body.is_tangled = is_structured && !is_pruned;
        Ok(body)
    }

    pub fn new(module: &Module, id: Function, is_structured: bool) -> Result<Self, Error> {
        let function = common::function(module, id)?;
        let facts = Analyses::new(module);
        let mut body = Self {
            parameters: function
                .parameters()
                .map(|it| Parameter::new(&facts, it))
                .collect(),
            entry: function.blocks().next().map(|block| block.id()),
            needs_blocks: function.blocks().nth(1).is_some(),
            ..Self::default()
        };
        let cfg = (is_structured && body.needs_blocks).then(|| Cfg::new(function));
        let regions = cfg.as_ref().map(Regions::new);
        let in_continue = cfg
            .as_ref()
            .map_or_else(HashSet::new, |cfg| branches::continue_blocks(module, cfg));

        let mut returns = Vec::new();
        for block in function.blocks() {
            let region = regions.as_ref().and_then(|it| it.innermost(block.id()));
            let is_loop = block
                .merge()
                .is_some_and(|op| op.opcode() == Opcode::LoopMerge);
            let mut site = Site {
                call: block.id().id(),
                loop_header: is_loop.then(|| block.id().id()),
                is_in_continue: in_continue.contains(&block.id()),
                depth: region.map_or(0, |region| region.depth()),
                scope: None,
                debug_line: None,
            };
            body.depth = body.depth.max(site.depth);
            let start = body.ops.len();
            if Some(block.id()) != body.entry {
                body.ops.push(block.label().handle());
            }
            for op in block.ops() {
                if is_return(op) {
                    returns.push((start..body.ops.len(), op, site.depth));
                    break;
                }
                body.add(op, &mut site);
            }
        }
        if let [(ref ops, op, 0)] = returns[..]
            && (ops.start != 0 || ops.end == body.ops.len())
        {
            // No block needs to come after one without successors.
            body.ops[ops.start..].rotate_left(ops.len());
            let value = op.cast::<op::ReturnValue>().map(|it| it.value());
            body.exit = Some(Exit { value });
        }
        Ok(body)
    }

    fn add(&mut self, op: OpRef, site: &mut Site) {
        let marker = Marker::of(op);
        self.needs_blocks |= marker.is_some();
        match debug_info::name(op) {
            Some("DebugFunctionDefinition") => return,
            Some("DebugDeclare") => self.debug_ops.extend(op.result()),
            _ if marker == Some(Marker::DebugLine) => site.debug_line = op.result(),
            _ if marker == Some(Marker::DebugScope) => {
                site.scope = op.result();
                self.debug_ops.extend(op.result());
            }
            _ => {}
        }
        match op.opcode() {
            _ if op.is(Trait::Variable) => return self.variables.push(op.handle()),
            Opcode::FunctionCall => self
                .sites
                .extend(op.result().map(|call| Site { call, ..*site })),
            Opcode::Unreachable => self.has_unreachable = true,
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch => {}
            _ => self.ends_invocation |= op.is_terminator(),
        }
        self.ops.push(op.handle());
    }
}

pub(super) fn is_return(op: OpRef) -> bool {
    matches!(op.opcode(), Opcode::Return | Opcode::ReturnValue)
}
