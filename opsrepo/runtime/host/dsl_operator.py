"""A TBE DSL operator in the runtime: what a tiling library would answer for it, and its launch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.dsl.evaluation import evaluate
from opsrepo.dsl.tensor import numpy_dtype
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.dtype import DType
from opsrepo.model.errors import UsageError
from opsrepo.model.prototype import Prototype
from opsrepo.model.soc import soc_named
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.graph.node_functions import NodeFunctions
from opsrepo.runtime.host.dsl_compiler import Compiled, DslCompiler
from opsrepo.runtime.host.library import HostFunction
from opsrepo.runtime.operand import Operands
from opsrepo.toolchain.host_side.faults import HostError

if TYPE_CHECKING:
    from opsrepo.runtime.registry import LoadedOperator


class DslOperator:
    TILING = Tiling(key=0, block_dim=1, data=b"", workspace_sizes=())
    """The schedule is not emulated, so one core does all."""

    def __init__(self, operator: "LoadedOperator") -> None:
        self._operator = operator
        self._functions = operator.library(NodeFunctions, operator.entry.inference_library)
        self._registered = self._functions.provides(operator.definition.type) if self._functions else frozenset()

    @cached_property
    def _compiler(self) -> DslCompiler:
        operator, package = self._operator, self._operator.package
        root = package.source_root or Path()
        try:
            return DslCompiler(operator.definition, *operator.kernel(0), soc_named(package.soc), root)
        except UsageError as error:
            raise HostError(str(error)) from None

    def compile(self, inputs: Specs, outputs: Specs, attributes: Sequence[Any]) -> Compiled:
        return self._compiler.compile(inputs, outputs, attributes)

    def provides(self, op_type: str) -> frozenset[HostFunction]:
        return frozenset(("tiling", "infer_shape", "infer_dtype") if "infer" in self._registered else ("tiling",))

    def value_inputs(self, definition: OperatorDefinition, function: HostFunction = "tiling") -> frozenset[int]:
        return frozenset()

    def tile(
        self,
        definition: OperatorDefinition,
        inputs: Specs,
        outputs: Specs,
        attributes: Sequence[Any],
        deterministic: int = 0,
        tiler_variant: int | None = None,
    ) -> Tiling:
        """On the chip even a single call is a graph, so outputs that a case states must be those that are inferred."""
        inferred = self._inferred(definition, inputs, outputs, attributes)
        for parameter, ours, theirs in zip(definition.outputs, inferred, outputs, strict=True):
            for found, stated in zip(ours, theirs, strict=True):
                if (found.dtype, found.shape or (1,)) != (stated.dtype, stated.shape or (1,)):
                    raise HostError(f"its inference function makes '{parameter.name}' {found}, not {stated}.")
        if any(spec.size for members in outputs for spec in members):
            self.compile(inputs, outputs, attributes)
        return self.TILING

    def infer_shapes(
        self, definition: OperatorDefinition, inputs: Specs, outputs: Specs, attributes: Sequence[Any]
    ) -> list[list[tuple[int, ...]]]:
        return [[spec.shape for spec in specs] for specs in self._inferred(definition, inputs, outputs, attributes)]

    def infer_dtypes(
        self, definition: OperatorDefinition, inputs: Specs, outputs: Specs, attributes: Sequence[Any]
    ) -> list[list[DType]]:
        return [[spec.dtype for spec in specs] for specs in self._inferred(definition, inputs, outputs, attributes)]

    def _inferred(
        self, definition: OperatorDefinition, inputs: Specs, outputs: Specs, attributes: Sequence[Any]
    ) -> Sequence[Sequence[TensorSpec]]:
        pairs = zip(definition.attributes, attributes, strict=False)
        values = {each.name: each.default if value is None else value for each, value in pairs}
        plain = [[replace(spec, value=None) for spec in members] for members in inputs]
        for function in ("verify", "infer"):
            if self._functions and function in self._registered:
                outputs = self._functions.run(
                    function, definition.type, Prototype.of(definition), plain, outputs, values
                )
        return outputs


def launch(memory: GlobalMemory, compiled: Compiled, inputs: Operands, outputs: Operands) -> None:
    sources, targets = ([operand for members in side for operand in members] for side in (inputs, outputs))
    given = {
        tensor: operand.elements(memory).copy().view(numpy_dtype(tensor.dtype)).reshape(tensor.shape)
        for tensor, operand in zip(compiled.placeholders, sources, strict=True)
    }
    for operand, values in zip(targets, evaluate(compiled.results, given), strict=True):
        elements = operand.elements(memory)
        elements[...] = values.copy().reshape(-1).view(elements.dtype).reshape(elements.shape)
        first, end = operand.span()
        memory.mark_written(first, end - first)
