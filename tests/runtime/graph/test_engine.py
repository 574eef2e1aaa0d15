"""The engine, driven from Python with no C++ program."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.runtime import executor
from opsrepo.runtime.graph.dtypes import dtypes_in_columns
from opsrepo.runtime.graph.nodes import Graph, GraphError
from opsrepo.runtime.operand import Operand
from tests.support.graphs import floats, line_with, shaped, single, tensor

SKIPS_LAST, WRITES_PADDING, WRITES_FAR, READS_FAR, READS_OUTPUT, TILING_FAILS = range(1, 7)


def add(graph, name, x1, x2):
    return graph.add("AddCustom", name, {"x1": x1, "x2": x2})


def arange(graph, start, end, step):
    return graph.add("Arange", "range", {"start": start, "end": end, "step": step})


def chain(length, size):
    graph = Graph()
    x = last = graph.data("x", shaped(size))
    for index in range(length):
        last = add(graph, f"add{index}", last, x)
    return graph


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32"])
def test_inner_shapes_follow_the_values_of_each_run(engine, dtype):
    graph = Graph()
    values = arange(graph, *(graph.data(name, shaped(1, dtype=dtype)) for name in "abc"))
    add(graph, "thrice", add(graph, "twice", values, values), values)
    compiled = engine.compile(graph)
    assert compiled.outputs[0].spec == shaped(-1, dtype=dtype)
    for limits in [(0, 10, 1), (300, -300, -7), (5, 5, 1), (0, 10, 1)]:
        (result,) = engine.run(compiled, *(np.array([limit], dtype) for limit in limits))
        assert_array_equal(result, 3 * np.arange(*limits).astype(dtype), strict=True)
    assert not engine.warnings and not engine.journal.findings


def test_a_shape_may_depend_on_what_an_earlier_kernel_computes(engine):
    graph = Graph()
    x, one = graph.data("x", shaped(1)), graph.constant("one", tensor(floats(1)))
    values = arange(graph, one, add(graph, "end", x, x), one)
    add(graph, "twice", values, values)
    compiled = engine.compile(graph)
    assert [[step.node.name for step in stage.steps] for stage in compiled.stages] == [["end"], ["range", "twice"]]
    assert_array_equal(engine.run(compiled, floats(2))[0], [2, 4, 6])
    assert_array_equal(engine.run(compiled, floats(3))[0], [2, 4, 6, 8, 10])


def test_a_kernel_may_decide_its_output_shape(engine):
    graph = single("KeepPositive", shaped(-1))
    add(graph, "twice", graph.nodes[-1], graph.nodes[-1])
    compiled = engine.compile(graph)
    assert_array_equal(engine.run(compiled, floats(-1, 2, -3, 4))[0], [4, 8])
    assert_array_equal(engine.run(compiled, floats(1, 2, 3, -4))[0], [2, 4, 6])
    assert engine.run(compiled, floats(-1))[0].shape == (0,)


@pytest.mark.parametrize("stated", [shaped(-1, 3), shaped(-2), None])
def test_a_compiled_graph_is_planned_again_only_when_its_shapes_change(engine, stated):
    graph = Graph()
    x = graph.data("x", stated)
    add(graph, "thrice", add(graph, "twice", x, x), x)
    compiled, counts = engine.compile(graph), []
    for seed, rows in enumerate([2, 2, 500, 500, 1]):
        values = np.random.default_rng(seed).integers(-99, 99, (rows, 3)).astype(np.float32)
        assert_array_equal(engine.run(compiled, values)[0], 3 * values, strict=True)
        counts.append(compiled.schedules_made)
    assert counts == [1, 1, 2, 2, 3]
    compiled.close()
    assert engine.memory.used == 0


def test_a_chain_of_a_thousand_nodes_needs_an_arena_of_two_tensors(engine):
    compiled = engine.compile(chain(1000, 8))
    assert compiled.stages[0].schedule.memory.block_sizes == [32, 32]
    assert_array_equal(engine.run(compiled, np.arange(8, dtype=np.float32))[0], 1001 * np.arange(8))
    assert len(engine.journal.launches) == 1000
    assert [allocation.size for allocation in engine.memory.allocations()] == [32, 32]


def test_the_work_grows_in_step_with_the_length(engine):
    def calls_for(length):
        graph, events = chain(length, 8), []
        sys.setprofile(lambda *_: events.append(None))
        try:
            engine.run(graph, np.ones(8, np.float32))
        finally:
            sys.setprofile(None)
        return len(events)

    calls_for(1)
    assert calls_for(60) < 4.1 * calls_for(15)


def test_only_what_the_outputs_and_targets_need_is_run(engine):
    graph = Graph()
    x = graph.data("x")
    unused = graph.add("Missing", "unused", {"x": x})
    early, target = graph.add("Bump", "early", {"x": x}), graph.add("Sloppy", "target", {"x": x}, {"length": 1})
    result = add(graph, "result", x, x)
    result.after, graph.targets, graph.outputs = [early], [target], [result["y"], x[0], result[0]]
    assert [each.tolist() for each in engine.run(graph, floats(4))] == [[8], [4], [8]]
    assert [launch.op_type for launch in engine.journal.launches] == ["Bump", "AddCustom", "Sloppy"]
    assert unused not in engine.compile(graph).values


def test_a_kernel_that_works_in_place_leaves_its_input_to_the_others(engine):
    graph = Graph()
    ten = graph.constant("ten", tensor(floats(10)))
    add(graph, "sum", graph.add("Bump", "bump", {"x": ten}), ten)
    compiled = engine.compile(graph)
    assert [engine.run(compiled)[0].tolist() for _ in range(2)] == [[21], [21]]


def test_a_launch_may_give_the_output_of_an_inputs_name_a_tensor_of_its_own(engine):
    session, memory, spec = engine.session, engine.memory, shaped(1)
    x, out = (Operand(spec, memory.allocate(4)) for _ in range(2))
    memory.view(x.address, 4).view(np.float32)[:] = 10
    memory.mark_written(x.address, 4)
    plan = executor.prepare(session, session.operators.find("Bump"), 0, [[spec]], [[spec]], [])
    assert not executor.launch(session, plan, [[x]], [[out]], 0).result.findings
    assert [memory.view(each.address, 4).view(np.float32)[0] for each in (x, out)] == [10, 11]


def in_a_used_block(fault):
    """The faulty node's output, of 5 elements, takes the block in which 1,000 were written before."""
    graph = Graph()
    last = graph.data("x", shaped(1000))
    for name, length in (("first", 1000), ("second", 1000), ("faulty", 5), ("last", 5)):
        last = graph.add("Sloppy", name, {"x": last}, {"length": length, "fault": fault * (name == "faulty")})
    return graph


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (SKIPS_LAST, "unwritten-output", "1 of the 5 elements of 'y'"),
        (WRITES_FAR, "gm-bounds", "132 bytes past the end of 'y'"),
        (READS_FAR, "gm-bounds", "past the end of 'x'"),
        (READS_OUTPUT, "uninitialised", ""),
    ],
)
def test_a_reused_block_hides_no_fault(engine, fault, kind, words):
    compiled = engine.compile(in_a_used_block(fault))
    blocks = {value.node.name: block for value, block in compiled.stages[0].schedule.memory.block_of.items()}
    assert blocks["faulty"] == blocks["first"]
    with pytest.raises(GraphError, match=r"node 'faulty' \(Sloppy\): its kernel failed at .*sloppy.cpp"):
        engine.run(compiled, np.ones(1000, np.float32))
    assert any(finding.kind == kind and words in finding.message for finding in engine.journal.findings)
    compiled.close()
    assert engine.memory.used == 0


def test_a_write_into_the_padding_is_a_warning_as_in_eager_mode(engine):
    assert_array_equal(engine.run(in_a_used_block(WRITES_PADDING), np.ones(1000, np.float32))[0], [1] * 5)
    assert [(finding.kind, finding.severity) for finding in engine.journal.findings] == [("gm-bounds", "warning")]


def test_an_older_inference_function_reads_constants(engine):
    graph = Graph()
    graph.add("Ones", "ones", {"dims": graph.constant("dims", tensor(np.array([2, 3], np.int32)))})
    assert_array_equal(engine.run(graph)[0], np.ones((2, 3), np.float32), strict=True)


def test_a_crash_in_inference_is_a_finding_and_the_device_goes_on(engine, tree):
    older = Graph()
    older.add("Ones", "it", {"dims": older.constant("dims", tensor(np.array([], np.int32)))})
    for graph in (older, single("Faulty", shaped(1), fault=-2)):
        with pytest.raises(GraphError, match=r"node 'it'.*\[host-fault\]"):
            engine.compile(graph)
    source = tree.root / "ops/experimental/math/probe/op_host/probe_infershape.cpp"
    places = [(str(source), line_with(source, text)) for text in ("// throws", "// crashes")]
    assert [(finding.file, finding.line) for finding in engine.journal.findings] == places
    assert_array_equal(engine.run(single("Bump"), floats(1))[0], [2])


def test_inference_that_cannot_take_unknown_dimensions_is_tried_again_in_the_run(engine):
    assert_array_equal(engine.run(single("Faulty", shaped(-1), fault=-3), floats(1, 2))[0], [1, 2])
    assert "node 'it'" in engine.warnings[0] and "too vague" in engine.warnings[0]


def test_what_is_stated_of_an_output_is_compared_and_stands_in_for_a_missing_dtype(engine):
    graph = single("NoDtype", shaped(2))
    graph.nodes[-1].outputs = {"y": [shaped(7)]}
    assert_array_equal(engine.run(graph, floats(1, 2))[0], [1, 2])
    assert "op_graph/probe_graph_infer.cpp" in engine.warnings[0]
    assert engine.warnings[1].endswith("stated as float32[7], but inferred as float32[2].")


def test_a_stated_shape_stands_in_for_missing_inference(engine):
    graph = single("NoShape", shaped(2))
    graph.nodes[-1].outputs = {"y": [shaped(2)]}
    assert_array_equal(engine.run(graph, floats(1, 2))[0], [1, 2])
    [warning] = engine.warnings
    assert "op_host/probe_infershape.cpp" in warning and "the shape that the graph states" in warning


def test_the_definitions_columns_may_leave_one_dtype_for_an_output():
    half, single, integer = (DTYPE_BY_NAME[name] for name in ("float16", "float32", "int32"))
    x = Parameter("x", "required", (half, single, single), ("ND",) * 3)
    y = Parameter("y", "required", (single, single, integer), ("ND",) * 3)
    found = [dtypes_in_columns(OperatorDefinition("Op", (x,), (y,)), y, [[each]]) for each in (half, single, integer)]
    assert found == [{single}, {single, integer}, set()]


def test_a_misspelt_attribute_is_named(engine):
    engine.compile(single("Sloppy", length=1, falt=1, _hint=1))
    assert engine.warnings == [
        "node 'it' (Sloppy): it has no attribute 'falt', so that is ignored. Did you mean 'fault'?"
    ]


def changed(graph, **fields):
    vars(graph.nodes[-1]).update(fields)
    return graph


def two_dtypes():
    graph = Graph()
    inputs = [graph.data("a", shaped(1)), graph.data("b", shaped(1, dtype="int32"))]
    graph.add("Reversed", "it", {"x": inputs})
    return graph


def wrong_output():
    graph = Graph()
    graph.add("Bump", "it", {"x": graph.data("in")["z"]})
    return graph


def ones_from_data():
    graph = Graph()
    graph.add("Ones", "it", {"dims": graph.add("Faulty", "copy", {"x": graph.constant("c", tensor(np.int32([2])))})})
    return graph


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (changed(single("Bump"), inputs={}), "required input 'x' is not connected"),
        (changed(single("Bump"), inputs={"xx": [None]}), "no input 'xx'. Did you mean 'x'?"),
        (changed(single("Reversed"), inputs={"x": [None]}), "member 0 of its input 'x' is not connected"),
        (wrong_output(), "node 'in' (Data) has no output 'z'. Its outputs are: y."),
        (single("Sloppy"), "required attribute 'length' is not set"),
        (single("Sloppy", shaped(1), length="long"), "'length' of Sloppy has type int"),
        (single("Bump", shaped(1, dtype="int8")), "input 'x' is int8, but the prototype takes only float32"),
        (two_dtypes(), "gives both the type T"),
        (single("Affine", shaped(1), factor=1.0, dtype=2), "output 'y' is int8, but the prototype (ops/"),
        (single("Affine", shaped(1, dtype="int32"), factor=1.0), "probe.json lists only float32"),
        (single("Affine", shaped(1), factor=1.0, dtype=2), "takes only float32, float16, int32, float64."),
        (single("Affine", shaped(1), factor=0.0), "the factor is zero"),
        (single("Faulty", shaped(1), fault=-1), "no shape today"),
        (single("NoShape", shaped(1)), "expected in ops/experimental/math/probe/op_host/probe_infershape.cpp"),
        (single("NoDtype", shaped(1)), "expected in ops/experimental/math/probe/op_graph/probe_graph_infer.cpp"),
        (ones_from_data(), "inference left 'y' as float32[-2] in a run"),
        (single("Sloppy", shaped(1), length=1, fault=TILING_FAILS), "no tiles today"),
        (single("Bumpp"), "no package provides the operator Bumpp"),
        (single("Bumpp"), "A static package serves only eager calls"),
    ],
)
def test_a_bad_node_is_named(engine, graph, words):
    with pytest.raises(GraphError) as raised:
        engine.compile(graph)
    assert str(raised.value).startswith("node 'it' (") and words in str(raised.value)
    assert engine.memory.used == 0


def test_an_output_too_large_for_the_device_is_refused(engine):
    graph = Graph()
    arange(graph, *(graph.constant(str(limit), tensor(np.int64([limit]))) for limit in (0, 2**40, 1)))
    with pytest.raises(GraphError, match=r"node 'range' \(Arange\): cannot allocate"):
        engine.run(graph)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ((), "got 0 inputs. Its Data nodes are: in."),
        ((floats(1, 2),), "node 'in' (Data): it is described as float32[-1, 2], but input 0 is float32[2]."),
        ((np.ones((1, 2), np.int32),), "but input 0 is int32[1, 2]"),
    ],
)
def test_inputs_must_be_as_described(engine, inputs, words):
    with pytest.raises(GraphError) as raised:
        engine.run(single("Bump", shaped(-1, 2)), *inputs)
    assert words in str(raised.value)
