// ACLRT_LAUNCH_KERNEL. The caller sees no declaration of the kernel, so arguments get their types beside the kernel.
#pragma once

#include <type_traits>

#include "acl/acl_base.h"

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

namespace opsrepo {
namespace program {

struct Untyped {
    const void* pointer = nullptr;
    int64_t integer = 0;
    double real = 0;

    template <class T>
    using IsNumber = std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value>;

    Untyped(decltype(nullptr)) {}
    template <class T>
    Untyped(T* value) : pointer((const void*)value) {}
    template <class T, typename std::enable_if<IsNumber<T>::value, int>::type = 0>
    Untyped(T value) : integer(static_cast<int64_t>(value)), real(static_cast<double>(value)) {}
    template <class T, typename std::enable_if<std::is_class<T>::value, int>::type = 0>
    Untyped(const T& value) : pointer(&value) {}
};

struct NamedLaunch {
    const char* file;
    uint32_t line, blocks;
    const void* stream;
    const Untyped* arguments;
    size_t count;
};

struct ByName {
    const char* file;
    uint32_t line;
    uint32_t (*launch)(const NamedLaunch&);

    template <class... Arguments>
    uint32_t operator()(uint32_t blocks, const void* stream, const Arguments&... arguments) const
    {
        const Untyped all[] = {Untyped(arguments)..., Untyped(0)};
        return launch({file, line, blocks, stream, all, sizeof...(arguments)});
    }
};

}  // namespace program
}  // namespace opsrepo

#define OPSREPO_LAUNCHER(kernel) extern "C" uint32_t opsrepo_launch_##kernel(const ::opsrepo::program::NamedLaunch&)
#define OPSREPO_BY_NAME(kernel) ::opsrepo::program::ByName{__FILE__, __LINE__, opsrepo_launch_##kernel}
