//! Finding a recursive type of one module in another, where no hash of its words can.

use crate::{
    Id,
    ir::{IdMap, IdTable, Module, OpRef},
    op,
    spec::Opcode,
};
use alloc::{collections::VecDeque, vec, vec::Vec};
use hashbrown::HashMap;

/// How many recursive types of one outline are compared before the type is taken to be new.
const MAX_CANDIDATES: usize = 256;

/// The first word of what a pointer points at, which is its opcode and its length.
type Outline = u32;

/// What copying cycles needs to know of both modules.
#[derive(Debug)]
pub(super) struct Cycles {
    /// The order of the source's globals.
    positions: IdTable<u32>,
    /// The source's `OpTypeForwardPointer`s, by their pointers.
    declarations: HashMap<Id, u32>,
    /// The pointers that the other module declares ahead, once any is compared. Those compared last
    /// are at the back.
    candidates: Option<HashMap<Outline, VecDeque<Id>>>,
}

fn candidates(module: &Module) -> HashMap<Outline, VecDeque<Id>> {
    let mut candidates: HashMap<Outline, VecDeque<Id>> = HashMap::new();
    for declaration in module
        .forward_pointers()
        .filter_map(OpRef::cast::<op::TypeForwardPointer>)
    {
        let pointer = declaration.pointer_type().id();
        if let Some(outline) = outline(module, pointer) {
            candidates.entry(outline).or_default().push_back(pointer);
        }
    }
    candidates
}

fn outline(module: &Module, pointer: Id) -> Option<Outline> {
    let pointee = module.pointee(module.ty(pointer)?)?;
    module.def(pointee.0)?.words.first().copied()
}

impl Cycles {
    pub fn new(source: &Module) -> Self {
        let mut positions = IdTable::new(source);
        for (id, position) in source.globals().filter_map(|op| op.result()).zip(0..) {
            positions[id] = position;
        }
        let declarations = source
            .globals()
            .filter_map(OpRef::cast::<op::TypeForwardPointer>);
        let declarations = declarations.map(|op| (op.pointer_type().id(), op.index));
        Self {
            positions,
            declarations: declarations.collect(),
            candidates: None,
        }
    }

    pub fn position(&self, id: Id) -> u32 {
        self.positions[id]
    }

    pub fn declaration<'m>(&self, source: &'m Module, id: Id) -> Option<OpRef<'m>> {
        self.declarations.get(&id).map(|&op| source.op_at(op))
    }

    /// Each type of a cycle with its equal in the module, if that has the whole cycle.
    pub fn find_equal(
        &mut self,
        source: &Module,
        module: &Module,
        cycle: &[Id],
        map: &IdMap,
    ) -> Option<HashMap<Id, Id>> {
        let pointer = *cycle
            .iter()
            .find(|id| self.declarations.contains_key(*id))?;
        // An equal cycle would use all that this one uses.
        let is_unused = |id: Id| module.uses(id).next().is_none();
        let mut is_new = false;
        for op in cycle.iter().filter_map(|id| source.def(id.0)) {
            op.for_each_use(|id| is_new |= map.get(id).is_some_and(is_unused));
        }
        if is_new {
            return None;
        }
        let all = self.candidates.get_or_insert_with(|| candidates(module));
        let candidates = all.get_mut(&outline(source, pointer)?)?;
        (0..candidates.len().min(MAX_CANDIDATES)).find_map(|_| {
            let candidate = *candidates.front()?;
            candidates.rotate_left(1);
            pair_up(source, module, (pointer, candidate), map)
        })
    }
}

/// Assumes that two types are equal, and follows that through all that they hold.
fn pair_up(
    source: &Module,
    module: &Module,
    first: (Id, Id),
    map: &IdMap,
) -> Option<HashMap<Id, Id>> {
    let mut assumed = HashMap::new();
    let mut open = vec![first];
    while let Some((old, new)) = open.pop() {
        if let Some(known) = map.get(old).or(assumed.get(&old).copied()) {
            (known == new).then_some(())?;
            continue;
        }
        assumed.insert(old, new);
        let ours = source.def(old.0).filter(is_plain_type)?;
        let theirs = module.def(new.0).filter(is_plain_type)?;
        if literals(ours) != literals(theirs) || source.layout_of(old.0) != module.layout_of(new.0)
        {
            return None;
        }
        ours.for_each_id(|at, _| open.push((Id(ours.words[at]), Id(theirs.words[at]))));
    }
    Some(assumed)
}

fn is_plain_type(op: &OpRef) -> bool {
    let is_listed = matches!(
        op.opcode(),
        Opcode::TypeStruct | Opcode::TypePointer | Opcode::TypeArray | Opcode::TypeRuntimeArray
    );
    is_listed && op.continuations().next().is_none()
}

/// The words of a type, with zeros for its result and its other ids.
fn literals(ty: OpRef) -> Vec<u32> {
    let mut words = ty.words.to_vec();
    words[1] = 0;
    ty.for_each_id(|at, _| words[at] = 0);
    words
}
