//! The most heap that reading takes, as a multiple of the input. It is apart because counting slows
//! allocation.

use spirv_ops_bench::{OURS, PEERS, inputs, readable};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() {
    for (input, all) in inputs() {
        for &(name, reader) in [("spirv-ops", OURS)].iter().chain(PEERS) {
            let modules = readable(&all, reader);
            let peak = |bytes: &&[u8]| {
                HEAP.reset_peak_usage();
                let before = HEAP.current_usage();
                drop(reader(bytes));
                HEAP.peak_usage() - before
            };
            let heap: usize = modules.iter().map(peak).sum();
            let size: usize = modules.iter().map(|it| it.len()).sum();
            if size > 0 {
                println!(
                    "{input:7} {name:10} {:5} modules  {:5.2}× the input",
                    modules.len(),
                    heap as f64 / size as f64
                );
            }
        }
    }
}
