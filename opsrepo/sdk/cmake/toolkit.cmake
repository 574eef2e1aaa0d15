# Where the toolkit is, and how sources of the CXX language reach bisheng.

get_filename_component(OPSREPO_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(OPSREPO_TOOLKIT "${OPSREPO_TOOLKIT}/../../.." ABSOLUTE)
set(OPSREPO_TOOLKIT "${OPSREPO_TOOLKIT}" CACHE INTERNAL "")

# From now on, a compilation with --asc-aicore-lang among its flags goes to bisheng.
function(opsrepo_route_to_bisheng)
    get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
    if(NOT launcher MATCHES "opsrepo-compile")
        set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${OPSREPO_TOOLKIT}/bin/opsrepo-compile\" ${launcher}")
    endif()
endfunction()

# What host code that calls kernels needs.
if(NOT TARGET opsrepo::host)
    add_library(opsrepo::host INTERFACE IMPORTED GLOBAL)
    set_target_properties(opsrepo::host PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${OPSREPO_TOOLKIT}/include"
        INTERFACE_LINK_DIRECTORIES "${OPSREPO_TOOLKIT}/lib64"
        INTERFACE_LINK_LIBRARIES "${OPSREPO_TOOLKIT}/lib64/libtiling_api.a;${OPSREPO_TOOLKIT}/lib64/libascendcl.so;dl;pthread")
endif()
