"""Small vector functions for ascend950.

`Vf(a, b, c, [](auto* x, auto* y, auto* z) {...})` copies a and b into UB, runs the function, and copies z, which starts
as zeros, out to c. Each has `BYTES` bytes.
"""

import ml_dtypes
import numpy as np

from opsrepo.model.soc import soc_named
from tests.support.kernels import out

SOC = soc_named("ascend950")
BYTES = 2048
BYTE = np.arange(256)
TYPES = {
    **{f"{sign}int{bits}_t": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16),
    "complex64": np.dtype(np.complex64),
}
PRELUDE = f"""using namespace AscendC::Reg;
constexpr uint32_t BYTES = {BYTES};
template <class T, int N = 1> using R = RegTensor<T, N == 1 ? RegTraitNumOne : RegTraitNumTwo>;
constexpr auto UPDATE = PostLiteral::POST_MODE_UPDATE;
constexpr auto MERGING = MaskMergeMode::MERGING;
#define ALL(T) CreateMask<T>()
__attribute__((noinline)) void Vf(GM_ADDR a, GM_ADDR b, GM_ADDR c, void (*function)(void*, void*, void*)) {{
    Bench t;
    auto x = t.In<uint8_t>(a, BYTES), y = t.In<uint8_t>(b, BYTES), z = t.New<uint8_t>(BYTES);
    AscendC::Duplicate(z, uint8_t(0), BYTES);
    void *p = (void*)x.GetPhyAddr(), *q = (void*)y.GetPhyAddr(), *r = (void*)z.GetPhyAddr();
    __VEC_SCOPE__ {{ function(p, q, r); }}
    t.Out(c, z, BYTES);
}}
#define VF(X, Y, Z) Vf(a, b, c, [](void* p, void* q, void* r) {{ X* x = (X*)p; Y* y = (Y*)q; Z* z = (Z*)r;
#define END }});
"""


def filled(values):
    """Followed by zeros, to fill a buffer."""
    data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    return np.pad(data, (0, BYTES - len(data)))


def launch(kernels, name, x=(), y=(), dtype=np.float32, **options):
    z = out(BYTES, np.uint8)
    return kernels.launch(name, filled(x), filled(y), z, **options), np.asarray(z).view(dtype)


def run(kernels, name, x=(), y=(), dtype=np.float32):
    outcome, z = launch(kernels, name, x, y, dtype)
    assert not outcome.findings, str(outcome)
    return z


def numbers(count, dtype, seed=0):
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype) | 1
    if dtype.kind == "c":
        return rng.integers(-9, 9, 2 * count).astype(np.float32).view(dtype)
    return rng.uniform(-4, 4, count).astype(dtype)
