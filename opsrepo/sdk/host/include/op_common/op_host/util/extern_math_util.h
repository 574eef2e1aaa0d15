#pragma once

#include "graph/utils/math_util.h"
