//! The example compiler's shaders are valid, and compute what its interpreter does.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../examples/compiler/main.rs"]
mod example;

use crate::{modules::spirv_val_for, vulkan};
use example::{ast::Program, backend, interpreter, parser};

struct Case {
    program: Program,
    buffers: Vec<Vec<u32>>,
    push: Vec<u32>,
    groups: u32,
}

impl Case {
    fn new(name: &str, buffers: &[&[u32]], push: &[u32], groups: u32) -> Self {
        let path = format!("examples/compiler/programs/{name}.txt");
        Self {
            program: parser::parse(&std::fs::read_to_string(path).unwrap()).unwrap(),
            buffers: buffers.iter().map(|buffer| buffer.to_vec()).collect(),
            push: push.to_vec(),
            groups,
        }
    }

    fn interpret(&self) -> Vec<Vec<u32>> {
        let mut buffers = self.buffers.clone();
        interpreter::run(&self.program, &mut buffers, &self.push, self.groups);
        buffers
    }
}

fn cases() -> [Case; 4] {
    let numbers: Vec<u32> = (0..21).map(|it| it * it + 3).collect();
    // Eight particles of 24 words. Small whole numbers keep the arithmetic exact.
    let particles: Vec<u32> = (0..8 * 24).map(|it| ((it % 7) as f32).to_bits()).collect();
    let [x, y, z, floor] = [0.5f32, 2.0, -1.0, -3.0].map(f32::to_bits);
    [
        Case::new("primes", &[&[0, 3, 10, 12, 100, 7]], &[500], 2),
        Case::new("histogram", &[&numbers, &[0; 9]], &[5], 3),
        Case::new("scan", &[&numbers[..16]], &[], 2),
        Case::new("particles", &[&particles], &[9, 0, 0, 0, x, y, z, floor], 2),
    ]
}

#[test]
fn the_interpreter_gives_known_results() {
    let [primes, histogram, scan, _] = cases().map(|case| case.interpret());
    assert_eq!(primes[0], [0, 2, 17, 28, 440, 10]);
    assert_eq!(histogram[1], [403, 0, 0, 8, 5, 8, 0, 0, 0]);
    assert_eq!(scan[0][..10], [3, 7, 14, 26, 45, 73, 112, 164, 67, 151]);
}

#[test]
fn every_program_compiles() {
    for case in cases() {
        let module = backend::compile(&case.program).unwrap();
        assert!(
            module
                .capabilities()
                .eq([spirv_ops::spec::Capability::Shader])
        );
    }
}

#[test]
fn a_wrong_program_is_an_error() {
    for (body, expected) in [
        ("let x = 1 + 1.0;", "OpIAdd"),
        ("break;", "no loop"),
        ("x = 1;", "unknown variable `x`"),
        ("let x = ;", "line 2: expected a name"),
        (&"(".repeat(10_000), "deep"),
    ] {
        let program = parser::parse(&format!("workgroup 1;\nfn main() {{ {body} }}"));
        let module = program.and_then(|it| backend::compile(&it).map_err(|it| it.to_string()));
        let error = module.expect_err("the mistake is found");
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
#[ignore = "needs spirv-val and lavapipe"]
fn shaders_compute_what_the_interpreter_does() {
    for case in cases() {
        let module = backend::compile(&case.program).unwrap();
        assert_eq!(
            spirv_val_for(&module.serialize().unwrap(), "vulkan1.2"),
            Ok(())
        );
        let shader = module.serialize_words().unwrap();
        let mut buffers = case.buffers.clone();
        vulkan::run_with(&shader, &mut buffers, &case.push, case.groups);
        assert_ne!(buffers, case.buffers);
        assert_eq!(buffers, case.interpret());
    }
}
