"""The C++ sources of the host tests, and the lines that they mark."""

import re
from pathlib import Path

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.tensor import TensorSpec

SOURCES = Path(__file__).parent.parent / "runtime" / "host" / "sources"


def marked_lines(name):
    lines = enumerate((SOURCES / name).read_text(encoding="utf-8").splitlines(), 1)
    return {mark[1]: number for number, line in lines if (mark := re.search(r"// at: (\w+)$", line))}


def operator(op_type, inputs="", outputs="", attributes=()):
    """A definition with a parameter for each letter, and an attribute a0, a1... of each type."""
    return OperatorDefinition(
        op_type,
        tuple(Parameter(name, "required", (), ()) for name in inputs),
        tuple(Parameter(name, "required", (), ()) for name in outputs),
        tuple(Attribute(f"a{index}", kind, True) for index, kind in enumerate(attributes)),
    )


def tensor(dtype, *shape, **fields):
    return TensorSpec(dtype_named(dtype), shape, **fields)


def reported(tiling):
    """The numbers that a function of tilings.cpp passed to Report."""
    return list(memoryview(tiling.data).cast("q"))
