// What a program's host code may use without including it.
#pragma once

#ifdef OPSREPO_PROGRAM
#include "securec.h"
#endif
