// The kernel's side of ACLRT_LAUNCH_KERNEL.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "opsrepo/launch_by_name.h"
#include "opsrepo/program.h"

#pragma GCC visibility push(hidden)
namespace opsrepo::program {

// A struct that the kernel takes by value is passed by its address.
template <class T>
T Typed(const Untyped& given)
{
    if constexpr (std::is_class_v<T>) {
        if constexpr (std::is_convertible_v<T, float> && std::is_constructible_v<T, float>) {
            if (given.pointer == nullptr) return T(static_cast<float>(given.real));
        }
        return *static_cast<const T*>(given.pointer);
    } else if constexpr (std::is_pointer_v<T>) {
        return (T)(given.pointer ? (uintptr_t)given.pointer : given.integer);
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(given.real);
    } else {
        return static_cast<T>(given.integer);
    }
}

template <class... Parameters, size_t... INDEX>
uint32_t LaunchTyped(void (*kernel)(Parameters...), const char* name, const char* parameters, const NamedLaunch& launch,
                     std::index_sequence<INDEX...>)
{
    if (launch.count != sizeof...(INDEX)) {
        fprintf(stderr, "%s:%u: %s takes %zu arguments, not %zu.\n", launch.file, launch.line, name, sizeof...(INDEX), launch.count);
        abort();
    }
    return OnStream(Caller(launch.file, launch.line), name, parameters, kernel, launch.blocks, 0, launch.stream)(
        Typed<Parameters>(launch.arguments[INDEX])...);
}

template <class... Parameters>
uint32_t LaunchTyped(void (*kernel)(Parameters...), const char* name, const char* parameters, const NamedLaunch& launch)
{
    return LaunchTyped(kernel, name, parameters, launch, std::index_sequence_for<Parameters...>());
}

// In an ascendc_library, <<<>>> calls a generated function that takes each pointer as void*.
struct AnyPointer {
    void* pointer;
    template <class T>
    operator T*() const { return static_cast<T*>(pointer); }
};
inline AnyPointer AnyPointerIfVoid(void* pointer) { return {pointer}; }
template <class T>
T AnyPointerIfVoid(T other) { return other; }

template <class T>
using ForHost = std::conditional_t<std::is_class_v<T> || std::is_pointer_v<T>, void*, T>;
template <class... Parameters>
std::tuple<ForHost<Parameters>...> HostParameters(void (*)(Parameters...));
// As the C function aclrtlaunch_NAME takes it.
template <auto Kernel, size_t INDEX>
using HostParameter = std::tuple_element_t<INDEX, decltype(HostParameters(Kernel))>;

}  // namespace opsrepo::program
#pragma GCC visibility pop
