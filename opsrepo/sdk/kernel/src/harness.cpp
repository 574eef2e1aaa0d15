// Runs each core's kernel on a fiber of its own. opsrepo/device/link/harness.py is the other side.
//
// A kernel never calls Python. It writes a record and switches back to whoever resumed it, so a core is suspended by
// not resuming it, and a failed or crashed one by dropping its stack.
#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "contexts.h"
#include "core_variables.h"
#include "harness.h"
#include "threads.h"

using opsrepo::WINDOW_BYTES;

namespace {

// Why a fiber came back. Any larger number is the length of a record.
enum Stop { FINISHED, CRASHED, LOG_FULL, IDLE, WATCHED, THREAD_LOG, STRAY_SCALAR };

constexpr size_t STACK_BYTES = 16 << 20;
constexpr size_t STACK_GUARD_BYTES = 16 << 20;
constexpr uint64_t WINDOW_HINT = 0x12B000000000;  // beside global memory, and below the stacks: see address_limit
constexpr uint64_t RUN_BYTES = 128 << 10;  // below the 256 KiB at which Touch changes slots
constexpr int LOG_RUNS = 1 << 15;
constexpr int SLOT_BITS = 12;
constexpr size_t SLOT_WORDS = 95;
constexpr int FRAMES = 64;
constexpr int WATCHED_LINES = 4096;
constexpr long TICK_NANOSECONDS = 5000000;
constexpr int WATCHDOG = SIGVTALRM;
constexpr int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, WATCHDOG};

struct Fiber {
    Context context;
    char* mapping;
    OpsrepoEntry entry;
    bool started;
    opsrepo::CoreVariables variables;
    opsrepo::CoreThreads threads;
};

// What a core that retraces another is expected to issue next. opsrepo/device/engine/retrace.py writes these.
struct Expected {
    const void* record;
    uint64_t bytes, is_silent;
    uint64_t result[4];
};

// Mirrored in Python.
struct State {
    OpsrepoLink link;
    uint64_t ub_bytes;
    const Expected* expected;
    uint64_t stop, slot, is_familiar, run_count;
    uint64_t read_start, read_end;  // what a WATCHED stop comes before; empty for a write
    uint64_t signal, fault_address, in_stack_guard, frame_count;
    void* frames[FRAMES];
    const void *stack_top, *stack_bottom;
    uint8_t watched[WATCHED_LINES];  // by cache line
    OpsrepoRun runs[LOG_RUNS];
    uint64_t overwritten[LOG_RUNS];  // by the first element of a run that writes to global memory
    opsrepo::ThreadLog thread_log;
};

// A loop issues the same few records again and again. Python finds their plans by slot, without reading them.
struct Slot {
    uint64_t bytes;
    uint64_t words[SLOT_WORDS];
};

// Whole pages, because a program lays memory that it shares with the device over them.
struct alignas(opsrepo::PAGE_BYTES) {
    State state;
} pages;
State& state = pages.state;
Slot slots[1 << SLOT_BITS];
OpsrepoRun no_run;
Context scheduler;
Fiber* current;
volatile sig_atomic_t in_kernel, is_idle;
volatile int64_t idle_ticks;
int64_t budget_ticks;
uint64_t log_at_last_tick;
long kernel_thread;
timer_t timer;
bool has_timer;
struct sigaction previous_actions[NSIG];
stack_t previous_signal_stack;
char signal_stack[256 << 10];

[[noreturn]] __attribute__((noinline)) void Leave(int why)
{
    in_kernel = false;
    state.stop = why;
    state.stack_top = __builtin_frame_address(0), state.stack_bottom = current + 1;
    Jump(scheduler);
}

SWITCHES void Yield(int why)
{
    if (!SAVE(current->context)) Leave(why);
    in_kernel = true;
}

void RunFiber()
{
    in_kernel = true;
    current->entry(state.link.arguments);
    Leave(FINISHED);
}

// Gives the recorded reply and moves on, if the stop is the one expected.
bool TakeExpected(uint64_t stop)
{
    const Expected& expected = *state.expected;
    if (state.run_count || stop != expected.bytes || (stop && memcmp(expected.record, state.link.record, stop))) return false;
    memcpy(state.link.result, expected.result, sizeof(expected.result));
    ++state.expected;
    return true;
}

void Issue(const uint64_t* end)
{
    idle_ticks = 0;
    const int bytes = static_cast<int>(8 * (end - state.link.record));
    if (!(state.expected && state.expected->is_silent && TakeExpected(bytes))) Yield(bytes);
}

void OpenRun(uint32_t slot, uint64_t address, uint64_t size, uint64_t tag, const char* file)
{
    OpsrepoLink& link = state.link;
    OpsrepoRun* run = link.open_runs[slot];
    // A long run is shown to the device before it can cross the guard behind an allocation.
    if (state.run_count == LOG_RUNS || (run->tag == tag && run->file == file && run->end == address)) Yield(LOG_FULL);
    if (is_idle) is_idle = false, Yield(IDLE);

    const bool global = tag >> 8 & OPSREPO_IN_GLOBAL;
    const bool is_watched = global && size <= 8 && state.watched[address / 64 % WATCHED_LINES];
    if (is_watched) {
        state.read_start = address, state.read_end = tag >> 8 & OPSREPO_READS ? address + size : address;
        Yield(WATCHED);
    }
    const uint64_t low = global ? link.global_start : reinterpret_cast<uint64_t>(link.ub);
    const uint64_t high = low + (global ? link.global_bytes : state.ub_bytes) - size + 1;
    run = link.open_runs[slot] = &state.runs[state.run_count++];
    *run = {address, address + size, address + RUN_BYTES < high ? address + RUN_BYTES : high, tag, file};
    if (is_watched) link.open_runs[slot] = &no_run;
    if (address < low || address >= high || size > RUN_BYTES) {
        Yield(size > RUN_BYTES ? LOG_FULL : STRAY_SCALAR);
    } else if (global && tag >> 8 & OPSREPO_WRITES && size <= 8) {
        memcpy(&state.overwritten[state.run_count - 1], reinterpret_cast<const void*>(address), size);
    }
}

void LogScalar(uint32_t slot, uint64_t address, uint64_t tag, const char* file)
{
    const uint64_t size = tag & 0xFF;
    const OpsrepoRun* run = state.link.open_runs[slot];
    if (run->tag != tag || address < run->start || address + size > run->end) OpenRun(slot, address, size, tag, file);
}

void LogPointer(uint32_t slot, uint64_t address, uint64_t size, uint64_t flags, const char* caller)
{
    // A program's host code is compiled as its kernels are, and may use the same memory.
    const uint64_t frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
    if (!in_kernel || frame - reinterpret_cast<uint64_t>(current->mapping) >= STACK_GUARD_BYTES + STACK_BYTES) return;
    const uint8_t* start = reinterpret_cast<const uint8_t*>(address);
    if (flags & OPSREPO_READS && start >= state.link.tiling && start + size <= state.link.tiling_end) return;
    // A copy may have any length, so its elements are bytes.
    OpenRun(slot, address, size, flags << 8 | (size <= 16 && !(size & (size - 1)) ? size : 1), caller);
}

void CloseRuns()
{
    for (OpsrepoRun*& run : state.link.open_runs) run = &no_run;
}

void ClearLog()
{
    state.run_count = is_idle = log_at_last_tick = 0;
    CloseRuns();
}

// A loop that issues nothing and adds nothing to the log may be a poll. Its next access then stops the kernel.
void NoticeIdleLoop()
{
    uint64_t log = state.run_count;
    for (uint64_t index = 0; index < state.run_count && index < OPSREPO_OPEN_RUNS; ++index) log += state.runs[index].end;
    if (log && log == log_at_last_tick) is_idle = true, CloseRuns();
    log_at_last_tick = log;
}

// Puts the record in the slot of its hash, unless it is there already. One that is too long has slot 0.
void Remember()
{
    const uint64_t* record = state.link.record;
    state.slot = state.is_familiar = 0;
    if (state.stop <= STRAY_SCALAR || state.stop > sizeof(Slot::words)) return;
    uint64_t hash = 0;
    for (const uint64_t* value = record; value < record + state.stop / 8; value += 3) {
        hash = hash * 0x9E3779B97F4A7C15 + value[0] + value[1] * 33 + value[2] * 1025;
    }
    const uint64_t index = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS);
    state.slot = index ? index : 1;
    Slot& slot = slots[state.slot];
    state.is_familiar = slot.bytes == state.stop && memcmp(slot.words, record, state.stop) == 0;
    if (!state.is_familiar) memcpy(slot.words, record, slot.bytes = state.stop);
}

// Runs the selected fiber until its next stop.
SWITCHES void Switch()
{
    if (SAVE(scheduler)) return;
    if (current->started) Jump(current->context);
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack.ss_sp = current->mapping + STACK_GUARD_BYTES;
    start.uc_stack.ss_size = STACK_BYTES - 4096;
    start.uc_link = nullptr;
    makecontext(&start, RunFiber, 0);
    current->started = true;
    setcontext(&start);
    state.stop = CRASHED;
}

void* ProgramCounter(const ucontext_t* context)
{
#if defined(__x86_64__)
    return reinterpret_cast<void*>(context->uc_mcontext.gregs[REG_RIP]);
#else
    return reinterpret_cast<void*>(context->uc_mcontext.pc);
#endif
}

void OnSignal(int signal, siginfo_t* info, void* context)
{
    const bool ours = in_kernel && syscall(SYS_gettid) == kernel_thread;
    if (signal == WATCHDOG) {
        idle_ticks = idle_ticks + 1 + info->si_overrun;
        if (ours) NoticeIdleLoop();
        if (!ours || idle_ticks <= budget_ticks) return;
    } else if (!ours) {
        sigaction(signal, &previous_actions[signal], nullptr);
        raise(signal);
        return;
    }
    // If unwinding a smashed stack faults too, the first signal stands, with the program counter alone.
    if (!state.signal) {
        state.signal = signal;
        state.fault_address = reinterpret_cast<uint64_t>(info->si_addr);
        state.in_stack_guard = state.fault_address - reinterpret_cast<uint64_t>(current->mapping) < STACK_GUARD_BYTES;
        state.frames[0] = ProgramCounter(static_cast<ucontext_t*>(context));
        state.frame_count = 1;
        state.frame_count += backtrace(state.frames + 1, FRAMES - 1);
    }
    Leave(CRASHED);
}

char* Reserve(size_t bytes, uint64_t wanted = 0)
{
    void* mapping = mmap(reinterpret_cast<void*>(wanted), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping == MAP_FAILED ? nullptr : static_cast<char*>(mapping);
}

// UB starts at a multiple of 4 GiB, and no 32-bit offset from there reaches anything else.
char* ReserveUb()
{
    constexpr uint64_t span = 1ull << 32;
    rlimit limit = {};
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        // Addresses are scarce. Those around the hint stay empty without being reserved.
        char* alone = Reserve(WINDOW_BYTES, WINDOW_HINT + span);
        if (!alone || reinterpret_cast<uint64_t>(alone) == WINDOW_HINT + span) return alone;
        munmap(alone, WINDOW_BYTES);
    }
    char* reserved = Reserve(2 * span + WINDOW_BYTES, WINDOW_HINT);
    return reserved ? reserved + (span - reinterpret_cast<uint64_t>(reserved) % span) : nullptr;
}

}  // namespace

void opsrepo::ShowThreadLog() { Yield(THREAD_LOG); }
void opsrepo::NoteProgress() { idle_ticks = 0; }

long opsrepo::Resume()
{
    if (state.run_count) ClearLog();
    if (!current->started) current->variables.Start(reinterpret_cast<uintptr_t>(current->entry));
    current->variables.Exchange();
    Switch();
    current->variables.Exchange();
    if (state.expected) {
        state.slot = state.is_familiar = 0;
        return TakeExpected(state.stop);
    }
    Remember();
    return state.is_familiar && !state.run_count ? state.slot : 0;
}

extern "C" {

OpsrepoLink* opsrepo_open()
{
    if (state.link.ub) return &state.link;
    char* ub = ReserveUb();
    if (!ub || mprotect(ub, WINDOW_BYTES, PROT_READ | PROT_WRITE)) return nullptr;
    state.link.ub = reinterpret_cast<uint8_t*>(ub);
    opsrepo::OpenThreads(state.link, state.thread_log, state.ub_bytes);
    // The first backtrace loads a library, which a signal handler must not do.
    backtrace(state.frames, 1);
    return &state.link;
}

size_t opsrepo_state_bytes() { return sizeof(State); }

void opsrepo_begin(double budget_seconds)
{
    ClearLog();
    state.signal = state.link.pointed_at = 0;
    ++state.link.launch_number;
    // A vector function puts its own in their place, and may have failed.
    state.link.issue = Issue, state.link.log_scalar = LogScalar, state.link.log_pointer = LogPointer;
    memset(state.watched, 0, sizeof(state.watched));
    kernel_thread = syscall(SYS_gettid);
    stack_t stack = {};
    stack.ss_sp = signal_stack;
    stack.ss_size = sizeof(signal_stack);
    sigaltstack(&stack, &previous_signal_stack);
    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (int signal : SIGNALS) sigaction(signal, &action, &previous_actions[signal]);

    // The thread's own processor time, so that a busy machine or a stop in the debugger raises no alarm.
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = WATCHDOG;
    event._sigev_un._tid = static_cast<pid_t>(kernel_thread);
    has_timer = budget_seconds > 0 && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
    if (has_timer) {
        budget_ticks = static_cast<int64_t>((budget_seconds < 1e9 ? budget_seconds : 1e9) * 1e9 / TICK_NANOSECONDS) + 1;
        const timespec tick = {0, TICK_NANOSECONDS};
        const itimerspec schedule = {tick, tick};
        timer_settime(timer, 0, &schedule, nullptr);
    }
}

void opsrepo_end()
{
    ClearLog();
    state.link.global_bytes = 0;
    state.link.log_thread = nullptr;
    if (has_timer) timer_delete(timer);
    for (int signal : SIGNALS) sigaction(signal, &previous_actions[signal], nullptr);
    sigaltstack(&previous_signal_stack, nullptr);
}

void* opsrepo_new_fiber()
{
    char* mapping = Reserve(STACK_GUARD_BYTES + STACK_BYTES);
    if (!mapping || mprotect(mapping + STACK_GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE)) return nullptr;
    Fiber* fiber = reinterpret_cast<Fiber*>(mapping + STACK_GUARD_BYTES + STACK_BYTES) - 1;
    fiber->mapping = mapping;
    return fiber;
}

void opsrepo_select(void* chosen, OpsrepoEntry entry)
{
    Fiber* fiber = static_cast<Fiber*>(chosen);
    if (fiber != current || entry) idle_ticks = 0;
    current = fiber, state.link.stack_end = reinterpret_cast<uint64_t>(fiber);
    if (entry) fiber->entry = entry, fiber->started = false;
    opsrepo::SelectThreads(fiber->threads, entry != nullptr);
}

const void* opsrepo_resume_method(opsrepo::MakeInt from_long) { return opsrepo::AsMethod<opsrepo::Resume>(from_long); }

}  // extern "C"
