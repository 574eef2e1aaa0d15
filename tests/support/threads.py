"""For kernels that only start SIMT threads."""

import numpy as np

THREADS = r"""
// Threads get the arguments as x, y and z, a buffer in UB as s, and the numbers in d as n and m.
#define THREADS(name, threads)                                                                         \
    __simt_vf__ inline void name##_threads(int* x, int* y, int* z, int* s, int n, int m);              \
    static void kernel_##name(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {                            \
        Bench t;                                                                                       \
        int* s = (int*)t.New<int>(2048).GetPhyAddr();                                                  \
        asc_vf_call<name##_threads>(threads, (int*)a, (int*)b, (int*)c, s, d ? Int(d) : 0, d ? Int(d, 1) : 0); \
    }                                                                                                  \
    __simt_vf__ inline void name##_threads(int* x, int* y, int* z, int* s, int n, int m)
#define ID int(threadIdx.x)
#define GLOBAL_ID int(blockIdx.x * blockDim.x + threadIdx.x)
"""


def ints(*values):
    return np.array(values, np.int32)


def places(outcome):
    return [(each.severity, each.kind, each.line) for each in outcome.findings]
