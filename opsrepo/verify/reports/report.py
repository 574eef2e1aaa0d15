"""What one run of `check`, or of one case file, came to."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from opsrepo.api.built import BuiltOperator
from opsrepo.model.finding import Finding
from opsrepo.verify.cases import bias
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.coverage.lines import Coverage
from opsrepo.verify.shard import Shard


class Verdict(str, Enum):
    PASSED = "passed"
    NOT_COMPARED = "values not compared"
    TILING_ONLY = "tiling only"
    FAILED = "failed"
    NO_EVIDENCE = "nothing ran"
    REFERENCE_FAULT = "reference fault"

    @property
    def exit_status(self) -> int:
        return {Verdict.FAILED: 1, Verdict.NO_EVIDENCE: 1, Verdict.REFERENCE_FAULT: 2}.get(self, 0)


@dataclass(frozen=True)
class KeyCoverage:
    reached: tuple[int, ...]
    missed: dict[int, str]
    """Each with its fields decoded."""


@dataclass(frozen=True)
class Report:
    operator: str
    soc: str
    subject: str
    """Where the cases came from: a seed, or a file."""
    reference: str | None
    results: Sequence[CaseResult]
    featured: CaseResult | None = None
    """The case to show in full."""
    keys: KeyCoverage | None = None
    graph: str = ""
    """Whether eager and graph mode agree."""
    notes: Sequence[str] = ()
    tiling_only: bool = False
    seconds: float = 0
    shard: Shard | None = None
    coverage: Coverage | None = None
    assumed: str = ""
    """How the shapes were taken to relate, where nothing declared it."""
    gaps: Sequence[str] = ()
    """Sentences on what no case exercised."""
    kernel: Finding | None = None
    """Only its place counts: the kernel's entry, for warnings that no one line causes."""

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def verdict(self) -> Verdict:
        counts = self.counts
        if counts[Status.FAILED]:
            return Verdict.FAILED
        if counts[Status.REFERENCE_FAULT]:
            return Verdict.REFERENCE_FAULT
        if self.tiling_only and counts[Status.NO_KERNEL]:
            return Verdict.TILING_ONLY
        if counts[Status.NOT_COMPARED]:
            return Verdict.NOT_COMPARED
        return Verdict.PASSED if any(result.is_evidence for result in self.results) else Verdict.NO_EVIDENCE

    @property
    def headline(self) -> str:
        counts, name = self.counts, self.operator
        ran = sum(result.launched and result.status != Status.UNVALIDATED for result in self.results)
        cases = f"{ran} case{'s' * (ran != 1)} on an emulated {self.soc}"
        unrun = counts[Status.TOO_LARGE] + counts[Status.SKIPPED]
        verdict = {
            Verdict.PASSED: f"PASSED {name}: {cases} {'agrees' if ran == 1 else 'agree'} with the reference.",
            Verdict.NOT_COMPARED: (
                f"PASSED {name}, but values not compared: {cases} raised no error, and "
                + (f"{counts[Status.NOT_COMPARED]} had" if counts[Status.PASSED] else "there is")
                + " no reference."
            ),
            Verdict.TILING_ONLY: f"TILING ONLY {name}: its tiling raised no error. No kernel ran; values not compared.",
            Verdict.FAILED: f"FAILED {name}: {counts[Status.FAILED]} of {len(self.results) - unrun} cases failed.",
            Verdict.NO_EVIDENCE: f"FAILED {name}: no case was accepted and run to a verdict, so nothing was checked.",
            Verdict.REFERENCE_FAULT: f"NO VERDICT on {name}: the fault is the reference's, not the operator's.",
        }[self.verdict]
        disputes = (each.disputed_by for each in self.results if each.status == Status.REFERENCE_FAULT)
        if self.verdict == Verdict.REFERENCE_FAULT and (other := next(filter(None, disputes), "")):
            verdict = f"NO VERDICT on {name}: its shape inference and {other} disagree. Either may be wrong."
        verdict = " ".join([verdict, *self.caveats])
        verdict += f" {unrun} more {'was' if unrun == 1 else 'were'} not run." * bool(unrun)
        if warned := len(self.warnings):
            verdict += f" There {'is 1 warning' if warned == 1 else f'are {warned} warnings'}."
        return verdict + (f" This is {self.shard}." if self.shard else "")

    @property
    def all_notes(self) -> list[str]:
        return list(dict.fromkeys([*self.notes, *(note for result in self.results for note in result.notes)]))

    @property
    def caveats(self) -> list[str]:
        """What a verdict that is no failure does not cover."""
        counts, found = self.counts, list[str]()
        if self.verdict in (Verdict.PASSED, Verdict.NOT_COMPARED):
            found += self.gaps
            if (refused := counts[Status.REFUSED]) > counts[Status.PASSED] + counts[Status.NOT_COMPARED]:
                found.append(f"Most cases were refused: {refused} of {len(self.results)}.")
            if self.keys and (missed := len(self.keys.missed)) and not self.shard:
                total = missed + len(self.keys.reached)
                found.append(f"{missed} of {total} tiling keys {'was' if missed == 1 else 'were'} not reached.")
        if (doubts := counts[Status.UNVALIDATED]) and self.verdict != Verdict.FAILED:
            found.append(f"{doubts} case{'s' * (doubts != 1)} failed on unvalidated input.")
        return found

    @property
    def warnings(self) -> list[Finding]:
        """One for each line and kind."""
        results = [result for result in reversed(self.results) if result.status != Status.UNVALIDATED]
        found = {(f.file, f.line, f.kind): f for result in results for f in result.findings if f.severity == "warning"}
        leans = [
            (r.group, each.output, each.lean) for r in results[::-1] for each in r.comparisons if each.lean is not None
        ]
        biased = bias.warnings(self.kernel, leans) if self.kernel else []
        return sorted([*found.values(), *biased], key=lambda f: (f.file, f.line))

    def groups(self) -> dict[str, list[CaseResult]]:
        grouped: dict[str, list[CaseResult]] = {}
        for result in sorted(self.results, key=lambda result: result.call.column if result.call else 1 << 30):
            grouped.setdefault(result.group, []).append(result)
        return grouped


def stopped_report(operator: str, soc: str, subject: str, reason: str) -> Report:
    """For cases that could not be run, so that the written reports do not pass over them."""
    result = CaseResult(os.path.basename(subject), Status.FAILED, reason)
    return Report(operator, soc, subject, None, [result], result)


def key_coverage(operator: BuiltOperator, columns: Iterable[int], results: Sequence[CaseResult]) -> KeyCoverage:
    reached = {result.tiling.key for result in results if result.launched and result.tiling}
    kernels = [operator.kernel(column) for column in columns]
    missed = {key: kernel.describe_key(key) for kernel in kernels for key in kernel.keys if key not in reached}
    return KeyCoverage(tuple(sorted(reached)), dict(sorted(missed.items())))


def kernel_place(operator: BuiltOperator, results: Sequence[CaseResult]) -> Finding | None:
    call = next((result.call for result in results if result.launched), None)
    if call is None:
        return None
    kernel = operator.kernel(call.column)
    return Finding(str(operator.source.root / kernel.source), kernel.line, "warning", "", "")


def exit_status(reports: Sequence[Report]) -> int:
    """There are none only where --changed or --shard left nothing to do."""
    statuses = {report.verdict.exit_status for report in reports}
    return 1 if 1 in statuses else max(statuses, default=0)
