"""Serves PyTorch's calls of an operator by its definition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from opsrepo.api.arrays import Spec, array_type, members_of
from opsrepo.api.built import BuiltOperator
from opsrepo.api.operator import Operator, prepare
from opsrepo.api.pytorch import internals, schema
from opsrepo.api.pytorch.registration import device_of, packed, tensors_in
from opsrepo.api.pytorch.tensors import Tensor, dtype_of_tensor, from_numpy, torch_type
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case

Outputs = Sequence[Sequence[Tensor]]
"""One list for each output of the definition."""


@dataclass(frozen=True)
class Arguments:
    inputs: list[Any]
    """One for each of the definition's."""
    attributes: dict[str, Any]
    out: Any

    @property
    def tensors(self) -> list[Tensor]:
        return tensors_in(self.inputs)


class ByDefinition:
    def __init__(self, operator: Operator, out: Callable[..., Any] | None) -> None:
        self._operator, self._out = operator, out
        self._built = operator.built
        definition = self._built.definition
        self.name, self.schema = snake_case(definition.type), schema.schema_text(definition)
        self.changed = [schema.argument_name(each) for each in sorted(definition.in_place_names)]

    def run(self, /, *positional: Any, **named: Any) -> Any:
        built = self._current()
        arguments = self._arguments(built.definition, positional, named)
        device, operator = device_of(arguments.tensors), Operator(lambda: built)
        if device.type == "cpu":
            return _result(built.definition, _on_cpu(operator, arguments))
        from opsrepo.api.pytorch.npu.calls import on_npu

        return _result(built.definition, on_npu(built, arguments, lambda copies: _on_cpu(operator, copies)))

    def fake(self, /, *positional: Any, **named: Any) -> Any:
        """Inference is C++, so it gets plain extents, and a compiled model is specialised to them."""
        built = self._current()
        definition = built.definition
        arguments = self._arguments(definition, positional, named)
        inputs, is_blind = [], False
        for index, (parameter, value) in enumerate(zip(definition.inputs, arguments.inputs, strict=True)):
            is_read = index in built.shape_value_inputs and not schema.is_numbers(definition, parameter)
            is_blind |= is_read and value is not None and arguments.out is None
            inputs.append(_without_elements(value, parameter.name, is_read))
        call, _, _ = prepare(built, inputs, internals.map_symbols(arguments.attributes), arguments.out)
        device, outputs = device_of(arguments.tensors), []
        for parameter, specs in zip(definition.outputs, call.outputs, strict=True):
            is_open = is_blind or parameter.shape_depends_on_compute
            shapes = [[torch.library.get_ctx().new_dynamic_size() if is_open else n for n in s.shape] for s in specs]
            outputs.append(
                [torch.empty(n, dtype=torch_type(s.dtype), device=device) for n, s in zip(shapes, specs, strict=True)]
            )
        return _result(definition, outputs)

    def _current(self) -> BuiltOperator:
        if (built := self._operator.built) is not self._built and schema.schema_text(built.definition) != self.schema:
            raise UsageError(
                f"the arguments of {built.definition.type} have changed since it was registered with PyTorch. "
                "Open the repository again, and ask that for the operator."
            )
        self._built = built
        return built

    def _arguments(
        self, definition: OperatorDefinition, positional: Sequence[Any], named: Mapping[str, Any]
    ) -> Arguments:
        inputs = [*positional, *[None] * (len(definition.inputs) - len(positional))]
        spelled = {each.name: named.get(schema.argument_name(each.name)) for each in definition.attributes}
        if self._out is None:
            return Arguments(inputs, spelled, None)
        attributes = {schema.argument_name(a.name): a.default for a in definition.attributes} | {
            name: value for name, value in named.items() if value is not None
        }
        return Arguments(inputs, spelled, self._out(*inputs, **attributes))


def _without_elements(value: Any, name: str, is_read: bool) -> Any:
    """Where inference reads a tensor, ones stand in: they give the outputs' ranks."""

    def described(tensor: Tensor) -> Any:
        shape, dtype = tuple(map(int, tensor.shape)), dtype_of_tensor(tensor, name)
        return np.ones(shape, array_type(dtype)) if is_read else Spec(shape, dtype)

    return internals.map_tensors(described, internals.map_symbols(value))


def _on_cpu(operator: Operator, arguments: Arguments) -> Outputs:
    definition = operator.definition
    results = operator(*arguments.inputs, out=arguments.out, **arguments.attributes)
    given = {parameter.name: value for parameter, value in zip(definition.inputs, arguments.inputs, strict=True)}
    outputs = []
    for parameter, entry in zip(definition.outputs, results if isinstance(results, tuple) else [results], strict=True):
        outputs.append([from_numpy(array) for array in members_of(entry)])
        for target, result in zip(members_of(given.get(parameter.name)), outputs[-1], strict=False):
            target.copy_(result)
    return outputs


def _result(definition: OperatorDefinition, outputs: Outputs) -> Any:
    entries = [
        list(members) if parameter.presence == "dynamic" else members[0] if members else torch.empty(0)
        for parameter, members in zip(definition.outputs, outputs, strict=True)
        if parameter.name not in definition.in_place_names
    ]
    return packed(entries)
