if(UT_TEST_ALL OR OP_KERNEL_UT)
    AddOpTestCase(add_custom "ascend910b;ascend910_93;ascend950;ascend310b" "-DDTYPE_X1=float -DDTYPE_X2=float -DDTYPE_Y=float"
        "${CMAKE_CURRENT_SOURCE_DIR}/../../../op_host/add_custom_tiling.cpp")
endif()
