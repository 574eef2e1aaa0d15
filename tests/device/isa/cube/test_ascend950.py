"""Where ascend950's cube unit differs."""

import ml_dtypes
import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.cube import CUBE, STEPS, times, whole_numbers
from tests.support.kernels import out

KERNELS = (
    STEPS
    + """
TYPED(plain, half, float, int8_t, fp8_e4m3fn_t, fp8_e5m2_t, hifloat8_t) {
    Steps<T> s(d);
    auto sizes = s.Sizes();
    sizes.disableGemv = true;
    s.LoadA(a), s.LoadB(b), Mmad(s.c, s.a2, s.b2, sizes), s.Out(c);
}
// A comes as k x m and B as k x n, and the result leaves as n x m.
TYPED(columns, half, float, int8_t) {
    Steps<T> s(d);
    DataCopy(s.a1, Global<T>(a), Dn2NzParams(1, s.m, s.k, 0, s.m, Up(s.m, 16) * 16, 1, 0)), s.In(s.b1, b, s.k, s.n);
    LoadData(s.a2, s.a1, LoadData2DParamsV2(0, 0, Up(s.m, 16), s.k / s.C0, Up(s.m, 16), Up(s.m, 16), false, 0));
    LoadData(s.b2, s.b1, LoadData2DParamsV2(0, 0, s.k / 16, s.n / s.C0, s.k / 16, s.n / 16, true, 0));
    Settle(), s.Multiply();
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> result(s.n, s.m, Up(s.m, 16) * 16, s.m);
    result.params.srcNzC0Stride = 1;
    Fixpipe<Total<T>, Total<T>, CFG_COLUMN_MAJOR>(Global<Total<T>>(c), s.c, result);
}
// The second vector core gives A to L1, and each takes half of the product. Int(d, 3) names a wait to leave out.
constexpr FixpipeConfig TO_UB = {CO2Layout::ROW_MAJOR, true};
KERNEL(through_ub) {
    Steps<half> s(d);
    LocalTensor<half> left(TPosition::VECIN, 0, 256);
    LocalTensor<float> sums(TPosition::VECIN, Int(d, 3) == 2 ? 0 : 512, 128);
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag<4, PIPE_MTE1>(16 + 1);
        LoadData(s.a2, s.a1, LoadData2DParams(0, 1, 1, 0, 0, false, 0)), s.LoadB(b), s.Multiply();
        FixpipeParamsArch3510<> halves(16, 16, 16, 16);
        halves.dualDstCtl = 1;
        Fixpipe<float, float, TO_UB>(sums, s.c, halves);  // <- sends
        CrossCoreSetFlag<4, PIPE_FIX>(2), CrossCoreSetFlag<4, PIPE_FIX>(16 + 2);
    } else {
        DataCopy(left, Global<half>(a), 256), Settle();
        if (GetSubBlockIdx()) DataCopy(s.a1, left, 256), CrossCoreSetFlag<4, PIPE_MTE3>(1);
        if (Int(d, 3) != 1) CrossCoreWaitFlag<4, PIPE_MTE3>(2);
        DataCopy(Global<float>(c)[128 * GetSubBlockIdx()], sums, 128);  // <- takes
    }
}
KERNEL(removed) {
    Steps<half> s(d);
    if (Int(d, 3) == 0) LoadData(s.a2, Global<half>(a), LoadData2DParams(0, 1, 1, 0, 0, false, 0));  // <- 0
    if (Int(d, 3) == 1) DataCopy(Global<half>(a), s.a1, 16);  // <- 1
    if (Int(d, 3) == 2) Fill(s.a2, InitConstValueParams<half>(1, 1, 0, 0));  // <- 2
    if (Int(d, 3) == 3) LoadDataWithTranspose(s.a2, s.a1, LoadData2dTransposeParams(0, 1, 1, 0, 0));  // <- 3
}
// Int(d, 0), Int(d, 1) and Int(d, 2) are startIndex, srcStride and ifTranspose.
KERNEL(older_form) {
    Steps<half> s(d);
    const LoadData2DParams given(Int(d, 0), 1, Int(d, 1), 0, 0, Int(d, 2), 0);
    Int(d, 3) ? LoadData(s.b1, Global<half>(a), given) : LoadData(s.b2, s.b1, given);  // <- older
}
KERNEL(bias_table) {
    LocalTensor<float> table(TPosition::C2, 0, 64), row(TPosition::C1, 0, 64);
    DataCopy(table, row, DataCopyParams(1, Int(d), 0, 0));  // <- table
}
"""
)
DTYPES = {"half": np.float16, "float": np.float32, "int8_t": np.int8}
FP8 = {"fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn, "fp8_e5m2_t": ml_dtypes.float8_e5m2}
A, B = whole_numbers(0, np.float16, (16, 16), (16, 16))


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=soc_named("ascend950"), is_mixed=True)


@pytest.mark.parametrize("m", [1, 35])
@pytest.mark.parametrize(("name", "dtype"), (DTYPES | FP8).items())
def test_l0a_is_nz_even_for_one_row_if_asked(kernels, name, dtype, m):
    a, b = whole_numbers(1, dtype, (m, 70), (20, 70))
    result = out((m, 20), np.int32 if name == "int8_t" else np.float32)
    kernels.run(f"plain<{name}>", a, b, result, [m, 70, 20], **CUBE)
    assert np.array_equal(result, times(a, b.T))


def test_hifloat8(kernels):
    known = {
        0x00: 0,
        0x01: 2**-22,
        0x08: 1,
        0x8C: -1.5,
        0x10: 2,
        0x18: 0.5,
        0x28: 8,
        0x41: 20,
        0x6E: 2**15,
        0x7E: 2**-15,
    }
    result = out((len(known), 1))
    kernels.run("plain<hifloat8_t>", np.uint8(list(known)), np.uint8([0x08]), result, [len(known), 1, 1], **CUBE)
    assert result.ravel().tolist() == list(known.values())


@pytest.mark.parametrize(("name", "dtype"), DTYPES.items())
def test_matrices_by_columns(kernels, name, dtype):
    a, b = whole_numbers(2, dtype, (64, 20), (64, 96))
    result = out((96, 20), np.int32 if name == "int8_t" else np.float32)
    kernels.run(f"columns<{name}>", a, b, result, [20, 64, 96], **CUBE)
    assert np.array_equal(result, times(b.T, a))


def test_cores_write_each_others_memory(kernels):
    def launch(fault):
        return kernels.launch("through_ub", A, B, result, [16, 16, 16, fault], kernel_type="MIX_AIC_1_2")

    result = out((16, 16))
    assert launch(0).places == [] and np.array_equal(result, times(A, B.T))
    assert ("uninitialised", kernels.line("takes")) in launch(1).places
    assert launch(2).places == [("pipe-race", kernels.line("sends"))]


@pytest.mark.parametrize("use", range(4))
def test_what_it_lacks_fails_by_name(kernels, use):
    outcome = kernels.launch("removed", A, None, None, [16, 16, 16, use], **CUBE)
    assert outcome.places == [("unsupported", kernels.line(str(use)))]


@pytest.mark.parametrize(
    ("given", "words"),
    [([1, 2, 0, 0], "multiplies startIndex"), ([1, 1, 1, 0], "ignores startIndex"), ([0, 0, 0, 1], "takes srcStride")],
)
def test_a_load_that_the_toolkit_turns_into_another_is_refused(kernels, given, words):
    outcome = kernels.launch("older_form", A, B, None, given, **CUBE)
    assert outcome.places == [("unsupported", kernels.line("older"))] and words in str(outcome)


@pytest.mark.parametrize("given", [[1, 1, 0, 0], [0, 2, 1, 0], [0, 1, 0, 1]])
def test_one_that_keeps_its_meaning_is_not(kernels, given):
    kernels.run("older_form", A, B, None, given, **CUBE)


def test_floats_go_to_the_bias_table_in_pairs_of_blocks(kernels):
    kernels.run("bias_table", None, None, None, [2], **CUBE)
    outcome = kernels.launch("bias_table", None, None, None, [3], **CUBE)
    assert outcome.places == [("truncated-count", kernels.line("table"))]
