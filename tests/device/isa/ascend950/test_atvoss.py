"""ATVOSS's schedules, on the tiling that its tilers give. The graphs are in atvoss_graphs.h."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.soc import soc_named
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.errors.missing_apis import explain
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.library import compile_host_source, link_host_library
from tests.support.host_sources import SOURCES, operator, tensor
from tests.support.kernels import TilingData, out

SOC = soc_named("ascend950")
HEADERS = """
#include "atvoss/broadcast/broadcast_sch.h"
#include "atvoss/elewise/elewise_sch.h"
#include "atvoss/reduce/reduce_sch.h"
#include "atvoss_graphs.h"
using namespace Ops::Base::ReduceOpTmpl;
"""
KERNELS = (
    HEADERS
    + """
template <class Graph, class... Addresses>
void Elementwise(GM_ADDR address, Addresses... addresses) {
    GET_TILING_DATA_WITH_STRUCT(EleBaseTilingData, tiling, address);
    TPipe pipe;
    ElementwiseSch<0, Graph> schedule(&tiling, &pipe);  // <- elementwise
    schedule.Init(addresses...);
    schedule.Process();
}
KERNEL(halves) { Elementwise<Product<half>::Graph>(d, a, b, c); }
KERNEL(lending) { Elementwise<Product<half, MemLevel::LEVEL_1>::Graph>(d, a, b, c); }
KERNEL(choice) { Elementwise<Choice::Graph>(d, a, b, c); }
KERNEL(unset) { Elementwise<Giving<float, Bind<Vec::Muls<float>, First<float>, Var<float, 0>>>>(d, a, c); }
KERNEL(brief) {
    ElementwiseSch16B<0, Product<float>::Graph> schedule((EleBaseTilingData16B*)d);
    schedule.Init(a, b, c);
    schedule.Process();
}
KERNEL(scalars) {
    ElementwiseSchWithScalar<EleBaseTilingData24B, 0, Scalars::Graph> schedule((EleBaseTilingData24B*)d);
    schedule.Init(a, b, c);
    schedule.Process();
}

template <int Extra>
struct Doubled : Vec::ElemwiseUnaryOP<float, float> {
    Doubled(LocalTensor<float>& y, LocalTensor<float>& x, uint32_t count) {
        Duplicate(y, 0.0f, count + Extra);  // <- own node
        Vec::Add<float>(y, x, x, count);
    }
};
KERNEL(own) { Elementwise<Giving<float, Bind<Doubled<0>, First<float>>>>(d, a, c); }
KERNEL(overrun) { Elementwise<Giving<float, Bind<Doubled<8>, First<float>>>>(d, a, c); }

template <class Graph>
void Broadcasts(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {
    BroadcastSch<1, Graph> schedule(d);  // <- broadcast
    schedule.Process(a, b, c);
}
KERNEL(broadcast) { Broadcasts<Broadcasting>(a, b, c, d); }
KERNEL(in_ub) { Broadcasts<BroadcastingInUb>(a, b, c, d); }
KERNEL(no_broadcast) { Broadcasts<NotBroadcasting>(a, b, c, d); }

template <class Sum>
using Scaling = Giving<float, Bind<Vec::Axpy<float>, Sum, Bind<Vec::CopyInBrc<float>, In1<float>>, Var<float, 0>>>;
using Addend = Bind<Vec::CopyInBrc<float>, In0<float>>;
KERNEL(overwriting) { Broadcasts<Scaling<Addend>>(a, b, c, d); }
KERNEL(copying) { Broadcasts<Scaling<Bind<Vec::Copy<float>, Addend>>>(a, b, c, d); }

// x + 2 * y. It spoils y with a classic instruction, with registers, or not at all.
template <int How>
struct PlusTwice : Vec::ElemwiseBinaryOP<float, float, float> {
    PlusTwice(LocalTensor<float>& z, LocalTensor<float>& x, LocalTensor<float>& y, uint32_t count) {
        Add(z, x, y, count), Add(z, z, y, count);
        if (How == 1) Abs(y, y, count);  // <- spoils
        float* first = (float*)y.GetPhyAddr();
        if (How == 2) {
            __VEC_SCOPE__ {
                Reg::RegTensor<float> zeros;
                Reg::MaskReg all = Reg::CreateMask<float>();
                Reg::Duplicate(zeros, 0.0f), Reg::StoreAlign(first, zeros, all);  // <- stores
            }
        }
    }
};
template <int How, class Y = Bind<Vec::CopyInBrc<float>, In1<float>>>
using Spoiling = Giving<float, Bind<PlusTwice<How>, Addend, Y>>;
KERNEL(careful) { Broadcasts<Spoiling<0>>(a, b, c, d); }
KERNEL(spoiling) { Broadcasts<Spoiling<1>>(a, b, c, d); }
KERNEL(storing) { Broadcasts<Spoiling<2, Bind<Vec::Brc<float>, Second<float>>>>(a, b, c, d); }

KERNEL(own_broadcast) {
    struct Data {
        int64_t rank, cut, length, pieces, tail, share, lastShare, tiles, dims[8], outputStrides[8], strides[8];
    };
    GET_TILING_DATA_WITH_STRUCT(Data, t, d);
    Bench bench;
    auto tile = bench.New<float>(256);
    auto x = Global<float>(a);
    int64_t at[8] = {};
    BroadcastGetAxesIndices(at, t.share * GetBlockIdx(), t.dims, t.cut, t.tiles);
    for (int64_t left = GetBlockIdx() == GetBlockNum() - 1 ? t.lastShare : t.share; left; --left) {
        const int64_t length = at[t.cut] == t.pieces - 1 ? t.tail : t.length;
        BroadcastNddmaWithLoop(x, tile, t.dims, t.outputStrides, t.strides, at, t.cut, t.rank, length, t.length);
        const int64_t start = BroadcastGetGmOffset(at, t.outputStrides, t.cut, t.length);
        bench.Out(c + 4 * start, tile, length * t.outputStrides[t.cut]);
        BroadcastUpdateAxesIndices(at, t.dims, t.cut, t.pieces);
    }
}

// ReduceSch only hands its key to this class.
template <class Graph, class... Addresses>
void Reduces(GM_ADDR address, Addresses... addresses) {
    GET_TILING_DATA_WITH_STRUCT(KeyedReduction, tiling, address);
    TPipe pipe;
    opsrepo::atvoss::Reduction<Graph> schedule(&tiling.data, tiling.key, opsrepo::Site());
    schedule.Init(&pipe, addresses..., nullptr);
    if constexpr (Graph::VarSize > 0) schedule.template SetVar<float, 0>(tiling.data.meanVar);
    schedule.Process(-5);
}
struct Magnitudes : Vec::ReduceSumOp<float> {
    template <class Pattern, class Input, class S, class P>
    void PadValue(const LocalTensor<float>& tile, S& shape, P&) { Abs(tile, tile, shape.value[0] * shape.value[1]); }
};
KERNEL(mean) { Reduces<MeanProduct>(d, a, b, c); }
KERNEL(sum) { Reduces<Reducing<Vec::ReduceSumOp<float>>>(d, a, c); }
KERNEL(prod) { Reduces<Reducing<Vec::ReduceProdOp<int32_t>, int32_t>>(d, a, c); }
KERNEL(max) { Reduces<Reducing<Vec::ReduceMaxOp<float>>>(d, a, c); }
KERNEL(min) { Reduces<Reducing<Vec::ReduceMinOp<int32_t>, int32_t>>(d, a, c); }
KERNEL(magnitudes) { Reduces<Reducing<Magnitudes>>(d, a, c); }
KERNEL(rows) {
    GET_TILING_DATA_WITH_STRUCT(ReduceOpTilingData, tiling, d);
    TPipe pipe;
    ReduceSch<true, false, 11, 10, 0, Reducing<Vec::ReduceSumOp<float>>> schedule(&tiling);  // <- rows
    schedule.Init(&pipe, a, c, b);
    schedule.Process();
}
"""
)
SMALL_TILES = 224 * 1024
"""Reserved bytes of UB that leave a reduction 256 elements for a tile."""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=SOC, flags=("-O0", f"-I{SOURCES}"))


def _spec(array):
    if array.flags.c_contiguous:
        return tensor(array.dtype.name, *array.shape)
    strides = tuple(step // array.itemsize for step in array.strides)
    return tensor(array.dtype.name, *array.shape, strides=strides, room=array.base.size)


@pytest.fixture(scope="module")
def tile(compiler, tmp_path_factory):
    output = tmp_path_factory.mktemp("atvoss") / "atvoss.o"
    assert not compile_host_source(compiler, SOURCES / "atvoss.cpp", output, SOURCES, []).warnings
    link_host_library(compiler, [output], output.with_suffix(".so"))
    library = HostLibrary(output.with_suffix(".so"), SOC, SOURCES)

    def run(op_type, inputs, result, *attributes):
        specs = [[_spec(each)] for each in (*inputs, result)]
        definition = operator(op_type, "xy"[: len(inputs)], "z", ("list_int", "int")[: len(attributes)])
        return library.tile(definition, specs[:-1], specs[-1:], attributes)

    return run


@pytest.fixture(scope="module")
def launch(kernels, tile):
    def run(kernel, op_type, inputs, result, *attributes, given=None):
        """`given` are the inputs that the kernel gets, if tiling saw others."""
        tiling = tile(op_type, inputs, result, *attributes)
        x, y = (*(given or inputs), None)[:2]
        data = np.frombuffer(tiling.data, np.uint8).view(TilingData)
        return kernels.launch(kernel, x, y, result, data, cores=tiling.block_dim, auto_sync=False)

    return run


def numbers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(dtype)


@pytest.mark.parametrize("count", [1, 2049, 1_500_001])
@pytest.mark.parametrize(
    ("kernel", "op_type", "dtype", "formula"),
    [
        ("halves", "Half", np.float16, lambda x, y: (x + y) * x),
        ("lending", "Lending", np.float16, lambda x, y: (x + y) * x),
        ("brief", "Short", np.float32, lambda x, y: (x + y) * x),
        ("choice", "Choice", np.float32, lambda x, y: np.where(x < y, x, 7)),
        ("own", "Copying", np.float32, lambda x, y: 2 * x),
    ],
)
def test_elementwise(launch, kernel, op_type, dtype, formula, count):
    x, y, z = numbers(count, dtype), numbers(count, dtype, 1), out(count, dtype)
    assert str(launch(kernel, op_type, [x, y], z)) == ""
    assert np.array_equal(z, formula(x, y))


def test_scalars_come_from_tiling_an_input_and_constants(launch):
    x, z = numbers(5000), out(5000)
    assert str(launch("scalars", "Scalars", [x, np.float32([0.5])], z)) == ""
    assert np.array_equal(z, np.maximum(x * 2, 4) - 3)


@pytest.mark.parametrize("shapes", [[(4, 3), (3, 4)], [(0,), (0,)]])
def test_unlike_or_empty_shapes_are_refused(tile, shapes):
    with pytest.raises(HostError, match="shape"):
        tile("Half", [numbers(shape) for shape in shapes], out(shapes[0]))


@pytest.mark.parametrize(
    ("kernel", "op_type", "kind", "line"),
    [
        ("own", "CopyingHalves", "ub-overflow", "elementwise"),
        ("overrun", "Copying", "ub-bounds", "own node"),
        ("unset", "Copying", "uninitialised", "elementwise"),
    ],
)
def test_an_operators_mistakes_are_found_on_its_lines(kernels, launch, kernel, op_type, kind, line):
    outcome = launch(kernel, op_type, [numbers(1_500_000)], out(1_500_000))
    assert outcome.places[0] == (kind, kernels.line(line))


def test_so_is_an_input_that_is_shorter_than_tiling_thought(kernels, launch):
    x = numbers((8, 512))
    assert launch("own", "Copying", [x], out(x.shape), given=[x[:7]]).places[0] == (
        "gm-bounds",
        kernels.line("elementwise"),
    )
    assert launch("rows", "Reduce", [x], out(8), [1], 0, given=[x[:7]]).places[0] == ("gm-bounds", kernels.line("rows"))
    outcome = launch("broadcast", "Broadcast", [x, x[0]], out(x.shape), given=[x, x[0, :256]])
    assert outcome.places[0] == ("gm-bounds", kernels.line("broadcast"))


_shapes = st.lists(st.sampled_from([1, 2, 3, 5, 37, 300]), min_size=1, max_size=8).filter(
    lambda shape: np.prod(shape, dtype=float) <= 60_000
)


def _some_ones(data, shape):
    kept = [data.draw(st.sampled_from([size, 1])) for size in shape]
    return kept[data.draw(st.integers(0, len(shape) - 1)) :]


@given(_shapes, st.sampled_from(["broadcast", "in_ub"]), st.data())
def test_broadcast(launch, shape, kernel, data):
    x, y, z = numbers(_some_ones(data, shape)), numbers(_some_ones(data, shape), seed=1), out(shape)
    assert str(launch(kernel, "Broadcast", [x, y], z)) == ""
    assert np.array_equal(z, np.broadcast_to(2 * x - y, shape))


@given(_shapes, st.data())
def test_a_kernel_of_its_own_walks_the_tiles_of_broadcast_tiling(launch, shape, data):
    x, z = numbers(_some_ones(data, shape)), out(shape)
    assert str(launch("own_broadcast", "OwnBroadcast", [x], z)) == ""
    assert np.array_equal(z, np.broadcast_to(x, shape))


def test_a_plain_copy_in_repeats_only_a_single_element(kernels, launch):
    x, z = numbers((4, 64)), out((4, 64))
    assert str(launch("no_broadcast", "Broadcast", [x, np.float32([1])], z)) == ""
    assert np.array_equal(z, 2 * x - 1)
    assert launch("no_broadcast", "Broadcast", [x, x[0]], z).places == [("uninitialised", kernels.line("broadcast"))]


def test_a_node_must_not_overwrite_what_is_broadcast(kernels, launch):
    x, z = numbers((4, 64)), out((4, 64))
    assert launch("overwriting", "Broadcast", [x[0], x], z).places == [("unsupported", kernels.line("broadcast"))]
    assert str(launch("overwriting", "Broadcast", [x, x[0]], z)) == ""
    assert str(launch("copying", "Broadcast", [x[0], x], z)) == ""
    assert np.array_equal(z, x[0] + 2 * x)


@pytest.mark.parametrize(("kernel", "line"), [("spoiling", "spoils"), ("storing", "stores")])
def test_nor_must_a_node_of_ones_own(kernels, launch, kernel, line):
    x, z = numbers((4, 64)), out((4, 64))
    for y in (x[0], x[0, :1]):
        assert launch(kernel, "Broadcast", [x, y], z).places == [("unsupported", kernels.line(line))]
        assert str(launch("careful", "Broadcast", [x, y], z)) == ""
        assert np.array_equal(z, x + 2 * y)
    assert str(launch(kernel, "Broadcast", [x[0], x], z)) == ""


def test_shapes_that_do_not_broadcast_are_refused(tile):
    with pytest.raises(HostError, match=r"\[3\] is empty, or does not broadcast to \[2, 4\]"):
        tile("Broadcast", [numbers((2, 4)), numbers(3)], out((2, 4)))


@given(_shapes, st.sampled_from([0, SMALL_TILES]), st.data())
def test_reductions(launch, shape, reserved, data):
    axes = [axis for axis in range(len(shape)) if data.draw(st.booleans())]
    name, dtype = data.draw(st.sampled_from([("sum", "f4"), ("prod", "i4"), ("max", "f4"), ("min", "i4")]))
    # A product of odd numbers never wraps to 0.
    x = numbers(shape, dtype) * 2 + 1
    expected = getattr(x, name)(tuple(axes)).astype(dtype)
    z = out(expected.shape, dtype)
    assert str(launch(name, "Reduce", [x], z, [axis - len(shape) for axis in axes], reserved)) == ""
    assert np.array_equal(z, expected)


@pytest.mark.parametrize(
    ("shape", "axes", "pattern"),
    [((700,), (), 100), ((5, 900), (1,), 11), ((900, 70), (0,), 20), ((3, 4, 5, 6, 7), (0, 2, 4), 71),
     ((3, 4, 3, 4, 3, 4, 3, 4), (0, 2, 4, 6), 80)],
)  # fmt: skip
def test_nodes_before_and_after_a_reduction(launch, tile, shape, axes, pattern):
    x, y = numbers(shape, np.float16), numbers(shape, seed=1)
    z = out(x.sum(axes).shape)
    assert tile("Reduce", [x, y], z, axes, 0).key // 10_000 == pattern
    assert str(launch("mean", "Reduce", [x, y], z, axes, SMALL_TILES - 4096)) == ""
    np.testing.assert_allclose(z, (x * y).mean(axes), rtol=1e-6)


@pytest.mark.parametrize(
    "view",
    [lambda x: x.transpose(2, 0, 1), lambda x: x[::2, :, :7], lambda x: np.broadcast_to(x[:, :1], (6, 3, 50))],
    ids=["transposed", "sliced", "expanded"],
)
def test_a_view_is_read_where_it_lies(launch, tile, view):
    whole = numbers((6, 20, 50))
    x = view(whole)
    y, z = numbers(x.shape[1:], seed=1), out(x.shape)
    with pytest.raises(HostError, match="Vec::Brc cannot read a view"):
        tile("Broadcast", [x, y], z)
    assert str(launch("broadcast", "BroadcastWhileLoading", [x, y], z, given=[whole, y])) == ""
    assert np.array_equal(z, 2 * x - y)
    for axes in [(), (0,), (1, 2), (0, 1, 2)]:
        z = out(x.sum(axes).shape)
        assert str(launch("sum", "Reduce", [x], z, axes, SMALL_TILES, given=[whole])) == ""
        assert np.array_equal(z, x.sum(axes))


def test_an_operators_fields_follow_those_of_a_reductions_key(tile):
    contiguous, pattern, loops = 1, 11, 10
    assert tile("Keyed", [numbers((4, 8))], out(4)).key == contiguous | pattern << 1 | loops << 9 | 1 << 25


def test_a_long_sum_is_added_in_pairs(launch):
    z = out(1)
    assert str(launch("sum", "Reduce", [np.full(2**19, 0.1, np.float32)], z, [0], SMALL_TILES)) == ""
    assert z[0] == np.float32(0.1) * 2**19


def test_reducing_nothing_gives_the_argument_of_process(launch):
    z = out(5000)
    assert str(launch("max", "Reduce", [numbers((5000, 0))], z, [1], SMALL_TILES)) == ""
    assert set(z) == {-5}


def test_a_reduction_of_ones_own_may_change_each_tile(launch):
    x, z = numbers((6, 1000)), out(6)
    assert str(launch("magnitudes", "Reduce", [x], z, [1], SMALL_TILES)) == ""
    assert np.array_equal(z, abs(x).sum(1))


def test_graphs_that_the_toolkit_refuses_do_not_compile(build_kernels):
    source = """
    template <int Temporaries> struct Greedy : Vec::ElemwiseUnaryOP<float, float, Temporaries> {};
    KERNEL(many) { ElementwiseSch16B<0, Giving<float, Bind<Greedy<29>, First<float>>>> schedule(nullptr); }
    using Total = Bind<Vec::ReduceSumOp<float>, Bind<Greedy<9>, First<float>>>;
    KERNEL(low) { ReduceSch<true, false, 11, 10, 0, Giving<float, Total, MemLevel::LEVEL_0>> schedule(nullptr); }"""
    with pytest.raises(CompileError) as raised:
        build_kernels(HEADERS + source, soc=SOC, flags=("-O0", f"-I{SOURCES}"))
    assert "may have 32 buffers" in str(raised.value) and "must ask for MemLevel" in str(raised.value), raised.value


@pytest.mark.parametrize(
    ("soc", "source", "reason"),
    [
        ("ascend910b", "KERNEL(k) { BroadcastSch<1, Broadcasting> schedule(d); }", "BroadcastSch is for ascend950's"),
        (
            "ascend950",
            """struct Own : Vec::ReduceSumOp<float> { template <class P, class... A> void Compute(A&...); };
            KERNEL(k) { ReduceSch<true, false, 11, 10, 0, Reducing<Own>> schedule(nullptr); }""",
            "opsrepo does not emulate an ATVOSS reduction that replaces",
        ),
    ],
)
def test_what_is_not_emulated_fails_by_name(build_kernels, tmp_path, soc, source, reason):
    with pytest.raises(CompileError) as raised:
        build_kernels(HEADERS + source, soc=soc_named(soc), flags=("-O0", f"-I{SOURCES}"))
    [finding] = explain(str(raised.value), tmp_path).findings
    assert finding.file.endswith("kernels.cpp")
    assert finding.message.startswith(reason)
