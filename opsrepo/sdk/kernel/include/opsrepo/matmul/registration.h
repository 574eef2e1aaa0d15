// Matmul and REGIST_MATMUL_OBJ. With ASCENDC_CUBE_ONLY cube cores run the kernel; else they serve the vector cores' calls.
#pragma once

#include "opsrepo/matmul/objects.h"

#ifndef OPSREPO_SCAN
namespace opsrepo::mm {

template <class First = void, class... Rest>
inline constexpr bool beginsWithTiling = std::is_convertible<First, const void*>::value;

template <class First, class... Rest>
const void* TilingIn(const First& first, const Rest&...) { return first; }

// The arguments are objects, each perhaps followed by its tiling.
template <class First, class... Rest>
void RegisterEach(Site site, Callback* callbacks, First&& first, Rest&&... rest)
{
    if constexpr (!beginsWithTiling<std::decay_t<First>>) {
        const void* tiling = nullptr;
        if constexpr (beginsWithTiling<std::decay_t<Rest>...>) tiling = TilingIn(rest...);
        first.OpsrepoInit(static_cast<const TCubeTiling*>(tiling), true, site);
        *callbacks++ = first.opsrepoCallback;
    }
    if constexpr (sizeof...(rest) > 0) RegisterEach(site, callbacks, rest...);
}

// While one lives on a vector core, its cube core serves it.
class Registration {
public:
    template <class... Given>
    Registration(Site where, const void* workspace, Given&&... given) : site(where)
    {
        Callback callbacks[sizeof...(given)];
        RegisterEach(site, callbacks, given...);
        isa::MatmulRegister((uint8_t*)workspace, site);
        hasServed = Finish(site, callbacks);
    }
    ~Registration() { isa::MatmulQuit(site); }

    bool hasServed;

private:
    Site site;
};

template <class... Given>
void RegisterOnCube(Site site, Given&&... given)
{
    Callback callbacks[sizeof...(given)];
    RegisterEach(site, callbacks, given...);
}

}  // namespace opsrepo::mm

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class Functions = MatmulCallBackFunc<>,
          MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A, B, C, Bias, Config, Functions, MATMUL_POLICY>;
#else
using Matmul = MatmulClient<A, B, C, Bias, Config, Functions, MATMUL_POLICY>;
#endif

}  // namespace AscendC

#if !defined(ASCENDC_CUBE_ONLY) && defined(OPSREPO_CUBE_CORE)
#define REGIST_CUBE_OBJ(pipe, workspace, ...)                                                         \
    const ::opsrepo::mm::Registration opsrepoRegistration(::opsrepo::Site(), ((void)(pipe), workspace), __VA_ARGS__); \
    if (opsrepoRegistration.hasServed) return
#elif !defined(ASCENDC_CUBE_ONLY)
#define REGIST_CUBE_OBJ(pipe, workspace, ...) \
    const ::opsrepo::mm::Registration opsrepoRegistration(::opsrepo::Site(), ((void)(pipe), workspace), __VA_ARGS__)
#elif defined(OPSREPO_CUBE_CORE)
#define REGIST_CUBE_OBJ(pipe, workspace, ...) ((void)(pipe), ::opsrepo::mm::RegisterOnCube(::opsrepo::Site(), __VA_ARGS__))
#else
#define REGIST_CUBE_OBJ(pipe, workspace, ...) return ::opsrepo::isa::MatmulLeave()
#endif
#define REGIST_MATMUL_OBJ REGIST_CUBE_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_CUBE_OBJ
#endif
