"""soft_sign on both of its chips, the mistakes that its page lists, and the code on the page about the three styles."""

import re

import numpy as np
import pytest

import opsrepo
from opsrepo.model.soc import soc_named
from tests.support import cli
from tests.support.kernels import Kernels, out

CALLERS = """
KERNEL(classic) { Bench t; auto x = t.In<float>(a, 100), y = t.New<float>(100); Classic(y, x, 100); t.Out(b, y, 100); }
KERNEL(registers) {
    Bench t;
    auto x = t.In<float>(a, 100), y = t.New<float>(100);
    asc_vf_call<Registers>((__ubuf__ float*)y.GetPhyAddr(), (__ubuf__ float*)x.GetPhyAddr(), 100, 2);
    t.Out(b, y, 100);
}
KERNEL(threads) { asc_vf_call<Threads>(dim3(256), (__gm__ float*)b, (__gm__ float*)a, 100); }
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return cli.repository_with(tmp_path_factory.mktemp("soft_sign"), "soft_sign")


@pytest.mark.parametrize("soc", ["ascend910b", "ascend950"])
def test_the_example_passes_and_known_answers_hold(root, soc):
    done = cli.opsrepo(root, "run_example", "soft_sign", "eager", "--soc", soc)
    assert done.returncode == 0 and "soft_sign: PASSED" in done.stdout, done.stdout + done.stderr
    with opsrepo.open(root, soc=soc) as repo:
        for dtype in (np.float16, np.float32):
            assert repo.op("soft_sign")(np.array([-3, -1, 0, 1, 7], dtype)).tolist() == [-0.75, -0.5, 0, 0.5, 0.875]


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("x + i * LANES, mask", "x + i * LANES + 1, mask", "[misaligned]"),
        ("DIST_UNPACK_B16", "DIST_NORM", "from the reference"),
        ("(count + LANES - 1) / LANES", "count / LANES", "[uninitialised]"),
    ],
)
def test_a_mistake_to_try_is_reported_as_its_page_says(root, old, new, report):
    kernel = root / "ops/experimental/math/soft_sign/op_kernel/arch35/soft_sign_registers.h"
    cli.replace_once(kernel, old, new)
    try:
        done = cli.opsrepo(root, "check", "soft_sign", "--soc", "ascend950", "--dtype", "float16", "--shape", "200")
    finally:
        cli.replace_once(kernel, new, old)
    assert done.returncode == 1 and report in done.stdout, done.stdout + done.stderr


def test_the_three_styles_on_their_page_agree_with_the_formula(compiler, tmp_path):
    functions = re.findall(r"(?s)```cpp\n(.*?)```", (cli.ROOT / "docs/guides/kernel-styles.md").read_text())
    source = "".join(['#include "simt_api/math_functions.h"\n', *functions, CALLERS])
    kernels, x = Kernels(compiler, tmp_path, source, soc_named("ascend950")), np.linspace(-9, 9, 100, dtype=np.float32)
    for name in ("classic", "registers", "threads"):
        kernels.run(name, x, y := out(100))
        np.testing.assert_allclose(y, x / (1 + np.abs(x.astype(np.float64))), rtol=1e-6)
