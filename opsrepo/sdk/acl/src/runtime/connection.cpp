// Starts the device process and exchanges length-prefixed JSON with it.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "connection.h"
#include "opsrepo/launch_call.h"

using opsrepo::Json;

namespace {

// Plain data only: programs call ACL from the destructors of their globals, after ours would have run.
struct Connection {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int socket = -1;
    int lifeline = -1;  // the device is killed when this closes
    pid_t device = 0;
    pid_t owner = 0;
    char obituary[160] = "";
    uintptr_t base = 0;
    size_t size = 0;
    char* window = nullptr;
    int memory = -1;
    bool is_memory_open = false;
} connection;

struct Locked {
    Locked() { pthread_mutex_lock(&connection.lock); }
    ~Locked() { pthread_mutex_unlock(&connection.lock); }
};

// Per-thread text that, unlike a thread_local string, is still there while the process exits.
class ThreadText {
public:
    ThreadText() { pthread_key_create(&key_, free); }
    const char* Get() const { return static_cast<const char*>(pthread_getspecific(key_)); }
    const char* Set(const std::string& text)
    {
        free(pthread_getspecific(key_));
        pthread_setspecific(key_, strdup(text.c_str()));
        return Get();
    }

private:
    pthread_key_t key_;
};

ThreadText lastReply;
ThreadText lastError;
thread_local bool errorUnread = false;
thread_local aclError lastStatus = ACL_SUCCESS;

// Beside the folder that holds this library, through whichever of the toolkit's links it was loaded.
const char* DefaultLauncher()
{
    Dl_info self;
    char resolved[PATH_MAX];
    const bool found = dladdr(reinterpret_cast<void*>(&DefaultLauncher), &self) != 0;
    std::string path = found && realpath(self.dli_fname, resolved) != nullptr ? resolved : ".";
    for (int level = 0; level < 2 && path.rfind('/') != std::string::npos; ++level) {
        path.erase(path.rfind('/'));
    }
    return strdup((path + "/bin/opsrepo-device").c_str());
}

const char* const defaultLauncher = DefaultLauncher();

template <typename Transfer>
bool TransferAll(Transfer transfer, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = transfer(done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? count : 0;
    }
    return true;
}

bool SendMessage(const std::string& text)
{
    uint64_t size = text.size();
    std::string framed = std::string(reinterpret_cast<char*>(&size), sizeof(size)) + text;
    return TransferAll([&](size_t at, size_t n) { return send(connection.socket, &framed[at], n, MSG_NOSIGNAL); },
                       framed.size());
}

bool Receive(void* into, size_t size)
{
    char* bytes = static_cast<char*>(into);
    return TransferAll([&](size_t at, size_t n) { return recv(connection.socket, bytes + at, n, 0); }, size);
}

bool ReceiveMessage(std::string& text)
{
    uint64_t size = 0;
    return Receive(&size, sizeof(size)) && (text.resize(size), Receive(text.data(), size));
}

int ReceiveDescriptor()
{
    char byte;
    iovec data{&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof(control);
    int descriptor = -1;
    if (TransferAll([&](size_t, size_t) { return recvmsg(connection.socket, &message, MSG_CMSG_CLOEXEC); }, 1) &&
        CMSG_FIRSTHDR(&message) != nullptr) {
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(descriptor));
    }
    return descriptor;
}

const char* BuryDevice()
{
    close(connection.socket);
    connection.socket = -1;
    int status = 0;
    while (waitpid(connection.device, &status, 0) < 0 && errno == EINTR) {}
    close(connection.lifeline);
    std::string how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "status " + std::to_string(WEXITSTATUS(status));
    snprintf(connection.obituary, sizeof(connection.obituary), "the device process ended (%s).", how.c_str());
    return connection.obituary;
}

// Or else one of our descriptors would take the number of a closed stream, and be printed to.
void FillStandardStreams()
{
    int opened;
    while ((opened = open("/dev/null", O_RDWR)) >= 0 && opened <= STDERR_FILENO) {}
    close(opened);
}

// Each of these returns what went wrong, or nothing.
std::string Spawn()
{
    FillStandardStreams();
    int sockets[2];
    int lifeline[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 || pipe2(lifeline, O_CLOEXEC) != 0) {
        return std::string("cannot connect to the device: ") + strerror(errno);
    }
    const char* chosen = getenv("OPSREPO_DEVICE");
    std::string launcher = chosen != nullptr && *chosen != 0 ? chosen : defaultLauncher;
    // Shell scripts can redirect descriptors up to 9, so a launcher is free to.
    for (int* inherited : {&sockets[1], &lifeline[0]}) {
        int moved = fcntl(*inherited, F_DUPFD_CLOEXEC, 10);
        close(*inherited);
        *inherited = moved;
    }
    std::string socketNumber = std::to_string(sockets[1]);
    std::string lifelineNumber = std::to_string(lifeline[0]);
    char* soc = const_cast<char*>(OpsrepoProgramSoc());
    char* arguments[] = {launcher.data(), socketNumber.data(), lifelineNumber.data(), soc, nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int inherited : {sockets[1], lifeline[0]}) {
        posix_spawn_file_actions_adddup2(&actions, inherited, inherited);  // clears close-on-exec
    }
    int error = posix_spawn(&connection.device, launcher.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    close(lifeline[0]);
    if (error != 0) {
        close(sockets[0]);
        close(lifeline[1]);
        return "cannot start " + launcher + ": " + strerror(error) + ". Run `opsrepo env` to set the toolkit up again.";
    }
    connection.socket = sockets[0];
    connection.lifeline = lifeline[1];
    connection.owner = getpid();
    return "";
}

std::string MapMemory()
{
    std::string text;
    if (!ReceiveMessage(text)) {
        return std::string(BuryDevice()) + " If opsrepo has moved, run `opsrepo env` to set the toolkit up again.";
    }
    Json greeting = Json::Parse(text);
    if (greeting["status"].AsInt() != ACL_SUCCESS) {
        BuryDevice();
        return greeting["message"].AsString();
    }
    uintptr_t base = greeting["base"].AsUnsigned();
    size_t size = greeting["size"].AsUnsigned();
    // As with a real card, a program that dereferences a device pointer must fault.
    void* wanted = reinterpret_cast<void*>(base);
    if (mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != wanted) {
        BuryDevice();
        return "the addresses of device memory are taken in this process, or `ulimit -v` is too low for them.";
    }
    int memory = ReceiveDescriptor();
    void* window = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory, 0);
    const int access = connection.is_memory_open ? PROT_READ | PROT_WRITE : PROT_NONE;
    const bool is_mapped = window != MAP_FAILED && mmap(wanted, size, access, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, memory, 0) == wanted;
    std::string problem = !is_mapped ? std::string("cannot map device memory: ") + strerror(errno) : "";
    if (!problem.empty()) {
        close(memory);
        BuryDevice();
        return problem;
    }
    madvise(window, size, MADV_DONTDUMP);
    madvise(wanted, size, MADV_DONTDUMP);
    connection.memory = memory;
    connection.base = base;
    connection.size = size;
    connection.window = static_cast<char*>(window);
    return "";
}

const char* Refusal(int status, const char* message)
{
    const Json reply = Json::Object().Set("status", status).Set("message", message).Set("lost", message);
    opsrepo::NoteReply(reply);
    return lastReply.Set(reply.Dump());
}

}  // namespace

bool opsrepo::IsConnected() { return connection.socket >= 0 && connection.owner == getpid(); }

void opsrepo::OpenDeviceMemory(bool is_open)
{
    if (connection.is_memory_open != is_open && connection.window != nullptr) {
        mprotect(reinterpret_cast<void*>(connection.base), connection.size, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
    connection.is_memory_open = is_open;
}

aclError OpsrepoStartDevice(const char* function)
{
    Locked locked;
    if (connection.window != nullptr) {
        return ACL_SUCCESS;
    }
    std::string problem = Spawn();
    problem = problem.empty() ? MapMemory() : problem;
    if (!problem.empty()) opsrepo::NoteReply(Json::Object().Set("lost", "the device did not start."));
    return problem.empty() ? ACL_SUCCESS : OpsrepoFail(function, ACL_ERROR_INTERNAL_ERROR, problem.c_str());
}

const char* OpsrepoExchange(const char* request)
{
    Locked locked;
    if (connection.socket < 0) {
        return *connection.obituary != 0 ? Refusal(ACL_ERROR_INTERNAL_ERROR, connection.obituary)
                                         : Refusal(ACL_ERROR_UNINITIALIZE, "called before aclInit and aclrtSetDevice.");
    }
    if (connection.owner != getpid()) {
        return Refusal(ACL_ERROR_UNINITIALIZE, "the device belongs to the parent process. Fork before aclInit.");
    }
    fflush(stdout);  // what kernels print then follows what the program printed
    std::string reply;
    bool is_alive = SendMessage(request) && ReceiveMessage(reply);
    while (is_alive && reply.empty()) {
        is_alive = opsrepo::RunKernels(connection.socket, connection.memory) && ReceiveMessage(reply);
        if (!is_alive) kill(connection.device, SIGKILL);
    }
    if (!is_alive) {
        return Refusal(ACL_ERROR_INTERNAL_ERROR, BuryDevice());
    }
    if (reply.find("\"errors\"") != std::string::npos || reply.find("\"lost\"") != std::string::npos) {
        opsrepo::NoteReply(Json::Parse(reply));
    }
    return lastReply.Set(reply);
}

int OpsrepoFail(const char* function, int status, const char* message)
{
    fflush(stdout);
    lastError.Set(std::string(function) + " failed with status " + std::to_string(status) + ": " + message);
    errorUnread = true;
    lastStatus = status;
    fprintf(stderr, "opsrepo: %s\n", lastError.Get());
    return status;
}

void* OpsrepoHostView(const void* pointer)
{
    uintptr_t offset = reinterpret_cast<uintptr_t>(pointer) - connection.base;
    return offset < connection.size ? connection.window + offset : const_cast<void*>(pointer);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return lastStatus; }

aclError aclrtGetLastError(aclrtLastErrLevel)
{
    const aclError status = lastStatus;
    lastStatus = ACL_SUCCESS;
    return status;
}

const char* aclGetRecentErrMsg()
{
    // Never null, unlike the real one: examples stream the result without checking it.
    const char* message = errorUnread ? lastError.Get() : "";
    errorUnread = false;
    return message;
}
