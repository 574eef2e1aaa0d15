"""What one known call suggests about the shapes of all others."""

from pathlib import Path

import pytest

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.shapes.writing import option_words
from opsrepo.verify.search.learning.from_calls import CallReader
from opsrepo.verify.search.learning.guesses import guesses
from opsrepo.verify.search.learning.known_calls import KnownCall


def parameter(name):
    dtype = "int32" if name in ("index", "begin", "size", "perm") else "float32"
    return Parameter(name, "required", (dtype_named(dtype),), ("ND",))


def readings(inputs, outputs=None, attributes=None, values=None):
    """As text, the widest first. `values` holds the elements of some inputs."""
    outputs, attributes, values = outputs or {}, attributes or {}, values or {}
    declared = tuple(
        Attribute(name, "list_int" if isinstance(v, list) else "int", True) for name, v in attributes.items()
    )
    definition = OperatorDefinition("Op", (*map(parameter, inputs),), (*map(parameter, outputs),), declared)
    specs = [
        [[TensorSpec(parameter(name).dtypes[0], shape)] for name, shape in side.items()] for side in (inputs, outputs)
    ]
    elements = [values.get(name) for name in inputs]
    ranges = [each and (min(each), max(each)) for each in elements]
    known = KnownCall(Path("example.cpp"), OperatorCall(0, *specs, [*attributes.values()]), True, ranges, elements)
    found = CallReader(definition, known, (), bool(outputs)).readings()
    return [" ".join(option_words(each.named)[1::2]) + " (safe)" * each.is_safe for each in found]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"a": (4, 2), "b": (4, 2), "alpha": (1,)}, ["a=... b=... alpha=1", "a=M,N b=M,N alpha=1 (safe)"]),
        ({"x": (2, 3, 8), "gamma": (8,)}, ["x=...,N gamma=N", "x=B,M,N gamma=N (safe)"]),
        ({"a": (16, 8), "b": (8, 4)}, ["a=...,N b=N,K", "a=M,N b=N,K (safe)"]),
        ({"x": (2, 5, 3, 7), "scale": (5,)}, ["x=...,B,C,D scale=B", "x=A,B,C,D scale=B (safe)"]),
        # Equal extents may be one dimension, or two by chance.
        ({"x": (8, 8), "bias": (8,)}, ["x=...,N bias=N", "x=M,N bias=N", "x=M,M bias=M (safe)"]),
        ({"x": (1, 6), "mask": (1, 6)}, ["x=... mask=...", "x=M,N mask=M,N", "x=1,N mask=1,N (safe)"]),
    ],
)
def test_equal_extents_share_a_name(inputs, expected):
    assert readings(inputs) == expected


def test_indices_stay_inside_the_axis_that_they_fit():
    found = readings({"table": (50, 4), "index": (6,)}, values={"index": [0, 7, 49, 3, 3, 9]})
    assert found == ["table=M,N index=K index=0,M-1 (safe)"]


def test_one_row_may_stand_for_many():
    found = readings({"x": (6,), "index": (6,)}, values={"index": [0, 1, 2, 3, 4, 5]})
    assert found == ["x=...,N index=...,N index=0,N-1", "x=N index=N index=0,N-1 (safe)"]


def test_a_permutation_is_kept_and_so_is_the_rank():
    found = readings({"x": (3, 4, 5), "perm": (3,)}, {"y": (5, 3, 4)}, values={"perm": [2, 0, 1]})
    assert found == ["x=B,M,N perm=3 y=N,B,M perm=2,0,1 (safe)"]


def test_numbers_that_depend_on_the_extents_grow_with_them_or_bound_them():
    found = readings({"x": (4, 6), "begin": (2,), "size": (2,)}, values={"begin": [1, 0], "size": [2, 3]})
    assert found == [
        "x=4*M,6*N begin=2 size=2 M=1.. N=1.. begin=1*M,0 size=2*M,3*N",
        "x=M,N begin=2 size=2 M=4.. N=6.. begin=1,0 size=2,3",
    ]


def test_attributes_and_outputs_follow_the_names():
    assert readings({"x": (6, 10)}, attributes={"shape": [6, 10]}) == ["x=M,N shape=[M,N] (safe)"]
    assert readings({"a": (3, 5), "b": (4, 5)}, {"y": (7, 5)}) == ["a=K,N b=M,N y=M+K,N (safe)"]


def test_guesses_hold_each_plausible_relation():
    definition = OperatorDefinition("Op", (parameter("x"), parameter("w")), (parameter("y"),))
    found = [" ".join(option_words(each)[1::2]) for each in guesses(definition, definition.inputs, None)]
    same, trailing, scalar, leading = (f"x=...,N w={shape}" for shape in ("...,N", "N", "1", "..."))
    assert found[:4] == [same, trailing, scalar, leading]
    assert {"x=B,C,H,W w=C", "x=M,N w=N,K", "x=M,N w=K,N"} <= {*found}
