#!/usr/bin/env bash
# Follows docs/updating.md twice in a copy of the checkout: from an older release to the vendored
# grammar, and from there to one that is made up. Takes the path of the `codegen` program.
set -euo pipefail
codegen=$(realpath "$1")
cd "$(dirname "$0")/../.."
root=$PWD
# The revision whose grammar is the older release, SDK 1.4.350.
older=3143954
copy=target/replay

# The copy keeps its own `target`, so a second run compiles no dependencies.
mkdir -p $copy
find $copy -mindepth 1 -maxdepth 1 ! -name target -exec rm -r {} +
git ls-files -z | xargs -0 cp --parents -t $copy
rm -r $copy/grammar/khronos $copy/grammar/ops/kept.toml
git archive $older grammar/khronos | tar -x -C $copy
cd $copy
unset CARGO_TARGET_DIR

echo "== an update from the older release gives what is committed"
"$codegen" update "$root/grammar/khronos" >report
diff -r grammar "$root/grammar"

echo "== an update to a made-up grammar reports what it assumes"
python3 tests/grammar/next.py grammar/khronos next
"$codegen" update next >report
grep -A 2 'OpRayQueryGetNextTEST (not seen)' report | grep 'grammar/ops/effects.toml'
grep 'FPEncoding.Float5TEST: .* set `float`' report
grep 'StorageClass gains NextTEST' report

echo "== it ends green, and the tools assume nothing of its new ops"
cargo test --quiet --test it >log 2>&1 || { cat log; exit 1; }
tool=target/debug/spirv-ops
$tool as tests/grammar/next.spvasm -o next.spv
$tool verify next.spv
$tool opt --dce next.spv -o lean.spv
[ "$($tool dis lean.spv | grep -c 'NextTEST')" = 2 ]
