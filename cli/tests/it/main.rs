//! Tests of the command, run as a user runs it.

mod assemble;
mod cfg;
mod dis;
mod explain;
mod link;
mod opt;
mod output;
mod reflect;
mod roundtrip;
mod run;
mod translate;
mod vce;
mod verify;
