#!/usr/bin/env bash
# Times `translate` beside mlir-translate-22, both ways. Needs hyperfine and ../shared/long-text.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --quiet -p spirv-ops-cli
ours="${CARGO_TARGET_DIR:-target}/release/spirv-ops translate"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
../shared/long-text >"$work/in.mlir"
$ours --serialize-spirv "$work/in.mlir" -o "$work/in.spv"

compare() {
    hyperfine --shell=none --warmup 2 --min-runs 10 --style basic \
        "$ours $* -o $work/ours" "mlir-translate-22 $* -o $work/theirs"
}
compare --deserialize-spirv "$work/in.spv"
compare --no-implicit-module --serialize-spirv "$work/in.mlir"
