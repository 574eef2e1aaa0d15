"""Tracing the instruction that makes the first NaN."""

import numpy as np
import pytest

from opsrepo.device.device import DeviceOptions
from tests.support.faults import PRELUDE, launch

KERNELS = """
KERNEL(makes_nan) {
    Bench t;
    auto x = t.New<float>(128);
    DataCopy(x, X, 72), ALL;  // <- brings
    Adds(x, x, -3.0f, 128);
    Sqrt(x, x, 128);  // <- makes_nan
    Ln(x, x, 128);  // <- makes_infinity
    t.Out(b, x, 72);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


def test_the_first_nan_is_traced_past_poisoned_padding(kernels):
    tracing = DeviceOptions(trace_nan=True)
    assert not launch(kernels, "makes_nan").findings
    made = launch(kernels, "makes_nan", options=tracing)
    assert made.places == [("nan", kernels.line(mark)) for mark in ("makes_nan", "makes_infinity")]
    assert "Sqrt makes the first nan\n    in element 0, from -3" in str(made)
    brought = launch(kernels, "makes_nan", x=np.full(72, np.inf, np.float32), options=tracing)
    assert brought.places == [("nan", kernels.line("brings"))]
