import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import soc_named
from opsrepo.project.repository import Repository
from opsrepo.project.settings import Settings, read_settings
from tests.support.packages import write_tree

A2, A5 = soc_named("ascend910b"), soc_named("ascend950")
EVERY_SUBFOLDER = """
file(GLOB PARTS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/*)
foreach(PART ${PARTS})
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${PART}/CMakeLists.txt")
        add_subdirectory(${PART})
    endif()
endforeach()
"""


def operator(folder, arguments="", before="", files=()):
    name = folder.rpartition("/")[2]
    return {
        f"{folder}/CMakeLists.txt": f"{before}\nadd_all_modules_sources(OPTYPE {name} ACLNNTYPE aclnn {arguments})",
        **{f"{folder}/{file}": "" for file in (f"op_host/{name}_def.cpp", *files)},
    }


def repository(root, *parts):
    return Repository.open(write_tree(root, {name: text for part in parts for name, text in part.items()}))


def folders(operators):
    return [each.relative_folder for each in operators]


def names(paths):
    return [path.name for path in paths]


@pytest.mark.parametrize("base", ["", "ops/"])
def test_trees_and_classes_are_discovered(tmp_path, base):
    wanted = [base + folder for folder in ("math/abs", "new/gelu", "experimental/math/abs", "examples/demo")]
    others = ["scripts/opgen/template/add", "template/add", "math/template", "tests/ut", "build/x", ".venv/x"]
    repo = repository(tmp_path, *map(operator, wanted + [base + folder for folder in others]))
    assert folders(repo.operators()) == wanted
    assert [each.tree for each in repo.operators()] == ["main", "main", "experimental", "examples"]
    assert folders([repo.find("abs"), repo.find("abs", True), repo.find("demo")]) == [wanted[0], *wanted[2:]]
    assert folders([repo.find("experimental/math/abs"), repo.find("math/abs")]) == [wanted[2], wanted[0]]
    assert folders(repo.select()) == wanted[:2]
    assert folders(repo.select(experimental=True)) == [wanted[2]]
    assert Repository.open(tmp_path / wanted[2] / "op_host").root == tmp_path


def test_a_repository_of_only_experimental_operators_needs_no_flag(tmp_path):
    repo = repository(tmp_path, operator("ops/experimental/math/abs"))
    assert folders(repo.select()) == folders(repo.select(["abs"])) == ["ops/experimental/math/abs"]


def test_a_folder_that_defines_the_macro_is_a_root_and_no_operator(tmp_path):
    root = write_tree(tmp_path / "a/b", {"CMakeLists.txt": "macro(add_all_modules_sources)\nendmacro()"})
    assert Repository.open(root).root == root
    assert Repository.open(tmp_path).operators() == []


def test_dependencies_are_transitive_and_prefer_their_own_tree(tmp_path):
    repo = repository(
        tmp_path,
        operator("experimental/math/a", "DEPENDENCIES b"),
        operator("experimental/math/b", "DEPENDENCIES c a"),
        operator("math/b"),
        operator("math/c"),
        operator("math/lost", "DEPENDENCIES nowhere"),
    )
    assert folders(repo.select(["a"])) == ["experimental/math/a", "experimental/math/b", "math/c"]
    with pytest.raises(UsageError, match=r"lost/CMakeLists\.txt: in DEPENDENCIES: no operator named 'nowhere'"):
        repo.select(["lost"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("add_costum", "Did you mean 'add_custom'"),
        ("aclnnAddCustom", "Did you mean 'add_custom'"),
        ("twin", "a/twin and b/twin"),
        ("bare", "has no CMakeLists.txt"),
        ("..", "no operator named"),
        ("", "no operator named"),
    ],
)
def test_an_unusable_name_is_explained(tmp_path, name, message):
    repo = repository(tmp_path, *map(operator, ["a/add_custom", "a/twin", "b/twin"]), {"a/bare/op_host/x": ""})
    with pytest.raises(UsageError, match=message):
        repo.find(name)


def test_sources_follow_the_soc(tmp_path):
    before = """
    set(UNITS "ascend950" "mc62")
    add_kernel_sources(KERNEL_SRC arch35/k.cpp COMPUTE_UNITS ${UNITS} AUTO_SYNC FALSE)
    """
    files = ["op_host/abs_tiling.cpp", "op_host/arch35/abs_tiling_arch35.cpp", "op_host/abs_infershape.cpp"]
    files += ["op_graph/abs_proto.h", "op_graph/pass/p.cpp", "op_api/aclnn_abs.h", "examples/arch35/test_geir_abs.cpp"]
    arguments = "COMPUTE_UNIT ${UNITS} TILING_DIR arch35 other"
    found = repository(tmp_path / "a [b] $c", operator("math/abs", arguments, before, files)).find("abs")
    assert names(found.tiling_sources(A2)) == ["abs_tiling.cpp"]
    assert names(found.tiling_sources(A5)) == ["abs_tiling.cpp", "abs_tiling_arch35.cpp"]
    assert [found.kernel_source("abs", soc).relative_to(found.folder).as_posix() for soc in (A2, A5)] == [
        "op_kernel/abs.cpp",
        "op_kernel/arch35/k.cpp",
    ]
    assert (found.auto_sync(A2), found.auto_sync(A5)) == (True, False)
    others = found.inference_sources + found.graph_sources + found.proto_headers + found.api_headers
    assert names(others) == ["abs_infershape.cpp", "p.cpp", "abs_proto.h", "aclnn_abs.h"]
    assert (names(found.examples("graph")), found.examples("eager")) == (["test_geir_abs.cpp"], [])


def test_the_older_macro_is_called_from_op_host(tmp_path):
    call = "# 算子\r\nADD_MODULES_SOURCES(MODE PRIVATE OPTYPE a b ACLNNTYPE aclnn aclnn_inner)"
    files = {
        "CMakeLists.txt": EVERY_SUBFOLDER,
        "op_host/CMakeLists.txt": call.encode("gbk"),
        "tests/CMakeLists.txt": "never read (",
        **dict.fromkeys(["op_host/a_def.cpp", "op_host/b_def.cpp", "op_host/op_api/aclnn_b.cpp"], ""),
    }
    found = repository(tmp_path / "[x]", {f"math/ab/{name}": text for name, text in files.items()}).find("ab")
    assert [(source.name, kind) for source, kind in found.definitions] == [
        ("a_def.cpp", "aclnn"),
        ("b_def.cpp", "aclnn_inner"),
    ]
    assert names(found.api_sources) == ["aclnn_b.cpp"]


@pytest.mark.parametrize(
    ("place", "folder"), [("", "${CMAKE_CURRENT_SOURCE_DIR}"), ("op_host/", "${UP}"), ("op_host/", ".")]
)
def test_the_module_call_that_names_its_folder(tmp_path, place, folder):
    call = f"""get_filename_component(UP ${{CMAKE_CURRENT_SOURCE_DIR}}/.. ABSOLUTE)
        add_modules_sources(HOSTNAME x OPTYPE a ACLNNTYPE aclnn DIR {folder} COMPUTE_UNIT ascend910b TILING_DIR old)
        target_sources(${{OPHOST_NAME}}_opapi_obj PRIVATE ${{OPS_NN_DIR}}/lent.cpp)"""
    files = ["op_host/old/a_tiling.cpp", "op_host/op_tiling/x/more.cpp", "op_host/op_api/a.cpp", "op_graph/a_proto.h"]
    lists = {"nn/a/CMakeLists.txt": EVERY_SUBFOLDER} | {f"nn/a/{place}CMakeLists.txt": call}
    found = repository(tmp_path, operator("nn/a", files=files), lists).find("a")
    assert names(found.defining_files) == ["a_def.cpp"]
    assert [names(found.tiling_sources(soc)) for soc in (A2, A5)] == [["more.cpp", "a_tiling.cpp"], ["more.cpp"]]
    assert found.api_sources == (found.folder / "op_host/op_api/a.cpp", tmp_path / "lent.cpp")
    assert names(found.proto_headers) == ["a_proto.h"]
    assert found.host_include_dirs == (tmp_path / "common/inc/op_host", tmp_path / "nn", found.folder / "op_host")


def test_shared_host_headers_do_not_hide_the_toolkits_for_the_other_form_of_the_call(tmp_path):
    found = repository(tmp_path, operator("math/a"), {"common/inc/op_host/infershape_reduce_util.h": ""})
    assert (found.include_dirs, found.find("a").host_include_dirs) == ((tmp_path, tmp_path / "common/inc"), ())


def test_only_the_first_module_macro_counts(tmp_path):
    files = operator("math/a") | {"math/a/op_host/CMakeLists.txt": "add_modules_sources()"}
    files["math/a/CMakeLists.txt"] += EVERY_SUBFOLDER
    assert len(repository(tmp_path, files).find("a").definitions) == 1


def test_auto_sync_comes_from_the_repository_table_for_each_soc(tmp_path):
    table = """[{"name": "KLDiv", "compute_units": ["ascend950"], "auto_sync": false},
        {"name": "KLDiv", "compute_units": ["ascend910b"], "auto_sync": true},
        {"name": "Abs", "compute_units": ["ascend910b", "ascend950"], "auto_sync": {"ascend910b": false}}]"""
    config = {"scripts/kernel/binary_config/ascendc_config.json": table}
    repo = repository(tmp_path, config, *map(operator, ["math/abs", "math/kl_div", "math/other"]))
    settings = [(each.auto_sync(A2), each.auto_sync(A5)) for each in repo.operators()]
    assert settings == [(False, True), (True, False), (True, True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("add_all_modules_sources(OPTYPE bad", "no closing"),
        ("add_all_module_sources(OPTYPE bad ACLNNTYPE aclnn)", "Did you mean 'add_all_modules_sources'"),
        ("add_all_modules_sources(OPTYPE bad ACLNNTYPE ACLNN)", "Did you mean 'aclnn'"),
        ("add_all_modules_sources(optype bad ACLNNTYPE aclnn)", "write 'optype' as OPTYPE"),
        ("add_all_modules_sources(OPTYPE bad)", "same number of values"),
        ("add_all_modules_sources(OPTYPE bade ACLNNTYPE aclnn)", "Did you mean 'bad'"),
        ("add_all_modules_sources()", "no OPTYPE names it"),
    ],
)
def test_a_broken_operator_hides_no_other(tmp_path, text, message):
    repo = repository(tmp_path, operator("math/bad"), operator("math/good"), {"math/bad/CMakeLists.txt": text})
    bad, good = repo.select()
    assert message in bad.problem and "bad/CMakeLists.txt" in bad.problem
    assert good.problem is None


def test_settings_come_from_pyproject_then_version_cmake_then_defaults(tmp_path):
    assert read_settings(tmp_path) == Settings("math", "1.0.0", "custom", A2)
    write_tree(tmp_path, {"CMakeLists.txt": "project(any)\r\nSET(PKG_NAME transformer)\r\n"})
    assert read_settings(tmp_path).name == "transformer"
    write_tree(tmp_path, {"version.cmake": 'set_cann_package(ops_nn VERSION "9.1.0")'})
    assert read_settings(tmp_path) == Settings("nn", "9.1.0", "custom", A2)
    write_tree(tmp_path, {"pyproject.toml": '\ufeff[tool.opsrepo]\r\nname = "cv"\r\nsoc = "Ascend950"\r\n'})
    assert read_settings(tmp_path) == Settings("cv", "9.1.0", "custom", A5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.opsrepo]\nvendor_name = 'a'", "Did you mean 'vendor'"),
        ("[tool.opsrepo]\nvendor = '../a'", "ASCII letters"),
        ("[tool.opsrepo]\nsoc = 'ascend91b'", "Did you mean 'ascend910b'"),
        ("[tool.opsrepo]\nversion = 1.0", "string in quotes"),
        ("[tool.OpsRepo]\nname = 'a'", r"as \[tool.opsrepo\]"),
        ("[tool.opsrepo", "not valid TOML"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_way_out(tmp_path, text, message):
    with pytest.raises(UsageError, match=f"pyproject.toml: .*{message}"):
        read_settings(write_tree(tmp_path, {"pyproject.toml": text}))


@given(st.lists(st.sampled_from([b"[tool.opsrepo]\n", b"tool", b"soc", b"=", b"'a'", b"\n"]) | st.binary(max_size=2)))
def test_any_pyproject_gives_settings_or_an_error_naming_it(tmp_path, pieces):
    try:
        assert read_settings(write_tree(tmp_path, {"pyproject.toml": b"".join(pieces)})).name == "math"
    except UsageError as error:
        assert "pyproject.toml" in str(error)
