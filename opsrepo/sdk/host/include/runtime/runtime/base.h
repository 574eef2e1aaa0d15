#pragma once

#include "runtime/base.h"
