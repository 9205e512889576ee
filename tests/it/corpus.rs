//! Edits over real modules, judged by spirv-val.

use crate::{
    driver::rewrite_fsub,
    modules::{corpus, spirv_val},
};

#[test]
#[ignore = "needs the shared corpus and spirv-val"]
fn rewriting_fsub_keeps_every_valid_module_valid() {
    let mut judged = 0;
    for (path, bytes) in corpus() {
        let mut module = spirv_ops::deserialize(&bytes).unwrap();
        if rewrite_fsub::rewrite(&mut module).unwrap() > 0 && spirv_val(&bytes).is_ok() {
            assert_eq!(
                spirv_val(&module.serialize().unwrap()),
                Ok(()),
                "{}",
                path.display()
            );
            judged += 1;
        }
    }
    println!("{judged} modules rewritten");
    assert!(judged > 400);
}
