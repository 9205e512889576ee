//! `spirv-ops reflect`.
