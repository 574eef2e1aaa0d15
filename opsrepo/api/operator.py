"""An operator as a Python function."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opsrepo.api import arguments
from opsrepo.api.arguments import Given
from opsrepo.api.arrays import Array, array_type
from opsrepo.api.built import Arrays, BuiltOperator
from opsrepo.api.errors import Refused, raise_findings
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import Profile
from opsrepo.model.tensor import shape_fits
from opsrepo.runtime.python_api.calls import Answer, OperatorCall


@dataclass(frozen=True)
class TilingResult:
    key: int
    block_dim: int
    fields: dict[str, Any] | None
    """The tiling data by field name. None if it is no struct of numbers, or one of several with the same size."""
    workspace: int
    """In bytes."""
    data: bytes
    output_shapes: tuple[tuple[int, ...], ...]


class Operator:
    """Each use first rebuilds whatever has changed in the operator's sources."""

    def __init__(self, current: Callable[[], BuiltOperator]) -> None:
        self._current = current

    @property
    def built(self) -> BuiltOperator:
        return self._current()

    @property
    def definition(self) -> OperatorDefinition:
        return self.built.definition

    def __repr__(self) -> str:
        return f"<operator {arguments.signature(self.definition)}>"

    def __call__(self, /, *inputs: Any, out: Any = None, **named: Any) -> Any:
        """Returns an array, or a tuple with one entry for each output.

        `out` gives, for each output, an array to fill, a `Spec` or a shape.
        """
        built = self.built
        call, given, outputs = prepare(built, inputs, named, out)
        if lacking := [
            p.name for p, each in zip(built.definition.inputs, given, strict=True) if not _has_elements(each)
        ]:
            raise UsageError(f"'{lacking[0]}' is a Spec, which has no elements. Pass an array, or call .tiling().")
        run = built.run(call, input_arrays(call, given))
        sys.stdout.write(run.printed)
        raise_for(run, _returned(built.definition, run.outputs) if run.launched else None)
        results = [list(members) for members in run.outputs]
        for members, targets in zip(results, outputs, strict=False):
            for index, target in enumerate(targets):
                members[index] = _delivered(members[index], target)
        return _returned(built.definition, results)

    def profile(self, /, *inputs: Any, out: Any = None, **named: Any) -> Profile:
        """Makes the call, and returns its estimated times, its counts and advice."""
        built = self.built
        with built.device.lock:
            built.device.revive()
            built.device.call("direct.begin_profile")
            try:
                Operator(lambda: built)(*inputs, out=out, **named)
            finally:
                built.device.revive()
                made = built.device.call("direct.end_profile")
        if made is None:
            raise UsageError(
                f"{built.definition.type} launched no Ascend C kernel for this call, so it has no profile."
            )
        return Profile.from_json(made)

    def tiling(self, /, *inputs: Any, out: Any = None, **named: Any) -> TilingResult:
        """Runs only the tiling function. Pass a `Spec` for a tensor, and nothing is allocated for it."""
        built = self.built
        call, _, _ = prepare(built, inputs, named, out)
        for index in built.tiling_value_inputs:
            if any(spec.value is None for spec in call.inputs[index]):
                name = built.definition.inputs[index].name
                raise UsageError(f"the tiling of {built.definition.type} reads the values of '{name}'. Pass them.")
        (answer,) = built.probe([call], infer=False)
        sys.stdout.write(built.device.take_printed())
        raise_for(answer)
        tiling = answer.tiling
        assert tiling is not None
        shapes = tuple(spec.shape for members in call.outputs for spec in members)
        return TilingResult(
            tiling.key, tiling.block_dim, built.fields(tiling), tiling.workspace_bytes, tiling.data, shapes
        )


def _has_elements(members: Sequence[Given]) -> bool:
    return all(each.array is not None for each in members)


def raise_for(answer: Answer, outputs: Any = None) -> None:
    if answer.refusal and not answer.errors:
        raise Refused(answer.refusal)
    raise_findings(answer.findings, outputs, stacklevel=4)


def prepare(
    built: BuiltOperator, positional: Sequence[Any], named: Mapping[str, Any], out: Any
) -> tuple[OperatorCall, list[list[Given]], list[list[Given]]]:
    definition = built.definition
    values, attributes = arguments.bind(definition, positional, named)
    inputs = [arguments.given_input(*pair) for pair in zip(definition.inputs, values, strict=True)]
    outputs = [] if out is None else arguments.given_outputs(definition, out)
    columns = arguments.fitting_columns(definition, [*inputs, *outputs])
    by_name = {parameter.name: members for parameter, members in zip(definition.inputs, inputs, strict=True)}
    longest = max((len(by_name[p.name]) for p in definition.inputs if p.presence == "dynamic"), default=1)
    blank = [
        by_name.get(parameter.name, [Given((), None)] * (longest if parameter.presence == "dynamic" else 1))
        for parameter in definition.outputs
    ]
    for parameter, members in zip(definition.outputs, outputs, strict=False):
        if parameter.name in by_name and [m.shape for m in members] != [m.shape for m in by_name[parameter.name]]:
            raise UsageError(f"'{parameter.name}' is updated in place, so out= must give it the input's shape.")

    def call_in(column: int) -> OperatorCall:
        tensors = zip(definition.parameters, [*inputs, *(outputs or blank)], strict=True)
        specs = [[each.spec(parameter, column) for each in members] for parameter, members in tensors]
        call = OperatorCall(column, specs[: len(inputs)], specs[len(inputs) :], attributes)
        pairs = zip(definition.parameters, [*inputs, *outputs], strict=False)
        if not any(each.is_laid_out(parameter, column) for parameter, members in pairs for each in members):
            call = call.with_plain_arrays()
        known = [index in built.value_inputs and _has_elements(each) for index, each in enumerate(inputs)]
        arrays = input_arrays(call, [members if wanted else [] for members, wanted in zip(inputs, known, strict=True)])
        valued = [
            [replace(spec, value=array.tobytes()) for spec, array in zip(members, given, strict=True)]
            if given
            else members
            for members, given in zip(call.inputs, arrays, strict=True)
        ]
        return replace(call, inputs=valued)

    call = _with_output_dtypes(built, [call_in(column) for column in columns])
    if out is None and not all(parameter.name in by_name for parameter in definition.outputs):
        call = _with_output_shapes(built, call)
    elif out is not None:
        _refuse_contradictions(built, call)
    return call, inputs, outputs


def _refuse_contradictions(built: BuiltOperator, call: OperatorCall) -> None:
    """Tiling that goes by such an output would compute a part of the result, and no checker would object."""
    definition = built.definition
    for parameter, members, shapes in zip(definition.outputs, call.outputs, built.stated_shapes(call), strict=False):
        for index, (spec, stated) in enumerate(zip(members, shapes, strict=True)):
            # Host code makes no difference between a scalar and one element.
            if not parameter.shape_depends_on_compute and not shape_fits(stated or [1], spec.shape or [1]):
                name = parameter.name + f"[{index}]" * (parameter.presence == "dynamic")
                raise UsageError(
                    f"out= gives '{name}' the shape {list(spec.shape)}, but the shape inference of "
                    f"{definition.type} gives {stated} for these arguments. Pass that shape."
                )


def _with_output_dtypes(built: BuiltOperator, calls: Sequence[OperatorCall]) -> OperatorCall:
    """Where the inputs leave a choice, as with a cast, dtype inference decides."""
    by_dtypes = {tuple(spec.dtype for members in call.outputs for spec in members): call for call in reversed(calls)}
    if len(by_dtypes) == 1:
        return calls[0]
    inferred = tuple(dtype for members in built.infer_dtypes(calls[0]) or () for dtype in members)
    if inferred not in by_dtypes:
        choices = " or ".join(", ".join(map(str, dtypes)) for dtypes in reversed(by_dtypes))
        raise UsageError(
            f"{built.definition.type} can give {choices} here. Choose with out=opsrepo.Spec(shape, dtype)."
        )
    return by_dtypes[inferred]


def _with_output_shapes(built: BuiltOperator, call: OperatorCall) -> OperatorCall:
    op_type, advice = built.definition.type, "Pass out=, with an array, a Spec or a shape for each output."
    if built.inference_failure:
        raise built.inference_failure
    if not built.infers_shapes:
        raise UsageError(f"{op_type} has no shape inference. {advice}")
    answer = built.infer_shapes(call)
    raise_for(answer)
    if not answer.inferred:
        raise UsageError(f"the shape inference of {op_type} leaves an extent unknown for these arguments. {advice}")
    return answer.call


def input_arrays(call: OperatorCall, given: Sequence[Sequence[Given]]) -> Arrays:
    return [
        [
            each.array.astype(array_type(spec.dtype), copy=False)
            for spec, each in zip(specs, members, strict=False)
            if each.array is not None
        ]
        for specs, members in zip(call.inputs, given, strict=True)
    ]


def _delivered(result: Array, given: Given) -> Any:
    if (target := given.array) is None:
        return result
    if target.shape != result.shape:
        # The kernel decided the shape, and filled only the start of the array.
        target.flat[: result.size] = result.ravel()
        return result
    target[...] = result
    return target if given.tensor is None else given.tensor


def _returned(definition: OperatorDefinition, outputs: Arrays) -> Any:
    entries = [
        list(members) if parameter.presence == "dynamic" else members[0] if members else None
        for parameter, members in zip(definition.outputs, outputs, strict=True)
    ]
    return entries[0] if len(entries) == 1 else tuple(entries)
