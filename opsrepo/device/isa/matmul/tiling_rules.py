"""The documented limits of a TCubeTiling, and the room that it asks for."""

from collections.abc import Iterator

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.settings import Operand, Settings, Tiling
from opsrepo.device.isa.matmul.tiles import Shape
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.spaces import Space
from opsrepo.device.values import round_up

KIND = "matmul-tiling"
SUM_BYTES = 4


def check_tiling(core: Core, settings: Settings, tiling: Tiling) -> None:
    for name in ("baseM", "baseN", "baseK", "stepM", "stepN", "depthA1", "depthB1"):
        if (value := getattr(tiling, name)) <= 0:
            raise Fault(KIND, f"the Matmul's tiling has {name} = {value}", "did GetTiling fail, and return -1?")
    for number, message in enumerate(_breaches(settings, tiling)):
        core.complain(KIND, f"the Matmul's tiling {message}", about=number)


def check_room_for_bias(core: Core, settings: Settings, t: Tiling) -> None:
    """When one is used: a static tiling has isBias whether or not the kernel has a bias."""
    for space, nbytes in ((Space.BIAS, t.baseN * SUM_BYTES), (Space.L1, sum(l1_bytes(settings, t).values()))):
        if nbytes > (size := space.size(settings.soc)):
            message = f"with its bias, the Matmul's tiling needs {nbytes:,} bytes of {space}, but there are {size:,}"
            core.complain(KIND, message, about=space)


def check_share(core: Core, settings: Settings, t: Tiling, share: Shape) -> None:
    """What a config takes for granted must hold for the shape that SetTail has left, too."""
    options = settings.options
    for axis, length in zip("MNK", share, strict=True):
        base, fixed = getattr(t, f"base{axis}"), getattr(options, f"singleCore{axis}")
        subject = f"this core's share has {axis} = {length:,}"
        has_no_tail = settings.has_basic_blocks or (fixed and not fixed % base and not options.enableSetTail)
        if axis != "K" and length % base and has_no_tail and not options.doMultiDataLoad:
            message = f"{subject}, but the Matmul's config computes only whole tiles of base{axis} = {base}"
            core.complain(KIND, message, "the chip reads and writes past the share", about=axis)
        if axis != "K" and 0 < fixed <= getattr(options, f"basic{axis}") < length:
            core.complain(KIND, f"{subject}, but the Matmul's config is compiled for one tile of {base}", about=axis)
    if options.isOuterProduct and (options.doMultiDataLoad or settings.is_batched) and share.k > t.baseK:
        core.complain(KIND, f"OUTER_PRODUCT needs all of K in one tile, but K = {share.k:,} and baseK = {t.baseK}")
    if options.doIBShareNorm and settings.is_client and not settings.is_paired:
        depth, step = ("depthA1", "stepM") if settings.a.is_shared else ("depthB1", "stepN")
        if getattr(t, depth) < (needed := ceil_div(share.k, t.baseK) * getattr(t, step)):
            # Only a warning, since no setter asks a tiler for it, and the toolkit's may well have chosen it.
            message = f"IBShare needs all of K in L1, so {depth} must be {needed}, but it is {getattr(t, depth)}"
            core.complain(KIND, message, "set it in tiling, since a tiler may not", severity="warning", about=depth)


def check_steps_along_k(core: Core, settings: Settings, t: Tiling, share: Shape, runs_along_k: bool) -> None:
    """`runs_along_k` says that the rows of both A and B do. Else one of them is cut between its fractals of 16 rows."""
    unit = c0_of(settings.a.dtype) if runs_along_k else SIDE
    if share.k > t.baseK and t.baseK % unit:
        message = f"the Matmul's tiling has baseK = {t.baseK}, but operands with this layout need a multiple of"
        core.complain(KIND, f"{message} {unit}", about="baseK")


def check_room_for_batch(core: Core, settings: Settings, t: Tiling, share: Shape, results_in_l0c: int) -> None:
    if (mode := settings.options.bmmOutMode) == "SINGLE_BATCH":
        return
    if (nbytes := results_in_l0c * l0c_bytes(settings, t)) > (size := Space.L0C.size(settings.soc)):
        message = f"SetNBatchOutNum({results_in_l0c}) needs {nbytes:,} bytes of L0C, but there are {size:,}"
        core.complain(KIND, message, about="results")
    if mode == "MULTI_BATCH" and (share.m > t.baseM or share.n > t.baseN):
        message = f"MULTI_BATCH makes one tile of {t.baseM} x {t.baseN} of each result, which is {share.m} x {share.n}"
        core.complain(KIND, message, about=mode)


def _breaches(settings: Settings, t: Tiling) -> Iterator[str]:
    soc, a, b = settings.soc, settings.a, settings.b
    cores = soc.vector_cores if settings.is_client else soc.cube_cores
    if t.usedCoreNum > cores:
        kind = "vector" if settings.is_client else "cube"
        yield f"has usedCoreNum = {t.usedCoreNum}, but {soc.name} has {cores} {kind} cores"
    units = {
        "baseM": 1 if a.format in ("VECTOR", "SCALAR") else SIDE,
        "baseN": SIDE,
        "baseK": min(c0_of(a.dtype), SIDE),
    }
    for name, unit in units.items():
        if getattr(t, name) % unit:
            yield f"has {name} = {getattr(t, name)}, which is not a multiple of {unit}"
    options, base = settings.options, (t.baseM, t.baseN, t.baseK)
    if settings.has_basic_blocks and base != (basic := (options.basicM, options.basicN, options.basicK)):
        yield f"has the base shape {base}, but its BasicBlock config has {basic}"
    why = "isA2B2Shared" if options.isA2B2Shared else "double buffer"
    copies = 2 if t.dbL0A == t.dbL0B == 2 or options.isA2B2Shared else 1
    for space, what, nbytes in (
        (Space.L0A, f"baseM, baseK and {why}", a.bytes_of(t.baseM * t.baseK) * copies),
        (Space.L0B, f"baseN, baseK and {why}", b.bytes_of(t.baseN * t.baseK) * copies // (1 + b.is_sparse)),
        (Space.L0C, "baseM, baseN and dbL0C", l0c_bytes(settings, t)),
        (Space.L1, "base shape, depths and batches", sum(l1_bytes(settings, t)[name] for name in "AB")),
    ):
        if nbytes > space.size(soc):
            yield f"needs {nbytes:,} bytes of {space} for its {what}, but {soc.name} has {space.size(soc):,}"
    if settings.options.doMultiDataLoad and settings.policy != "NBuffer33MatmulPolicy":
        yield from _breaches_of_mdl(settings, t)


def _breaches_of_mdl(settings: Settings, t: Tiling) -> Iterator[str]:
    """The other templates cache single tiles, and work with any depth."""
    for operand, depth, step, step_k in (
        (settings.a, "depthA1", "stepM", "stepKa"),
        (settings.b, "depthB1", "stepN", "stepKb"),
    ):
        if operand.space is Space.L1:
            continue
        tiles, along, deep = getattr(t, depth), getattr(t, step), getattr(t, step_k)
        if tiles not in (along * deep, 2 * along * deep):
            yield f"has {depth} = {tiles}, which is not {step} * {step_k} = {along * deep}, nor twice that"
        elif along > 1 and t.singleCoreK // t.baseK > deep:
            yield f"has {step} = {along}, but that must be 1 unless {step_k} covers all of singleCoreK"
    if min(t.stepKa, t.stepKb, t.singleCoreK) > 0:
        fewer, more = sorted(ceil_div(t.singleCoreK, t.baseK * step) for step in (t.stepKa, t.stepKb))
        if more % fewer and max(t.stepKa, t.stepKb) % min(t.stepKa, t.stepKb):
            yield f"loads one operand in {fewer} steps along K and the other in {more}, which is not a multiple"


def l0c_bytes(settings: Settings, t: Tiling) -> int:
    if settings.c.space is Space.L0C:
        return 0
    nbytes: int = t.baseM * t.baseN * SUM_BYTES * (2 if t.dbL0C == 2 else 1)
    return nbytes


def l1_bytes(settings: Settings, t: Tiling) -> dict[str, int]:
    """By operand."""

    def room(operand: Operand, depth: int, base: int, single: int) -> int:
        if operand.space is Space.L1:
            return 0
        if settings.is_batched and settings.batches_fit_l1:
            matrix = round_up(single, SIDE) * round_up(t.singleCoreK, c0_of(operand.dtype))
            return operand.bytes_of(max(t.BatchNum, 1) * matrix)
        return operand.bytes_of(depth * base * t.baseK) // (1 + operand.is_sparse)

    has_bias = t.isBias > 0 and settings.options.enableSetBias and settings.bias.space is not Space.L1
    return {
        "A": room(settings.a, t.depthA1, 1 if settings.a.format in ("VECTOR", "SCALAR") else t.baseM, t.singleCoreM),
        "B": room(settings.b, t.depthB1, t.baseN, t.singleCoreN),
        "bias": settings.bias.bytes_of(t.baseN) * has_bias,
    }
