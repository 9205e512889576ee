#!/usr/bin/env bash
# Times whole commands beside SPIRV-Tools on libclc's module and on a large shader.
# Needs hyperfine, SPIRV-Tools and glslang on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
module=${LIBCLC:-/usr/lib/clc/spirv64-mesa3d-.spv}
cargo build --release --quiet -p spirv-ops-cli
ours=${CARGO_TARGET_DIR:-target}/release/spirv-ops
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
spirv-dis "$module" -o "$work/in.spvasm"

compare() { hyperfine --shell=none --warmup 2 --min-runs 10 --style basic "$@"; }
compare "$ours dis $module -o $work/ours" "spirv-dis $module -o $work/theirs"
compare "$ours as $work/in.spvasm -o $work/ours" "spirv-as $work/in.spvasm -o $work/theirs"
compare "$ours verify $module" "spirv-val $module"

bench/large-shader.py >"$work/large.frag"
glslang --quiet --target-env vulkan1.3 "$work/large.frag" -o "$work/large.spv"
vulkan="--target-env vulkan1.3 $work/large.spv"
compare "$ours verify $vulkan" "spirv-val $vulkan"
