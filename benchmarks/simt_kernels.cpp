// A map by SIMT threads, and the same as plain loops.
#include "kernel_operator.h"
#include "opsrepo/kernel_entry.h"

__simt_vf__ inline void Map(__gm__ float* x, __gm__ float* y, int64_t count)
{
    for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) y[i] = 2 * x[i] + 1;
}

static void Kernel(unsigned char** arguments)
{
    asc_vf_call<Map>(dim3(1024), (float*)arguments[0], (float*)arguments[1], *(int64_t*)arguments[2]);
}

OPSREPO_EXPORT __attribute__((no_sanitize_thread)) void PlainLoop(const float* x, float* y, int64_t count)
{
    for (int64_t i = 0; i < count; ++i) y[i] = 2 * x[i] + 1;
}

OPSREPO_EXPORT __attribute__((no_sanitize_thread)) void ThreadByThread(const float* x, float* y, int64_t count, int64_t threads)
{
    for (int64_t thread = 0; thread < threads; ++thread) {
        for (int64_t i = thread; i < count; i += threads) y[i] = 2 * x[i] + 1;
    }
}

OPSREPO_KERNEL_TABLE({0, Kernel})
