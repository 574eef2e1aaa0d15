"""Matmul kernels whose argument d holds everything but the matrices: a tiling, switches, a bias and workspaces."""

import numpy as np

from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from tests.support.kernels import inout

MIXED = {"kernel_type": "KERNEL_TYPE_MIX_AIC_1_2"}
ONE_TO_ONE = {"kernel_type": "KERNEL_TYPE_MIX_AIC_1_1"}
HEADER = ("-O0", "-include", "lib/matmul_intf.h")

HELPERS = """
#define SWITCH(number) Int(d, 32 + number)
#define WRONG(number) (SWITCH(0) == number)
#define BIAS (d + 1024)
#define SCALES (d + 4096)
#define CACHE (d + 8192)
#define SYSTEM (d + 131072)
template <class T, bool Turned = false, CubeFormat Format = CubeFormat::ND, LayoutMode Layout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, Format, T, Turned, Layout>;
using Half = InGm<half>;
using Float = InGm<float>;
using FromUb = MatmulType<TPosition::VECOUT, CubeFormat::ND, half>;
using ToUb = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
OPSREPO_OUTLINE TCubeTiling TilingOf(GM_ADDR d) { return *reinterpret_cast<TCubeTiling*>(d); }
#define ON_CUBE(...) if ASCEND_IS_AIV return; TPipe pipe; TCubeTiling t = TilingOf(d); __VA_ARGS__ mm
template <class M>
void Give(M& mm, GM_ADDR a, GM_ADDR b, bool turnA = false, bool turnB = false) {
    mm.SetTensorA(Global<typename M::AType::T>(a), turnA), mm.SetTensorB(Global<typename M::BType::T>(b), turnB);
}
"""


def setting(m, n, k, *switches, bias=None, scales=None, **fields):
    values = dict.fromkeys(CUBE_TILING_FIELDS.split(), 0)
    values |= dict.fromkeys(
        ["usedCoreNum", "depthA1", "depthB1", "stepM", "stepN", "stepKa", "stepKb", "dbL0A", "dbL0B", "dbL0C"], 1
    )
    values |= {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
    values |= {"baseM": 16, "baseN": 32, "baseK": 32, "isBias": bias is not None} | fields
    data = np.zeros(256 * 1024, np.uint8)
    parts = {0: np.array(list(values.values()), np.int32), 256: np.array(switches, np.int64), 1024: bias, 4096: scales}
    for start, part in parts.items():
        if part is not None:
            data[start : start + part.nbytes] = part.ravel().view(np.uint8)
    return inout(data)


def numbers(shape, dtype=np.float16, seed=0):
    """Small whole ones, whose products are exact in any order."""
    return np.random.default_rng([seed, *np.atleast_1d(shape)]).integers(-4, 5, shape).astype(dtype)


def times(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def fractals(matrix, group):
    """NZ, of a matrix whose sides are whole fractals."""
    return matrix.reshape(len(matrix), -1, group).swapaxes(0, 1).copy()
