"""Our own operators: their tiling, inference and kernels together, against NumPy and Python's integers."""

import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opsrepo.device.device import Device, KernelArgument, Launch
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.dtype import dtype_named
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.model.tensor import TensorSpec
from opsrepo.project.repository import Repository
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import compile_host_source, describe_operators, link_host_library
from opsrepo.toolchain.kernels.library import build_kernel
from opsrepo.toolchain.kernels.sdk import harness_library

ROOT = Path(__file__).parents[2].resolve()
SOC = DEFAULT_SOC


def spec(array):
    return TensorSpec(dtype_named(array.dtype.name), array.shape, value=array.tobytes() if array.size == 1 else None)


class Bench:
    def __init__(self, compiler, name, folder):
        operator = Repository.open(ROOT).find(name)
        (self.definition,), _ = describe_operators(compiler, operator.definitions[0].source, folder, ROOT, (), SOC)
        sources = [*operator.tiling_sources(SOC), *operator.inference_sources, *operator.graph_sources]
        objects = [folder / f"{source.stem}.o" for source in sources]
        for source, compiled in zip(sources, objects, strict=True):
            compile_host_source(compiler, source, compiled, ROOT, ())
        link_host_library(compiler, objects, folder / "host.so")
        self.host = HostLibrary(folder / "host.so", SOC, ROOT)
        self.kernels = {dtype: folder / f"{dtype}.o" for dtype in self.definition.outputs[0].dtypes}
        for column, kernel in enumerate(self.kernels.values()):
            source = operator.kernel_source(name, SOC)
            assert not build_kernel(compiler, source, self.definition, column, SOC, kernel, folder, ROOT, ()).warnings
        golden = runpy.run_path(str(operator.folder / "tests" / "assets" / "golden.py"))
        self.golden = golden[golden["__golden__"]["kernel"][name]]
        self.memory = GlobalMemory(SOC)
        self.device = Device(SOC, self.memory, harness_library(compiler))

    def output_of(self, *inputs):
        operands = [[spec(array)] for array in inputs]
        ((shape,),) = self.host.infer_shapes(self.definition, operands)
        ((dtype,),) = self.host.infer_dtypes(self.definition, operands)
        return TensorSpec(dtype, shape)

    def __call__(self, *inputs):
        """Runs the operator with every checker on, and keeps the tiling that it chose."""
        output = self.output_of(*inputs)
        self.tiling = self.host.tile(self.definition, [[spec(array)] for array in inputs], [[output]])
        result = KernelArgument("out", "output", self.memory.allocate(output.nbytes or 1), output.nbytes, output.dtype)
        arguments = [
            *(self._upload("in", "input", array.tobytes(), output.dtype) for array in inputs),
            result,
            KernelArgument("workspace", "workspace", 0, 0),
            self._upload("tiling", "tiling", self.tiling.data, None),
        ]
        # Without auto-sync, so that the kernels hold wherever a repository turns it off.
        launch = Launch(self.kernels[output.dtype], self.tiling.key, self.tiling.block_dim, arguments, auto_sync=False)
        assert self.device.launch(launch).findings == []
        values = self.memory.view(result.address, result.nbytes).copy().view(inputs[0].dtype).reshape(output.shape)
        for argument in arguments:
            if argument.address:
                self.memory.free(argument.address)
        return values

    def _upload(self, name, role, data, dtype):
        address = self.memory.allocate(len(data) or 1)
        self.memory.view(address, len(data))[:] = np.frombuffer(data, np.uint8)
        self.memory.mark_written(address, len(data))
        return KernelArgument(name, role, address, len(data), dtype)


@pytest.fixture(scope="module")
def add(compiler, tmp_path_factory):
    return Bench(compiler, "add_custom", tmp_path_factory.mktemp("add_custom"))


@pytest.fixture(scope="module")
def arange(compiler, tmp_path_factory):
    return Bench(compiler, "arange", tmp_path_factory.mktemp("arange"))


def scalars(dtype, *values):
    return [np.array(value, dtype) for value in values]


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int32])
@pytest.mark.parametrize("shape", [(0,), (), (7,), (16,), (17,), (3, 43), (48, 128), (48 * 256 + 1,), (1_600_003,)])
def test_add_handles_any_length(add, dtype, shape):
    x1, x2 = (np.random.default_rng(seed).uniform(-999, 999, shape).astype(dtype) for seed in (1, 2))
    y = add(x1, x2)
    np.testing.assert_array_equal(y, x1 + x2, strict=True)
    np.testing.assert_array_equal(y, add.golden(x1, x2), strict=True)
    assert add.tiling.key == (x1.nbytes % 32 != 0)


@given(st.integers(1, 2**40))
def test_add_gives_every_core_work_and_leaves_none_over(add, length):
    tensor = [TensorSpec(dtype_named("float16"), (length,))]
    tiling = add.host.tile(add.definition, [tensor, tensor], [tensor])
    total, tile_length, tile_num = np.frombuffer(tiling.data, np.int64).tolist()
    assert total == length
    assert (tiling.block_dim - 1) * tile_num * tile_length < length <= tiling.block_dim * tile_num * tile_length
    assert tiling.block_dim <= SOC.kernel_cores


def test_add_refuses_unequal_shapes(add):
    with pytest.raises(HostError, match="same shape"):
        add(np.zeros((2, 3), np.float32), np.zeros((3, 2), np.float32))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.int32, np.int64])
@pytest.mark.parametrize(
    ("inputs", "expected"),
    [((0, 10, 1), range(10)), ((5, -4, -2), [5, 3, 1, -1, -3]), ((3, 4, 9), [3]), ((3, 3, 1), []), ((0, 5, -1), [])],
)
def test_arange_counts(arange, dtype, inputs, expected):
    for implementation in (arange, arange.golden):
        np.testing.assert_array_equal(implementation(*scalars(dtype, *inputs)), np.array(expected, dtype), strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_arange_rounds_once_on_many_cores_and_tiles(arange, dtype):
    inputs = scalars(dtype, -1024, 1024, 2**-9)
    exact = np.arange(-(2**19), 2**19) / 2**9
    np.testing.assert_array_equal(arange(*inputs), exact.astype(dtype), strict=True)
    np.testing.assert_array_equal(arange.golden(*inputs), exact.astype(dtype), strict=True)
    assert arange.tiling.block_dim > 40


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@settings(max_examples=8)
@given(first=st.floats(-1, 1), last=st.floats(-1, 1), length=st.integers(2, 20_000))
@example(first=-1.0, last=1.0, length=900_001)
@example(first=1.0, last=-1.0, length=3)
def test_arange_is_exact_across_the_whole_integer_range(arange, dtype, first, last, length):
    start, end = (int(fraction * 1000) * int(np.iinfo(dtype).max) // 1000 for fraction in (first, last))
    step = (end - start) // length or 1
    assert arange(*scalars(dtype, start, end, step)).tolist() == list(range(start, end, step))


@pytest.mark.parametrize(
    "inputs",
    [
        scalars(np.int32, 0, 1, 0),
        scalars(np.float32, 0, 1, 0),
        scalars(np.float16, 0, np.inf, 1),
        scalars(np.float32, 0, 1e30, 1),
        scalars(np.int64, -(2**63), 2**63 - 1, 1),
    ],
)
def test_arange_refuses_a_range_without_a_length(arange, inputs):
    with pytest.raises(HostError, match="must be finite"):
        arange.output_of(*inputs)


def test_arange_s_length_is_unknown_until_its_values_are(arange):
    unknown = [TensorSpec(dtype_named("int32"), (1,))]
    assert arange.host.infer_shapes(arange.definition, [unknown] * 3) == [[(-1,)]]
