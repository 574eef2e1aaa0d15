// Runs a block of SIMT threads in turn, each until it ends or must wait for others.
//
// All run at the same place on their core's stack. One that waits has its few frames copied aside.
#include "threads.h"

#include <alloca.h>

#include <cstdlib>
#include <cstring>

#include "contexts.h"
#include "thread_log.h"

namespace opsrepo {
namespace {

constexpr uint32_t MOST_THREADS = 2048, WARP = 32;
constexpr size_t SCHEDULER_STACK_BYTES = 32 << 10;
// A thread gives way after so many reads past the cache that change nothing. One of the same place counts for more.
constexpr uint32_t PATIENCE = 1 << 15, SAME_PLACE = 1 << 8;
constexpr uint32_t SENT_PLACES = 4096;

enum Status : uint8_t { FRESH, READY, IN_STEP, AT_EXCHANGE, WAITING, POLLING, ENDED };

struct Thread {
    Context* context;
    char *top, *saved;
    size_t capacity;
    uint64_t value, polled, lock;
    int64_t fenced;  // the turn that began at its last fence, or 0
    OpsrepoThreadSite site;
    uint32_t members;
    uint32_t company;  // the lanes that are in the same statement
    uint32_t tries;
    bool owes_flag, is_joining, orders;
};

}  // namespace

struct ThreadBlock {
    OpsrepoThreads given;
    uint64_t identity;
    uint32_t count, rank, index[3];
    Context scheduler;
    char* base;
    uint32_t fence_flags;
    bool may_signal, has_changed_memory;
    Status status[MOST_THREADS];
    Thread threads[MOST_THREADS];
    OpsrepoLanes lanes[MOST_THREADS / WARP];
    bool sent[SENT_PLACES];
};

namespace {

OpsrepoLink* link;
const uint64_t* ub_bytes;
CoreThreads* core;
ThreadBlock* block;
ThreadLogger logger;
uint64_t blocks_run;

void RestorePlace() { memcpy(block->given.place, block->given.own_place, block->given.place_bytes); }

void Publish()
{
    memcpy(block->given.index, block->index, sizeof(block->index));
    *block->given.rank = logger.thread = block->rank;
    logger.lock = &block->threads[block->rank].lock;
}

void ResetCounts() { link->long_functions = link->large_angles = link->old_values_used = 0; }

void Show(ThreadStop stop)
{
    logger.CloseRuns();
    logger.log->stop = stop, logger.log->threads = block->count;
    ShowThreadLog();
    logger.Empty(), ResetCounts();
    RestorePlace();
    Publish();
}

void MakeRoom()
{
    if (logger.IsFull()) Show(MORE_TO_COME);
}

void TurnTo(uint32_t rank)
{
    const uint32_t* shape = block->given.shape;
    block->rank = rank;
    if (rank < shape[0]) block->index[0] = rank, block->index[1] = block->index[2] = 0;
    else block->index[0] = rank % shape[0], block->index[1] = rank / shape[0] % shape[1], block->index[2] = rank / shape[0] / shape[1];
    Publish();
}

[[noreturn]] __attribute__((noinline)) void PutAside(Thread& thread)
{
    thread.top = static_cast<char*>(__builtin_frame_address(0));
    const size_t bytes = block->base - thread.top;
    if (bytes > thread.capacity && !(thread.saved = static_cast<char*>(realloc(thread.saved, thread.capacity = bytes)))) abort();
    memcpy(thread.saved, thread.top, bytes);
    Jump(block->scheduler);
}

SWITCHES void Wait(Status status)
{
    Context context;
    Thread& thread = block->threads[block->rank];
    logger.EndTurn();
    block->status[block->rank] = status, thread.context = &context;
    if (!SAVE(context)) PutAside(thread);
}

// Goes on to the next thread for as long as none has had to wait. It never returns, since its caller's frame is not saved.
[[noreturn]] __attribute__((noinline)) void RunFreshThreads()
{
    for (bool is_first_in_turn = block->rank % WARP == 0;;) {
        Thread& thread = block->threads[block->rank];
        const int64_t turn = logger.turn;
        thread.company = ~0u, thread.lock = thread.fenced = thread.tries = thread.owes_flag = 0;
        block->given.body(block->given.closure);
        is_first_in_turn &= turn == logger.turn;
        logger.EndTurn();
        block->status[block->rank] = ENDED;
        const uint32_t next = block->rank + 1;
        if (!is_first_in_turn || next == block->count || block->status[next] != FRESH) Jump(block->scheduler);
        NoteProgress();
        MakeRoom();
        TurnTo(next);
    }
}

[[noreturn]] __attribute__((noinline)) void StartBelowScheduler()
{
    block->base = static_cast<char*>(alloca(SCHEDULER_STACK_BYTES)) + 256;
    asm volatile("" ::: "memory");
    RunFreshThreads();
}

SWITCHES void GiveTurn(uint32_t rank)
{
    MakeRoom();
    TurnTo(rank);
    if (SAVE(block->scheduler)) return;
    if (block->status[rank] == FRESH) StartBelowScheduler();
    const Thread& thread = block->threads[rank];
    memcpy(thread.top, thread.saved, block->base - thread.top);
    Jump(*thread.context);
}

uint32_t LanesThatAre(Status status, uint32_t first)
{
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < WARP; ++lane) mask |= uint32_t{block->status[first + lane] == status} << lane;
    return mask;
}

bool IsSame(const OpsrepoThreadSite& one, const OpsrepoThreadSite& other)
{
    return one.line == other.line && one.number == other.number && (one.file == other.file || !strcmp(one.file, other.file));
}

bool AreInOneFunction(const OpsrepoThreadSite& one, const OpsrepoThreadSite& other)
{
    return !strcmp(one.function, other.function) && !strcmp(one.file, other.file);
}

uint32_t LanesBeside(const Thread& leader, uint32_t waiting, uint32_t first)
{
    uint32_t mask = 0;
    for (uint32_t rest = waiting; rest; rest &= rest - 1) {
        const Thread& thread = block->threads[first + __builtin_ctz(rest)];
        if (IsSame(thread.site, leader.site) && thread.members == leader.members) mask |= rest & -rest;
    }
    return mask;
}

// Lanes that have taken different branches meet again where those join. Within an expression, lines tell who is behind.
uint32_t ChooseExchange(uint32_t waiting, uint32_t first)
{
    const Thread *best = nullptr, *rival = nullptr;
    for (uint32_t rest = waiting; rest;) {
        const Thread* leader = &block->threads[first + __builtin_ctz(rest)];
        const uint32_t group = LanesBeside(*leader, waiting, first);
        if (!(leader->members & waiting & ~group)) return group;
        rest &= ~group;
        if (best && leader->is_joining) continue;
        const Thread* other = leader;
        if (!best || best->is_joining || leader->site.line < best->site.line) other = best, best = leader;
        if (other && !other->is_joining && other->members == best->members && !AreInOneFunction(best->site, other->site)) rival = other;
    }
    if (rival) {
        logger.AddEvent(GOES_FIRST, first, 0, best->site.file, best->site.line);
        logger.AddEvent(GOES_FIRST, first, 1, rival->site.file, rival->site.line);
    }
    return LanesBeside(*best, waiting, first);
}

// Until each of its threads has ended, is at the barrier, or waits for one that polls.
void RunWarp(uint32_t first)
{
    for (;;) {
        for (uint32_t rank = first; rank < first + WARP; ++rank) {
            if (block->status[rank] <= READY) GiveTurn(rank);
        }
        uint32_t group = LanesThatAre(IN_STEP, first);
        const uint32_t exchanging = group || LanesThatAre(POLLING, first) ? 0 : LanesThatAre(AT_EXCHANGE, first);
        if (exchanging) group = block->lanes[first / WARP].mask = ChooseExchange(exchanging, first);
        if (!group) return;
        for (uint32_t rest = group; rest; rest &= rest - 1) {
            const uint32_t lane = __builtin_ctz(rest);
            Thread& thread = block->threads[first + lane];
            block->status[first + lane] = READY;
            if (exchanging) block->lanes[first / WARP].values[lane] = thread.value;
        }
        logger.AddEvent(MET, first, group).count = !exchanging || block->threads[first + __builtin_ctz(group)].orders;
    }
}

// Tells of the first thread at the barrier, and of the first that is not at the same one.
void NoteBarrier(const Thread* first)
{
    for (uint32_t rank = 0; rank < block->count; ++rank) {
        const Thread& thread = block->threads[rank];
        const bool waits = block->status[rank] == WAITING;
        if (waits && IsSame(thread.site, first->site)) continue;
        logger.AddEvent(WAITS_AT, static_cast<uint32_t>(first - block->threads), 0, first->site.file, first->site.line);
        logger.AddEvent(WAITS_AT, rank, 0, waits ? thread.site.file : nullptr, waits ? thread.site.line : 0);
        return;
    }
}

uint32_t Wake(Status status)
{
    uint32_t woken = 0;
    for (uint32_t rank = 0; rank < block->count; ++rank) {
        if (block->status[rank] == status) block->status[rank] = READY, ++woken;
    }
    return woken;
}

void Schedule()
{
    for (uint32_t last_polling = 0;;) {
        block->has_changed_memory = false;
        for (uint32_t first = 0; first < block->count; first += WARP) RunWarp(first);
        MakeRoom();
        if (const uint32_t polling = Wake(POLLING)) {
            if (polling == last_polling && !block->has_changed_memory) Show(ALL_POLL), NoteProgress();
            last_polling = polling;
            continue;
        }
        const Status* waiting = static_cast<Status*>(memchr(block->status, WAITING, block->count));
        if (!waiting) return;
        NoteBarrier(&block->threads[waiting - block->status]);
        Wake(WAITING);
        Show(AT_BARRIER), NoteProgress();
    }
}

void GiveWayIfPolling(Thread& thread, uint64_t address)
{
    const bool is_same_place = address == thread.polled;
    thread.polled = address;
    if ((thread.tries += is_same_place ? SAME_PLACE : 1) < PATIENCE) return;
    thread.tries = 0;
    if (is_same_place) logger.MarkPolls();
    Wait(POLLING);
}

void NoteChange() { block->threads[block->rank].tries = 0, block->has_changed_memory = true; }

void ExpectSignals()
{
    if (!block->may_signal) memset(block->sent, 0, sizeof(block->sent));
    block->may_signal = true;
}

// For accesses by which threads may signal each other. Events part turns, so each such access has one to itself.
__attribute__((noinline)) void LogSpecial(uint64_t address, uint64_t size, uint64_t flags, const char* caller)
{
    Thread& thread = block->threads[block->rank];
    const bool is_global = flags & OPSREPO_IN_GLOBAL, writes = flags & OPSREPO_WRITES;
    const bool is_uncached = flags & (OPSREPO_VOLATILE | OPSREPO_PAST_CACHE | OPSREPO_ATOMIC);
    if (!is_global && address + size > reinterpret_cast<uint64_t>(link->ub) + *ub_bytes) {
        logger.Add(address, ThreadLogger::Key(size, flags), caller);
        return Show(MORE_TO_COME);
    }
    if ((writes || is_uncached) && logger.SettleWrite()) NoteChange();
    if (is_uncached && (!writes || flags & OPSREPO_ATOMIC)) GiveWayIfPolling(thread, address);
    // The lanes of a warp move in step, and kernels rely on that at a fence and where UB is volatile.
    if (flags & OPSREPO_VOLATILE && !is_global) Wait(IN_STEP);
    MakeRoom();

    bool& was_sent = block->sent[address / 4 % SENT_PLACES];
    if (block->may_signal && was_sent && (!writes || flags & OPSREPO_ATOMIC)) {
        logger.EndTurn();
        logger.AddEvent(RECEIVED, block->rank, address);
    }
    // The vendor's way to give a lock back is a plain store, with no fence.
    const bool unlocks = writes && !(flags & OPSREPO_ATOMIC) && address == thread.lock;
    if (unlocks) flags |= OPSREPO_ATOMIC | +OPSREPO_REPLACES | AFTER_FENCE, thread.lock = 0;
    if (flags & OPSREPO_COMPARES) ExpectSignals();
    if (writes && (unlocks || thread.owes_flag || (thread.fenced && flags & (OPSREPO_PAST_CACHE | OPSREPO_ATOMIC)))) {
        logger.EndTurn();
        logger.AddEvent(SENT, block->rank, address).count = unlocks ? logger.turn : thread.fenced;
        flags |= SENDS, was_sent = true, thread.owes_flag = false;
    }
    if (writes) logger.AddWrite(address, ThreadLogger::Key(size, flags | block->fence_flags), caller);
    else if (!logger.Extends(address, ThreadLogger::Key(size, flags), caller)) logger.Add(address, ThreadLogger::Key(size, flags), caller);
}

__attribute__((noinline)) void LogWrite(uint64_t address, uint64_t key, const char* caller)
{
    if (logger.SettleWrite()) NoteChange();
    MakeRoom();
    logger.AddWrite(address, key, caller);
}

__attribute__((noinline)) void LogNewRun(uint64_t address, uint64_t key, const char* caller)
{
    MakeRoom();
    logger.Add(address, key, caller);
}

void LogAccess(uint64_t address, uint64_t size, uint64_t flags, const char* caller)
{
    const uint64_t key = ThreadLogger::Key(size, flags);
    const bool is_inside = flags & OPSREPO_IN_GLOBAL || address + size <= reinterpret_cast<uint64_t>(link->ub) + *ub_bytes;
    // Most operators write their output through a volatile pointer.
    const bool is_plain = flags < OPSREPO_VOLATILE || flags == (OPSREPO_VOLATILE | +OPSREPO_WRITES | OPSREPO_IN_GLOBAL);
    if (!is_plain || !is_inside || block->may_signal) return LogSpecial(address, size, flags, caller);
    if (flags & OPSREPO_READS) {
        if (!logger.Extends(address, key, caller)) LogNewRun(address, key, caller);
        return;
    }
    bool changes = false;
    const bool goes_on = size == 4   ? logger.WritesOn<uint32_t>(address, key, caller, changes)
                         : size == 2 ? logger.WritesOn<uint16_t>(address, key, caller, changes)
                                     : size == 8 && logger.WritesOn<uint64_t>(address, key, caller, changes);
    if (!goes_on) return LogWrite(address, key, caller);
    if (changes) NoteChange();
}

const OpsrepoLanes* Synchronise(uint32_t how, uint64_t value, uint32_t members, const OpsrepoThreadSite* site)
{
    Thread& thread = block->threads[block->rank];
    OpsrepoLanes& lanes = block->lanes[block->rank / WARP];
    if (how == OPSREPO_BARRIER) {
        thread.site = *site, thread.tries = 0;
        Wait(WAITING);
    } else if (how == OPSREPO_EXCHANGE || how == OPSREPO_GROUP_SYNC || how == OPSREPO_PART || how == OPSREPO_JOIN) {
        thread.site = *site, thread.value = value, thread.members = members & thread.company;
        thread.is_joining = how == OPSREPO_JOIN, thread.orders = how == OPSREPO_GROUP_SYNC;
        Wait(AT_EXCHANGE);
        lanes.outer = thread.company;
        if (how == OPSREPO_PART || how == OPSREPO_JOIN) thread.company = how == OPSREPO_PART ? lanes.mask : static_cast<uint32_t>(value);
    } else if (how == OPSREPO_BLOCK_FENCE || how == OPSREPO_FENCE) {
        ExpectSignals();
        if (how == OPSREPO_FENCE) block->fence_flags = AFTER_FENCE;
        Wait(IN_STEP);
        thread.fenced = logger.turn, thread.owes_flag = true;
    } else {
        const bool is_repeat = thread.tries && thread.polled == value;
        MakeRoom();
        if (how == OPSREPO_INVALIDATE && !is_repeat) logger.AddEvent(INVALIDATED, block->rank, value);
        GiveWayIfPolling(thread, how == OPSREPO_INVALIDATE ? value : thread.polled);
    }
    return &lanes;
}

void Enter(bool is_running)
{
    core->is_running = is_running;
    link->log_thread = is_running ? LogAccess : nullptr;
    link->thread_block = is_running ? block->identity : 0;
}

void RunThreads(const OpsrepoThreads* given)
{
    if (!core->block && !(core->block = static_cast<ThreadBlock*>(calloc(1, sizeof(ThreadBlock))))) abort();
    block = core->block;
    block->given = *given, block->identity = ++blocks_run;
    block->count = given->shape[0] * given->shape[1] * given->shape[2];
    block->may_signal = block->fence_flags = 0;
    memset(block->status, ENDED, sizeof(block->status));
    memset(block->status, FRESH, block->count);
    logger.Forget(), ResetCounts();
    RestorePlace();
    Enter(true);
    Schedule();
    Show(ALL_ENDED);
    Enter(false);
}

}  // namespace

void OpenThreads(OpsrepoLink& opened, ThreadLog& log, const uint64_t& bytes_of_ub)
{
    link = &opened, logger.log = &log, ub_bytes = &bytes_of_ub;
    link->run_threads = RunThreads, link->sync_thread = Synchronise;
}

void SelectThreads(CoreThreads& threads, bool starts_afresh)
{
    core = &threads, block = threads.block;
    Enter(threads.is_running && !starts_afresh);
}

}  // namespace opsrepo
