"""Compares what an operator's kernels produced with what its reference makes of the same inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from opsrepo.api.arrays import Array, numpy_type
from opsrepo.api.built import Arrays
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.soc import Soc
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.project.operator import Operator
from opsrepo.runtime import fractals
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.runtime.recording import Contents, Recording
from opsrepo.verify.cases.compare import Comparison, Tolerance, Tolerances, compare
from opsrepo.verify.cases.reference import FormulaReference, Reference, find_reference, matching_formula
from opsrepo.verify.cases.user_code import ReferenceFault
from opsrepo.verify.survey.verdict import BROKEN_REFERENCE, Cause, Values

_DIFFER = "values differ from the reference"


@dataclass(frozen=True)
class _Subject:
    definition: OperatorDefinition
    soc: Soc
    source: Operator


class _NotCompared(Exception):
    def __init__(self, summary: str, message: str) -> None:
        self.cause = Cause("not compared", summary, message)


class Comparer:
    """Give it every recording of one operator, then ask for the `cause`."""

    def __init__(
        self,
        operator: Operator,
        definitions: Sequence[OperatorDefinition],
        soc: Soc,
        references: Path | None,
        tolerances: Tolerances,
    ) -> None:
        self._subjects = {each.type: _Subject(each, soc, operator) for each in definitions}
        self._file = references / f"{operator.name}.py" if references else None
        self._tolerances = tolerances
        self._references: dict[str, Reference] = {}
        self.obstacle: Cause | None = None
        self.mismatch: Cause | None = None
        self.values = Values()

    def add(self, recording: Recording, example: str) -> None:
        if recording.op_type not in self._subjects or recording.data is None:
            return
        try:
            self._compare(recording, example)
        except _NotCompared as obstacle:
            self.obstacle = self.obstacle or obstacle.cause
        except ReferenceFault as fault:
            ours = isinstance(self._references.get(recording.op_type), FormulaReference)
            summary = "the library's formula does not cover the call" if ours else BROKEN_REFERENCE
            self.obstacle = self.obstacle or Cause("not compared", summary, str(fault))

    def cause(self, launches: int) -> Cause | None:
        """None only if all of these launches were compared, and agree."""
        if found := self.mismatch or self.obstacle:
            return found
        if self.values.launches < launches:
            message = f"{launches - self.values.launches:,} of {launches:,} ran on the AI CPU, or past the limits."
            return Cause("not compared", "some launches were not recorded", message)
        return None if self.values.elements else Cause("not compared", "every output was empty")

    def _reference(self, op_type: str) -> Reference:
        if op_type not in self._references:
            subject = self._subjects[op_type]
            given = str(self._file) if self._file and self._file.is_file() else None
            found = find_reference(subject, given) or matching_formula(subject.definition)
            if found is None:
                advice = f"Write tests/assets/golden.py, or {subject.source.name}.py in the folder of --references."
                raise _NotCompared("no reference", advice)
            self._references[op_type] = found
        return self._references[op_type]

    def _compare(self, recording: Recording, example: str) -> None:
        subject, call = self._subjects[recording.op_type], recording.call
        reference = self._reference(recording.op_type)
        given, produced = recording.contents()
        inputs, outputs = _arrays(call.inputs, given), _arrays(call.outputs, produced)
        if all(fractals.strip_width(spec) for spec in _nz_specs(call)):
            # As in `check`, a reference sees matrices, and padding is not compared.
            inputs, outputs = _plain(call.inputs, inputs), _plain(call.outputs, outputs)
            call = replace(call, plain_arrays=True)
        flat_inputs = [array.reshape(-1) for members in inputs for array in members]
        expected = reference.expected(subject, call, inputs, Path(example).stem)
        ours, theirs = reference.rearranged(subject, outputs, expected)
        if (objections := reference.objections(subject, ours, theirs)) is None:
            comparisons = list(self._comparisons(reference, subject.definition, ours, theirs, flat_inputs))
        else:
            comparisons = [Comparison("", array.size, Tolerance()) for members in outputs for array in members]
            if objections and self.mismatch is None:
                self.mismatch = Cause("operator's fault", _DIFFER, f"{objections[0]} {_whose(reference)}", example)
        values = self.values
        values.references = list(dict.fromkeys([*values.references, reference.name]))
        values.launches += 1
        values.elements += sum(each.total for each in comparisons)
        values.wrong += sum(each.wrong for each in comparisons)
        tensors = [array for array in flat_inputs if array.size > 1]
        values.uniform_inputs &= bool(tensors) and all(bool((array == array[0]).all()) for array in tensors)
        if self.mismatch is None and (wrong := next((each for each in comparisons if not each.agrees), None)):
            lines = [f"{wrong} {_whose(reference)}"]
            lines += [f"{wrong.output}[{d.index}] is {d.actual}, expected {d.expected}" for d in wrong.first]
            lines += [f"tolerance: {wrong.tolerance}", f"launched with {_described(subject.definition, recording)}"]
            self.mismatch = Cause("operator's fault", _DIFFER, "\n    ".join(lines), example)

    def _comparisons(
        self,
        reference: Reference,
        definition: OperatorDefinition,
        outputs: Arrays,
        expected: Arrays,
        inputs: list[Array],
    ) -> Iterator[Comparison]:
        largest_input = max((array.size for array in inputs), default=1)
        for parameter, ours, theirs in zip(definition.outputs, outputs, expected, strict=True):
            for index, (actual, wanted) in enumerate(zip(ours, theirs, strict=True)):
                name = f"{parameter.name}[{index}]" if parameter.presence == "dynamic" else parameter.name
                shapes = reference.fault(f"returned shape {list(wanted.shape)} for {name}, not {list(actual.shape)}")
                if actual.size != wanted.size:
                    if not parameter.shape_depends_on_compute:
                        raise shapes
                    summary = "the kernel's output shape differs from the reference"
                    self.mismatch = self.mismatch or Cause("operator's fault", summary, str(shapes))
                    continue
                tolerance = self._tolerances.of(actual.dtype.name, reference.tolerance(actual.dtype.name))
                comparison = compare(name, actual, wanted, tolerance, largest_input)
                # Callers may describe an output by any shape of its size, so shapes count only if values differ.
                layouts = {array.squeeze().shape for array in (actual, wanted) if array.squeeze().ndim > 1}
                if not comparison.agrees and len(layouts) > 1:
                    raise shapes
                yield comparison


def _arrays(specs: Specs, contents: Contents) -> list[list[Array]]:
    arrays: list[list[Array]] = []
    for members, blobs in zip(specs, contents, strict=True):
        arrays.append([])
        for spec, blob in zip(members, blobs, strict=True):
            if (dtype := numpy_type(spec.dtype)) is None:
                raise _NotCompared("a dtype that NumPy lacks", f"NumPy has no array of {spec.dtype}.")
            shape = spec.shape if spec.storage_shape is None else spec.storage_shape
            arrays[-1].append(np.frombuffer(blob, dtype).reshape(shape))
    return arrays


def _nz_specs(call: OperatorCall) -> list[TensorSpec]:
    return [spec for members in (*call.inputs, *call.outputs) for spec in members if fractals.is_nz(spec.format)]


def _plain(specs: Specs, arrays: list[list[Array]]) -> list[list[Array]]:
    return [list(map(fractals.from_fractals, *pair)) for pair in zip(arrays, specs, strict=True)]


def _whose(reference: Reference) -> str:
    return f"({reference.name}{', chosen by the name' if isinstance(reference, FormulaReference) else ''})"


def _described(definition: OperatorDefinition, recording: Recording) -> str:
    call = recording.call
    tensors = zip(definition.parameters, (*call.inputs, *call.outputs), strict=True)
    parts = [f"{parameter.name}={'+'.join(map(str, members))}" for parameter, members in tensors if members]
    attributes = zip(definition.attributes, call.attributes, strict=False)
    return ", ".join([*parts, *(f"{attribute.name}={value!r}" for attribute, value in attributes)])
