// The runtime under ACL, as far as operators use it: they ask which chip they are on.
#pragma once

#include <cstring>

#include "acl/acl.h"

using rtError_t = int32_t;
using rtStream_t = void*;
using rtEvent_t = void*;
using rtContext_t = void*;
constexpr rtError_t RT_ERROR_NONE = 0;

inline rtError_t rtGetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline rtError_t rtCtxGetDevice(int32_t* device) { return aclrtGetDevice(device); }

inline rtError_t rtGetSocVersion(char* name, uint32_t capacity)
{
    const char* chip = aclrtGetSocName();
    if (name == nullptr || chip == nullptr || strlen(chip) >= capacity) {
        return ACL_ERROR_INVALID_PARAM;
    }
    strcpy(name, chip);
    return RT_ERROR_NONE;
}

// A figure of fe::PlatFormInfos. Tiling, inference and aclnn code can link it.
extern "C" rtError_t rtGetSocSpec(const char* section, const char* key, char* value, uint32_t capacity);
