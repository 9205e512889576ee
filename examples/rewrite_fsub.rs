//! Rewrites `a - b` as `a + -b`: `cargo run --example rewrite_fsub -- IN.spv OUT.spv`

use spirv_ops::{Module, op};
use std::{env, error::Error, fs};

/// Returns how many ops it rewrote.
pub fn rewrite(module: &mut Module) -> Result<usize, spirv_ops::Error> {
    let subtractions: Vec<_> = module
        .ops_of::<op::FSub>()
        .map(|sub| sub.handle())
        .collect();
    for &handle in &subtractions {
        // An earlier rewrite may have changed the operands, so they are read now.
        let Some(sub) = module.op(handle)?.cast::<op::FSub>() else {
            continue;
        };
        let left = sub.operand_1();
        let right = sub.operand_2();
        module.replace_with(handle, |b| {
            let negated = b.f_negate(right);
            b.f_add(left, negated)
        })?;
    }
    Ok(subtractions.len())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [input, output] = &env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: rewrite_fsub IN.spv OUT.spv".into());
    };
    let mut module = spirv_ops::deserialize(&fs::read(input)?)?;
    println!("rewrote {} ops", rewrite(&mut module)?);
    Ok(fs::write(output, module.serialize()?)?)
}
