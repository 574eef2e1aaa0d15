import numpy as np
import pytest

from tests.support.kernels import out

KERNELS = """
// Every half goes through each function twice, so the second time at the latest a table serves it.
KERNEL(every_half) {
    Bench t;
    auto x = t.In<half>(a, 8192), y = t.New<half>(8192);
    auto wide = t.New<float>(8192);
    for (int at = 0; at < 2 * 65536; at += 8192) {
        DataCopy(x, Global<half>(a)[at % 65536], 8192), PipeBarrier<PIPE_ALL>();
        if (Int(d) == 0) Exp(y, x, 8192);
        if (Int(d) == 1) Tanh(y, x, 8192);
        if (Int(d) == 2) Cast(wide, x, RoundMode::CAST_NONE, 8192), Cast(y, wide, RoundMode::CAST_NONE, 8192);
        t.Out(b + 2 * at, y, 8192);
    }
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.mark.parametrize(("number", "function"), list(enumerate([np.exp, np.tanh, np.positive])))
def test_a_table_gives_the_bits_that_computing_does(kernels, number, function):
    x, y = np.arange(65536, dtype=np.uint16).view(np.float16), out((2, 65536), np.float16)
    kernels.run("every_half", x, y, None, number)
    assert y[0].tobytes() == y[1].tobytes()
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(y[1], function(x.astype(np.float64)).astype(np.float16))
