"""Finds offsets that wrap at 32 bits in a kernel, by following the addresses of the last core of a huge case."""

from collections.abc import Iterator
from dataclasses import replace

from opsrepo.model.finding import Finding
from opsrepo.model.soc import GIB
from opsrepo.runtime.python_api.calls import Reach
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import stopped
from opsrepo.verify.search import overflow
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.maker import CaseMaker

NOT_FOLLOWED = "only its tiling ran: its last core could not be followed"
_SIZES = (5 * 2**30 + 66_561, 5 * 2**29 + 66_561, 7 * 2**28 + 66_561)
"""The last of many cores starts beyond 2^32 elements, beyond 2^31, and at least beyond 2^32 bytes."""
_SAFE_SIZES = (2**26 + 66_561, 2**27 + 66_561)
_SAME_SHARE = 0.08
_LEAST_SHORTFALL = 1.5 * GIB
_FIX = "fix: compute offsets in 64 bits, or make tiling refuse such a shape"


def choices(maker: CaseMaker, usual: Choice) -> Iterator[Choice]:
    """The largest that tiling takes and the chip has room for. It grows by rows if it has any."""
    if maker.operator.source.is_dsl or "full" not in maker.habits(usual.column, usual.named).roles:
        return
    roomy = usual.at((*usual.shape[:-1], 4096)) if len(usual.shape) > 1 else None
    candidates = [
        replace(start.grown(axis, size), reason=overflow.REASON, way="last core only")
        for size in _SIZES
        for start in filter(None, (roomy, usual))
        for axis in range(len(usual.shape))
    ]
    for choice, answer in zip(candidates, maker.probe(candidates), strict=True):
        if answer.tiling and choice.size >= _SIZES[-1] and answer.call.nbytes <= maker.operator.soc.memory_bytes:
            yield choice
            return


def judge_last_core(maker: CaseMaker, choice: Choice) -> CaseResult:
    tiled = overflow.judge_tiling(maker, choice)
    if tiled.status != Status.NO_KERNEL or not choice.shape:
        return tiled
    axis = choice.shape.index(max(choice.shape))
    huge, *safe = (_reach(maker, each) for each in (choice, *(choice.grown(axis, size) for size in _SAFE_SIZES)))
    if huge is None:
        return replace(tiled, message=NOT_FOLLOWED)
    if all(safe) and (finding := _problem(choice, huge, *filter(None, safe))):
        return stopped(tiled.name, replace(maker.probe([choice])[0], findings=(finding,))) or tiled
    return replace(tiled, message="only the addresses of its last core were followed")


def _reach(maker: CaseMaker, choice: Choice) -> Reach | None:
    (answer,) = maker.probe([choice])
    return maker.operator.last_core(answer.call) if answer.tiling else None


def _problem(choice: Choice, huge: Reach, small: Reach, middle: Reach) -> Finding | None:
    """A line that works at the same share of its tensor at two safe sizes should do so at the huge one too."""
    if small.stray or middle.stray:
        return None
    if huge.stray:
        hint = f"with {choice.size:,} elements, but not with {_SAFE_SIZES[-1]:,}: an offset seems to wrap at 32 bits"
        return replace(huge.stray, details=(*huge.stray.details, hint, _FIX))
    all_ended = huge.ended and small.ended and middle.ended
    for key, touch in huge.touches.items():
        if key not in small.touches or key not in middle.touches:
            continue
        for verb, field in (("starts at", "first"), ("gets no further than", "furthest"))[: 1 + all_ended]:
            low, high = (getattr(each.touches[key], field) / each.touches[key].nbytes for each in (small, middle))
            expected, found = high * touch.nbytes, getattr(touch, field)
            if abs(high - low) < _SAME_SHARE and expected - found > max(_LEAST_SHORTFALL, 0.2 * touch.nbytes):
                message = f"an offset wraps at 32 bits: the last core {verb} byte {found:,} of '{touch.tensor}'"
                detail = f"with smaller shapes it is {high:.0%} of the way in, which here is byte {round(expected):,}"
                return Finding(touch.file, touch.line, "error", "gm-bounds", message, (detail, _FIX))
    return None
