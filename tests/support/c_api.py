"""Kernels in the C API. Operands lie in `__ubuf__` arrays, which `ARRAY` declares as the rewriting would."""

import numpy as np

PRELUDE = """#include "c_api/asc_simd.h"
#define ARRAY(T, name, count) auto& name = opsrepo::UbArray<T[count], __COUNTER__>()
#define IN(T, name, from, count) ARRAY(T, name, count); asc_copy_gm2ub_sync(name, from, sizeof(name))
#define OUT(to, name) asc_sync(), asc_copy_ub2gm_sync(to, name, sizeof(name))
"""


def numbers(seed, count, dtype=np.float32):
    """Quarters, on which sums and products are exact. None is 0."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    signs = 1 if dtype.kind == "u" else random.choice([-1, 1], count)
    return (random.integers(1, 40, count) * signs / (1 if dtype.kind in "iu" else 4)).astype(dtype)
