//! What a pipeline needs to know of a module.
