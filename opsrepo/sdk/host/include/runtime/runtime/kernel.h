#pragma once

#include "runtime/kernel.h"
