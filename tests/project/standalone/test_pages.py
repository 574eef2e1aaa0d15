"""The commands of docs/guides/standalone-projects.md and docs/guides/kirin.md, as typed."""

import json
import shutil

import numpy as np
import pytest

import opsrepo as api
from tests.support.cli import ROOT, opsrepo, replace_once, succeeded
from tests.support.shell import commands_of, shell


@pytest.fixture(scope="module")
def sinh(tmp_path_factory):
    folder = shutil.copytree(ROOT / "docs/examples/sinh", tmp_path_factory.mktemp("page") / "双曲 it's")
    done = succeeded(shell(commands_of("guides/standalone-projects.md")[0], folder, OPSREPO_HOME=folder / "home"))
    return folder, done


def snapshot(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_sinh_goes_from_json_to_a_package_and_an_aclnn_program(sinh):
    folder, done = sinh
    x, y = (np.fromfile(folder / name, np.float16) for name in ("x.bin", "y.bin"))
    assert y.size == 8 * 2048
    np.testing.assert_allclose(y, np.sinh(x.astype(np.float64)), rtol=1e-3, atol=1e-6)
    assert "All 16384 values match" in done.stdout and "warning" not in done.stderr
    vendor = folder / "home/cann/opp/vendors/customize"
    for name in ("op_api/include/aclnn_sinh_custom.h", "op_api/lib/libcust_opapi.so", "op_proto/inc/op_proto.h"):
        assert (vendor / name).is_file()
    assert (vendor / "op_impl/ai_core/tbe/customize_impl/dynamic/sinh_custom.cpp").is_file()


def test_a_program_that_lacks_its_package_is_told_the_command(sinh, tmp_path):
    folder, _ = sinh
    done = shell('eval "$(opsrepo env)"; ./sinh', folder, OPSREPO_HOME=tmp_path)
    assert done.returncode == 1
    command = done.stderr.partition("built with this source: ")[2].partition("\n")[0]
    succeeded(shell(f'eval "$(opsrepo env)"; {command}; ./sinh', folder, OPSREPO_HOME=tmp_path))


def test_the_project_serves_python_and_the_profiler(sinh, tmp_path):
    project = sinh[0] / "SinhCustom"
    x = np.linspace(-3, 3, 777).astype(np.float16)
    np.testing.assert_allclose(api.open(project / "op_kernel").op("SinhCustom")(x), np.sinh(x), rtol=2e-3, atol=1e-6)
    profile = api.open(project).op("SinhCustom").profile(x)
    assert "float16[777]" in profile.title and sum(block.bytes_out for block in profile.blocks) >= x.nbytes
    assert "float16[8, 2048]" in succeeded(opsrepo(project, "profile", "sinh_custom", "--out", tmp_path)).stdout
    assert json.loads((tmp_path / "trace.json").read_text())


LAUNCHER = """
#include "SinhCustom/op_kernel/sinh_custom.cpp"
#include "tikicpulib.h"

int main()
{
    auto* x = (half*)AscendC::GmAlloc(64);
    auto* y = (half*)AscendC::GmAlloc(64);
    auto* tiling = (SinhCustomTilingData*)AscendC::GmAlloc(sizeof(SinhCustomTilingData));
    tiling->size = 32;
    x[31] = 1;
    ICPU_RUN_KF(sinh_custom, 1, (GM_ADDR)x, (GM_ADDR)y, nullptr, (GM_ADDR)tiling);
    return __builtin_printf("%.3f", float(y[31])) < 0;
}
"""


def test_the_kernel_of_the_project_is_launched_directly_with_its_generated_struct(sinh):
    folder, _ = sinh
    (folder / "launcher.cpp").write_text(LAUNCHER)
    assert succeeded(shell("opsrepo launch launcher.cpp -DDTYPE_X=half", folder)).stdout == f"{np.sinh(1):.3f}"


def test_it_converts_to_an_operator_that_passes_check_and_is_itself_untouched(sinh):
    folder, _ = sinh
    before = snapshot(folder / "SinhCustom")
    done = succeeded(shell(commands_of("guides/standalone-projects.md")[1], folder))
    assert "PASSED sinh_custom" in done.stdout and "agree with the reference" in done.stdout
    assert "Left to do" not in done.stdout
    assert snapshot(folder / "SinhCustom") == before
    operator = folder / "repository/experimental/math/sinh_custom"
    for name in ("op_host/{}_def", "op_host/{}_tiling", "op_host/{}_infershape", "op_graph/{}_graph_infer"):
        assert (operator / f"{name.format('sinh_custom')}.cpp").is_file()
    assert "template <uint32_t schMode>" in (operator / "op_kernel/sinh_custom.cpp").read_text()


def test_add_builds_deploys_and_runs_on_kirin(tmp_path, opsrepo_home):
    folder = shutil.copytree(ROOT / "docs/examples/kirin_add", tmp_path / "add")
    afterwards = """
    cd "$DDK_INSTALL_PATH/tools/platform/kirin9020/ops/impl/custom"
    python3 -B -c "import numpy as np, add_custom as m; print(m.add_custom(*np.float16([[1, 2], [10, 20]])))"
    python3 -c "import ctypes; ctypes.CDLL('../../../lib64/libcustom_op.so').opsrepo_host_call_v1"
    """
    done = succeeded(shell(commands_of("guides/kirin.md")[0] + afterwards, folder))
    assert "z = 0 2 4 6 0 2 4 6" in done.stdout and "[11. 22.]" in done.stdout
    assert "PASSED add_custom" in done.stdout and "emulated kirin9020 agree with the reference" in done.stdout
    platform = opsrepo_home / "cann/ddk/tools/platform/kirin9020"
    assert json.loads((platform / "config/npu_custom_opinfo.json").read_text())["AddCustom"]["input1"]["name"] == "y"
    assert sorted(each.name for each in (platform / "ops/impl/custom").iterdir()) == [
        "add_custom.cpp",
        "add_custom.py",
        "op_proto.h",
    ]

    assert "warning" not in done.stdout + done.stderr
    replace_once(folder / "AddCustom/op_host/add_custom.cpp", "platform.GetCoreNumAiv()", "8")
    crowded = opsrepo(folder / "AddCustom", "check", "add_custom", "--shape=8,2048", "--dtype=float16", "--skip=graph")
    assert "warning: [unsupported] the kernel is launched on 8 blocks, but kirin9020" in crowded.stdout

    real = tmp_path / "real ddk"
    (real / "tools/platform/kirin9020").mkdir(parents=True)
    refused = opsrepo(folder / "AddCustom", "pkg", "--deploy", DDK_INSTALL_PATH=real)
    assert refused.returncode == 2 and "set_ascendc_env.sh" in refused.stderr
    assert not any((real / "tools/platform/kirin9020").iterdir())
