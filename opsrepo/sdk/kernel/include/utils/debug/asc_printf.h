#pragma once

#include "kernel_operator.h"

// An operator's kernel has this already. A program gets it only by asking, since its host code then calls it too.
using AscendC::printf;
