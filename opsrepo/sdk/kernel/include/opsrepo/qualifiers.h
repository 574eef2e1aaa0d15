// The words that Ascend C adds to declarations. They mean nothing to the host's compiler.
#pragma once

#include <stdint.h>

#define __aicore__
#define __global__
#define __host__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __kfc_workspace__
#define __gm__
#ifndef __ubuf__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#endif
#define __biasbuf__
#define __local_mem__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __disable_kernel_type_autoinfer__
#define __forceinline__ inline
// The harness gives each core its own copy of these.
#define __BLOCK_LOCAL__ thread_local
#define GM_ADDR __gm__ uint8_t*

#if __NPU_ARCH__ == 3510
#define __callee__ __aicore__
// The compiler ignores these attributes. opsrepo/toolchain/kernels/simt_functions.py reads them.
#define __simt_vf__ __aicore__ __attribute__((opsrepo_threads))
#define __simt_callee__ __aicore__ __attribute__((opsrepo_callee))
#define __launch_bounds__(...) __attribute__((opsrepo_bound((__VA_ARGS__))))
#define LAUNCH_BOUND __launch_bounds__
#define __maxnreg__(count) __launch_bounds__((count) <= 16 ? 2048 : (count) <= 32 ? 1024 : (count) <= 64 ? 512 : 256)
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

// The build reads these in a pass of its own.
#ifndef OPSREPO_SCAN
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#endif
