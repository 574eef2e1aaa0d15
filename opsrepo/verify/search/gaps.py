"""What a run did not exercise although the operator can do it, for the verdict to say."""

import re
from collections.abc import Iterator, Sequence

from opsrepo.device.memory.address_limit import most_device_memory
from opsrepo.files import read_text
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.verify.cases.result import CaseResult
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.last_core import NOT_FOLLOWED
from opsrepo.verify.search.maker import CaseMaker

_PROBED_SIZES = (2**13, 2**19, 2**25)


def coverage_gaps(maker: CaseMaker, done: Sequence[tuple[Choice, CaseResult]]) -> Iterator[str]:
    operator = maker.operator
    if most_device_memory() and any(result.message == NOT_FOLLOWED for _, result in done):
        yield "The addresses in huge tensors were not followed, because of `ulimit -v`."
    ran = [
        (choice, result, _share(result.call, result.tiling.block_dim))
        for choice, result in done
        if result.launched and result.tiling and result.call
    ]
    if not ran or operator.source.is_dsl:
        return
    if any(each.tiling and each.tiling.tiler_variants for _, each, _ in ran) and not any(
        c.tiler_variant for c, _, _ in ran
    ):
        yield "No case ran with another variant of the matmul tiler."
    choice, fullest, share = max(ran, key=lambda each: each[2])
    one_core = all(result.tiling and result.tiling.block_dim == 1 for _, result, _ in ran)
    one_tile = share <= operator.soc.ub_bytes and not _uses_a_second_tile(maker, fullest)
    if not (one_core or one_tile):
        return
    usual = maker.usual(choice.column, choice.named)
    larger = [usual.grown(axis, size) for axis in range(len(usual.shape)) for size in _PROBED_SIZES]
    tilings = [(each.call, each.tiling.block_dim) for each in maker.probe(larger) if each.tiling]
    unused = []
    if one_core and not operator.soc.single_block and (any(n > 1 for _, n in tilings) or _may_ask_for_cores(maker)):
        unused.append("a second core")
    if one_tile and any(_share(*each) > operator.soc.ub_bytes for each in tilings):
        unused.append("a second tile")
    if unused:
        yield f"No case used {' or '.join(unused)}, although the operator can."


def _share(call: OperatorCall, blocks: int) -> float:
    """The bytes of the largest tensor that fall to one core."""
    return max((spec.nbytes for each in (*call.inputs, *call.outputs) for spec in each), default=0) / max(blocks, 1)


def _uses_a_second_tile(maker: CaseMaker, result: CaseResult) -> bool:
    prepared = result.prepare() if result.prepare else None
    return not isinstance(prepared, tuple) or bool(maker.operator.run(*prepared, rounds=True).reply.get("loops", True))


def _may_ask_for_cores(maker: CaseMaker) -> bool:
    """With shapes that the search never thought of."""
    texts = (code_only(read_text(source)) for source in maker.operator.tree.tiling_sources())
    for text in texts:
        for argument in re.findall(r"\bSetBlockDim\s*\(([^;]*)\)", text):
            is_one = rf"\b(const|constexpr)\b[^;=]*\b{re.escape(argument.strip())}\s*=\s*1[uUlL]*\s*;"
            if not re.fullmatch(r"\s*1[uUlL]*\s*", argument) and not re.search(is_one, text):
                return True
    return False
