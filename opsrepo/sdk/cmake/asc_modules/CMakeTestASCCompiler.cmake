# A trial compilation would build the toolkit's parts, which the first real one does anyway.

find_program(opsrepo_found_compiler "${CMAKE_ASC_COMPILER}")
if(NOT opsrepo_found_compiler)
    message(FATAL_ERROR "CMAKE_ASC_COMPILER is ${CMAKE_ASC_COMPILER}, which was not found. Leave it unset.")
endif()
unset(opsrepo_found_compiler CACHE)
