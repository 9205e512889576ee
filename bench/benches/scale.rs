//! Every operation on modules of 2.5 MB and of 25 MB: how much more time and heap ten times the
//! input costs.
//!
//! Arguments keep only the rows that hold them all: `cargo bench --bench scale -- blocks verify`.

use spirv_ops::{
    Module,
    analysis::{Cfg, Dominators, Regions},
    mlir, op,
};
use spirv_ops_bench::shapes::{SHAPES, Shape};
use std::{cell::OnceCell, env, hint::black_box, time::Instant};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

struct Input {
    shape: Shape,
    scale: usize,
    bytes: Vec<u8>,
    assembly: OnceCell<String>,
    dialect: OnceCell<String>,
}

impl Input {
    fn new(shape: Shape, scale: usize) -> Self {
        let bytes = shape(scale).finish().unwrap().serialize().unwrap();
        Self {
            shape,
            scale,
            bytes,
            assembly: OnceCell::new(),
            dialect: OnceCell::new(),
        }
    }

    fn module(&self) -> Module {
        spirv_ops::deserialize(&self.bytes).unwrap()
    }
}

fn keep<T>(result: T) {
    black_box(result);
}

fn analyse(module: &Module) {
    for cfg in module.functions().map(Cfg::new) {
        keep((Dominators::new(&cfg), Regions::new(&cfg)));
    }
}

/// Replaces each subtraction and negation, and names each type: many edits, each of which should
/// cost the same.
fn edit(mut module: Module) {
    let subtractions = module.ops_of::<op::FSub>().map(|it| it.result());
    for value in subtractions
        .chain(module.ops_of::<op::FNegate>().map(|it| it.result()))
        .collect::<Vec<_>>()
    {
        let first = module
            .op(value)
            .unwrap()
            .operands()
            .find_map(|it| module.value(it.id()?))
            .unwrap();
        module
            .replace_with(value, |b| b.f_add(first, first))
            .unwrap();
    }
    for ty in module
        .ops_of::<op::TypeArray>()
        .map(|it| it.result())
        .collect::<Vec<_>>()
    {
        module.set_name(ty, "array").unwrap();
    }
}

type Operation = fn(&Input, Module);

const OPERATIONS: [(&str, Operation); 15] = [
    ("deserialize", |input, _| keep(input.module())),
    ("serialize", |_, module| keep(module.serialize().unwrap())),
    ("build", |input, _| {
        keep((input.shape)(input.scale).finish().unwrap())
    }),
    ("edit", |_, module| edit(module)),
    ("analyse", |_, module| analyse(&module)),
    ("verify", |_, module| module.verify().unwrap()),
    ("update-vce", |_, mut module| {
        keep(module.update_vce(&Default::default()).unwrap())
    }),
    ("canonicalize", |_, mut module| {
        module.canonicalize().unwrap()
    }),
    ("strip-debug", |_, mut module| module.strip_debug()),
    ("compact-ids", |_, module| {
        keep(module.compact_ids().unwrap())
    }),
    ("dis", |_, module| keep(module.to_assembly().unwrap())),
    ("as", |input, module| {
        keep(
            Module::from_assembly(input.assembly.get_or_init(|| module.to_assembly().unwrap()))
                .unwrap(),
        )
    }),
    ("cfg", |_, module| keep(module.to_dot(&Default::default()))),
    ("mlir-print", |_, module| {
        keep(mlir::print(&module).unwrap())
    }),
    ("mlir-parse", |input, module| {
        keep(mlir::parse(input.dialect.get_or_init(|| mlir::print(&module).unwrap())).unwrap())
    }),
];

/// The mean time in seconds, and the least peak heap, of so many runs.
fn run(input: &Input, operation: Operation, count: usize) -> (f64, f64) {
    let once = |_| {
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        let module = input.module();
        let start = Instant::now();
        operation(input, module);
        (
            start.elapsed().as_secs_f64() / count as f64,
            (HEAP.peak_usage() - before) as f64,
        )
    };
    (0..count).map(once).fold((0.0, f64::MAX), |all, run| {
        (all.0 + run.0, all.1.min(run.1))
    })
}

/// The best of a few rounds; the first may also make the text that is read. In a round the small
/// input runs ten times and the large one once, so that a machine's slow moments weigh the same on
/// both.
fn measure(inputs: &[Input; 2], operation: Operation) -> [(f64, f64); 2] {
    let start = Instant::now();
    let mut best = [(f64::MAX, f64::MAX); 2];
    for _ in (0..20).take_while(|&round| round < 2 || start.elapsed().as_secs_f64() < 6.0) {
        for (input, best) in inputs.iter().zip(&mut best) {
            let (time, heap) = run(input, operation, 10 / input.scale);
            *best = (best.0.min(time), best.1.min(heap));
        }
    }
    best
}

fn main() {
    let filters: Vec<String> = env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let is_wanted = |shape: &str, name: &str| {
        filters
            .iter()
            .all(|filter| filter == shape || filter == name)
    };
    for (shape, build) in SHAPES
        .into_iter()
        .filter(|(shape, _)| OPERATIONS.iter().any(|it| is_wanted(shape, it.0)))
    {
        let inputs = [1, 10].map(|scale| Input::new(build, scale));
        println!(
            "{shape}: {:.1} MB and {:.1} MB",
            inputs[0].bytes.len() as f64 / 1e6,
            inputs[1].bytes.len() as f64 / 1e6
        );
        for (name, operation) in OPERATIONS
            .into_iter()
            .filter(|(name, _)| is_wanted(shape, name))
        {
            let [small, large] = measure(&inputs, operation);
            let time = large.0 / small.0;
            let heap = large.1 / small.1;
            let verdict = if time > 15.0 || heap > 12.0 {
                "  over"
            } else {
                ""
            };
            let megabytes = large.1 / 1e6;
            let [small, large] = [small.0 * 1e3, large.0 * 1e3];
            println!(
                "  {name:13}{small:8.2} ms{large:9.1} ms {time:5.1}× \
                {megabytes:7.0} MB {heap:5.1}×{verdict}"
            );
        }
    }
}
