import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.errors import UsageError
from opsrepo.project.cmake import evaluate
from tests.support.packages import write_tree


def calls(folder, text, **variables):
    write_tree(folder, {"CMakeLists.txt": text})
    return [call.arguments for call in evaluate(folder / "CMakeLists.txt", variables)]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ('F (a "b c" # no)\n [=[${d}]]=] #[[ no\n) ]] e\\ f)', ("a", "b c", "${d}]", "e f")),
        ('set(A x "y")\nlist(APPEND A z)\nf(${A} "${A}" ${UNSET})', ("x", "y", "z", "x;y;z")),
        ('set(N B)\nset(AB 1 CACHE STRING "")\nf(${A${N}} \\${N})', ("1", "${N}")),
        ("set(A a b c)\nlist(REMOVE_ITEM A b)\nlist(FILTER A EXCLUDE REGEX ^c)\nf(${A})", ("a",)),
        ("foreach(I RANGE 5)\nif(I EQUAL 1)\ncontinue()\nelseif(I GREATER 2)\nbreak()\nendif()\n"
         "list(APPEND A ${I})\nendforeach()\nf(${A})", ("0", "2")),
        ("function(g)\nf(no)\nendfunction()\nf(yes)\nreturn()\nf(no)", ("yes",)),
    ],
)  # fmt: skip
def test_arguments_are_those_that_cmake_would_pass(tmp_path, text, arguments):
    assert calls(tmp_path, text) == [arguments]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("ON", True),
        ("UNSET", False),
        ("NOT UNSET AND NOT OFF", True),
        ('"${SOC}" STREQUAL "a"', True),
        ("SOC STREQUAL a", True),
        ('"SOC" STREQUAL a', False),
        ('NOT LIST OR "y" IN_LIST LIST', True),
        ("ON OR ON AND OFF", False),
        ("ON OR (ON AND OFF)", True),
        ("SOC MATCHES ^b", False),
        ("DEFINED SOC AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt", True),
    ],
)
def test_conditions(tmp_path, condition, holds):
    text = f"IF({condition})\nif(OFF)\nelse()\nf(yes)\nendif()\nELSE()\nf(no)\nENDIF()"
    assert calls(tmp_path, text, SOC="a", LIST="x;y") == [("yes" if holds else "no",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nf(a", r":2: 'f\(' has no closing"),
        ('f("a)', ":1: a quote"),
        ("f（a）", "expected a CMake command"),
        ("if(ON)", "no endif"),
        ("endif()", "no block is open"),
        ("string(MD5 B a)\nf(${B})", ":2: .*does not evaluate"),
        ("if(a VERSION_LESS b)\nendif()", "not one that opsrepo reads"),
        ("message(FATAL_ERROR stop)", "stop"),
        ("add_subdirectory(.)", "without end"),
        ("foreach(I RANGE 999999999)\nendforeach()", "more than 100,000"),
        ("set(A x)\nforeach(I RANGE 99)\nset(A ${A}${A})\nendforeach()", "grows past"),
    ],
)
def test_what_cannot_be_followed_is_an_error_with_its_place(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        calls(tmp_path, text)


PIECES = (
    'set( if( endif() else() foreach( endforeach() list( file( f( ) ( A NOT AND MATCHES GLOB RANGE ${A} ${ " [[ ]] #'
)


@given(st.lists(st.sampled_from([*PIECES.encode().split(), b"\n", b"\\"]) | st.binary(max_size=2), max_size=25))
def test_any_bytes_give_calls_or_an_error_naming_the_file(tmp_path, pieces):
    try:
        assert isinstance(calls(tmp_path, b" ".join(pieces)), list)
    except UsageError as error:
        assert "CMakeLists.txt" in str(error)
