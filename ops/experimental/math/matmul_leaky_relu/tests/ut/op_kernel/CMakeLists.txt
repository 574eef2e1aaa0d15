if(UT_TEST_ALL OR OP_KERNEL_UT)
    AddOpTestCase(matmul_leaky_relu "ascend910b;ascend910_93;ascend950" "-DDTYPE_A=half -DDTYPE_B=half -DDTYPE_BIAS=float -DDTYPE_Y=half"
        "${CMAKE_CURRENT_SOURCE_DIR}/../../../op_host/matmul_leaky_relu_tiling.cpp")
endif()
