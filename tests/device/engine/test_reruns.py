"""Never-written data that goes through scalar code is an error exactly when the result depends on it."""

import numpy as np
import pytest

from tests.support.kernels import Workspace, inout, out

KERNELS = """
// Int(d) elements are read, of the five that were written.
KERNEL(total) {
    Bench t;
    auto x = t.New<int32_t>(8);
    Duplicate(x, 3, 5);
    int32_t sum = Global<int32_t>(b).GetValue(0);
    for (int i = 0; i < Int(d); ++i) sum += x.GetValue(i);  // <- total
    Global<int32_t>(b).SetValue(0, sum);
    printf("once");
}
KERNEL(largest_with_padding) {
    Bench t;
    auto x = t.New<float>(8);
    DataCopyPad(x, Global<float>(a), {1, 20, 0, 0, 0}, {false, 0, 3, 0});  // <- largest_with_padding
    float most = 0;
    for (int i = 0; i < Int(d); ++i) {
        const float value = x.GetValue(i);
        if (value > most) most = value;
    }
    Global<float>(b).SetValue(0, most);
}
KERNEL(from_workspace) {
    auto counts = Global<int32_t>(c);
    for (int i = 0; i < 5; ++i) counts.SetValue(i, 1);
    int32_t positive = 0;
    for (int i = 0; i < Int(d); ++i) positive += counts.GetValue(i) > 0;  // <- from_workspace
    Global<float>(b).SetValue(0, positive);
}
KERNEL(from_work_buffer) {
    Bench t;
    auto x = t.New<float>(64), y = t.New<float>(8), work = t.New<float>(64);
    Duplicate(x, 1.0f, 64);
    if (Int(d) == 0) ReduceMax(y, x, work, 64);
    if (Int(d) == 1) Sin<float, true>(work, x, 64), work = x;
    Global<float>(b).SetValue(0, (work.GetValue(0) > 0) + (work.GetValue(1) > 0));
}
KERNEL(dropped) {
    Bench t;
    auto x = t.New<int32_t>(8);
    Duplicate(x, 3, 5);
    int32_t sum = Global<int32_t>(b).GetValue(0);
    for (int i = 0; i < 8; ++i) sum += x.GetValue(i) * (i < 5);
    Global<int32_t>(b).SetValue(0, sum);
    printf("once");
}
KERNEL(counts_its_launches) {
    static int launches = 0;
    Bench t;
    auto x = t.New<int32_t>(8);
    Global<float>(b).SetValue(0, ++launches + 0 * (x.GetValue(0) + x.GetValue(1)));
}
"""
X = np.arange(5, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def severities(outcome):
    return [(finding.severity, finding.kind) for finding in outcome.findings]


@pytest.mark.parametrize("name", ["total", "largest_with_padding", "from_workspace"])
def test_one_element_too_many_is_an_error(kernels, name):
    def launch(count):
        y = inout(np.zeros(1, np.int32)) if name == "total" else out(1)
        return kernels.launch(name, X, y, Workspace(16 * 2**20 + 64), count)

    assert str(launch(5)) == ""
    outcome = launch(6)
    assert (outcome.places, outcome.failed) == ([("uninitialised", kernels.line(name))], True)
    assert "the result depends on it" in str(outcome) and "of 'b' is different" in str(outcome)


@pytest.mark.parametrize("instruction", [0, 1], ids=["work buffer", "reused source"])
def test_what_an_instruction_leaves_behind_is_varied_too(kernels, instruction):
    outcome = kernels.launch("from_work_buffer", X, out(1), None, instruction)
    assert severities(outcome) == [("error", "ub-bounds")]


def test_data_that_is_dropped_stays_a_warning_and_the_trial_leaves_no_trace(kernels):
    y = inout(np.array([100], np.int32))
    outcome = kernels.launch("dropped", X, y)
    assert (severities(outcome), y.tolist(), outcome.printed) == ([("warning", "uninitialised")], [115], "once")


def test_a_result_that_differs_anyway_convicts_nobody(kernels):
    assert severities(kernels.launch("counts_its_launches", X, out(1))) == [("warning", "uninitialised")]
