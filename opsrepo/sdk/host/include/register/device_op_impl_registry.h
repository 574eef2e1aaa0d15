// The chip can run tiling on its AI CPU. Here it always runs on the host, from IMPL_OP_OPTILING.
#pragma once

#include "register/op_impl_registry.h"

namespace optiling {

using SinkTilingFunc = std::function<ge::graphStatus(gert::TilingContext*)>;

struct DeviceOpImplRegister {
    DeviceOpImplRegister(const char*) {}
    DeviceOpImplRegister& Tiling(const SinkTilingFunc&) { return *this; }
};

}  // namespace optiling

#define DEVICE_IMPL_OP_OPTILING(type) \
    OPSREPO_REGISTRATION(::optiling::DeviceOpImplRegister) = ::optiling::DeviceOpImplRegister(#type)
