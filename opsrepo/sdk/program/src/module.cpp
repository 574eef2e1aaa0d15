// What each executable or library of kernels holds besides them.
#include <string.h>

#include "kernel_operator.h"
#include "opsrepo/program.h"

namespace opsrepo::program {

__attribute__((weak, visibility("hidden"))) OpsrepoModule registered;

namespace {

void AttachModule(OpsrepoLink* link)
{
    if (link != nullptr) Attach(link);
    device = link;
}

// Around the constructors and destructors of the program's globals, since those may launch kernels.
// Each object of a program brings a copy of these two.
__attribute__((constructor(101))) void Register()
{
    if (registered.soc != nullptr || &builtFor == nullptr) return;
    registered = {OPSREPO_LINK_VERSION, builtFor.is_cpu_style, builtFor.soc, AttachModule};
    OpsrepoAddModule(&registered);
}

__attribute__((destructor(101))) void Unregister() { OpsrepoRemoveModule(&registered); }

}  // namespace

extern "C" __attribute__((weak, visibility("hidden"))) const CubeKernel<void*> __start_opsrepo_cube_kernels[], __stop_opsrepo_cube_kernels[];

bool Declare(const char* type, int scheduleMode, bool autoSync, const char* cubeCode, Caller caller)
{
    // Host code may call a kernel as a plain function.
    if (device == nullptr) return false;
    isa::DeclareKernel(type, scheduleMode, autoSync, cubeCode, Site(caller.file, caller.line));
    return device->is_cube_core;
}

uint64_t TilingKey() { return device != nullptr ? device->tiling_key : 0; }

void* TakeWorkspace(const void* workspace)
{
    AscendC::SetSysWorkspaceForce((uint8_t*)workspace);
    return device->user_workspace;
}

void* FindCubeKernel(const char* unit, const char* signature)
{
    for (const CubeKernel<void*>* each = __start_opsrepo_cube_kernels; each < __stop_opsrepo_cube_kernels; ++each) {
        if (strcmp(each->signature, signature) == 0 && strcmp(each->unit, unit) == 0) return each->code;
    }
    return nullptr;
}

}  // namespace opsrepo::program
