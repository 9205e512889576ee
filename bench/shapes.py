#!/usr/bin/env python3
"""Runs every subcommand on every shape of module at two sizes, one ten times the other.

    bench/shapes.py BINARY [--size N] [--shapes PROGRAM]... [SHAPE or COMMAND]...

Prints the CPU time and the peak memory at the larger size, and how much each grew beyond what the
process takes anyway. Exits with 1 if time grows over 15 times, memory over 12, or a run crashes.
Needs GNU time.
"""

import argparse
import os
import resource
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

TIME_LIMIT, MEMORY_LIMIT = 15, 12
# Smaller costs are noise, so growth is measured from these at least.
LEAST_SECONDS, LEAST_MEGABYTES = 0.004, 2
CPU_SECONDS, ADDRESS_BYTES = 30, 3 << 30

# `dis` and `print` make the texts that `as` and `parse` read.
COMMANDS = {
    "roundtrip": "roundtrip in.spv",
    "dis": "dis in.spv -o in.spvasm",
    "dis-layout": "dis --comment --reorder-blocks in.spv -o out",
    "as": "as in.spvasm -o out",
    "cfg": "cfg --instructions in.spv -o out",
    "verify": "verify in.spv",
    "verify-vulkan": "verify --target-env vulkan1.2 --pedantic in.spv",
    "vce": "vce in.spv",
    "reflect": "reflect --json in.spv",
    "update-vce": "opt --update-vce --max-version 1.3 in.spv -o out",
    "tidy": "opt --canonicalize --strip-debug --compact-ids in.spv -o out",
    "dce": "opt --dce in.spv -o out",
    "inline": "opt --inline in.spv -o out",
    "specialize": "opt --specialize in.spv -o out",
    "optimize": "opt -O in.spv -o out",
    "link": "link --create-library *.spv -o out",
    "print": "translate --deserialize-spirv in.spv -o in.mlir",
    "parse": "translate --serialize-spirv in.mlir -o out",
}
TEXT_MAKERS = {"as": "dis", "parse": "print"}

# Shapes that are invalid beyond a size, or that are several times as large as their N.
LARGEST = {
    "switch": 16000,
    "switch_fallthrough": 16000,
    "switch_one_target": 16000,
    "wide_block": 16000,
    "wide_struct_uses": 16000,
    "shared_block": 16000,
    "linked_structs": 16000,
    "nested_selections": 1000,
    "nested_loops": 1000,
    "escaping_values": 1000,
    "deep_breaks": 1000,
    "doubling_structs": 250,
    "doubling_constants": 250,
    "lookup_table": 65000,
    "calls_in_cases": 16000,
    "entries_times_members": 16000,
    "entries_times_shared_struct": 16000,
    "captured_outputs": 16000,
    "nested_block_arrays": 16000,
    "blocks_of_one_struct": 16000,
    "last_member_uses": 16000,
    "doubling_varying": 250,
    "doubling_block": 20,
    "library_part": 2000,
    "sparse_part": 2000,
}
# These give the Nth of N modules, and are for `link` alone.
PARTS = {"library_part", "sparse_part"}


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_BYTES, ADDRESS_BYTES))


def run(binary, line, folder):
    """The exit status, the CPU seconds and the peak megabytes."""
    quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # A child of this process would start with Python's peak memory as its own.
    with tempfile.NamedTemporaryFile("r") as report:
        inputs = " ".join(sorted(path.name for path in Path(folder).glob("*.spv")))
        words = line.replace("*.spv", inputs).split()
        command = ["time", "--quiet", "--format=%M", "-o", report.name, binary, *words]
        process = subprocess.Popen(command, cwd=folder, preexec_fn=confine, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        kilobytes = int(report.read())
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, usage.ru_utime + usage.ru_stime, kilobytes / 1024


def measure(binary, line, folders, idle):
    """The status, time and memory at the larger size, their growth, and whether that is too much.
    A miss is measured again, since a busy machine slows single runs."""
    runs = [[], []]
    for _ in range(3):
        for own, folder in zip(runs, folders):
            own.append(run(binary, line, folder))
        (_, small_time, small_memory), (status, time, memory) = map(min, runs)
        time_growth = (time - idle[1]) / max(small_time - idle[1], LEAST_SECONDS)
        memory_growth = (memory - idle[2]) / max(small_memory - idle[2], LEAST_MEGABYTES)
        is_over = time_growth > TIME_LIMIT or memory_growth > MEMORY_LIMIT
        if not is_over or time > 2:
            break
    return status, time, time_growth, memory, memory_growth, is_over


def write(shape, make, n, folder):
    if shape in PARTS:
        for part in range(n):
            Path(folder, f"{part:05}.spv").write_bytes(make(part))
    else:
        Path(folder, "in.spv").write_bytes(make(n))


def main():
    shared = Path(__file__).resolve().parents[2] / "shared"
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--size", type=int, default=30000, help="the larger N")
    parser.add_argument("--shapes", action="append", help="a program that writes shapes")
    arguments = parser.parse_intermixed_args()
    programs = arguments.shapes or [shared / "shapes", shared / "more-shapes"]
    makers = {}
    for program in programs:
        makers |= runpy.run_path(str(program))["SHAPES"]
    shapes = list(makers)
    unknown = set(arguments.names) - set(shapes) - set(COMMANDS)
    if unknown:
        parser.error(f"no such shape or command: {', '.join(unknown)}")
    shapes = [name for name in shapes if name in arguments.names] or shapes
    wanted = {*arguments.names, *map(TEXT_MAKERS.get, arguments.names)}
    commands = [name for name in COMMANDS if name in wanted] or list(COMMANDS)
    idle = min(run(arguments.binary, "--version", ".") for _ in range(5))

    misses = total = 0
    for shape in shapes:
        size = min(arguments.size, LARGEST.get(shape, arguments.size))
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            for folder, n in (small, size // 10), (large, size):
                write(shape, makers[shape], n, folder)
            for name in commands:
                if shape in PARTS and name != "link":
                    continue
                total += 1
                figures = measure(arguments.binary, COMMANDS[name], (small, large), idle)
                status, time, time_growth, memory, memory_growth, is_over = figures
                verdict = {0: "", 1: " refused"}.get(status, " CRASHED") + " OVER" * is_over
                misses += is_over or status not in (0, 1)
                print(
                    f"{shape:30}{name:14}{time:7.3f} s {time_growth:5.1f}×"
                    f"{memory:6.0f} MB {memory_growth:5.1f}×{verdict}",
                    flush=True,
                )
    print(f"{misses} of {total} miss")
    return misses > 0


if __name__ == "__main__":
    sys.exit(main())
