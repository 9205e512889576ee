//! The empty arms of an `if`. With both empty it goes, and its phis become selects.

use super::super::{
    super::{branches::Declared, common},
    Body,
    context::Context,
};
use crate::{
    Block, Error, Id, Module, Op, OpRef, Type, Value,
    analysis::{Class, Ty},
    ir::{NewOp, Place},
    op,
    spec::{Opcode, SelectionControl, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

struct Selection {
    header: Block,
    declared: Declared,
    branch: Op,
    condition: Value,
    /// For true and for false, the block that the merge block is entered from if the arm is empty:
    /// the arm, or the header if there is none.
    empty_arms: [Option<Block>; 2],
    may_flatten: bool,
}

pub fn remove_empty_arms(
    module: &mut Module,
    context: &Context,
    body: &Body,
) -> Result<bool, Error> {
    if !context.is_structured {
        return Ok(false);
    }
    let headers: Vec<_> = Declared::all(module, body.cfg).collect();
    let named = |(_, it): &(Block, Declared)| it.continue_target.into_iter().chain([it.merge]);
    let named: HashSet<Block> = headers.iter().flat_map(named).collect();
    let mut erased = Vec::new();
    let mut is_changed = false;
    for (header, declared) in headers {
        let Some(selection) = Selection::read(module, body, &named, header, declared) else {
            continue;
        };
        let arms = selection.empty_arms.into_iter().flatten();
        let mut own_blocks = arms.clone().filter(|&arm| arm != header);
        if selection.can_flatten(module, context, body) {
            selection.flatten(module, context)?;
            erased.extend(own_blocks);
            is_changed = true;
        } else if arms.clone().all(|arm| arm != header)
            && let Some(arm) = own_blocks.next_back()
        {
            selection.bypass(module, arm)?;
            erased.push(arm);
            is_changed = true;
        }
    }
    module.erase_all(erased)?;
    Ok(is_changed)
}

impl Selection {
    fn read(
        module: &Module,
        body: &Body,
        named: &HashSet<Block>,
        header: Block,
        declared: Declared,
    ) -> Option<Self> {
        let merge = module.view::<op::SelectionMerge>(declared.op).ok()?;
        let mut later = core::iter::successors(merge.next(), OpRef::next);
        let branch: op::BranchConditional = later.find(OpRef::is_terminator)?.cast()?;
        let empty_arm = |arm: Block| {
            if arm == declared.merge {
                return Some(header);
            }
            let mut ops = module.block(arm)?.ops();
            let first = ops.find(|op| !op.is(Trait::Location) && !op.is_debug_info())?;
            let is_empty = first.cast::<op::Branch>()?.target_label() == declared.merge;
            let is_own = !named.contains(&arm) && body.cfg.predecessors(arm).eq([header]);
            (is_empty && is_own).then_some(arm)
        };
        let is_choice = branch.true_label() != branch.false_label();
        (is_choice && body.dominators.is_reachable(header)).then(|| Self {
            header,
            declared,
            branch: branch.handle(),
            condition: branch.condition(),
            empty_arms: [branch.true_label(), branch.false_label()].map(empty_arm),
            may_flatten: !(merge.selection_control()).contains(SelectionControl::DontFlatten),
        })
    }

    fn can_flatten(&self, module: &Module, context: &Context, body: &Body) -> bool {
        let merge = self.declared.merge;
        let can_select = |phi: &op::Phi| {
            let ty = Ty::new(module, phi.result_type());
            let is_plain = ty.is(Class::BOOLS | Class::INTS | Class::FLOATS) && ty.is_ieee();
            let is_short = !ty.is_cooperative_vector() && ty.count() <= Some(4);
            self.may_flatten && is_plain && is_short && context.allows_constant(ty.id())
        };
        !self.empty_arms.contains(&None)
            && body.cfg.predecessors(merge).count() == 2
            && common::phis(module, merge).iter().all(can_select)
    }

    fn flatten(&self, module: &mut Module, context: &Context) -> Result<(), Error> {
        let mut selects = Vec::new();
        for phi in common::phis(module, self.declared.merge) {
            let from = |arm| phi.incoming().find(|it| Some(it.1) == arm).map(|it| it.0);
            let values = self.empty_arms.map(from);
            selects.push((phi.handle(), phi.result_type(), values));
        }
        for (phi, ty, values) in selects {
            let condition = self.condition_for(module, context, ty, phi)?;
            let select = NewOp::new(Opcode::Select).typed(ty).operand(condition);
            module.set_op(phi, select.operands(values.into_iter().flatten()))?;
        }
        module.set_op(self.branch, common::branch(self.declared.merge))?;
        module.erase(self.declared.op)
    }

    /// Before SPIR-V 1.4, selecting a vector takes a condition for each component.
    fn condition_for(
        &self,
        module: &mut Module,
        context: &Context,
        ty: Type,
        user: Op,
    ) -> Result<Id, Error> {
        let count = Ty::new(module, ty).count().unwrap_or(1);
        if count == 1 || context.selects_vectors {
            return Ok(self.condition.id());
        }
        let bool_type = Ty::of(module, self.condition).id();
        let vector = NewOp::new(Opcode::TypeVector).operand((bool_type, count));
        let new = NewOp::new(Opcode::CompositeConstruct)
            .typed(common::intern_type(module, vector)?)
            .operands((0..count).map(|_| self.condition));
        common::define(module, Place::Before(user), new)
    }

    /// Has the header branch past an empty arm.
    fn bypass(&self, module: &mut Module, arm: Block) -> Result<(), Error> {
        module.replace_uses_if(arm, self.declared.merge, |it| it.op().is_terminator())?;
        module.replace_uses_if(arm, self.header, |_| true)?;
        Ok(())
    }
}
