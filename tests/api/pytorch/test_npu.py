"""The npu device, as users meet it: after `opsrepo env`, or through the pytest plugin."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from opsrepo.toolchain.toolkits.assembly import ensure_toolkit, toolkit_environment
from tests.support.blend import line_of, shared_repository
from tests.support.cli import ROOT, repository_with, run, succeeded
from tests.support.packages import write_tree
from tests.support.shell import shell

pytest.importorskip("torch")

INNER = Path(__file__).with_name("on_npu")
PYTEST = [sys.executable, "-m", "pytest", "--noconftest", "-p", "no:cacheprovider", "-q"]


@pytest.fixture(scope="module")
def typed(compiler, tmp_path_factory):
    home = tmp_path_factory.mktemp("a home")
    ensure_toolkit(compiler, home / "cann")
    variables = toolkit_environment(home / "cann", None, {**os.environ, "PYTHONPATH": str(ROOT)})
    return lambda script, folder, **more: shell(script, folder, OPSREPO_HOME=home, **variables, **more)


@pytest.fixture(scope="module")
def extension(typed, tmp_path_factory):
    folder = repository_with(tmp_path_factory.mktemp("extension"), "sum_all")
    for name in ("extension.asc", "extension.py"):
        shutil.copy(INNER / name, folder)
    script = """
        opsrepo pkg --ops sum_all --jit && opsrepo install build_out/*.run
        torch=$(python3 -c 'import importlib.util as u; print(*u.find_spec("torch").submodule_search_locations)')
        npu=$(python3 -c 'import os, torch_npu; print(os.path.dirname(torch_npu.__file__))')
        bisheng -shared extension.asc -o libown.so --npu-arch=dav-2201 -std=c++20 -I"$torch/include" -I"$npu/include" \\
            -L"$torch/lib" -L"$npu/lib" -ltorch_cpu -lc10 -ltorch_npu -lopapi
    """
    succeeded(typed(script, folder))
    return folder


def test_tensors_through_the_plugin(tmp_path_factory):
    repository = shared_repository(tmp_path_factory)
    assert "No module named 'torch_npu'" in run([*PYTEST, INNER / "tensors.py"], ROOT).stdout
    files = [INNER / name for name in ("tensors.py", "graphs.py", "own_operators.py")]
    succeeded(run([*PYTEST, "--opsrepo-npu", *files], ROOT, REPOSITORY=repository))


def test_an_extensions_faults_fail_their_own_tests_with_their_lines(typed, extension):
    printed = typed(
        "python3 -m pytest -q --tb=line --show-capture=no extension.py", extension, OPSREPO_LOOP_SECONDS=0.3
    ).stdout
    assert re.search(r"\b4 failed, 7 passed", printed) and len(re.findall(r"(?m)^FAILED .*faulty", printed)) == 4, (
        printed
    )
    for marker, kind in (("overruns", "gm-bounds"), ("crashes", "kernel-fault"), ("hangs", "deadlock")):
        line = line_of((INNER / "extension.asc").read_text(), f"// {marker}")
        assert f"extension.asc:{line}: error: [{kind}]" in printed, printed


SCRIPT = """
import contextlib, opsrepo, torch, torch_npu
torch.ops.load_library("./libown.so")
y = torch.ops.own.triple(torch.ones(8, device="npu"), 1)
"""


def test_an_error_that_python_never_hears_of_fails_the_process(typed, extension):
    caught = "with contextlib.suppress(opsrepo.FindingsError): torch.npu.synchronize()"
    write_tree(extension, {"ignores.py": SCRIPT, "catches.py": SCRIPT + caught})
    succeeded(typed("python3 -m pytest -q extension.py -k 'needed or launch_takes'", extension))
    done = typed("python3 ignores.py", extension)
    assert done.returncode == 1 and "error: [gm-bounds]" in done.stderr and "FAILED: 1 error" in done.stderr
    listed = succeeded(typed("python3 catches.py", extension, OPSREPO_LIST_CALLS=1)).stderr
    assert re.search(r"1 +kernel +triple\n +1 +fallback +aten::fill_", listed), listed


def test_an_installed_torch_npu_is_not_shadowed(typed, tmp_path):
    write_tree(
        tmp_path, {"site/torch_npu/__init__.py": "from .own import KIND", "site/torch_npu/own.py": "KIND = 'real'"}
    )
    script = "PYTHONPATH=$PYTHONPATH:site python3 -c 'import torch_npu; print(torch_npu.KIND)'"
    assert succeeded(typed(script, tmp_path)).stdout == "real\n"


def test_the_manuals_model_agrees_with_plain_pytorch(typed, tmp_path):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/reference/pytorch.md").read_text())
    write_tree(
        repository_with(tmp_path, "row_rms_norm", "matmul_leaky_relu", "soft_sign"), {"page.py": "\n".join(blocks)}
    )
    printed = succeeded(typed("python3 page.py", tmp_path)).stdout
    assert "('kernel', 'RowRmsNorm'): 2" in printed and "('kernel', 'MatmulLeakyRelu'): 2" in printed


def test_npu_extension_names_the_folders_and_libraries(typed, tmp_path):
    code = """
import os, torch_npu
from torch_npu.utils.cpp_extension import NpuExtension
made = NpuExtension("own", ["own.cpp"], libraries=["m"])
assert {"m", "torch_npu", "c10"} <= set(made.libraries)
assert any(os.path.isfile(f"{each}/torch_npu/csrc/core/npu/NPUStream.h") for each in made.include_dirs)
assert any(os.path.isfile(f"{each}/libtorch_npu.so") for each in made.library_dirs)
"""
    succeeded(typed("python3 made.py", write_tree(tmp_path, {"made.py": code})))
