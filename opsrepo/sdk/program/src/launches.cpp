// Makes the program a kernel library whose one entry is the launch in progress. runtime/program_service.py serves it.
#include <pthread.h>

#include <cstdlib>

#include "opsrepo/cpu_style.h"
#include "opsrepo/program.h"
#include "opsrepo/record.h"
#include "opsrepo/request.h"

namespace {

pthread_mutex_t oneAtATime = PTHREAD_MUTEX_INITIALIZER;
void (*pendingCall)(void*);
void* pendingClosure;
uint64_t tilingKey = 0;
const char* kernelMode = nullptr;

}  // namespace

extern "C" __attribute__((visibility("default"))) const uint32_t opsrepo_link_version = OPSREPO_LINK_VERSION;

extern "C" __attribute__((visibility("default"))) OpsrepoEntry opsrepo_find_kernel(OpsrepoLink* link, uint64_t)
{
    opsrepo::Attach(link);
    return [](unsigned char**) { pendingCall(pendingClosure); };
}

void opsrepo::program::SetTilingKey(uint64_t key) { tilingKey = key; }

int opsrepo::program::Run(const Configuration& configuration, void (*call)(void*), void* closure,
                          const void* const* pointers, size_t count)
{
    Request request(configuration.onStream ? "a kernel launch" : "ICPU_RUN_KF", "program.launch");
    request.With("file", configuration.place.file)
        .With("line", configuration.place.line)
        .With("kernel", configuration.kernel)
        .With("spelling", configuration.arguments)
        .With("pointers", Json::List(reinterpret_cast<const uintptr_t*>(pointers), count))
        .With("blocks", configuration.blocks)
        .With("key", tilingKey)
        .With("mode", kernelMode)
        .With("stream", configuration.onStream ? Json(reinterpret_cast<uintptr_t>(configuration.stream)) : Json());
    pthread_mutex_lock(&oneAtATime);
    pendingCall = call;
    pendingClosure = closure;
    const int status = request.Send();
    device = nullptr;
    pthread_mutex_unlock(&oneAtATime);
    return status;
}

void* AscendC::GmAlloc(size_t size)
{
    void* pointer = nullptr;
    opsrepo::Request("GmAlloc", "program.allocate").With("size", size).SendFor(&pointer);
    return pointer;
}

void AscendC::GmFree(void* pointer) { opsrepo::Request("GmFree", "program.free").WithPointer("address", pointer).Send(); }

void AscendC::SetKernelMode(KernelMode mode)
{
    kernelMode = mode == KernelMode::AIV_MODE ? "AIV" : mode == KernelMode::AIC_MODE ? "AIC" : "MIX";
}
