#pragma once

#include "op_common/log/log.h"

#define OPS_REPORT_VECTOR_INNER_ERR(...) OP_LOGE(__VA_ARGS__)
#define OPS_REPORT_CUBE_INNER_ERR(...) OP_LOGE(__VA_ARGS__)
