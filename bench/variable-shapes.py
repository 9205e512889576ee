#!/usr/bin/env python3
"""Writes modules with many variables and many blocks, on which an optimizer is easily quadratic.

    bench/variable-shapes.py NAME N > module.spv
    bench/variable-shapes.py --list
    bench/shapes.py BINARY --shapes bench/variable-shapes.py optimize

Needs spirv-as.
"""

import functools
import subprocess
import sys

SHAPES = {}
HEAD = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %in Flat
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%pair = OpTypeArray %uint %two
%local = OpTypePointer Function %uint
%local_pair = OpTypePointer Function %pair
%input = OpTypePointer Input %uint
%output = OpTypePointer Output %uint
%in = OpVariable %input Input
%out = OpVariable %output Output
%main = OpFunction %void None %fn
%entry = OpLabel"""


def shape(function):
    @functools.wraps(function)
    def assemble(n):
        text = "\n".join([HEAD, *function(n), "OpReturn", "OpFunctionEnd"])
        command = ["spirv-as", "--target-env", "spv1.3", "-", "-o", "-"]
        return subprocess.check_output(command, input=text.encode())

    SHAPES[function.__name__] = assemble


def variables(n, pointer="%local"):
    yield from (f"%v{i} = OpVariable {pointer} Function" for i in range(n))
    yield "%x = OpLoad %uint %in\n%c = OpIEqual %bool %x %one"


def store_all(n):
    yield from (f"OpStore %v{i} %zero" for i in range(n))


def show(i):
    return f"%shown{i} = OpLoad %uint %v{i}\nOpStore %out %shown{i}"


def open_if(i, condition="%c"):
    return f"OpSelectionMerge %end{i} None\nOpBranchConditional {condition} %then{i} %end{i}\n%then{i} = OpLabel"


def close_if(i):
    return f"OpBranch %end{i}\n%end{i} = OpLabel"


def open_loop(i):
    yield f"OpBranch %head{i}\n%head{i} = OpLabel\nOpLoopMerge %exit{i} %next{i} None"
    yield f"OpBranch %body{i}\n%body{i} = OpLabel"


def close_loop(i):
    yield f"OpBranch %next{i}\n%next{i} = OpLabel"
    yield f"OpBranchConditional %c %head{i} %exit{i}\n%exit{i} = OpLabel"


@shape
def live_across_selections(n):
    """N variables that are all live across N selections, each of which sets one."""
    yield from variables(n)
    yield from store_all(n)
    for i in range(n):
        yield from (open_if(i), f"OpStore %v{i} %x\nOpStore %out %x", close_if(i))
    yield from map(show, range(n))


@shape
def live_across_loops(n):
    """The same with N loops."""
    yield from variables(n)
    yield from store_all(n)
    for i in range(n):
        yield from open_loop(i)
        yield from (show(i), f"OpStore %v{i} %x")
        yield from close_loop(i)


@shape
def set_between_breaks(n):
    """A loop that sets N variables, with a break after each, and all are read after it."""
    yield from variables(n)
    yield from store_all(n)
    yield from open_loop(0)
    for i in range(n):
        yield f"OpStore %v{i} %x\nOpBranchConditional %c %exit0 %on{i}\n%on{i} = OpLabel"
    yield from close_loop(0)
    yield from map(show, range(n))


@shape
def set_deep_inside(n):
    """N variables that are set within N / 30 nested selections, and read after them."""
    yield from variables(n)
    yield from map(open_if, range(n // 30))
    yield from store_all(n)
    yield from map(close_if, reversed(range(n // 30)))
    yield from map(show, range(n))


@shape
def copied_backwards(n):
    """N variables, each copied to the one that is declared before it, in a block of its own."""
    yield from variables(n)
    yield f"OpStore %v{n - 1} %x"
    for i in reversed(range(1, n)):
        yield f"{show(i)}\nOpStore %v{i - 1} %shown{i}\nOpBranch %on{i}\n%on{i} = OpLabel"


@shape
def decided_in_turn(n):
    """N selections, each on the variable that the one before it sets."""
    yield from variables(n + 1)
    yield "OpStore %v0 %one"
    for i in range(n):
        yield f"{show(i)}\nOpStore %v{i + 1} %x\n%is{i} = OpIEqual %bool %shown{i} %one"
        yield from (open_if(i, f"%is{i}"), f"OpStore %v{i + 1} %one", close_if(i))


@shape
def indexed_in_turn(n):
    """N arrays, each indexed by an element of the one before, so that each takes a round."""
    yield from variables(n, "%local_pair")
    yield "%index0 = OpCopyObject %uint %one"
    for i in range(n):
        yield f"%at{i} = OpAccessChain %local %v{i} %index{i}\nOpStore %at{i} %one"
        yield f"%index{i + 1} = OpLoad %uint %at{i}"
    yield f"OpStore %out %index{n}"


def main():
    if sys.argv[1:] == ["--list"]:
        for name, function in SHAPES.items():
            print(f"{name:24}{function.__doc__}")
    elif len(sys.argv) == 3 and sys.argv[1] in SHAPES:
        sys.stdout.buffer.write(SHAPES[sys.argv[1]](int(sys.argv[2])))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
