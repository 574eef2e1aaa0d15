#pragma once

#define C10_NPU_API __attribute__((visibility("default")))
#define TORCH_NPU_API C10_NPU_API
