//! Bringing what stands outside functions from another module, each thing after what it needs.

use super::{Copier, Ids, Place, Snapshot, not_mapped};
use crate::{
    Id,
    diagnostic::Result,
    ir::{Module, OpRef},
    spec::{Opcode, Section, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// A global that the search for cycles has entered and not left.
struct Visit {
    id: Id,
    /// What it needs and the search has not looked at.
    needs: Vec<Id>,
    /// Its place on the stack of globals that are not yet copied.
    place: usize,
    /// The lowest such place that it leads to.
    lowest: usize,
}

impl Copier<'_> {
    /// Copies the global and all that it needs. Globals that need each other go as a group, which
    /// Tarjan's algorithm finds.
    pub(super) fn bring_one(
        &mut self,
        module: &mut Module,
        source: &Module,
        root: Id,
    ) -> Result<Id> {
        let mut uncopied = Vec::new();
        let mut places = HashMap::new();
        let mut path: Vec<Visit> = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(id) = next.filter(|&id| self.get(id).is_none()) {
                if let (Some(&place), Some(visit)) = (places.get(&id), path.last_mut()) {
                    visit.lowest = visit.lowest.min(place);
                } else if let Some(needs) = self.bring_if_ready(module, source, id)? {
                    let place = uncopied.len();
                    places.insert(id, place);
                    uncopied.push(id);
                    path.push(Visit {
                        id,
                        needs,
                        place,
                        lowest: place,
                    });
                }
            }
            let Some(visit) = path.last_mut() else {
                return self.get(root).ok_or_else(|| not_mapped(root).into());
            };
            next = visit.needs.pop();
            if next.is_some() {
                continue;
            }
            let Visit {
                id, place, lowest, ..
            } = *visit;
            path.pop();
            if let Some(parent) = path.last_mut().filter(|_| lowest < place) {
                parent.lowest = parent.lowest.min(lowest);
            } else if uncopied.len() == place + 1 {
                uncopied.pop();
                self.bring_if_ready(module, source, id)?;
            } else {
                self.bring_cycle(module, source, uncopied.split_off(place))?;
            }
        }
    }

    /// Copies a global if all that it needs is there. Otherwise returns what is not, last first.
    fn bring_if_ready(
        &mut self,
        module: &mut Module,
        source: &Module,
        id: Id,
    ) -> Result<Option<Vec<Id>>> {
        let op = source.op(id)?;
        if op.opcode() == Opcode::Function {
            self.await_function(module, id)?;
            return Ok(None);
        }
        if !op.is_global() && op.section() >= Some(Section::Global) {
            return Err(op.error(not_mapped(id)));
        }
        let mut ops = Vec::new();
        op.extend_with_unit(&mut ops)?;
        let mut snapshot = Snapshot::take(source, &ops, true)?;
        let is_missing = |&other: &Id| other != id && self.get(other).is_none();
        let mut missing: Vec<Id> = snapshot.ids().filter(is_missing).collect();
        if !missing.is_empty() {
            missing.reverse();
            return Ok(Some(missing));
        }

        // The copy's id is not known yet, and equal ops are found without it.
        snapshot.renumber(|old| Ok(self.get(old).filter(|_| old != id).unwrap_or(Id(0))))?;
        if let Some(words) = snapshot.only_op()
            && let Some(equal) = module.equal_global(words, &snapshot.layout())
        {
            snapshot.lend_names(module, equal);
            self.record(id, equal);
            return Ok(None);
        }
        let new = module.reserve_id()?;
        self.record(id, new);
        snapshot.renumber(|id| Ok(if id == Id(0) { new } else { id }))?;
        let copies = snapshot.insert(module, |module, opcode, previous| match previous {
            Some(continued) => Ok(continued),
            None => module.anchor(Place::End, opcode),
        })?;
        if op.is(Trait::Variable) {
            self.carry_location(module, op.index, copies[0].0)?;
        }
        Ok(None)
    }

    /// Copies globals that need each other, in the source's order, with their forward declarations.
    fn bring_cycle(
        &mut self,
        module: &mut Module,
        source: &Module,
        mut ids: Vec<Id>,
    ) -> Result<()> {
        let cycles = self
            .cycles
            .get_or_insert_with(|| super::recursive_types::Cycles::new(source));
        ids.sort_by_key(|&id| cycles.position(id));
        let declarations: Vec<OpRef> = ids
            .iter()
            .filter_map(|&id| cycles.declaration(source, id))
            .collect();
        if let Some(pairs) = cycles.find_equal(source, module, &ids, &self.map) {
            for (old, new) in pairs {
                self.record(old, new);
            }
            return Ok(());
        }
        let mut ops = vec![];
        ops.extend(declarations.iter().map(|op| op.index));
        for &id in &ids {
            source.op(id)?.extend_with_unit(&mut ops)?;
        }
        self.copy(module, &ops, Place::End, Ids::Fresh).map(drop)
    }
}
