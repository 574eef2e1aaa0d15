#pragma once

#include "base/log_types.h"
