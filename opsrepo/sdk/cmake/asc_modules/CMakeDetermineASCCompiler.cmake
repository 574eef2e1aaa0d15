# Chooses the compiler of the ASC language.

find_program(CMAKE_ASC_COMPILER bisheng HINTS "${OPSREPO_TOOLKIT}/bin" DOC "The compiler of Ascend C")
mark_as_advanced(CMAKE_ASC_COMPILER)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
include(CMakeFindBinUtils)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
message(STATUS "The ASC compiler is opsrepo's. What it builds runs on the emulated device.")
