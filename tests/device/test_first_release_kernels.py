"""Kernels in the first release's packages log no raw pointers, and hold the work-space sizes that it gave them."""

import numpy as np
import pytest

from opsrepo.device.link.library import load_kernel_library
from tests.support.kernels import out

KERNELS = """
KERNEL(sine) {
    Bench t;
    auto x = t.In<float>(a, 64), y = t.New<float>(64);
    Sin(y, x, t.New<uint8_t>(256), 64);
    t.Out(b, y, 64);
}
__attribute__((noinline, no_sanitize_thread)) void Unlogged(float* to, int count) {
    for (int i = 0; i < count; ++i) to[i] = 1;
}
KERNEL(filled) { Unlogged((float*)b, Int(d, 0)); }
// The records of that release: slices without the tensors' shapes, and a tiling that is the shape itself.
KERNEL(old_records) {
    Bench t;
    auto x = t.New<float>(256), y = t.New<float>(256);
    const SliceInfo all[] = {{0, 255, 0, 32, 256}};
    opsrepo::isa::DataCopy(x, Global<float>(a), all, all, 1), PipeBarrier<PIPE_ALL>();
    opsrepo::Record record("Transpose<T>(dstTensor,srcTensor,transposeType,tiling)", opsrepo::Site());
    record.PutType<float>(), record.Put(y), record.Put(x), record.Put(TransposeType::TRANSPOSE_ND2ND_ONLY);
    record.PutStruct("ConfusionTransposeTiling<>(param0,param1,param2,param3)");
    record.Put(16u), record.Put(16u), record.Put(0u), record.Put(0u);
    record.Issue<void>();
    t.Out(b, y, 256);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    built = build_kernels(KERNELS)
    load_kernel_library(built.library).logs_pointers = False
    return built


def test_too_little_work_space_is_only_a_warning(kernels):
    x = np.linspace(-3, 3, 64, dtype=np.float32)
    outcome = kernels.launch("sine", x, y := out(64))
    assert not outcome.failed and "Sin needs work space" in str(outcome)
    np.testing.assert_allclose(y, np.sin(x), atol=1e-6)


def test_raw_writes_are_known_by_the_values_that_they_leave(kernels):
    kernels.run("filled", None, out(64), None, [64])
    assert "no core writes 2 of the 64" in str(kernels.launch("filled", None, out(64), None, [62]))
    assert "at least 144 bytes past the end" in str(kernels.launch("filled", None, out(64), None, [100]))


def test_records_that_have_since_grown(kernels):
    x = np.arange(256, dtype=np.float32).reshape(16, 16)
    kernels.run("old_records", x, y := out((16, 16)))
    assert y.tolist() == x.T.tolist()
