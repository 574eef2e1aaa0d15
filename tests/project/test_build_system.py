"""What is taken from the CMake files of the root and the classes, and the forms of sibling repositories."""

import pytest

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import soc_named
from opsrepo.project.repository import Repository
from tests.support.packages import write_tree

A2, A5 = soc_named("ascend910b"), soc_named("ascend950")
PLAIN = "add_all_modules_sources(OPTYPE a ACLNNTYPE aclnn)\n"
ROOT = """
project(demo)
set(TOP ${CMAKE_CURRENT_SOURCE_DIR})
execute_process(COMMAND false OUTPUT_VARIABLE PROBED)
while(PROBED)
endwhile()
if(NOT TOOLKIT)
    message(FATAL_ERROR "no toolkit")
endif()
include(cmake/targets.cmake)
include_directories(everyone /usr/include ${TOOLKIT}/include)
add_definitions(-DOPEN=1 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall)
add_ops_compile_options(OP_NAME ALL OPTIONS -DLEVEL=1)
add_subdirectory(helpers)
add_subdirectory(nn)
"""
TARGETS = """
set(ARCH old)
function(make_targets)
    if(NOT TARGET my_tiling_obj)
        target_include_directories(my_tiling_obj PRIVATE ${TOP}/tiling $<$<BOOL:${UNSET}>:${TOP}/never>)
    endif()
    target_include_directories(my_opapi_obj PRIVATE "$<BUILD_INTERFACE:${TOP}/api>;$<INSTALL_INTERFACE:never>")
    target_compile_definitions(my_tiling_obj PRIVATE PART="tiling" KIND=$<IF:$<BOOL:${UNSET}>,1,2>)
    target_compile_definitions(my_proto_obj PRIVATE PART="proto" $<$<BOOL:${UNSET}>:NEVER>)
    target_compile_definitions(some_library PRIVATE NEVER)
    target_include_directories(my_onnx_plugin_obj PRIVATE ${TOP}/never)
endfunction()
macro(add_modules_sources_by_arch)
    file(GLOB FOUND ${ARCH}/*.cpp *_fallback.cpp)
    target_sources(my_tiling_obj PRIVATE ${FOUND} ${TOP}/helpers/shared.cpp)
    target_include_directories(my_tiling_obj PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/${ARCH})
endmacro()
"""


def repository(root, files):
    return Repository.open(write_tree(root, {"pyproject.toml": "[tool.opsrepo]", **files}))


def operator(root, cmake, **files):
    sources = {"nn/a/CMakeLists.txt": cmake, "nn/a/op_host/a_def.cpp": "", **files}
    return repository(root, sources).find("a")


def relative(paths, root):
    return [path.relative_to(root).as_posix() for path in dict.fromkeys(paths)]


def test_folders_macros_and_sources_come_from_the_repositorys_own_cmake_code(tmp_path):
    found = repository(
        tmp_path,
        {
            "CMakeLists.txt": ROOT,
            "cmake/targets.cmake": TARGETS,
            "helpers/CMakeLists.txt": "target_include_directories(helper_headers INTERFACE inc)",
            "nn/CMakeLists.txt": "include_directories(shared)\nset(KIND aclnn_inner)\nadd_subdirectory(a)",
            "nn/a/op_host/CMakeLists.txt": "add_modules_sources_by_arch(OPTYPE a ACLNNTYPE ${KIND})\n"
            "target_compile_definitions(my_tiling_obj PRIVATE OWN)",
            **dict.fromkeys(["helpers/shared.cpp", "nn/a/op_host/a_def.cpp", "nn/a/op_host/a_fallback.cpp"], ""),
            **dict.fromkeys(["nn/a/op_host/old/split.cpp", "nn/a/op_host/new/split.cpp"], ""),
        },
    ).find("a")
    settings = found.compile_settings(A2)
    host = ["everyone", "helpers/inc", "tiling", "nn/shared", "nn/a/op_host/old"]
    assert relative(settings.include_dirs["host"], tmp_path) == host
    assert relative(settings.include_dirs["api"], tmp_path) == ["everyone", "helpers/inc", "api", "nn/shared"]
    assert settings.flags == {"host": ["-DOPEN=1", '-DPART="tiling"', "-DKIND=2", "-DOWN"], "api": ["-DOPEN=1"]}
    assert relative(found.tiling_sources(A2), found.folder) == ["op_host/old/split.cpp"]
    assert [kind for _, kind in found.definitions] == ["aclnn_inner"]
    assert found.kernel_macros(A2) == {"LEVEL": "1"}


@pytest.mark.parametrize("text", ["if(", "\0\xff", "include(CMakeLists.txt)", "foreach(I RANGE 9999999)\nendforeach()"])
def test_a_root_file_that_cannot_be_followed_stops_no_operator(tmp_path, text):
    assert len(operator(tmp_path, PLAIN, **{"CMakeLists.txt": text}).definitions) == 1


@pytest.mark.parametrize(
    ("cmake", "inner", "kinds"),
    [
        ("add_all_modules_sources(ACLNNTYPE aclnn_exclude)", None, ["aclnn_exclude"]),
        ("add_modules_sources(OPTYPE a)", "add_modules_sources(OPTYPE a ACLNNTYPE aclnn)", ["aclnn"]),
        ("add_modules_sources(OPTYPE a ACLNNTYPE no_need_aclnn)", None, []),
        ("add_subdirectory(op_host)", "target_sources(op_host_aclnnInner PRIVATE a_def.cpp)", ["aclnn_inner"]),
        ("", "if(BUILD_OPEN_PROJECT)\ntarget_sources(op_host_aclnn PRIVATE a_def.cpp)\nendif()", ["aclnn"]),
    ],
)
def test_the_ways_to_name_a_definition(tmp_path, cmake, inner, kinds):
    found = operator(tmp_path, cmake, **({"nn/a/op_host/CMakeLists.txt": inner} if inner else {}))
    assert [kind for _, kind in found.definitions] == kinds


def test_an_ai_cpu_kernel_may_have_helpers(tmp_path):
    cmake = "add_all_modules_sources(OPTYPE a ACLNNTYPE aclnn)\n"
    cmake += "target_sources(my_aicpu_obj PRIVATE op_kernel_aicpu/parts/helper.cpp)"
    found = operator(tmp_path, cmake, **{f"nn/a/op_kernel_aicpu/{n}.cpp": "" for n in ("a_aicpu", "parts/helper")})
    assert [source.name for source in found.aicpu_sources] == ["a_aicpu.cpp", "helper.cpp"]


def test_a_class_lends_its_common_folder_and_a_folder_may_group_operators(tmp_path):
    files = {
        "nn/a/CMakeLists.txt": "add_all_modules_sources(DEPENDENCIES mm.common b)",
        "mm/common/op_host/CMakeLists.txt": "add_modules_sources(OPTYPE common ACLNNTYPE aclnn_exclude)",
        "mm/common/op_host/shared_tiling.cpp": "",
        "mm/stages/CMakeLists.txt": "",
        "mm/stages/b/op_host/CMakeLists.txt": "add_modules_sources()",
    }
    found = repository(tmp_path, files)
    assert [each.relative_folder for each in found.operators()] == ["mm/stages/b", "nn/a"]
    _, shared, stage = found.select(["a"])
    assert (shared.name, [path.name for path in shared.tiling_sources(A2)]) == ("mm.common", ["shared_tiling.cpp"])
    assert (found.find(shared.relative_folder), found.find(stage.relative_folder)) == (shared, stage)


def test_the_operators_of_a_class_get_its_common_folder_unasked(tmp_path):
    files = dict.fromkeys(["mm/a/CMakeLists.txt", "nn/b/CMakeLists.txt"], "add_all_modules_sources()")
    found = repository(tmp_path, {**files, "mm/common/op_host/CMakeLists.txt": "add_modules_sources()"})
    assert [[each.name for each in found.select([name])] for name in "ab"] == [["a", "mm.common"], ["b"]]


@pytest.mark.parametrize(
    ("call", "macros", "auto_sync", "ignored"),
    [
        ("add_ops_compile_options(OP_NAME A OPTIONS --cce-auto-sync=off -DX=2 -Wall -O2)", {"X": "2"}, False, []),
        ('add_ops_compile_options(A OPTIONS "-DX -D Y=1" -UX)', {"Y": "1"}, True, []),
        ("add_ops_compile_options(Other OPTIONS -DX)", {}, True, []),
        ("add_ops_compile_options(A COMPUTE_UNIT Ascend950 OPTIONS -DX --strange)", {}, True, []),
        ("add_ops_compile_options(A COMPUTE_UNIT Ascend910B1 OPTIONS -DX)", {"X": "1"}, True, []),
        ("add_ops_compile_options(A OPTIONS -DX=1)\nadd_ops_compile_options(ALL OPTIONS -DX=2)", {"X": "1"}, True, []),
        ("npu_op_kernel_options(kernels A OPTIONS --cce-no-dcache-flush)", {}, True, ["--cce-no-dcache-flush"]),
        ("add_kernel_sources(OPTIONS -mllvm -x=1 -mllvm -cce-aicore-jump-expand=true)", {}, True, ["-mllvm -x=1"]),
        ("add_ops_tiling_keys(OP_NAME A TILING_KEYS 1 2)", {}, True, ["--tiling_key=1,2"]),
    ],
)
def test_kernel_options_are_honoured_or_named(tmp_path, call, macros, auto_sync, ignored):
    options = operator(tmp_path, PLAIN + call).kernel_options(A2, "A")
    assert (options.macros, options.auto_sync, len(options.warnings)) == (macros, auto_sync, len(ignored))
    for warning, option in zip(options.warnings, ignored, strict=True):
        assert f"CMakeLists.txt:2: warning: [kernel-option] {option} has no effect" in warning


MANUAL = "add_ops_compile_options(OP_NAME ${type} OPTIONS --cce-auto-sync=off)"


@pytest.mark.parametrize(
    ("top", "own", "is_known"),
    [
        (f"macro(manual type)\n{MANUAL}\nendmacro()", "manual(A)", True),
        ("macro(manual)\nadd_kernel_sources(AUTO_SYNC false)\nendmacro()", "manual()", True),
        (f"function(inner type)\n{MANUAL}\nendfunction()\nmacro(outer)\ninner(ALL)\nendmacro()\nouter()", "", True),
        (f"execute_process(COMMAND probe OUTPUT_VARIABLE FOUND)\nif(FOUND)\n{MANUAL}\nendif()", "", False),
    ],
)
def test_kernel_options_in_the_roots_functions_and_conditions_are_not_lost(tmp_path, top, own, is_known):
    found = repository(tmp_path, {"CMakeLists.txt": top, "nn/a/CMakeLists.txt": PLAIN + own}).find("a")
    options = found.kernel_options(A2, "A")
    assert (options.auto_sync, len(options.warnings)) == ((False, 0) if is_known else (True, 1))
    assert all("CMakeLists.txt:3: warning: [kernel-option]" in warning for warning in options.warnings)


def test_the_repositorys_table_gives_options_for_each_soc(tmp_path):
    table = '[{"name": "A", "compute_units": ["ascend910b", "ascend950"], "compile_options": {"ascend950": ["-DX"]}}]'
    found = operator(tmp_path, PLAIN, **{"scripts/kernel/binary_config/ascendc_config.json": table})
    assert (found.kernel_macros(A2, "A"), found.kernel_macros(A5, "A")) == ({}, {"X": "1"})


@pytest.mark.parametrize(
    ("definition", "suits"),
    [
        ('AddConfig("ascend950", config);', False),
        ('AddConfig("ascend950"); AddConfig( "ascend910b" );', True),
        ('AddConfig("ascend950"); AddConfig(soc);', True),
        ('AddConfig("ascend" "910b");', True),
        ('#include "socs.h"\nAddConfig("ascend950");', True),
        ("Configure(*this);", True),
    ],
)
def test_a_definition_is_passed_over_only_if_it_plainly_names_other_socs(tmp_path, definition, suits):
    assert operator(tmp_path, PLAIN, **{"nn/a/op_host/a_def.cpp": definition}).may_suit(A2) == suits


@pytest.mark.parametrize(
    ("value", "message"), [("'inc'", "must be a list"), ("['gone']", "'gone', which is no folder")]
)
def test_bad_include_dirs_name_the_file_and_the_way_out(tmp_path, value, message):
    with pytest.raises(UsageError, match=f"pyproject.toml: .*{message}"):
        repository(tmp_path, {"pyproject.toml": f"[tool.opsrepo]\ninclude_dirs = {value}"})
