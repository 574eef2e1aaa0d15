// The work runs on a thread of its own. No handler lies below it there, so an uncaught exception reaches
// std::terminate with the throwing frames intact; and the caller stays free to watch the clock.
#include "guard.h"

#include <cxxabi.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>

#include "opsrepo/host/not_emulated.h"

namespace opsrepo::host {
namespace {

constexpr int TIME_SIGNAL = SIGXCPU;
constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, TIME_SIGNAL};
constexpr size_t STACK_BYTES = 8 << 20;
constexpr size_t STACK_GUARD_BYTES = 1 << 20;
constexpr size_t MAX_FRAMES = 48;
constexpr long SLICE_NS = 20'000'000;
constexpr long RETRY_NS = 500'000;
constexpr int POLITE_TRIES = 2000;

// A crashed thread may hold the allocator's lock, so nothing is allocated for the report.
struct {
    void (*work)(void*);
    void* argument;
    volatile long thread;
    volatile bool insist;
    const char* volatile cause;
    char detail[512];
    uintptr_t address;
    uintptr_t stackTop;
    uintptr_t frames[MAX_FRAMES];
    size_t frameCount;
} run;

struct {
    uintptr_t bias, start, end;
    bool Holds(uintptr_t address) const { return address >= start && address < end; }
} ownCode;

struct sigaction previousActions[NSIG];
std::terminate_handler previousTerminate;
alignas(64) char signalStack[256 << 10];

int FindOwnCode(dl_phdr_info* module, size_t, void*)
{
    for (int i = 0; i < module->dlpi_phnum; ++i) {
        const uintptr_t start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        ownCode = {module->dlpi_addr, start, start + module->dlpi_phdr[i].p_memsz};
        if (module->dlpi_phdr[i].p_type == PT_LOAD && ownCode.Holds(reinterpret_cast<uintptr_t>(&FindOwnCode))) {
            return 1;
        }
    }
    return 0;
}

bool IsGuarded() { return run.thread == syscall(SYS_gettid); }

_Unwind_Reason_Code NoteFrame(_Unwind_Context* frame, void*)
{
    int isExact = 0;
    uintptr_t address = _Unwind_GetIPInfo(frame, &isExact);
    address -= !isExact;  // a return address may already belong to the next line
    if (ownCode.Holds(address)) {
        run.frames[run.frameCount++] = address - ownCode.bias;
    }
    return run.frameCount < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

uintptr_t InterruptedAt(void* context)
{
#if defined(__aarch64__)
    return static_cast<ucontext_t*>(context)->uc_mcontext.pc;
#else
    return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
#endif
}

void OnSignal(int number, siginfo_t* info, void* context)
{
    if (!IsGuarded()) {
        sigaction(number, &previousActions[number], nullptr);
        raise(number);
    } else if (number == TIME_SIGNAL) {
        // Inside the C library the thread may hold a lock that the rest of the process needs.
        if (run.cause == nullptr && (run.insist || ownCode.Holds(InterruptedAt(context)))) {
            Abandon("timeout", "");
        }
    } else if (number == SIGSEGV || number == SIGBUS) {
        run.address = run.cause == nullptr ? reinterpret_cast<uintptr_t>(info->si_addr) : run.address;
        const uintptr_t depth = run.stackTop - run.address;
        Abandon(depth > STACK_BYTES / 2 && depth < STACK_BYTES + STACK_GUARD_BYTES ? "stack" : "memory", "");
    } else {
        Abandon(number == SIGFPE ? "arithmetic" : number == SIGABRT ? "abort" : "trap", "");
    }
}

void OnTerminate()
{
    if (IsGuarded()) {
        const std::type_info* type = abi::__cxa_current_exception_type();
        if (type == nullptr) {
            Abandon("abort", "");
        }
        char* name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
        char detail[sizeof(run.detail)];
        const int length = snprintf(detail, sizeof(detail) / 2, "%.200s", name != nullptr ? name : type->name());
        free(name);
        try {
            throw;
        } catch (const std::exception& error) {
            snprintf(detail + length, sizeof(detail) - length, ": %s", error.what());
        } catch (...) {
        }
        Abandon("exception", detail);
    }
    previousTerminate();
}

void* Work(void*)
{
    stack_t stack = {};
    stack.ss_sp = signalStack;
    stack.ss_size = sizeof(signalStack);
    sigaltstack(&stack, nullptr);
    sigset_t wanted;
    sigemptyset(&wanted);
    for (int number : SIGNALS) {
        sigaddset(&wanted, number);
    }
    pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
    run.stackTop = reinterpret_cast<uintptr_t>(&stack);
    run.thread = syscall(SYS_gettid);
    run.work(run.argument);
    return nullptr;
}

bool EndsWithin(pthread_t thread, long nanoseconds)
{
    timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + nanoseconds) / 1'000'000'000;
    deadline.tv_nsec = (deadline.tv_nsec + nanoseconds) % 1'000'000'000;
    return pthread_timedjoin_np(thread, nullptr, &deadline) == 0;
}

// Time is counted in slices, so that a stop in a debugger costs only one.
void Await(pthread_t thread, double seconds)
{
    for (double waited = 0; waited < seconds || run.thread == 0; waited += SLICE_NS * 1e-9) {
        if (EndsWithin(thread, SLICE_NS)) {
            return;
        }
    }
    int tries = 0;
    do {
        run.insist = ++tries > POLITE_TRIES;
        pthread_kill(thread, TIME_SIGNAL);
    } while (!EndsWithin(thread, RETRY_NS));
}

}  // namespace

void Abandon(const char* cause, const char* detail)
{
    if (!IsGuarded()) {
        return;
    }
    if (run.cause == nullptr) {  // otherwise walking a smashed stack has just crashed too
        run.cause = cause;
        snprintf(run.detail, sizeof(run.detail), "%s", detail);
        _Unwind_Backtrace(NoteFrame, nullptr);
    }
    syscall(SYS_exit, 0);  // this thread only, and with no destructors
}

void NotEmulated(const char* name, const char* area)
{
    const std::string reason = std::string(name) + " is for " + area + ", which opsrepo does not emulate";
    Abandon("unsupported", reason.c_str());
    throw std::runtime_error(reason);
}

Json RunGuarded(void (*work)(void*), void* argument, double seconds)
{
    if (ownCode.end == 0) {
        dl_iterate_phdr(FindOwnCode, nullptr);
    }
    run = {};
    run.work = work;
    run.argument = argument;

    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (int number : SIGNALS) {
        sigaction(number, &action, &previousActions[number]);
    }
    previousTerminate = std::set_terminate(OnTerminate);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setguardsize(&attributes, STACK_GUARD_BYTES);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, Work, nullptr) == 0) {
        Await(thread, seconds);
    } else {
        run.cause = "thread";
    }
    pthread_attr_destroy(&attributes);
    run.thread = 0;

    std::set_terminate(previousTerminate);
    for (int number : SIGNALS) {
        sigaction(number, &previousActions[number], nullptr);
    }
    if (run.cause == nullptr) {
        return Json();
    }
    return Json::Object()
        .Set("cause", run.cause)
        .Set("detail", run.detail)
        .Set("address", run.address)
        .Set("frames", Json::List(run.frames, run.frameCount));
}

}  // namespace opsrepo::host

// -fsanitize=integer-divide-by-zero calls this before each such division. Without it aarch64 would quietly give 0.
extern "C" void __ubsan_handle_divrem_overflow(void* place, uintptr_t, uintptr_t)
{
    opsrepo::host::Abandon("division", "");
    const auto* source = static_cast<const std::pair<const char*, uint32_t>*>(place);
    fprintf(stderr, "%s:%u: error: [host-fault] division by zero\n", source->first, source->second);
    abort();
}
