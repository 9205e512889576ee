//! Lists a shader's bindings: `cargo run --example bindings -- examples/shaders/tint.spv`

use spirv_ops::ir::TypeView;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: bindings IN.spv")?;
    let module = spirv_ops::deserialize(&fs::read(path)?)?;
    for variable in module.global_variables() {
        let set = module
            .decorations(variable)
            .find_map(|it| it.descriptor_set());
        let binding = module.decorations(variable).find_map(|it| it.binding());
        let (Some(set), Some(binding)) = (set, binding) else {
            continue;
        };
        let pointer = module.type_of(variable).and_then(|ty| module.type_view(ty));
        let Some(TypeView::Pointer {
            storage_class,
            pointee,
            ..
        }) = pointer
        else {
            continue;
        };
        println!(
            "set {set}, binding {binding}: {storage_class} {:?}",
            module.name(variable).unwrap_or_default()
        );
        for member in pointee.into_iter().flat_map(|ty| module.members(ty)) {
            println!(
                "    {:4} {:?}",
                member.offset().unwrap_or(0),
                member.name().unwrap_or_default()
            );
        }
    }
    Ok(())
}
