"""Data that was never written: where it is read, and outputs that are left so."""

import numpy as np
import pytest

from opsrepo.device.memory import global_memory
from tests.support.faults import PRELUDE, assert_found_and_twin_silent, each_fault, launch
from tests.support.kernels import DroppedOutput, inout, out

KERNELS = """
KERNEL(repeats_in_a_byte) {
    Bench t;
    auto x = t.New<float>(300 * 64);
    uint8_t repeats = 300 - 45 * !BAD;
    Duplicate(x, 1.0f, 64, repeats, 1, 8), ALL;
    DataCopy(Y, x[250 * 64], 72);  // <- repeats_in_a_byte
}
KERNEL(first_output_only) {
    Bench t;
    t.Out(b, t.In<float>(a, 8), 8);
}
KERNEL(sum_from_nothing) {
    Bench t;
    auto x = t.In<float>(a, 72), sum = t.New<float>(72);
    if (!BAD) Duplicate(sum, 0.0f, 72);
    Add(sum, sum, x, 72);  // <- sum_from_nothing
    Muls(x, sum, 2.0f, 72);
    t.Out(b, x, 72);
}
KERNEL(padding_lanes) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(128);
    auto narrow = t.New<half>(128);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    Cast(narrow, x, RoundMode::CAST_NONE, 128);  // <- padding_lanes
    Cast(y, narrow, RoundMode::CAST_NONE, 128);
    t.Out(b, y, 72);
}
KERNEL(combined_masks) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(72);
    auto low = t.New<uint16_t>(16), high = t.New<uint16_t>(16);
    DataCopy(x, X, BAD ? 64 : 72), Duplicate(y, 1.0f, 72), ALL;
    const LocalTensor<uint8_t> bits[] = {high.ReinterpretCast<uint8_t>(), low.ReinterpretCast<uint8_t>()};
    for (int i = 0; i < 2; ++i) CompareScalar(bits[i], x, 9.0f, CMPMODE::LT, 128);  // <- combined_masks
    And(low, low, high, 8), Not(low, low, 8), Or(low, low, high, 8);
    Select(y, low, y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 72);
    t.Out(b, y, 72);
}
// Nine bytes of the masks are defined, which ends within a lane of the sum.
KERNEL(added_masks) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(72);
    auto low = t.New<int32_t>(8), high = t.New<int32_t>(8);
    DataCopy(x, X, BAD ? 64 : 72), Duplicate(y, 1.0f, 72), ALL;
    const LocalTensor<uint8_t> bits[] = {high.ReinterpretCast<uint8_t>(), low.ReinterpretCast<uint8_t>()};
    for (int i = 0; i < 2; ++i) CompareScalar(bits[i], x, 9.0f, i ? CMPMODE::LT : CMPMODE::GE, 128);  // <- added_masks
    Add(low, low, high, 4);
    Select(y, bits[1], y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 72);
    t.Out(b, y, 72);
}
KERNEL(through_workspace) {
    Bench t;
    auto x = t.New<float>(72), y = t.New<float>(72);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    DataCopy(Global<float>(c), x, 72), ALL;  // <- through_workspace
    DataCopy(y, Global<float>(c), 72);
    t.Out(b, y, 72);
}
KERNEL(atomic_onto_nothing) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (!BAD) t.Out(b, x, 72);
    SetAtomicAdd<float>();
    DataCopy(Y, x, 72);  // <- atomic_onto_nothing
    SetAtomicNone();
}
KERNEL(cleared_by_arithmetic) {
    Bench t;
    auto x = t.New<int32_t>(72);
    Sub(x, x, x, 40), Muls(x[40], x[40], 0, 32);
    if (BAD) { auto y = t.New<float>(8); Sub(x.ReinterpretCast<float>(), y, y, 8); }  // <- cleared_by_arithmetic
    t.Out(b, x, 72);
}
KERNEL(scalar_map) {
    Bench t;
    auto x = t.New<float>(80), y = t.New<float>(80);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    for (int i = 0; i < 80; ++i) y.SetValue(i, 2 * x.GetValue(i));  // <- scalar_map
    t.Out(b, y, 72);
}
KERNEL(scalar_histogram) {
    Bench t;
    auto bins = t.New<int32_t>(72);
    if (!BAD) for (int i = 0; i < 72; ++i) bins.SetValue(i, 0);
    for (int i = 0; i < 144; ++i) bins.SetValue(i * 5 % 72, bins.GetValue(i * 5 % 72) + 1);  // <- scalar_histogram
    t.Out(b, bins, 72);
}
KERNEL(forgotten_tail) {
    Bench t;
    DataCopy(Y, t.In<float>(a, 72), BAD ? 64 : 72);  // <- forgotten_tail
}
"""
FAULTS = [
    ("repeats_in_a_byte", "uninitialised", "error", "reads UB that was never written", {}),
    ("sum_from_nothing", "uninitialised", "error", "Add's src0 reads UB that was never written", {}),
    ("padding_lanes", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("combined_masks", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("added_masks", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("through_workspace", "uninitialised", "error", "it reaches 'b'", {}),
    ("atomic_onto_nothing", "uninitialised", "error", "accumulates onto global memory", {}),
    ("cleared_by_arithmetic", "uninitialised", "error", "reads UB that was never written", {}),
    ("scalar_map", "uninitialised", "error", "GetValue reads UB", {}),
    ("scalar_histogram", "uninitialised", "error", "GetValue reads UB", {}),
    ("forgotten_tail", "unwritten-output", "error", "8 of the 72 elements of 'b'\n    the first is element 64", {}),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)


def test_a_tensor_that_is_updated_need_not_be_filled(kernels):
    assert str(launch(kernels, "forgotten_tail", True, y=inout(np.zeros(72, np.float32)))) == ""


@each_fault([each for each in FAULTS if each[0] in ("through_workspace", "atomic_onto_nothing", "forgotten_tail")])
def test_it_is_found_too_in_the_zeros_that_follow_the_poison_of_a_huge_allocation(kernels, fault, monkeypatch):
    monkeypatch.setattr(global_memory, "MOST_POISONED", 0)
    assert_found_and_twin_silent(kernels, *fault)


def test_an_output_that_nothing_reads_may_be_left_alone_but_not_half_written(kernels):
    def kinds(*outputs):
        return [each.kind for each in kernels.launch("first_output_only", np.ones(8, np.float32), *outputs).findings]

    assert kinds(out(8), out(8)) == ["unwritten-output"]
    assert kinds(out(8), out(8).view(DroppedOutput)) == []
    assert kinds(out(16).view(DroppedOutput)) == ["unwritten-output"]
