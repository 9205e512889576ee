//! Copying ops, blocks and functions, within a module or from another.

mod globals;
mod recursive_types;
mod snapshot;

use super::{IdMap, Module, Op, Place, invalid};
use crate::{
    Block, Error, Function, Id,
    diagnostic::Result,
    spec::{Opcode, Section},
};
use alloc::{collections::VecDeque, vec::Vec};
use snapshot::{Ids, Snapshot};

/// Copies ops into a module under fresh ids, with their names and decorations, and remembers what
/// became of each id. Each method is a transaction.
///
/// Within a module, an id that is neither copied nor mapped stands for itself. From another module,
/// what the ops need comes along, once: imports, strings, types, constants, variables and
/// functions. A type or a constant that the module has already, with the same decorations, is not
/// made again. Capabilities do not come along: [`Module::update_vce`] adds those.
///
/// ```
/// use spirv_ops::{Module, ir::Copier, spec::Version};
///
/// let source = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
/// let main = source.functions().next().ok_or("no function")?.id();
/// let mut module = Module::new(Version::new(1, 0));
/// let copy = Copier::from(&source).function(&mut module, main)?;
/// assert_eq!(module.name(copy), source.name(main));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Copier<'s> {
    /// `None` for the module that is copied into.
    source: Option<&'s Module>,
    map: IdMap,
    /// What the running method has mapped, each with its earlier mapping.
    mapped: Vec<(Id, Option<Id>)>,
    /// Functions of the source that have their new id, and are still to be copied.
    awaited: VecDeque<Id>,
    cycles: Option<recursive_types::Cycles>,
}

/// Copies from another module.
impl<'s> From<&'s Module> for Copier<'s> {
    fn from(source: &'s Module) -> Self {
        Self {
            source: Some(source),
            map: IdMap::new(source),
            ..Self::within()
        }
    }
}

impl Copier<'_> {
    /// Copies within one module.
    pub fn within() -> Self {
        Self {
            source: None,
            map: IdMap::default(),
            mapped: Vec::new(),
            awaited: VecDeque::new(),
            cycles: None,
        }
    }

    /// Has the copies use `new` where the originals use `old`, as an argument for a parameter.
    pub fn map(&mut self, old: impl Into<Id>, new: impl Into<Id>) {
        self.map.insert(old, new);
    }

    /// What an id was last copied or mapped to.
    pub fn get(&self, old: impl Into<Id>) -> Option<Id> {
        self.map.get(old)
    }

    /// Copies exactly these ops, in this order, and returns the copies. They may use each other.
    ///
    /// # Errors
    ///
    /// If an op has opaque words, cannot stand there, or uses a value or a block of another
    /// module's function that is neither copied nor mapped.
    pub fn ops(&mut self, module: &mut Module, ops: &[Op], place: Place) -> Result<Vec<Op>, Error> {
        let source = self.source.unwrap_or(module);
        let ops = ops.iter().map(|&op| Ok(source.op(op)?.index));
        let ops = ops.collect::<Result<Vec<_>>>()?;
        self.run(module, |copier, module| {
            copier.copy(module, &ops, place, Ids::Fresh)
        })
    }

    /// Copies blocks, in this order. Branches between them lead to the copies. The phis of other
    /// blocks are left as they are.
    ///
    /// # Errors
    ///
    /// As [`Copier::ops`].
    pub fn blocks(
        &mut self,
        module: &mut Module,
        blocks: &[Block],
        place: Place,
    ) -> Result<Vec<Block>, Error> {
        let mut ops = Vec::new();
        for &block in blocks {
            let label = self.source.unwrap_or(module).op(block)?;
            label.extend_with_unit(&mut ops)?;
        }
        self.run(module, |copier, module| {
            copier.copy(module, &ops, place, Ids::Fresh)
        })?;
        let copies = blocks.iter().filter_map(|&block| self.get(block));
        Ok(copies.map(|id| Block(id.0)).collect())
    }

    /// Copies a function. Within a module each call makes a new copy, which is not exported; from
    /// another module, a function that has come along already is not copied again.
    ///
    /// # Errors
    ///
    /// As [`Copier::ops`].
    pub fn function(&mut self, module: &mut Module, function: Function) -> Result<Function, Error> {
        let source = self.source.unwrap_or(module);
        source.view::<crate::op::Function>(function)?;
        self.run(module, |copier, module| {
            let copy = match copier.source {
                Some(_) => copier.resolve(module, function.id())?,
                None => copier.await_function(module, function.id())?,
            };
            Ok(Function(copy.0))
        })
    }

    /// Brings functions, types, constants, variables and the like from another module, as if an op
    /// needed them. [`Copier::get`] then gives their ids. Within a module it does nothing.
    ///
    /// # Errors
    ///
    /// As [`Copier::ops`].
    pub fn bring(
        &mut self,
        module: &mut Module,
        ids: impl IntoIterator<Item = impl Into<Id>>,
    ) -> Result<(), Error> {
        self.run(module, |copier, module| {
            let mut ids = ids.into_iter();
            ids.try_for_each(|id| copier.resolve(module, id.into()).map(drop))
        })
    }

    /// Runs a step, and then copies the functions that it needs. An error undoes the map too.
    fn run<T>(
        &mut self,
        module: &mut Module,
        step: impl FnOnce(&mut Self, &mut Module) -> Result<T>,
    ) -> Result<T> {
        let outcome = module.transaction(|module| {
            let outcome = step(self, module)?;
            while let Some(function) = self.awaited.pop_front() {
                self.copy_function(module, function)?;
            }
            Ok(outcome)
        });
        if outcome.is_err() {
            self.awaited.clear();
            for &(old, earlier) in self.mapped.iter().rev() {
                self.map.insert(old, earlier.unwrap_or(Id(0)));
            }
        }
        self.mapped.clear();
        outcome
    }

    fn record(&mut self, old: Id, new: Id) {
        self.mapped.push((old, self.map.get(old)));
        self.map.insert(old, new);
    }

    /// The id that a copy uses for `old`.
    #[inline]
    fn resolve(&mut self, module: &mut Module, old: Id) -> Result<Id> {
        match (self.map.get(old), self.source) {
            (Some(new), _) => Ok(new),
            (None, None) => Ok(old),
            (None, Some(source)) => self.bring_one(module, source, old),
        }
    }

    fn await_function(&mut self, module: &mut Module, old: Id) -> Result<Id> {
        let new = module.reserve_id()?;
        self.record(old, new);
        self.awaited.push_back(old);
        Ok(new)
    }

    fn copy_function(&mut self, module: &mut Module, function: Id) -> Result<()> {
        let source = self.source.unwrap_or(module);
        let mut ops = Vec::new();
        source.op(function)?.extend_with_unit(&mut ops)?;
        let is_defined = |&op: &u32| source.op_at(op).opcode() == Opcode::Label;
        let is_declaration = !ops.iter().any(is_defined);

        let snapshot = self.prepare(module, &ops, Ids::FirstReserved)?;
        // Declarations come before all definitions.
        let mut anchor = module.section_end(Section::Global);
        if !is_declaration || module.after(anchor) == 0 {
            anchor = module.before(0);
        }
        let copies = snapshot.insert(module, |_, _, previous| Ok(previous.unwrap_or(anchor)))?;
        self.carry_location(module, ops[0], copies[0].0)
    }

    fn copy(
        &mut self,
        module: &mut Module,
        ops: &[u32],
        place: Place,
        ids: Ids,
    ) -> Result<Vec<Op>> {
        let snapshot = self.prepare(module, ops, ids)?;
        let mut is_in_function = false;
        snapshot.insert(module, |module, opcode, previous| {
            let follows = place != Place::End || is_in_function;
            is_in_function |= opcode == Opcode::Function;
            match previous {
                Some(previous) if follows => Ok(previous),
                _ => module.anchor(place, opcode),
            }
        })
    }

    /// The ops and their annotations, with the ids that the copies will have and use.
    fn prepare(&mut self, module: &mut Module, ops: &[u32], ids: Ids) -> Result<Snapshot> {
        let source = self.source.unwrap_or(module);
        let mut snapshot = Snapshot::take(source, ops, self.source.is_some())?;
        let reserved = usize::from(ids == Ids::FirstReserved);
        for &old in snapshot.results.iter().skip(reserved) {
            self.record(old, module.reserve_id()?);
        }
        snapshot.renumber(|old| self.resolve(module, old))?;
        Ok(snapshot)
    }

    /// Gives the copy of a variable or a function the `OpLine` that the original stands under.
    fn carry_location(&mut self, module: &mut Module, original: u32, copy: u32) -> Result<()> {
        let source = self.source.unwrap_or(module);
        let [mut file, line, column] = source.op_at(original).line_in_force();
        if file != 0 {
            file = self.resolve(module, Id(file))?.0;
        }
        if module.op_at(copy).line_in_force() != [file, line, column] {
            module.insert_line(module.before(copy), [file, line, column]);
        }
        Ok(())
    }
}

fn not_mapped(id: Id) -> crate::diagnostic::Cause {
    invalid(format_args!(
        "{id} belongs to a function, and is neither copied nor mapped"
    ))
}
