"""Searches for a case that breaks an operator."""

import math
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from opsrepo.api.built import BuiltOperator
from opsrepo.model.errors import UsageError
from opsrepo.shapes.named import NamedShapes
from opsrepo.verify.cases.golden_file import GOLDEN_FILE
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import Judge, with_arguments
from opsrepo.verify.reports.report import Report, kernel_place, key_coverage
from opsrepo.verify.search import last_core, overflow, spelling
from opsrepo.verify.search.agreement import judge_in_graph
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.gaps import coverage_gaps
from opsrepo.verify.search.learning.assumptions import assumption
from opsrepo.verify.search.learning.families import Learned, learn
from opsrepo.verify.search.listing import list_cases
from opsrepo.verify.search.lookahead import Lookahead
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.options import CheckOptions
from opsrepo.verify.search.plan import NEW_KEY, WHOLE_PRODUCT
from opsrepo.verify.search.replay import replay_words
from opsrepo.verify.search.shrink import hangs, shrink
from opsrepo.verify.shard import Shard

_FAILURES_PER_COLUMN = 3
_PACE_STEP = 16
_FIXED_COST_SIZE = 4096
"""Below this, the time of a case does not depend on its size."""
_LARGEST_FOR_VARIANTS = 1 << 16
_VARIANT_HINT = (
    "the matmul tiler gave its variant {}, another valid tiling. CANN's may differ too, so rely on no variant"
)
_GRAPH_REASON = "in a graph"


def check_operator(
    operator: BuiltOperator, options: CheckOptions, on_case: Callable[[int, int], None] | None = None
) -> Report:
    """`on_case` is told how many cases are done, and how many there are."""
    return _Search(operator, options, on_case or (lambda done, total: None)).report()


def _from_middling(choice: Choice) -> float:
    return abs(choice.size - 5000) + (
        math.inf if choice.speculative or choice.data != "ordinary" or choice.tiler_variant else 0
    )


class _Search:
    def __init__(self, operator: BuiltOperator, options: CheckOptions, on_case: Callable[[int, int], None]) -> None:
        self._operator, self._options, self._on_case = operator, options, on_case
        self._maker = CaseMaker(operator, options.reference, options.seed, options.request)
        self._is_one_call = options.request.is_one_call(operator.definition)
        self._groups: list[Learned] = []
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
        if not options.tiling_only or not self._is_one_call:
            operator.build_columns(columns)
        self._started = time.perf_counter()
        with Lookahead(self._judge, 1 if self._is_one_call or options.tiling_only else options.jobs) as lookahead:
            self._groups = learn(self._maker, columns, self._try_a_guess)
            self._notes += self._opening_notes()
            choices = list_cases(self._maker, self._groups, options)
            own, others = (options.shard or Shard()).deal(choices)
            self._deadline = time.perf_counter() + options.time_limit
            self._try(own, lookahead)
        is_declared = bool(self._groups) and not self._groups[0].source
        if is_declared and any(each.named is None for each in choices):
            self._notes.append("the declared shapes do not allow this --shape, so the other tensors' were guessed")
        self._borrow(others)
        self._set_doubts_apart()
        work = [operator.source.relative_folder, operator.soc.name, options.seed, options.tiling_only]
        graph = self._compare_modes()
        featured = self._featured()
        results = [result for _, result in self._done]
        if varied := sum(bool(choice.tiler_variant) and result.launched for choice, result in self._done):
            self._notes.append(f"{varied} of the cases ran with other variants of the matmul tiler")
        refused = sum(each.status == Status.REFUSED for each in results)
        if is_declared and not options.request.declared and 2 * refused > len(results) > 1:
            self._notes.append(f"only what __shapes__ allows was tried. Is it still right in {GOLDEN_FILE}?")
        doubts_inference = ["Its shape inference disagrees with its example."] * any(
            each.doubts_inference for each in self._groups
        )
        has_gaps = not options.shard and (featured is None or featured.status == Status.PASSED)
        return Report(
            operator=operator.source.name,
            soc=operator.soc.name,
            subject=f"seed {options.seed}",
            reference=options.reference.name if options.reference else None,
            results=results,
            featured=featured,
            keys=key_coverage(operator, columns, results) if not self._is_one_call else None,
            graph=graph,
            notes=self._notes,
            assumed=assumption(self._maker, self._groups[0]) if self._groups else "",
            gaps=[*coverage_gaps(self._maker, self._trusted()), *doubts_inference] if has_gaps else [],
            kernel=kernel_place(operator, results),
            tiling_only=options.tiling_only or options.last_core_only,
            seconds=time.perf_counter() - self._started,
            shard=options.shard and options.shard.of([*work, *map(self._maker.name, choices)]).on([operator.source]),
        )

    def _opening_notes(self) -> Iterator[str]:
        options, operator = self._options, self._operator
        if operator.inference_failure:
            first_lines = " ".join(str(operator.inference_failure).splitlines()[:2])
            yield f"its shape inference does not build, so it was not used: {first_lines}"
        yield from (note for group in self._groups for note in group.notes)
        stated = {name for group in self._groups for named in group.families if named for name in named.tensors}
        guessed = [
            each.name for each in operator.definition.outputs if each.name not in {*stated, *options.request.shapes}
        ]
        if guessed and not (operator.infers_shapes or options.reference):
            advice = f"--shape {guessed[0]}=S corrects that"
            yield f"with no shape inference and no reference, outputs got the inputs' shape; {advice}"
        if options.skip and not self._is_one_call:
            yield f"left out as asked: {', '.join(sorted(options.skip))}"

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
        result = self._run(choice)
        if result.status == Status.TOO_LARGE:
            raise UsageError(
                f"{result.name} is refused: {result.message}. Raise --memory-limit, or pass --tiling-only."
            )
        self._done.append((choice, result))

    def _try(self, choices: Sequence[Choice], lookahead: Lookahead) -> None:
        if self._is_one_call:
            for choice in choices:
                self._one(choice)
            return
        self._run_all([each for each in choices if each.way == "whole"], lookahead)
        self._done += [(each, self._run(each)) for each in choices if each.way != "whole"]

    def _try_a_guess(self, choice: Choice) -> CaseResult:
        return self._judge.judge(self._maker.case(choice), draw=True)

    def _set_doubts_apart(self) -> None:
        """What had to be made up for a whole family counts as legal once the operator has worked with it."""
        if self._is_one_call:
            return
        fine = (Status.NO_KERNEL,) if self._options.tiling_only else (Status.PASSED, Status.NOT_COMPARED)
        working = {choice.named for choice, result in self._done if result.status in fine}
        for at, (choice, result) in enumerate(self._done):
            invented = self._maker.habits(choice.column, choice.named).invented
            if invented and choice.named not in working and result.status == Status.FAILED:
                self._done[at] = choice, self._labelled(replace(choice, invented=invented), result)
        if (self._options.shard or Shard()).index == 1:
            self._done += [
                (choice, self._labelled(choice, result)) for group in self._groups for choice, result in group.doubts
            ]

    def _trusted(self) -> list[tuple[Choice, CaseResult]]:
        return [pair for pair in self._done if pair[1].status != Status.UNVALIDATED]

    def _borrow(self, choices: Sequence[Choice]) -> None:
        """A shard may neither pass on nothing, nor fail because it was dealt only refusals."""
        first, tiling_only = len(self._done), self._options.tiling_only
        for choice in choices:
            if any(each.is_evidence or (tiling_only and each.status == Status.NO_KERNEL) for _, each in self._done):
                break
            self._try([choice], Lookahead(self._judge, 1))
        self._done[first:] = [(choice, replace(result, borrowed=True)) for choice, result in self._done[first:]]

    def _run_all(self, choices: Sequence[Choice], lookahead: Lookahead) -> None:
        failures: Counter[int] = Counter()
        hanging: set[str] = set()
        has_failed = False
        for index, choice in enumerate(choices):
            self._on_case(index, len(choices))
            if failures[choice.column] >= _FAILURES_PER_COLUMN or choice.invented in hanging:
                continue
            for later in () if has_failed else lookahead.wanted_after(index, len(choices)):
                if choices[later].column in self._pace and not self._is_late(choices[later]):
                    lookahead.start(later, self._maker.case(choices[later]))
            result = self._run_if_in_time(choice, partial(lookahead.result, index))
            # From then on, which cases run depends on each result.
            if result.status == Status.FAILED or hangs(result):
                has_failed = True
                lookahead.drop_waiting()
            # A fault with special values or no elements says little about the sizes to come. Each key gets its turn.
            typical = choice.data == "ordinary" and choice.size > 1 and choice.reason != NEW_KEY
            failures[choice.column] += typical and result.status in (Status.FAILED, Status.REFERENCE_FAULT)
            failures[choice.column] += any(each.status == Status.FAILED for each in self._run_variants(choice, result))
            if hangs(result) and choice.invented:
                hanging.add(choice.invented)
            elif hangs(result):
                failures.update(dict.fromkeys((each.column for each in choices), _FAILURES_PER_COLUMN))
        if max(failures.values(), default=0) >= _FAILURES_PER_COLUMN:
            self._notes.append("the search stopped early where it kept failing")

    def _run_variants(self, choice: Choice, result: CaseResult) -> list[CaseResult]:
        """The chip's matmul tiler may give another answer than ours, so the operator must be right for any."""
        count = result.tiling.tiler_variants if result.tiling else 0
        is_fine = result.status in (Status.PASSED, Status.NOT_COMPARED) and result.launched
        if count < 2 or not is_fine or choice.data != "ordinary" or "variants" in self._options.skip:
            return []
        # By its size, so that a case has the same one in every shard.
        variants = [1 + sum(choice.shape) % (count - 1)] * (choice.size <= _LARGEST_FOR_VARIANTS)
        variants = [*range(1, count)] if choice.reason in (NEW_KEY, WHOLE_PRODUCT) else variants
        return [self._run_if_in_time(replace(choice, tiler_variant=each)) for each in variants]

    def _is_late(self, choice: Choice) -> bool:
        size, seconds = self._pace.get(choice.column, (1, 0))
        return bool(self._pace) and time.perf_counter() + seconds * choice.size / size > self._deadline

    def _run_if_in_time(self, choice: Choice, run_ahead: Callable[[], CaseResult | None] = lambda: None) -> CaseResult:
        """Judges by the largest case so far. Where that is much smaller, one in between is run to judge by."""
        while self._is_late(choice):
            known = self._pace.get(choice.column)
            if (shrinkage := choice.size // (_PACE_STEP * (known or (1, 0))[0])) <= 1:
                break
            longest = max(choice.shape, default=0)
            point = tuple(max(extent // shrinkage, 1) if extent == longest else extent for extent in choice.shape)
            if time.perf_counter() < self._deadline and (between := choice.at(point, reason="a size in between")):
                self._run_timed(between)
            if self._pace.get(choice.column) == known or self._done[-1][0].size <= (known or (0,))[0]:
                break
        if not self._is_late(choice):
            return self._run_timed(choice, run_ahead())
        message = f"it would pass the --time-limit of {self._options.time_limit:g} s"
        self._done.append(
            (choice, self._labelled(choice, CaseResult(self._maker.name(choice), Status.SKIPPED, message)))
        )
        return self._done[-1][1]

    def _run_timed(self, choice: Choice, found_ahead: CaseResult | None = None) -> CaseResult:
        result = self._labelled(choice, found_ahead) if found_ahead else self._run(choice)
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

    def _run(self, choice: Choice, draw: bool = False) -> CaseResult:
        if choice.way == "whole":
            case = self._maker.case(choice)
            if self._is_one_call:
                case = replace(case, speculative=False, may_be_illegal=False)
            return self._labelled(choice, self._judge.judge(case, draw=draw))
        judge = overflow.judge_tiling if choice.way == "tiling only" else last_core.judge_last_core
        return self._labelled(choice, judge(self._maker, choice))

    def _labelled(self, choice: Choice, result: CaseResult) -> CaseResult:
        definition = self._operator.definition
        result = replace(
            with_arguments(definition, result),
            group=spelling.column_text(definition, choice.column),
            reason=choice.reason,
            replay=self._replay(choice) if result.status in (Status.FAILED, Status.REFERENCE_FAULT) else "",
            prepare=lambda: self._judge.prepare(self._maker.case(choice)),
        )
        if choice.tiler_variant and result.status == Status.FAILED:
            result = replace(result, details=(*result.details, _VARIANT_HINT.format(choice.tiler_variant)))
        if choice.invented and result.status == Status.FAILED:
            return replace(result, status=Status.UNVALIDATED, reason=choice.invented)
        if choice.invented and result.status == Status.REFERENCE_FAULT:
            return replace(result, status=Status.SKIPPED)
        return result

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
            failed,
            key=lambda pair: (not pair[1].launched, pair[0].data != "ordinary", not pair[0].main_shape, pair[0].size),
        )
        if not self._is_one_call and choice.reason != _GRAPH_REASON and choice.way != "last core only":
            found_at = result.name
            if choice.way == "tiling only":
                choice, _ = overflow.smallest_failing(self._maker, choice, result)
                result = self._run(choice)
            else:
                choice, result = shrink(choice, result, self._run)
            if result.name != found_at:
                result = replace(result, reason=f"{choice.reason}; shrunk from {found_at}")
        if result.launched and not hangs(result):
            again = self._run(choice, draw=True)
            result = replace(again, reason=result.reason) if again.cause == result.cause else result
        return result

    def _replay(self, choice: Choice) -> str:
        command = self._options.command or ("opsrepo", "check", self._operator.source.name)
        is_usual = any(
            _unpinned(choice.named) == _unpinned(each)
            for group in self._groups
            if choice.column in group.columns
            for each in group.families[:1]
        )
        return shlex.join([*command, *replay_words(self._maker, choice, is_usual)])


def _unpinned(named: NamedShapes | None) -> NamedShapes | None:
    return named and named.pinned({})
