"""Accesses outside a tensor in global memory."""

import pytest

from opsrepo.device.device import DeviceOptions
from tests.support.faults import PRELUDE, assert_found_and_twin_silent, each_fault, launch
from tests.support.kernels import out

KERNELS = """
KERNEL(last_tile) {
    Bench t;
    auto x = t.New<float>(32);
    for (int at = 0; at < 72; at += 32) {
        DataCopy(x, X[at], BAD ? 32 : min(32, 72 - at));  // <- last_tile
        t.Out(b + 4 * at, x, min(32, 72 - at));
    }
}
KERNEL(into_padding) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Duplicate(t.New<float>(8), 0.0f, 8), ALL;
    DataCopyPad(Y, t.In<float>(a, 72), {1, 288, 0, 0, 0}), ALL;
    if (BAD) DataCopy(Y[72], x, 8);  // <- into_padding
}
KERNEL(scalar_before) {
    for (int i = 0; i < 72; ++i) Y.SetValue(i, X.GetValue(i));
    if (BAD) Y.SetValue(-1, 0);  // <- scalar_before
}
KERNEL(workspace_overrun) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopy(Global<float>(c)[BAD ? 64 : 0], x, 72);  // <- workspace_overrun
    t.Out(b, x, 72);
}
KERNEL(raw_loop) {
    for (int i = 0; i < Int(d); ++i) reinterpret_cast<__gm__ float*>(b)[i] = i;
}
"""
FAULTS = [
    ("last_tile", "gm-bounds", "error", "reads up to 96 bytes past the end of 'a'", {}),
    ("into_padding", "gm-bounds", "warning", "inside aclrtMalloc's padding", {}),
    ("scalar_before", "gm-bounds", "error", "SetValue writes up to 4 bytes before the start of 'b'", {}),
    ("workspace_overrun", "gm-bounds", "error", "256 bytes past the end of the workspace", {}),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)


@pytest.mark.parametrize(
    ("count", "failed", "words"),
    [
        (70, True, "[unwritten-output] no core writes 2 of the 72 elements of 'b'"),
        (73, False, "[gm-bounds] a raw pointer writes up to 4 bytes past the end of 'b'"),
        (100, True, "[gm-bounds] a raw pointer writes up to 112 bytes past the end of 'b'"),
    ],
)
def test_a_raw_pointer_loop_of_the_wrong_length_is_found(kernels, count, failed, words):
    outcome = launch(kernels, "raw_loop", count)
    assert (len(outcome.findings), outcome.failed, words in str(outcome)) == (1, failed, True), str(outcome)
    assert str(launch(kernels, "raw_loop", 72)) == ""


def test_an_overrun_leaves_the_outputs_right(kernels):
    y = out(72)
    assert launch(kernels, "workspace_overrun", True, y=y).failed
    assert y.tolist() == list(range(72))


@pytest.mark.parametrize("asked", [0, 288])
def test_a_workspace_without_the_systems_part_has_no_room(kernels, asked):
    outcome = launch(kernels, "workspace_overrun", workspace=asked)
    assert outcome.places == [("gm-bounds", kernels.line("workspace_overrun"))]
    assert f"tiling asked for {asked} bytes" in str(outcome)


def test_repeats_across_cores_and_iterations_are_one_finding(kernels):
    [finding] = launch(kernels, "last_tile", True, cores=5, options=DeviceOptions(frozenset(["gm-bounds"]))).findings
    assert finding.details[-1] == "on core 0 and 4 more"


def test_checks_can_be_narrowed_or_turned_off(kernels):
    for checks in ("off", "queue, Pipe-Race"):
        options = DeviceOptions.from_environment({"OPSREPO_CHECKS": checks})
        assert not launch(kernels, "last_tile", True, options=options).findings
