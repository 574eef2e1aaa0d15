# The earlier layout of a project, which SOC_VERSION and RUN_MODE steer.

if(NOT SOC_VERSION)
    message(FATAL_ERROR "Set SOC_VERSION, as in -DSOC_VERSION=Ascend910B1.")
endif()
if(NOT RUN_MODE)
    set(RUN_MODE npu)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/functions.cmake")

if(NOT TARGET host_intf_pub)
    add_library(host_intf_pub INTERFACE)
    target_compile_options(host_intf_pub INTERFACE -fPIC $<$<COMPILE_LANGUAGE:CXX>:-std=c++17>)
    # CMAKE_CXX_STANDARD can override the flag, and tiling_api.h needs C++17.
    target_compile_features(host_intf_pub INTERFACE cxx_std_17)
    target_link_libraries(host_intf_pub INTERFACE opsrepo::host)
endif()
