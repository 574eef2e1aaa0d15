"""The matmul tilers, against the rules that the documentation gives for a TCubeTiling."""

import os
import random
import subprocess
from math import prod
from types import SimpleNamespace

import pytest

from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from opsrepo.toolchain.host_side.library import host_archive
from opsrepo.toolchain.programs.parts import host_include_flags
from tests.support.host_sources import SOURCES

VARIANTS = range(4)
FLOAT, HALF, INT8, INT32, INT4 = 0, 1, 2, 3, 29
BITS = {FLOAT: 32, HALF: 16, INT8: 8, INT32: 32, INT4: 4}
GM, ND, NZ = 0, 0, 1
L0A = L0B = 64 << 10
L0C, L1, BIAS_TABLE, CORES = 128 << 10, (512 << 10) - 256, 1024, 48
HALVES = {"a": (GM, ND, HALF), "b": (GM, ND, HALF), "c": (GM, ND, FLOAT)}
ANY = (-1, -1, -1)


@pytest.fixture(scope="module")
def driver(compiler, tmp_path_factory):
    """Built with the older C++ library ABI, as many programs are."""
    program = tmp_path_factory.mktemp("tiler") / "driver"
    archive = host_archive(compiler)
    flags = ["-c", "-D_GLIBCXX_USE_CXX11_ABI=0", *host_include_flags(compiler)]
    compiler.compile(SOURCES / "tiler_driver.cpp", program.with_suffix(".o"), flags)
    compiler.link([program.with_suffix(".o"), archive, "-pthread"], program)
    return program


def run(driver, requests, variant):
    calls = [[f"{name} {' '.join(map(str, (*v, *[0] * 6)[:6]))}" for name, v in each.items()] for each in requests]
    environment = {**os.environ, "OPSREPO_TILER_VARIANT": str(variant)}
    text = "".join(" ".join(line) + "\n" for line in calls)
    return subprocess.run([driver], input=text, env=environment, capture_output=True, text=True, check=False)


def answers(driver, requests, variant=0):
    """None for -1."""
    rows = [[*map(int, line.split())] for line in run(driver, requests, variant).stdout.splitlines()]
    assert len(rows) == len(requests)
    names = CUBE_TILING_FIELDS.split()
    return [None if status else SimpleNamespace(**dict(zip(names, row, strict=True))) for status, *row in rows]


def pieces(whole, piece):
    return -(-whole // piece)


def up(size, unit):
    return pieces(size, unit) * unit


def random_request(rng):
    dtype = rng.choice([FLOAT, HALF, HALF, INT8, INT4])
    wide = FLOAT if dtype in (FLOAT, HALF) else INT32
    layout = rng.choice([ND, ND, ND, NZ])
    shape = [rng.choice([rng.randint(1, 40), rng.randint(1, 3000), 1 << rng.randint(4, 13)]) for _ in "mnk"]

    def some(*sizes):
        return tuple(rng.choice([-1, rng.choice(sizes)]) for _ in "mnk")

    request = {
        "a": (GM, layout, dtype, rng.randrange(2)),
        "b": (GM, layout, dtype, rng.randrange(2)),
        "c": (GM, ND, wide),
        "shape": tuple(up(size, 64) if layout == NZ else size for size in shape),
        "dim": (rng.choice([1, 2, 7, 24, 48, 60]),),
    }
    extras = {
        "bias": (GM, ND, wide),
        "fix": some(64, 128, 256, 512),
        "single": some(64, 192, 1024),
        "single_range": some(256, 1000) + some(20, 128),
        "base_range": some(64, 96) + some(32, 64),
        "align": some(24, 64),
        "space": (rng.choice([1024, 20 << 10, 100 << 10]), rng.choice([-1, 512, 16 << 10])),
        "split_k": (),
        "traverse": (rng.choice([1, 2]),),
    }
    request |= {name: values for name, values in extras.items() if rng.random() < 0.2}
    if "fix" in request:
        request.pop("base_range", None)
    return request


def base_units(request):
    (*_, dtype, a_turned), (*_, b_turned) = request["a"], request["b"]
    c0 = 256 // BITS[dtype]
    return 16, 16, c0 if b_turned and not a_turned else max(c0, 16)


def base_limits(request, share):
    """No base is larger than the share in whole fractals. A wish for baseK gives way to that, and to alignment."""
    ranges, side = request.get("base_range", ANY * 2), max(16, 256 // BITS[request["a"][2]])
    units = side if request["a"][3] else 16, 16 if request["b"][3] else side, base_units(request)[2]
    for axis, fixed in enumerate(request.get("fix", ANY)):
        least, most = (fixed, fixed) if fixed > 0 else (ranges[3 + axis], ranges[axis] if ranges[axis] > 0 else 4095)
        padded = up(share[axis], units[axis])
        yield (min(least, padded), min(up(most, units[2]), padded)) if axis == 2 else (least, min(most, padded))


def fixed_share(request):
    return tuple(size if size > 0 else n for size, n in zip(request.get("single", ANY), request["shape"], strict=True))


def fits(request, base, in_l0=(1, 1, 1), depths=(1, 1)):
    (m, n, k), bits = base, BITS[request["a"][2]]
    side = max(16, 256 // bits)
    a = up(m, side if request["a"][3] else 16) * k * bits // 8
    b = up(n, 16 if request["b"][3] else side) * k * bits // 8
    bias = 4 * n * ("bias" in request)
    l1, l0c = request.get("space", (L1, -1))
    return (
        a * in_l0[0] <= L0A
        and b * in_l0[1] <= L0B
        and 4 * m * n * in_l0[2] <= (l0c if l0c > 0 else L0C)
        and bias <= BIAS_TABLE
        and a * depths[0] + b * depths[1] + bias <= l1
    )


def fixes_shares(request):
    return request.get("single", ANY) != ANY


def is_allowed_share(request, axis, size):
    whole, ranges = request["shape"][axis], request.get("single_range", ANY * 2)
    if 0 < ranges[axis] < size:
        return False
    in_fractals = 1 if request["a"][1] == ND else (16, 16, 256 // BITS[request["a"][2]])[axis]
    is_aligned = size % abs(request.get("align", ANY)[axis]) == 0 and size % in_fractals == 0
    return size == whole or (ranges[3 + axis] <= size < whole and is_aligned and (axis < 2 or "split_k" in request))


def check_rules(request, t):
    shape, cores = request["shape"], min(request["dim"][0], CORES)
    share, base = (t.singleCoreM, t.singleCoreN, t.singleCoreK), (t.baseM, t.baseN, t.baseK)
    assert (t.M, t.N, t.Ka, t.Kb, t.isBias) == (*shape, shape[2], "bias" in request)
    if fixes_shares(request):
        assert share == fixed_share(request)
        assert t.usedCoreNum == cores
    else:
        assert all(is_allowed_share(request, axis, size) for axis, size in enumerate(share))
        assert t.usedCoreNum == prod(map(pieces, shape, share)) <= cores
    for size, unit, (least, most) in zip(base, base_units(request), base_limits(request, share), strict=True):
        assert size % unit == 0
        assert max(least, 1) <= size <= most
    assert {t.dbL0A, t.dbL0B, t.dbL0C} <= {1, 2}
    assert fits(request, base, (t.dbL0A, t.dbL0B, t.dbL0C), (t.depthA1, t.depthB1))
    for across, along, depth in ((t.stepM, t.stepKa, t.depthA1), (t.stepN, t.stepKb, t.depthB1)):
        assert min(across, along) >= 1
        assert depth in (across * along, 2 * across * along)
        assert across == 1 or along * t.baseK >= t.singleCoreK
    fewer, more = sorted(pieces(t.singleCoreK, t.baseK * step) for step in (t.stepKa, t.stepKb))
    assert more % fewer == 0
    assert t.iterateOrder + 1 in request.get("traverse", (1, 2))


def has_plain_answer(request):
    """One core with the smallest tiles. Where that is valid, the tiler may not give up."""
    limits = list(base_limits(request, fixed_share(request)))
    base = [up(max(least, 1), unit) for (least, _), unit in zip(limits, base_units(request), strict=True)]
    whole = fixes_shares(request) or all(is_allowed_share(request, *each) for each in enumerate(request["shape"]))
    in_range = all(size <= most for size, (_, most) in zip(base, limits, strict=True))
    m, n, k = request.get("fix", ANY)
    as_given = k <= 0 or max(m, n) * k * BITS[request["a"][2]] // 8 <= L0A
    return whole and in_range and as_given and fits(request, base)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_answer_is_valid_and_only_the_impossible_is_refused(driver, variant):
    rng = random.Random(17)
    requests = [random_request(rng) for _ in range(1500)]
    given = answers(driver, requests, variant)
    assert 50 < given.count(None) < 500
    for request, tiling in zip(requests, given, strict=True):
        if tiling is None:
            assert not has_plain_answer(request), request
        else:
            check_rules(request, tiling)


def test_round_sizes_are_split_without_tails_over_all_cores(driver):
    requests = [
        {**HALVES, "shape": (m, n, 512), "dim": (cores,)} for m, n in ((512, 1024), (1024, 640)) for cores in (2, 8)
    ]
    for request, t in zip(requests, answers(driver, requests), strict=True):
        assert t.usedCoreNum == request["dim"][0]
        assert t.M % t.singleCoreM == t.N % t.singleCoreN == 0
        assert (t.baseM, t.baseN) == (min(t.singleCoreM, 128), min(t.singleCoreN, 256))


def test_the_variants_differ_in_what_a_kernel_could_wrongly_assume(driver):
    given = [answers(driver, [{**HALVES, "shape": (600, 700, 128), "dim": (8,)}], v)[0] for v in VARIANTS]
    for field in (
        "usedCoreNum",
        "singleCoreM",
        "singleCoreN",
        "baseM",
        "baseN",
        "baseK",
        "iterateOrder",
        "stepN",
        "stepKa",
    ):
        assert len({getattr(t, field) for t in given}) > 1, field


@pytest.mark.parametrize("variant", VARIANTS)
def test_ranges_are_met_by_more_cores_and_refused_without_them(driver, variant):
    request = {**HALVES, "shape": (1000, 64, 64), "single_range": (128, -1, -1, -1, -1, -1)}
    enough, too_few = answers(driver, [{**request, "dim": (8,)}, {**request, "dim": (7,)}], variant)
    assert (pieces(1000, enough.singleCoreM), too_few) == (8, None)


@pytest.mark.parametrize("variant", VARIANTS)
def test_three_by_three_tiles_of_a_stay_in_l1_in_that_schedule(driver, variant):
    (t,) = answers(driver, [{**HALVES, "shape": (700, 512, 192), "dim": (8,), "schedule": (2,)}], variant)
    assert (t.stepM, t.stepKa) == (pieces(t.singleCoreM, t.baseM), pieces(t.singleCoreK, t.baseK))
    assert max(t.stepM, t.stepKa) <= 3


def test_a_part_of_larger_matrices_keeps_their_shapes(driver):
    (t,) = answers(driver, [{**HALVES, "org": (100, 200, 70, 80), "shape": (-1, -1, 64)}])
    assert (t.M, t.N, t.Ka, t.Kb, t.singleCoreM, t.singleCoreN, t.singleCoreK) == (100, 200, 70, 80, 100, 200, 64)


def test_a_fixed_base_must_fit_even_if_k_is_shorter(driver):
    fits, too_large = answers(driver, [{**HALVES, "shape": (128, 64, 16), "fix": (128, 64, k)} for k in (256, 512)])
    assert (fits.baseK, too_large) == (16, None)


def test_nonsense_is_refused(driver):
    shapes = [{"shape": (0, 4, 4)}, {"shape": (4, -7, 4)}, {}, {"shape": (4, 4, 4), "dim": (0,)}]
    requests = [{**HALVES, **each} for each in (*shapes, {"shape": (4, 4, 4), "a": (GM, ND, 13)})]
    assert answers(driver, requests) == [None] * 5
    ended = run(driver, requests, "many")
    assert (ended.returncode, "Give a number from 0 to 3" in ended.stderr) == (2, True)
