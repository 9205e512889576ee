//! Tests of the command, run as a user runs it.

mod assemble;
mod cfg;
mod client;
mod dis;
mod explain;
mod folders;
mod link;
mod needs;
mod opt;
mod output;
mod reflect;
mod roundtrip;
mod run;
mod tools;
mod translate;
mod vce;
mod verify;
