"""Makes a failing case as small as it will go while it fails in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from opsrepo.verify.cases.result import CaseResult
from opsrepo.verify.search.choice import Choice

_MAX_ATTEMPTS = 60
_MAX_ELEMENTS = 24_000_000
"""Over all attempts. Like their number, it does not depend on the machine."""


def shrink(choice: Choice, failure: CaseResult, run: Callable[[Choice], CaseResult]) -> tuple[Choice, CaseResult]:
    # A kernel that hangs takes the device's whole time limit on every attempt.
    attempts = 2 if hangs(failure) else _MAX_ATTEMPTS
    elements, tried = _MAX_ELEMENTS, [choice]
    candidates = _simpler(choice)
    while attempts and (candidate := next(candidates, None)):
        if candidate in tried or candidate.size > elements:
            continue
        tried.append(candidate)
        attempts, elements = attempts - 1, elements - candidate.size
        if (result := run(candidate)).cause == failure.cause:
            choice, failure, candidates = candidate, result, _simpler(candidate)
    return choice, failure


def hangs(result: CaseResult) -> bool:
    return result.seconds > 5 and any(finding.kind in ("deadlock", "host-fault") for finding in result.findings)


def _simpler(choice: Choice) -> Iterator[Choice]:
    if choice.tiler_variant:
        yield replace(choice, tiler_variant=0)
    if choice.data != "ordinary":
        yield replace(choice, data="ordinary")
    if choice.attributes:
        yield replace(choice, attributes={})
    if any(choice.shapes.values()):
        return
    shape = choice.shape
    if len(shape) > 1:
        flat = [(choice.size,)] * choice.is_plain
        yield from filter(
            None, map(choice.at, [*flat, *(shape[:axis] + shape[axis + 1 :] for axis in range(len(shape)))])
        )
    for axis, extent in enumerate(shape):
        # Taking away a power of two keeps the remainders that a fault may depend on.
        lesser = (1, 2, extent // 2, *(extent - 2**power for power in reversed(range(extent.bit_length()))))
        for smaller in (each for each in lesser if 0 < each < extent):
            if (candidate := choice.with_extent(axis, smaller)).shape[axis] < extent:
                yield candidate
