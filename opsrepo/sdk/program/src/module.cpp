// What each executable or library of kernels holds besides them.
#include <string.h>

#include "kernel_operator.h"
#include "opsrepo/program.h"

namespace opsrepo::program {

namespace {

void AttachModule(OpsrepoLink* link)
{
    if (link != nullptr) Attach(link);
    device = link;
}

}  // namespace

extern "C" __attribute__((weak, visibility("hidden"))) const CubeKernel<void*> __start_opsrepo_cube_kernels[];

Registration::Registration(const char* soc, bool isCpuStyle) : module{OPSREPO_LINK_VERSION, isCpuStyle, soc, AttachModule}
{
    OpsrepoAddModule(&module);
}

Registration::~Registration() { OpsrepoRemoveModule(&module); }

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

void* FindCubeKernel(const char* file, const char* signature)
{
    const CubeKernel<void*>* each = __start_opsrepo_cube_kernels;
    while (strcmp(each->signature, signature) != 0 || strcmp(each->file, file) != 0) ++each;
    return each->code;
}

}  // namespace opsrepo::program
