#pragma once

#include "opsrepo/opdev/narrow_floats.h"
