#pragma once

#include <set>

#include "opdev/platform.h"
#include "opsrepo/opdev/launch.h"

// As in the toolkit's header. The prelude leaves this out, so a source gets it only if it would there.
using namespace std;
