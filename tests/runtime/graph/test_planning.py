"""What needs no operator: order, memory plans, dtype promotion, and the picture's layout."""

import itertools
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.dtype import dtype_named
from opsrepo.model.promotion import promote
from opsrepo.runtime.graph import order, picture
from opsrepo.runtime.graph.arena import Lifetime, plan_memory
from opsrepo.runtime.graph.nodes import Graph, GraphError
from opsrepo.runtime.graph.view import view_of


@st.composite
def graphs(draw):
    graph = Graph(draw(st.text()))
    for index in range(draw(st.integers(1, 15))):
        inputs = draw(st.lists(st.sampled_from(graph.nodes), max_size=3)) if graph.nodes else []
        name = f"{index} {draw(st.text(max_size=50))}"
        graph.add("Op", name, {"x": inputs}) if inputs else graph.data(name)
    graph.nodes = draw(st.permutations(graph.nodes))
    return graph


@given(graphs())
def test_every_node_comes_after_what_it_needs(graph):
    nodes = order.checked_nodes(graph)
    assert sorted(map(id, nodes)) == sorted(map(id, graph.nodes))
    assert all(nodes.index(earlier) < at for at, node in enumerate(nodes) for earlier in node.predecessors())


@pytest.mark.parametrize(("length", "words"), [(1, "n0 -> n0."), (3, "n0 -> n1 -> n2 -> n0."), (5000, "more) -> n0.")])
def test_a_cycle_is_spelled_out(length, words):
    graph = Graph()
    nodes = [graph.add("Op", f"n{index}", {}) for index in range(length)]
    for index, node in enumerate(nodes):
        node.inputs["x"] = [nodes[index - 1][0]]
    with pytest.raises(GraphError, match=r"node 'n0' \(Op\): it is part of a cycle") as raised:
        order.checked_nodes(graph)
    assert words in str(raised.value) and len(str(raised.value)) < 200


def test_two_nodes_cannot_share_a_name():
    graph = Graph()
    graph.add("Op", "twin", {"x": graph.data("twin")})
    with pytest.raises(GraphError, match="has the same name"):
        order.checked_nodes(graph)


@pytest.mark.parametrize(
    ("indices", "bound", "warning"),
    [([2, 0, 1], "bca", None), ([1, 0, 0], "abc", "'b', 'c' share the index 0"), ([7, 1, 3], "bca", "[1, 3, 7]")],
)
def test_inputs_bind_by_index_or_else_in_order(indices, bound, warning):
    graph, warnings = Graph(), []
    for name, index in zip("abc", indices, strict=True):
        graph.data(name).attributes["index"] = index
    assert "".join(node.name for node in order.inputs_of(graph, graph.nodes, warnings.append)) == bound
    assert [warning in each for each in warnings] == ([True] if warning else [])


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 20), st.integers(0, 6)), max_size=30))
def test_tensors_share_a_block_only_if_their_lives_do_not_overlap(drawn):
    lifetimes = [Lifetime(name, size, first, first + span) for name, (size, first, span) in enumerate(drawn)]
    plan = plan_memory(lifetimes)
    for a, b in itertools.combinations(lifetimes, 2):
        assert plan.block_of[a.tensor] != plan.block_of[b.tensor] or a.last < b.first or b.last < a.first
    assert all(each.nbytes <= plan.block_sizes[plan.block_of[each.tensor]] for each in lifetimes)
    assert len(plan.block_sizes) == max(sum(each.first <= at <= each.last for each in lifetimes) for at in range(27))


@pytest.mark.parametrize(
    "case",
    [
        "int8 int32 int32",
        "uint8 int8 int16",
        "uint8 int64 int64",
        "bool uint8 uint8",
        "int64 float16 float16",
        "float16 bfloat16 float32",
        "float32 bfloat16 float32",
        "complex64 float64 complex128",
    ],
)
def test_promotion_follows_pytorch(case):
    *given, common = map(dtype_named, case.split())
    assert promote(given) == promote(given[::-1]) == common


@given(graphs())
def test_any_graph_is_drawn_as_valid_svg_with_no_box_on_another_or_on_an_edge(graph):
    root = ElementTree.fromstring(picture.svg(view_of(graph, None)))
    shapes = [each for each in root if each.get("class") in ("source", "plain")]
    boxes = [[int(each.get(side)) for side in ("x", "y", "width", "height")] for each in shapes]
    assert len(boxes) == len(graph.nodes)
    assert all(x + w <= int(root.get("width")) and y + h <= int(root.get("height")) for x, y, w, h in boxes)
    edges = [each.get("d")[1:].split("C")[0].replace("V", " ").split() for each in root if each.get("class") == "edge"]
    assert len(edges) == sum(len(node.predecessors()) for node in graph.nodes)
    wires = [[int(x), int(top), 0, int(bottom) - int(top)] for x, top, bottom in edges]
    for (x, y, w, h), (x2, y2, w2, h2) in [*itertools.combinations(boxes, 2), *itertools.product(boxes, wires)]:
        assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y
