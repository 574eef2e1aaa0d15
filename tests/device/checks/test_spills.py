import numpy as np
import pytest

from tests.support.kernels import inout, out

KERNELS = """
// Nothing but the SPM copies orders the pipes.
KERNEL(parked) {
    Bench t;
    const int at = 64 * GetBlockIdx();
    auto x = t.New<float>(32);
    t.pipe.InitSpmBuffer(Global<float>(c)[at], 64 * sizeof(float));
    DataCopy(x, Global<float>(a)[at / 2], 32);
    t.pipe.WriteSpmBuffer(x, Int(d, 0), Int(d, 1));  // <- write
    Duplicate(x, 0.0f, 32);
    t.pipe.ReadSpmBuffer(x, 32, Int(d, 1));  // <- read
    DataCopy(Global<float>(b)[at / 2], x, 32);
}

KERNEL(strided) {
    Bench t;
    auto x = t.In<float>(a, 32);
    t.pipe.InitSpmBuffer(Global<uint8_t>(c), 256);
    t.pipe.WriteSpmBuffer(x, {2, 1, 1, 2});
    t.pipe.ReadSpmBuffer(x, DataCopyParams(2, 1, 2, 0));
    t.Out(b, x, 16);
}

KERNEL(shaped) {
    Bench t;
    auto x = t.In<float>(a, 32);
    const uint32_t shape[] = {2, 8};
    x.SetShapeInfo(ShapeInfo(2, shape));
    t.pipe.InitSpmBuffer(Global<float>(b), 128);
    GetTPipePtr()->WriteSpmBuffer(x, 0);
}

KERNEL(unready) { Bench t; t.pipe.ReadSpmBuffer(t.New<float>(8), 8); }  // <- unready
KERNEL(in_l1) { TPipe pipe; pipe.InitSpmBuffer(64); }
"""
X = np.arange(1, 33, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_each_core_gets_its_data_back_and_the_offset_counts_elements(kernels):
    x, y, spm = np.arange(192, dtype=np.float32), out(192), inout(np.zeros((6, 64), np.float32))
    kernels.run("parked", x, y, spm, [32, 16], cores=6)
    np.testing.assert_array_equal(y, x)
    np.testing.assert_array_equal(spm, np.pad(x.reshape(6, 32), [(0, 0), (16, 16)]))


def test_gaps_are_in_blocks(kernels):
    y, spm = out(16), inout(np.zeros(64, np.float32))
    kernels.run("strided", X, y, spm)
    assert y.tolist() == [*X[:8], *X[16:24]]
    assert spm.tolist() == [*X[:8], *[0] * 16, *X[16:24], *[0] * 32]


def test_a_size_of_zero_is_that_of_the_shape(kernels):
    spm = inout(np.zeros(32, np.float32))
    kernels.run("shaped", X, spm)
    assert spm.tolist() == [*X[:16], *[0] * 16]


def test_the_buffer_is_the_limit_and_not_the_tensor_that_it_is_in(kernels):
    outcome = kernels.launch("parked", X, out(32), inout(np.zeros(128, np.float32)), [32, 40])
    assert outcome.places == [("gm-bounds", kernels.line("write")), ("gm-bounds", kernels.line("read"))]
    assert "bytes 160 to 288 of an SPM buffer of 256" in str(outcome)


def test_a_size_is_rounded_down_to_blocks(kernels):
    y = out(32)
    outcome = kernels.launch("parked", X, y, inout(np.zeros(64, np.float32)), [30, 0])
    assert outcome.places == [("truncated-count", kernels.line("write"))]
    assert y.tolist() == [*X[:24], *[0] * 8]


def test_there_is_none_before_it_is_given_memory(kernels):
    assert kernels.launch("unready").places == [("queue", kernels.line("unready"))]


@pytest.mark.parametrize(
    ("soc", "words"), [("ascend910b", "cannot keep an SPM buffer"), ("ascend310p", "not emulated")]
)
def test_one_in_l1_fails_by_name(kernels, soc, words):
    [finding] = kernels.launch("in_l1", soc=soc).findings
    assert finding.kind == "unsupported" and words in finding.message
