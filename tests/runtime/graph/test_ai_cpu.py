import codecs
import functools
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from opsrepo.model.errors import UsageError
from opsrepo.runtime.graph.nodes import Graph, GraphError
from opsrepo.runtime.host import ai_cpu
from opsrepo.toolchain.host_side.ai_cpu_info import ai_cpu_json, read_ai_cpu_json
from tests.support.graphs import floats, line_with, shaped, single, tensor

KERNEL = "ops/experimental/math/probe/op_kernel_aicpu/probe_aicpu.cpp"


def test_a_new_ai_cpu_operator_passes_its_own_example_with_no_warning(tree):
    done = tree.runs["cpu_add"]
    assert "all 16376 values match" in done.stdout and "PASSED test_geir_cpu_add.cpp: 1 launch" in done.stdout
    assert "warning" not in done.stderr


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_ai_cpu_and_ai_core_nodes_mix(engine, dtype):
    graph = Graph()
    last = x = graph.data("x")
    for index, op_type in enumerate(["CpuAdd", "AddCustom", "CpuAdd", "AddCustom"]):
        last = graph.add(op_type, f"n{index}", {"x1": last, "x2": x})
    values = np.arange(-500, 501).astype(dtype).reshape(7, 143)
    assert_array_equal(engine.run(graph, values)[0], 5 * values, strict=True)
    assert not engine.journal.findings


@pytest.mark.parametrize("bias_shape", [(), (4,), (5, 1), (2, 1, 4)])
def test_attributes_and_optional_inputs_reach_the_kernel(engine, bias_shape):
    x = np.arange(40, dtype=np.float32).reshape(2, 5, 4)
    assert_array_equal(engine.run(single("Affine", factor=2), x)[0], 2 * x + 1)
    graph = single("Affine", factor=0.5, terms=[10, 20], label="abc", negate=True, table=tensor(floats(100)))
    bias = np.random.default_rng(1).integers(0, 99, bias_shape).astype(np.float32)
    graph.nodes[1].inputs["bias"] = [graph.constant("bias", tensor(bias))[0]]
    assert_array_equal(engine.run(graph, x)[0], -(x / 2 + 133 + bias))


def test_a_kernel_may_set_its_output_shape_within_what_is_stated(engine):
    graph = single("KeepNegative", shaped(4))
    with pytest.raises(GraphError, match="register an InferShapeRange function, or state the largest shape"):
        engine.compile(graph)
    graph.nodes[-1].outputs = {"y": [shaped(4)]}
    graph.add("Bump", "bump", {"x": graph.nodes[-1]})
    assert_array_equal(engine.run(graph, floats(-5, 1, -7, 2))[0], [-4, -6])


def test_a_definition_may_stand_in_for_the_json_file(engine):
    with pytest.raises(GraphError, match=r"'x' is int32, but .*probe_aicpu_def.cpp lists only float32"):
        engine.compile(single("KeepNegative", shaped(4, dtype="int32")))


def test_no_value_is_mistaken_for_an_unwritten_one(engine):
    every_byte_everywhere = np.repeat(np.arange(256, dtype=np.uint8), 8)
    assert_array_equal(engine.run(single("Faulty"), every_byte_everywhere)[0], every_byte_everywhere)


def test_a_kernel_cannot_change_what_other_nodes_read(engine):
    graph = single("Faulty", fault=9)
    graph.outputs = [graph.nodes[-1][0], graph.nodes[0][0]]
    assert [each.tolist() for each in engine.run(graph, np.uint8([7]))] == [[7], [7]]


def test_the_caller_of_an_aclnn_function_sees_what_a_kernel_writes_into_an_input(engine, monkeypatch):
    monkeypatch.setattr(ai_cpu, "launch", functools.partial(ai_cpu.launch, may_change_inputs=True))
    graph = single("Faulty", fault=9)
    graph.outputs = [graph.nodes[0][0], graph.nodes[-1][0]]
    assert engine.run(graph, np.uint8([7, 8]))[0].tolist() == [0, 8]


@pytest.mark.parametrize(
    ("fault", "length", "kind", "words", "has_line"),
    [
        (2, 5, "unwritten-output", "does not write 1 of the 5 elements of 'y'", False),
        (3, 8, "gm-bounds", "past the end of 'y' (float32[8]), at byte 32", True),
        (3, 5, "gm-bounds", "writes past the end of 'y' (float32[5]), at byte 20", False),
        (4, 5, "gm-bounds", "past the end of 'x' (float32[5]), at byte 120", True),
        (5, 5, "kernel-fault", "null pointer", True),
        (6, 5, "kernel-fault", "threw std::runtime_error: out of ideas", True),
        (7, 5, "gm-bounds", "before the start of 'y' (float32[5]), at byte -1", False),
        (8, 5, "kernel-fault", "sets 'y' to float32[1], but inference gave float32[5]", False),
        (10, 5, "kernel-fault", "did not return", True),
    ],
)
def test_a_fault_is_a_finding_and_the_device_goes_on(engine, tree, fault, length, kind, words, has_line):
    if fault == 10:
        engine.session.device.options = replace(engine.session.device.options, loop_seconds=0.05)
    with pytest.raises(GraphError, match=r"node 'it' \(Faulty\): its kernel failed"):
        engine.run(single("Faulty", fault=fault), np.ones(length, np.float32))
    (finding,) = engine.journal.findings
    line = line_with(tree.root / KERNEL, f"(fault == {fault})" if has_line else 'REGISTER_CPU_KERNEL("Faulty"')
    assert (finding.file, finding.line, finding.kind) == (str(tree.root / KERNEL), line, kind)
    assert words in finding.message
    assert engine.journal.unfinished == 0
    assert_array_equal(engine.run(single("Bump"), floats(3))[0], [4])


def test_a_refusal_shows_what_the_kernel_logged(engine):
    with pytest.raises(GraphError, match=r"node 'it'.*returned 2:\n.*probe_aicpu.cpp:\d+: not today, sorry"):
        engine.run(single("Faulty", fault=1), floats(1))


def test_a_kernel_registered_under_another_name_is_named(engine):
    with pytest.raises(GraphError, match=r'REGISTER_CPU_KERNEL for "NoKernel". It registers: Affine, '):
        engine.run(single("NoKernel"), floats(1))


ENTRY = {
    "opInfo": {"engine": "DNN_VM_AICPU", "note": "加法"},
    "input0": {"name": "x", "type": "DT_FLOAT,DT_INT32"},
    "dynamic_input1": {"name": "rest", "type": "DT_BF16"},
    "output0": {"name": "y", "type": "DT_DOUBLE"},
}
TEXT = json.dumps({"Op": ENTRY}, indent=1, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("gbk"),
        TEXT.encode("utf-16"),
        TEXT.replace("DT_FLOAT,DT_INT32", " dt_float , DT_INT32,").replace("input0", "Input0").encode(),
        json.dumps({"Op": dict(reversed(ENTRY.items()))}).encode(),
    ],
)
def test_the_json_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "op.json").write_bytes(data)
    assert ai_cpu_json(read_ai_cpu_json(tmp_path / "op.json", "op.json")["Op"]) == ENTRY


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n"Op": {,}}', "op.json:2: not JSON"),
        ("[]", "must be an object"),
        ('{"Op": {"input0": "x"}}', '"input0" of "Op" must be an object'),
        ('{"Op": {"inptu0": {}}}', 'has the key "inptu0"'),
        ('{"Op": {"input0": {"type": "DT_FLAOT"}}}', "unknown dtype 'DT_FLAOT'"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_json_file_is_named(tmp_path, text, words):
    (tmp_path / "op.json").write_text(text)
    with pytest.raises(UsageError) as raised:
        read_ai_cpu_json(tmp_path / "op.json", "op.json")
    assert str(raised.value).startswith(str(tmp_path / "op.json")) and words in str(raised.value)
