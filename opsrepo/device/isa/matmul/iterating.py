"""Iterate, GetTensorC and IterateAll, as a cube core does them."""

from collections.abc import Callable

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE
from opsrepo.device.isa.matmul.computing import compute, write_to_l0c
from opsrepo.device.isa.matmul.matrices import Matrix
from opsrepo.device.isa.matmul.multiplier import Inputs, Multiplier
from opsrepo.device.isa.matmul.objects import MISUSE
from opsrepo.device.isa.matmul.settings import lacking
from opsrepo.device.isa.matmul.stages import Work
from opsrepo.device.isa.matmul.sums import Sums
from opsrepo.device.isa.matmul.tiles import Tile, is_left_out, large_tiles
from opsrepo.device.isa.matmul.tiling_rules import SUM_BYTES
from opsrepo.device.isa.matmul.writing import write
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.values import GlobalTensor, LocalTensor, Tensor, round_up


def _check_is_single(core: Core, mm: Multiplier) -> None:
    if mm.settings.is_batched:
        raise Fault(
            MISUSE, f"{core.plan.name} is not for a Matmul whose operands have a LayoutMode", "use IterateBatch"
        )


def check_order_is_known(mm: Multiplier) -> None:
    options = mm.settings.options
    if options.isOuterProduct or options.doSpecialMDL or mm.settings.policy == "NBuffer33MatmulPolicy":
        lacking("single tiles under OUTER_PRODUCT, the special MDL template or NBuffer33MatmulPolicy; IterateAll works")


def iterate(core: Core, mm: Multiplier, partial: bool, into: LocalTensor | None = None) -> Work[bool]:
    _check_is_single(core, mm)
    if (into is not None) != (mm.settings.c.space is Space.L0C):
        raise Fault(MISUSE, "Iterate takes a tensor in L0C if, and only if, C is declared to be at TPosition::CO1")
    if partial:
        mm.given.pop("bias", None)
    tile = next(mm.tiles(), None)
    if tile is None:
        return False
    mm.take_turn(core)
    earlier = mm.sums if partial and into is None else None
    if partial and into is None:
        _check_can_add(core, mm, tile)
    mm.sums = Sums(tile, earlier.values, earlier.sources) if earlier else Sums(tile)
    if (share := mm.settings.options.sharedCO1Bytes) and into is None:
        if earlier and mm.waiting:
            mm.waiting.pop()
        mm.waiting.append(mm.sums)
        if len(mm.waiting) * share > (room := core.context.soc.l0c_bytes):
            raise Fault(MISUSE, f"{len(mm.waiting)} results await GetTensorC, but L0C has room for {room // share}")
    if not is_left_out(tile, mm.settings, mm.tiling):
        yield from compute(core, mm, mm.inputs(core), mm.sums, into)
        if into is not None:
            yield from write_to_l0c(core, mm, mm.sums, into, adds=partial)
    return True


def _check_can_add(core: Core, mm: Multiplier, tile: Tile) -> None:
    t, earlier = mm.tiling, mm.sums
    if earlier is None or (len(earlier.tile.rows), len(earlier.tile.columns)) != (len(tile.rows), len(tile.columns)):
        raise Fault(MISUSE, "a partial sum is added to L0C, which holds no earlier result of that shape")
    if mm.share.m > t.baseM or mm.share.n > t.baseN:
        message = (
            f"L0C holds one tile of {t.baseM} x {t.baseN}, but partial sums of {mm.share.m} x {mm.share.n} are added"
        )
        core.complain(MISUSE, message, about="partial")


def get_tile(core: Core, mm: Multiplier, c: Tensor, atomic: int, sequential: bool) -> Work[None]:
    if mm.settings.c.space is Space.L0C:
        return
    sums = mm.waiting.popleft() if mm.waiting else mm.sums
    if sums is None:
        raise Fault(MISUSE, "GetTensorC has no result to take: call Iterate first")
    if not is_left_out(sums.tile, mm.settings, mm.tiling):
        yield from write(core, mm, sums, mm.packed(c, sums.tile) if sequential else mm.in_place(c), atomic, sequential)


def _may_overwrite_an_operand(mm: Multiplier, inputs: Inputs, c: Tensor) -> bool:
    """Then the order of the tiles decides the result, and the checkers must see each."""
    m, n, k = map(range, mm.share)
    written = mm.in_place(c).block(m, n).extent
    operands = [
        inputs.b.block(k[: len(k) // (1 + mm.settings.b.is_sparse)], n),
        *([inputs.a.block(m, k)] if isinstance(inputs.a, Matrix) else []),
    ]
    return isinstance(c, GlobalTensor) and any(
        isinstance(each.tensor, GlobalTensor) and each.extent.start < written.stop and written.start < each.extent.stop
        for each in operands
    )


def iterate_all(
    core: Core,
    mm: Multiplier,
    c: Tensor,
    atomic: int = 0,
    stride: int = 0,
    after_each: Callable[[], None] | None = None,
) -> Work[None]:
    """With a `stride`, in bytes, the tiles are written one after the other."""
    _check_is_single(core, mm)
    settings, is_fresh = mm.settings, not mm.has_begun
    if isinstance(c, LocalTensor) and space_of(c) is Space.L0C:
        while (yield from iterate(core, mm, False, c)):
            assert mm.sums is not None
            c = c.skip(round_up(len(mm.sums.tile.rows), SIDE) * round_up(len(mm.sums.tile.columns), SIDE) * SUM_BYTES)
        return
    by_tiles = stride or "Trian" in settings.policy or "C" in settings.callbacks or settings.options.isPartialOutput
    mm.require_work()
    inputs = mm.inputs(core) if is_fresh and not by_tiles and not settings.splits_results else None
    if inputs and not _may_overwrite_an_operand(mm, inputs, c):
        mm.skip_all()
        mm.take_turn(core)
        for tile in large_tiles(mm.tiling, mm.share):
            sums = Sums(tile)
            yield from compute(core, mm, inputs, sums)
            yield from write(core, mm, sums, mm.in_place(c), atomic, False)
        mm.sums = None
        return
    if stride:
        check_order_is_known(mm)
    count = 0
    while (yield from iterate(core, mm, False)):
        yield from get_tile(core, mm, c.skip(count * stride), atomic, bool(stride))
        count += 1
        if after_each:
            after_each()
    if not count:
        raise Fault(MISUSE, "IterateAll has no tile left to make", "SetTensorA or SetTensorB starts a new product")
