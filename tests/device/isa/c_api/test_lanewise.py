"""The C API's lane-wise functions against NumPy, in each of their forms."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.c_api import PRELUDE, numbers
from tests.support.kernels import inout

N = 512
TYPES = {
    "half": np.float16, "float": np.float32, "bfloat16_t": ml_dtypes.bfloat16, "int8_t": np.int8, "uint8_t": np.uint8,
    "int16_t": np.int16, "uint16_t": np.uint16, "int32_t": np.int32, "uint32_t": np.uint32, "int64_t": np.int64,
}  # fmt: skip


def relu(x):
    return np.maximum(x, 0)


# Name, types of dst and of the sources, operands, and the result from x, y and what dst held.
LANEWISE = [
    ("add", "float", "float", "x, y", lambda x, y, z: x + y),
    ("sub", "int16_t", "int16_t", "x, y", lambda x, y, z: x - y),
    ("mul", "int32_t", "int32_t", "x, y", lambda x, y, z: x * y),
    ("div", "half", "half", "x, y", lambda x, y, z: x / y),
    ("max", "half", "half", "x, y", lambda x, y, z: np.maximum(x, y)),
    ("min", "float", "float", "x, y", lambda x, y, z: np.minimum(x, y)),
    ("and", "int16_t", "int16_t", "x, y", lambda x, y, z: x & y),
    ("or", "uint16_t", "uint16_t", "x, y", lambda x, y, z: x | y),
    ("add_relu", "float", "float", "x, y", lambda x, y, z: relu(x + y)),
    ("sub_relu", "half", "half", "x, y", lambda x, y, z: relu(x - y)),
    ("add_relu", "half", "float", "x, y", lambda x, y, z: relu(x + y)),
    ("sub_relu", "int8_t", "int16_t", "x, y", lambda x, y, z: relu(x - y)),
    ("mul_add", "float", "float", "x, y", lambda x, y, z: x * z + y),
    ("mul_add_relu", "float", "float", "x, y", lambda x, y, z: relu(x * z + y)),
    ("fma", "float", "half", "x, y", lambda x, y, z: x * y + z),
    ("mul_cast_half2int8", "int8_t", "half", "x, y", lambda x, y, z: np.rint(x * y)),
    ("mul_cast_half2uint8", "uint8_t", "half", "x, y", lambda x, y, z: relu(np.rint(x * y))),
    ("abs", "half", "half", "x", lambda x, y, z: abs(x)),
    ("exp", "float", "float", "x", lambda x, y, z: np.exp(x.astype(float))),
    ("log", "float", "float", "x", lambda x, y, z: np.log(x.astype(float))),
    ("sqrt", "float", "float", "x", lambda x, y, z: np.sqrt(x)),
    ("rsqrt", "float", "float", "x", lambda x, y, z: x.astype(float) ** -0.5),
    ("rcp", "float", "float", "x", lambda x, y, z: 1 / x),
    ("relu", "int32_t", "int32_t", "x", lambda x, y, z: relu(x)),
    ("not", "int16_t", "int16_t", "x", lambda x, y, z: ~x),
    ("copy", "int32_t", "int32_t", "x", lambda x, y, z: x),
    ("add_scalar", "half", "half", "x, 3", lambda x, y, z: x + 3),
    ("sub_scalar", "float", "float", "x, 3", lambda x, y, z: x - 3),
    ("sub_scalar", "int32_t", "int32_t", "x, (1 << 24) + 1", lambda x, y, z: x - 2**24),
    ("mul_scalar", "int16_t", "int16_t", "x, 3", lambda x, y, z: x * 3),
    ("max_scalar", "float", "float", "x, 3", lambda x, y, z: np.maximum(x, 3)),
    ("min_scalar", "int32_t", "int32_t", "x, 3", lambda x, y, z: np.minimum(x, 3)),
    ("leakyrelu", "float", "float", "x, 0.5f", lambda x, y, z: np.where(x < 0, x / 2, x)),
    ("axpy", "float", "half", "x, 3", lambda x, y, z: 3 * x + z),
    ("shiftleft", "uint32_t", "uint32_t", "x, 2", lambda x, y, z: x << 2),
    ("shiftright", "int16_t", "int16_t", "x, 2", lambda x, y, z: x >> 2),
    ("shiftright_round", "int32_t", "int32_t", "x, 2", lambda x, y, z: (x + 2) >> 2),
    ("float2int32_rn", "int32_t", "float", "x", lambda x, y, z: np.rint(x)),
    ("float2int16_rd", "int16_t", "float", "x", lambda x, y, z: np.floor(x)),
    ("float2int64_ru", "int64_t", "float", "x", lambda x, y, z: np.ceil(x)),
    ("float2float_rz", "float", "float", "x", lambda x, y, z: np.trunc(x)),
    ("half2int8_rna", "int8_t", "half", "x", lambda x, y, z: np.trunc(x + np.copysign(0.5, x))),
    ("float2half", "half", "float", "x", lambda x, y, z: x),
    ("bfloat162float", "float", "bfloat16_t", "x", lambda x, y, z: x),
    ("uint82half", "half", "uint8_t", "x", lambda x, y, z: x),
    ("int642int32", "int32_t", "int64_t", "x", lambda x, y, z: x),
]


def lanewise_kernel(number, name, target, source, operands, _):
    """d holds the form, and then the count or the mask."""
    sizes = [np.dtype(TYPES[each]).itemsize for each in (target, *[source] * (1 + ("y" in operands)))]
    strides = ", ".join(map(str, [1] * len(sizes) + [8 * size // max(sizes) for size in sizes]))
    return f"""KERNEL(lanewise{number}) {{
    IN({source}, x, a, {N}); IN({source}, y, b, {N}); IN({target}, z, c, {N});
    if (Int(d) == 0) asc_{name}(z, {operands}, Int(d, 1));
    if (Int(d) == 1) asc_{name}_sync(z, {operands}, Int(d, 1));
    if (Int(d) == 2) asc_set_vector_mask(0, Int(d, 1)), asc_{name}(z, {operands}, 3, {strides});
    OUT(c, z);
}}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + "".join(lanewise_kernel(number, *case) for number, case in enumerate(LANEWISE)))


@pytest.mark.parametrize("number", range(len(LANEWISE)), ids=[f"{case[0]}-{case[1]}" for case in LANEWISE])
def test_each_form_computes_its_lanes_and_leaves_the_rest(kernels, number):
    name, target, source, _, formula = LANEWISE[number]
    random = np.random.default_rng(number)
    x, y, before = (numbers([number, n], N, TYPES[each]) for n, each in enumerate((source, source, target)))
    x = abs(x) if name in ("log", "sqrt", "rsqrt") else x
    place, per_repeat = np.arange(N), 256 // max(x.itemsize, before.itemsize)
    count, mask = int(random.integers(1, N)), int(random.integers(1, 2**32))
    masked = (place < 3 * per_repeat) & np.isin(place % per_repeat, [bit for bit in range(32) if mask >> bit & 1])
    for form, amount, active in ((0, count, place < count), (1, count, place < count), (2, mask, masked)):
        z = inout(before)
        kernels.run(f"lanewise{number}", x, y, z, [form, amount])
        np.testing.assert_array_equal(z, np.where(active, formula(x, y, before).astype(before.dtype), before))
