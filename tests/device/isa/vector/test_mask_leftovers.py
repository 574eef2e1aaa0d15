"""What each API of the Atlas A2 leaves in the mask register, and which APIs go wrong in counter mode."""

import numpy as np
import pytest

from tests.support.kernels import inout

CALLS = {
    "Add": "Add(y, x, x, n)",
    "Add with bits": "uint64_t bits[2] = {1, 2}; Add(y, x, x, bits, 1, {})",
    "Add with a mask": "Add(y, x, x, n, 1, {})",
    "Add with an array": "uint64_t count[2] = {uint64_t(n), 0}; Add(y, x, x, count, 1, {})",
    "Brcb": "Brcb(y, x, 1, {1, 8})",
    "Gatherb": "Gatherb(y.ReinterpretCast<uint32_t>(), offsets, offsets, 1, {1, 8})",
    "Gather": "Gather(y, x, offsets, 0, n)",
    "GatherMask": "uint64_t kept; GatherMask(y, x, 1, true, n, {1, 1, 8, 0}, kept)",
    "GatherMask of repeats": "uint64_t kept; GatherMask(y, x, 1, false, n, {1, 1, 8, 0}, kept)",
    "ReduceMax": "ReduceMax(y, x, work, n)",
    "ReduceMin with index": "ReduceMin(y, x, work, n, true)",
    "ReduceSum": "ReduceSum(y, x, work, n)",
    "ReduceSum of repeats": "ReduceSum(y, x, work, 64, n, 0)",
    "CreateVecIndex": "CreateVecIndex(y, 0.0f, n)",
    "SetVectorMask of bytes": "SetVectorMask<uint8_t>(n)",
}
CASES = "\n".join(
    f"case {number}: {{ {call}; break; }}  // <- {name}" for number, (name, call) in enumerate(CALLS.items())
)
KERNELS = f"""
KERNEL(leftover) {{
    Bench t;
    auto x = t.New<float>(4096), y = t.New<float>(256), work = t.New<float>(256);
    auto offsets = t.New<uint32_t>(256);
    auto lanes = t.In<int16_t>(a, 128);
    Duplicate(x, 1.0f, 4096), Duplicate(offsets, 0u, 256);
    const int n = Int(b, 1);
    SetVectorMask<int16_t>(0, 0b10000);
    if (Int(b, 2)) SetMaskCount();
    switch (Int(b)) {{
        {CASES}
    }}
    SetMaskNorm();
    Duplicate<int16_t, false>(lanes, 1, MASK_PLACEHOLDER, 1, 1, 8);
    t.Out(a, lanes, 128);
}}
KERNEL(count_without_mask) {{
    Bench t;
    auto x = t.In<float>(a, 128);
    SetVectorMask<float>(3);
    Adds<float, false>(x, x, 1.0f, 128);
    t.Out(a, x, 128);
}}
"""
ALL, UNTOUCHED = range(128), [4]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.mark.parametrize(
    ("name", "n", "lanes"),
    [
        ("Add", 5, ALL),
        ("Add with bits", 0, [0, 65]),
        ("Brcb", 0, ALL),
        ("Gatherb", 0, ALL),
        ("Gather", 70, range(6)),
        ("Gather", 128, range(64)),
        ("Gather", 0, UNTOUCHED),
        ("GatherMask", 0b1010, [1, 3]),
        ("GatherMask of repeats", 0, []),
        ("ReduceMax", 10, range(10)),
        ("ReduceMax", 70, [0, 1]),
        ("ReduceMax", 192, [0]),
        ("ReduceMax", 4096, [0, 2]),
        ("ReduceMin with index", 192, [0, 2, 4]),
        ("ReduceSum", 10, ALL),
        ("ReduceSum", 0, UNTOUCHED),
        ("ReduceSum of repeats", 5, [0, 2]),
        ("ReduceSum of repeats", 130, [0, 1, 2]),
        ("CreateVecIndex", 8, UNTOUCHED),
        ("CreateVecIndex", 19, range(3)),
        ("CreateVecIndex", 64, range(8)),
        ("CreateVecIndex", 84, range(20)),
        ("SetVectorMask of bytes", 256, ALL),
    ],
)
def test_the_mask_that_a_call_leaves(kernels, name, n, lanes):
    touched = inout(np.zeros(128, np.int16))
    kernels.run("leftover", touched, [list(CALLS).index(name), n, 0])
    assert np.flatnonzero(touched).tolist() == list(lanes)


@pytest.mark.parametrize(
    ("name", "n"), [("Add with a mask", 4), ("Gather", 4), ("ReduceMax", 4), ("CreateVecIndex", 12)]
)
def test_contiguous_masks_go_wrong_in_counter_mode(kernels, name, n):
    outcome = kernels.launch("leftover", inout(np.zeros(128, np.int16)), [list(CALLS).index(name), n, 1])
    assert outcome.failed
    assert outcome.places == [("truncated-count", kernels.line(name))]


def test_a_long_contiguous_mask_in_counter_mode_is_explained(kernels):
    outcome = kernels.launch("leftover", inout(np.zeros(128, np.int16)), [list(CALLS).index("Add with a mask"), 64, 1])
    assert outcome.failed and "counter mode" in str(outcome)


@pytest.mark.parametrize(("name", "n"), [("Add", 130), ("Add with an array", 130), ("CreateVecIndex", 8)])
def test_what_works_in_counter_mode(kernels, name, n):
    kernels.run("leftover", inout(np.zeros(128, np.int16)), [list(CALLS).index(name), n, 1])


def test_a_count_is_unused_without_is_set_mask(kernels):
    x = inout(np.zeros(128, np.float32))
    kernels.run("count_without_mask", x)
    assert x.tolist() == [1] * 3 + [0] * 125
