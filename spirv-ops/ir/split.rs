//! Splitting blocks.

use super::{BlockRef, Locate, Module, NewOp, Op, OpRef, Place, invalid};
use crate::{
    Block, Error, Id,
    diagnostic::Result,
    op,
    spec::{Opcode, SelectionControl, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

impl Module {
    /// Moves an op and those after it in its block to a new block, which the old one branches to.
    ///
    /// Phis that named the old block name the new one. An `OpSelectionMerge` goes with its branch,
    /// and an `OpLoopMerge` stays in the header. The new block repeats the `OpLine` in force, and
    /// each `OpSampledImage` that it uses, but no `DebugScope` or `DebugLine`.
    ///
    /// # Errors
    ///
    /// If the op is in no block, or is a label, a phi or a variable, or comes before those.
    pub fn split_block(&mut self, at: impl Locate) -> Result<Block, Error> {
        let at = self.op(at)?;
        let rest = || self.ops_from(at.index).take_while(|op| !starts_block(op));
        let opens_block = |op: OpRef| op.opcode() == Opcode::Phi || op.is(Trait::Variable);
        let first = rest().find(|op| !op.is_bystander());
        let head = at
            .parent_block()
            .filter(|_| first.is_some_and(|op| !opens_block(op)));
        let Some(head) = head else {
            return Err(at.error(invalid("a block cannot be split here")));
        };
        let merge = head.exits().find(|op| op.is(Trait::Merge));
        let head = head.id();
        let loop_merge = merge.and_then(OpRef::cast::<op::LoopMerge>);
        let at = match merge {
            Some(merge) if loop_merge.is_some() && merge.index == at.index => at.next(),
            Some(merge) if loop_merge.is_none() && at.is_terminator() => Some(merge),
            _ => None,
        }
        .unwrap_or(at);
        let line =
            Some(at.line_in_force()).filter(|&line| line != [0; 3] && !at.is(Trait::Location));
        let at = at.handle();
        let loop_merge = loop_merge.map(|op| op.handle());

        self.transaction(|module| {
            let label = module.insert(Place::Before(at), NewOp::new(Opcode::Label))?;
            let tail = module.view::<op::Label>(label)?.result();
            let branch = NewOp::new(Opcode::Branch).operand(tail);
            let branch = module.insert(Place::Before(label), branch)?;
            if let Some(line) = line {
                module.insert_line(label.0, line);
            }
            module.rename_predecessor(head, tail, |_| true)?;
            if let Some(merge) = loop_merge {
                module.relink(merge.0, module.before(branch.0));
                module.mend_loop(merge, head, tail)?;
            }
            module.repeat_images_of(head, tail)?;
            Ok(tail)
        })
    }

    /// Makes room for control flow in a loop's header, where none may be. Its ops, but for the phis
    /// and the `OpLoopMerge`, move to the block that is returned. A loop of one block also gets a
    /// continue block. A block that is no loop's header is returned as it is.
    ///
    /// # Errors
    ///
    /// If there is no such block.
    pub fn open_loop_header(&mut self, header: Block) -> Result<Block, Error> {
        let block = self.block_ref(header)?;
        let Some(merge) = block.exits().find_map(OpRef::cast::<op::LoopMerge>) else {
            return Ok(header);
        };
        let is_one_block =
            merge.continue_target() == header && block.successors().any(|it| it == header);
        let last_phi = block.ops().filter(|op| op.opcode() == Opcode::Phi).last();
        let last_kept = last_phi.map_or(block.label().index, |op| op.index);
        let merge = merge.handle();
        self.transaction(|module| {
            if is_one_block {
                module.split_block(merge)?;
            }
            module.split_block(module.op_at(module.after(last_kept)).handle())
        })
    }

    /// Gives a block its own copy of each `OpSampledImage` of another block that it uses, since
    /// that op must stand in the block of its users.
    ///
    /// # Errors
    ///
    /// If there is no such block.
    pub fn repeat_sampled_images(&mut self, block: Block) -> Result<(), Error> {
        let is_foreign = |id: u32| {
            let image = self
                .def(id)
                .filter(|op| op.opcode() == Opcode::SampledImage);
            image.is_some_and(|op| op.parent_block().map(|it| it.id()) != Some(block))
        };
        let mut uses = Vec::new();
        for op in self.block_ref(block)?.ops() {
            op.for_each_id(|at, _| {
                if is_foreign(op.words[at]) && op.opcode() != Opcode::Phi {
                    uses.push((op.handle(), at, Id(op.words[at])));
                }
            });
        }
        self.copy_for_uses(uses)
    }

    /// The same for the two parts of a block that was split, at the cost of the shorter.
    pub(crate) fn repeat_images_of(&mut self, head: Block, tail: Block) -> Result<()> {
        let block = self.block_ref(head)?;
        let shorter = block.ops().zip(self.block_ref(tail)?.ops()).count();
        if block.ops().nth(shorter).is_some() {
            return self.repeat_sampled_images(tail);
        }
        let is_in_tail = |op: OpRef| op.parent_block().is_some_and(|it| it.id() == tail);
        let mut uses = Vec::new();
        for image in block.ops().filter_map(OpRef::cast::<op::SampledImage>) {
            let image = image.result().id();
            for it in self.uses(image) {
                if is_in_tail(it.op()) && it.op().opcode() != Opcode::Phi {
                    uses.push((it.op().handle(), it.at, image));
                }
            }
        }
        uses.sort_by_key(|&(user, at, _)| (self.rank(user.0), at));
        self.copy_for_uses(uses)
    }

    /// Copies each image to before its first use of these, and points them at the copy.
    fn copy_for_uses(&mut self, uses: Vec<(Op, usize, Id)>) -> Result<()> {
        self.transaction(|module| {
            let mut copies = HashMap::new();
            for (user, at, image) in uses {
                if !copies.contains_key(&image) {
                    let original = module.op(image)?.handle();
                    let mut copier = super::Copier::within();
                    copier.ops(module, &[original], Place::Before(user))?;
                    copies.extend(copier.get(image).map(|copy| (image, copy)));
                }
                module.set_use(user.0, at, copies[&image].0);
            }
            Ok(())
        })
    }

    fn block_ref(&self, block: Block) -> Result<BlockRef<'_>> {
        let label = self.op(block)?;
        let reason = || label.error(invalid(format_args!("{block} is not a block")));
        self.block(block).ok_or_else(reason)
    }

    /// Has the phis that name `head` and are picked name `tail`, which took its terminator.
    pub(crate) fn rename_predecessor(
        &mut self,
        head: Block,
        tail: Block,
        is_picked: impl Fn(Op) -> bool,
    ) -> Result<()> {
        let Some(branch) = self.block_ref(tail)?.exits().find(OpRef::is_terminator) else {
            return Ok(());
        };
        let has_phis = |block: Block| {
            let mut ops = self.block(block).into_iter().flat_map(|it| it.ops());
            let first = ops.find(|op| !op.is_bystander());
            first.is_some_and(|op| op.opcode() == Opcode::Phi)
        };
        // A merge block may have very many uses, which are not to be walked at every split.
        if self.uses(head).nth(branch.words.len()).is_some() {
            let mut is_needed = false;
            branch.for_each_block(|block| is_needed |= has_phis(block));
            if !is_needed {
                return Ok(());
            }
        }
        let phis = self.uses(head).filter(|it| it.op().opcode() == Opcode::Phi);
        let phis = phis.filter(|it| is_picked(it.op().handle()));
        for (phi, at) in phis.map(|it| (it.op().index, it.at)).collect::<Vec<_>>() {
            self.set_use(phi, at, tail.0);
        }
        Ok(())
    }

    /// Keeps a loop structured whose header's terminator moved to `tail`.
    fn mend_loop(&mut self, merge: Op, header: Block, tail: Block) -> Result<()> {
        let declared = self.view::<op::LoopMerge>(merge)?;
        let exits = [header, declared.merge_block(), declared.continue_target()];
        let block = self.block_ref(tail)?;
        let targets: Vec<Block> = block.successors().collect();
        if declared.continue_target() == header && targets.contains(&header) {
            return self.set_operand(merge, op::LoopMerge::CONTINUE_TARGET, tail);
        }
        // Only a header may choose between two blocks of the body without a merge op of its own.
        let selects = matches!(targets[..], [a, b] if a != b)
            && !targets.iter().any(|target| exits.contains(target));
        if let Some(branch) = block.terminator().filter(|_| selects) {
            let branch = branch.handle();
            let label = self.insert(Place::After(branch), NewOp::new(Opcode::Label))?;
            self.insert(Place::After(label), NewOp::new(Opcode::Unreachable))?;
            let selection = NewOp::new(Opcode::SelectionMerge)
                .operand(self.view::<op::Label>(label)?.result())
                .operand(SelectionControl::None);
            self.insert(Place::Before(branch), selection)?;
        }
        Ok(())
    }
}

fn starts_block(op: &OpRef) -> bool {
    matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd)
}
