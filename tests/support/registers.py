"""Small vector functions for ascend950.

`Vf(a, b, c, [](auto* x, auto* y, auto* z) {...})` copies a and b into UB, runs the function, and copies z, which starts
as zeros, out to c. Each has `BYTES` bytes.
"""

import numpy as np

from opsrepo.model.soc import soc_named
from tests.support.kernels import out

SOC = soc_named("ascend950")
BYTES = 2048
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
