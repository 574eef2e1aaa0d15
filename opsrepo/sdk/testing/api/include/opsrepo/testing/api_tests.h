// Precompiled, and put before every source of an op_api test program. It must not bring in opdev/platform.h, of which
// a repository's tests have their own.
#ifndef OPSREPO_API_TESTS_H
#define OPSREPO_API_TESTS_H

#include <gtest/gtest.h>

#if __has_include(<nlohmann/json.hpp>)
#include <nlohmann/json.hpp>
#endif

#include <bitset>
#include <fstream>
#include <mutex>
#include <unordered_set>

#include "acl/acl.h"
#include "opdev/data_type_utils.h"
#include "opdev/format_utils.h"
#include "opdev/op_dfx.h"
#include "opdev/op_executor.h"
#include "opdev/shape_utils.h"

#endif
