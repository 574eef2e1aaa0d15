// Tiling reaches this through headers that it shares with its kernel.
#pragma once

#include "op_common/op_host/util/math_util.h"
