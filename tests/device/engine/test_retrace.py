"""A core that retraces another must give what it would have given alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.device.observer import Observer, Subject
from tests.support.kernels import out

KERNELS = """
// Each core doubles four tiles. Core Int(d, 0) and those after it make the change Int(d, 1) in tile Int(d, 2).
KERNEL(doubled) {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> results;
    pipe.InitBuffer(in, 2, 64), pipe.InitBuffer(results, 2, 64);
    for (int tile = 0; tile < 4; ++tile) {
        const int change = GetBlockIdx() >= Int(d, 0) && tile == Int(d, 2) ? Int(d, 1) : 0;
        const int at = 64 * GetBlockIdx() + 16 * tile;
        if (change == 1) return;
        auto x = in.AllocTensor<float>();
        DataCopy(x, Global<float>(change == 2 ? c : a)[change == 3 ? 0 : at], 16);
        if (change != 4) in.EnQue(x), x = in.DeQue<float>();
        auto y = results.AllocTensor<float>();
        if (change == 5) x.SetValue(0, 7.0f);
        Muls(y, x, change == 6 ? 3.0f : 2.0f, change == 7 ? 8 : 16);
        results.EnQue(y), y = results.DeQue<float>();
        if (change != 8) in.FreeTensor(x);
        if (change == 9) SetAtomicAdd<float>();
        DataCopy(Global<float>(b)[change == 10 && tile ? at - 16 : at], y, 16);
        results.FreeTensor(y);
        if (change == 11) SetFlag<HardEvent::V_MTE2>(3);
        if (change == 12) *static_cast<volatile int*>(nullptr) = 0;
        if (change == 13) Abs(y, y, 16);
        if (change == 14) SyncAll();
    }
}
"""
CORES = 8
X = np.arange(64 * CORES, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def launch(kernels, change, **says):
    """With how many cores an observer of the program was not shown a Muls of."""
    y, shown = out(len(X)), set()

    class Witness(Observer):
        subject = Subject.PROGRAM

        def before(self, plan):
            return (lambda core: shown.add(core.index)) if plan.name == "Muls" else None

    observers = [Witness, type("Bystander", (Observer,), says)]
    outcome = kernels.launch("doubled", X, y, -X, list(change), cores=CORES, observers=observers)
    return str(outcome), y.tobytes(), CORES - len(shown)


@pytest.mark.parametrize("says", [{"subject": Subject.DATA}, {"on_retrace": "run"}])
def test_cores_that_are_alike_retrace_the_first(kernels, says):
    assert launch(kernels, (0, 0, 0), **says) == ("", (2 * X).tobytes(), CORES - 1)
    assert launch(kernels, (0, 0, 0))[2] == 0


def test_a_core_that_differs_is_retraced_in_turn(kernels):
    assert launch(kernels, (3, 2, 1), subject=Subject.DATA)[2] == CORES - 2


def test_a_race_that_only_one_cores_addresses_make_is_found(kernels):
    findings = launch(kernels, (CORES - 1, 10, 1), subject=Subject.DATA)[0]
    assert "[pipe-race] DataCopy writes global memory" in findings and f"on core {CORES - 1}" in findings


@pytest.mark.parametrize("change", range(1, 15))
@settings(max_examples=8)
@given(core=st.integers(0, CORES - 1), tile=st.integers(0, 3))
def test_findings_and_results_are_those_without_retracing(kernels, change, core, tile):
    alone = launch(kernels, (core, change, tile))
    assert launch(kernels, (core, change, tile), subject=Subject.DATA)[:2] == alone[:2]
