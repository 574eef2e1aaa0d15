# find_package(tikicpulib): a target that links tikicpulib::SOC is compiled as Ascend C, in the CPU style.

include("${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake")
opsrepo_route_to_bisheng()

function(opsrepo_add_cpu_targets)
    foreach(soc IN LISTS ARGN)
        if(NOT TARGET tikicpulib::${soc})
            add_library(tikicpulib::${soc} INTERFACE IMPORTED GLOBAL)
            set_target_properties(tikicpulib::${soc} PROPERTIES
                INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--asc-aicore-lang;--run-mode=cpu;--npu-soc=${soc}>"
                INTERFACE_LINK_LIBRARIES opsrepo::host)
        endif()
    endforeach()
endfunction()

opsrepo_add_cpu_targets(${SOC_VERSION} ${ASCEND_PRODUCT_TYPE} ${product_type})
foreach(opsrepo_chip 910B1 910B2 910B2C 910B3 910B4 910_9391 910_9381 310P1 310P3 310B1 310B4 950PR_9599)
    string(TOLOWER ${opsrepo_chip} opsrepo_lower)
    opsrepo_add_cpu_targets(Ascend${opsrepo_chip} ascend${opsrepo_chip} ascend${opsrepo_lower})
endforeach()
