//! What earlier instructions say about how to read later ones, kept without a `Module`.

use crate::spec::{
    Defines, Import, OpInfo, Opcode, number::NumberType, walk::Context, words::string_bytes,
};
use crate::{Id, ir::IdTable};
use alloc::string::String;
use hashbrown::HashMap;

/// The number types, the values' types and the imports seen so far.
pub(super) struct Scope {
    value_types: IdTable<u32>,
    numbers: HashMap<u32, NumberType>,
    imports: HashMap<u32, Import>,
    /// What the name in an `OpExtInstImport` means.
    resolve: fn(&str) -> Import,
}

impl Scope {
    pub fn new(id_count: usize, resolve: fn(&str) -> Import) -> Self {
        Self {
            value_types: IdTable::with_dense(id_count),
            numbers: HashMap::new(),
            imports: HashMap::new(),
            resolve,
        }
    }

    /// Takes note of a whole instruction, which may be malformed.
    #[inline]
    pub fn record(&mut self, op: &OpInfo, words: &[u32]) {
        match (op.defines, words) {
            (Defines::Value | Defines::Function, &[_, ty, id, ..]) => self.value_types[Id(id)] = ty,
            (Defines::Type, &[_, id, ..]) => self
                .numbers
                .extend(NumberType::declared_by(words).map(|it| (id, it))),
            (Defines::Id, &[first, id, ref name @ ..])
                if Opcode::of(first) == Opcode::ExtInstImport =>
            {
                self.imports.insert(
                    id,
                    (self.resolve)(&String::from_utf8_lossy(&string_bytes(name))),
                );
            }
            _ => {}
        }
    }
}

impl Context for Scope {
    fn number_type(&self, type_id: u32) -> Option<NumberType> {
        self.numbers.get(&type_id).copied()
    }

    fn type_id_of(&self, value_id: u32) -> Option<u32> {
        Some(self.value_types[Id(value_id)]).filter(|&id| id != 0)
    }

    fn import(&self, id: u32) -> Option<Import> {
        self.imports.get(&id).copied()
    }
}
