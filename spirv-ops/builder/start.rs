//! Making a builder, and asking it what it has so far.

use super::{Builder, NO_ID};
use crate::{
    Error, Module, Type, Value,
    spec::{AddressingModel, MemoryModel, Version},
};

/// # Starting
impl Builder {
    /// Starts an empty module.
    #[track_caller]
    pub fn new(addressing: AddressingModel, memory: MemoryModel) -> Self {
        let mut builder = Self::from(Module::new(Version::new(1, 0)));
        builder.memory_model(addressing, memory);
        builder
    }

    /// Names the module. Dialect text carries the name; a binary does not.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.module.set_module_name(Some(name));
        self
    }

    /// Sets the module's lowest version. [`Builder::finish`] raises it if an op needs more.
    #[must_use]
    pub fn at_least(mut self, version: Version) -> Self {
        self.module.set_version(version);
        self
    }

    /// The module so far.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The first mistake so far.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Gives the next op this result type, in place of the one that it would infer:
    /// `b.typed(int).i_add(x, y)`.
    pub fn typed(&mut self, result_type: Type) -> &mut Self {
        self.next.result_type = Some(result_type);
        self
    }

    /// The type of a value.
    #[track_caller]
    pub fn type_of(&mut self, value: Value) -> Type {
        let ty = self.module.type_of(value);
        if ty.is_none() {
            self.fail(format_args!("{value} is no value of this module"));
        }
        ty.unwrap_or(Type(NO_ID))
    }
}
