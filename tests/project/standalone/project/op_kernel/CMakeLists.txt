npu_op_kernel_options(kernels ALL OPTIONS -DSTEP=1 -g)
npu_op_kernel_options(kernels Shift COMPUTE_UNIT Ascend310B1 OPTIONS -DSTEP=10)
npu_op_kernel_options(kernels Shift COMPUTE_UNIT Ascend910B1 OPTIONS -DSTEP=1000)
npu_op_kernel_sources(kernels OP_TYPE Shift KERNEL_DIR ./shift KERNEL_FILE entry.cpp)
