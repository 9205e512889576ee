//! Tests of the generator, through `cargo codegen`. Most run in a small checkout of their own.

mod definitions;
mod diff;
mod fixture;
mod grammar;
mod other_grammars;
mod overlay;
mod review;
mod show;
mod size;
mod stored;
mod unseen;
mod update;
mod vendored;
mod vulkan;
