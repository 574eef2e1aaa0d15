// The tiling data and keys of ATVOSS's broadcasting schedule.
#pragma once

#include <cstdint>

#include "ascendc/host_api/tiling/template_argument.h"

#define OPSREPO_BRC_MODES 201, 202, 301
#define OPSREPO_BRC_VIEW_MODES 303, 304, 305
#define OPSREPO_BRC_NDDMA_MODES 1, 2, OPSREPO_BRC_MODES, OPSREPO_BRC_VIEW_MODES
#define OPSREPO_BRC_VECTOR_MODES 101, 102, 103, 104, 109, OPSREPO_BRC_MODES, 302, OPSREPO_BRC_VIEW_MODES
#define OPSREPO_BRC_DECL(name, ...) ASCENDC_TPL_UINT_DECL(name, 16, ASCENDC_TPL_UI_LIST, __VA_ARGS__, 999)
#define OPSREPO_BRC_SEL(name, ...) ASCENDC_TPL_UINT_SEL(name, ASCENDC_TPL_UI_LIST, __VA_ARGS__)

#define BRC_NDDMA_SCH_MODE_KEY_DECL(name) OPSREPO_BRC_DECL(name, OPSREPO_BRC_NDDMA_MODES)
#define BRC_NDDMA_SCH_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, OPSREPO_BRC_NDDMA_MODES)
#define BRC_NDDMA_SCH_CUSTOM_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, 999)
#define BRC_VEC_SCH_CUSTOM_MODE_KEY_DECL(name) OPSREPO_BRC_DECL(name, OPSREPO_BRC_VECTOR_MODES)
#define BRC_VEC_SCH_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, OPSREPO_BRC_VECTOR_MODES)
#define BRC_VEC_SCH_CUSTOM_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, 999)
#define BRC_TEMP_SCH_MODE_KEY_DECL(name) OPSREPO_BRC_DECL(name, 1, 2, OPSREPO_BRC_VECTOR_MODES)
#define BRC_TEMP_SCH_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, 1, 2, OPSREPO_BRC_VECTOR_MODES)
#define BRC_TEMP_SCH_CUSTOM_MODE_KEY_SEL(name) OPSREPO_BRC_SEL(name, 999)

namespace Ops::Base {

constexpr uint64_t BROADCAST_MAX_DIMS_NUM = 8, BROADCAST_MAX_SCALAR_BYTES = 16, BROADCAST_MAX_TILINGDATA_BYTES = 4096;
constexpr int64_t BROADCAST_BITS_NUM = 8;

struct BroadcastFakeTilingData {
    char scalarData[BROADCAST_MAX_TILINGDATA_BYTES];
};

}  // namespace Ops::Base

namespace opsrepo::atvoss {

// One record serves every mode and graph.
struct BroadcastTiles {
    int64_t shapeLen, ubSplitAxis, ubFormer, blockFormer, blockTail, blockNum, elemNum;
    int64_t outputDims[Ops::Base::BROADCAST_MAX_DIMS_NUM];
    char scalarData[Ops::Base::BROADCAST_MAX_SCALAR_BYTES];
    int64_t inputStrides[12][Ops::Base::BROADCAST_MAX_DIMS_NUM];
};

}  // namespace opsrepo::atvoss
