#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "aclnn/aclnn_base.h"
#include "expect.h"

static void* Allocate(size_t size)
{
    void* pointer = nullptr;
    WORKS(aclrtMalloc(&pointer, size, ACL_MEM_MALLOC_HUGE_FIRST));
    return pointer;
}

SCENARIO(initialisation)
{
    void* pointer = nullptr;
    EXPECT(aclrtMalloc(&pointer, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_UNINITIALIZE);
    EXPECT(strstr(aclGetRecentErrMsg(), "before aclInit") != nullptr, true);
    WORKS(aclrtSetDevice(0));
    WORKS(aclrtFree(Allocate(1)));
    WORKS(aclFinalize());
    EXPECT(aclInit("/no/such/acl.json"), ACL_ERROR_INVALID_FILE);
    WORKS(aclInit(""));
    EXPECT(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
    WORKS(aclnnInit(nullptr));
    EXPECT(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID);
    aclrtRunMode mode = ACL_DEVICE;
    WORKS(aclrtGetRunMode(&mode));
    EXPECT(mode, ACL_HOST);
    puts(aclrtGetSocName());
    WORKS(aclnnFinalize());
    WORKS(aclFinalize());
    EXPECT(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE);
    EXPECT(aclrtSetDevice(0), ACL_ERROR_UNINITIALIZE);
}

SCENARIO(aclnn_alone)
{
    WORKS(aclnnInit(nullptr));
    WORKS(aclrtSetDevice(0));
    WORKS(aclrtFree(Allocate(1)));
    WORKS(aclnnFinalize());
}

SCENARIO(options_and_figures)
{
    Start();
    int64_t value = -1;
    WORKS(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
    EXPECT(value, 0);
    WORKS(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1));
    WORKS(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
    EXPECT(value, 1);
    WORKS(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &value));
    EXPECT(value, 48);

    const int64_t before[] = {6}, after[] = {2, 3};
    aclTensor* tensor = aclCreateTensor(before, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, before, 1, nullptr);
    WORKS(aclInitTensor(tensor, after, 2, ACL_INT8, nullptr, 4, ACL_FORMAT_ND, after, 2, nullptr));
    WORKS(aclGetViewOffset(tensor, &value));
    EXPECT(value, 4);
}

SCENARIO(contexts_streams_and_events)
{
    static aclrtContext context;
    aclrtContext current = nullptr;
    aclrtStream stream = nullptr;
    WORKS(aclInit(nullptr));
    EXPECT(aclrtCreateStream(&stream), ACL_ERROR_RT_CONTEXT_NULL);
    WORKS(aclrtCreateContext(&context, 0));
    WORKS(aclrtGetCurrentContext(&current));
    EXPECT(current == context, true);
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void*) -> void* {
        EXPECT(aclrtSynchronizeStream(nullptr), ACL_ERROR_RT_CONTEXT_NULL);
        WORKS(aclrtSetCurrentContext(context));
        WORKS(aclrtSynchronizeStream(nullptr));
        return nullptr;
    }, nullptr);
    pthread_join(thread, nullptr);
    WORKS(aclrtCreateStream(&stream));
    aclrtEvent start, end;
    float milliseconds = -1;
    WORKS(aclrtCreateEvent(&start));
    WORKS(aclrtCreateEvent(&end));
    WORKS(aclrtRecordEvent(start, stream));
    EXPECT(aclrtEventElapsedTime(&milliseconds, start, end), ACL_ERROR_RT_PARAM_INVALID);
    WORKS(aclrtRecordEvent(end, stream));
    WORKS(aclrtStreamWaitEvent(nullptr, end));
    WORKS(aclrtEventElapsedTime(&milliseconds, start, end));
    EXPECT(milliseconds > 0, true);
    WORKS(aclrtDestroyStream(stream));
    EXPECT(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
    WORKS(aclrtDestroyContext(context));
    EXPECT(aclrtGetCurrentContext(&current), ACL_ERROR_RT_CONTEXT_NULL);
}

SCENARIO(copies)
{
    aclrtStream stream = Start();
    void* host = nullptr;
    WORKS(aclrtMallocHost(&host, 8));
    char* first = static_cast<char*>(Allocate(8));
    void* second = Allocate(8);
    EXPECT(reinterpret_cast<uintptr_t>(first) % 64, 0);
    WORKS(aclrtMemcpy(first, 8, "abcdefg", 8, ACL_MEMCPY_HOST_TO_DEVICE));
    WORKS(aclrtMemset(first + 2, 6, 'x', 3));
    WORKS(aclrtMemcpyAsync(second, 8, first, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    WORKS(aclrtSynchronizeStream(stream));
    WORKS(aclrtMemcpy(host, 8, second, 8, ACL_MEMCPY_DEVICE_TO_HOST));
    WORKS(strcmp(static_cast<char*>(host), "abxxxfg"));
    WORKS(aclrtFreeHost(host));
}

SCENARIO(memory_misuse)
{
    Start();
    char host[256] = "";
    void* pointer = nullptr;
    EXPECT(aclrtMalloc(&pointer, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
    EXPECT(aclrtMalloc(&pointer, size_t(1) << 50, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
    EXPECT(aclrtFreeHost(host), ACL_ERROR_INVALID_PARAM);
    pointer = Allocate(100);
    EXPECT(aclrtMemcpy(pointer, 4, host, 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemcpy(pointer, 256, host, 256, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemcpy(host, 8, host + 8, 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemcpy(nullptr, 8, host, 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
    EXPECT(aclrtMemset(pointer, 256, 0, 256), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtFree(nullptr), ACL_ERROR_INVALID_PARAM);
    EXPECT(aclrtFree(static_cast<char*>(pointer) + 32), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMalloc(nullptr, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
    char* page = static_cast<char*>(mmap(nullptr, 2 * getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char* end = page + getpagesize();
    munmap(end, getpagesize());
    EXPECT(aclrtMemcpy(pointer, 100, end - 8, 9, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID);
    WORKS(aclrtMemcpy(pointer, 100, end - 8, 8, ACL_MEMCPY_HOST_TO_DEVICE));
    void* pinned = nullptr;
    WORKS(aclrtMallocHost(&pinned, 16));
    EXPECT(aclrtMemcpy(pinned, 100, pointer, 100, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemcpy(pointer, 100, static_cast<char*>(pinned) + 8, 9, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtFree(pinned), ACL_ERROR_RT_PARAM_INVALID);
    WORKS(aclrtFreeHost(pinned));
    EXPECT(aclrtFreeHost(pinned), ACL_ERROR_INVALID_PARAM);
    WORKS(aclrtFree(pointer));
    EXPECT(aclrtFree(pointer), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemcpy(host, 8, pointer, 8, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_RT_PARAM_INVALID);
}

SCENARIO(descriptors)
{
    int64_t dims[] = {2, 3, 5};
    aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT16, 3, dims, ACL_FORMAT_ND);
    int64_t dim = 0;
    WORKS(aclGetTensorDescDimV2(desc, 2, &dim));
    EXPECT(dim, 5);
    EXPECT(aclGetTensorDescDimV2(desc, 3, &dim), ACL_ERROR_INVALID_PARAM);
    EXPECT(aclGetTensorDescElementCount(desc), 30);
    EXPECT(aclGetTensorDescSize(desc), 60);
    EXPECT(aclGetTensorDescType(desc), ACL_FLOAT16);
    aclDestroyTensorDesc(desc);
    aclDataBuffer* buffer = aclCreateDataBuffer(dims, 24);
    EXPECT(aclGetDataBufferAddr(buffer) == dims && aclGetDataBufferSizeV2(buffer) == 24, true);
    WORKS(aclDestroyDataBuffer(buffer));
    EXPECT(aclDataTypeSize(ACL_COMPLEX128) + aclDataTypeSize(ACL_BF16), 18);
    aclTensor* tensor = aclCreateTensor(dims, 3, ACL_INT8, nullptr, 0, ACL_FORMAT_ND, dims, 3, nullptr);
    aclTensorList* list = aclCreateTensorList(&tensor, 1);
    WORKS(aclDestroyTensorList(list));
    EXPECT(aclDestroyTensor(tensor), ACLNN_ERR_PARAM_INVALID);
}

constexpr size_t PAGE = 2 << 20;

static aclrtDrvMemHandle Physical()
{
    aclrtPhysicalMemProp properties = {};
    properties.location.type = ACL_MEM_LOCATION_TYPE_DEVICE;
    size_t granularity = 0;
    WORKS(aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &granularity));
    EXPECT(granularity, PAGE);
    aclrtDrvMemHandle handle = nullptr;
    WORKS(aclrtMallocPhysical(&handle, PAGE, &properties, 0));
    return handle;
}

SCENARIO(a_block_takes_its_bytes_to_another_address)
{
    Start();
    size_t before, now, total;
    WORKS(aclrtGetMemInfo(ACL_HBM_MEM, &before, &total));
    char *range, seen[2];
    WORKS(aclrtReserveMemAddress((void**)&range, 4 * PAGE, 0, nullptr, 0));
    const aclrtDrvMemHandle first = Physical(), second = Physical();
    WORKS(aclrtGetMemInfo(ACL_HBM_MEM, &now, &total));
    EXPECT(before - now, 2 * PAGE);
    WORKS(aclrtMapMem(range, PAGE, 0, first, 0));
    WORKS(aclrtMemset(range, PAGE, 7, PAGE));
    WORKS(aclrtUnmapMem(range));
    WORKS(aclrtMapMem(range + PAGE, PAGE, 0, first, 0));
    WORKS(aclrtMapMem(range, PAGE, 0, second, 0));
    WORKS(aclrtMemset(range, PAGE, 3, PAGE));
    WORKS(aclrtMemcpy(seen, 2, range + PAGE - 1, 2, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT(10 * seen[0] + seen[1], 37);
    WORKS(aclrtFreePhysical(second));
    WORKS(aclrtUnmapMem(range));
    WORKS(aclrtUnmapMem(range + PAGE));
    WORKS(aclrtFreePhysical(first));
    WORKS(aclrtReleaseMemAddress(range));
    WORKS(aclrtGetMemInfo(ACL_HBM_MEM, &now, &total));
    EXPECT(now, before);
}

SCENARIO(virtual_memory_misuse)
{
    Start();
    char* range;
    WORKS(aclrtReserveMemAddress((void**)&range, 2 * PAGE, 0, nullptr, 0));
    EXPECT(aclrtMemset(range, 8, 0, 8), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMapMem(range + 2 * PAGE, PAGE, 0, Physical(), 0), ACL_ERROR_RT_PARAM_INVALID);
    WORKS(aclrtMapMem(range, PAGE, 0, Physical(), 0));
    EXPECT(aclrtMapMem(range, PAGE, 0, Physical(), 0), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtMemset(range + PAGE, 8, 0, 8), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtFree(range), ACL_ERROR_RT_PARAM_INVALID);
    EXPECT(aclrtReleaseMemAddress(range), ACL_ERROR_RT_PARAM_INVALID);
}

SCENARIO(host_functions)
{
    const aclrtStream stream = Start();
    const aclrtHostFunc count = [](void* calls) { ++*static_cast<int*>(calls); };
    int calls = 0;
    aclmdlRI model;
    WORKS(aclrtLaunchHostFunc(stream, count, &calls));
    WORKS(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    WORKS(aclrtLaunchHostFunc(stream, count, &calls));
    WORKS(aclmdlRICaptureEnd(stream, &model));
    EXPECT(calls, 1);
    for (int round = 0; round < 2; ++round) WORKS(aclmdlRIExecute(model, -1));
    EXPECT(calls, 3);
}

SCENARIO(dereference_device_pointer)
{
    Start();
    *static_cast<volatile char*>(Allocate(8)) = 1;
}

SCENARIO(wait_to_be_killed)
{
    Start();
    puts("started");
    fflush(stdout);
    pause();
}
