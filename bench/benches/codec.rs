//! Deserializing, disassembling and serializing beside the peers, on one thread. Each pair is timed
//! on the modules that both read.

use criterion::{Criterion, SamplingMode, Throughput};
use rspirv::binary::Assemble;
use spirv_ops_bench::{DISASSEMBLERS, OURS, PEERS, RSPIRV, Reader, inputs, readable};
use std::{fs, hint::black_box, path::Path, time::Duration};

const OUTPUT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/criterion");

struct Bench {
    criterion: Criterion,
    /// Each group's name, its peer, and how many modules and bytes it has.
    groups: Vec<(String, &'static str, usize, usize)>,
}

impl Bench {
    fn compare(
        &mut self,
        name: String,
        modules: &[&[u8]],
        ours: impl Fn(),
        (peer, theirs): (&'static str, impl Fn()),
    ) {
        let bytes = modules.iter().map(|module| module.len()).sum();
        let mut group = self.criterion.benchmark_group(&name);
        group
            .throughput(Throughput::Bytes(bytes as u64))
            .sampling_mode(SamplingMode::Flat);
        group.bench_function("spirv-ops", |timer| timer.iter(&ours));
        group.bench_function(peer, |timer| timer.iter(&theirs));
        group.finish();
        self.groups.push((name, peer, modules.len(), bytes));
    }

    fn compare_readers(
        &mut self,
        task: String,
        all: &[Vec<u8>],
        ours: Reader,
        (peer, theirs): (&'static str, Reader),
    ) {
        let mut modules = readable(all, theirs);
        modules.retain(|it| ours(it).is_some());
        if !modules.is_empty() {
            let ours = each(&modules, |it| ours(it).unwrap());
            let theirs = each(&modules, |it| theirs(it));
            self.compare(format!("{task}-{peer}"), &modules, ours, (peer, theirs));
        }
    }
}

/// The median of this run, in nanoseconds, unless a filter left it out.
fn median(group: &str, function: &str) -> Option<f64> {
    let text = fs::read(
        Path::new(OUTPUT)
            .join(group)
            .join(function)
            .join("new/estimates.json"),
    )
    .ok()?;
    serde_json::from_slice::<serde_json::Value>(&text).ok()?["median"]["point_estimate"].as_f64()
}

fn each<T, R>(items: &[T], run: impl Fn(&T) -> R) -> impl Fn() {
    move || {
        items
            .iter()
            .for_each(|item| drop(black_box(run(black_box(item)))))
    }
}

fn main() {
    let _ = fs::remove_dir_all(OUTPUT);
    let criterion = Criterion::default()
        .output_directory(Path::new(OUTPUT))
        .sample_size(20);
    let criterion = criterion
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500));
    let mut bench = Bench {
        criterion: criterion.configure_from_args(),
        groups: Vec::new(),
    };
    for (input, all) in inputs() {
        for &(peer, theirs) in PEERS {
            bench.compare_readers(format!("deserialize-{input}"), &all, OURS, (peer, theirs));
        }
        for (peer, ours, theirs) in DISASSEMBLERS {
            bench.compare_readers(format!("disassemble-{input}"), &all, ours, (peer, theirs));
        }
        let modules = readable(&all, RSPIRV);
        let theirs: Vec<_> = modules
            .iter()
            .map(|it| rspirv::dr::load_bytes(it).unwrap())
            .collect();
        let mut ours: Vec<_> = modules
            .iter()
            .map(|it| spirv_ops::deserialize(it).unwrap())
            .collect();
        for state in ["serialize", "serialize-edited"] {
            let write = each(&ours, |it| it.serialize().unwrap());
            let assemble = each(&theirs, |it| it.assemble());
            bench.compare(
                format!("{state}-{input}"),
                &modules,
                write,
                ("rspirv", assemble),
            );
            for module in &mut ours {
                module.build(|b| b.module_processed("edited")).unwrap();
            }
        }
    }
    println!(
        "\n{:28} {:>7} {:>14} {:>10} {:>7}",
        "", "modules", "spirv-ops MB/s", "peer MB/s", "ratio"
    );
    for (name, peer, modules, bytes) in &bench.groups {
        if let (Some(ours), Some(theirs)) = (median(name, "spirv-ops"), median(name, peer)) {
            let speed = |nanoseconds: f64| *bytes as f64 / nanoseconds * 1e3;
            println!(
                "{name:28} {modules:7} {:14.0} {:10.0} {:6.2}×",
                speed(ours),
                speed(theirs),
                theirs / ours
            );
        }
    }
}
