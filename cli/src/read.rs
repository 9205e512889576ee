//! The flags that say how input is read, and reading a module with them.

use crate::{hex, io};
use anyhow::{Context, Result, bail};
use spirv_ops::{Limits, Module, binary::Deserializer, verify};
use std::{borrow::Cow, path::Path};

#[derive(Clone, Copy, clap::Args)]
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
        Limits {
            max_module_bytes: self.max_bytes,
            max_id: self.max_id,
            max_type_nesting: self.max_type_nesting,
            max_region_nesting: self.max_region_nesting,
        }
    }

    /// The whole of a file or of standard input.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        io::read(path, self.max_bytes)
    }

    /// The binary that a file holds, as it is or written out as numbers.
    pub fn binary(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = self.bytes(path)?;
        Ok(match binary_in(path, &bytes)? {
            Cow::Owned(decoded) => decoded,
            Cow::Borrowed(_) => bytes,
        })
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct ReadArgs {
    /// Refuse unknown opcodes, enumerants, mask bits and extended sets
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl ReadArgs {
    /// A raised `--max-id-bound` raises `--max-id` too, which SPIRV-Tools does not have.
    pub fn allowing(mut self, rules: &verify::Options) -> Self {
        let bound = rules.limits.max_id_bound;
        if bound > Limits::default().max_id {
            self.limits.max_id = self.limits.max_id.max(bound);
        }
        self
    }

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
        let binary = binary_in(path, bytes)?;
        reader.deserialize(&binary).with_context(|| io::label(path))
    }
}

fn binary_in<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let binary = hex::decode(bytes).with_context(|| io::label(path))?;
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    if !binary.is_empty() && binary.iter().take(256).all(is_text) {
        bail!(
            "{}: this is text, not a SPIR-V binary or a list of its words; \
             `as` reads assembly, and `translate` MLIR",
            io::label(path)
        );
    }
    Ok(binary)
}

/// One line a warning.
pub fn warnings(path: &Path, module: &Module) -> impl Iterator<Item = String> {
    module.warnings().iter().map(|warning| {
        format!(
            "warning: {}: {}",
            io::label(path),
            io::inert(warning.error())
        )
    })
}
