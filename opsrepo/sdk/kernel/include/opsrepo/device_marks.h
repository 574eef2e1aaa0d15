// Makes the qualifiers of device functions leave a mark, for opsrepo/toolchain/host_code. Nothing that runs is compiled
// with this file. Under -finstrument-functions, the functions without the mark are those that call a hook.
#pragma once

#undef __aicore__
#undef __global__
#undef __host_aicore__
#undef __vector__

#define __aicore__ __attribute__((no_instrument_function))
#define __global__ __aicore__
#define __host_aicore__ __aicore__
#define __vector__ __aicore__

struct opsrepo_marks_begin;
