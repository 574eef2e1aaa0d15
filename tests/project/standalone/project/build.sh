#!/bin/bash
# Drives CMake in the ways that the projects of CANN's msopgen do.
set -e
rm -rf build_out
cmake -S . -B build_out --preset=default "$@"
cd build_out
cmake --build . --target package -j2
