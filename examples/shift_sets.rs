//! Moves every descriptor set up: `cargo run --example shift_sets -- IN.spv OUT.spv 2`

use spirv_ops::spec::Decoration;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let [input, output, shift] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: shift_sets IN.spv OUT.spv SHIFT".into());
    };
    let shift: u32 = shift.parse()?;
    let mut module = spirv_ops::deserialize(&fs::read(input)?)?;
    let variables: Vec<_> = module.global_variables().collect();
    for variable in variables {
        let set = module
            .decorations(variable)
            .find_map(|it| it.descriptor_set());
        let Some(set) = set else {
            continue;
        };
        let shifted = set
            .checked_add(shift)
            .ok_or("the set's number does not fit in 32 bits")?;
        module.decorate(variable, Decoration::DescriptorSet(shifted))?;
    }
    Ok(fs::write(output, module.serialize()?)?)
}
