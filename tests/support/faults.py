"""Kernels that are run twice: with BAD true each has one fault, and with BAD false it is repaired."""

import numpy as np
import pytest

from tests.support.kernels import Workspace, out

MIB = 2**20

TWO_CORES = {"cores": 2}
MANUAL = {"auto_sync": False}
PRELUDE = """
#define BAD Int(d)
#define X Global<float>(a)
#define Y Global<float>(b)
#define ALL PipeBarrier<PIPE_ALL>()
template <HardEvent event> void Order() { SetFlag<event>(0); WaitFlag<event>(0); }
static void Finish(Bench& t, GM_ADDR a, GM_ADDR b) { t.Out(b, t.In<float>(a, 72), 72); }
struct Queued : Bench {
    TQue<QuePosition::VECIN, 1> queue;
    Queued(GM_ADDR a, GM_ADDR b, int buffers) { Finish(*this, a, b), pipe.InitBuffer(queue, buffers, 32); }
    LocalTensor<float> Take() { return queue.AllocTensor<float>(); }  // <- none_free
    void Drop() { queue.FreeTensor(queue.DeQue<float>()); }  // <- empty_queue
};
"""


def launch(kernels, name, bad=False, x=None, y=None, workspace=16 * MIB + 288, **options):
    x = np.arange(72, dtype=np.float32) if x is None else x
    return kernels.launch(name, x, out(72) if y is None else y, Workspace(workspace), int(bad), **options)


def each_fault(faults):
    """A row holds a kernel, its finding's kind, severity and some of its words, and the options of the launch."""
    return pytest.mark.parametrize("fault", faults, ids=[fault[0] for fault in faults])


def assert_found_and_twin_silent(kernels, name, kind, severity, words, options):
    faulty = launch(kernels, name, True, **options)
    assert faulty.places == [(kind, kernels.line(name))], str(faulty)
    assert (faulty.findings[0].severity, faulty.failed) == (severity, severity == "error")
    assert words in str(faulty)
    assert str(launch(kernels, name, False, **options)) == ""
