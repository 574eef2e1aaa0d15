"""Runs an operator of `repo.torch_op` on npu tensors, where they lie."""

import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from opsrepo.api.arrays import Spec, members_of
from opsrepo.api.built import BuiltOperator
from opsrepo.api.operator import input_arrays, prepare, raise_for
from opsrepo.api.pytorch import internals
from opsrepo.api.pytorch.npu import launch_counts, link
from opsrepo.api.pytorch.npu.capture import recording
from opsrepo.api.pytorch.npu.host_views import DEVICE, HostViews, layout_of, span_of
from opsrepo.api.pytorch.operator import Arguments, Outputs
from opsrepo.api.pytorch.tensors import Tensor, dtype_of_tensor, from_numpy, torch_type
from opsrepo.fingerprints import stamp
from opsrepo.model.errors import UsageError
from opsrepo.package.manifest import MANIFEST_NAME
from opsrepo.runtime import fractals
from opsrepo.runtime.python_api.calls import Answer, OperatorCall

_MOST_PLANS = 256


@dataclass(frozen=True)
class _Plan:
    call: OperatorCall
    numbers: dict[int, list[Tensor]]
    """The inputs that were given as numbers, on the CPU."""


@dataclass
class _Known:
    plans: dict[str, _Plan] = field(default_factory=dict)
    runs_in_place: dict[int, bool] = field(default_factory=dict)
    """By column."""


_known: "weakref.WeakKeyDictionary[BuiltOperator, _Known]" = weakref.WeakKeyDictionary()
_loaded: dict[Path, dict[Path, Any]] = {}
"""By build folder: the stamps of what the npu device may have loaded. It cannot unload a library."""


def on_npu(built: BuiltOperator, arguments: Arguments, on_cpu: Callable[[Arguments], Outputs]) -> Outputs:
    known = _known.setdefault(built, _Known())
    plan = _plan(built, known, arguments)
    column, specs = plan.call.column, (spec for members in (*plan.call.inputs, *plan.call.outputs) for spec in members)
    if column not in known.runs_in_place:
        built.build_columns([column])
        known.runs_in_place[column] = link.soc_name() == built.soc.name and _is_as_loaded(built.tree.folder)
    has_fractals = any(fractals.is_nz(spec.format) for spec in specs) or any(map(layout_of, arguments.tensors))
    if known.runs_in_place[column] and not has_fractals:
        return _launch(built, plan, arguments)
    return _on_copies(built, arguments, on_cpu)


def _plan(built: BuiltOperator, known: _Known, arguments: Arguments) -> _Plan:
    def described(value: Any, name: str, is_read: bool) -> Any:
        if isinstance(value, list):
            return [described(each, name, is_read) for each in value]
        if not isinstance(value, torch.Tensor):
            return value
        return value.cpu() if is_read else Spec(value.shape, dtype_of_tensor(value, name))

    pairs = list(enumerate(zip(built.definition.inputs, arguments.inputs, strict=True)))
    inputs = [described(value, parameter.name, index in built.value_inputs) for index, (parameter, value) in pairs]
    key = repr(
        internals.map_tensors(lambda read: (read.dtype, read.tolist()), [inputs, arguments.attributes, arguments.out])
    )
    if key not in known.plans:
        call, given, _ = prepare(built, inputs, arguments.attributes, arguments.out)
        arrays = input_arrays(call, given)
        numbers = {
            index: [from_numpy(np.array(array)) for array in arrays[index]]
            for index, (_, value) in pairs
            if not any(isinstance(each, torch.Tensor) for each in members_of(value))
        }
        if len(known.plans) == _MOST_PLANS:
            del known.plans[next(iter(known.plans))]
        known.plans[key] = _Plan(call, numbers)
    return known.plans[key]


def _is_as_loaded(folder: Path) -> bool:
    """A kernel's library is named .o, as in CANN."""
    now = {path: stamp(path) for pattern in ("*.so", "*.o", MANIFEST_NAME) for path in folder.rglob(pattern)}
    loaded = _loaded.setdefault(folder, {})
    return all(loaded.setdefault(path, each) == each for path, each in now.items())


def _launch(built: BuiltOperator, plan: _Plan, arguments: Arguments) -> Outputs:
    definition, call = built.definition, plan.call
    inputs = {
        parameter.name: [
            each.to(DEVICE, non_blocking=True).contiguous() for each in plan.numbers.get(index, members_of(value))
        ]
        for index, (parameter, value) in enumerate(zip(definition.inputs, arguments.inputs, strict=True))
    }
    outputs = [
        inputs[output.name]
        if output.name in inputs
        else [torch.empty(spec.shape, dtype=torch_type(spec.dtype), device=DEVICE) for spec in specs]
        for output, specs in zip(definition.outputs, call.outputs, strict=True)
    ]
    reads, writes = ([span_of(each) for members in side for each in members] for side in (inputs.values(), outputs))

    def launch(_kept_alive: object = (inputs, outputs)) -> OperatorCall:
        where = {"reads": reads, "writes": writes, "stream": link.current_stream()}
        reply = link.call("launch", operator=built.handle, call=call.to_json(), **where)
        link.raise_for_news(reply["news"])
        raise_for(answer := Answer.from_json(call, reply))
        return answer.call

    if kept := recording():
        if any(output.shape_depends_on_compute for output in definition.outputs):
            raise UsageError(f"{definition.type} cannot be captured in a graph: its kernel decides a result's shape.")
        kept.add(launch)
    else:
        call = launch()
    for parameter, value in zip(definition.inputs, arguments.inputs, strict=True):
        for given, dense in zip(members_of(value), inputs[parameter.name], strict=False):
            if parameter.name in definition.in_place_names and dense is not given:
                given.copy_(dense)
    return [
        [
            each if each.shape == spec.shape else each.resize_(spec.shape)
            for each, spec in zip(members, specs, strict=True)
        ]
        for members, specs in zip(outputs, call.outputs, strict=True)
    ]


def _on_copies(built: BuiltOperator, arguments: Arguments, on_cpu: Callable[[Arguments], Outputs]) -> Outputs:
    """The repository's own device runs the kernel, as it does for CPU tensors."""
    definition, views = built.definition, HostViews(built.definition.type)
    if recording():
        raise UsageError(f"{definition.type} runs on copies of its tensors here, so it cannot be captured in a graph.")
    inputs = [
        internals.map_tensors(
            functools.partial(views.view, is_written=parameter.name in definition.in_place_names), value
        )
        for parameter, value in zip(definition.inputs, arguments.inputs, strict=True)
    ]
    launch_counts["kernel", definition.type] += 1
    try:
        return [list(map(views.to_device, members)) for members in on_cpu(replace(arguments, inputs=inputs))]
    finally:
        views.finish()
