"""What earlier releases wrote stays loadable. Never regenerate a file under stored/: add one for the new version.

package_1.run is `genop experimental/math/my_add` and `pkg --vendor_name stored`, by g++ 12 on x86_64.
The other packages and the reports are of `genop math/my_add` in /tmp/ops: `pkg --static`,
`pkg --jit --vendor_name jit`, `check`, `survey` and `msopst mi gen`.
"""

import json
import os
import platform
import shutil

import pytest

from opsrepo.model.kernel import KERNEL_INFO_FORMAT, KernelInfo
from opsrepo.package import vendors
from opsrepo.package.installer.archive import ARCHIVE_FORMAT
from opsrepo.package.manifest import MANIFEST_FORMAT
from opsrepo.scaffold.operator import operator_files
from tests.support.cli import opsrepo, run, succeeded
from tests.support.formats import FOLDER, FORMATS
from tests.support.packages import write_tree
from tests.support.shell import shell

STORED = FOLDER / "stored"


def loaded(folder):
    (candidate,) = vendors.search_path({**os.environ, "ASCEND_CUSTOM_OPP_PATH": str(folder)})
    return vendors.load(candidate, "ascend910b").operators


def test_every_version_has_a_stored_file():
    for name, newest in {"package_{}.run": ARCHIVE_FORMAT, "vendor_{}": MANIFEST_FORMAT}.items():
        assert all((STORED / name.format(version)).exists() for version in range(1, newest + 1))
    assert KERNEL_INFO_FORMAT == 1, "store a package that holds the new kernel description"


def test_a_vendor_tree_of_format_1():
    operator = loaded(STORED / "vendor_1")["AddCustom"]
    assert operator.definition.describe_column(1) == "x1=float16, x2=float16, y=float16"
    assert [kernel.is_relative_to(STORED / "vendor_1") for kernel in operator.kernels] == [True] * 3


@pytest.mark.parametrize("installer", ["ours", "its own"])
def test_a_package_of_format_1_installs_and_uninstalls_on_any_processor(tmp_path, installer):
    arguments = [STORED / "package_1.run", "--force", f"--install-path={tmp_path}"]
    succeeded(opsrepo(tmp_path, "install", *arguments) if installer == "ours" else run(["sh", *arguments]))
    kernel = loaded(tmp_path / "vendors/stored_math")["MyAdd"].kernels[2]
    info = KernelInfo.from_json(json.loads(kernel.with_suffix(".json").read_bytes()))
    assert (info.column, info.keys) == ("x1=int32, x2=int32, y=int32", (0, 1))
    succeeded(opsrepo(tmp_path, "uninstall", "stored", "--install-path", tmp_path))
    assert not kernel.exists()


def can_run_stored_code():
    library, version = platform.libc_ver()
    return os.uname().machine == "x86_64" and library == "glibc" and tuple(map(int, version.split("."))) >= (2, 36)


runs_stored_code = pytest.mark.skipif(not can_run_stored_code(), reason="it holds code for x86_64 and glibc 2.36")


@runs_stored_code
def test_the_code_in_a_package_of_format_1_runs_on_this_device(tmp_path):
    """Today's example calls the old aclnn library, tiling and kernels, and checks the sums itself."""
    write_tree(tmp_path / "experimental/math/my_add", operator_files("my_add"))
    succeeded(opsrepo(tmp_path, "install", STORED / "package_1.run"))
    done = succeeded(opsrepo(tmp_path, "run_example", "my_add", "eager", "cust", "--vendor_name", "stored"))
    assert done.stdout.count("values match") == 3


@runs_stored_code
@pytest.mark.parametrize(("package", "which"), [("full_1.run", ["builtin"]), ("jit_1.run", ["cust"])])
def test_the_other_kinds_of_package_run(tmp_path, package, which):
    write_tree(tmp_path / "math/my_add", operator_files("my_add"))
    succeeded(opsrepo(tmp_path, "install", STORED / package, *["--full"] * (which == ["builtin"])))
    assert succeeded(opsrepo(tmp_path, "run_example", "my_add", "eager", *which)).stdout.count("values match") == 3


@runs_stored_code
def test_a_static_package_links_with_this_toolkit(tmp_path):
    write_tree(tmp_path, operator_files("my_add"))
    shutil.copy(STORED / "static_1.tar.gz", tmp_path)
    script = """
        tar xf static_1.tar.gz --strip-components 1 && eval "$(opsrepo env)"
        g++ examples/test_aclnn_my_add.cpp -Iinclude -I"$ASCEND_HOME_PATH/include" \\
            -Llib64 -L"$ASCEND_HOME_PATH/lib64" -lcann_math_static -lascendcl -lnnopbase -o main && ./main
    """
    assert succeeded(shell(script, tmp_path)).stdout.count("values match") == 3


def without_additions(new, old):
    if isinstance(old, dict):
        return {key: without_additions(new[key], old[key]) for key in old}
    return [without_additions(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


@pytest.mark.parametrize("name", ["check_1.json", "survey_1.json"])
def test_a_report_is_merged_whole(tmp_path, name):
    succeeded(opsrepo(tmp_path, "merge", STORED / name, "--json", tmp_path / "whole.json"))
    old, new = (json.loads(path.read_bytes()) for path in (STORED / name, tmp_path / "whole.json"))
    del old["shard"]
    assert without_additions(new, old) == old


def test_an_st_report_runs_its_cases_again(tmp_path):
    write_tree(tmp_path / "math/my_add", operator_files("my_add"))
    (tmp_path / "cases").mkdir()
    shutil.copy(STORED / "st_cases_1.json", tmp_path / "cases/my_add.json")
    text = (STORED / "st_report_1.json").read_text("utf-8")
    (tmp_path / "st_report.json").write_text(text.replace("/tmp/ops", str(tmp_path)), "utf-8")
    assert "PASSED" in succeeded(opsrepo(tmp_path, "msopst", "mi", "compare", "-i", tmp_path / "st_report.json")).stdout


def test_a_ttk_case_file(tmp_path):
    tail, one, off = FORMATS["ttk"].read(tmp_path, FORMATS["ttk"].content)
    assert [(t.dtype.name, t.shape, t.values.high) for (t,) in tail.inputs] == [
        ("float16", (3, 333), 1),
        ("float16", (3, 333), 2.5),
    ]
    assert (tail.attributes, one.outputs[0][0].shape, off.skipped) == ({"axis": 1}, None, "it is not enabled")


def test_an_msopst_case_file(tmp_path):
    cases = FORMATS["msopst"].read(tmp_path, FORMATS["msopst"].content)
    assert [case.inputs[0][0].dtype.name for case in cases] == ["float16", "float32"]
    assert (cases[0].threshold, cases[0].inputs[1][0].values.exact) == ((0.001, 0.0), [3, 4])
