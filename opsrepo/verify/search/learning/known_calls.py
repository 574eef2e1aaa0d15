"""The calls that an operator's own examples and case files make. They are known to be legal."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opsrepo.api.arrays import Array, array_type, numpy_type
from opsrepo.api.built import BuiltOperator
from opsrepo.api.source_tree import SourceTree
from opsrepo.build.runs.graph_examples import build_graph_examples
from opsrepo.build.runs.program_environment import device_environment
from opsrepo.build.runs.working_tree import build_eager_examples
from opsrepo.device.options import CHECKS_VARIABLE
from opsrepo.model.errors import OpsrepoError, first_cause
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.project.examples import Mode, is_for_another_chip
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.runtime.recording import RECORD_BYTES_VARIABLE, RECORD_VARIABLE, Recording, read_recordings
from opsrepo.verify.case_files.binding import BoundCase
from opsrepo.verify.case_files.run import CaseRunner, FileOptions, case_files, read_cases
from opsrepo.verify.example import run_example
from opsrepo.verify.search.request import Range

MAX_ELEMENTS = 32
"""Of an input whose elements are kept."""
_MAX_RANK = 8
_MAX_EXAMPLES = 4
_MAX_CALLS = 40
"""From one file."""
_EXAMPLE_SECONDS = 10
_RECORDED_BYTES = 1 << 26


@dataclass(frozen=True)
class KnownCall:
    source: Path
    call: OperatorCall
    outputs_known: bool
    ranges: Sequence[Range | None]
    """For each input. None where there are no finite real values."""
    elements: Sequence[Sequence[float] | None]


def known_calls(operator: BuiltOperator, notes: list[str]) -> list[KnownCall]:
    """Adds to `notes` what could not be used."""
    found: list[KnownCall] = []
    for what, calls in (("examples", _of_examples(operator)), ("case files", _of_case_files(operator))):
        try:
            found.extend(calls)
        except OpsrepoError as error:
            cause = first_cause(error).partition("\n")[0]
            notes.append(f"nothing more was learned from its {what}: {cause.strip()}")
    return [each for each in found if _is_usable(each.call)]


def _is_usable(call: OperatorCall) -> bool:
    specs = [spec for members in (*call.inputs, *call.outputs) for spec in members]
    return bool(specs) and all(
        spec.size and len(spec.shape) <= _MAX_RANK and spec.format in PLAIN_FORMATS for spec in specs
    )


def _of_examples(operator: BuiltOperator) -> Iterator[KnownCall]:
    source, tree = operator.source, operator.tree
    modes: tuple[Mode, ...] = ("eager", "graph")
    mode = next((each for each in modes if source.examples_for(each, operator.soc)), None)
    if mode is None or not isinstance(tree, SourceTree) or source.is_dsl:
        return
    context, build = tree.build.context, build_graph_examples if mode == "graph" else build_eager_examples
    for example in source.examples_for(mode, operator.soc)[:_MAX_EXAMPLES]:
        built = build(context, context.related(source), [example], all_columns=False)
        with tempfile.TemporaryDirectory(prefix="opsrepo-calls-") as folder:
            variables = {RECORD_VARIABLE: folder, RECORD_BYTES_VARIABLE: str(_RECORDED_BYTES), CHECKS_VARIABLE: "off"}
            with built.kernels.serving({**device_environment(context, built.packages), **variables}) as served:
                run_example(built.executables[example], served, context.root / "build", True, _EXAMPLE_SECONDS)
            recordings = [each for each in read_recordings(Path(folder)) if each.op_type == operator.definition.type]
            yield from (_recorded(example, each) for each in recordings[:_MAX_CALLS])


def _recorded(example: Path, recording: Recording) -> KnownCall:
    call = recording.call
    given = recording.contents()[0] if recording.data else [[spec.value or b"" for spec in m] for m in call.inputs]
    arrays = [
        np.frombuffer(b"".join(blobs), array_type(specs[0].dtype))
        if specs and numpy_type(specs[0].dtype)
        else np.empty(0)
        for specs, blobs in zip(call.inputs, given, strict=True)
    ]
    return KnownCall(example, call, True, [*map(_range, arrays)], [*map(_elements, arrays)])


def _of_case_files(operator: BuiltOperator) -> Iterator[KnownCall]:
    for path in case_files(operator.source, operator.soc):
        if is_for_another_chip(path, operator.soc):
            continue
        runner = CaseRunner(operator, path, FileOptions())
        legal = [listed for listed in read_cases(path) if not listed.expects_failure]
        for case in (each.case for each in map(runner.bound, legal[:_MAX_CALLS]) if isinstance(each, BoundCase)):
            ranges: list[Range | None] = []
            elements: list[Sequence[float] | None] = []
            for specs, recipes in zip(case.call.inputs, case.values, strict=True):
                exact = np.asarray(recipes[0].exact) if recipes and recipes[0].exact is not None else None
                ends = np.array([end for each in recipes for end in (each.low, each.high)])
                ranges.append(_range(ends if exact is None else exact))
                is_small = exact is not None and specs[0].size <= MAX_ELEMENTS
                elements.append(_elements(np.resize(exact, specs[0].size)) if exact is not None and is_small else None)
            yield KnownCall(path, case.call, case.outputs_known, ranges, elements)


def _real(array: Array) -> Array:
    if array.dtype.kind == "c":
        return np.empty(0)
    return array.astype(np.int64) if array.dtype.kind in "iub" else array.astype(np.float64)


def _range(array: Array) -> Range | None:
    values = _real(array)
    values = values[np.abs(values) < 2**63]
    return (values.min().item(), values.max().item()) if values.size else None


def _elements(array: Array) -> list[float] | None:
    values = _real(array[: MAX_ELEMENTS + 1])
    return values.tolist() if 0 < values.size <= MAX_ELEMENTS and (np.abs(values) < 2**63).all() else None
