// Precompiled, and put before every op_host test.
#ifndef OPSREPO_HOST_TESTS_H
#define OPSREPO_HOST_TESTS_H

#include <gtest/gtest.h>

#include "opsrepo/host/prelude.h"
#include "opsrepo/host/context_builder.h"

#endif
