#pragma once

#include "runtime/context.h"
