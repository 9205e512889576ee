//! Prepares a shader when the program is built, so that a bad shader fails the build.

use spirv_ops::{
    Module,
    analysis::{Environment, Specialization},
    passes::{OptimizeOptions, SpecializeOptions},
};
use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

const SHADER: &str = "../shaders/weigh.spv";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SHADER}");
    let mut module = spirv_ops::deserialize(&fs::read(SHADER)?)?;

    // Spec id 0 is the width of the workgroup, which has no name in GLSL.
    let values = Specialization::new()
        .with(0, 64u32)
        .with_name("WEIGHTS", 4u32);
    module.specialize(&SpecializeOptions {
        values,
        ..Default::default()
    })?;
    module.optimize(&OptimizeOptions::default())?;
    module.verify_with(&Environment::VULKAN_1_1.into())?;

    // Reflection gives the names that stripping removes.
    let mut source = describe(&module)?;
    module.strip_debug();
    let words = module.serialize_words()?;
    writeln!(source, "pub static CODE: &[u32] = &{words:?};")?;

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    Ok(fs::write(out.join("weigh.rs"), source)?)
}

/// What a pipeline needs to know, as Rust. `{:?}` writes a name as a string literal.
fn describe(module: &Module) -> Result<String, Box<dyn Error>> {
    let reflection = module.reflect()?;
    let entry = reflection.entry_points.first().ok_or("no entry point")?;
    let name = &entry.name;
    let size = entry.workgroup_size.as_ref().ok_or("no workgroup")?.size;
    let mut bindings = Vec::new();
    for binding in &reflection.bindings {
        let name = binding.name.as_deref().unwrap_or_default();
        bindings.push((name, binding.set, binding.binding));
    }
    Ok(format!(
        "pub const ENTRY_POINT: &str = {name:?};\n\
         pub const WORKGROUP_SIZE: [u32; 3] = {size:?};\n\
         /// The name, the set and the binding.\n\
         pub const BINDINGS: &[(&str, u32, u32)] = &{bindings:?};\n"
    ))
}
