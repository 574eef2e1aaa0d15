#pragma once

#include "exe_graph/runtime/exe_res_generation_context.h"
