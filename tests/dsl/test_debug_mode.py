"""Debug scripts, and the names that they import."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from opsrepo.dsl.debugging import HostArray, assert_allclose, build, debug, print_tensor, run
from opsrepo.dsl.modules import MODULES, TOP_LEVEL
from opsrepo.dsl.program import auto_schedule
from opsrepo.dsl.tensor import placeholder
from opsrepo.toolchain.toolkits.python_modules import MODULE_NAMES, write_python_modules

DSL = MODULES["tbe.dsl"]
VALUES = np.random.default_rng(0).uniform(-3, 3, 4096).astype(np.float16)


def sinh(x):
    return DSL["vmuls"](DSL["vsub"](DSL["vexp"](x), DSL["vexp"](DSL["vmuls"](x, -1))), 0.5)


def sinh_through_float32(x):
    return DSL["cast_to"](sinh(DSL["cast_to"](x, "float32")), "float16")


def debugged(compute, desired, values=VALUES, runs=True):
    with debug():
        x, result = placeholder(values.shape, "float16"), HostArray(np.zeros_like(values))
        y = compute(x)
        assert_allclose(y, desired=desired, tol=[1e-4, 1e-4])
        build(auto_schedule(y.op), [x, y], name="Sinh")
        if runs:
            run(HostArray(values), result)
    return result.asnumpy()


@pytest.mark.parametrize("compute", [sinh, sinh_through_float32])
@pytest.mark.parametrize("desired", [np.sinh(VALUES), np.sinh(VALUES.astype(np.float64))], ids=["float16", "float64"])
def test_right_logic_passes_a_tolerance_that_float16_cannot_hold(compute, desired):
    np.testing.assert_allclose(debugged(compute, desired), desired, 1e-3, 1e-6)


def test_desired_values_may_be_rounded_at_each_step():
    x = np.float16([0.5, 3, 5])
    debugged(lambda data: DSL["vadds"](DSL["vadds"](data, 2048), -2048), [0, 4, 4], x)
    with pytest.raises(AssertionError, match="it is 3, not 2"):
        debugged(lambda data: DSL["vadds"](DSL["vadds"](data, 2048), -2048), [0, 2, 4], x)


@pytest.mark.parametrize(
    "desired",
    [np.cosh(VALUES), np.sinh(VALUES) * np.float16(1.002), VALUES * np.inf, VALUES * np.nan, np.sinh(VALUES[:8])],
)
def test_wrong_logic_fails_at_the_line_of_the_assertion(desired):
    with pytest.raises(AssertionError, match=rf"{__file__}:\d+: "):
        debugged(sinh, desired)


def test_an_assertion_that_never_ran_is_no_pass():
    with pytest.raises(RuntimeError, match="assert_allclose was never done"):
        debugged(sinh, np.sinh(VALUES), runs=False)


def test_an_assertion_is_about_the_next_run_or_else_the_last():
    with pytest.raises(AssertionError, match="it is 4, not 5"), debug():
        x = placeholder([1], "float32")
        build(auto_schedule(y := DSL["vadd"](x, x)), [x, y])
        for value in (1, 2):
            assert_allclose(y, 2 * value)
            run(HostArray(np.float32([value])), HostArray(np.float32([0])))
        assert_allclose(y, 5)


def test_printing_waits_for_run(tmp_path, capsys):
    with debug():
        x = placeholder([2], "float16")
        y = DSL["vadds"](DSL["vadds"](x, 2048), -2048)
        print_tensor(y)
        with open(tmp_path / "y.txt", "w") as file:
            print_tensor(y, ofile=file)
        build(auto_schedule(y), [x, y])
        assert "Tensor" not in capsys.readouterr().out
        with pytest.raises(RuntimeError, match=r"was given an array of float64\[2\]"):
            run(HostArray([0.5, 0.25]), HostArray(np.float16([0, 0])))
        run(HostArray(np.float16([0.5, 0.25])), HostArray(np.float16([0, 0])))
    assert "[0.5  0.25]" in capsys.readouterr().out
    assert "[0.5  0.25]" in (tmp_path / "y.txt").read_text()


def python(code, folder, *search_path):
    environment = {**os.environ, "PYTHONPATH": ":".join(map(str, search_path))}
    return subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)


OLDER_SPELLINGS = """
import te.lang.cce
from te import tvm
from te.platform.fusion_manager import fusion_manager
from topi import generic
from topi.cce import util

util.check_shape_rule((2, 3))
x = tvm.placeholder((2, 3), name="x", dtype="float16")
with tvm.target.cce():
    y = fusion_manager.register("twice")(te.lang.cce.vadd)(x, x)
    te.lang.cce.cce_build_code(generic.auto_schedule(y), {"name": "twice", "tensor_list": [x, y]})
for lacking in ("from tbe import tik", "tvm.compute", "import tbe.dsl.base"):
    try:
        exec(lacking)
    except (ImportError, AttributeError) as error:
        print(error)
"""


def test_only_the_toolkit_has_the_modules(tmp_path):
    assert MODULE_NAMES == TOP_LEVEL
    assert "No module named 'tbe'" in python("import opsrepo.dsl.modules, tbe", tmp_path).stderr
    write_python_modules(tmp_path / "site-packages")
    done = python(OLDER_SPELLINGS, tmp_path, tmp_path / "site-packages")
    lacking = [line.split()[4] for line in done.stdout.splitlines()]
    assert lacking == ["tbe.tik.", "te.tvm.compute.", "tbe.dsl.base."], done.stderr
    assert json.loads((tmp_path / "kernel_meta/twice.json").read_text())["tensors"][0]["shape"] == [2, 3]
