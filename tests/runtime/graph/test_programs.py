"""C++ programs: the graph API, and the same bytes from every kind of package."""

import json
import os
import shlex
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from opsrepo.runtime.journal import Journal
from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, run, succeeded

PROBE = "probe/examples/graph/test_geir_probe"


def lines_of(done):
    return dict(line.split(": ", 1) for line in done.stdout.splitlines() if ": " in line)


def texts_of(path):
    return [each.text for each in ElementTree.parse(path).getroot() if each.tag.endswith("text")]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        # twice = 2 * [1, 3, 5], and sum = twice - (twice / 2 + 10 + 20 + 3 + 100)
        ("mixed", "ok | -132 -130 -128 | 2 6 10"),
        ("by index", "ok | 1 | 2 3"),
        ("same index", "ok | 2 3 | 1"),
        ("no more warnings", ""),
        ("one output", "ok | 1"),
        ("loose ends", "ok | 4 5"),
        ("defaults", '0.1 a "b" 7'),
        ("no class", "ok | 5 6"),
        ("long", "50001"),
    ],
)
def test_the_graph_api(tree, label, text):
    assert lines_of(tree.runs["probe"])[label] == text


def test_duplicate_indices_are_warned_of(tree):
    done = tree.runs["probe"]
    assert "'a', 'b' share the index 0" in lines_of(done)["warning"] and "share the index 0" in done.stderr


def test_a_run_is_drawn_with_its_shapes_packages_and_memory(tree):
    path = tree.built / f"{PROBE}.graphs/mixed.svg"
    assert f"Drew {path}" in tree.runs["probe"].stderr
    shown = {"Arange · AI Core", "Affine · AI CPU", "from the working tree", "out: float32[3]", "arena block 0"}
    assert {*shown, 'on <the> CPU & "more"', "range.out", "y: float32[3] → output 1"} <= set(texts_of(path))


def test_a_dump_shows_what_is_known_before_a_run(tree):
    assert "out: float32[-1]" in texts_of(tree.root / "build/dump.svg")
    assert "sum\n    AddCustom · AI Core" in (tree.root / "build/dump.txt").read_text()


@pytest.fixture(scope="module")
def bad(tree):
    variables = {
        "OPSREPO_WORKING_TREE": json.dumps([*map(str, tree.packages)]),
        "OPSREPO_DEVICE": tree.root / "build/ascend910b/bin/opsrepo-device",
    }
    return lines_of(succeeded(run([tree.built / PROBE, "bad"], cwd=tree.root / "build", **variables)))


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("not initialised", "call GEInitialize first"),
        ("device", "only device 0"),
        ("cycle", "node 'q' (AddCustom): it is part of a cycle: q -> p -> q."),
        ("unconnected", "node 'half' (AddCustom): its required input 'x2' is not connected"),
        ("dtype", "node 'narrow' (AddCustom): its input 'x1' is int8"),
        ("inference", "node 'moody' (Faulty): shape inference of moody failed"),
        ("no package", "node 'stranger' (AddCustomm): no package provides the operator AddCustomm"),
        ("attribute type", "node 'affine' (Affine): its attribute 'factor' has type float"),
        ("no member", "node 'r' (Reversed): it has no input x[0] (see create_dynamic_input_x)"),
        ("short data", "16 bytes, but it holds 3"),
        ("empty", "the graph 'nothing' has no nodes"),
        ("unknown id", "no graph 5"),
        ("same id", "has a graph 5 already"),
        ("dump folder", "cannot be written"),
        ("finalised", "after GEFinalize"),
    ],
)
def test_bad_input_returns_a_failure_and_says_why(bad, label, words):
    assert bad[label].startswith("failed ") and words in bad[label]


def test_failures_leave_the_engine_usable(bad, tree):
    assert (bad["still works"], bad["dump of a cycle"]) == ("ok | 8", "ok")
    assert any("part of a cycle" in text for text in texts_of(tree.root / "build/cycle.svg") if text)


@pytest.fixture(scope="module")
def installed(tree, tmp_path_factory):
    """A toolkit with the full package, a vendor beside it, and one program built with CANN's link line."""
    folder = tmp_path_factory.mktemp("installed")
    text = succeeded(opsrepo(tree.root, "env", OPSREPO_HOME=folder / "home")).stdout
    variables = dict(word.split("=", 1) for word in shlex.split(text) if word != "export")
    variables["OPSREPO_HOME"] = folder / "home"
    for kind, flag in (("full", "--full"), ("custom", f"--install-path={folder}")):
        package = succeeded(opsrepo(tree.root, "pkg", "--kind", kind, "--ops", "arange,add_custom,cpu_add")).stdout
        succeeded(run([package.strip(), flag], **variables))
    home, built_in = variables["ASCEND_HOME_PATH"], f"{variables['ASCEND_OPP_PATH']}/built-in"
    includes = [f"{home}/include{sub}" for sub in ("", "/aclnn", "/graph", "/ge")]
    includes += [f"{built_in}/op_proto/inc", f"{built_in}/op_graph/inc"]
    libraries = ["graph", "ge_runner", "graph_base", "ge_compiler", "opapi_math", "ascendcl", "nnopbase"]
    source = Path(__file__).parent / "programs/both_modes.cpp"
    flags = [*(f"-I{each}" for each in includes), f"-L{home}/lib64", *(f"-l{each}" for each in libraries)]
    succeeded(run([*shlex.split(os.environ.get("CXX", "g++")), "-std=c++17", source, *flags, "-o", folder / "both"]))
    return folder, variables


@pytest.mark.parametrize("package", ["the working tree", "custom_math", "ops_math"])
def test_eager_and_graph_mode_give_the_same_bytes(tree, installed, tmp_path, package):
    folder, variables = installed
    choice = {
        "the working tree": {"OPSREPO_WORKING_TREE": json.dumps([*map(str, tree.packages)])},
        "custom_math": {"ASCEND_CUSTOM_OPP_PATH": folder / "vendors/custom_math"},
        "ops_math": {},
    }[package]
    succeeded(run([folder / "both"], tmp_path, OPSREPO_JOURNAL=tmp_path / "journal", **variables, **choice))
    assert [launch.package for launch in Journal.read(tmp_path / "journal").launches] == [package] * 4
    for name, factor in (("arange", 1), ("add", 2)):
        data = (tmp_path / f"graph-{name}").read_bytes()
        assert data == (tmp_path / f"eager-{name}").read_bytes()
        np.testing.assert_allclose(np.frombuffer(data, np.float32), factor * (np.arange(5003) / 20 - 100), atol=1e-4)


@pytest.mark.parametrize("kind", ["cust", "builtin"])
def test_an_ai_cpu_operator_runs_from_a_package(tree, installed, kind):
    folder, variables = installed
    vendor = folder / "vendors/custom_math"
    done = opsrepo(tree.root, "run_example", "cpu_add", "graph", kind, ASCEND_CUSTOM_OPP_PATH=vendor, **variables)
    assert "all 16376 values match" in succeeded(done).stdout
    picture = tree.built / f"cpu_add/examples/graph-{kind}/test_geir_cpu_add.graphs/cpu_add_graph.svg"
    assert f"from {'custom' if kind == 'cust' else 'ops'}_math" in texts_of(picture)


def test_a_package_holds_ai_cpu_files_under_their_usual_names_and_no_path_of_ours(tree, installed):
    vendor = installed[0] / "vendors/custom_math"
    config = json.loads((vendor / "op_impl/cpu/config/cust_aicpu_kernel.json").read_text())
    assert list(config) == ["CpuAdd"] and config["CpuAdd"]["input1"]["name"] == "x2"
    assert (vendor / "op_impl/cpu/aicpu_kernel/impl/libmath_aicpu_kernels.so").is_file()
    assert (vendor / "op_proto/inc/cpu_add_proto.h").is_file()
    paths = [os.fsencode(path) for path in (tree.root.parent, ROOT)]
    files = [file for file in vendor.rglob("*") if file.is_file() and file.name != "set_env.bash"]
    assert not [file for file in files if file.suffix != ".pyc" and any(path in file.read_bytes() for path in paths)]


def test_noaicpu_leaves_ai_cpu_operators_out(tree, installed):
    done = opsrepo(tree.root, "pkg", "--ops", "cpu_add", "--noaicpu")
    assert done.returncode == 2 and "defines no AI Core operator" in done.stderr


def test_only_the_main_trees_operators_are_declared_without_an_include(tmp_path):
    root = repository_with(tmp_path, "arange")
    folder = root / "ops/experimental/math/arange"
    replace_once(folder / "examples/test_geir_arange.cpp", '#include "../op_graph/arange_proto.h"', "")
    refused = opsrepo(root, "run_example", "arange", "graph")
    assert refused.returncode == 1 and "Arange" in refused.stderr

    folder.parent.rename(root / "ops/math")
    succeeded(opsrepo(root, "run_example", "arange", "graph"))
