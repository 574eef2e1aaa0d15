"""The built-in layer and the type rules, with no C++."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opsrepo.runtime.opdev.built_in  # noqa: F401
from opsrepo.model.dtype import DTYPE_BY_NAME as TYPES
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.ascendcl.stream_order import StreamOrder
from opsrepo.runtime.ascendcl.streams import Stream
from opsrepo.runtime.opdev.built_in.arguments import host_integers
from opsrepo.runtime.opdev.program import Program
from opsrepo.runtime.opdev.recorder import DSA, Launch, Recorder
from opsrepo.runtime.opdev.table import LEVEL0
from opsrepo.runtime.opdev.tensors import Storage, Tensor
from opsrepo.runtime.opdev.type_rules import can_cast, promote
from opsrepo.runtime.opdev.values import convert_bytes, overflows, stored_as
from opsrepo.runtime.operand import row_major_strides
from opsrepo.runtime.registry import OperatorRegistry
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError
from tests.support.cli import ROOT

M = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
NUMERIC = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]
NUMERIC += ["complex32", "complex64", "complex128"]


class Bench:
    session = Session(DEFAULT_SOC, OperatorRegistry(DEFAULT_SOC, []))

    def __init__(self):
        self.program = Program(self.session)
        self.recorder = Recorder(self.program)
        self.memory = self.session.memory

    def upload(self, array, shape=None, strides=None, offset=0):
        address = self.memory.allocate(array.nbytes)
        self.memory.view(address, array.nbytes)[:] = np.frombuffer(array.tobytes(), np.uint8)
        shape = array.shape if shape is None else shape
        strides = row_major_strides(shape) if strides is None else strides
        return Tensor(Storage(address, address), TYPES[array.dtype.name], shape, strides, offset, "ND", array.shape)

    def call(self, name, *arguments):
        def passed(value):
            if isinstance(value, tuple):
                return [self.upload(each) for each in value]
            return self.upload(value) if isinstance(value, np.ndarray) else value

        return LEVEL0[name](self.recorder, *map(passed, arguments))

    def storage(self, tensor):
        self.program.run(None, Stream(StreamOrder(self.program.session)))
        count = int(np.prod(tensor.storage_shape))
        data = self.memory.view(tensor.storage.address, tensor.dtype.bytes_for(count))
        return data.view(stored_as(tensor.dtype)).reshape(tensor.storage_shape)

    def values(self, tensor):
        return self.storage(self.call("ViewCopy", tensor, np.zeros(tensor.shape, stored_as(tensor.dtype))))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Add", (M, M[0]), [[2, 4, 6], [5, 7, 9]]),
        ("Sub", (M.astype(np.float16), M[:, :1].copy()), [[0, 1, 2], [0, 1, 2]]),
        ("Mod", (np.int32([-7, 7]), np.int32([3, -3])), [-1, 1]),
        ("FloorMod", (np.int32([-7, 7]), np.int32([3, -3])), [2, -2]),
        ("Less", (M, np.float32([3])), [[True, True, False], [False] * 3]),
        ("LogicalOr", (np.array([True, False, False]), np.array([False, False, True])), [True, False, True]),
        ("Mul", (np.array([1.5], ml_dtypes.bfloat16), np.array([-3], ml_dtypes.bfloat16)), [-4.5]),
        ("Rsqrt", (np.float32([4, 0]),), [0.5, np.inf]),
        ("Log", (np.float32([1, 5]), 2.0, 3.0, 1.0), [2, 4]),
        ("Axpy", (M[0], M[1], 2.0), [9, 12, 15]),
        ("SelectV2", (np.array([[True], [False]]), M, np.float32([0])), [[1, 2, 3], [0, 0, 0]]),
        ("Cast", (np.float32([-2.7, 3e9, np.nan]), TYPES["int32"]), [-2, 2**31 - 1, 0]),
        ("Cast", (np.int32([0, 256]), TYPES["bool"]), [False, True]),
        ("Fill", (np.int64([2]), np.int8([7]), [2]), [7, 7]),
        ("ZerosLike", (M[0],), [0, 0, 0]),
        ("BroadcastTo", (M[0], [2, 3]), [[1, 2, 3]] * 2),
        ("Expand", (M[:, :1].copy(), [-1, 2]), [[1, 1], [4, 4]]),
        ("Tile", (np.int16([1, 2]), [2, 2]), [[1, 2, 1, 2]] * 2),
        ("Transpose", (M, [-1, 0]), [[1, 4], [2, 5], [3, 6]]),
        ("Slice", (M, [1, 1], [1, -1]), [[5, 6]]),
        ("ConcatD", ((M, M[:, :1].copy()), -1), [[1, 2, 3, 1], [4, 5, 6, 4]]),
        ("Reshape", (M, [-1, 2]), [[1, 2], [3, 4], [5, 6]]),
        ("UnsqueezeNd", (M[0], [-1, 0]), [[[1], [2], [3]]]),
        ("SqueezeNd", (M.reshape(1, 6, 1), [0, 1]), [[1], [2], [3], [4], [5], [6]]),
        ("ReduceSumOp", (M, [0], False), [5, 7, 9]),
        ("ReduceMean", (M, [], True), [[3.5]]),
        ("ReduceAny", (M > 5, [-1], False), [False, True]),
        ("Div", (M[1], np.float32([2])), [2, 2.5, 3]),
        ("RightShift", (np.int32([-8, 8]), np.int32([2])), [-2, 2]),
        ("MaskedFill", (M, M > 4, np.float32([0])), [[1, 2, 3], [4, 0, 0]]),
        ("Cumsum", (M, np.int64([1])), [[1, 3, 6], [4, 9, 15]]),
        ("Cumsum", (M, np.int64([-1]), True, True), [[5, 3, 0], [11, 6, 0]]),
        ("Dot", (M[0], M[1]), 32),
        ("GatherV2", (M, 1, np.int32([2, 0]), 0, False), [[3, 1], [6, 4]]),
        ("GatherV2", (M, 1, np.int32([[2], [0]]), 1, False), [[3], [4]]),
        ("GatherV2", (M, 1, np.int32([-1]), 0, True), [[3], [6]]),
        ("Div", (np.int64([2**53 + 1, -7]), np.int64([1, 2])), [2**53 + 1, -3]),
        ("GatherElements", (M, 0, np.int64([[1, 0]])), [[4, 2]]),
        ("ScatterUpdate", (M, np.int32([1]), M[:1], False), [[1, 2, 3]] * 2),
        ("ScatterNdAdd", (M, np.int32([[0, 1], [0, 1]]), np.float32([10, 20]), False), [[1, 32, 3], [4, 5, 6]]),
    ],
)
def test_known_answers(name, arguments, expected):
    bench = Bench()
    assert bench.values(bench.call(name, *arguments)).tolist() == expected


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Add", (M, M[0, :2]), "cannot broadcast"),
        ("Add", (M, M.astype(np.int32)), "Cast them to one type"),
        ("BroadcastTo", (M, [3, 3]), "cannot broadcast"),
        ("Dot", (M[0], np.int8([1, 2, 3])), "Cast them to one type"),
        ("Reshape", (M, [4, -1]), "cannot turn"),
        ("ScatterUpdate", (M, np.int32([0, 1]), M[:1], False), "needs updates of"),
        ("ScatterUpdate", (M, np.bool_([True, False]), M, False), "needs int32 or int64 indices"),
        ("ScatterNdAdd", (M, np.int32([[0, 1]]), np.float16([1]), False), "needs updates of"),
        ("Slice", (M, [1, 0], [2, 1]), "cannot take"),
        ("Transpose", (M, [0, 0]), "an axis twice"),
        ("ViewCopy", (M, M.astype(np.float16)), "Call l0op::Cast first"),
        ("ViewCopy", (M, M.T.copy()), "cannot put"),
    ],
)
def test_bad_arguments_are_refused_in_the_first_phase(name, arguments, words):
    with pytest.raises(CallError, match=words):
        Bench().call(name, *arguments)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("GatherV2", (M, 1, np.int32([-1]), 0, False)), ("ScatterUpdate", (M, np.int32([-1]), M[:1], False))],
)
def test_a_negative_index_fails_unless_it_was_allowed(name, arguments):
    bench = Bench()
    with pytest.raises(CallError, match="index -1 is negative"):
        bench.values(bench.call(name, *arguments))


@pytest.mark.parametrize(("name", "width"), [("TransData", 8), ("TransDataSpecial", 16)])
def test_a_matrix_goes_into_fractals_and_back(name, width):
    bench, matrix = Bench(), np.arange(1, 61, dtype=np.float32).reshape(3, 20)
    nz = bench.call(name, matrix, 29, 0)
    assert (nz.shape, nz.format, nz.storage_shape) == ((3, 20), "FRACTAL_NZ", (-(-20 // width), 1, 16, width))
    assert bench.call(name, nz, 29, 0) is nz
    stored = bench.call(
        "CopyNpuToNpu", replace(nz.reshaped(nz.storage_shape), format="ND"), np.ones(nz.storage_shape, "f")
    )
    assert np.array_equal(bench.values(bench.call(name, nz, 2, 0)), matrix)
    assert bench.storage(stored)[16 // width, 0, 2, :5].tolist() == [57, 58, 59, 60, 0]
    with pytest.raises(CallError, match="not ND to NC1HWC0"):
        bench.call(name, matrix, 3, 0)


def test_a_uniform_float16_stays_below_one():
    bench = Bench()
    drawn = bench.values(bench.call("StatelessRandomUniformV2", np.zeros(100_000, np.float16), 1, 0, 1))
    assert drawn.max() < 1 and abs(drawn.mean(dtype=np.float64) - 0.5) < 0.01


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 5)), max_size=3), st.integers(0, 4))
def test_contiguous_follows_any_view(axes, offset):
    shape, strides = tuple(extent for extent, _ in axes), tuple(stride for _, stride in axes)
    bench = Bench()
    copy = bench.call("Contiguous", bench.upload(np.arange(40, dtype=np.int16), shape, strides, offset))
    assert copy.is_contiguous
    expected = [offset + sum(i * stride for i, stride in zip(at, strides, strict=True)) for at in np.ndindex(shape)]
    assert bench.values(copy).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("op_type", "numbers", "attributes", "expected"),
    [("BroadcastTo", [4, -1, 3], [], (4, 2, 3)), ("ReduceAny", [-1], [True], (2, 1)), ("ReduceSum", [], [False], ())],
)
def test_a_dependency_without_a_kernel_can_infer_a_built_in_shape(op_type, numbers, attributes, expected):
    bench = Bench()
    on_host = bench.program.allocate(TYPES["int64"], [len(numbers)], data=np.int64(numbers).tobytes())
    launch = Launch(op_type, [bench.upload(M), on_host], [bench.program.allocate(TYPES["float32"], [])], attributes)
    assert bench.recorder.infer_shapes(launch) == [expected]


def test_a_view_that_leaves_its_storage_is_refused():
    bench = Bench()
    with pytest.raises(CallError, match="outside its storage"):
        bench.call("Contiguous", bench.upload(np.zeros(8, np.float32), (2, 3), (10, 30)))


def test_a_strided_copy_writes_and_marks_only_its_elements():
    bench = Bench()
    out = bench.call("ViewCopy", np.int8([1, 2]), bench.upload(np.int8([9] * 5), (2,), (3,), 1))
    assert bench.storage(out).tolist() == [9, 1, 9, 9, 2]
    address = out.storage.address
    assert bench.memory.written.read(address, address + 5).tolist() == [False, True, False, False, True]


def test_a_result_goes_straight_to_a_contiguous_output_and_needs_no_workspace():
    bench = Bench()
    result = bench.call("Neg", M)
    assert bench.program.workspace_size == 512
    first, second = (bench.call("ViewCopy", result, np.zeros_like(M)) for _ in range(2))
    assert (bench.program.workspace_size, len(bench.program.steps)) == (0, 2)
    assert bench.storage(first).tolist() == bench.storage(second).tolist() == (-M).tolist()


def test_a_random_mask_keeps_its_share_and_repeats():
    def mask(seed):
        bench = Bench()
        inputs = [bench.upload(np.array([value])) for value in (80000, seed, 4, 0.25)]
        out = bench.upload(np.zeros(10000, np.uint8))
        bench.recorder.built_in(Launch("DSAGenBitMask", inputs, [out], [0]), DSA)
        return np.unpackbits(bench.storage(out))

    assert abs(mask(1).mean() - 0.75) < 0.01
    assert (mask(1) == mask(1)).all() and (mask(1) != mask(2)).any()


@pytest.mark.parametrize(
    "triple",
    [
        "int8 uint8 int16",
        "uint8 int16 int16",
        "bool uint8 uint8",
        "int64 float16 float16",
        "float16 bfloat16 float32",
        "bfloat16 complex32 complex32",
        "float32 complex32 complex64",
        "float64 complex64 complex128",
        "int64 complex32 complex32",
        "uint32 uint32 uint32",
        "uint32 int64 undefined",
        "bool uint16 undefined",
    ],
)
def test_documented_promotions(triple):
    first, second, result = (TYPES[name] for name in triple.split())
    assert promote(first, second) == promote(second, first) == result


def test_both_operands_can_be_cast_to_their_promotion_and_no_result_loses_its_category():
    for first in map(TYPES.get, NUMERIC):
        assert all(can_cast(first, promote(first, TYPES[name])) for name in NUMERIC)
    for source, target in (["float16", "int64"], ["complex64", "float64"], ["int8", "bool"]):
        assert not can_cast(TYPES[source], TYPES[target])
    assert can_cast(TYPES["float64"], TYPES["float16"])


def test_scalar_conversions():
    def converted(value, source, target):
        data = convert_bytes(np.array([value], source).tobytes(), TYPES[source], TYPES[target])
        return np.frombuffer(data, stored_as(TYPES[target])).item()

    assert converted(2**62 + 1, "int64", "uint64") == 2**62 + 1
    assert converted(1e30, "float64", "int64") == 2**63 - 1
    assert converted(1.5 - 2j, "complex64", "complex32") == (1.5, -2)
    assert [overflows(value, TYPES["int8"]) for value in (-128, 128, float("nan"), 1j)] == [False, True, True, True]
    assert [overflows(value, TYPES["float16"]) for value in (65504, 65505, float("inf"))] == [False, True, False]


def test_the_manual_lists_every_built_in_function():
    manual = (ROOT / "docs/reference/hand-written-aclnn.md").read_text()
    assert [name for name in LEVEL0 if f"`{name}`" not in manual and f"`op::{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Sort", (np.float32([2, 1, 2]), 0, True, True, TYPES["int32"]), [[2, 2, 1], [0, 2, 1]]),
        ("Topk", (M, 1, -1, True, True, TYPES["int32"]), [[[3], [6]], [[2], [2]]]),
        ("KthValue", (np.int32([9, 4, 7]), 2, 0), [[7], [2]]),
        ("ReduceVar", (M, [1], 1, False, True), [[1, 1], [2, 5]]),
        ("SplitV", (M, [2, 1], -1), [[[1, 2], [4, 5]], [[3], [6]]]),
    ],
)
def test_several_results(name, arguments, expected):
    bench = Bench()
    assert [bench.values(each).tolist() for each in bench.call(name, *arguments)] == expected


@pytest.mark.parametrize(
    ("mode", "widths", "expected"),
    [
        ("constant", [2, -1], [0, 0, 1, 2]),
        ("reflect", [2, 1], [3, 2, 1, 2, 3, 2]),
        ("edge", [1, 1], [1, 1, 2, 3, 3]),
        ("circular", [1, 2], [3, 1, 2, 3, 1, 2]),
    ],
)
def test_padding_and_its_gradient(mode, widths, expected):
    bench = Bench()
    paddings = host_integers(bench.recorder, widths)
    padded = bench.call("PadV3", M[0], paddings, None, mode, True)
    assert bench.values(padded).tolist() == expected
    launch = Launch("PadV3Grad", [padded, paddings], [padded], [mode, True])
    (shape,) = bench.recorder.infer_shapes(launch)
    summed = bench.recorder.apply("PadV3Grad", launch.inputs, padded.dtype, shape, mode, True)
    assert bench.values(summed).tolist() == [value * expected.count(value) for value in (1, 2, 3)]
