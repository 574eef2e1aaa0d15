"""Random vector functions give the same results and findings in batches, row by row, and in a plain model."""

import numpy as np
import pytest

from opsrepo.device.isa.reg import batching
from tests.support.kernels import inout
from tests.support.registers import PRELUDE, SOC

WORDS, WRITTEN = 1024, 900
STEPS = {
    "load": "LoadAlign(d, at * 8 + z)",
    "load again": "LoadAlign(d, at * 8 + z)",
    "broadcast": "LoadAlign<uint32_t, LoadDist::DIST_BRC_B32>(d, z + at)",
    "store": "StoreAlign(at * 8 + z, s, m)",
    "store again": "StoreAlign(at * 8 + z, s, m)",
    "store some": "Store(z + at, s, 1 + at % 60)",
    "add": "Add(d, d, s, m)",
    "merge": "Add<uint32_t, MERGING>(d, s, s, m)",
    "scale": "Muls(d, s, at, m)",
    "copy": "d = s",
    "weave": "DeInterleave(d, spare, d, s)",
    "sum": "Reduce(d, s, m)",
    "count": "{ uint32_t n = at; m = UpdateMask<uint32_t>(n); }",
    "compare": "Compare<uint32_t, CMPMODE::GE>(m, d, s, all)",
    "gather": "ShiftRights(spare, s, int16_t(22), all); Gather(d, z, spare, m)",
    "scatter": "ShiftRights(spare, s, int16_t(22), all); Scatter(z, d, spare, m)",
    "barrier": "LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>()",
}
CASES = "\n".join(f"case {number}: {code}; break;" for number, code in enumerate(STEPS.values()))
SOURCE = f"""{PRELUDE}
KERNEL(interpreted) {{
    Bench t; auto ub = t.New<uint32_t>({WORDS}); uint32_t* z = (uint32_t*)ub.GetPhyAddr();
    DataCopyPad(ub, Global<uint32_t>(a), DataCopyExtParams(1, 4 * {WRITTEN}, 0, 0, 0), {{}}); PipeBarrier<PIPE_ALL>();
    // The second call runs the first one's plan on other data.
    for (int call = 0; call < 2; ++call) __VEC_SCOPE__ {{
        R<uint32_t> r[4], spare; MaskReg all = ALL(float), m = all;
        for (int n = 0; n < 4; ++n) LoadAlign(r[n], z + 64 * n);
        for (int n = 0; n < Int(c); ++n) {{
            auto &d = r[Int(b, 4 * n + 1)], &s = r[Int(b, 4 * n + 2)]; const uint32_t at = Int(b, 4 * n + 3);
            switch (Int(b, 4 * n)) {{
{CASES}
            }}
        }}
    }}
    t.Out(a, ub, {WRITTEN});
}}"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


def random_loops(rng):
    """Rows of a step's number, two registers and a number that goes up with each round."""
    names, rows = list(STEPS), []
    for _ in range(rng.integers(1, 4)):
        body = [(*rng.integers([len(names), 4, 4, 70]), rng.choice([0, 1, 8])) for _ in range(rng.integers(2, 9))]
        if rng.random() < 0.5:
            body = [step for each in body for step in (each, (names.index("barrier"), 0, 0, 0, 0))]
        rows += [(step, d, s, at + n * stride) for n in range(rng.integers(1, 7)) for step, d, s, at, stride in body]
    return np.array(rows, np.int64)


def modelled(z, rows):
    registers, m, lanes = list(z[:256].reshape(4, 64).copy()), np.ones(64, bool), np.arange(64)
    for step, to, source, at in rows.tolist():
        name, d, s = list(STEPS)[step].removesuffix(" again"), registers[to], registers[source]
        if name == "store":
            z[8 * at + lanes[m]] = s[m]
        elif name == "store some":
            z[at : at + 1 + at % 60] = s[: 1 + at % 60]
        elif name == "scatter":
            z[s[m] >> 22] = d[m]
        elif name in ("count", "compare"):
            m = lanes < at if name == "count" else d >= s
        elif name != "barrier":
            registers[to] = {
                "load": z[8 * at + lanes],
                "broadcast": np.full(64, z[at]),
                "add": (d + s) * m,
                "merge": np.where(m, s + s, d),
                "scale": s * at * m,
                "copy": s,
                "weave": np.concatenate([d, s])[::2],
                "sum": (s * m).sum(dtype=np.uint32) * (lanes == 0),
                "gather": z[s >> 22] * m,
            }[name]
    return z


def one_by_one(tape, through_memory):
    rows = sorted(range(tape.count), key=lambda row: not tape.uses[tape.use_of[row]].is_fixed)
    return [(tape.uses[tape.use_of[row]], np.array([row])) for row in rows]


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_batches_change_nothing(kernels, monkeypatch, first_seed):
    kinds = set()
    for seed in range(first_seed, first_seed + 30):
        rng = np.random.default_rng(seed)
        rows, data = random_loops(rng), rng.integers(0, 2**32, WRITTEN).astype(np.uint32)
        batched, serial = inout(data), inout(data)
        outcome = kernels.launch("interpreted", batched, rows, len(rows))
        with monkeypatch.context() as patch:
            patch.setattr(batching, "batches", one_by_one)
            assert kernels.launch("interpreted", serial, rows, len(rows)).findings == outcome.findings, seed
        # The copy fills its last block with the first element, and the rest of UB is poison.
        ub = np.concatenate([data, data[:1].repeat(-WRITTEN % 8), np.full(WORDS, 2**32 - 1, np.uint32)])
        np.testing.assert_array_equal(batched, serial, str(seed))
        np.testing.assert_array_equal(batched, modelled(modelled(ub, rows), rows)[:WRITTEN], str(seed))
        kinds |= {each.kind for each in outcome.findings} or {"none"}
    assert {"none", "pipe-race"} <= kinds <= {"none", "pipe-race", "register-use", "uninitialised"}
