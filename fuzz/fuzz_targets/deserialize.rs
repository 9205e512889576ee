//! Any bytes, and then everything that takes a module on whatever is accepted.

#![no_main]

use spirv_ops::{Module, analysis::Requirements, asm, mlir};

fn stays_readable(module: &Module) {
    spirv_ops::deserialize(&module.serialize().unwrap()).unwrap();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = asm::disassemble(bytes);
    let Ok(mut module) = spirv_ops::deserialize(bytes) else {
        return;
    };
    assert_eq!(module.serialize().unwrap(), bytes);
    let _ = module.verify().map_err(|findings| findings.to_string());
    let _ = (
        Requirements::new(&module)
            .deduce(&Default::default())
            .is_ok(),
        module.to_dot(&Default::default()),
    );
    let _ = mlir::print(&module).map(|text| mlir::parse(&text));
    for op in module.ops() {
        let _ = (
            op.to_string(),
            op.location(),
            op.result().map(|id| module.decorations(id).count()),
        );
        let _ = op
            .result()
            .and_then(|id| module.value(id))
            .map(|value| module.constant(value));
        let _ = op
            .result()
            .and_then(|id| module.ty(id))
            .map(|ty| module.type_view(ty));
    }

    let _ = module.update_vce(&Default::default());
    let _ = module.canonicalize();
    stays_readable(&module);
    module.strip_debug();
    stays_readable(&module);
    let _ = module.compact_ids();
});
