//! Reflection from bytes to answer, beside spirv-reflect, spirq and rspirv-reflect.
//!
//! `cargo run --release --manifest-path bench/reflect/Cargo.toml [-- FOLDER...]`
//!
//! Each peer is timed on the modules that it and spirv-ops both answer. To count instructions, run
//! `--repeat TOOL ROUNDS FILE...` under `perf stat`.

use std::{
    env, fs,
    hint::black_box,
    path::{Path, PathBuf},
    process::{self, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const ROUNDS: usize = 25;
const PATIENCE: Duration = Duration::from_secs(5);

/// Reflects a module and drops the answer; `None` if it refuses.
type Tool = fn(&[u8]) -> Option<()>;

const OURS: (&str, Tool) = ("spirv-ops", ours);
const PEERS: [(&str, Tool); 4] = [
    ("spirv-reflect", spirv_reflect),
    ("spirv-reflect-load-only", spirv_reflect_load),
    ("spirq", spirq),
    ("rspirv-reflect", rspirv_reflect),
];

fn ours(bytes: &[u8]) -> Option<()> {
    black_box(spirv_ops::deserialize(bytes).ok()?.reflect().ok()?);
    Some(())
}

fn spirv_reflect(bytes: &[u8]) -> Option<()> {
    let module = spirv_reflect::ShaderModule::load_u8_data(bytes).ok()?;
    black_box(module.enumerate_descriptor_bindings(None).ok()?);
    black_box(module.enumerate_push_constant_blocks(None).ok()?);
    black_box(module.enumerate_input_variables(None).ok()?);
    black_box(module.enumerate_output_variables(None).ok()?);
    Some(())
}

/// The work of the C library alone, whose answer Rust cannot read yet.
fn spirv_reflect_load(bytes: &[u8]) -> Option<()> {
    black_box(spirv_reflect::ShaderModule::load_u8_data(bytes).ok()?);
    Some(())
}

fn spirq(bytes: &[u8]) -> Option<()> {
    black_box(spirq::ReflectConfig::new().spv(bytes).reflect().ok()?);
    Some(())
}

fn rspirv_reflect(bytes: &[u8]) -> Option<()> {
    let module = rspirv_reflect::Reflection::new_from_spirv(bytes).ok()?;
    black_box(module.get_descriptor_sets().ok()?);
    black_box(module.get_push_constant_range().ok()?);
    black_box(module.get_compute_group_size());
    Some(())
}

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.as_slice() {
        [flag, tool, rounds, files @ ..] if flag == "--repeat" => repeat(tool, rounds, files),
        [] => {
            let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
            let corpus = env::var_os("SPIRV_CORPUS").map_or(shared, Into::into);
            compare(&["vulkan-examples", "spirv-reflect"].map(|name| corpus.join(name)));
        }
        folders => compare(&folders.iter().map(PathBuf::from).collect::<Vec<_>>()),
    }
}

/// Exits with 1 if the tool refuses a file, or takes too long over a single round.
fn repeat(name: &str, rounds: &str, files: &[String]) {
    let mut tools = PEERS.into_iter().chain([OURS]);
    let (_, tool) = tools.find(|it| it.0 == name).expect("the name of a tool");
    let rounds: usize = rounds.parse().expect("a number of rounds");
    let modules: Vec<_> = files.iter().map(|it| fs::read(it).unwrap()).collect();
    if rounds == 1 {
        thread::spawn(|| {
            thread::sleep(PATIENCE);
            process::exit(1);
        });
    }
    let is_answered = (0..rounds).all(|_| modules.iter().all(|bytes| tool(bytes).is_some()));
    process::exit(i32::from(!is_answered));
}

/// A process of its own finds out, since a peer may crash on a module.
fn answers(tool: &str, file: &Path) -> bool {
    let mut probe = Command::new(env::current_exe().unwrap());
    probe.args(["--repeat", tool, "1"]).arg(file);
    probe.stdout(Stdio::null()).stderr(Stdio::null());
    probe.status().unwrap().success()
}

fn compare(folders: &[PathBuf]) {
    let entries = folders
        .iter()
        .flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name());
    let paths = entries.map(|entry| entry.expect("a folder of modules").into_path());
    let mut files: Vec<_> = paths
        .filter(|it| it.extension().is_some_and(|it| it == "spv"))
        .collect();
    let total = files.len();
    files.retain(|file| ours(&fs::read(file).unwrap()).is_some());
    println!("spirv-ops answers {} of {total} modules", files.len());
    println!(
        "{:24} {:>7} {:>10} {:>10} {:>6}",
        "peer", "modules", "theirs, ms", "ours, ms", "ratio"
    );
    for (name, peer) in PEERS {
        let answered = files.iter().filter(|file| answers(name, file));
        let modules: Vec<_> = answered.map(|file| fs::read(file).unwrap()).collect();
        let [theirs, own] = fastest([peer, ours], &modules);
        let ratio = theirs / own;
        println!(
            "{name:24} {:7} {theirs:10.2} {own:10.2} {ratio:6.2}",
            modules.len()
        );
    }
}

/// For each tool, the sum of each module's best time in milliseconds. Every round goes through all
/// the modules, so that none is hot in the cache.
fn fastest(tools: [Tool; 2], modules: &[Vec<u8>]) -> [f64; 2] {
    let mut best = tools.map(|_| vec![Duration::MAX; modules.len()]);
    for _ in 0..ROUNDS {
        for (tool, best) in tools.iter().zip(&mut best) {
            for (bytes, best) in modules.iter().zip(best) {
                let start = Instant::now();
                tool(black_box(bytes));
                *best = start.elapsed().min(*best);
            }
        }
    }
    best.map(|times| times.iter().sum::<Duration>().as_secs_f64() * 1e3)
}
