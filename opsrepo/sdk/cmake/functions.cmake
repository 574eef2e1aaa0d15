# ascendc_library and its kin.

function(ascendc_library target type)
    string(TOUPPER "${type}" type)
    if(NOT type MATCHES "^(SHARED|STATIC|OBJECT)$")
        message(FATAL_ERROR "ascendc_library(${target} ${type}): the type must be SHARED, STATIC or OBJECT.")
    endif()
    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    file(MAKE_DIRECTORY "${headers}")
    add_library(${target} ${type} ${ARGN})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE "--opsrepo-launch-headers=${headers}")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>")
    if(SOC_VERSION)
        target_compile_options(${target} PRIVATE --npu-soc=${SOC_VERSION})
    endif()
    if(CMAKE_ASC_COMPILER_LOADED)
        set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    else()
        opsrepo_route_to_bisheng()
        set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
        target_compile_options(${target} PRIVATE --asc-aicore-lang $<$<STREQUAL:${RUN_MODE},cpu>:--run-mode=cpu>)
    endif()

    # The headers appear as the library is compiled, so its users must wait for it.
    add_custom_target(${target}_built)
    add_dependencies(${target}_built ${target})
    add_library(${target}_headers INTERFACE)
    add_dependencies(${target}_headers ${target}_built)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "$<BUILD_INTERFACE:opsrepo::host>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
        "$<BUILD_INTERFACE:opsrepo::host>" "$<BUILD_INTERFACE:${target}_headers>")
    if(RUN_MODE STREQUAL "cpu" AND SOC_VERSION)
        include("${OPSREPO_TOOLKIT}/share/cmake/tikicpulib/tikicpulib-config.cmake")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES tikicpulib::${SOC_VERSION})
    endif()

    include(GNUInstallDirs)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_fatbin_library target)
    message(FATAL_ERROR "ascendc_fatbin_library(${target}): opsrepo makes no code for the chip. Use ascendc_library.")
endfunction()

function(ascendc_compile_definitions target scope)
    target_compile_definitions(${target} ${scope} ${ARGN})
endfunction()

function(ascendc_include_directories target scope)
    target_include_directories(${target} ${scope} ${ARGN})
endfunction()

# Host and device code are compiled together here, so both get every option.
function(ascendc_compile_options target scope)
    set(options ${ARGN})
    list(REMOVE_ITEM options -forward-options-to-host-compiler)
    # CMake drops a repeated word, so each pair must be one option.
    string(REGEX REPLACE "(^|;)(-mllvm|-include);" "\\1SHELL:\\2 " options "${options}")
    target_compile_options(${target} ${scope} ${options})
endfunction()
