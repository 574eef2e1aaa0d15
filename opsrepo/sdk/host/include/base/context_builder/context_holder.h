#pragma once

#include "opsrepo/host/context_builder.h"
