//! What each entry point does with the memory and the descriptors that it shares with others.

use super::{
    flow::Step,
    heaps::{self, Fetch, Heap, HeapAccess},
    operands::Access,
    places::{Part, Places, Root},
    sampling::{self, Sampling},
    sources::Sources,
};
use crate::{Function, Id, Value, analysis::Analyses, ir::IdTable, spec::Trait};
use alloc::{rc::Rc, vec::Vec};
use core::fmt;
use hashbrown::HashMap;

/// How many steps finding the uses may take in any module, and how many more for each op.
const FREE_STEPS: usize = 1 << 20;
const STEPS_PER_OP: usize = 16;

/// What is done with a variable as a whole, or with one member of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MemberAccess {
    /// The variable.
    pub variable: Value,
    /// The index of a member for each struct on the way; arrays add none. All that lies in the last
    /// member is used, and an empty path stands for the whole variable.
    pub path: Vec<u32>,
    /// What is done with it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
}

/// What the call tree of an entry point uses, from [`Analyses::uses`]. Each list is sorted.
///
/// `Function` and `Private` variables are left out. Where a pointer goes on through a call, a phi
/// or memory, what is done through it counts for all that it points at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uses {
    /// Every variable that it mentions is here at least once.
    pub members: Vec<MemberAccess>,
    /// What it takes from descriptor heaps.
    pub heaps: Vec<HeapAccess>,
    /// Which images it samples with which samplers.
    pub samplings: Vec<Sampling>,
    /// The payloads that it passes to other shaders.
    pub passed: Vec<Value>,
}

/// Finding the uses would take work out of all proportion to the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyUses {
    /// How many steps a module of this size may take.
    pub limit: usize,
}

impl fmt::Display for TooManyUses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = self.limit;
        write!(
            f,
            "finding what entry points use is above the limit of {limit} steps"
        )
    }
}

impl core::error::Error for TooManyUses {}

impl Uses {
    /// Each variable once, with all that is done with it.
    pub fn variables(&self) -> impl Iterator<Item = (Value, Access)> {
        let by_variable = self.members.chunk_by(|a, b| a.variable == b.variable);
        by_variable.map(|own| (own[0].variable, own.iter().map(|it| it.access).collect()))
    }

    /// The uses of one variable; none if it is not mentioned.
    pub fn members_of(&self, variable: Value) -> &[MemberAccess] {
        let start = self.members.partition_point(|it| it.variable < variable);
        let end = self.members.partition_point(|it| it.variable <= variable);
        self.members.get(start..end).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Part(Part, Access),
    Passed(Value),
    Fetch(Fetch),
    Sampling(Sampling),
}

pub(super) type ItemsByEntry = Result<HashMap<Function, Rc<[Item]>>, TooManyUses>;

/// The parts that the module uses, each with the function or the global that names it. So two
/// callers which pass different variables to one function are told apart.
pub(super) struct PartUses {
    places: Places,
    items: Vec<(Id, Item)>,
}

impl PartUses {
    fn new(facts: &Analyses) -> Self {
        let mut places = Places::new(facts);
        let mut items = Vec::new();
        for touch in &facts.flow().touches {
            let Some(part) = places.touched(facts, touch) else {
                continue;
            };
            items.push((touch.owner, Item::Part(part, touch.access)));
            if let Root::Variable(variable) = places.root_of(part)
                && (facts.module.op(touch.op)).is_ok_and(|op| op.is(Trait::CallsShader))
            {
                items.push((touch.owner, Item::Passed(variable)));
            }
        }
        let mut is_used = IdTable::<bool>::new(facts.module);
        (facts.flow().touches.iter()).for_each(|touch| is_used[touch.reference] = true);
        (facts.flow().edges.iter()).for_each(|edge| is_used[edge.from] = true);
        for edge in &facts.flow().edges {
            let Some(part) = places.part(facts, Value(edge.from.0)) else {
                continue;
            };
            let is_derivation = matches!(edge.step, Step::Copy | Step::Index);
            let derived = is_derivation.then(|| places.part(facts, Value(edge.to.0)));
            let is_variable = |part| matches!(places.root_of(part), Root::Variable(_));
            let derived = derived
                .flatten()
                .filter(|&it| is_variable(it) == is_variable(part));
            // The uses of a derived pointer speak for it, if it has any.
            if derived.is_none() || !is_used[edge.to] {
                let access = facts.accesses().along(facts, edge);
                items.push((edge.owner, Item::Part(derived.unwrap_or(part), access)));
            }
        }
        items.sort_unstable();
        items.dedup();
        Self { places, items }
    }

    fn by_entry(&self, facts: &Analyses) -> ItemsByEntry {
        let limit = FREE_STEPS.saturating_add(facts.module.op_capacity() * STEPS_PER_OP);
        let mut items = self.items.clone();
        let sampled = sampling::sampled_values(facts);
        let has_heap = (facts.module.global_variables()).any(|it| facts.heap(it).is_some());
        if has_heap || !sampled.is_empty() {
            let sources = &mut Sources::new(facts, limit);
            let samplings = sampling::resolve(facts, sources, sampled)?.into_iter();
            items.extend(samplings.map(|(owner, it)| (owner, Item::Sampling(it))));
            if has_heap {
                let fetches = heaps::fetches(facts, sources)?.into_iter();
                items.extend(fetches.map(|(owner, it)| (owner, Item::Fetch(it))));
            }
        }
        items.sort();
        items.dedup();
        let roots = facts.entry_points().functions();
        let by_entry = facts.calls().gather_up_to(limit, &roots, |owner, found| {
            let later = items[items.partition_point(|it| it.0 < owner)..].iter();
            found.extend(later.take_while(|it| it.0 == owner).map(|it| it.1));
        });
        let defined = |it: &Function| facts.module.function(*it).is_some();
        let mut roots = roots.into_iter().filter(defined);
        if roots.any(|it| !by_entry.contains_key(&it)) {
            return Err(TooManyUses { limit });
        }
        Ok(by_entry)
    }

    fn describe(&self, items: impl Iterator<Item = Item>) -> Uses {
        let mut uses = Uses::default();
        for item in items {
            match item {
                Item::Part(part, access) => self.add_part(&mut uses, part, access),
                Item::Passed(variable) => uses.passed.push(variable),
                Item::Sampling(sampling) => uses.samplings.push(sampling),
                Item::Fetch((heap, ty, access)) => uses.heaps.push(HeapAccess {
                    heap,
                    buffer: None,
                    ty: Some(ty),
                    path: Vec::new(),
                    access,
                }),
            }
        }
        uses.members.sort_unstable();
        uses.members.dedup_by(|next, kept| {
            let is_same = (next.variable, &next.path) == (kept.variable, &kept.path);
            kept.access.absorb_if(is_same, next.access)
        });
        uses.heaps.sort_unstable();
        uses.heaps.dedup_by(|next, kept| {
            let is_same = next.is_of_same_type(kept) && next.path == kept.path;
            kept.access.absorb_if(is_same, next.access)
        });
        uses
    }

    fn add_part(&self, uses: &mut Uses, part: Part, access: Access) {
        let path = self.places.path(part);
        match self.places.root_of(part) {
            Root::Variable(variable) => uses.members.push(MemberAccess {
                variable,
                path,
                access,
            }),
            Root::HeapBuffer(class, ty) => uses.heaps.push(HeapAccess {
                heap: Heap::Resource,
                buffer: Some(class),
                ty,
                path,
                access,
            }),
        }
    }
}

impl HeapAccess {
    /// Whether both are about what is fetched from one heap as one type.
    pub fn is_of_same_type(&self, other: &Self) -> bool {
        (self.heap, self.buffer, self.ty) == (other.heap, other.buffer, other.ty)
    }
}

impl Access {
    fn absorb_if(&mut self, is_same: bool, other: Self) -> bool {
        if is_same {
            *self |= other;
        }
        is_same
    }
}

impl Analyses<'_> {
    /// What the call tree of an entry point's function uses.
    ///
    /// # Errors
    ///
    /// If the work for all the entry points passes 1,048,576 steps and 16 more for each op.
    pub fn uses(&self, entry: Function) -> Result<Uses, TooManyUses> {
        let parts = self.part_uses();
        let by_entry = self.pointers.by_entry.get_or_init(|| parts.by_entry(self));
        let items = by_entry.as_ref().map_err(|&error| error)?.get(&entry);
        Ok(parts.describe(items.into_iter().flat_map(|it| it.iter().copied())))
    }

    /// [`Uses::members`] for the whole module, whether or not an entry point leads there.
    pub fn member_accesses(&self) -> Vec<MemberAccess> {
        let parts = self.part_uses();
        parts.describe(parts.items.iter().map(|it| it.1)).members
    }

    fn part_uses(&self) -> &PartUses {
        self.pointers.parts.get_or_init(|| PartUses::new(self))
    }
}
