// On the chip a handler is queued for another thread. Here it runs at once.
#pragma once

#include <functional>
#include <string>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class OpCommand {
public:
    OpCommand& Name(const std::string& name) { return name_ = name, *this; }
    OpCommand& SetCustomHandler(PROC_FUNC handler) { return handler_ = std::move(handler), *this; }
    void Run()
    {
        TORCH_CHECK(handler_, "opsrepo runs an OpCommand only with SetCustomHandler, and ", name_, " has none");
        RunOpApi(name_, handler_);
    }

    static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool waits = false)
    {
        const int status = handler();
        TORCH_CHECK(status == 0, name, " failed with status ", status, ". ", aclGetRecentErrMsg());
        if (waits) c10_npu::getCurrentNPUStream().synchronize();
    }
    static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool waits = false) { RunOpApi(name, handler, waits); }

private:
    std::string name_;
    PROC_FUNC handler_;
};

}  // namespace at_npu::native
