//! How many locations and components a type takes.

use crate::{
    Module, Type,
    analysis::{Class, Ty, constants::Constants},
    spec::{Opcode, StorageClass},
};
use core::cell::OnceCell;
use hashbrown::HashMap;

const COMPONENTS_PER_LOCATION: u32 = 4;

/// How many components a number, a vector of them or a buffer address takes. Each takes one, or two
/// if it has 64 bits.
#[inline]
pub(crate) fn components(ty: Ty) -> Option<u32> {
    if ty.storage_class() == Some(StorageClass::PhysicalStorageBuffer) {
        return Some(2);
    }
    if !ty.is(Class::INTS | Class::FLOATS) {
        return None;
    }
    Some(ty.count()?.saturating_mul(ty.width()?.div_ceil(32)))
}

#[derive(Clone, Copy)]
struct Aggregate {
    locations: Option<u32>,
    under_arrays: Type,
}

type Aggregates = HashMap<Type, Aggregate>;

/// A snapshot of the number of locations that each type takes.
pub(crate) struct Locations<'m> {
    module: &'m Module,
    constants: Option<&'m Constants<'m>>,
    /// Most interfaces have no struct or array with a location, and never need it.
    aggregates: OnceCell<Aggregates>,
}

impl<'m> Locations<'m> {
    /// Without `constants`, an array whose length can be specialized counts as one element.
    pub fn new(module: &'m Module, constants: Option<&'m Constants<'m>>) -> Self {
        Self {
            module,
            constants,
            aggregates: OnceCell::new(),
        }
    }

    /// None for a type that cannot have a location, such as a Boolean, an image or a runtime array.
    /// It saturates.
    #[inline]
    pub fn count(&self, ty: Ty) -> Option<u32> {
        count_of_numbers(ty).or_else(|| self.aggregates().get(&ty.id())?.locations)
    }

    /// The innermost element of an array. Any other type is its own.
    #[inline]
    pub fn under_arrays(&self, ty: Ty<'m>) -> Ty<'m> {
        let array = ty
            .is(Class::ARRAYS)
            .then(|| self.aggregates().get(&ty.id()));
        let innermost = |array: &Aggregate| Ty::new(self.module, array.under_arrays);
        array.flatten().map_or(ty, innermost)
    }

    fn aggregates(&self) -> &Aggregates {
        self.aggregates.get_or_init(|| {
            let mut aggregates = Aggregates::new();
            // A type stands after its parts, so one pass in order needs no recursion.
            for op in self.module.globals() {
                if let Opcode::TypeStruct | Opcode::TypeArray | Opcode::TypeRuntimeArray =
                    op.opcode()
                    && let Some(id) = op.result()
                {
                    let ty = Ty::new(self.module, Type(id.0));
                    aggregates.insert(ty.id(), self.aggregate(ty, &aggregates));
                }
            }
            aggregates
        })
    }

    fn aggregate(&self, ty: Ty, earlier: &Aggregates) -> Aggregate {
        let count =
            |part: Ty| count_of_numbers(part).or_else(|| earlier.get(&part.id())?.locations);
        let Some(element) = ty.element() else {
            let add = |sum: u32, member| Some(sum.saturating_add(count(member)?));
            return Aggregate {
                locations: ty.members().try_fold(0, add),
                under_arrays: ty.id(),
            };
        };
        let factors = length(ty, self.constants).zip(count(element));
        Aggregate {
            locations: factors.map(|(length, each)| each.saturating_mul(length)),
            under_arrays: earlier
                .get(&element.id())
                .map_or(element.id(), |it| it.under_arrays),
        }
    }
}

/// The locations of a scalar, a vector or a matrix.
#[inline]
fn count_of_numbers(ty: Ty) -> Option<u32> {
    let of_vector = |ty| Some(components(ty)?.div_ceil(COMPONENTS_PER_LOCATION));
    match ty.column() {
        Some(column) => Some(of_vector(column)?.saturating_mul(ty.count()?)),
        None => of_vector(ty),
    }
}

fn length(array: Ty, constants: Option<&Constants>) -> Option<u32> {
    let length = array.length()?;
    match constants {
        Some(constants) => {
            let length = constants.array_length(array, length).ok()?;
            Some(u32::try_from(length).unwrap_or(u32::MAX))
        }
        None => array.count().or(Some(1)),
    }
}
