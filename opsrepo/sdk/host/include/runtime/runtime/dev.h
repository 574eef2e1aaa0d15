#pragma once

#include "runtime/dev.h"
