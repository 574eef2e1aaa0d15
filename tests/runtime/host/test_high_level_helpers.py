import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.codegen.kernel_structs import struct_definitions
from opsrepo.model.high_level import WORK
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.host_side.library import compile_host_source, describe_tiling_structs, link_host_library
from tests.support.host_sources import SOURCES, operator, reported, tensor
from tests.support.kernels import Kernels, out

SIZED = "Cos Sin Log Round Gelu Norm Pad"


@pytest.fixture(scope="module")
def helpers_object(compiler, tmp_path_factory):
    output = tmp_path_factory.mktemp("high_level") / "high_level.o"
    assert not compile_host_source(compiler, SOURCES / "high_level.cpp", output, SOURCES, []).warnings
    return output


@pytest.fixture(scope="module")
def helpers(compiler, helpers_object):
    link_host_library(compiler, [helpers_object], helpers_object.with_suffix(".so"))
    return HostLibrary(helpers_object.with_suffix(".so"), DEFAULT_SOC, SOURCES)


@given(st.integers(1, 50_000), st.sampled_from([("float16", 2), ("float", 4)]))
def test_a_helper_asks_for_just_what_the_device_spoils(helpers, count, dtype):
    name, size = dtype
    sizes = reported(helpers.tile(operator("Sizes", "x"), [[tensor(name, count)]], []))
    for family, most, least in zip(SIZED.split(), sizes[::2], sizes[1::2], strict=True):
        assert most == WORK[family].work_bytes(count, size)
        assert min(most, 32) <= least <= most
        assert least % 32 == 0


def test_factors_broadcasts_and_sorts(helpers):
    assert reported(helpers.tile(operator("Others"), [], [])) == [3, 0, 16 * 64, 8 * 64, 32, 128 * 8, 0]


def test_sizes_that_are_no_multiple_of_the_input(helpers):
    """For 20 rows of 96 floats, unless a line says otherwise."""
    assert reported(helpers.tile(operator("Formulas"), [], [])) == [
        *(20 * (8 + 96 + 64) * 4, (8 + 96 + 64) * 4),  # SoftMax
        *(20 * (32 + 3 * 96 + 64) * 4, (32 + 3 * 96 + 64) * 4),  # SoftmaxGrad, half
        *(20 * (32 + 2 * 96) * 4, (32 + 2 * 96) * 4),  # SoftmaxFlash, updating
        *(20 * (8 + 64) * 4, (8 + 64) * 4),  # SoftmaxFlashV2
        *(20 * 64 * 4,) * 2,  # ReduceSum along rows
        *(16 * 96 * 4,) * 2,  # ReduceSum down columns
        *(20 * 256,) * 2,  # ReduceMax along rows
        *(256,) * 2,  # ReduceProd along rows, reusing the source
        *(2 * 96 + 20 * 32,) * 2,  # ReduceAny along rows, uint8
        *(96 * 4 + 32,) * 2,  # Mean of halves in float
        *(32 * 96 * 8, 16 * 96 * 8),  # CumSum
        *((32 + 1920) * 2 + 24 * 32, (32 + 1920) * 2 + 512),  # Broadcast of a column, int8
        *(1920 * 2 + 512 + 1920,) * 2,  # Select, with a copy of a mask with gaps
        *((72 + 96 + 1920) * 4, (72 + 96 + 96) * 4),  # AscendDequant
        *(3 * 1920 * 4 + 2 * 96, 3 * 96 * 4 + 2 * 96),  # LayerNorm
        *((1920 + 24) * 4, (96 + 8) * 4),  # RmsNorm
        *(25 * 2 * 96 * 4, 2 * 96 * 4),  # Normalize
        *(20 * 96,) * 2,  # TopK
        *(6 * 256, 4 * 256),  # WelfordFinalize of one row
        *(5 * 1920 * 4 + 256, 5 * 256 + 256),  # Power of a scalar
        *(6 * 1920 * 4, 6 * 256),  # Power of integers
        *(14 * 1920 * 2 + 256, 7 * 256 + 256),  # Power of halves
        *(20 * (40 + 2 * 96 + 64) * 4, (40 + 2 * 96 + 64) * 4),  # SoftmaxFlashV3
        *(96 * 8 + 64 * 20 * 4,) * 2,  # AscendAntiQuant by columns
        *(80 * 20 * 4,) * 2,  # AscendAntiQuant by rows
        *(1920 * 4, 1024),  # AscendAntiQuant with one scale
        *(32 * 16 * 4, 256 * 4),  # Transpose, interleaving heads of 20 rows
        *(2 * 256 * 4,) * 2,  # Transpose, merging them
        *(2 * 32 * (1 + 32),) * 2,  # TransData of [2, 20, 2, 3, 5] to NDC1HWC0
        *(2 * 2 * 16 * 32 * 32,) * 2,  # TransData from FRACTAL_Z_3D to that shape
    ]


def test_tilings_hold_their_shapes_and_refuse_what_cannot_work(helpers):
    assert reported(helpers.tile(operator("Shapes"), [], [])) == [
        *(16, 3, 128, 4, 64),
        *(48, 2, 16, 128, 16, 0),
        *(True, True, 256),
        *(True, False),
        False,
    ]


@given(st.integers(1, 40), st.integers(1, 8), st.integers(0, 100), st.sampled_from([("float16", 2), ("float", 4)]))
def test_the_rounds_of_a_tiling_cover_its_rows_within_the_work_space(helpers, rows, blocks, share, dtype):
    """The work space lies `share` per cent of the way from the helper's least to its most."""
    inputs = [[tensor(dtype[0], rows, 16 * blocks, share)]]
    found = np.reshape(reported(helpers.tile(operator("Rounds", "x"), inputs, [])), (-1, 5))
    for rounds, size, tail, used, given_floats in found:
        assert rounds >= 1 and tail < size and size % (16 * blocks) == 0
        assert rounds * size + tail == rows * 16 * blocks
        assert used <= given_floats


def test_a_nested_tiling_reaches_the_kernel(helpers, helpers_object, compiler, tmp_path):
    structs = describe_tiling_structs(compiler, [helpers_object], tmp_path, SOURCES)
    kernels = Kernels(
        compiler,
        tmp_path,
        struct_definitions(structs.values())
        + """KERNEL(nested) {
            GET_TILING_DATA_WITH_STRUCT(Nested, data, a);
            Bench t;
            auto x = t.In<float>(b, 20 * 64), gamma = t.In<float>(b, 64);
            SoftMax(x, x, data.softmax);
            RmsNorm(x, x, gamma, 0.0f, data.rms);
            t.Out(c, x, 20 * 64);
            printf("%u %u %u %u", data.softmax.splitM, data.softmax.tailM, data.rms.originalHLength, data.last);
        }""",
    )
    data, y = np.frombuffer(helpers.tile(operator("Nested"), [], []).data, np.uint8), out(20 * 64)
    assert kernels.run("nested", data, np.full(20 * 64, 3, np.float32), y).printed == "8 4 60 1"
    assert y.tolist() == [3] * (20 * 64)
