#pragma once

#include "runtime/stream.h"
