//! The inputs of the benchmarks, and the peers that they are compared with.

pub mod shapes;

use std::{any::Any, env, fs, hint::black_box, path::Path, rc::Rc};

/// The corpus binaries and libclc's module. `SPIRV_CORPUS` and `LIBCLC` say where they are.
pub fn inputs() -> [(&'static str, Vec<Vec<u8>>); 2] {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let corpus = env::var_os("SPIRV_CORPUS").map_or(shared, Into::into);
    let folders = ["vulkan-examples", "spirv-reflect"]
        .map(|name| walkdir::WalkDir::new(corpus.join(name)).sort_by_file_name());
    let paths = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.expect("SPIRV_CORPUS names the corpus").into_path());
    let binaries = paths
        .filter(|path| path.extension().is_some_and(|it| it == "spv"))
        .map(|path| fs::read(path).unwrap());
    let libclc = env::var_os("LIBCLC").unwrap_or("/usr/lib/clc/spirv64-mesa3d-.spv".into());
    [
        ("corpus", binaries.collect()),
        (
            "libclc",
            vec![fs::read(libclc).expect("LIBCLC names libclc's module")],
        ),
    ]
}

/// A way to read a binary into memory; `None` if it refuses the module.
pub type Reader = fn(&[u8]) -> Option<Box<dyn Any>>;

pub const OURS: Reader = |bytes| boxed(spirv_ops::deserialize(bytes));

/// What spirv-ops is compared with.
pub fn peers() -> [(&'static str, Reader); 4] {
    [
        ("rspirv", |bytes| boxed(rspirv::dr::load_bytes(bytes))),
        ("spirt", |bytes| {
            boxed(spirt::Module::lower_from_spv_bytes(
                Rc::default(),
                bytes.to_vec(),
            ))
        }),
        ("naga", |bytes| {
            boxed(naga::front::spv::parse_u8_slice(bytes, &Default::default()))
        }),
        ("copy", |bytes| Some(Box::new(black_box(bytes.to_vec())))),
    ]
}

fn boxed<T: Any, E>(outcome: Result<T, E>) -> Option<Box<dyn Any>> {
    outcome.ok().map(|module| Box::new(module) as _)
}

/// The modules that a peer reads. One that it panics on counts as refused.
pub fn readable(modules: &[Vec<u8>], reader: Reader) -> Vec<&[u8]> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let is_read =
        |bytes: &&[u8]| std::panic::catch_unwind(|| reader(bytes).is_some()).unwrap_or(false);
    let found = modules.iter().map(Vec::as_slice).filter(is_read).collect();
    std::panic::set_hook(hook);
    found
}
