//! Which member of which variable a pointer leads to, as far as its access chains tell.

use super::flow::{Step, Touch};
use crate::{
    Type, Value,
    analysis::{Analyses, Chain},
    ir::IdTable,
    match_op, op,
    spec::StorageClass,
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Members that lie deeper count as the one above them, which keeps every path short.
const MAX_DEPTH: usize = 32;

/// Where a path starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Root {
    Variable(Value),
    /// The buffers of one storage class in the resource heap that are read as one type.
    HeapBuffer(StorageClass, Option<Type>),
}

/// A root, or a member in it. The elements of an array are not told apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Part(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    root: Root,
    /// The struct that it is in, and its index there.
    parent: Option<(Part, u32)>,
    depth: usize,
}

/// What a pointer points at, or into.
#[derive(Clone, Copy)]
struct Place {
    part: Part,
    /// None once chains no longer tell where in the part it is.
    ty: Option<Type>,
}

pub(super) struct Places {
    derived: IdTable<Option<Place>>,
    links: Vec<Link>,
    parts: HashMap<Link, Part>,
}

impl Places {
    /// A definition comes before its uses, so one pass is enough.
    pub fn new(facts: &Analyses) -> Self {
        let mut places = Self {
            derived: IdTable::new(facts.module),
            links: Vec::new(),
            parts: HashMap::new(),
        };
        let edges = facts.flow().edges.iter();
        let edges = edges.filter(|edge| matches!(edge.step, Step::Copy | Step::Index));
        for op in edges.filter_map(|edge| facts.def(edge.to)) {
            let Some(result) = op.result() else { continue };
            places.derived[result] = match_op!(op {
                copy: op::CopyObject => places.of(facts, copy.operand()),
                buffer: op::BufferPointerEXT => {
                    let pointer = facts.ty(buffer.result_type());
                    let ty = pointer.inner_id();
                    let root = pointer.storage_class().map(|class| Root::HeapBuffer(class, ty));
                    root.map(|root| places.root(root, ty))
                },
                _ => Chain::of(op).and_then(|chain| places.after(facts, chain)),
            });
        }
        places
    }

    /// The part that a pointer leads into. Variables that no other invocation sees have none.
    pub fn part(&mut self, facts: &Analyses, pointer: Value) -> Option<Part> {
        Some(self.of(facts, pointer)?.part)
    }

    /// The part that an op touches through a pointer.
    pub fn touched(&mut self, facts: &Analyses, touch: &Touch) -> Option<Part> {
        let place = self.of(facts, touch.reference)?;
        let op = facts.module.op(touch.op).ok()?;
        let touched = match_op!(op {
            load: op::Load => self.viewed_as(place, load.result_type()),
            store: op::Store => self.viewed_as(place, facts.type_of(store.object()).id()),
            length: op::ArrayLength => self.member(facts, place, length.array_member()),
            length: op::UntypedArrayLengthKHR => {
                let block = self.viewed_as(place, length.structure());
                self.member(facts, block, length.array_member())
            },
            _copy: op::CopyMemorySized => self.anywhere_around(place),
            _ => place,
        });
        Some(touched.part)
    }

    pub fn root_of(&self, part: Part) -> Root {
        self.link(part).root
    }

    /// The index of each member on the way from the root.
    pub fn path(&self, part: Part) -> Vec<u32> {
        let parents = core::iter::successors(self.link(part).parent, |it| self.link(it.0).parent);
        let mut path: Vec<_> = parents.map(|(_, index)| index).collect();
        path.reverse();
        path
    }

    fn link(&self, part: Part) -> Link {
        self.links[part.0 as usize]
    }

    fn intern(&mut self, link: Link) -> Part {
        *self.parts.entry(link).or_insert_with(|| {
            self.links.push(link);
            Part(self.links.len() as u32 - 1)
        })
    }

    fn of(&mut self, facts: &Analyses, pointer: Value) -> Option<Place> {
        if self.derived[pointer].is_none() {
            let variable = facts.variable(pointer)?;
            if let StorageClass::Function | StorageClass::Private = variable.storage_class {
                return None;
            }
            self.derived[pointer] = Some(self.root(Root::Variable(pointer), variable.data_type));
        }
        self.derived[pointer]
    }

    fn root(&mut self, root: Root, ty: Option<Type>) -> Place {
        let part = self.intern(Link {
            root,
            parent: None,
            depth: 0,
        });
        Place { part, ty }
    }

    fn anywhere_around(&mut self, place: Place) -> Place {
        self.root(self.root_of(place.part), None)
    }

    /// An untyped pointer may take its memory for another type, and so reach any member.
    fn viewed_as(&mut self, place: Place, ty: Type) -> Place {
        let link = self.link(place.part);
        match link.root {
            _ if place.ty == Some(ty) => place,
            Root::HeapBuffer(class, None) => self.root(Root::HeapBuffer(class, Some(ty)), Some(ty)),
            _ => self.anywhere_around(place),
        }
    }

    fn member(&mut self, facts: &Analyses, place: Place, index: u32) -> Place {
        let link = self.link(place.part);
        let ty = place.ty.and_then(|ty| facts.ty(ty).member_id(index));
        if ty.is_none() || link.depth == MAX_DEPTH {
            return Place { ty: None, ..place };
        }
        let part = self.intern(Link {
            root: link.root,
            parent: Some((place.part, index)),
            depth: link.depth + 1,
        });
        Place { part, ty }
    }

    fn after(&mut self, facts: &Analyses, chain: Chain) -> Option<Place> {
        let mut place = self.of(facts, chain.base)?;
        if let Some(ty) = chain.base_type {
            place = self.viewed_as(place, ty);
            if chain.element.is_some() && self.link(place.part).parent.is_some() {
                return Some(self.anywhere_around(place));
            }
        }
        for index in chain.indexes {
            let Some(ty) = place.ty.map(|ty| facts.ty(ty)) else {
                break;
            };
            let member = ty.is_struct().then(|| facts.integer(index)).flatten();
            match member.and_then(|it| u32::try_from(it).ok()) {
                Some(member) => place = self.member(facts, place, member),
                None => place.ty = facts.indexed(ty, index).map(|it| it.id()),
            }
        }
        Some(place)
    }
}
