//! The flags that say how input is read, and reading a module with them.

use crate::io;
use anyhow::{Context, Result};
use spirv_ops::{Limits, Module, binary::Deserializer};
use std::path::Path;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The largest input, in bytes
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_module_bytes)]
    max_bytes: usize,
    /// The highest id
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_id)]
    max_id: u32,
    /// How deeply types may nest in text
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_type_nesting)]
    max_type_nesting: usize,
    /// How deeply regions may nest in text
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_region_nesting)]
    max_region_nesting: usize,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.max_module_bytes = self.max_bytes;
        limits.max_id = self.max_id;
        limits.max_type_nesting = self.max_type_nesting;
        limits.max_region_nesting = self.max_region_nesting;
        limits
    }

    /// The whole of a file or of standard input.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        io::read(path, self.max_bytes)
    }
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Refuse unknown opcodes, enumerants, mask bits and extended sets
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl ReadArgs {
    /// Reads a binary module, and prints its warnings.
    pub fn module(&self, path: &Path) -> Result<Module> {
        let module = self.deserialize(path, &self.limits.bytes(path)?)?;
        warnings(path, &module).for_each(io::report);
        Ok(module)
    }

    pub fn deserialize(&self, path: &Path, bytes: &[u8]) -> Result<Module> {
        let mut reader = Deserializer::new()
            .strict(self.strict)
            .limits(self.limits.limits());
        reader.deserialize(bytes).with_context(|| io::label(path))
    }
}

/// One line a warning.
pub fn warnings(path: &Path, module: &Module) -> impl Iterator<Item = String> {
    module
        .warnings()
        .iter()
        .map(|warning| format!("warning: {}: {}", io::label(path), warning.error()))
}
