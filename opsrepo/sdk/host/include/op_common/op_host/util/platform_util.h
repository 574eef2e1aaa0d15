// Each takes a tiling or tiling-parse context.
#pragma once

#include "op_common/log/log.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

template <typename Context>
uint32_t GetAivCoreNum(const Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(const Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(const Context* context)
{
    uint64_t size = 0;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, size);
    return size;
}

template <typename Context>
uint32_t GetWorkspaceSize(const Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

// These are the same on every SoC that has the thing measured.
template <typename Context>
uint32_t GetUbBlockSize(const Context*) { return 32; }

template <typename Context>
uint32_t GetVRegSize(const Context*) { return 256; }

template <typename Context>
uint32_t GetCacheLineSize(const Context*) { return 256; }

template <typename Context>
uint32_t GetSectorCacheLineSize(const Context*) { return 128; }

template <typename Context>
uint32_t GetNddmaDcacheSize(const Context*) { return 8 << 10; }

template <typename Context>
uint32_t GetSimtMaxDCacheSize(const Context*) { return 128 << 10; }

template <typename Context>
uint32_t GetSimtMaxThreadNum(const Context*) { return 2048; }

}  // namespace Ops::Base
