// Launching kernels in the CPU style. They run on the emulated device, with its checkers.
#pragma once

#ifndef ASCENDC_CPU_DEBUG
#error "tikicpulib.h is for the CPU style. Choose the mode cpu, or include it only under #ifdef ASCENDC_CPU_DEBUG."
#endif

// Programs count on these coming with it.
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "opsrepo/cpu_style.h"
#include "opsrepo/program.h"
#include "securec.h"

#define ICPU_SET_TILING_KEY(key) OpsrepoSetTilingKey(key)
#define ICPU_RUN_KF(kernel, blocks, ...)                                                                  \
    ::opsrepo::program::OnCpu(::opsrepo::program::Caller(__FILE__, __LINE__), #kernel, #__VA_ARGS__,      \
                              [&](auto... opsrepoArguments) { kernel(opsrepoArguments...); }, blocks)(__VA_ARGS__)
