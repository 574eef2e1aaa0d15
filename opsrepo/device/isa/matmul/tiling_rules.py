"""The documented limits of a TCubeTiling, and the room that it asks for."""

from collections.abc import Iterator

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.matmul.settings import Operand, Settings, Tiling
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
    copies = 2 if t.dbL0A == t.dbL0B == 2 else 1
    for space, what, nbytes in (
        (Space.L0A, "baseM, baseK and dbL0A", a.bytes_of(t.baseM * t.baseK) * copies),
        (Space.L0B, "baseN, baseK and dbL0B", b.bytes_of(t.baseN * t.baseK) * copies // (1 + b.is_sparse)),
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
        if settings.is_batched and settings.options.batchesFitL1:
            matrix = round_up(single, SIDE) * round_up(t.singleCoreK, c0_of(operand.dtype))
            return operand.bytes_of(max(t.BatchNum, 1) * matrix)
        return operand.bytes_of(depth * base * t.baseK) // (1 + operand.is_sparse)

    has_bias = t.isBias > 0 and settings.options.enableSetBias and settings.bias.space is not Space.L1
    return {
        "A": room(settings.a, t.depthA1, 1 if settings.a.format in ("VECTOR", "SCALAR") else t.baseM, t.singleCoreM),
        "B": room(settings.b, t.depthB1, t.baseN, t.singleCoreN),
        "bias": settings.bias.bytes_of(t.baseN) * has_bias,
    }
