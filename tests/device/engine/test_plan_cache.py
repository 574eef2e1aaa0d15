"""Plans are kept for equal calls, and shown only to the observers that want them."""

from collections import Counter

import numpy as np
import pytest

from opsrepo.device.engine import planning
from opsrepo.device.observer import Observer, Touching
from tests.support.kernels import out

KERNELS = """
// Three rounds of 64 distinct calls.
KERNEL(rounds) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64 * 32);
    auto x = buffer.Get<float>();
    Duplicate(x, 0.0f, 64 * 8);
    for (int round = 0; round < 3; ++round) {
        for (int i = 0; i < 64; ++i) Adds(x[8 * i], x[8 * i], float(i), 8);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global<float>(a), x, 64 * 8);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def planned(kernels, wants=Touching.NOTHING):
    y, names = out(64 * 8), Counter()
    witness = type("Witness", (Observer,), {"wants": wants, "before": lambda _, plan: names.update([plan.name])})
    assert kernels.launch("rounds", y, observers=[witness]).findings == []
    assert y.tolist() == np.repeat(3 * np.arange(64), 8).tolist()
    return names


def test_a_full_cache_keeps_some_of_a_loop_that_is_longer_than_it(kernels, monkeypatch):
    assert planned(kernels)["Adds"] == 64
    monkeypatch.setattr(planning, "_MAX_PLAN_BYTES", 56 * planning._PLAN_BYTES)
    assert 64 < planned(kernels)["Adds"] < 3 * 64 - 20


def test_an_observer_is_shown_the_calls_that_touch_what_it_wants(kernels):
    assert {"InitBuffer", "PipeBarrier"} < planned(kernels).keys()
    assert planned(kernels, Touching.MEMORY).keys() == {"Duplicate", "Adds", "DataCopy"}
    assert planned(kernels, Touching.GLOBAL_MEMORY).keys() == {"DataCopy"}
    assert not planned(kernels, Touching.THREADS)
