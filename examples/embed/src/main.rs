//! Uses the shader that `build.rs` has prepared: `cargo run` in this folder.

mod weigh {
    include!(concat!(env!("OUT_DIR"), "/weigh.rs"));
}

fn main() {
    println!(
        "{}: {} words, in workgroups of {:?}",
        weigh::ENTRY_POINT,
        weigh::CODE.len(),
        weigh::WORKGROUP_SIZE
    );
    for (name, set, binding) in weigh::BINDINGS {
        println!("{name}: set {set}, binding {binding}");
    }
}
