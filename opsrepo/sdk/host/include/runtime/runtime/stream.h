#pragma once

#include "../stream.h"
