//! How many locations and components a type takes.

use crate::{
    Module, Type,
    analysis::{Class, Ty, constants::Constants},
    spec::{Opcode, StorageClass},
};
use hashbrown::HashMap;

const COMPONENTS_PER_LOCATION: u32 = 4;

/// How many components a number, a vector of them or a buffer address takes. Each takes one, or two
/// if it has 64 bits.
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

/// A snapshot of the number of locations that each type takes.
pub(crate) struct Locations<'m> {
    module: &'m Module,
    aggregates: HashMap<Type, Aggregate>,
}

impl<'m> Locations<'m> {
    /// Without `constants`, an array whose length can be specialized counts as one element.
    pub fn new(module: &'m Module, constants: Option<&Constants>) -> Self {
        let mut locations = Self {
            module,
            aggregates: HashMap::new(),
        };
        // A type stands after its parts, so one pass in order needs no recursion.
        for op in module.globals() {
            if let Opcode::TypeStruct | Opcode::TypeArray | Opcode::TypeRuntimeArray = op.opcode()
                && let Some(id) = op.result()
            {
                locations.add(Ty::new(module, Type(id.0)), constants);
            }
        }
        locations
    }

    /// None for a type that cannot have a location, such as a Boolean, an image or a runtime array.
    /// It saturates.
    pub fn count(&self, ty: Ty) -> Option<u32> {
        let of_vector = |ty| Some(components(ty)?.div_ceil(COMPONENTS_PER_LOCATION));
        if let Some(column) = ty.column() {
            return Some(of_vector(column)?.saturating_mul(ty.count()?));
        }
        of_vector(ty).or_else(|| self.aggregates.get(&ty.id())?.locations)
    }

    /// The innermost element of an array. Any other type is its own.
    pub fn under_arrays(&self, ty: Ty<'m>) -> Ty<'m> {
        let array = ty.is(Class::ARRAYS).then(|| self.aggregates.get(&ty.id()));
        let innermost = |array: &Aggregate| Ty::new(self.module, array.under_arrays);
        array.flatten().map_or(ty, innermost)
    }

    fn add(&mut self, ty: Ty<'m>, constants: Option<&Constants>) {
        let aggregate = match ty.element() {
            Some(element) => Aggregate {
                locations: length(ty, constants)
                    .and_then(|length| Some(self.count(element)?.saturating_mul(length))),
                under_arrays: self.under_arrays(element).id(),
            },
            None => Aggregate {
                locations: ty.members().try_fold(0u32, |sum, member| {
                    Some(sum.saturating_add(self.count(member)?))
                }),
                under_arrays: ty.id(),
            },
        };
        self.aggregates.insert(ty.id(), aggregate);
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
