//! The inputs of the benchmarks, and the peers that they are compared with.

pub mod shapes;

use rspirv::binary::Disassemble;
use rspirv2::dis::DisOptions;
use spirv_ops::asm;
use std::{any::Any, env, fs, hint::black_box, path::Path};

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

/// A way to read a binary into memory, as a module or as text; `None` if it refuses the module.
pub type Reader = fn(&[u8]) -> Option<Box<dyn Any>>;

type Rspirv2Module = rspirv2::module::Module<rspirv2::core::inst_set::CoreInstSet>;

pub const OURS: Reader = |bytes| boxed(spirv_ops::deserialize(bytes));
pub const RSPIRV: Reader = |bytes| boxed(rspirv::dr::load_bytes(bytes));

/// What spirv-ops is compared with.
pub const PEERS: &[(&str, Reader)] = &[
    ("rspirv", RSPIRV),
    ("rspirv2", |bytes| boxed(Rspirv2Module::from_bytes(bytes))),
    #[cfg(feature = "spirt")]
    ("spirt", |bytes| {
        boxed(spirt::Module::lower_from_spv_bytes(
            Default::default(),
            bytes.to_vec(),
        ))
    }),
    #[cfg(feature = "naga")]
    ("naga", |bytes| {
        boxed(naga::front::spv::parse_u8_slice(bytes, &Default::default()))
    }),
    ("copy", |bytes| Some(Box::new(black_box(bytes.to_vec())))),
];

/// Each peer's name, our disassembler with the options nearest to its text, and its own.
pub const DISASSEMBLERS: [(&str, Reader, Reader); 2] = [
    ("rspirv", our_raw_text, rspirv_text),
    ("rspirv2", our_text, rspirv2_text),
];

fn our_text(bytes: &[u8]) -> Option<Box<dyn Any>> {
    boxed(asm::disassemble(bytes))
}

fn our_raw_text(bytes: &[u8]) -> Option<Box<dyn Any>> {
    let options = asm::DisassembleOptions {
        raw_ids: true,
        indent: false,
        ..Default::default()
    };
    boxed(asm::disassemble_with(bytes, &options))
}

fn rspirv_text(bytes: &[u8]) -> Option<Box<dyn Any>> {
    boxed(rspirv::dr::load_bytes(bytes).map(|module| module.disassemble()))
}

/// Disassembling decodes each instruction, so the check on reading would be a needless pass.
fn rspirv2_text(bytes: &[u8]) -> Option<Box<dyn Any>> {
    let options = DisOptions {
        color: false,
        ..DisOptions::like_spirv_tools()
    };
    let module = Rspirv2Module::from_bytes_unchecked(bytes).ok()?;
    Some(Box::new(module.dis(options).to_string()))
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
