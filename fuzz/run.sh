#!/usr/bin/env bash
# Fuzzes each target, starting from the repository's fixtures: fuzz/run.sh [SECONDS] [TARGET...]
# It needs only stable Rust and a C++ compiler. Finds go to fuzz/artifacts/.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(deserialize assemble dialect verify reflect passes link)

cargo build --quiet -p spirv-ops-cli
tool=${CARGO_TARGET_DIR:-target}/debug/spirv-ops
seeds=fuzz/corpus/seeds
mkdir -p $seeds/{binary,assemble,dialect} fuzz/artifacts
# Each fixture seeds every form that it can be converted to. Some are broken on purpose.
git ls-files '*.spv' '*.spvasm' '*.mlir' | while read -r fixture; do
    name=${fixture//\//-}
    binary=$seeds/binary/$name
    case $fixture in
    *.spv) cp "$fixture" "$binary" ;;
    *.spvasm) cp "$fixture" "$seeds/assemble/$name" && "$tool" as "$fixture" -o "$binary" ;;
    *.mlir)
        cp "$fixture" "$seeds/dialect/$name"
        "$tool" translate --serialize-spirv "$fixture" -o "$binary"
        ;;
    esac 2>/dev/null || continue
    "$tool" dis "$binary" -o "$seeds/assemble/$name.dis" 2>/dev/null || true
    "$tool" translate --deserialize-spirv "$binary" -o "$seeds/dialect/$name.text" 2>/dev/null ||
        true
done

# The library has no unsafe code, so a sanitizer would only slow the search. Naming the target
# keeps the counters out of the build script.
flags="-Cdebug-assertions -Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
done
host=$(rustc --print host-tuple)
RUSTFLAGS=$flags cargo build --quiet --release --manifest-path fuzz/Cargo.toml \
    --target "$host" --target-dir fuzz/target "${targets[@]/#/--bin=}"

status=0
for target in "${targets[@]}"; do
    own_seeds=$seeds/$target
    [ -d "$own_seeds" ] || own_seeds=$seeds/binary
    mkdir -p "fuzz/corpus/$target"
    "fuzz/target/$host/release/$target" "fuzz/corpus/$target" "$own_seeds" \
        -artifact_prefix="fuzz/artifacts/$target-" -max_total_time="$seconds" \
        -timeout=10 -rss_limit_mb=1024 -max_len=16384 || status=1
done
exit $status
