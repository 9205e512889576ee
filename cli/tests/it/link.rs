//! `spirv-ops link`.
