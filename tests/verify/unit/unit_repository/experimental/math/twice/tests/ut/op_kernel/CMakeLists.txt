if(UT_TEST_ALL OR OP_KERNEL_UT)
    AddOpTestCase(twice "ascend910b" "-DDTYPE_X=float -DUNUSED=1" "")
endif()
