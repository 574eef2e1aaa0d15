"""Serves PyTorch's calls of an operator through its hand-written aclnn function."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import torch

from opsrepo.api.aclnn_function import AclnnFunction
from opsrepo.api.aclnn_signature import AclnnParameter
from opsrepo.api.arrays import Spec, members_of
from opsrepo.api.pytorch import internals, schema
from opsrepo.api.pytorch.npu import host_views, launch_counts
from opsrepo.api.pytorch.npu.capture import recording
from opsrepo.api.pytorch.registration import device_of, packed, tensors_in
from opsrepo.api.pytorch.tensors import Tensor, as_numpy, torch_type
from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case

_TYPES = {
    "aclTensor": "Tensor",
    "aclTensorList": "Tensor[]",
    "aclScalar": "Scalar",
    "aclScalarList": "Scalar[]",
    "aclIntArray": "int[]",
    "aclFloatArray": "float[]",
    "aclBoolArray": "bool[]",
    "aclDataType": "ScalarType",
    "c_bool": "bool",
    "c_float": "float",
    "c_double": "float",
    "c_char_p": "str",
}
"""All others are integers."""


class ByAclnn:
    def __init__(self, function: AclnnFunction, out: Callable[..., Any] | None) -> None:
        self._function, self._out = function, out
        self._given, self._results = function.signature.having("input", "in place"), function.signature.having("output")
        self.name = snake_case(function.signature.name)
        self.changed = [schema.argument_name(each.name) for each in function.signature.having("in place")]
        words = [f"{_type(each, index)} {schema.argument_name(each.name)}" for index, each in enumerate(self._given)]
        self.schema = schema.joined(words, [_TYPES[each.kind] for each in self._results])

    def run(self, /, *positional: Any) -> Any:
        results = self._new_results(positional)
        values = dict(zip([*self._given, *self._results], [*positional, *results], strict=True))
        views, on_npu = host_views.HostViews(self.name), any(map(host_views.is_npu, tensors_in(positional)))

        def passed(parameter: AclnnParameter) -> Any:
            def array(tensor: Tensor) -> Any:
                return as_numpy(views.view(tensor, parameter.role != "input") if on_npu else tensor, parameter.name)

            value = values[parameter]
            return (
                str(value).removeprefix("torch.")
                if isinstance(value, torch.dtype)
                else internals.map_tensors(array, value)
            )

        if on_npu and recording():
            raise UsageError("a call with aclnn= runs on copies of its tensors, so it cannot be captured in a graph.")
        journal = self._function(list(map(passed, self._function.signature.parameters)))
        if on_npu:
            launch_counts.update(("kernel", each.op_type) for each in (*journal.launches, *journal.fallbacks))
            launch_counts.update(("built-in", each.op_type) for each in journal.built_ins)
            views.finish()
        return packed(results)

    def fake(self, /, *positional: Any) -> Any:
        return packed(self._new_results(positional))

    def _new_results(self, positional: tuple[Any, ...]) -> list[Any]:
        """An aclnn function is given its outputs. Unless `out` says otherwise, they are those of an elementwise one."""
        if not self._results:
            return []
        tensors = tensors_in(positional)
        device = device_of(tensors)
        dtype = functools.reduce(torch.promote_types, (each.dtype for each in tensors)) if tensors else torch.float32

        def new(entry: Any) -> Tensor:
            spec = entry if isinstance(entry, Spec) else Spec(entry)
            return torch.empty(spec.shape, dtype=torch_type(spec.dtype) if spec.dtype else dtype, device=device)

        if self._out is None:
            return [torch.empty(self._broadcast(tensors), dtype=dtype, device=device)]
        entries = self._out(*positional)
        entries = [entries] if len(self._results) == 1 else entries
        if not isinstance(entries, list | tuple) or len(entries) != len(self._results):
            raise UsageError(
                f"out= must return one entry for each of {', '.join(each.name for each in self._results)}."
            )
        return [
            list(map(new, members_of(entry))) if parameter.kind.endswith("List") else new(entry)
            for parameter, entry in zip(self._results, entries, strict=True)
        ]

    def _broadcast(self, tensors: list[Tensor]) -> Any:
        if [each.kind for each in self._results] == ["aclTensor"]:
            with contextlib.suppress(RuntimeError):
                return torch.broadcast_shapes(*(each.shape for each in tensors))
        raise UsageError(
            f"the outputs of {self._function.signature.name} do not follow from broadcasting. Give torch_op an out=."
        )


def _type(parameter: AclnnParameter, index: int) -> str:
    kind = _TYPES.get(parameter.kind, "int")
    if parameter.role == "in place":
        return kind.replace("Tensor", f"Tensor(a{index}!)")
    # Only the function knows which pointers may be null.
    return kind + "?" * (parameter.kind.startswith("acl") and parameter.kind != "aclDataType")
