#pragma once

#include "runtime/mem.h"
