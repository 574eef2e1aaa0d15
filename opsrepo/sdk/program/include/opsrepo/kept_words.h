// Lets these words through the preprocessor, for opsrepo/toolchain/programs to read and remove.
#pragma once

#undef __aicore__
#define __aicore__ __aicore__
#undef __host__
#define __host__ __host__
#undef __host_aicore__
#define __host_aicore__ __host_aicore__
#undef __global__
#define __global__ __global__
#undef __vector__
#define __vector__ __vector__
#undef __cube__
#define __cube__ __cube__
#undef __mix__
#define __mix__ __mix__
#undef __schedmode__
#define __schedmode__ __schedmode__
#undef __kfc_workspace__
#define __kfc_workspace__ __kfc_workspace__
#undef __ubuf__
#define __ubuf__ __ubuf__
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT KERNEL_TASK_TYPE_DEFAULT
