"""Graphs of a repository's operators, built and run from Python."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array, Spec, array_type, as_array, dtype_of, is_tensor
from opsrepo.api.errors import FindingsError, FindingWarning
from opsrepo.api.process import DeviceProcess
from opsrepo.api.supplier import Supplier
from opsrepo.files import write_file
from opsrepo.model.errors import OpsrepoError, UsageError, did_you_mean
from opsrepo.model.finding import Finding
from opsrepo.model.prototype import Port, Prototype
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.kernel_requests import serving_kernels
from opsrepo.runtime.python_api.calls import spec_from_json, spec_to_json

FindOperator = Callable[[str], tuple[Supplier, Prototype]]


@dataclass(frozen=True, eq=False)
class Tensor:
    """An output of a node. It has no elements until the graph runs."""

    graph: "Graph"
    node: int
    output: int = 0


@dataclass(frozen=True)
class GraphRun:
    outputs: Sequence[Array]
    error: str | None
    findings: Sequence[Finding]
    warnings: Sequence[str]
    picture: str | None = None


class Graph:
    """Shapes and dtypes are inferred by the operators' own functions, in the engine that serves C++ programs."""

    def __init__(self, find: FindOperator, device: DeviceProcess) -> None:
        self._find = find
        self._device = device
        self._nodes: list[dict[str, Any]] = []
        self._operators: dict[str, None] = {}

    def input(self, name: str, shape: Sequence[int] | None = None, dtype: Any = None) -> Tensor:
        """An extent of -1 takes any length. With no shape and dtype, it takes any array."""
        if name in self._input_names():
            raise UsageError(f"the graph has an input '{name}' already.")
        if shape is not None and dtype is None:
            raise UsageError(f"the input '{name}' has a shape, so it needs a dtype too.")
        spec = (
            None if dtype is None else TensorSpec(dtype_of(dtype), (-2,) if shape is None else tuple(map(int, shape)))
        )
        return self._append({"type": "Data", "name": name, "spec": spec and spec_to_json(spec)})

    def constant(self, value: Any) -> Tensor:
        """Plain Python numbers become int64 or float32."""
        array = _elements(value, "a constant")
        spec = replace(_spec_of(array), value=array.tobytes())
        return self._append({"type": "Const", "name": f"constant_{len(self._nodes)}", "spec": spec_to_json(spec)})

    def add(self, operator: str, /, *inputs: Any, out: Any = None, **named: Any) -> Any:
        """Adds a node, and returns its output or a tuple of them. An array given as an input becomes a constant.

        `out` has, for each output, None or a `Spec` with a dtype; for a list output, a list of those.
        """
        _, prototype = self._find(operator)
        ports, attributes = [port.name for port in prototype.inputs], [each.name for each in prototype.attributes]
        if len(inputs) > len(ports):
            raise UsageError(f"{prototype.type} takes the inputs {', '.join(ports) or 'none'}, but got {len(inputs)}.")
        for name in named:
            if name not in (*ports[len(inputs) :], *attributes):
                hint = did_you_mean(name, [*ports[len(inputs) :], *attributes])
                raise UsageError(f"{prototype.type} has no further input, and no attribute, named '{name}'.{hint}")
        given = {**dict(zip(ports, inputs, strict=False)), **named}
        wired = {p.name: self._sources(p, given[p.name]) for p in prototype.inputs if given.get(p.name) is not None}
        stated = _stated_outputs(prototype, out)
        self._operators[operator] = None
        first = self._append(
            {
                "type": prototype.type,
                "name": f"{operator}_{len(self._nodes)}",
                "inputs": wired,
                "attributes": {
                    n: np.asarray(v).tolist() for n, v in named.items() if n in attributes and v is not None
                },
                "outputs": stated,
            }
        )
        tensors = iter([replace(first, output=index) for index in range(sum(map(len, stated.values())))])
        by_port = [[next(tensors) for _ in stated[port.name]] for port in prototype.outputs]
        results = [
            each if p.presence == "dynamic" else each[0] for p, each in zip(prototype.outputs, by_port, strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def run(self, outputs: Tensor | Sequence[Tensor], /, **inputs: Any) -> Any:
        """Returns the elements of `outputs`: an array, or a tuple of them. Inputs are given by name."""
        run = self.attempt([outputs] if isinstance(outputs, Tensor) else outputs, inputs)
        sys.stdout.write(self._device.take_printed())
        if any(finding.severity == "error" for finding in run.findings):
            raise FindingsError(run.findings)
        if run.error:
            raise OpsrepoError(run.error)
        for warning in (*run.findings, *run.warnings):
            warnings.warn(str(warning), FindingWarning, stacklevel=2)
        return run.outputs[0] if isinstance(outputs, Tensor) else tuple(run.outputs)

    def draw(self, file: str | os.PathLike[str], outputs: Tensor | Sequence[Tensor], /, **inputs: Any) -> Path:
        """Writes an SVG picture, and returns its path. If the graph fails, the picture shows why.

        Given inputs, the graph runs, and the picture has that run's shapes and memory plan.
        """
        run = self._send([outputs] if isinstance(outputs, Tensor) else outputs, inputs or None, draws=True)
        sys.stdout.write(self._device.take_printed())
        write_file(Path(file), run.picture or "")
        for finding in run.findings:
            warnings.warn(str(finding), FindingWarning, stacklevel=2)
        return Path(file)

    def attempt(self, outputs: Sequence[Tensor], inputs: Mapping[str, Any]) -> GraphRun:
        """Like `run`, but what goes wrong in the graph is returned."""
        return self._send(outputs, inputs)

    def _send(self, outputs: Sequence[Tensor], inputs: Mapping[str, Any] | None, draws: bool = False) -> GraphRun:
        """With no `inputs`, the graph is only compiled."""
        names, device = self._input_names(), self._device
        if inputs is not None and sorted(inputs) != sorted(names):
            raise UsageError(
                f"the graph's inputs are {', '.join(names) or 'none'}, but got {', '.join(inputs) or 'none'}."
            )
        arrays = [_elements(inputs[name], name) for name in names] if inputs else []
        request = {"nodes": self._nodes, "draws": draws, "outputs": [self._own(tensor) for tensor in outputs]}
        with device.lock:
            trees = [self._find(name)[0] for name in self._operators]
            packages = [str(tree.graph_folder) for tree in trees]

            def build_kernel(library: Path) -> None:
                for tree in trees:
                    tree.build_kernels([library])

            device.revive()
            with device.allocated([array.nbytes for array in arrays]) as addresses:
                fed = [(_spec_of(array), address) for array, address in zip(arrays, addresses, strict=True)]
                for array, (spec, address) in zip(arrays, fed, strict=True):
                    device.tensor(address, spec)[...] = array
                encoded = None if inputs is None else [[spec_to_json(spec), address] for spec, address in fed]
                with serving_kernels(build_kernel) as server:
                    reply = device.call(
                        "direct_graph.run", packages=packages, inputs=encoded, kernel_server=server, **request
                    )
                    addresses += [address for _, address in reply["outputs"]]
                results = [device.tensor(address, spec_from_json(spec)).copy() for spec, address in reply["outputs"]]
        findings = list(map(Finding.from_json, reply["findings"]))
        return GraphRun(results, reply["error"], findings, reply["warnings"], reply["picture"])

    def _append(self, node: dict[str, Any]) -> Tensor:
        self._nodes.append(node)
        return Tensor(self, len(self._nodes) - 1)

    def _input_names(self) -> list[str]:
        return [node["name"] for node in self._nodes if node["type"] == "Data"]

    def _own(self, tensor: Tensor) -> tuple[int, int]:
        if not isinstance(tensor, Tensor) or tensor.graph is not self:
            raise UsageError(f"a {type(tensor).__name__} that this graph did not make is used as one of its tensors.")
        return tensor.node, tensor.output

    def _sources(self, port: Port, value: Any) -> list[tuple[int, int]]:
        members = value if port.presence == "dynamic" and isinstance(value, list | tuple) else [value]
        return [self._own(each if isinstance(each, Tensor) else self.constant(each)) for each in members]


def _stated_outputs(prototype: Prototype, out: Any) -> dict[str, list[Any]]:
    ports = prototype.outputs
    entries = [None] * len(ports) if out is None else [out] if len(ports) == 1 else list(out)
    if len(entries) != len(ports):
        raise UsageError(f"out= needs one entry for each of {', '.join(port.name for port in ports)}.")
    stated = {}
    for port, entry in zip(ports, entries, strict=True):
        members = entry if isinstance(entry, list) else [entry]
        if port.presence == "dynamic" and not isinstance(entry, list):
            raise UsageError(
                f"'{port.name}' of {prototype.type} is a list. Give its length with out=[None, None, ...]."
            )
        if not all(each is None or (isinstance(each, Spec) and each.dtype) for each in members):
            raise UsageError(f"in a graph, out= takes None or a Spec with a dtype for '{port.name}'.")
        stated[port.name] = [each and spec_to_json(TensorSpec(each.dtype, each.shape)) for each in members]
    return stated


def _elements(value: Any, name: str) -> Array:
    if is_tensor(value):
        array = as_array(value, name)
    else:
        array = as_array(np.asarray(value), name)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
    return array.astype(array_type(dtype_of(array.dtype)), copy=False)


def _spec_of(array: Array) -> TensorSpec:
    return TensorSpec(dtype_of(array.dtype), array.shape)
