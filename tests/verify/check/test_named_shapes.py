"""The language of named shapes, apart from any operator's code."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.shapes.table import declared_in
from opsrepo.shapes.writing import declaration, entries_of


def tensor(name, presence="required", dtype="float32"):
    return Parameter(name, presence, (dtype_named(dtype),), ("ND",))


DEFINITION = OperatorDefinition(
    "Mixer",
    (tensor("x"), tensor("w"), tensor("index", dtype="int32"), tensor("bias", "optional"), tensor("parts", "dynamic")),
    (tensor("y"),),
    (Attribute("groups", "int", False, 1), Attribute("axes", "list_int", False, []), Attribute("mode", "string", True)),
)


def named(*texts):
    def entry(text):
        kind, _, rest = (
            text.rpartition(" ") if text.startswith(("attr ", "range ", "elements ")) else ("shape", "", text)
        )
        return Entry(kind, *rest.split("=", 1))

    return read_named(DEFINITION, [*map(entry, texts)])


def test_constants_a_lead_and_expressions():
    shapes = named("x=...,N", "w=2*N,3", "y=...,N//2+1", "bias=none", "parts=N,(N+1)+4")
    assert shapes.shapes((5, 7, 10)) == {
        "x": ((5, 7, 10),),
        "w": ((20, 3),),
        "bias": (),
        "parts": ((10, 11), (4,)),
        "y": ((5, 7, 6),),
    }
    assert shapes.main_shape((10,)) == (10,)
    assert shapes.fit(()) is None


def test_names_in_attributes_ranges_and_elements():
    shapes = named("x=M,G*K", "attr groups=G", "attr axes=[0,M-1]", "range index=0,M-1", "elements w=M,K")
    point = shapes.point({"M": 6, "G": 4, "K": 3})
    assert shapes.attribute_values(point) == {"groups": 4, "axes": [0, 5]}
    assert shapes.numbers(shapes.ranges["index"], point) == [0, 5]
    assert shapes.numbers(shapes.elements["w"], point) == [6, 3]
    # With no rows, no index is legal.
    assert shapes.extents(shapes.fit((0, 4, 3)))["M"] == 1


@given(st.integers(0, 500), st.integers(0, 500), st.integers(1, 64), st.integers(0, 2000))
def test_a_fitted_extent_is_the_nearest_multiple_in_its_range(low, span, step, wanted):
    allowed = [n for n in range(low, low + span + 1) if n % step == 0]
    if not allowed:
        with pytest.raises(UsageError, match="this range is empty"):
            named("x=N", f"N={low}..{low + span}:{step}")
    else:
        nearest = next((n for n in allowed if n >= wanted), allowed[-1])
        assert named("x=N", f"N={low}..{low + span}:{step}").fit((wanted,)) == (nearest,)


def test_an_exact_division_moves_to_an_extent_that_it_divides():
    assert named("x=M,N", "y=M,N/8").fit((3, 13)) == (3, 16)


@given(st.lists(st.integers(1, 9), max_size=3), st.integers(1, 99), st.integers(1, 99))
def test_shapes_give_back_the_extents_that_made_them(lead, rows, half):
    shapes = named("x=...,M,2*H", "w=H+1,M")
    point = (*lead, rows, half)
    assert shapes.match(shapes.shapes(point)) == shapes.extents(point)
    assert shapes.match({"x": [(*lead, rows, 2 * half + 1)]}) is None
    assert shapes.size(point) == max(math.prod(lead) * rows * 2 * half, (half + 1) * rows)


EVERYTHING = (
    *("x=...,M,N", "w=min(M,N)", "parts=(M+N),2+N", "bias=none", "y=scalar", "N=16..4096:16", "M=3", "...=2,5"),
    *("attr groups=N//16", "attr axes=[0,M]", "attr mode=it's", "range index=0,M-1", "elements w=1,-2"),
)


def test_what_is_written_reads_back_the_same(tmp_path):
    shapes = named(*EVERYTHING)
    assert read_named(DEFINITION, list(entries_of(shapes))) == shapes
    (tmp_path / "golden.py").write_text(declaration([shapes, named("x=N")]))
    read = [read_named(DEFINITION, each) for each in declared_in(tmp_path / "golden.py", DEFINITION)]
    assert read == [shapes, named("x=N")]


@pytest.mark.parametrize(
    "text",
    [
        '{"x": "...,N", "w": "2*N"}',
        '{"x": (..., "N"), "w": ["2 * N"]}',
        '{"x": "[…，N]", "w": {"shape": "（2×N）"}}',
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n")])
def test_spellings_of_a_declaration(tmp_path, text, encoding, newline):
    source = f"# 形状\nimport no_such_module\n__shapes__: dict = {text}\n".replace("\n", newline)
    (tmp_path / "golden.py").write_bytes(source.encode(encoding))
    (entries,) = declared_in(tmp_path / "golden.py", DEFINITION)
    assert read_named(DEFINITION, entries) == named("x=...,N", "w=2*N")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["x=M,,N"], "--shape x=M,,N: write numbers and names between commas, such as M,2*N.\n    M,,N\n      ^"),
        (["x=M,...,N"], "can only be the start of a shape.\n    M,...,N\n      ^"),
        (["x=M,N**2"], "an extent holds only"),
        (["x=__import__('os')"], "an extent holds only"),
        (["x=MxN"], "as in M,N"),
        (["x=" + "N," * 300], "longer than 400"),
        (["x=M,N", "x=N,M"], "--shape x=N,M: this contradicts x=M,N"),
        (["x=N", "N=9..3"], "--shape N=9..3: this range is empty"),
        (["x=N", "N=1..64:16", "N=20"], "--shape N=20: this contradicts N=1..64:16"),
        (["x=N", "w=N-N-1"], "no extents fit"),
        (["x=N", "w=N/0"], "no extents fit"),
        (["x=N", "K=1..4"], "--shape K=1..4: Mixer has no tensor 'K'"),
        (["x=M,N", "bais=N"], "Did you mean 'bias'"),
        (["x=N", "w=none"], "'w' is not optional"),
        (["x=N", "attr groups=n"], "--attr groups=n: no shape has the dimension 'n'. Did you mean 'N'?"),
        (["x=N", "range index=0,1,N"], "write LOW,HIGH"),
        (["x=N", "range y=0,N"], "has no input 'y'"),
    ],
)
def test_a_bad_declaration_shows_its_place(texts, message):
    with pytest.raises(UsageError) as refusal:
        named(*texts)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"x": "M,N",\n"w": "N N"}', "golden.py:3: __shapes__['w']: write numbers"),
        ('{"x": (M, N)}', "golden.py:1: __shapes__: write it out as a dictionary"),
        ("dict(x='N')", "golden.py:1: __shapes__: write it out as a dictionary"),
        ('{"x": {"size": "N"}}', "and no 'size'"),
        ('{"x": "N", "groups": 0.5}', "__shapes__['groups']: attribute 'groups' of Mixer has type int"),
        ('{"x": "N"', "its __shapes__ cannot be read"),
    ],
)
def test_a_bad_golden_file_names_its_line(tmp_path, text, message):
    (tmp_path / "golden.py").write_text(f"__shapes__ = {text}\n")
    with pytest.raises(UsageError) as refusal:
        [read_named(DEFINITION, each) for each in declared_in(tmp_path / "golden.py", DEFINITION)]
    assert message in str(refusal.value)


@given(st.text("MN2310,.+-*/%()[] x:", max_size=12), st.text("0129.:-N", max_size=6))
def test_any_text_is_read_or_refused(shape, limit):
    try:
        shapes = named(f"x={shape}", "w=N", f"N={limit}")
    except UsageError as refusal:
        assert str(refusal).startswith("--shape ")
    else:
        assert all(map(shapes.allows, shapes.trial_points()))
