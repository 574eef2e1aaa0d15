#pragma once

#include "opdev/aicpu/aicpu_task.h"
