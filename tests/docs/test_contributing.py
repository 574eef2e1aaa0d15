"""The additions that CONTRIBUTING.md shows, made to a copy of opsrepo."""

import re
import shutil
import sys

from tests.support.cli import ROOT, run, succeeded

USING_THEM = '''
from pathlib import Path
import numpy as np
from opsrepo.codegen.support_table import support_table
from opsrepo.device.options import DeviceOptions, parse_checks
from opsrepo.model.soc import soc_named
from opsrepo.toolchain.compiler import Compiler
from tests.support.kernels import Kernels, out

soc = soc_named("Ascend910Z1")
source = """KERNEL(square) { Bench t; auto x = t.In<float>(a, 3), y = t.New<float>(8);
    Square(y, x, 3); t.Out(b, y, 3); }"""
kernels, x, y = Kernels(Compiler(), Path.cwd(), source, soc, flags=()), np.float32([2, -3, 0.5]), out(3)
outcome = kernels.launch("square", x, y, options=DeviceOptions(parse_checks("tiny-copy")))
print("`Square`" in support_table(), soc.kernel_cores, *y.tolist(), *{each.kind for each in outcome.findings})
'''


def add_contributions(checkout):
    page = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    for name, in_socs, code in re.findall(r"(?ms)^```python\n# (opsrepo/[\w/]+\.py)(, in SOCS)?\n(.*?)^```$", page):
        path = checkout / name
        old = path.read_text() if path.exists() else ""
        path.write_text(old.replace("\n)\n\nDEFAULT_SOC", f"\n{code})\n\nDEFAULT_SOC") if in_socs else old + code)


def test_the_new_instruction_runs_on_the_new_soc_under_the_new_checker(tmp_path):
    shutil.copytree(ROOT / "opsrepo", tmp_path / "opsrepo")
    add_contributions(tmp_path)
    printed = succeeded(run([sys.executable, "-c", USING_THEM], cwd=tmp_path)).stdout
    assert printed.split() == ["True", "8", "4.0", "9.0", "0.25", "tiny-copy"]
