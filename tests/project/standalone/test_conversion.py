from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.cli.main import main
from opsrepo.model.definition import OperatorDefinition
from opsrepo.scaffold.conversion.declarations import read_declarations, written
from opsrepo.scaffold.conversion.layout import Sources, arrange

PROJECT = Path(__file__).with_name("project")
HOST = (PROJECT / "op_host/shift.cpp").read_text()
KERNEL = (PROJECT / "op_kernel/shift/entry.cpp").read_text()


def arranged(host=HOST, kernel=KERNEL):
    others = {"op_kernel/shift.cpp": kernel, "op_host/shift_tiling.h": (PROJECT / "op_host/shift_tiling.h").read_text()}
    return arrange(Sources("shift", OperatorDefinition("Shift", (), ()), host, "op_kernel/shift.cpp", others))


def test_each_file_gets_what_its_function_needs_and_no_more():
    files = arranged().files
    definition, tiling, shapes = (files[f"op_host/shift_{part}.cpp"] for part in ("def", "tiling", "infershape"))
    assert 'AICore().AddConfig("ascend910")' in definition and "Set" not in definition and "FIRST" not in definition
    assert "IMPL_OP_INFERSHAPE(Shift).InferShape(ge::InferShape);" in shapes
    assert "FIRST = 0;  // the only input" in shapes and "inline const gert::Shape& Same" in shapes
    assert "Plan" not in shapes and "shift_tiling.h" not in shapes and "InferShape" not in tiling
    assert "GET_TPL_TILING_KEY(static_cast<uint64_t>(length < 4 ? 7 : 20))" in tiling


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("constexpr int FIRST", "static int FIRST", "share the variable FIRST"),
        ("namespace ge {", "#if A\n#endif\nnamespace ge {", "#if"),
        ("SetInferShape(ge::InferShape)", "SetInferShape([](auto*) { return 0u; })", "other than a function's name"),
    ],
)
def test_a_host_source_that_cannot_be_split_safely_stays_whole(old, new, reason):
    result = arranged(host=HOST.replace(old, new))
    assert new in result.files["op_host/shift_def.cpp"] and "op_host/shift_tiling.cpp" not in result.files
    assert any("left whole" in task and reason in task for task in result.left_to_do)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("LONG_KEY 20", "LONG_KEY (4 * 5)", "LONG_KEY is not plainly one number"),
        ("int32_t step = 0", "int32_t step = TILING_KEY_VAR", "uses TILING_KEY_VAR"),
        ("#define LONG", "bool Short() { return TILING_KEY_IS(7); }\n#define LONG", "outside its entry function"),
    ],
)
def test_keys_that_cannot_be_templated_safely_stay(old, new, reason):
    kernel = KERNEL.replace(old, new)
    result = arranged(kernel=kernel)
    assert result.files["op_kernel/shift.cpp"] == kernel
    assert "GET_TPL_TILING_KEY" not in result.files["op_host/shift_tiling.cpp"]
    assert any("key template" in task and reason in task for task in result.left_to_do)


PIECES = [
    "const int A[] = {1, 2};",
    'const char* B = "} // namespace";',
    "struct C { int f() { return 1; } } c;",
    "auto d = [](int x) { return x; };",
    "/* } */ int E(int x = 1) { if (x) { return '}'; } return 0; }",
    "#define F(x) \\\n    { x; }",
    "bool operator==(C a, C b) { return true; }",
    "template <typename T = int> T G(T x) { return x; }",
]


@given(st.lists(st.tuples(st.sampled_from([(), ("a",), ("a", ""), ("b",)]), st.sampled_from(PIECES))))
def test_declarations_are_found_whole_in_their_namespaces(pieces):
    text = "".join(
        "".join(f"namespace {name} {{\n" for name in scope) + f"{piece}\n" + "}\n" * len(scope)
        for scope, piece in pieces
    )
    for _ in range(2):
        found = read_declarations(text)
        assert [(each.namespaces, each.text.strip()) for each in found] == pieces
        text = written(found)


def test_nothing_is_written_into_the_project(tmp_path, capsys):
    for name in ("op_host", "op_kernel"):
        (tmp_path / name).mkdir()
    assert main(["convert", "-C", str(tmp_path), str(tmp_path)]) == 2
    assert "opsrepo -C REPOSITORY convert" in capsys.readouterr().err
    assert len(list(tmp_path.rglob("*"))) == 2
