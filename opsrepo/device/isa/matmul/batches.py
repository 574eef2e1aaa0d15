"""IterateBatch: where each matrix of a batch lies, in each LayoutMode."""

from types import SimpleNamespace
from typing import NamedTuple

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.computing import compute
from opsrepo.device.isa.matmul.matrices import Matrix
from opsrepo.device.isa.matmul.multiplier import Inputs, Multiplier, Writing
from opsrepo.device.isa.matmul.objects import MISUSE
from opsrepo.device.isa.matmul.settings import Operand, Tiling, lacking
from opsrepo.device.isa.matmul.stages import Work
from opsrepo.device.isa.matmul.sums import Sums
from opsrepo.device.isa.matmul.tiles import base_tiles, large_tiles
from opsrepo.device.isa.matmul.tiling_rules import check_room_for_batch
from opsrepo.device.isa.matmul.writing import ADD, write
from opsrepo.device.memory.spaces import Space
from opsrepo.device.values import BLOCK, Tensor, round_up

Batches = SimpleNamespace
"""A MatmulBatches."""

INTERLEAVED = ("BSNGD", "SBNGD")


class Axes(NamedTuple):
    """One operand's LayoutInfo."""

    b: int
    s: int
    n: int
    g: int
    d: int

    @classmethod
    def of(cls, t: Tiling, name: str) -> "Axes":
        axes = ("B", "S1", "N", "G", "S2") if name == "C" else "BSNGD"
        return cls(*(getattr(t, f"{name}LayoutInfo{axis}") for axis in axes))

    def matrices_in_a_row(self, layout: str) -> int:
        return self.n * self.g * (self.b if layout == "SBNGD" else 1)


def reduced_group(mm: Multiplier) -> int:
    """How many products are added into one C, when it has no G axis and an operand has."""
    a, b, c = (Axes.of(mm.tiling, name) for name in "ABC")
    return max(a.g, b.g, 1) if c.g == 1 and mm.settings.a.layout != "NORMAL" else 1


def _broadcast(number: int, own: Axes, other: Axes) -> int:
    """Which matrix of an operand serves a product. Its first axis of length 1, from the inside, is repeated."""
    inner = 1
    for mine, its in ((own.g, other.g), (own.n, other.n), (own.b, other.b)):
        if mine == 1 and its > 1:
            return number % inner + number // (inner * its) * inner
        inner *= max(its, 1)
    return number


def _member(
    mm: Multiplier, operand: Operand, matrix: Matrix, shape: tuple[int, int], number: int, stride: int
) -> Matrix:
    height, width = shape[:: -1 if matrix.transposed else 1]
    padded = round_up(height, SIDE) * round_up(width, c0_of(operand.dtype))
    if matrix.group:
        return matrix._replace(pitch=round_up(height, SIDE)).skip(number * padded)
    is_staged = operand.space is Space.UB
    if operand.layout not in INTERLEAVED:
        return matrix._replace(pitch=width).skip(number * (stride or (padded if is_staged else height * width)))
    axes = Axes.of(mm.tiling, operand.name)
    in_a_row = max(axes.matrices_in_a_row(operand.layout), 1)
    block, place = divmod(number, in_a_row)
    step = stride or (round_up(width, c0_of(operand.dtype)) if is_staged else width)
    return matrix._replace(pitch=in_a_row * axes.d).skip(block * in_a_row * height * width + place * step)


def _inputs(mm: Multiplier, whole: Inputs, number: int, batches: Batches) -> Inputs:
    settings, (m, n, k), count = mm.settings, mm.share, max(mm.batches)
    a, b, c = (Axes.of(mm.tiling, name) for name in "ABC")
    if settings.a.layout == "NORMAL":
        of_a, of_b, of_bias = number // (count // mm.batches[0]), number // (count // mm.batches[1]), number
    else:
        longest = Axes(*map(max, a, b))
        of_a, of_b, of_bias = _broadcast(number, a, b), _broadcast(number, b, a), _broadcast(number, c, longest)
    bias = whole.bias if number % reduced_group(mm) == 0 else None
    if not isinstance(whole.a, Matrix):
        lacking("a scalar A in a batch")
    return Inputs(
        _member(mm, settings.a, whole.a, (m, k), of_a, batches.strideA),
        _member(mm, settings.b, whole.b, (k, n), of_b, batches.strideB),
        bias.skip(of_bias * n) if bias is not None and settings.options.isBiasBatch else bias,
    )


def _output(mm: Multiplier, tensor: Tensor, number: int) -> Matrix:
    c, t, matrix = mm.settings.c, mm.tiling, mm.in_place(tensor)
    if c.layout in INTERLEAVED:
        axes = Axes.of(t, "C")
        pitch = axes.matrices_in_a_row(c.layout) * mm.aligned(axes.d)
        return matrix._replace(pitch=pitch).skip(number * mm.aligned(t.singleCoreN))
    unit = (
        SIDE if c.format == "NZ" and c.dtype.itemsize == 4 else 1 if c.space is Space.GM else BLOCK // c.dtype.itemsize
    )
    return matrix.skip(number * t.singleCoreM * round_up(t.singleCoreN, unit))


def iterate_batch(core: Core, mm: Multiplier, c: Tensor, writing: Writing, batches: Batches) -> Work[None]:
    settings, count = mm.settings, max(mm.batches)
    if not settings.is_batched or settings.c.layout == "NONE":
        raise Fault(MISUSE, "IterateBatch needs a LayoutMode in the MatmulType of A, B and C")
    if min(mm.batches) <= 0 or count % min(mm.batches):
        raise Fault(
            MISUSE, "IterateBatch has {} matrices of A and {} of B".format(*mm.batches), "one must divide the other"
        )
    if settings.batches_fit_l1 and count > mm.tiling.BatchNum:
        message = (
            f"IterateBatch has {count} matrices, but its tiling has room in L1 for BatchNum = {mm.tiling.BatchNum}"
        )
        core.complain(MISUSE, message, about="batches")
    if batches.partialSum:
        lacking("partial sums in a batch")
    mm.require_work()
    check_room_for_batch(core, settings, mm.tiling, mm.share, mm.results_in_l0c)
    for operand in (settings.a, settings.b):
        if operand.layout in INTERLEAVED:
            axes = Axes.of(mm.tiling, operand.name)
            mm.check_row(core, operand, axes.matrices_in_a_row(operand.layout) * axes.d)
    mm.take_turn(core)
    whole, group = mm.inputs(core), reduced_group(mm)
    for number in range(count):
        inputs, output = _inputs(mm, whole, number, batches), _output(mm, c, number // group)
        sequential = writing.sequential
        for tile in base_tiles(settings, mm.tiling, mm.share) if sequential else large_tiles(mm.tiling, mm.share):
            sums = Sums(tile)
            yield from compute(core, mm, inputs, sums)
            matrix = mm.packed(output.tensor, tile) if sequential else output
            yield from write(core, mm, sums, matrix, ADD if group > 1 else writing.atomic, sequential)
    mm.end(core)


def loop_offset(t: Tiling, operand: Operand, matrices: int) -> int:
    """For IterateNBatch: the bytes that so many earlier matrices move an operand on."""
    axes = Axes.of(t, operand.name)
    width = round_up(axes.d, c0_of(operand.dtype)) if operand.format == "ND_ALIGN" else axes.d
    if operand.layout == "BSNGD":
        block, place = divmod(matrices, max(axes.n * axes.g, 1))
        return operand.bytes_of((block * axes.s * axes.n * axes.g + place) * width)
    return operand.bytes_of(matrices * width * (1 if operand.layout == "SBNGD" else axes.s))
