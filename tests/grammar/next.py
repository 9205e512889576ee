"""Copies a grammar with the changes that a next release might have: next.py FROM TO."""

import json
import pathlib
import shutil
import sys

folder = shutil.copytree(sys.argv[1], sys.argv[2], ignore=shutil.ignore_patterns("VERSION"))
path = pathlib.Path(folder, "spirv.core.grammar.json")
core = json.loads(path.read_text())
core["revision"] += 1

# Ops whose names fit patterns of the definitions.
result = [{"kind": "IdResultType"}, {"kind": "IdResult"}]
pointer = {"kind": "IdRef", "name": "Counter"}
core["instructions"] += [
    {"opname": "OpRayQueryGetNextTEST", "opcode": 50000, "operands": [*result, pointer], "version": "1.0"},
    {"opname": "OpConstantNextTEST", "opcode": 50001, "operands": result, "version": "1.0"},
]

# A vendor's op is promoted.
promoted = next(op for op in core["instructions"] if op["opname"] == "OpRoundFToTF32INTEL")
promoted["aliases"] = [promoted["opname"]]
promoted["opname"] = "OpRoundFToTF32TEST"

kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
for kind, name in [("FPEncoding", "Float5TEST"), ("StorageClass", "NextTEST"), ("Capability", "NextTEST")]:
    kinds[kind]["enumerants"].append({"enumerant": name, "value": 50000, "version": "1.0"})

path.write_text(json.dumps(core, indent=2))
