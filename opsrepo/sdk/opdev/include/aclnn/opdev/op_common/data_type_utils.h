#pragma once

#include "opdev/data_type_utils.h"

namespace opcommon {
using op::CanCast, op::IsComplexType, op::IsFloatingType, op::IsIntegralType, op::PromoteType;
}
