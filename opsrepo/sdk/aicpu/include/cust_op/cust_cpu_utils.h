#pragma once

#include "../cust_cpu_utils.h"
