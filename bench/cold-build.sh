#!/usr/bin/env bash
# Times cold debug builds of crates that depend on spirv-ops or on rspirv. Needs hyperfine.
# The summary compares wall time; each "User" and "System" pair is the CPU time.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CARGO_TARGET_DIR
# Cargo builds registry and git dependencies like this; ours is a path only to take in uncommitted changes.
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}

user() {
    cargo new --quiet --vcs none "$1"
    (cd "$1" && cargo add --quiet "${@:2}" && cargo fetch --quiet)
}
user peer rspirv@0.13
user default --path "$root"
user all-features --path "$root" --features asm,mlir,reflect,transform
hyperfine --runs "${RUNS:-5}" --style basic --parameter-list crate peer,default,all-features \
    --prepare 'rm -rf {crate}/target' 'cargo build --quiet --manifest-path {crate}/Cargo.toml'
