// Floats of eight bits or fewer. Each takes a byte, and the device process converts it.
#pragma once

#include "graph/types.h"
#include "opsrepo/opdev_call.h"

namespace opsrepo::opdev {

template <int TYPE>
struct NarrowFloat {
    static constexpr int DATA_TYPE = TYPE;
    struct FromBitsTag {};
    static constexpr FromBitsTag FromBits() { return {}; }

    constexpr NarrowFloat() = default;
    constexpr NarrowFloat(uint8_t bits, FromBitsTag) : value(bits) {}
    NarrowFloat(float number) { OpsrepoConvertV1(__func__, &value, TYPE, &number, ge::DT_FLOAT, 1); }
    operator float() const
    {
        float number = 0;
        OpsrepoConvertV1(__func__, &number, ge::DT_FLOAT, &value, TYPE, 1);
        return number;
    }
    bool IsZero() const { return float(*this) == 0; }
    bool IsNaN() const { return __builtin_isnan(float(*this)); }
    bool IsInf() const { return __builtin_isinf(float(*this)); }

    uint8_t value = 0;
};

}  // namespace opsrepo::opdev

namespace op {

using Float8E5M2 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT8_E5M2>;
using Float8E4M3FN = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT8_E4M3FN>;
using Float8E8M0 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT8_E8M0>;
using Float6E3M2 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT6_E3M2>;
using Float6E2M3 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT6_E2M3>;
using Float4E2M1 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT4_E2M1>;
using Float4E1M2 = opsrepo::opdev::NarrowFloat<ge::DT_FLOAT4_E1M2>;
using HiFloat8 = opsrepo::opdev::NarrowFloat<ge::DT_HIFLOAT8>;

}  // namespace op
