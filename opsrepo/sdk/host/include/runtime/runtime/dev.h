#pragma once

#include "../dev.h"
