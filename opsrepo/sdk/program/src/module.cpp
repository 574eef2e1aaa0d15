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

struct CubeKernel {
    const char *file, *signature;
    void* code;
    const CubeKernel* next;
};
const CubeKernel* cubeKernels;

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

void AddCubeKernel(const char* file, const char* signature, void* code)
{
    cubeKernels = new CubeKernel{file, signature, code, cubeKernels};
}

void* FindCubeKernel(const char* file, const char* signature)
{
    const CubeKernel* each = cubeKernels;
    while (strcmp(each->signature, signature) != 0 || strcmp(each->file, file) != 0) each = each->next;
    return each->code;
}

}  // namespace opsrepo::program
