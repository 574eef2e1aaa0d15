// Launches the kernels that the program holds. They run here, on the launching thread, while the device process
// executes their instructions. opsrepo/runtime/ascendcl/program_service.py decides each call.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "connection.h"
#include "opsrepo/launch_call.h"

using opsrepo::Json;
using opsrepo::Request;

namespace {

struct Loaded {
    const OpsrepoModule* module;
    Json description;
};

// Never destroyed: programs launch kernels from the destructors of their globals.
std::vector<Loaded>& modules = *new std::vector<Loaded>;
std::recursive_mutex& oneAtATime = *new std::recursive_mutex;
const char* firstSoc;
bool isCpuStyle;
uint64_t tilingKey;
const char* kernelMode;
const OpsrepoLaunch* pending;

// Of opsrepo/sdk/kernel/src/remote.cpp.
OpsrepoLink* (*share)(int file, uint64_t offset, int socket);
bool (*serve)(void (*begun)());
uint64_t sharedOffset;
OpsrepoLink* sharedLink;

int Describe(dl_phdr_info* file, size_t, void* opaque)
{
    Loaded& loaded = *static_cast<Loaded*>(opaque);
    Json segments = Json::List();
    bool holdsIt = false;
    for (const auto* segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; ++segment) {
        const uintptr_t start = file->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            segments.Push(Json::List().Push(start).Push(start + segment->p_memsz));
            holdsIt |= reinterpret_cast<uintptr_t>(loaded.module) - start < segment->p_memsz;
        }
    }
    char resolved[PATH_MAX];
    if (holdsIt) {
        const char* path = realpath(*file->dlpi_name ? file->dlpi_name : "/proc/self/exe", resolved);
        loaded.description.Set("file", path ? path : file->dlpi_name).Set("bias", file->dlpi_addr).Set("segments", segments);
    }
    return holdsIt;
}

aclError LoadHarness(const char* function)
{
    if (serve != nullptr) {
        return ACL_SUCCESS;
    }
    Request request(function, "program.open");
    if (const aclError status = request.Send(); status != ACL_SUCCESS) {
        return status;
    }
    void* harness = dlopen(request.reply["value"]["harness"].AsString().c_str(), RTLD_NOW);
    if (harness == nullptr) {
        const char* problem = dlerror();
        opsrepo::NoteReply(Json::Object().Set("lost", problem));
        return OpsrepoFail(function, ACL_ERROR_INTERNAL_ERROR, problem);
    }
    sharedOffset = request.reply["value"]["offset"].AsUnsigned();
    share = reinterpret_cast<decltype(share)>(dlsym(harness, "opsrepo_share"));
    serve = reinterpret_cast<decltype(serve)>(dlsym(harness, "opsrepo_serve"));
    return ACL_SUCCESS;
}

void Enter(unsigned char**) { pending->call(pending->closure); }

void Attach(OpsrepoLink* link)
{
    for (const Loaded& each : modules) each.module->attach(link);
    opsrepo::OpenDeviceMemory(link != nullptr || isCpuStyle);
}

aclError Launch(const OpsrepoLaunch& launch, aclrtStream stream, uint64_t key)
{
    const char* function = launch.is_on_stream ? "a kernel launch" : "ICPU_RUN_KF";
    std::lock_guard<std::recursive_mutex> turn(oneAtATime);
    if (const aclError status = LoadHarness(function); status != ACL_SUCCESS) {
        return status;
    }
    Json described = Json::List();
    for (const Loaded& each : modules) described.Push(each.description);
    pending = &launch;
    return Request(function, "program.launch")
        .With("modules", described)
        .WithPointer("entry", reinterpret_cast<void*>(Enter))
        .With("file", launch.file)
        .With("line", launch.line)
        .With("is_cpu_style", launch.is_cpu_style != 0)
        .With("kernel", launch.kernel)
        .With("spelling", launch.arguments)
        .With("pointers", Json::List(reinterpret_cast<const uintptr_t*>(launch.pointers), launch.count))
        .With("blocks", launch.blocks)
        .With("key", key)
        .With("mode", kernelMode)
        .With("stream", launch.is_on_stream ? Json(reinterpret_cast<uintptr_t>(stream)) : Json())
        .With("ub_bytes", launch.ub_bytes < 0 ? Json() : Json(launch.ub_bytes))
        .With("extents", Json::List(launch.extents, launch.has_extents ? 6 : 0))
        .Send();
}

// A launch with copies of all that its caller's stack holds.
struct Kept {
    OpsrepoLaunch launch;
    std::vector<const void*> pointers;

    explicit Kept(const OpsrepoLaunch& given) : launch(given), pointers(given.pointers, given.pointers + given.count)
    {
        launch.pointers = pointers.data(), launch.closure = given.copy(given.closure);
    }
    ~Kept() { launch.destroy(launch.closure); }
};

}  // namespace

bool opsrepo::RunKernels(int socket, int memory_file)
{
    if (sharedLink == nullptr && (sharedLink = share(memory_file, sharedOffset, socket)) == nullptr) {
        OpsrepoFail("a kernel launch", ACL_ERROR_INTERNAL_ERROR, "no addresses for UB. Raise the limit that `ulimit -v` shows.");
        return false;
    }
    const bool isAlive = serve([] { Attach(sharedLink); });
    Attach(nullptr);
    return isAlive;
}

void OpsrepoAddModule(const OpsrepoModule* module)
{
    Loaded loaded = {module, Json::Object().Set("soc", module->soc).Set("link_version", module->link_version)};
    dl_iterate_phdr(Describe, &loaded);
    std::lock_guard<std::recursive_mutex> turn(oneAtATime);
    modules.push_back(loaded);
    firstSoc = firstSoc != nullptr ? firstSoc : (new std::string(module->soc))->c_str();
    isCpuStyle |= module->is_cpu_style != 0;
    opsrepo::OpenDeviceMemory(isCpuStyle);
    OpsrepoJudgeAtExit();
}

void OpsrepoRemoveModule(const OpsrepoModule* module)
{
    std::lock_guard<std::recursive_mutex> turn(oneAtATime);
    const auto isIt = [=](const Loaded& each) { return each.module == module; };
    modules.erase(std::remove_if(modules.begin(), modules.end(), isIt), modules.end());
}

const char* OpsrepoProgramSoc()
{
    const char* chosen = getenv("OPSREPO_SOC");
    return chosen != nullptr && *chosen != 0 ? chosen : firstSoc;
}

int OpsrepoLaunchKernel(const OpsrepoLaunch* given)
{
    // A program of an earlier release gives fewer fields.
    OpsrepoLaunch whole = {}, *const launch = &whole;
    whole.ub_bytes = -1;
    memcpy(&whole, given, given->size < sizeof(whole) ? given->size : sizeof(whole));
    const aclrtStream stream = const_cast<void*>(launch->stream);
    if (!launch->is_on_stream || !opsrepo::MayBeCapturing()) {
        return Launch(*launch, stream, tilingKey);
    }
    const auto kept = std::make_shared<Kept>(*launch);
    return opsrepo::Queue(launch->kernel, stream, [kept, key = tilingKey](aclrtStream on) { return Launch(kept->launch, on, key); });
}

void* OpsrepoAllocateShared(size_t size)
{
    void* pointer = nullptr;
    Request("GmAlloc", "program.allocate").With("size", size).SendFor(&pointer);
    return pointer;
}

void OpsrepoFreeShared(void* pointer) { Request("GmFree", "program.free").WithPointer("address", pointer).Send(); }
void OpsrepoSetTilingKey(uint64_t key) { tilingKey = key; }
void OpsrepoSetKernelMode(const char* mode) { kernelMode = mode; }
