//! What inlining needs to know of a function.

use super::super::{
    branches, common,
    debug_info::{self, Marker},
};
use crate::{
    Block, Error, Function, Id, Module, Op, OpRef, Type, Value,
    analysis::{Cfg, Regions},
    ir::TypeView,
    op,
    spec::{FunctionParameterAttribute, Opcode, Trait},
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

#[derive(Default)]
pub(super) struct Body {
    /// Each with whether it points at a value that the function gets a copy of.
    pub parameters: Vec<(Value, bool)>,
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
    pub can_merge_returns: bool,
}

impl Body {
    /// The body of a function, once its unreachable blocks are gone.
    pub fn pruned(module: &mut Module, id: Function, is_structured: bool) -> Result<Self, Error> {
        let is_pruned = branches::prune(module, id)?;
        let mut body = Self::new(module, id, is_structured)?;
        body.can_merge_returns &= is_pruned || !is_structured;
        Ok(body)
    }

    pub fn new(module: &Module, id: Function, is_structured: bool) -> Result<Self, Error> {
        let function = common::function(module, id)?;
        let is_by_value = |parameter: Value| {
            let mut decorations = module.decorations(parameter);
            decorations.any(|it| it.func_param_attr() == Some(FunctionParameterAttribute::ByVal))
        };
        let mut body = Self {
            parameters: function
                .parameters()
                .map(|it| (it, is_by_value(it)))
                .collect(),
            entry: function.blocks().next().map(|block| block.id()),
            needs_blocks: function.blocks().nth(1).is_some(),
            can_merge_returns: !is_handle(module, function.return_type()),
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

/// Whether it is an image, a sampler or the like, which no phi may choose and no variable hold.
pub(super) fn is_handle(module: &Module, ty: Type) -> bool {
    match module.type_view(ty) {
        Some(TypeView::Image(_) | TypeView::Sampler | TypeView::SampledImage { .. }) => true,
        Some(TypeView::Other(op)) => op.opcode() == Opcode::TypeAccelerationStructureKHR,
        _ => false,
    }
}
