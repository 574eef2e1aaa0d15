"""Projects whose build.sh drives CMake, as those of the real msopgen do."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import opsrepo as api
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.project.repository import Repository
from opsrepo.project.standalone import StandaloneProject
from opsrepo.project.standalone_options import ProjectOptions
from tests.support.cli import opsrepo, succeeded
from tests.support.shell import shell

PROJECT = Path(__file__).with_name("project")
RESULTS = "results: 13 -2 7"
"""3 + 10, 8 - 10 and 6 + 1."""


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    project = shutil.copytree(PROJECT, tmp_path_factory.mktemp("real") / "two operators")
    home = tmp_path_factory.mktemp("home")
    exports = succeeded(opsrepo(project, "env", OPSREPO_HOME=home)).stdout
    return lambda script: shell(exports + script, project, OPSREPO_HOME=home)


@pytest.mark.parametrize("binary", ["True", "False"])
def test_its_own_build_script_makes_a_package_of_both_operators(typed, binary):
    done = succeeded(
        typed(f"""
        ./build.sh -DENABLE_BINARY_PACKAGE={binary}
        build_out/custom_opp_*.run
        build_out/custom_opp_*.run --list
        api=$ASCEND_OPP_PATH/vendors/acme/op_api
        g++ caller/main.cpp -I"$api/include" -I"$DDK_PATH/include" -L"$api/lib" -L"$NPU_HOST_LIB" \
            -lcust_opapi -lascendcl -lnnopbase -o build_out/caller
        build_out/caller
        """)
    )
    assert RESULTS in done.stdout
    assert ("/kernel/ascend310b/shift/" in done.stdout) == (binary == "True")
    assert "CMakePresets.json:11:71: ASCEND_CANN_PACKAGE_PATH is ignored" in done.stderr


@pytest.mark.skipif(not shutil.which("cmake"), reason="the caller is built by the real CMake")
def test_the_library_only_build_needs_no_package(typed, tmp_path):
    done = succeeded(
        typed(f"""
        ./build.sh -DASCEND_PACK_SHARED_LIBRARY=True -DCMAKE_INSTALL_PREFIX='{tmp_path}'
        test -z "$(find build_out -name '*.run')"
        cmake -S caller -B '{tmp_path}/caller' -DOP_API='{tmp_path}/op_api'
        cmake --build '{tmp_path}/caller'
        opsrepo uninstall acme || true
        '{tmp_path}/caller/shared'
        '{tmp_path}/caller/static'
        """)
    )
    assert done.stdout.count(RESULTS) == 2


def test_an_unknown_target_fails_by_name(typed):
    done = typed("cmake --preset=default && cmake --build build_out --target optiling_compat")
    assert done.returncode == 2 and "'optiling_compat' is not emulated" in done.stderr


def test_conversion_keeps_keys_macros_and_the_failure_of_a_path_that_sets_no_key(tmp_path):
    done = succeeded(opsrepo(tmp_path, "convert", PROJECT, "math", "--ops", "Shift"))
    assert "Write op_graph/shift_graph_infer.cpp" in done.stdout and "left whole" not in done.stdout
    assert "schMode == LONG_KEY" in (tmp_path / "math/shift/op_kernel/shift/entry.cpp").read_text()
    shift = api.open(tmp_path, soc="ascend310b").op("shift")
    assert shift(np.int32([1, 2, 3])).tolist() == [11, 12, 13]
    assert shift(np.int32([1, 2, 3, 4])).tolist() == [-9, -8, -7, -6]
    with pytest.raises(OpsrepoError, match="key"):
        shift(np.int32([1]))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Repository.open(folder)


HOST = 'AddConfig("ascend310p"); OP_ADD(AddCustom);'


def test_sources_alone_are_a_project_for_the_soc_that_they_name(tmp_path):
    project = write(tmp_path, {"op_host/a.cpp": HOST, "op_kernel/add_custom.cpp": ""})
    assert (project.settings.vendor, project.settings.soc.name) == ("customize", "ascend310p")
    assert project.find("AddCustom") == project.find("a") == project.find("add_custom")


def test_a_flat_project_names_its_kernel_in_cmake(tmp_path):
    lists = """
    set(ASCEND_COMPUTE_UNIT ascend950)
    npu_op_package(mine TYPE SHARED)
    npu_op_code_gen(SRC host.cpp)
    npu_op_kernel_sources(kernels OP_TYPE AddCustom KERNEL_FILE device.cpp)
    """
    project = write(tmp_path, {"CMakeLists.txt": lists, "host.cpp": HOST, "device.cpp": "", "main.cpp": ""})
    [operator], soc = project.operators(), project.settings.soc
    assert (project.settings.vendor, soc.name) == ("mine", "ascend950")
    assert operator.kernel_source("add_custom", soc) == tmp_path / "device.cpp" and not operator.tiling_sources(soc)
    assert project.options.flag("ASCEND_PACK_SHARED_LIBRARY")


def test_the_simple_layout_has_its_settings_in_config_cmake_and_is_a_library(tmp_path):
    config = 'if (NOT DEFINED ASCEND_COMPUTE_UNIT)\nset(ASCEND_COMPUTE_UNIT ascend310b CACHE STRING "")\nendif()'
    project = write(tmp_path, {"CMakeLists.txt": "project(p)", "cmake/config.cmake": config, "op_host/a.cpp": HOST})
    assert project.settings.soc.name == "ascend310b" and project.options.flag("ASCEND_PACK_SHARED_LIBRARY")
    assert ProjectOptions(tmp_path, {"ASCEND_COMPUTE_UNIT": "ascend950"}).compute_units == ["ascend950"]


def test_an_operator_of_a_repository_is_no_project_even_with_a_build_script(tmp_path):
    lists = "add_all_modules_sources(OPTYPE a ACLNNTYPE aclnn)"
    write(tmp_path, {"math/a/CMakeLists.txt": lists, "math/a/build.sh": "", "math/a/op_host/a_def.cpp": HOST})
    assert not isinstance(Repository.open(tmp_path / "math/a"), StandaloneProject)


@pytest.mark.parametrize(
    ("presets", "message"),
    [
        ("{", "CMakePresets.json:1:2: not valid JSON"),
        ('{"configurePresets": 3}', "expected"),
        ('{"configurePresets": [{"name": "a", "cacheVariables": {"vendor_name": "../up"}}]}', r":1:71: vendor_name"),
    ],
)
def test_unusable_presets_are_refused(tmp_path, presets, message):
    with pytest.raises(UsageError, match=message):
        write(tmp_path, {"op_host/a.cpp": HOST, "CMakePresets.json": presets})


def test_a_forgotten_copy_of_a_source_is_named(tmp_path):
    project = write(tmp_path, {"op_host/a.cpp": HOST, "op_host/a copy.cpp": HOST, "build.sh": ""})
    with pytest.raises(UsageError, match=r"a copy\.cpp and .*a\.cpp define the same operator"):
        project.select()
