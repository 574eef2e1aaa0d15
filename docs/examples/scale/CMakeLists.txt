cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "The chip's architecture")
find_package(ASC REQUIRED)
project(scale LANGUAGES ASC CXX)

add_executable(demo scale.asc)
