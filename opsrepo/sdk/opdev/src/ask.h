#pragma once

#include "opdev/op_dfx.h"

namespace opsrepo::opdev {

struct Answer {
    aclnnStatus status;
    std::vector<int64_t> numbers;

    int64_t Or(int64_t fallback, size_t index = 0) const { return index < numbers.size() ? numbers[index] : fallback; }
};

Answer Ask(const char* method, const Arguments& arguments, const aclOpExecutor* executor = nullptr,
           const char* name = nullptr, const char* file = nullptr, int line = 0);

inline Answer Ask(const char* method, std::initializer_list<Argument> arguments)
{
    return Ask(method, Arguments(OPSREPO_INPUT, arguments));
}

[[noreturn]] void EndForMissingFunction();

inline OpsrepoNumbersV1 NumbersOf(const op::Shape& shape) { return {&shape[0], shape.GetDimNum()}; }

}  // namespace opsrepo::opdev
