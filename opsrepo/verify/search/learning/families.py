"""Decides which relations between an operator's shapes are searched.

What is declared, or what an example shows, is trusted. Anything more is a guess. A guess is kept only if the operator's
host code and the reference accept it, and its kernel then bears it out.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from opsrepo.model.definition import Parameter
from opsrepo.shapes.named import NamedShapes
from opsrepo.shapes.reading import read_named
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import headline
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.learning.from_calls import CallReader, Reading
from opsrepo.verify.search.learning.guesses import guesses
from opsrepo.verify.search.learning.known_calls import KnownCall, known_calls
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.request import golden_entries
from opsrepo.verify.search.shrink import hangs

Family = NamedShapes | None
"""None lets every input follow one shape, in the role that suits it."""

_MAX_FAMILIES = 4
_MAX_SINGLE_CALLS = 6
_MAX_READ_CALLS = 12
_MAX_DOUBTS = 3
_MAX_TRIED_GUESSES = 16
_TRIES_FOR_A_GUESS = 6
_WITNESSES = 3
_LARGEST_CALL = 1 << 22
_AGAINST_A_GUESS = frozenset({"gm-bounds", "unwritten-output", "uninitialised", "kernel-fault", "host-fault"})
"""A race or a misused queue is the kernel's own fault, whatever the shapes."""


@dataclass
class Learned:
    columns: Sequence[int]
    families: list[Family] = field(default_factory=list)
    """The first gets most of the effort."""
    single_calls: list[Choice] = field(default_factory=list)
    """Known calls that no family holds."""
    doubts: list[tuple[Choice, CaseResult]] = field(default_factory=list)
    """Guesses that the operator accepted, and then failed on."""
    source: str = ""
    """Where the families come from, unless they are declared."""
    doubts_inference: bool = False
    notes: list[str] = field(default_factory=list)


def learn(maker: CaseMaker, columns: Sequence[int], run: Callable[[Choice], CaseResult] | None) -> list[Learned]:
    """Apart for columns of other formats, whose axes mean other things. Without `run`, no kernel bears a guess out."""
    definition, notes = maker.operator.definition, list[str]()

    def formats(column: int) -> tuple[str, ...]:
        return tuple(each.formats[column] for each in definition.parameters)

    @functools.cache
    def calls() -> list[KnownCall]:
        return known_calls(maker.operator, notes)

    def learned(wanted: tuple[str, ...]) -> Learned:
        own = Learned([column for column in columns if formats(column) == wanted], notes=notes)
        return _Learner(maker, own, run).learn(
            lambda: [each for each in calls() if formats(each.call.column) == wanted]
        )

    return [*map(learned, dict.fromkeys(map(formats, columns)))]


class _Learner:
    def __init__(self, maker: CaseMaker, learned: Learned, run: Callable[[Choice], CaseResult] | None) -> None:
        self._maker, self._column, self._run = maker, learned.columns[0], run
        self._operator, self._definition = maker.operator, maker.operator.definition
        self._learned = learned
        self._has_hung = False
        """Then no more guesses are run, since each would take the device's whole time limit."""

    def learn(self, calls: Callable[[], Sequence[KnownCall]]) -> Learned:
        maker, learned = self._maker, self._learned
        declared = maker.request.declared
        if declared is None:
            declared = [read_named(self._definition, each) for each in golden_entries(self._operator, maker.reference)]
        for named in declared:
            learned.families += self._guess(named) if self._open_inputs(named) else [named]
        if not declared:
            self._from_calls(calls())
        if not learned.families:
            learned.families = self._guess(None, bool(learned.single_calls and self._data_inputs()))
        if not learned.source and any(each is None or each.origin != "declared" for each in learned.families):
            learned.source = "by trying"
        del learned.doubts[_MAX_DOUBTS:]
        return learned

    def _data_inputs(self) -> list[Parameter]:
        return [each for at, each in enumerate(self._definition.inputs) if at not in self._operator.value_inputs]

    def _open_inputs(self, named: Family) -> list[Parameter]:
        """Those whose shapes are still to be related to the others'."""
        request = self._maker.request
        settled = {name for name, members in request.shapes.items() if all(set(shape) <= {1} for shape in members)}
        settled |= {*request.elements, *([*named.tensors, *named.elements] if named else ())}
        return [each for each in self._data_inputs() if each.name not in settled]

    def _from_calls(self, calls: Sequence[KnownCall]) -> None:
        learned, read = self._learned, 0
        # A call of one element says nothing of how shapes relate.
        for known in sorted(calls, key=lambda each: all(s.size == 1 for members in each.call.inputs for s in members)):
            states_outputs = not any(known.call.inputs) or self._needs_outputs(known)
            reader = CallReader(self._definition, known, self._operator.value_inputs, states_outputs)
            if (
                any(each and self._holds(each, reader) for each in learned.families)
                or (read := read + 1) > _MAX_READ_CALLS
            ):
                continue
            if len(learned.families) < _MAX_FAMILIES and (family := self._widest(reader)):
                learned.families += [family] * (family not in learned.families)
                learned.families += self._with_optionals(family)
            else:
                single = Choice(known.call.column, (), reason=f"a call of {known.source.name}", named=reader.exact())
                if single not in learned.single_calls and single.size <= _LARGEST_CALL:
                    learned.single_calls += [single][: _MAX_SINGLE_CALLS - len(learned.single_calls)]
                continue
            learned.source = learned.source or f"from {known.source.name}"

    def _needs_outputs(self, known: KnownCall) -> bool:
        operator, call = self._operator, known.call
        if not known.outputs_known or any(each.shape_depends_on_compute for each in self._definition.outputs):
            return False
        # With a reference, every case will tell whether inference agrees with that.
        if self._maker.reference is not None:
            return False
        if not operator.infers_shapes:
            first = next((members[0].shape for members in call.inputs if members), None)
            return any(s.shape != first for each in call.outputs for s in each)
        (answer,) = operator.probe([call], infer=True, tile=False)
        sizes = [[spec.size for members in each.outputs for spec in members] for each in (call, answer.call)]
        if answer.inferred and sizes[0] != sizes[1] and not answer.unset:
            self._learned.doubts_inference = True
            note = f"shape inference gives other outputs than {known.source.name} does, so the latter's were used"
            self._learned.notes += [note] * (note not in self._learned.notes)
        return not answer.inferred or sizes[0] != sizes[1]

    def _holds(self, named: NamedShapes, reader: CallReader) -> bool:
        extents = named.match(reader.inputs)
        if extents is None or not extents.keys() >= {*named.names}:
            return False
        return named.attribute_values(named.point(extents)) == reader.attributes

    def _widest(self, reader: CallReader) -> NamedShapes | None:
        """The call's own values are kept to only where the usual ones will not do."""
        maker, plain = self._maker, reader.readings()
        needs_ranges = bool(plain) and not any(maker.habits(self._column, each.named).suits_reference for each in plain)
        if not needs_ranges and (found := self._borne_out(plain, trusts=maker.reference is not None)):
            return found
        if (needs_ranges or maker.reference is None) and (
            found := self._borne_out(reader.readings(True), needs_ranges)
        ):
            return found
        return next((each.named for each in plain if each.is_safe and self._accepted(each.named)), None)

    def _borne_out(self, readings: Sequence[Reading], trusts: bool) -> NamedShapes | None:
        """Each must show itself in a case that the narrower ones do not hold."""
        doubts: list[tuple[Choice, CaseResult]] = []
        for at, reading in enumerate(readings):
            named, narrower = reading.named, [each.named for each in readings[at + 1 :]]
            if not self._accepted(named):
                continue
            cases = (
                each
                for each in self._witnesses(named)
                if each.shape != named.hint and all(other.match(named.shapes(each.shape)) is None for other in narrower)
            )
            is_borne_out, doubt = (True, None) if reading.is_safe and trusts else self._tried(cases)
            if is_borne_out:
                self._doubt(doubts, "shapes beyond its example's")
                return named
            doubts += [doubt] if doubt else []
        if not any(each.is_safe for each in readings):
            self._doubt(doubts[:1], "shapes beyond its example's")
        return None

    def _with_optionals(self, named: NamedShapes) -> list[NamedShapes]:
        """An example that leaves an optional input out does not show its shape."""
        absent = [each for each in self._data_inputs() if named.tensors.get(each.name) == ()]
        if not absent or len(self._learned.families) > 1:
            return []
        rest = replace(named, tensors={name: each for name, each in named.tensors.items() if each})
        return [each for each in self._guess(rest, must_be_borne_out=True)[:1] if each]

    def _guess(self, given: Family, must_be_borne_out: bool = False) -> list[Family]:
        open_inputs = self._open_inputs(given)
        candidates: list[Family] = [] if given else [None]
        if len(open_inputs) > (given is None):
            candidates += guesses(self._definition, open_inputs, given)
        if len(candidates) == 1 and not must_be_borne_out:
            return candidates
        kept: list[Family] = []
        unproven: list[Family] = []
        doubts: list[tuple[Choice, CaseResult]] = []
        untold: list[Family] = []
        for named in candidates:
            if len(kept) == _MAX_FAMILIES or len(unproven) == _MAX_TRIED_GUESSES:
                break
            if self._repeats(named, kept + unproven) or (kept and not self._can_be_told_apart(named)):
                continue
            if not self._accepted(named, _TRIES_FOR_A_GUESS if named else None):
                continue
            telling = list(filter(_is_telling, self._witnesses(named)))
            if not telling or (named is None and "row" in self._maker.habits(self._column).roles and candidates[1:]):
                untold.append(named)
                continue
            is_borne_out, doubt = self._tried(telling)
            (kept if is_borne_out else unproven).append(named)
            doubts += [doubt] if doubt else []
        if untold and not (kept or unproven) and self._tried(self._witnesses(untold[0]))[0]:
            kept = untold[:1]
        if kept or must_be_borne_out:
            self._doubt(doubts, "a guessed relation")
            return kept
        return unproven[:1] or untold[:1] or [given]

    def _can_be_told_apart(self, named: Family) -> bool:
        """With no reference, an input that is larger than the kernel needs would bear out any guess."""
        return self._maker.reference is not None or named is None or {*named.names} <= {*named.main.words}

    def _repeats(self, named: Family, earlier: Sequence[Family]) -> bool:
        """Whether its first case is one of an earlier guess."""
        if named is None:
            return False
        shapes = named.shapes(named.trial_points()[0])
        if None in earlier:
            call = self._maker.case(Choice(self._column, named.main_shape(named.trial_points()[0]))).call
            usual = zip(self._definition.inputs, call.inputs, strict=True)
            if all(tuple(s.shape for s in specs) == shapes[p.name] for p, specs in usual if p.name in shapes):
                return True
        return any(
            each and each.match(shapes) is not None and each.ranges.keys() == named.ranges.keys() for each in earlier
        )

    def _accepted(self, named: Family, tries: int | None = None) -> bool:
        return self._maker.habits(self._column, named, tries).is_accepted

    def _witnesses(self, named: Family) -> list[Choice]:
        """Small cases that its host code accepts."""
        choices = [Choice(self._column, point, named=named) for point in self._maker.trial_points(named)]
        choices = [each for each in choices if 1 < each.size <= _LARGEST_CALL]
        return [each for each, answer in zip(choices, self._maker.probe(choices), strict=True) if answer.tiling]

    def _tried(self, cases: Iterable[Choice]) -> tuple[bool, tuple[Choice, CaseResult] | None]:
        """Whether one of the first few works. If not, the first failure."""
        failure = None
        for choice, _ in zip(cases, range(_WITNESSES), strict=False):
            if self._run is None:
                return True, None
            if self._has_hung:
                break
            result = self._run(replace(choice, reason="to try a guess"))
            self._has_hung = hangs(result)
            against = [each for each in result.findings if each.severity == "error" and each.kind in _AGAINST_A_GUESS]
            if result.launched and all(each.agrees for each in result.comparisons) and not against:
                return True, None
            if result.status == Status.FAILED:
                result = replace(result, message=headline(against[0])) if against else result
                failure = failure or (replace(choice, reason="to try a guess"), result)
        return False, failure

    def _doubt(self, failures: Sequence[tuple[Choice, CaseResult]], invented: str) -> None:
        self._learned.doubts += [(replace(choice, invented=invented), result) for choice, result in failures]


def _is_telling(choice: Choice) -> bool:
    """With one row, one axis or equal extents, most relations look alike."""
    extents = [extent for extent in choice.shape if extent > 1]
    return len(choice.main_shape) > 1 and len(set(extents)) == len(choice.shape)
