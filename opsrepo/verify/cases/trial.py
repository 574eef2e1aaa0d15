"""Runs one case, and judges it."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array
from opsrepo.api.built import Arrays, BuiltOperator, Run
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.finding import Finding
from opsrepo.model.soc import GIB, MIB
from opsrepo.runtime.executor import has_no_work
from opsrepo.runtime.python_api.calls import Answer, OperatorCall
from opsrepo.shapes.writing import value_text
from opsrepo.verify.cases.calling import attributes_of
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.compare import (
    FEWEST_TO_SCALE,
    Comparison,
    Tolerance,
    Tolerances,
    WrongElements,
    compare,
    element_text,
    with_early_overflow,
    wrong_elements,
)
from opsrepo.verify.cases.error_map import ErrorMap, error_map
from opsrepo.verify.cases.reference import Reference, ShapeDispute
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.user_code import ReferenceFault

MEMORY_LIMIT = 1 * GIB
"""For one case's tensors and workspace. Running it takes about four times that."""
_SHOWN_FIELDS = 16
_CHOICES_OF_THE_TILER = [
    "usedCoreNum",
    "singleCoreM",
    "singleCoreN",
    "singleCoreK",
    "baseM",
    "baseN",
    "baseK",
    "stepM",
    "stepN",
    "iterateOrder",
]
_PEERS = 5
_MAX_CONSULTED_BYTES = MIB
"""Of a case that was refused. Small ones are enough to show wrong inference."""


@dataclass(frozen=True)
class Judge:
    operator: BuiltOperator
    reference: Reference | None = None
    tolerances: Tolerances = field(default_factory=Tolerances)
    memory_limit: int = MEMORY_LIMIT
    on_wrong: Callable[[Sequence[WrongElements]], None] | None = None
    """Is given the outputs of a case that disagree with the reference."""

    def judge(self, case: Case, stated: Sequence[Tolerance | None] = (), draw: bool = False) -> CaseResult:
        """`stated` is a case file's tolerance for each output tensor. `draw` adds the maps of errors by element."""
        started = time.perf_counter()
        try:
            result = _Trial(self, case, stated, draw).result()
        except _Settled as settled:
            result = settled.result
        except ReferenceFault as fault:
            disputed_by = fault.other if isinstance(fault, ShapeDispute) else ""
            is_excused = case.speculative or (case.may_be_illegal and not disputed_by)
            status = Status.SKIPPED if is_excused else Status.REFERENCE_FAULT
            result = CaseResult(case.name, status, str(fault), call=case.call, disputed_by=disputed_by)
        if draw and result.tiling:
            fields = list(_shown(self.operator.fields(result.tiling) or {}))[:_SHOWN_FIELDS]
            result = replace(result, tiling_fields=", ".join(f"{name}={value}"[:60] for name, value in fields))
        return replace(with_arguments(self.operator.definition, result), seconds=time.perf_counter() - started)

    def prepare(self, case: Case) -> tuple[OperatorCall, Arrays] | CaseResult:
        """The call with its outputs' shapes, and its inputs; or the result of a case that cannot get that far."""
        try:
            trial = _Trial(self, case, (), False)
        except _Settled as settled:
            return settled.result
        except ShapeDispute as dispute:
            return CaseResult(
                case.name, Status.REFERENCE_FAULT, str(dispute), call=case.call, disputed_by=dispute.other
            )
        return trial.call, trial.inputs


def _shown(fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict) and value.keys() >= {*_CHOICES_OF_THE_TILER}:
            yield from ((each, value[each]) for each in _CHOICES_OF_THE_TILER)
        else:
            yield name, value


class _Settled(Exception):
    def __init__(self, result: CaseResult) -> None:
        self.result = result


class _Trial:
    def __init__(self, judge: Judge, case: Case, stated: Sequence[Tolerance | None], draw: bool) -> None:
        self._judge, self._case, self._stated, self._draw = judge, case, stated, draw
        self._operator, self._reference = operator, reference = judge.operator, judge.reference
        self._expected: Arrays | None = None
        self._unset: tuple[int, ...] = ()
        self.call = case.call
        self._require_room(sum(spec.nbytes for members in case.call.inputs for spec in members))
        self.inputs = reference.inputs_for(operator, case.call, case) if reference else case.inputs()
        self.call = operator.with_values(case.call, self.inputs)
        self._shapes_known = case.outputs_known
        self._tiled: Answer | None = None
        self._notes: list[str] = []
        if not self._shapes_known and operator.infers_shapes:
            (answer,) = operator.probe([self.call], infer=True)
            self._unset = tuple(at for at in answer.unset if at not in case.declared_outputs)
            self._compare_with_declaration(answer)
            if len(case.declared_outputs) == len(case.call.outputs):
                self._shapes_known = True
            elif answer.inferred and not (answer.unset and reference):
                self._tiled, self.call, self._shapes_known = answer, answer.call, True
                if answer.refusal and reference:
                    self._ask_whether_inference_caused_it(reference)
                self._settle_if_stopped(answer)
            else:
                self.call = self._probe(infer=True, tile=False).call
        self._require_room(self.call.nbytes)
        if reference and not self._shapes_known:
            self._take_shapes_from(reference)
        for parameter, members in ((operator.definition.outputs[at], self.call.outputs[at]) for at in self._unset):
            if any(spec.size > 1 for spec in members):
                source = "the reference's" if reference else "that of the inputs"
                self._notes.append(f"shape inference gives '{parameter.name}' no shape, so it got {source}")

    def result(self) -> CaseResult:
        operator = self._operator
        tiled = self._tiled or self._probe(infer=False, tile=True)
        operator.device.take_printed()
        if has_no_work(operator.definition, self.call.outputs):
            return self._result(Status.NO_KERNEL, "every output is empty, so only its tiling ran", tiled)
        self._require_room(self.call.nbytes + (tiled.tiling.workspace_bytes if tiled.tiling else 0))
        if self._reference and tiled.tiling:
            self._consult(self._reference)
        run = operator.run(self.call, self.inputs, writes=self._draw)
        if not run.launched:
            self._settle_if_stopped(run)
        self.call = run.call
        comparisons: list[Comparison] = []
        try:
            if self._reference and run.launched and (self._draw or self._judge.on_wrong or not run.errors):
                run = self._rearranged(self._reference, run)
                comparisons = list(self._compared(self._reference, run))
        except ReferenceFault:
            if not run.errors:
                raise
        wrong = [each for each in comparisons if not each.agrees]
        if wrong and self._judge.on_wrong:
            pairs = zip(comparisons, self._pairs(run), strict=True)
            self._judge.on_wrong([wrong_elements(each, *pair[2:]) for each, pair in pairs if not each.agrees])
        if run.errors or wrong:
            message = headline(run.errors[0]) if run.errors else str(wrong[0])
            result = self._result(Status.FAILED, message, run, *self._explained(wrong, bool(run.errors)))
        elif comparisons:
            let_through = "; ".join(f"{each}, within the allowed share" for each in comparisons if each.wrong)
            result = self._result(Status.PASSED, let_through, run)
        else:
            result = self._result(Status.NOT_COMPARED, "values not compared", run)
        has_own_compare = self._reference and self._reference.judging.compare
        maps = self._maps(run, comparisons) if self._draw and not has_own_compare else ()
        result = replace(result, launched=run.launched, printed=run.printed, notes=tuple(self._notes))
        return replace(result, comparisons=tuple(comparisons), error_maps=maps)

    def _compare_with_declaration(self, answer: Answer) -> None:
        for at in (at for at in self._case.declared_outputs if at not in answer.unset):
            for declared, inferred in zip(self.call.outputs[at], answer.call.outputs[at], strict=True):
                if declared.shape != inferred.shape and not declared.size == inferred.size <= 1:
                    raise ShapeDispute(
                        f"the declared shapes give {self._operator.definition.outputs[at].name} the shape "
                        f"{list(declared.shape)}, but the operator's shape inference gives {list(inferred.shape)}",
                        "the declared shapes",
                    )

    def _ask_whether_inference_caused_it(self, reference: Reference) -> None:
        """Tiling may refuse only the inferred shapes, and take the reference's."""
        if self.call.nbytes > _MAX_CONSULTED_BYTES:
            return
        try:
            self._expected = reference.expected(self._operator, self.call, self.inputs, self._case.name)
        except ReferenceFault:
            return
        theirs = self.call.with_output_shapes([[array.shape for array in members] for members in self._expected])
        if theirs != self.call and self._operator.probe([theirs], infer=False)[0].tiling:
            self._consult(reference)

    def _consult(self, reference: Reference) -> None:
        """Before the launch, or the kernel would be blamed for a wrong shape, or for input that means nothing."""
        try:
            expected = self._expected or reference.expected(self._operator, self.call, self.inputs, self._case.name)
        except ReferenceFault:
            if self._case.may_be_illegal:
                raise
            return
        self._expected = expected
        for parameter, specs, arrays in zip(
            self._operator.definition.outputs, self.call.outputs, expected, strict=True
        ):
            for spec, array in zip(specs, arrays, strict=True):
                is_inferred = self._tiled and not parameter.shape_depends_on_compute
                if is_inferred and spec.shape != array.shape and not spec.size == array.size <= 1:
                    raise ShapeDispute(
                        f"the reference {reference.name} returned shape {list(array.shape)} for {parameter.name}, but "
                        f"the operator's shape inference gives {list(spec.shape)}"
                    )

    def _probe(self, *, infer: bool, tile: bool) -> Answer:
        (answer,) = self._operator.probe([self.call], infer=infer, tile=tile)
        self._settle_if_stopped(answer)
        return answer

    def _settle_if_stopped(self, answer: Answer) -> None:
        if result := stopped(self._case.name, answer):
            raise _Settled(result)

    def _require_room(self, nbytes: int) -> None:
        if nbytes > (limit := self._judge.memory_limit):
            message = f"it needs {nbytes / MIB:,.0f} MiB, and the limit for a case is {limit / MIB:,.0f} MiB"
            raise _Settled(CaseResult(self._case.name, Status.TOO_LARGE, message, call=self.call))

    def _take_shapes_from(self, reference: Reference) -> None:
        try:
            self._expected = reference.expected(self._operator, self.call, self.inputs, self._case.name)
        except ReferenceFault:
            # A reference need not cope with what the operator refuses, or has no work for.
            self._probe(infer=False, tile=True)
            if has_no_work(self._operator.definition, self.call.outputs):
                return
            raise
        outputs = zip(self._operator.definition.outputs, self.call.outputs, self._expected, strict=True)
        self.call = self.call.with_output_shapes(
            [
                # A kernel that decides a shape may use all the room that the inputs could call for.
                [
                    s.shape if p.shape_depends_on_compute and s.size >= a.size else a.shape
                    for s, a in zip(specs, arrays, strict=True)
                ]
                for p, specs, arrays in outputs
            ]
        )

    def _pairs(self, run: Run) -> Iterator[tuple[str, bool, Array, Array]]:
        for parameter, ours, theirs in zip(
            self._operator.definition.outputs, run.outputs, self._expected or (), strict=False
        ):
            for index, (actual, expected) in enumerate(zip(ours, theirs, strict=True)):
                name = f"{parameter.name}[{index}]" if parameter.presence == "dynamic" else parameter.name
                yield name, parameter.shape_depends_on_compute, actual, expected

    def _rearranged(self, reference: Reference, run: Run) -> Run:
        expected = self._expected or reference.expected(self._operator, self.call, self.inputs, self._case.name)
        outputs, self._expected = reference.rearranged(self._operator, run.outputs, expected)
        return replace(run, outputs=outputs)

    def _compared(self, reference: Reference, run: Run) -> Iterator[Comparison]:
        if (objections := reference.objections(self._operator, run.outputs, self._expected or [])) is not None:
            if objections and not run.errors:
                raise _Settled(replace(self._result(Status.FAILED, objections[0], run, *objections[1:]), launched=True))
            self._notes.append("the values were judged by the reference's own compare function")
            yield from (Comparison(name, actual.size, Tolerance()) for name, _, actual, _ in self._pairs(run))
            return
        largest_input = max((array.size for members in self.inputs for array in members), default=1)
        for index, (name, kernel_shaped, actual, expected) in enumerate(self._pairs(run)):
            if actual.shape != expected.shape and not actual.size == expected.size <= 1:
                ours, theirs = list(actual.shape), list(expected.shape)
                if kernel_shaped:
                    message = f"the kernel gave {name} the shape {ours}, but the reference gave {theirs}"
                    raise _Settled(replace(self._result(Status.FAILED, message, run), launched=True))
                if actual.size != expected.size or not self._case.compares_flat:
                    raise reference.fault(f"returned shape {theirs} for {name}, but the case gives {ours}")
                self._notes.append(f"the reference gives {name} another shape than the case, so it was compared flat")
            if any(values.distribution == "wide" for members in self._case.values for values in members):
                expected = with_early_overflow(actual, expected)
            stated = self._stated[index] if index < len(self._stated) else None
            tolerance = self._judge.tolerances.of(actual.dtype.name, stated or reference.tolerance(actual.dtype.name))
            terms = self._case.summed_terms or self._terms_by_shapes(run, actual.shape)
            comparison = compare(name, actual, expected, tolerance, largest_input, terms=terms)
            if not comparison.agrees and tolerance.follows_data and actual.size < FEWEST_TO_SCALE < largest_input:
                comparison = compare(
                    name, actual, expected, tolerance, largest_input, self._peers(reference, index), terms
                )
            yield comparison

    def _terms_by_shapes(self, run: Run, result: tuple[int, ...]) -> int:
        """Square matrices look alike in any operator, so this is only for one that uses the cube unit."""
        if not (tiling := run.tiling) or self._operator.source.is_dsl:
            return 0
        if not (
            tiling.tiler_variants or "AIC" in (self._operator.kernel(self.call.column).kernel_type(tiling.key) or "")
        ):
            return 0
        matrices = [spec.shape[-2:] for members in self.call.inputs for spec in members if len(spec.shape) > 1]
        turned = (
            (a, b)
            for pair in itertools.combinations(matrices, 2)
            for a, b in itertools.product(*((m, m[::-1]) for m in pair))
        )
        return max((a[1] for a, b in turned if a[1] == b[0] and (a[0], b[1]) == result[-2:]), default=0)

    def _peers(self, reference: Reference, index: int) -> Array | None:
        """An output for other seeds. A sum that happens to cancel keeps the rounding errors of a typical one."""
        found = []
        for case in (replace(self._case, seed=self._case.seed + more) for more in range(1, _PEERS + 1)):
            inputs = reference.inputs_for(self._operator, case.call, case)
            if any(values.planted for members in case.values for values in members):
                return None
            expected = reference.expected(self._operator, self.call, inputs, case.name)
            found.append([array for members in expected for array in members][index].reshape(-1))
        return np.concatenate(found)

    def _explained(self, wrong: Sequence[Comparison], after_findings: bool) -> Iterator[str]:
        named = zip(self._operator.definition.inputs, self.inputs, strict=True)
        inputs = [(parameter.name, array.reshape(-1)) for parameter, members in named for array in members]
        for comparison in wrong:
            if after_findings or comparison is not wrong[0]:
                yield str(comparison)
            for each in comparison.first:
                alongside = ", ".join(
                    f"{name} = {element_text(flat[each.index % flat.size :][:1])}"
                    for name, flat in inputs
                    if flat.size in (1, comparison.total)
                )
                where = f" where {alongside}" if alongside else ""
                yield f"  {comparison.output}[{each.index}] is {each.actual}, expected {each.expected}{where}"
            yield f"  tolerance: {comparison.tolerance}"

    def _maps(self, run: Run, comparisons: Sequence[Comparison]) -> tuple[ErrorMap, ...]:
        spans: Any = np.array(run.reply.get("writes", ()), np.int64).reshape(-1, 3)
        if any(self.call.as_seen(spec) != spec for members in self.call.outputs for spec in members):
            spans = spans[:0]  # they are places in the fractals
        return tuple(
            error_map(name, actual, expected, comparison.tolerance, spans - [0, address, address])
            for (name, _, actual, expected), comparison, address in zip(
                self._pairs(run), comparisons, run.output_addresses, strict=False
            )
            if actual.size
        )

    def _result(self, status: Status, message: str, answer: Answer, *details: str) -> CaseResult:
        return CaseResult(self._case.name, status, message, details, self.call, answer.tiling, findings=answer.findings)


def with_arguments(definition: OperatorDefinition, result: CaseResult) -> CaseResult:
    if (call := result.call) is None or result.arguments:
        return result
    tensors = (
        f"{parameter.name} {' + '.join(f'{spec.dtype} {list(spec.shape)}' for spec in members) or 'left out'}"
        for parameter, members in zip(definition.inputs, call.inputs, strict=True)
    )
    attributes = (f"{name}={value_text(value)}" for name, value in attributes_of(definition, call).items())
    lines = (
        f"{title}: {text}"
        for title, parts in (("inputs", tensors), ("attributes", attributes))
        if (text := ", ".join(parts))
    )
    return replace(result, arguments=tuple(lines))


def stopped(name: str, answer: Answer) -> CaseResult | None:
    """The result of a case that host code crashed on or refused."""
    if answer.errors:
        message = headline(answer.errors[0])
        return CaseResult(name, Status.FAILED, message, (), answer.call, answer.tiling, findings=answer.findings)
    if answer.refusal:
        head, *reasons = map(str.strip, answer.refusal.splitlines())
        return CaseResult(name, Status.REFUSED, reasons[0] if reasons else head, tuple(reasons[1:]), answer.call)
    return None


def headline(finding: Finding) -> str:
    return f"[{finding.kind}] {finding.message}"
