"""Runs host code alone on shapes beyond 2^31 and 2^32 elements, to find arithmetic that is too narrow for them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from opsrepo.api.arrays import array_type
from opsrepo.api.built import BuiltOperator
from opsrepo.device.launch import MAX_BLOCKS
from opsrepo.model.finding import Finding
from opsrepo.model.soc import GIB
from opsrepo.runtime.python_api.calls import Answer
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import stopped
from opsrepo.verify.cases.values import limits
from opsrepo.verify.search import roles
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.large_inference import inference_problem
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.sizes import tiling_numbers
from opsrepo.verify.search.source_lines import last_mention

REASON = "too large to run"
_HUGE_SIZES = (2**24 + 66_560, 2**31 + 66_561, 2**32 + 133_131, 2**33 + 266_245)
_SAFE_SIZES = (2**23 + 411_013, 2**24 + 70_001, 2**25 + 1_299_709, 2**26 + 15_485, 2**27 + 2_750_159)
"""Where even a count of bytes fits 31 bits. The odd parts keep remainders from growing in step."""
_NEARBY_LINES = 3


def huge_choices(maker: CaseMaker, usual: Choice) -> Iterator[Choice]:
    """Those whose tensors the chip has room for: no larger one can ever be asked of the operator."""
    usual, lead = replace(usual, reason=REASON, way="tiling only"), usual.shape[:-1]
    for size in _HUGE_SIZES:
        if usual.is_plain:
            square = (*lead[:-1], 2**15 + 1)
            shapes = ((*each, size // math.prod(each) + 1) for each in (lead, square)[: 1 + (size > 2**31)])
            choices = [replace(usual, shape=shape) for shape in dict.fromkeys(shapes)]
        else:
            grown = (
                usual.grown(axis, size * (1 if size > 2**31 else usual.size // max(extent, 1)))
                for axis, extent in enumerate(usual.shape)
            )
            choices = [each for each in grown if each.size >= size]
        for choice, case in zip(choices, map(maker.case, choices), strict=True):
            if case.call.nbytes <= maker.operator.soc.memory_bytes and maker.fits_host_code(case):
                yield choice


def judge_tiling(maker: CaseMaker, choice: Choice) -> CaseResult:
    name = f"{maker.name(choice)} {choice.way}"
    if _inputs_hold_its_size(maker, choice):
        (inferred,) = maker.probe([choice], tile=False)
        finding = inference_problem(maker, choice, inferred)
        if finding and (failure := stopped(name, replace(inferred, findings=(finding,)))):
            return failure
    (answer,) = _answers(maker, [choice])
    if answer is None:
        return CaseResult(name, Status.SKIPPED, "its inputs cannot hold such a length")
    if answer.tiling and (problem := _problem(maker, choice, answer)):
        answer = replace(answer, findings=(problem,))
    fine = CaseResult(name, Status.NO_KERNEL, "only its tiling ran", call=answer.call, tiling=answer.tiling)
    return stopped(name, answer) or fine


def _inputs_hold_its_size(maker: CaseMaker, choice: Choice) -> bool:
    """Where it is the value of one. A float may not."""
    parts = zip(maker.operator.definition.inputs, maker.habits(choice.column, choice.named).roles, strict=True)
    stated = choice.named.elements if choice.named else {}
    dtypes = [
        array_type(each.dtypes[choice.column])
        for each, role in parts
        if role in roles.SIZING_ROLES or each.name in stated
    ]
    return all(dtype.kind in "iu" and limits(dtype)[1] >= choice.size for dtype in dtypes)


def smallest_failing(maker: CaseMaker, choice: Choice, failure: CaseResult) -> tuple[Choice, CaseResult]:
    if not choice.shape:
        return choice, failure
    axis = choice.shape.index(max(choice.shape))
    passes, fails = 0, choice.shape[axis]
    while fails - passes > 1:
        middle = (fails + passes) // 2
        smaller = choice.with_extent(axis, middle)
        if (result := judge_tiling(maker, smaller)).cause == failure.cause:
            choice, failure, fails = smaller, result, middle
        else:
            passes = middle
    return choice, failure


def _answers(maker: CaseMaker, choices: Sequence[Choice]) -> list[Answer | None]:
    """None where the size comes from an input's value, and that input's dtype cannot hold it."""
    parts = maker.habits(choices[0].column, choices[0].named).roles
    sizing = {index for index, role in enumerate(parts) if role in roles.SIZING_ROLES}
    if not sizing & maker.operator.tiling_value_inputs:
        return [*maker.probe(choices, infer="full" in parts, checked=True)]
    pairs = zip(choices, maker.probe(choices, checked=True), strict=True)
    return [a if a.inferred and a.call.outputs[0][0].size == choice.size else None for choice, a in pairs]


def _problem(maker: CaseMaker, choice: Choice, answer: Answer) -> Finding | None:
    operator, tiling = maker.operator, answer.tiling
    assert tiling is not None
    if not 1 <= tiling.block_dim <= MAX_BLOCKS and choice.size:
        message = f"tiling asks for {tiling.block_dim:,} blocks, but a launch has 1 to {MAX_BLOCKS:,}"
        return _finding(operator, "SetBlockDim", message, answer)
    if choice.size <= 2 * _SAFE_SIZES[-1]:
        return None
    axis = choice.shape.index(max(choice.shape))
    others = choice.size // choice.shape[axis]
    smaller = [choice.with_extent(axis, max(size // others, 1)) for size in _SAFE_SIZES]
    tilings = [each and each.tiling for each in _answers(maker, smaller)]
    if operator.fields(tiling) is None:
        (wrapped,) = _answers(maker, [choice.with_extent(axis, max(choice.size % 2**32 // others, 1))])
        if choice.size > 2**32 and wrapped and wrapped.tiling == tiling and tiling not in tilings:
            message = f"tiling gives the same data for {choice.size:,} elements as for {choice.size % 2**32:,}"
            return _finding(operator, "GetShapeSize", message, answer)
        return None
    known = [{**tiling_numbers(operator, each), "workspace": each.workspace_bytes} for each in tilings if each]
    for name, value in {**tiling_numbers(operator, tiling), "workspace": tiling.workspace_bytes}.items():
        rates = [numbers.get(name, 0) / each.size for numbers, each in zip(known, smaller, strict=False)]
        grows_in_step = len(rates) == len(smaller) == len({each.size for each in smaller}) and all(
            0.85 * a < b < 1.18 * a for a, b in pairwise(rates)
        )
        least = 0.6 * rates[-1] * choice.size if grows_in_step else -math.inf
        if value < least and _stays_below(maker, choice.with_extent(axis, choice.shape[axis] + 1), name, least):
            message = (
                f"tiling overflows for {choice.size:,} elements: {name} is {value:,}, "
                f"though it grows with the size and should be about {round(rates[-1] * choice.size):,}"
            )
            return _finding(operator, re.split(r"\W+", name.partition("[")[0])[-1], message, answer)
    return None


def _stays_below(maker: CaseMaker, neighbour: Choice, name: str, least: float) -> bool:
    """The last core's share grows with the size too, but may be 0 where the cores divide it evenly."""
    (answer,) = _answers(maker, [neighbour])
    return not (answer and answer.tiling) or tiling_numbers(maker.operator, answer.tiling).get(name, 0) < least


def _finding(operator: BuiltOperator, word: str, message: str, answer: Answer) -> Finding:
    """Points at the last line of the tiling that mentions `word`, since no instruction is at fault."""
    sources = operator.tree.tiling_sources()
    file, line = last_mention(sources, word) or (str(sources[0] if sources else operator.tree.folder), 1)
    narrowed = [f"a number loses bits at {path}:{at}" for path, at in operator.tree.narrowing_lines()[:_NEARBY_LINES]]
    soc = operator.soc
    room = f"its tensors take {answer.call.nbytes / GIB:.1f} GiB, and {soc} has {soc.memory_bytes // GIB} GiB"
    fix = "fix: keep lengths in 64 bits, or make tiling refuse such a shape"
    return Finding(file, line, "error", "host-fault", message, (*narrowed, room, fix))
