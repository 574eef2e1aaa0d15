"""Searches for a case that breaks an operator."""

import math
import shlex
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opsrepo.api.built import BuiltOperator
from opsrepo.model.errors import UsageError
from opsrepo.verify.cases.compare import Tolerances
from opsrepo.verify.cases.reference import Reference
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import MEMORY_LIMIT, Judge
from opsrepo.verify.reports.report import Report, key_coverage
from opsrepo.verify.search import overflow, spelling
from opsrepo.verify.search.agreement import judge_in_graph
from opsrepo.verify.search.maker import CaseMaker, Choice, Data, Range
from opsrepo.verify.search.plan import Planner
from opsrepo.verify.search.shrink import hangs, shrink
from opsrepo.verify.search.spelling import Shape
from opsrepo.verify.shard import Shard

PARTS = ("special", "wide", "empty", "overflow", "graph")
"""What a search can be told to leave out."""
_FAILURES_PER_COLUMN = 3
_PACE_STEP = 16
_FIXED_COST_SIZE = 4096
"""Below this, the time of a case does not depend on its size."""
_GRAPH_REASON = "in a graph"


@dataclass(frozen=True)
class CheckOptions:
    reference: Reference | None = None
    columns: Sequence[int] | None = None
    shape: Shape | None = None
    """With one, nothing is searched: it is the only case of each column."""
    shapes: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Range] = field(default_factory=dict)
    data: Data = "ordinary"
    """For `shape`."""
    tiling_only: bool = False
    seed: int = 0
    effort: float = 1
    skip: frozenset[str] = frozenset()
    tolerances: Tolerances = field(default_factory=Tolerances)
    memory_limit: int = MEMORY_LIMIT
    time_limit: float = 120
    draw: bool = False
    """Whether to map the errors of the case that is reported."""
    command: Sequence[str] = ()
    """What a replay starts with: the command, with the options that apply to every case."""
    shard: Shard | None = None


def check_operator(
    operator: BuiltOperator, options: CheckOptions, on_case: Callable[[int, int], None] | None = None
) -> Report:
    """`on_case` is told how many cases are done, and how many there are."""
    return _Search(operator, options, on_case or (lambda done, total: None)).report()


def _from_middling(choice: Choice) -> float:
    return abs(choice.size - 5000) + (math.inf if choice.speculative or choice.data != "ordinary" else 0)


class _Search:
    def __init__(self, operator: BuiltOperator, options: CheckOptions, on_case: Callable[[int, int], None]) -> None:
        self._operator, self._options, self._on_case = operator, options, on_case
        self._maker = CaseMaker(
            operator, options.reference, options.seed, options.shapes, options.attributes, options.ranges, options.shape
        )
        self._judge = Judge(operator, options.reference, options.tolerances, options.memory_limit)
        self._done: list[tuple[Choice, CaseResult]] = []
        self._notes: list[str] = []
        self._pace: dict[int, tuple[int, float]] = {}
        """For each column, the size of its latest launch and the seconds that it took."""
        self._started = time.perf_counter()
        self._deadline = math.inf

    def report(self) -> Report:
        options, operator = self._options, self._operator
        columns = self._usable_columns()
        if not options.tiling_only or options.shape is None:
            operator.build_columns(columns)
        self._started = time.perf_counter()
        if operator.inference_failure:
            first_lines = " ".join(str(operator.inference_failure).splitlines()[:2])
            self._notes.append(f"its shape inference does not build, so it was not used: {first_lines}")
        guessed = [each.name for each in operator.definition.outputs if each.name not in options.shapes]
        if guessed and not (operator.infers_shapes or options.reference):
            advice = f"--shape {guessed[0]}=S corrects that"
            self._notes.append(f"with no shape inference and no reference, outputs got the inputs' shape; {advice}")
        choices = self._choices(columns)
        own, others = (options.shard or Shard()).deal(choices)
        self._deadline = time.perf_counter() + options.time_limit
        self._try(own)
        self._borrow(others)
        work = [operator.source.relative_folder, operator.soc.name, options.seed, options.tiling_only]
        graph = self._compare_modes()
        featured = self._featured()
        results = [result for _, result in self._done]
        return Report(
            operator=operator.source.name,
            soc=operator.soc.name,
            subject=f"seed {options.seed}",
            reference=options.reference.name if options.reference else None,
            results=results,
            featured=featured,
            keys=key_coverage(operator, columns, results) if options.shape is None else None,
            graph=graph,
            notes=self._notes,
            tiling_only=options.tiling_only,
            seconds=time.perf_counter() - self._started,
            shard=options.shard and options.shard.of([*work, *map(self._maker.name, choices)]).on([operator.source]),
        )

    def _usable_columns(self) -> list[int]:
        definition = self._operator.definition
        usable: dict[str, int] = {}
        for column in range(definition.column_count) if self._options.columns is None else self._options.columns:
            if reason := self._maker.unusable(column):
                self._notes.append(f"not tried: {definition.describe_column(column)}, since {reason}")
            else:
                usable.setdefault(definition.describe_column(column), column)
        return list(usable.values())

    def _one(self, choice: Choice) -> None:
        result = self._run(choice, self._options.tiling_only)
        if result.status == Status.TOO_LARGE:
            raise UsageError(
                f"{result.name} is refused: {result.message}. Raise --memory-limit, or pass --tiling-only."
            )
        self._done.append((choice, result))

    def _choices(self, columns: Sequence[int]) -> list[Choice]:
        options, skip = self._options, self._options.skip
        if options.shape is not None or not columns:
            return [Choice(column, options.shape or (), data=options.data, reason="asked for") for column in columns]
        planned = [] if options.tiling_only else Planner(self._maker, options.effort).plan(columns)
        kept = [each for each in planned if each.data not in skip and (each.size or "empty" not in skip)]
        if skip:
            self._notes.append(f"left out as asked: {', '.join(sorted(skip))}")
        if "overflow" not in skip:
            kept += [choice for column in columns for choice in overflow.huge_choices(self._maker, column)]
        return kept

    def _try(self, choices: Sequence[Choice]) -> None:
        if self._options.shape is not None:
            for choice in choices:
                self._one(choice)
            return
        self._run_all([each for each in choices if each.reason != overflow.REASON])
        self._done += [(each, self._run(each, tiling_only=True)) for each in choices if each.reason == overflow.REASON]

    def _borrow(self, choices: Sequence[Choice]) -> None:
        """A shard may neither pass on nothing, nor fail because it was dealt only refusals."""
        first, tiling_only = len(self._done), self._options.tiling_only
        for choice in choices:
            if any(each.is_evidence or (tiling_only and each.status == Status.NO_KERNEL) for _, each in self._done):
                break
            self._try([choice])
        self._done[first:] = [(choice, replace(result, borrowed=True)) for choice, result in self._done[first:]]

    def _run_all(self, choices: Sequence[Choice]) -> None:
        failures: Counter[int] = Counter()
        for index, choice in enumerate(choices):
            self._on_case(index, len(choices))
            if failures[choice.column] >= _FAILURES_PER_COLUMN:
                continue
            result = self._run_if_in_time(choice, self._deadline)
            # A fault with special values or no elements says little about the sizes still to come.
            typical = choice.data == "ordinary" and choice.size > 1
            failures[choice.column] += typical and result.status in (Status.FAILED, Status.REFERENCE_FAULT)
            if hangs(result):
                failures.update(dict.fromkeys((each.column for each in choices), _FAILURES_PER_COLUMN))
        if max(failures.values(), default=0) >= _FAILURES_PER_COLUMN:
            self._notes.append("the search stopped early where it kept failing")

    def _run_if_in_time(self, choice: Choice, deadline: float) -> CaseResult:
        """Judges by the largest case so far. Where that is much smaller, one in between is run to judge by."""

        def is_late() -> bool:
            size, seconds = self._pace.get(choice.column, (1, 0))
            return bool(self._pace) and time.perf_counter() + seconds * choice.size / size > deadline

        while is_late() and (shrinkage := choice.size // (_PACE_STEP * self._pace.get(choice.column, (1, 0))[0])) > 1:
            longest = max(choice.shape)
            shape = tuple(max(extent // shrinkage, 1) if extent == longest else extent for extent in choice.shape)
            known = self._pace.get(choice.column)
            if time.perf_counter() < deadline:
                self._run_timed(replace(choice, shape=shape, reason="a size in between"))
            if self._pace.get(choice.column) == known or self._done[-1][0].size <= (known or (0,))[0]:
                break
        if not is_late():
            return self._run_timed(choice)
        message = f"it would pass the --time-limit of {self._options.time_limit:g} s"
        self._done.append(
            (choice, self._labelled(choice, CaseResult(self._maker.name(choice), Status.SKIPPED, message)))
        )
        return self._done[-1][1]

    def _run_timed(self, choice: Choice) -> CaseResult:
        result = self._run(choice)
        self._done.append((choice, result))
        if result.launched:
            self._pace[choice.column] = max(choice.size, _FIXED_COST_SIZE), result.seconds
        return result

    def _compare_modes(self) -> str:
        """On a case of each column that uses several cores."""
        if "graph" in self._options.skip or self._options.tiling_only:
            return ""
        fine = [pair for pair in self._done if pair[1].status in (Status.PASSED, Status.NOT_COMPARED)]
        by_column = {choice.column: choice for choice, _ in sorted(fine, key=lambda pair: -_from_middling(pair[0]))}
        results = [(choice, judge_in_graph(self._judge, self._maker.case(choice))) for choice in by_column.values()]
        failed = [(choice, self._labelled(choice, each)) for choice, each in results if each.status == Status.FAILED]
        self._done += [(replace(choice, reason=_GRAPH_REASON), each) for choice, each in failed]
        agreed = sum(each.status == Status.PASSED for _, each in results)
        excuse = next((f"not compared: {each.message}" for _, each in results if each.status == Status.SKIPPED), "")
        if failed:
            return f"DISAGREES with eager mode in {len(failed)} of {len(results)} cases"
        return "; ".join(
            filter(None, [f"agrees with eager mode in {agreed} of {len(results)} cases" * bool(agreed), excuse])
        )

    def _run(self, choice: Choice, tiling_only: bool = False, draw: bool = False) -> CaseResult:
        if tiling_only:
            result = overflow.judge_tiling(self._maker, choice)
        else:
            case = self._maker.case(choice)
            asked_for = self._options.shape is not None
            result = self._judge.judge(replace(case, speculative=case.speculative and not asked_for), draw=draw)
        return self._labelled(choice, result, tiling_only)

    def _labelled(self, choice: Choice, result: CaseResult, tiling_only: bool = False) -> CaseResult:
        group = spelling.column_text(self._operator.definition, choice.column)
        replay = self._replay(choice, tiling_only) if result.status in (Status.FAILED, Status.REFERENCE_FAULT) else ""
        result = replace(result, prepare=lambda: self._judge.prepare(self._maker.case(choice)))
        return replace(result, group=group, reason=choice.reason, replay=replay)

    def _featured(self) -> CaseResult | None:
        """The plainest failure, shrunk; or, to draw, a case that passed on several cores."""
        options = self._options
        failed = [pair for pair in self._done if pair[1].status == Status.FAILED]
        faulty = [pair for pair in self._done if pair[1].status == Status.REFERENCE_FAULT]
        if not failed and faulty:
            return faulty[0][1]
        if not failed:
            passed = [choice for choice, result in self._done if result.status == Status.PASSED]
            middling = min(passed, key=_from_middling, default=None)
            return self._run(middling, draw=True) if middling and options.draw else None
        choice, result = min(
            failed, key=lambda pair: (not pair[1].launched, pair[0].data != "ordinary", not pair[0].shape)
        )
        tiling_only = options.tiling_only or choice.reason == overflow.REASON
        if options.shape is None and choice.reason != _GRAPH_REASON:
            found_at = result.name
            if tiling_only:
                choice, _ = overflow.smallest_failing(self._maker, choice, result)
                result = self._run(choice, tiling_only)
            else:
                choice, result = shrink(choice, result, self._run)
            if result.name != found_at:
                result = replace(result, reason=f"{choice.reason}; shrunk from {found_at}")
        if result.launched and not hangs(result):
            again = self._run(choice, draw=True)
            result = replace(again, reason=result.reason) if again.cause == result.cause else result
        return result

    def _replay(self, choice: Choice, tiling_only: bool) -> str:
        options = self._options
        words = [*(options.command or ("opsrepo", "check", self._operator.source.name))]
        words += ["--dtype", spelling.column_text(self._operator.definition, choice.column)]
        words += ["--shape", spelling.shape_text(choice.shape)]
        for name, members in {**options.shapes, **choice.shapes}.items():
            words += ["--shape", f"{name}={spelling.members_text(members)}"]
        for name, value in {**options.attributes, **choice.attributes}.items():
            words += ["--attr", f"{name}={spelling.attribute_text(value)}"]
        words += [f"--range={name}{'=' if name else ''}{low},{high}" for name, (low, high) in options.ranges.items()]
        words += ["--values", choice.data] if choice.data != "ordinary" else []
        return shlex.join([*words, *(["--tiling-only"] if tiling_only else []), "--seed", str(options.seed)])
