"""Rules that the vendor's pages and sources give, and that a sequential emulator would not meet by itself."""

import numpy as np
import pytest

from opsrepo.device.options import DeviceOptions
from tests.support.kernels import TilingData, inout, out

KERNELS = """
#define ALL PipeBarrier<PIPE_ALL>()
#define WAY Int(d)

KERNEL(in_place) {
    Bench t;
    auto x = t.In<float>(a, 64), y = WAY ? x : t.New<float>(64);
    Silu(y, x, 64);  // <- silu
}
KERNEL(work_space) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(64);
    Sin(y, x, t.New<uint8_t>(WAY), 64);  // <- sin
}
KERNEL(long_gather) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(16384);
    auto offsets = t.New<uint32_t>(16384);
    Duplicate(offsets, 0u, 16384), ALL;
    Gather(y, x, offsets, 0, WAY);  // <- gather
}
TYPED(accumulate, float, int16_t) {
    Bench t;
    auto x = t.New<T>(1024), sum = t.New<T>(1024);
    Duplicate(x, T(1), 1024), Duplicate(sum, T(0), 1024), ALL;
    const uint8_t stride = WAY;
    AddRelu(sum, x, sum, 256 / sizeof(T), 3, {1, 1, 1, stride, 8, stride});  // <- accumulate
}
KERNEL(barrier_for_the_cube) {
    if (WAY) SyncAll<false>();  // <- cube barrier
    else SyncAll();  // <- barrier
}
KERNEL(small_barrier) {
    Bench t;
    SyncAll(Global<int32_t>(b), t.New<int32_t>(WAY));  // <- small barrier
}
KERNEL(odd_types) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(64), bits = t.New<float>(8);
    uint64_t count;
    float extreme;
    Duplicate(bits, 0.0f, 8), ALL;
    if (WAY == 0) GatherMask(y, x, bits.ReinterpretCast<uint16_t>(), true, 64, {1, 1, 8, 8}, count);  // <- pattern
    if (WAY == 1) Compare(bits, x, x, CMPMODE::EQ, 64);  // <- compare
    if (WAY == 2) DataCopyPad(Global<float>(b), x, DataCopyExtParams(1, 6, 0, 0, 0));  // <- part
    if (WAY == 3) GetReduceMaxMinCount(extreme);  // <- extreme
}
KERNEL(reduce_then_copy) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(8);
    ReduceMax(y, x, t.New<float>(64), 64);
    DataCopyPad(Global<float>(b), y, DataCopyExtParams(1, 4, 0, 0, 0));
}
KERNEL(fill) {
    Bench t;
    auto all = Global<float>(b);
    if (WAY) t.New<uint8_t>(192 * 1024);
    InitGlobalMemory(all, 8, 5.0f), ALL;  // <- fill
    t.Out(b + 32, t.New<float>(8), 8);
}
TYPED(zeros, float, half) {
    Bench t;
    auto x = t.In<T>(a, 16), y = t.In<T>(c, 16), z = t.New<T>(64);
    Max(z, x, y, 16), Min(z[16], x, y, 16), Relu(z[32], x, 16), LeakyRelu(z[48], x, T(-2), 16);
    t.Out(b, z, 64);
}

// Half of x is never written, unless the second setting says so. The output depends on it only through a register.
KERNEL(registers) {
    Bench t;
    auto x = t.New<float>(64), y = t.New<float>(64), ones = t.New<float>(64), zeros = t.New<float>(64);
    Duplicate(x, 0.5f, Int(d, 1) ? 64 : 32), Duplicate(ones, 1.0f, 64), Duplicate(zeros, 0.0f, 64), ALL;
    float value = 0, index;
    if (WAY == 0) ReduceSum(y, x, y, 64), value = GetAccVal<float>();  // <- sum
    if (WAY == 1) WholeReduceMax(y, x, 64, 1, 1, 1, 8), GetReduceMaxMinCount(value, index);  // <- max
    if (WAY == 2) value = x.GetValue(40), y.SetValue(0, 1);  // <- beside a store
    ALL, Duplicate(y, value > 100 ? 1.0f : 2.0f, 64), ALL;
    if (WAY >= 3) Compare(x, ones, CMPMODE::LT, 64, {}), ALL;  // <- bits
    if (WAY == 3) Select<float, SELMODE::VSEL_CMPMASK_SPR>(y, ones, zeros, 1, {});
    if (WAY == 4) GetCmpMask(y);
    t.Out(b, y, 64);
}

KERNEL(masked_away) {
    Bench t;
    auto never_written = t.New<uint16_t>(16), mask = t.New<uint16_t>(16);
    Duplicate(mask, uint16_t(WAY), 16), ALL;
    Int(d, 1) ? Or(mask, never_written, mask, 16) : And(mask, never_written, mask, 16);  // <- masked
    t.Out(b, mask, 16);
}
KERNEL(overflow_then_nan) {
    Bench t;
    auto x = t.In<float>(a, 64);
    Muls(x, x, 1000.0f, 64);
    Exp(x, x, 64);  // <- infinity
    Sub(x, x, x, 64);  // <- nan
}

struct Tiling { int64_t count, scale; };
KERNEL(tiling) {
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, a);  // <- tiling
    Global<int64_t>(b).SetValue(0, WAY ? tiling.count * tiling.scale : tiling.count);
}
"""
X = np.linspace(-1, 1, 64, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def found(kernels, name, *way, first=X, **options):
    outcome = kernels.launch(name, first, inout(np.zeros(64, np.float32)), None, [*way, 0], **options)
    return [(finding.severity, finding.kind, finding.line) for finding in outcome.findings]


MIXED = {"cores": 2, "kernel_type": "KERNEL_TYPE_MIX_AIV_1_0"}


@pytest.mark.parametrize(
    ("name", "right", "wrong", "severity", "kind", "mark", "options"),
    [
        ("in_place", 0, 1, "error", "ub-bounds", "silu", {}),
        ("work_space", 768, 736, "warning", "ub-bounds", "sin", {}),
        ("work_space", 768, 352, "error", "ub-bounds", "sin", {}),
        ("long_gather", 16383, 16384, "error", "truncated-count", "gather", {}),
        ("accumulate<float>", 0, 4, "error", "ub-bounds", "accumulate", {}),
        ("accumulate<int16_t>", 8, 0, "error", "ub-bounds", "accumulate", {}),
        ("barrier_for_the_cube", 0, 1, "error", "deadlock", "cube barrier", MIXED),
        ("small_barrier", 24, 16, "error", "ub-bounds", "small barrier", {"cores": 3}),
        ("odd_types", 9, 0, "error", "unsupported", "pattern", {}),
        ("odd_types", 9, 1, "warning", "unsupported", "compare", {}),
        ("odd_types", 9, 2, "warning", "truncated-count", "part", {}),
        ("odd_types", 9, 3, "error", "unsupported", "extreme", {}),
        ("fill", 0, 1, "error", "ub-overflow", "fill", {}),
    ],
)
def test_a_rule_is_kept_and_broken(kernels, name, right, wrong, severity, kind, mark, options):
    assert found(kernels, name, right, **options) == []
    assert found(kernels, name, wrong, **options) == [(severity, kind, kernels.line(mark))]


def test_a_barrier_of_several_blocks_wants_batch_mode(kernels):
    warning = [("warning", "deadlock", kernels.line("barrier"))]
    for cores, mode, expected in [(2, 0, warning), (2, 1, []), (1, 0, []), (2, None, [])]:
        assert found(kernels, "barrier_for_the_cube", 0, cores=cores, schedule_mode=mode) == expected


def test_a_maximum_may_be_copied_out_at_once(kernels):
    y = out(1)
    kernels.run("reduce_then_copy", X, y)
    assert y.tolist() == [1]


def test_a_fill_of_global_memory_leaves_its_value_in_the_free_ub(kernels):
    y = out(16)
    kernels.run("fill", None, y, None, 0)
    assert y.tolist() == [5] * 16


@pytest.mark.parametrize(("name", "dtype"), [("float", np.float32), ("half", np.float16)])
def test_signs_of_zero(kernels, name, dtype):
    x, y, z = np.array([0.0, 0.0, -0.0, -0.0] * 4, dtype), np.array([0.0, -0.0] * 8, dtype), out((4, 16), dtype)
    kernels.run(f"zeros<{name}>", x, z, y)
    assert not z.any()
    assert np.signbit(z[:, :4]).tolist() == [[0, 0, 0, 1], [0, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(("way", "mark"), list(enumerate(["sum", "max", "beside a store", "bits", "bits"])))
def test_never_written_data_is_followed_through_registers(kernels, way, mark):
    assert found(kernels, "registers", way, 1) == []
    assert found(kernels, "registers", way, 0) == [("error", "uninitialised", kernels.line(mark))]


def test_reading_more_tiling_data_than_was_set(kernels):
    def read(values, uses_it):
        return found(kernels, "tiling", uses_it, first=np.array(values, np.int64).view(TilingData))

    assert read([3, 4], True) == []
    assert read([3], True) == [("error", "uninitialised", kernels.line("tiling"))]
    assert read([3], False) == [("warning", "uninitialised", kernels.line("tiling"))]


def test_the_first_nan_is_named_as_well_as_the_infinity_before_it(kernels):
    expected = [("warning", "nan", kernels.line(mark)) for mark in ("infinity", "nan")]
    assert found(kernels, "overflow_then_nan", options=DeviceOptions(trace_nan=True)) == expected


@pytest.mark.parametrize(("is_or", "hides"), [(0, 0), (1, 0xFFFF)])
def test_a_mask_that_decides_the_result_hides_never_written_data(kernels, is_or, hides):
    assert found(kernels, "masked_away", hides, is_or) == []
    assert found(kernels, "masked_away", hides ^ 1, is_or) == [("error", "uninitialised", kernels.line("masked"))]
