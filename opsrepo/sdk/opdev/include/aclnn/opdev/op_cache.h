// The emulator runs every first phase, so the names of the call cache are not declared.
#pragma once

#include "opdev/op_executor.h"
