import itertools
import struct
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from opsrepo.model.definition import Attribute
from opsrepo.model.dtype import DTYPES, dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.model.soc import soc_named
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import describe_tiling_structs
from tests.support.host_sources import SOURCES, operator, reported, tensor

MIB = 2**20


def test_what_tiling_sets_comes_back(library):
    tiling = library.tile(operator("Results"), [], [])
    assert tiling == Tiling(2**64 - 2, 7, b"\x01\x02", (0, 5_000_000_000), schedule_mode=1, need_atomic=True)


def test_what_tiling_leaves_unset_is_zero(library):
    tiling = library.tile(operator("Idle"), [], [])
    assert (tiling, tiling.workspace_bytes) == (Tiling(0, 0, b"", ()), 0)


def test_an_absent_optional_input_holds_no_place(library):
    members = [tensor("int8", 2), tensor("int8", 3, 5, storage_shape=(16, 16))]
    inputs = [[], members, [tensor("int32", 1, value=struct.pack("<i", -7))]]
    tiling = library.tile(operator("Operands", "abc", "y"), inputs, [[tensor("float", format="FRACTAL_NZ")]])
    assert reported(tiling) == [3, True, 2, 256, 15, True, 2, True, 3, -7, 29]


@pytest.mark.parametrize("declared", [8, 1])
def test_every_kind_of_attribute(library, declared):
    kinds = ["int", "float", "bool", "string", "list_int", "list_float", "list_bool", "list_list_int"]
    values = [np.int64(-(2**63)), 0.75, True, '和"\n', [], [1.0, 2.5], (False, True), [[], [8, 9]]]
    tiling = library.tile(operator("Attributes", attributes=kinds[:declared]), [], [], values)
    assert reported(tiling) == [-(2**63), 3, 1, 5, 0, 10, 1, 8, True]


def test_private_attributes_follow_the_declared_ones(library):
    assert reported(library.tile(operator("Private", attributes=["int"]), [], [], [3])) == [3, 7, 4, 9, 4]


def test_missing_attributes_take_their_defaults(library):
    definition = replace(operator("Arithmetic"), attributes=(Attribute("x", "int", False, 7),) * 2)
    assert reported(library.tile(definition, [], [], [None])) == [1, 1, 7, 7]


@pytest.mark.parametrize("value", [None, 1.5, "1", 2**63, [1]])
def test_an_unusable_attribute_is_refused_by_name(library, value):
    with pytest.raises(UsageError, match="'a0'"):
        library.tile(operator("Idle", attributes=["int"]), [], [], [value])


@pytest.mark.parametrize(
    ("soc", "cores", "ub", "workspace", "arch", "is_910b", "has_registers"),
    [
        ("ascend910b", [48, 24, 0], 196352, 16 * MIB, 2201, True, False),
        ("ascend910_93", [48, 24, 0], 196352, 16 * MIB, 2201, True, False),
        ("ascend950", [72, 36, 0], 253952, 16 * MIB, 3510, False, True),
        ("ascend310p", [8, 8, 7], 262144, 2 * MIB, 2002, False, False),
        ("ascend310b", [1, 1, 0], 253952, 2 * MIB, 3002, False, False),
    ],
)
def test_the_platform_is_the_chosen_soc(library, soc, cores, ub, workspace, arch, is_910b, has_registers):
    tiling = HostLibrary(library.path, soc_named(soc)).tile(operator("Platform"), [], [])
    assert reported(tiling) == [*cores, ub, ub - 16384, workspace, arch, is_910b, has_registers, cores[0]]


def test_a_hand_made_platform_gets_its_familys_figures(library):
    assert reported(library.tile(operator("HandMadePlatform"), [], [])) == [64, 261888, 16 * MIB, 2201, 20, 40, 0]


@given(st.integers(0, 2**62), st.integers(0, 2**40))
@example(5, 0)
def test_division_and_alignment(library, x, y):
    up, down = (-(-x // y), x // y) if y else (x, x)
    tiling = library.tile(operator("Arithmetic", attributes=["int", "int"]), [], [], [x, y])
    assert reported(tiling) == [up, down, up * y, down * y]


@given(st.floats(width=32, allow_nan=False) | st.floats(-65536, 65536, width=32) | st.floats(0, 2**-13, width=32))
@example(65520.0)
@example(2049.0)
@example(2.0**-25)
def test_sixteen_bit_floats_round_as_numpy_does(library, x):
    with np.errstate(over="ignore"):
        narrow = [np.array(x, np.float32).astype(dtype) for dtype in (np.float16, ml_dtypes.bfloat16)]
    expected = b"".join(a.tobytes() for a in (*narrow, *(a.astype(np.float32) for a in narrow)))
    assert library.tile(operator("Narrow", attributes=["float"]), [], [], [x]).data == expected


def test_secure_c_refuses_and_clears(library):
    assert reported(library.tile(operator("SecureC"), [], [])) == [162, 0, ord("c"), 22, 34, 0, 0, 162, 3, -1]


def test_cpp_and_python_agree_on_dtypes_and_formats(library):
    for dtype, layout in zip(itertools.cycle(DTYPES), FORMAT_CODES):
        names = [dtype.ge_name.replace("BF16", "BFLOAT16"), layout]
        inputs = [[tensor(dtype.name, format=layout)]]
        tiling = library.tile(operator("Names", "x", attributes=["string"] * 2), inputs, [], names)
        assert reported(tiling) == [dtype.bits or -1, True, dtype.code, True], names


def test_a_constant_with_no_definition_links(library):
    assert reported(library.tile(operator("UndefinedConstant"), [], [])) == [64]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_tiling_class_is_laid_out_like_a_c_struct(library, in_place):
    tiling = library.tile(operator("Classic", attributes=["bool"]), [], [], [in_place])
    assert tiling.data == struct.pack("<b7xQf4x3H2x", -1, 2**40, -0.5, 4, 5, 6)


def test_a_tiling_class_describes_its_layout(compiler, tilings_object, tmp_path):
    outer = describe_tiling_structs(compiler, [tilings_object], tmp_path, SOURCES)["Classic"]
    *numbers, inner = outer.fields
    assert (outer.name, outer.size, inner.offset, inner.type.name) == ("Outer", 32, 24, "Inner")
    assert inner.type.size == 8
    assert [(f.name, f.type, f.offset, f.length) for f in (*numbers, *inner.type.fields)] == [
        ("sign", "int8_t", 0, 0),
        ("total", "uint64_t", 8, 0),
        ("scale", "float", 16, 0),
        ("steps", "uint16_t", 0, 3),
    ]


def test_the_first_capable_template_wins(library):
    def tile(*shape):
        return library.tile(operator("Templates", "x"), [[tensor("float", *shape)]], [])

    assert [tile().key, tile(10).key, tile(11).key] == [10, 10, 100]
    assert reported(tile(1)) == [1, 2, 3, 4, 5]
    with pytest.raises(HostError, match="none of its 2 tiling templates"):
        tile(101)


def test_registrations_add_up(library):
    assert library.provides("Classic") == {"tiling", "infer_shape"}
    assert library.provides("Broadcast") == {"infer_shape", "infer_dtype"}
    assert library.provides("Unheard") == set()
    assert library.value_inputs(operator("Broadcast", "ab"), "infer_shape") == {1}
    assert library.value_inputs(operator("Broadcast", "ab"), "tiling") == {0, 1}


SHAPES = st.lists(st.integers(0, 2), max_size=3)


@given(SHAPES, SHAPES)
def test_broadcasting_agrees_with_numpy(library, left, right):
    arguments = (operator("Broadcast", "ab", "y"), [[tensor("float", *left)], [tensor("float", *right)]])
    try:
        expected = np.broadcast_shapes(left, right)
    except ValueError:
        with pytest.raises(HostError, match="do not broadcast"):
            library.infer_shapes(*arguments)
    else:
        assert library.infer_shapes(*arguments) == [[expected]]


@pytest.mark.parametrize(("left", "right", "common"), [((-1, -1, 1), (4, 1, -1), (4, -1, -1)), ((-2,), (3, 3), (-2,))])
def test_broadcasting_unknown_dimensions(library, left, right, common):
    inputs = [[tensor("float", *left)], [tensor("float", *right)]]
    assert library.infer_shapes(operator("Broadcast", "ab", "y"), inputs) == [[common]]


@given(SHAPES, st.lists(st.integers(-4, 3), max_size=2, unique_by=lambda axis: axis % 4), st.booleans())
def test_reduction_agrees_with_numpy(library, shape, axes, keep):
    shape = (*shape, 5, 6, 7, 8)[:4]
    inputs = [[tensor("float", *shape)], [tensor("int32", len(axes), value=np.array(axes, np.int32).tobytes())]]
    expected = np.zeros(shape).sum(tuple(axes), keepdims=keep).shape
    assert library.infer_shapes(operator("Reduce", "xa", "y", ["bool"]), inputs, None, [keep]) == [[expected]]


def test_an_axis_out_of_range(library):
    inputs = [[tensor("float", 2, 3)], [tensor("int64", value=struct.pack("<q", 2))]]
    with pytest.raises(HostError, match=r"the shape \[2, 3\] has no axis 2"):
        library.infer_shapes(operator("Reduce", "xa", "y", ["bool"]), inputs, None, [False])


def test_a_function_under_another_name_is_pointed_out(library):
    with pytest.raises(HostError, match="The only one here is registered as Broadcast"):
        library.infer_dtypes(operator("Broadcats", "x", "y"), [[tensor("float")]])


def test_dtype_inference(library):
    dtypes = library.infer_dtypes(operator("Broadcast", "ab", "yz"), [[tensor("float")], [tensor("int8")]])
    assert dtypes == [[dtype_named("int8")], [dtype_named("undefined")]]


def test_follow_stands_in_for_a_missing_function_only(library):
    def following(op_type):
        plain = operator(op_type, "x", "y")
        return replace(plain, outputs=(replace(plain.outputs[0], shape_follows="x", dtype_follows="x"),))

    inputs = [[tensor("int8", 2, 3)]]
    assert library.infer_shapes(following("Idle"), inputs) == [[(2, 3)]]
    assert library.infer_dtypes(following("Idle"), inputs) == [[dtype_named("int8")]]
    assert library.infer_shapes(following("Classic"), inputs, inputs) == [[(9,)]]


def test_a_missing_function_says_where_it_belongs(library):
    with pytest.raises(HostError, match=r"IMPL_OP_INFERSHAPE\(Idle\).* in op_host/\*_infershape.cpp"):
        library.infer_shapes(operator("Idle", "x", "y"), [[tensor("float")]])


def test_too_many_dimensions_are_refused(library):
    with pytest.raises(UsageError, match="26 dimensions"):
        library.tile(operator("Idle", "x"), [[tensor("float", *[1] * 26)]], [])
