#!/usr/bin/env bash
# Times debug builds of crates that depend on spirv-ops, rspirv or rspirv2: from nothing, and once the
# other projects' packages are built. Prints CPU seconds, which a busy machine skews less than wall
# time, and their ratio to rspirv's.
# Needs hyperfine. RUNS and CRATES (of rspirv2, core, default and all) choose how much is measured.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CARGO_TARGET_DIR RUSTC_WRAPPER
# Cargo builds registry and git dependencies like this; ours is a path only to take in uncommitted changes.
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}

user() {
    cargo new --quiet --vcs none --name user "$1"
    (cd "$1" && cargo add --quiet "${@:2}" && cargo fetch --quiet)
}
user rspirv rspirv@0.13
user rspirv2 rspirv2@0.1.1
user core --path "$root" --no-default-features
user default --path "$root"
user all --path "$root" --features asm,mlir,serde,spirv,transform

# The mean CPU time of building a crate after `cargo clean` with the further arguments.
seconds() (
    cd "$1"
    hyperfine --runs "${RUNS:-5}" --style none --export-csv times.csv \
        --prepare "cargo clean --quiet ${*:2}" 'cargo build --quiet' 2>/dev/null
    awk -F, 'NR == 2 { print $5 + $6 }' times.csv
)

printf '%-8s %16s %22s\n' crate cold 'dependencies built'
for crate in rspirv ${CRATES:-rspirv2 core default all}; do
    case $crate in
        rspirv) own=(-p rspirv) ;;
        rspirv2) own=(-p rspirv2 -p rspirv2-types) ;;
        *) own=(-p spirv-ops -p spirv-ops-codegen) ;;
    esac
    cold=$(seconds "$crate")
    warm=$(seconds "$crate" "${own[@]}")
    awk -v crate="$crate" -v cold="$cold" -v warm="$warm" \
        -v peer_cold="${peer_cold:=$cold}" -v peer_warm="${peer_warm:=$warm}" \
        'BEGIN { printf "%-8s %7.1f s %5.2fx %13.1f s %5.2fx\n", crate, cold, cold / peer_cold, warm, warm / peer_warm }'
done
