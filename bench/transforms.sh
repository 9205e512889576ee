#!/bin/sh
# Times each structural pass against its SPIRV-Tools counterpart, and prints the ratios.
# Usage: bench/transforms.sh [MODULE]. Needs hyperfine, spirv-opt and spirv-link.
set -eu
module=${1:-/usr/lib/clc/spirv64-mesa3d-.spv}
if [ -z "${SPIRV_OPS:-}" ]; then
    cargo build --quiet --release --package spirv-ops-cli
fi
tool=${SPIRV_OPS:-target/release/spirv-ops}
times=$(mktemp)
trap 'rm -f "$times"' EXIT

compare() {
    hyperfine --shell=none --warmup 1 --runs "${RUNS:-10}" --style none --export-csv "$times" \
        "$tool $2 '$module' -o /dev/null" "$3 '$module' -o /dev/null"
    awk -F, -v name="$1" 'NR > 1 { median[NR] = $4 * 1000 }
        END { printf "%-10s %6.1f ms against %6.1f ms: %.1fx\n", name, median[2], median[3], median[3] / median[2] }' \
        "$times"
}

compare dce "opt --dce" \
    "spirv-opt --eliminate-dead-functions --eliminate-dead-code-aggressive --eliminate-dead-const"
compare inline "opt --inline" \
    "spirv-opt --wrap-opkill --eliminate-dead-branches --merge-return --inline-entry-points-exhaustive"
compare specialize "opt --specialize" "spirv-opt --freeze-spec-const --fold-spec-const-op-composite"
compare optimize "opt -O" "spirv-opt -O"
partly="--create-library --allow-partial-linkage"
compare link "link $partly" "spirv-link $partly"
