#!/usr/bin/env bash
# Times a cold debug build of a crate that depends on spirv-ops, and of one that depends on rspirv.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR

cold() {
    cargo new --quiet --vcs none "$work/uses-$1"
    (
        cd "$work/uses-$1"
        TIMEFORMAT="$1: %1R s, of %1U s CPU"
        shift
        cargo add --quiet "$@" && cargo fetch --quiet
        time cargo build --quiet
    )
}
cold rspirv rspirv@0.13
cold spirv-ops --path "$root"
