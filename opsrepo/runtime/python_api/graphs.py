"""Runs the graphs that the Python API builds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opsrepo.model.errors import OpsrepoError
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.graph.compiled import CompiledGraph
from opsrepo.runtime.graph.nodes import CONSTANTS, DATA, Graph, Source
from opsrepo.runtime.graph.picture import dump_picture, svg
from opsrepo.runtime.graph.view import view_of
from opsrepo.runtime.operand import Operand
from opsrepo.runtime.python_api.calls import spec_from_json, spec_to_json
from opsrepo.runtime.registry import OperatorRegistry
from opsrepo.runtime.session import Session


class DirectGraphService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._registries: dict[tuple[str, ...], OperatorRegistry] = {}

    def run(
        self,
        packages: Sequence[str],
        nodes: Sequence[Any],
        outputs: Sequence[Any],
        inputs: Sequence[Any] | None,
        kernel_server: str,
        draws: bool = False,
    ) -> dict[str, Any]:
        """`inputs` and the reply's outputs are pairs of a spec and an address. The caller frees both.

        With no `inputs`, the graph is only compiled. If it `draws`, the reply has its picture.
        """
        session, key = self._session, tuple(packages)
        if key not in self._registries:
            self._registries[key] = OperatorRegistry(session.soc, map(Path, packages))
        session.operators = self._registries[key]
        session.operators.kernel_server = kernel_server
        operands = [Operand(spec_from_json(spec), address) for spec, address in inputs or ()]
        for operand in operands:
            session.memory.mark_written(operand.start, operand.spec.nbytes)
        warnings: list[str] = []
        graph, compiled, results, error = _graph(nodes, outputs), None, [], None
        with session.collecting() as findings:
            try:
                compiled = CompiledGraph(session, graph, warnings.append)
                if inputs is not None:
                    results = [[spec_to_json(each.spec), each.address] for each in compiled.run(operands)]
            except OpsrepoError as failure:
                error = failure
            finally:
                dump_picture(graph, compiled, error, warnings.append)
                picture = svg(view_of(graph, compiled, error)) if draws else None
                if compiled:
                    compiled.close()
        reply = {"outputs": results, "error": error and str(error), "warnings": warnings, "picture": picture}
        return reply | {"findings": list(map(vars, findings))}


def _graph(nodes: Sequence[Mapping[str, Any]], outputs: Sequence[Any]) -> Graph:
    graph = Graph()

    def sources(pairs: Sequence[Any]) -> list[Source]:
        return [graph.nodes[node][output] for node, output in pairs]

    for node in nodes:
        if node["type"] == DATA:
            graph.data(node["name"], node["spec"] and spec_from_json(node["spec"]))
        elif node["type"] in CONSTANTS:
            graph.constant(node["name"], spec_from_json(node["spec"]))
        else:
            inputs = {port: sources(pairs) for port, pairs in node["inputs"].items()}
            added = graph.add(node["type"], node["name"], inputs, node["attributes"])
            added.outputs = {port: [s and spec_from_json(s) for s in specs] for port, specs in node["outputs"].items()}
    graph.outputs = sources(outputs)
    return graph
