import json
import math
import struct

import pytest

from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.soc import DEFAULT_SOC, soc_named
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import compile_host_source, describe_operators, recorded_definitions
from opsrepo.toolchain.host_side.op_def import DefinitionError, read_definition
from tests.support.host_sources import SOURCES, marked_lines

SOURCE = SOURCES / "definitions.cpp"


@pytest.fixture(scope="module")
def define(compiler, tmp_path_factory):
    compiled = tmp_path_factory.mktemp("definitions") / "definitions.o"
    compile_host_source(compiler, SOURCE, compiled, SOURCES, [])
    recorded = recorded_definitions(compiler, compiled, SOURCES, SOURCE)
    return lambda op_type, soc="ascend910b": read_definition(recorded[op_type], soc_named(soc), SOURCES)


def columns(definition):
    return [definition.describe_column(column) for column in range(definition.column_count)]


def test_parallel_lists_make_one_column_each(define):
    plain = define("Plain")
    assert columns(plain) == ["x=float16, y=float16, x=float32", "x=int32/NCHW, y=int32/NCHW, x=bfloat16"]
    assert [p.contiguity for p in plain.inputs] == [None, "auto"]
    assert (plain.outputs[0].presence, plain.outputs[0].shape_depends_on_compute) == ("dynamic", True)
    assert plain.strict_formats and plain.launch_with_empty_outputs and plain.sets_functions
    assert plain.config["dynamicRankSupport.flag"] == "true"
    assert plain.ai_cpu_config is None


def test_attributes_keep_their_order_and_defaults(define):
    attributes = define("Plain").attributes
    assert [(a.name, a.type, a.required, a.default) for a in attributes[:-1]] == [
        ("count", "int", True, None),
        ("alpha", "float", False, 0.1),
        ("mode", "string", False, 'a "b"\n和'),
        ("keep", "bool", False, False),
        ("axes", "list_int", False, [-(2**63), 2]),
        ("flags", "list_bool", False, [True, False]),
        ("pads", "list_list_int", False, [[1, 2], []]),
    ]
    assert attributes[5].version == 2
    assert struct.pack("<2f", *attributes[-1].default) == b"\xff\xff\x7f\x7f" + struct.pack("<f", -math.inf)


def test_free_lists_multiply_and_followers_do_not(define):
    lists = define("Lists")
    assert sorted(columns(lists)) == sorted(
        f"a={a}, index={i}, twin={i}, scale={a}, steps=int64, out={i}, mask=bool"
        for a in ("float32", "float16")
        for i in ("int32", "int64")
    )
    _, index, _, scale, steps = lists.inputs
    assert (index.value_depend, index.value_depend_in_tiling_only) == ("optional", True)
    assert (scale.passed_as, scale.converted_to) == ("scalar", "a")
    assert (steps.presence, steps.passed_as, steps.converted_to.name) == ("optional", "scalar_list", "int64")
    assert [(p.shape_follows, p.dtype_follows) for p in lists.outputs] == [("index", "twin"), ("a", None)]
    assert not lists.sets_functions


def test_a_soc_overrides_only_what_it_states(define):
    assert columns(define("PerSoc")) == ["x=float32, y=float32", "x=bfloat16, y=bfloat16"]
    small = define("PerSoc", "ascend310p")
    assert columns(small) == ["x=float16, y=float16"]
    assert (small.inputs[0].presence, small.inputs[0].contiguity) == ("optional", "auto")
    assert small.config == {"dynamicShapeSupport.flag": "true", "opFile.value": "per_soc_small"}
    assert define("PerSoc", "ascend910_93").config == {"added.value": "late"}


def test_a_soc_that_is_not_named_is_still_described(define):
    other = define("PerSoc", "ascend950")
    assert other.socs == ("ascend910b", "ascend310p", "kirinx90", "ascend910_93")
    assert (other.config, other.column_count) == ({}, 2)


def test_columns_share_binaries_as_in_the_documented_example(define):
    assert define("Initialised").binary_columns == (2, 0, 0, 3)
    assert define("Plain").binary_column(1) == 1


def test_initial_values_become_byte_patterns(define):
    y, z = define("Initialised").outputs
    assert (y.initial_value, set(y.initial_patterns), set(z.initial_patterns)) == (-2, {"feff"}, {"00" * 8})
    by_dtype = define("InitialisedByDtype")
    assert by_dtype.outputs[0].initial_patterns == ("003c", "00000040")
    assert by_dtype.ai_cpu_config == {"opInfo.kernelSo": "libmine.so", "opInfo.flagAsync": "False"}


@pytest.mark.parametrize("op_type", ["Plain", "Lists", "PerSoc", "Initialised", "InitialisedByDtype"])
def test_definitions_survive_storage(define, op_type):
    assert OperatorDefinition.from_json(json.loads(json.dumps(define(op_type).to_json()))) == define(op_type)


@pytest.mark.parametrize(
    ("op_type", "words"),
    [
        ("UnequalLists", "Format list of length 1, but the DataType list of 'x' has length 2"),
        ("RepeatedInput", "already declared on line"),
        ("RepeatedAttribute", "already declared on line"),
        ("FollowsNothing", "Did you mean 'input'?"),
        ("Circle", "follows itself"),
        ("NoDtype", "has no dtypes"),
        ("BothForms", "both DataType and DataTypeList"),
        ("Untyped", "has no type"),
        ("Unnamed", "has no name"),
        ("BadDtype", "dtype number 42"),
        ("TooWide", "does not fit"),
        ("TooManyColumns", "the limit is 20,000"),
    ],
)
def test_a_contradiction_is_refused_at_its_line(define, op_type, words):
    with pytest.raises(DefinitionError) as raised:
        define(op_type)
    assert str(raised.value).startswith(f"{SOURCE}:{marked_lines(SOURCE.name)[op_type]}: ")
    assert words in str(raised.value)


def describe(compiler, root, body, encoding="utf-8", after=""):
    source = root / "one_def.cpp"
    text = f"""#include "register/op_def_registry.h" // 定义
        struct One : ops::OpDef {{ One(const char* name) : OpDef(name) {{
            {body}
        }} }};
        OP_ADD(One);
        {after}"""
    source.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return describe_operators(compiler, source, root / "build", root, [root], DEFAULT_SOC)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_source_as_windows_saves_it_in_an_awkward_folder(compiler, tmp_path, encoding):
    root = tmp_path / "算子 it's, here"
    root.mkdir()
    (root / "mine.h").touch()
    body = 'puts("chatter"); Input("x").DataType({ge::DT_FLOAT});'
    (one,), compiled = describe(compiler, root, body, encoding, after='#include "mine.h"')
    assert (one.type, columns(one)) == ("One", ["x=float32"])
    assert {root / "one_def.cpp", root / "mine.h"} <= compiled.inputs


def test_a_crash_in_the_constructor_names_its_line(compiler, tmp_path):
    with pytest.raises(HostError) as raised:
        describe(compiler, tmp_path, "Input(std::vector<const char*>().at(0));")
    finding = raised.value.finding
    assert (finding.kind, finding.file, finding.line) == ("host-fault", str(tmp_path / "one_def.cpp"), 3)


def test_a_crash_before_main_is_reported(compiler, tmp_path):
    with pytest.raises(DefinitionError, match=r"one_def\.cpp: ended with status -6"):
        describe(compiler, tmp_path, "", after="int early = (abort(), 0);")


def test_a_builder_call_that_we_lack_fails_by_name(compiler, tmp_path):
    with pytest.raises(CompileError, match="DSA"):
        describe(compiler, tmp_path, "DSA();")
