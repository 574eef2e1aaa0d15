import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.cli.main import main
from opsrepo.model.errors import UsageError
from opsrepo.project.prototype_json import read_prototypes
from opsrepo.project.repository import Repository
from tests.support.cli import opsrepo, replace_once, succeeded

PROTOTYPE = """[{
  "op": "TopPick",
  "input_desc": [
    {"name": "x", "param_type": "required", "format": ["ND", "NCHW"], "type": ["fp16", "float"]},
    {"name": "bias", "param_type": "Optional", "type": ["half", "DT_FLOAT"]}
  ],
  "output_desc": [
    {"name": "y", "format": ["ND", "NCHW"], "type": ["float16", "fp32"]},
    {"name": "index", "format": "ND", "type": ["int32", "int64"]}
  ],
  "attr": [
    {"name": "axis", "type": "int"},
    {"name": "sizes", "param_type": "optional", "type": "listInt", "default_value": "{2, 3}"},
    {"name": "label", "param_type": "optional", "type": "str", "default_value": "a \\"); b"}
  ]
}]"""


def generate(folder, *more, text=PROTOTYPE):
    (folder / "op.json").write_text(text)
    return main(
        ["msopgen", "gen", "-i", str(folder / "op.json"), "-c", "ai_core-Ascend910B", "-out", str(folder), *more]
    )


def test_every_spelling_is_read(tmp_path):
    (tmp_path / "op.json").write_text(PROTOTYPE)
    [requested] = read_prototypes(tmp_path / "op.json")
    definition = requested.definition
    assert definition.describe_column(1) == "x=float32/NCHW, bias=float32, y=float32/NCHW, index=int64"
    assert [each.presence for each in definition.inputs] == ["required", "optional"]
    assert [(each.type, each.required, each.default) for each in definition.attributes] == [
        ("int", True, None),
        ("list_int", False, [2, 3]),
        ("string", False, 'a "); b'),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + PROTOTYPE.encode(),
        PROTOTYPE.replace("\n", "\r\n").encode(),
        PROTOTYPE[1:-1].encode(),
        PROTOTYPE.encode("utf-16"),
        ('// "注释\n' + PROTOTYPE.replace('"int"},', '"int",}, /* a,\n] */').replace("}]", "},]")).encode("gbk"),
    ],
    ids=["BOM", "CRLF", "single object", "UTF-16", "comments and trailing commas"],
)
def test_a_file_as_users_save_it_reads_the_same(tmp_path, saved):
    (tmp_path / "clean.json").write_text(PROTOTYPE)
    (tmp_path / "saved.json").write_bytes(saved)
    clean, other = (read_prototypes(tmp_path / name)[0].definition for name in ("clean.json", "saved.json"))
    assert clean == other


@pytest.mark.parametrize("command", ["msopgen", "genop"])
@pytest.mark.parametrize(
    ("old", "new", "at", "cause"),
    [
        ('["ND", "NCHW"], "type": ["fp16"', '["ND"], "type": ["fp16"', '["ND"]', "format list of 'x' has length 1"),
        ('["int32", "int64"]', '["int32"]', '["int32"]', "type list of 'index' has length 1"),
        ('"fp32"', '"fp33"', '"fp33"', "unknown dtype 'fp33'"),
        ('"TopPick"', '"../Top"', '"../Top"', "not an identifier"),
        ('"bias"', '"2nd"', '"2nd"', "not an identifier"),
        ('"bias"', '"class"', '"class"', "C++ keyword"),
        ('"bias"', '"X"', '"X"', "used twice"),
        ('"format": "ND"', '"format": "DN"', '"DN"', "unknown format"),
        ('"listInt"', '"tensor"', '"tensor"', "unknown attribute type"),
        ('"{2, 3}"', '"two"', '"two"', "not of its type"),
        ('"input_desc": [', '"inputs_desc": [ ', "[ \n", "Did you mean 'input_desc'"),
        ('"int"},', '/* a */ "int" 7},', "7},", "not valid JSON"),
    ],
)
def test_a_fault_is_refused_at_its_place_and_nothing_is_written(tmp_path, capsys, command, old, new, at, cause):
    text = PROTOTYPE.replace(old, new)
    if command == "msopgen":
        assert generate(tmp_path, text=text) == 2
    else:
        (tmp_path / "op.json").write_text(text)
        assert main(["genop", "-C", str(tmp_path), "math/top_pick", "--json", str(tmp_path / "op.json")]) == 2
    before = text[: text.index(at)]
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    error = capsys.readouterr().err
    assert f"op.json:{line}:{column}: " in error and cause in error
    assert os.listdir(tmp_path) == ["op.json"]


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "type"]), inner),
    max_leaves=3,
)


@given(st.data(), JSON_VALUES)
def test_any_value_in_any_place_is_read_or_refused(tmp_path_factory, data, value):
    document = holder = json.loads(PROTOTYPE)
    key = 0
    while isinstance(holder[key], list | dict) and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = value
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps(document))
    try:
        assert read_prototypes(path)[0].definition.outputs
    except UsageError as error:
        assert str(error).startswith(f"{path}:1:")


def test_edited_sources_are_never_overwritten_and_another_operator_can_join_them(tmp_path, capsys):
    assert generate(tmp_path) == generate(tmp_path) == 0
    assert os.access(tmp_path / "build.sh", os.X_OK) and any((tmp_path / "framework").iterdir())
    for name in ("op_kernel/top_pick.cpp", "build.sh"):
        (tmp_path / name).write_text("mine")
    assert generate(tmp_path) == 2
    assert "op_kernel/top_pick.cpp" in capsys.readouterr().err
    assert generate(tmp_path, "-m", "1", text=PROTOTYPE.replace("TopPick", "KLDivV2")) == 0
    assert (tmp_path / "op_kernel/top_pick.cpp").read_text() == (tmp_path / "build.sh").read_text() == "mine"
    assert [each.name for each in Repository.open(tmp_path).operators()] == ["kl_div_v2", "top_pick"]


def test_a_project_runs_as_generated_on_a_soc_without_padded_copies(tmp_path):
    assert generate(tmp_path, "-c", "ai_core-Ascend310P3") == 0
    done = succeeded(opsrepo(tmp_path, "run_example", "top_pick", "eager"))
    assert "y = 0 1 2 3 0 1 2 3" in done.stdout and "index = 0 0 0 0" in done.stdout
    assert "emulated ascend310p" in done.stdout + done.stderr and "warning" not in done.stderr


def test_check_finds_an_overflow_in_tiling_that_stands_beside_the_definition(tmp_path):
    text = '{"op": "Wide", "input_desc": {"name": "x", "type": "int8"}, "output_desc": {"name": "y", "type": "int8"}}'
    assert generate(tmp_path, text=text) == 0
    host = tmp_path / "op_host/wide.cpp"
    replace_once(host, "size > INT32_MAX", "size < 0")
    line = host.read_text().partition("set_size")[0].count("\n") + 1
    done = opsrepo(tmp_path, "check", "wide", "--tiling-only", "--effort", "0.001")
    assert done.returncode == 1 and f"wide.cpp:{line}: error: [host-fault] tiling overflows" in done.stdout
