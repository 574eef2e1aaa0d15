#pragma once

#include "runtime/config.h"
