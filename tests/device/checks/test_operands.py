"""An instruction's operands: their room in UB, their alignment, their counts and their dtypes."""

import pytest

from opsrepo.device.device import DeviceOptions
from tests.support.faults import PRELUDE, assert_found_and_twin_silent, each_fault, launch

KERNELS = """
KERNEL(too_many_bytes) {
    Bench t;
    Finish(t, a, b);
    TQue<QuePosition::VECIN, 2> queue;
    t.pipe.InitBuffer(queue, 2, BAD ? 96 * 1024 : 95 * 1024);  // <- too_many_bytes
}
KERNEL(past_buffer) {
    Bench t;
    auto x = t.New<float>(BAD ? 64 : 72);
    Duplicate(x, 1.0f, 72);  // <- past_buffer
    ALL, Finish(t, a, b);
}
KERNEL(scalar_past_buffer) {
    Bench t;
    auto x = t.New<float>(8);
    for (int i = 0; i < 8 + BAD; ++i) x.SetValue(i, i);  // <- scalar_past_buffer
    Finish(t, a, b);
}
KERNEL(shifted_overlap) {
    Bench t;
    auto x = t.New<float>(256);
    Duplicate(x, 1.0f, 256);
    Adds(x[BAD ? 64 : 128], x, 1.0f, 128);  // <- shifted_overlap
    t.Out(b, x, 72);
}
KERNEL(off_boundary) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x[BAD ? 3 : 8], x[32], 8);  // <- off_boundary
    t.Out(b, x, 72);
}
KERNEL(odd_global) {
    Bench t;
    DataCopy(t.New<float>(8), Global<float>(a + (BAD ? 2 : 4)), 8);  // <- odd_global
    Finish(t, a, b);
}
KERNEL(many_repeats) {
    Bench t;
    auto x = t.New<float>(300 * 64);
    int repeats = BAD ? 300 : 255;
    Duplicate(x, 1.0f, 64, repeats, 1, 8);  // <- many_repeats
    t.Out(b, x, 72);
}
KERNEL(long_mask) {
    Bench t;
    auto x = t.New<float>(128);
    Duplicate(x, 1.0f, BAD ? 128 : 64, 2, 1, 8);  // <- long_mask
    t.Out(b, x, 72);
}
KERNEL(wide_padding) {
    Bench t;
    DataCopyPad(t.New<float>(32), X, {1, 4, 0, 0, 0}, {true, 0, uint8_t(8 + BAD), 0});  // <- wide_padding
    Finish(t, a, b);
}
KERNEL(integer_exp) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (BAD) Exp(x.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), 72);  // <- integer_exp
    t.Out(b, x, 72);
}
KERNEL(empty_tensor) {
    Queued t(a, b, 1);
    volatile int64_t length = !BAD, total = 7;
    PRINTF("%d", total / length);  // <- empty_tensor
}
"""
FAULTS = [
    ("too_many_bytes", "ub-overflow", "error", "   98,592    98,304  VECIN ", {}),
    ("past_buffer", "ub-bounds", "error", "dst covers bytes 0 to 288 of a buffer of 256", {}),
    ("scalar_past_buffer", "ub-bounds", "error", "SetValue covers bytes 0 to 36 of a buffer of 32", {}),
    ("shifted_overlap", "ub-bounds", "error", "one repeat reads what an earlier one wrote", {}),
    ("off_boundary", "misaligned", "error", "Abs's dst starts 12 bytes past a 32-byte boundary", {}),
    ("odd_global", "misaligned", "error", "2 bytes past a 4-byte boundary", {}),
    ("many_repeats", "truncated-count", "error", "repeatTime is 300, but the parameter has eight bits, so 44", {}),
    ("long_mask", "truncated-count", "error", "mask is 128, outside its range 0..64", {}),
    ("wide_padding", "truncated-count", "error", "rightPadding is 9", {}),
    ("integer_exp", "unsupported", "error", "Exp does not take int32", {}),
    ("empty_tensor", "kernel-fault", "error", "divided an integer by zero", {}),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)


def test_checks_can_be_narrowed_or_turned_off(kernels):
    for checks in ("off", "queue, Pipe-Race"):
        options = DeviceOptions.from_environment({"OPSREPO_CHECKS": checks})
        assert not launch(kernels, "many_repeats", True, options=options).findings
