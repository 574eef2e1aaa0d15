// Gathers the accesses of SIMT threads into runs. A loop over a tensor by all the threads of a block becomes one.
#pragma once

#include <cstring>

#include "threads.h"

namespace opsrepo {
namespace {

class ThreadLogger {
public:
    ThreadLog* log;
    int64_t turn;
    uint32_t thread;
    uint64_t* lock;  // where the thread keeps the address of its last compare and swap that did swap

    // For when a core has been dropped in the middle of a turn.
    void Forget()
    {
        while (open_count_) open_[--open_count_]->count = 0;
        write_.size = 0, write_slot_ = slots_;
        Empty();
    }

    void Empty() { log->count = scattered_ = 0, ++filling_; }
    bool IsFull() const { return log->count > ThreadLog::CAPACITY - 2 * SLOTS || scattered_ > MOST_SCATTERED; }

    // Whether it goes on from the line's last access. It then takes no room.
    __attribute__((always_inline)) bool Extends(uint64_t address, uint64_t key, const char* caller)
    {
        return SlotOf(key, caller).Extends(address, key, caller);
    }

    // What SettleWrite and then AddWrite come to in a loop that fills fresh memory, or changes nothing. False in any other.
    template <class Word>
    __attribute__((always_inline)) bool WritesOn(uint64_t address, uint64_t key, const char* caller, bool& changes)
    {
        Word old, now;
        if (write_.key != key || write_.caller != caller || !write_.size) return false;
        memcpy(&old, write_.old, sizeof(Word)), memcpy(&now, reinterpret_cast<const void*>(write_.address), sizeof(Word));
        changes = now != old;
        if ((changes && Word(~old)) || !write_slot_->Extends(write_.address, changes ? key : key | SAME_VALUE, caller)) return false;
        write_.address = address, write_.tick = tick_++;
        memcpy(write_.old, reinterpret_cast<const void*>(address), sizeof(Word));
        return true;
    }

    void Add(uint64_t address, uint64_t key, const char* caller) { Add(address, key, caller, tick_++); }

    // A write is announced before it is made, so whether it changes anything shows only later.
    __attribute__((always_inline)) void AddWrite(uint64_t address, uint64_t key, const char* caller)
    {
        write_.address = address, write_.key = key, write_.size = key >> 32, write_.caller = caller, write_.tick = tick_++;
        memcpy(write_.old, reinterpret_cast<const void*>(address), 8);
        if (write_.size > 8 && write_.size <= sizeof(write_.old)) memcpy(write_.old, reinterpret_cast<const void*>(address), sizeof(write_.old));
    }

    // Returns whether there was a write that changed memory.
    __attribute__((always_inline)) bool SettleWrite()
    {
        if (!write_.size) return false;
        const bool is_same = IsSame();
        const uint64_t key = write_.key | (write_.key & OPSREPO_ATOMIC ? 0 : is_same ? SAME_VALUE : Restores() ? RESTORES : 0);
        write_.size = 0;
        if (key & OPSREPO_COMPARES && !is_same) *lock = write_.address;
        write_slot_ = &SlotOf(key, write_.caller);
        if (!write_slot_->Extends(write_.address, key, write_.caller)) Add(write_.address, key, write_.caller, write_.tick);
        return !is_same;
    }

    // The lines that have read one place again and again in this turn are waiting for it to change.
    void MarkPolls()
    {
        for (uint32_t index = 0; index < open_count_; ++index) {
            Slot& slot = *open_[index];
            if (slot.count > 1 && !slot.stride && slot.key & OPSREPO_READS) slot.key |= POLLS;
        }
    }

    void CloseRuns()
    {
        SettleWrite();
        for (uint32_t index = 0; index < open_count_; ++index) Close(*open_[index]);
        open_count_ = 0;
    }

    void EndTurn() { CloseRuns(), ++turn, tick_ = 0; }

    ThreadRun& AddEvent(ThreadEvent event, uint32_t of_thread, uint64_t value, const char* file = nullptr, uint32_t line = 0)
    {
        const uint32_t flags = static_cast<uint32_t>(event) << EVENT_SHIFT;
        return log->runs[log->count++] = {static_cast<int64_t>(value), 0, 0, 0, file, turn, line, flags, 0, static_cast<uint16_t>(of_thread), 0};
    }

    static uint64_t Key(uint64_t size, uint64_t flags) { return size << 32 | flags; }

private:
    static constexpr int SLOT_BITS = 9;
    static constexpr uint32_t SLOTS = 1 << SLOT_BITS;
    // Python spells out the elements of a run whose neighbours are not its own. These bound the memory for that.
    static constexpr uint64_t MOST_SCATTERED = 1 << 18, LONGEST_RUN = 1 << 17;

    // One line's run in this turn, if it has a count. Its n-th run may go on from the n-th of the turn before.
    struct Slot {
        const char* caller;
        uint64_t key, next, stride, count, start;
        uint32_t tick, filling;
        int64_t logged_turn;
        ThreadRun *first, *latest, *expected;

        __attribute__((always_inline)) bool Extends(uint64_t address, uint64_t given_key, const char* given_caller)
        {
            if (next != address || caller != given_caller || key != given_key || count - 2 >= LONGEST_RUN) return false;
            next += stride, ++count;
            // One thread's strides are too long for the processor to foresee.
            __builtin_prefetch(reinterpret_cast<const void*>(address + 16 * stride), 0, 2);
            return true;
        }
    };

    __attribute__((always_inline)) Slot& SlotOf(uint64_t key, const char* caller)
    {
        return slots_[(reinterpret_cast<uint64_t>(caller) + (key << 20)) * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS)];
    }

    __attribute__((always_inline)) bool IsSame() const
    {
        const void* now = reinterpret_cast<const void*>(write_.address);
        if (write_.size > 8) return write_.size <= sizeof(write_.old) && !memcmp(now, write_.old, write_.size);
        // A load wider than the store before it would wait for that to reach the cache.
        if (write_.size == 4) return !memcmp(now, write_.old, 4);
        if (write_.size == 2) return !memcmp(now, write_.old, 2);
        if (write_.size == 1) return !memcmp(now, write_.old, 1);
        return write_.size == 8 ? !memcmp(now, write_.old, 8) : !memcmp(now, write_.old, write_.size);
    }

    // Whether it brings back what an earlier write of this turn replaced. Those over fresh memory are not remembered.
    __attribute__((always_inline)) bool Restores()
    {
        if (write_.size > 8) return false;
        const int spare = 64 - 8 * write_.size;
        uint64_t old, now;
        memcpy(&old, write_.old, 8);
        Replaced& first = replaced_[write_.address * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS)];
        if (!(~old << spare)) return false;
        if (first.address != write_.address || first.turn != turn) return first = {write_.address, old, turn}, false;
        memcpy(&now, reinterpret_cast<const void*>(write_.address), 8);
        return !((now ^ first.value) << spare);
    }

    void Add(uint64_t address, uint64_t key, const char* caller, uint32_t tick)
    {
        Slot& slot = SlotOf(key, caller);
        const bool is_own = slot.caller == caller && slot.key == key;
        if (is_own && slot.count == 1) {
            slot.stride = address - slot.start, slot.next = address + slot.stride, slot.count = 2;
            return;
        }
        if (slot.count) Close(slot);
        else open_[open_count_++] = &slot;
        slot.caller = caller, slot.key = key, slot.start = address, slot.stride = 0, slot.count = 1, slot.tick = tick;
    }

    void Close(Slot& slot)
    {
        const int64_t start = slot.start, stride = slot.stride, count = slot.count, size = slot.key >> 32;
        const uint32_t flags = static_cast<uint32_t>(slot.key);
        const bool is_dense = stride == size || !stride;
        slot.count = 0;
        if (slot.filling != filling_ || slot.logged_turn != turn) {
            slot.expected = slot.filling == filling_ ? slot.first : nullptr;
            slot.filling = filling_, slot.logged_turn = turn, slot.latest = nullptr;
        }
        ThreadRun* run = slot.expected;
        if (run) slot.expected = follower_[run - log->runs];
        if (run && run->turn + run->threads == turn && run->thread + run->threads == thread && run->count == count &&
            run->stride == stride && run->caller == slot.caller && run->flags == flags && run->size == size &&
            (run->threads == 1 || run->start + run->threads * run->pitch == start)) {
            if (run->threads++ == 1) run->pitch = start - run->start;
            if (!is_dense && run->pitch != size && run->pitch) scattered_ += count;
        } else {
            run = &log->runs[log->count++];
            *run = {start, stride, count, 0, slot.caller, turn, static_cast<uint32_t>(size), flags, slot.tick, static_cast<uint16_t>(thread), 1};
            if (!is_dense) scattered_ += count;
        }
        (slot.latest ? follower_[slot.latest - log->runs] : slot.first) = run;
        slot.latest = run, follower_[run - log->runs] = nullptr;
    }

    struct Replaced {
        uint64_t address, value;
        int64_t turn;
    } replaced_[SLOTS];
    ThreadRun* follower_[ThreadLog::CAPACITY];
    struct {
        uint64_t address, key;
        const char* caller;
        uint32_t size, tick;
        char old[32];
    } write_;
    Slot slots_[SLOTS];
    Slot *open_[SLOTS], *write_slot_;
    uint32_t open_count_, tick_, filling_;
    uint64_t scattered_;
};

}  // namespace
}  // namespace opsrepo
