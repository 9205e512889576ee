#!/usr/bin/env bash
# Fuzzes each target, starting from the repository's fixtures: fuzz/run.sh [SECONDS] [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(deserialize assemble dialect)

cargo build --quiet -p spirv-ops-cli
tool=${CARGO_TARGET_DIR:-target}/debug/spirv-ops
mkdir -p fuzz/corpus/{deserialize,assemble,dialect}
# Each fixture seeds every target that it can be converted for. Some are broken on purpose, and do not convert.
git ls-files '*.spv' '*.spvasm' '*.mlir' | while read -r fixture; do
    name=${fixture//\//-}
    binary=fuzz/corpus/deserialize/$name
    case $fixture in
    *.spv) cp "$fixture" "$binary" ;;
    *.spvasm) cp "$fixture" "fuzz/corpus/assemble/$name" && "$tool" as "$fixture" -o "$binary" ;;
    *.mlir) cp "$fixture" "fuzz/corpus/dialect/$name" && "$tool" translate --serialize-spirv "$fixture" -o "$binary" ;;
    esac 2>/dev/null || continue
    "$tool" dis "$binary" -o "fuzz/corpus/assemble/$name.dis" 2>/dev/null || true
    "$tool" translate --deserialize-spirv "$binary" -o "fuzz/corpus/dialect/$name.text" 2>/dev/null || true
done

for target in "${targets[@]}"; do
    # The library has no unsafe code, so a sanitizer would only slow the search.
    cargo +nightly fuzz run --sanitizer none --codegen-units 16 "$target" -- \
        -max_total_time="$seconds" -timeout=10 -rss_limit_mb=1024 -max_len=16384
done
