"""Judges an operator that has no example by the smallest cases of its case files."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from opsrepo.api.built import BuiltOperator
from opsrepo.verify.case_files.listed import ListedCase
from opsrepo.verify.case_files.run import CaseRunner, FileOptions, read_cases
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.survey import causes
from opsrepo.verify.survey.verdict import BROKEN_REFERENCE, Cause, Values, Verdict

CASES_LAUNCHED = 3
"""About as much as an example does. `st` runs them all."""


def judge_by_cases(
    verdict: Verdict, operator: BuiltOperator, paths: Sequence[Path], options: FileOptions
) -> Cause | None:
    """Fills in the verdict. Its stage stays as it is unless a case launched the kernel."""
    runners = {path: CaseRunner(operator, path, options) for path in paths}
    results = list(_results(runners))
    launched = [result for result in results if result.launched]
    comparisons = [each for result in launched for each in result.comparisons]
    verdict.launches = len(launched)
    verdict.findings = list(dict.fromkeys(finding for result in results for finding in result.findings))
    errors = [finding for finding in verdict.findings if finding.severity == "error"]
    if comparisons:
        verdict.values = Values(
            references=list(dict.fromkeys(name for runner in runners.values() for name in runner.used)),
            launches=sum(bool(result.comparisons) for result in launched),
            elements=sum(each.total for each in comparisons),
            wrong=sum(each.wrong for each in comparisons if not each.agrees),
            uniform_inputs=False,
        )
    if errors:
        # An error may have stopped the kernel, and a case's result does not tell.
        return causes.of_finding(errors[0])
    if launched:
        verdict.stage = "compared" if all(result.comparisons for result in launched) else "clean"
    first = {result.status: result for result in reversed(results)}
    if failed := first.get(Status.FAILED):
        if all(each.agrees for each in failed.comparisons):
            return Cause("undecided", "it does not take a case as its file expects", _described(failed))
        verdict.mismatch = _described(failed)
        return Cause("operator's fault", "values differ from the reference", verdict.mismatch)
    if broken := first.get(Status.REFERENCE_FAULT):
        return Cause("not compared", BROKEN_REFERENCE, _described(broken))
    if not launched:
        reasons = "\n".join(map(_described, results[:1]))
        return Cause("not compared", "it has no example, and no case launched its kernel", reasons)
    return Cause("not compared", "no reference", "Write tests/assets/golden.py.") if verdict.stage == "clean" else None


def _results(runners: dict[Path, CaseRunner]) -> Iterator[CaseResult]:
    cases = [(runner, case) for path, runner in runners.items() for case in read_cases(path)]
    launches = 0
    for runner, case in sorted(cases, key=lambda each: _order(each[1])):
        yield (result := runner.run(case, runner.bound(case)))
        launches += result.launched
        if launches == CASES_LAUNCHED or result.status in (Status.FAILED, Status.REFERENCE_FAULT):
            return


def _order(case: ListedCase) -> tuple[bool, int]:
    """A case of a few elements shows too little to come first."""
    size = sum(math.prod(tensor.shape or ()) for members in (*case.inputs, *case.outputs) for tensor in members)
    return size < 64, size


def _described(result: CaseResult) -> str:
    return "\n    ".join([f"{result.reason}: {result.message}", *result.details])
