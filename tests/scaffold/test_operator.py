import codecs
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.errors import UsageError
from opsrepo.project.repository import Repository
from opsrepo.scaffold import changes
from opsrepo.scaffold.naming import check_operator_name
from opsrepo.scaffold.operator import generate_operator
from tests.support.cli import run

OPS = Path(__file__).parents[2] / "ops"
SPEC = "experimental/math/add_custom"
CLASS_LOOP = b"foreach(class ${OPS_CATEGORY_LIST})\n  add_subdirectory(${class})\nendforeach()\n"


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None for path in paths}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_our_add_custom_is_exactly_what_genop_writes(tmp_path):
    assert snapshot(generate_operator(tmp_path, SPEC).folder) == snapshot(OPS / SPEC)


def test_our_matmul_leaky_relu_is_exactly_what_genop_writes(tmp_path):
    spec = "experimental/math/matmul_leaky_relu"
    assert snapshot(generate_operator(tmp_path, spec, matmul=True).folder) == snapshot(OPS / spec)


def test_every_file_takes_the_new_name_and_the_operator_is_discovered(tmp_path):
    folder = generate_operator(tmp_path, "nn/log1p_v2").folder
    everything = repr(snapshot(folder))
    assert not re.search(r"(?i:add_?custom)|NAME|\{\{ ", everything)
    assert "OP_ADD(Log1pV2)" in everything
    operator = Repository.open(tmp_path).find("log1p_v2")
    assert (operator.folder, operator.problem) == (folder, None)
    assert [len(operator.examples(mode)) for mode in ("eager", "graph")] == [1, 1]


@pytest.mark.parametrize("spelling", ["ops/math/foo", "math/foo/", "./math//foo", "math\\foo", "{root}/math/foo"])
def test_spellings_of_one_place(tmp_path, spelling):
    root = tmp_path / "算子 'a'" / "ops"
    assert generate_operator(root, spelling.format(root=root)).folder == root / "math" / "foo"


def test_a_second_run_changes_nothing_even_after_windows_saved_the_files(tmp_path):
    first = generate_operator(tmp_path, SPEC)
    assert not first.already_identical
    for path in first.created:
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    (first.folder / "notes.txt").write_text("mine")
    before = snapshot(tmp_path)
    assert generate_operator(tmp_path, SPEC).already_identical
    assert snapshot(tmp_path) == before


def test_edited_files_are_named_and_nothing_is_written(tmp_path):
    folder = generate_operator(tmp_path, SPEC).folder
    write(folder, {"op_kernel/add_custom.h": b"mine", "README.md": b""})
    (folder / "op_host/add_custom_def.cpp").unlink()
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match=r"writes:\n  README.md\n  op_kernel/add_custom.h\nNothing was changed"):
        generate_operator(tmp_path, SPEC)
    assert snapshot(tmp_path) == before


def test_a_deleted_file_is_written_again(tmp_path):
    readme = generate_operator(tmp_path, SPEC).folder / "README.md"
    readme.unlink()
    assert generate_operator(tmp_path, SPEC).created == (readme,)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("foo", "Write CLASS/NAME"),
        ("", "Write CLASS/NAME"),
        ("experimental/foo", "Write CLASS/NAME"),
        ("other/math/foo", "Write CLASS/NAME"),
        ("../foo", "cannot be a class"),
        ("/math/foo", "Write CLASS/NAME"),
        ("数学/foo", "cannot be a class"),
        ("build/foo", "never looked for"),
        ("math/tests", "never looked for"),
        ("math/xor", "C++ keyword. Try 'xor_custom'"),
        ("math/half", "type in Ascend C"),
        ("math/3d_pool", "start with a letter"),
        ("math/my-op", "Try 'my_op'"),
        ("math/AddCustom", "Try 'add_custom'"),
        ("math/conv_3d", "type Conv3d, whose kernel would be looked for as 'conv3d'. Try 'conv3d'"),
        ("math/foo__bar", "Try 'foo_bar'"),
        ("math/foo_tiling", "'_tiling'"),
        ("math/" + "a" * 300, "at most 100"),
    ],
)
def test_unusable_names(tmp_path, spec, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        generate_operator(tmp_path / "ops", spec)
    assert snapshot(tmp_path) == {}


@given(st.lists(st.sampled_from(["a", "B", "3", "_", "-", "if", "_tiling", "Op"]), max_size=6).map("".join))
def test_a_refused_ascii_name_gets_a_suggestion_that_is_accepted(name):
    try:
        check_operator_name(name)
    except UsageError as error:
        suggestions = re.findall(r"Try '(.*)'", str(error))
        assert len(suggestions) == 1, error
        check_operator_name(suggestions[0])


def test_a_name_may_repeat_between_trees_but_not_within_one(tmp_path):
    generate_operator(tmp_path, "math/foo")
    assert generate_operator(tmp_path, "experimental/math/foo").created
    with pytest.raises(UsageError, match="math/foo is already an operator"):
        generate_operator(tmp_path, "nn/foo")
    with pytest.raises(UsageError, match="letter case"):
        generate_operator(tmp_path, "Math/bar")


def test_a_new_class_joins_the_class_list_and_other_bytes_stay(tmp_path):
    head = "# 算子 (分类)\r\n".encode("gbk") + b'set(OPS_CATEGORY_LIST\r\n  "math" # not nn (yet)\r\n'
    write(tmp_path, {"CMakeLists.txt": CLASS_LOOP, "cmake/variables.cmake": head + b")\r\n"})
    result = generate_operator(tmp_path, "nn/foo")
    assert result.extended == (tmp_path / "cmake/variables.cmake",)
    assert result.extended[0].read_bytes() == head + b'  "nn"\r\n)\r\n'
    assert tmp_path / "nn/CMakeLists.txt" in result.created
    assert generate_operator(tmp_path, "nn/bar").extended == ()


def test_an_experimental_class_is_added_only_to_its_own_tree(tmp_path):
    write(tmp_path, {"CMakeLists.txt": b"set(OPS_CATEGORY_LIST math)\n", "experimental/CMakeLists.txt": CLASS_LOOP})
    assert generate_operator(tmp_path, "experimental/math/foo").extended == ()
    (lists,) = generate_operator(tmp_path, "experimental/nn/bar").extended
    assert lists.read_bytes() == CLASS_LOOP + b"add_subdirectory(nn)\n"


def test_a_class_that_lists_its_operators_gains_one(tmp_path):
    write(tmp_path, {"math/CMakeLists.txt": b"add_subdirectory(foo)\n# add_subdirectory(bar)"})
    assert generate_operator(tmp_path, "math/foo").extended == ()
    (lists,) = generate_operator(tmp_path, "math/bar").extended
    assert lists.read_bytes().endswith(b"# add_subdirectory(bar)\nadd_subdirectory(bar)\n")


def test_a_file_in_the_way_leaves_nothing_behind(tmp_path):
    write(tmp_path, {"math/foo/op_kernel": b"mine"})
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="op_kernel is not a folder"):
        generate_operator(tmp_path, "math/foo")
    assert snapshot(tmp_path) == before


def test_an_interruption_leaves_nothing_behind(tmp_path, monkeypatch):
    def interrupted(path, text, executable):
        if path.suffix == ".py":
            raise KeyboardInterrupt
        path.write_text(text)

    monkeypatch.setattr(changes, "write_file", interrupted)
    with pytest.raises(KeyboardInterrupt):
        generate_operator(tmp_path, SPEC)
    assert snapshot(tmp_path) == {}


def test_a_string_default_stays_text_and_is_utf_8_under_any_locale():
    code = r"from opsrepo.codegen.prototype import literal; print(literal('\"*/??/\n\\\u4e2d'))"
    done = run([sys.executable, "-c", code], LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    assert done.stdout == r'"\042*/\077\077/\012\134\344\270\255"' + "\n"
