from xml.etree import ElementTree

import numpy as np
import pytest

from opsrepo.model.errors import OpsrepoError, UsageError


def test_a_graph_of_two_operators_with_a_length_from_its_input(repo):
    graph = repo.graph()
    x = graph.input("x", [-1], "float32")
    ramp = graph.add("arange", 0.0, graph.input("end", [1], "float32"), step=1.0)
    total = graph.add("add_custom", graph.add("add_custom", x, x), x2=ramp)
    for length in (3, 1000):
        ones = np.ones(length, np.float32)
        result, steps = graph.run([total, ramp], x=ones, end=[float(length)])
        assert np.array_equal(result, np.arange(length) + 2)
        assert np.array_equal(steps, np.arange(length))


def test_mistakes_name_the_node_or_the_input(repo):
    graph = repo.graph()
    x = graph.input("x")
    total = graph.add("add_custom", x, np.ones(4, np.float32))
    with pytest.raises(OpsrepoError, match=r"(?s)node 'add_custom_\d'.*same shape"):
        graph.run(total, x=np.ones(3, np.float32))
    with pytest.raises(UsageError, match="inputs are x, but got y"):
        graph.run(total, y=np.ones(4, np.float32))
    with pytest.raises(UsageError, match="Did you mean 'x2'"):
        graph.add("add_custom", x, xx2=x)
    with pytest.raises(UsageError, match="did not make"):
        repo.graph().add("add_custom", x, x)
    assert graph.run(total, x=np.ones(4, np.float32)).tolist() == [2] * 4


def test_a_graph_is_drawn_before_a_run_after_one_and_when_it_fails(repo, tmp_path):
    graph = repo.graph()
    x = graph.input("<x>", [-1], "float32")
    total = graph.add("add_custom", graph.add("add_custom", x, x), np.ones(256, np.float32))

    def drawn(**inputs):
        return " ".join(ElementTree.parse(graph.draw(tmp_path / "graph.svg", total, **inputs)).getroot().itertext())

    assert all(words in drawn() for words in ("<x>", "2 operators", "settled in each run"))
    assert "1 intermediate tensor of 1 KiB" in drawn(**{"<x>": np.ones(256, np.float32)})
    assert "same shape" in drawn(**{"<x>": np.ones(3, np.float32)})
