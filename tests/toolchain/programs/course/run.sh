#!/bin/bash
# A project in the layout of the earlier courses.
set -e
while getopts r:v: option; do
    case $option in r) mode=$OPTARG ;; v) soc=$OPTARG ;; esac
done
source "$ASCEND_INSTALL_PATH/bin/setenv.bash"
cmake -B "build-$mode" -DRUN_MODE="$mode" -DSOC_VERSION="$soc" -DASCEND_CANN_PACKAGE_PATH="$ASCEND_INSTALL_PATH" \
    -DCMAKE_INSTALL_PREFIX="$PWD/out"
cmake --build "build-$mode" -j 2
cmake --install "build-$mode"
LD_LIBRARY_PATH="$PWD/out/lib:$PWD/out/lib64:$LD_LIBRARY_PATH" out/bin/course
