// Lets the device process drive the harness in a program's process. opsrepo/device/link/remote.py is the other side.
//
// The two share the harness's state and window, and take turns. Each loads this library, and uses one half of it.
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness.h"

namespace {

enum Command { LEAVE, BEGIN, END, NEW_FIBER, SELECT, RESUME, READ, READ_TEXT, WRITE, RESERVE, PRINT };
enum Side { DEVICE, PROGRAM };

constexpr uint32_t OTHER_SLEEPS = 2;
// Most instructions take less than this, and waking a process takes nearly as long.
constexpr std::chrono::microseconds SPIN(100);
constexpr size_t BUFFER_BYTES = 32 << 10;

// The shared memory holds these, at these offsets.
constexpr size_t CHANNEL = 0, WINDOW = 64 << 10, STATE = WINDOW + opsrepo::WINDOW_BYTES;

struct Channel {
    char buffer[BUFFER_BYTES];
    std::atomic<uint32_t> turn;
    std::atomic<int> processor[2];
    uint64_t command, first, second, answer;
};

Channel* channel;
int doorbell;  // the socket between the two, on which neither has a message under way

void Give(Side from)
{
    channel->processor[from].store(sched_getcpu(), std::memory_order_relaxed);
    if (channel->turn.exchange(!from) & OTHER_SLEEPS) {
        while (send(doorbell, "", 1, MSG_NOSIGNAL) < 0 && errno == EINTR) {}
    }
}

// False if the other process has ended.
bool Await(Side own)
{
    // Spinning would only keep the other off a processor that the two share.
    if (channel->processor[!own].load(std::memory_order_relaxed) != sched_getcpu()) {
        const auto limit = std::chrono::steady_clock::now() + SPIN;
        while (channel->turn != own && std::chrono::steady_clock::now() < limit) {}
    }
    uint32_t others = !own;
    if (!channel->turn.compare_exchange_strong(others, others | OTHER_SLEEPS)) return true;
    char ring;
    ssize_t count;
    while ((count = recv(doorbell, &ring, 1, 0)) < 0 && errno == EINTR) {}
    return count == 1;
}

// Blocks that last until the end of the launch. Each begins with the address of the one before.
void* reserved;

uint64_t Obey(uint64_t command, uint64_t first, uint64_t second)
{
    char* const address = reinterpret_cast<char*>(first);
    switch (command) {
        case BEGIN: opsrepo_begin(first / 1e6); break;
        case END:
            opsrepo_end();
            for (void* block; (block = reserved); free(block)) reserved = *static_cast<void**>(block);
            break;
        case NEW_FIBER: return reinterpret_cast<uint64_t>(opsrepo_new_fiber());
        case SELECT: opsrepo_select(address, reinterpret_cast<OpsrepoEntry>(second)); break;
        case RESUME: return opsrepo::Resume();
        case READ_TEXT: second = strnlen(address, second); [[fallthrough]];
        case READ: memcpy(channel->buffer, address, second); return second;
        case WRITE: memcpy(address, channel->buffer, second); break;
        case RESERVE:
            if (void** block = static_cast<void**>(malloc(sizeof(void*) + first))) {
                *block = reserved, reserved = block;
                return reinterpret_cast<uint64_t>(block + 1);
            }
            break;
        case PRINT: fwrite(channel->buffer, 1, second, stdout), fflush(stdout); break;
    }
    return 0;
}

bool Overlay(void* address, size_t bytes, int file, uint64_t offset)
{
    return pwrite(file, address, bytes, offset) == static_cast<ssize_t>(bytes) &&
           mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset) == address;
}

uint64_t Ask(uint64_t command, uint64_t first, uint64_t second)
{
    channel->command = command, channel->first = first, channel->second = second;
    Give(DEVICE);
    if (!Await(DEVICE)) _exit(EXIT_SUCCESS);
    return channel->answer;
}

long ResumeRemotely() { return Ask(RESUME, 0, 0); }

}  // namespace

extern "C" {

// In the program. Returns the link, or null.
OpsrepoLink* opsrepo_share(int file, uint64_t offset, int socket)
{
    OpsrepoLink* link = opsrepo_open();
    const size_t state_bytes = (opsrepo_state_bytes() + opsrepo::PAGE_BYTES - 1) / opsrepo::PAGE_BYTES * opsrepo::PAGE_BYTES;
    void* shared = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, offset + CHANNEL);
    if (!link || shared == MAP_FAILED || !Overlay(link->ub, opsrepo::WINDOW_BYTES, file, offset + WINDOW) ||
        !Overlay(link, state_bytes, file, offset + STATE)) {
        return nullptr;
    }
    channel = static_cast<Channel*>(shared), doorbell = socket;
    return link;
}

// In the program: obeys until the device has done with it. `begun` is called whenever kernels are about to run.
bool opsrepo_serve(void (*begun)())
{
    bool has_begun = false;
    while (Await(PROGRAM)) {
        const uint64_t command = channel->command;
        channel->answer = Obey(command, channel->first, channel->second);
        if (command == BEGIN) begun();
        if (command == BEGIN || command == END) has_begun = command == BEGIN;
        Give(PROGRAM);
        if (command == LEAVE) return true;
    }
    if (has_begun) Obey(END, 0, 0);
    return false;
}

// In the device.
void opsrepo_connect(void* shared, int socket) { channel = static_cast<Channel*>(shared), doorbell = socket; }
uint64_t opsrepo_ask(uint64_t command, uint64_t first, uint64_t second) { return Ask(command, first, second); }
const void* opsrepo_remote_resume_method(opsrepo::MakeInt from_long) { return opsrepo::AsMethod<ResumeRemotely>(from_long); }

}  // extern "C"
