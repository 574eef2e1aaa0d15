// Runs a program's main so that a crash leaves its source line behind.
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "events.h"
#include "guard.h"
#include "tiling/platform/platform_ascendc.h"

using opsrepo::Json;

extern "C" int __real_main(int count, char** arguments, char** environment);
// Only a link with --cov defines these.
extern "C" __attribute__((weak)) void opsrepo_dump_counts_call_v1(), opsrepo_reset_counts_call_v1();

namespace {

constexpr double NO_TIME_LIMIT = 1e18;

struct Arguments {
    int count;
    char** values;
};

void RunMain(void* opaque)
{
    const Arguments& arguments = *static_cast<Arguments*>(opaque);
    // From here, so that the destructors of global variables are guarded too.
    exit(__real_main(arguments.count, arguments.values, environ));
}

}  // namespace

bool opsrepo::program::IsWatched() { return getenv("OPSREPO_JOURNAL") != nullptr; }

void opsrepo::program::Record(const char* kind, Json event)
{
    static const char* const path = getenv("OPSREPO_JOURNAL");
    static const int journal = path != nullptr ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    std::cout.flush();
    fflush(stdout);
    struct stat output = {};
    fstat(STDOUT_FILENO, &output);
    // As hexadecimal digits, because the journal is ASCII and a test's text may be anything.
    const std::string text = event.Set("kind", kind).Set("at", output.st_size).Dump();
    const std::string line = Json::List().Push("program").Push(Json::Bytes(text.data(), text.size())).Dump() + "\n";
    if (journal >= 0 && write(journal, line.data(), line.size()) < 0) {
        perror("opsrepo: cannot write the journal");
    }
    // The program may yet be killed, or end without its exit handlers.
    if (opsrepo_dump_counts_call_v1 != nullptr) {
        opsrepo_dump_counts_call_v1();
        opsrepo_reset_counts_call_v1();
    }
}

extern "C" int __wrap_main(int count, char** values)
{
    if (!opsrepo::program::IsWatched()) {
        return __real_main(count, values, environ);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    platform_ascendc::PlatformAscendCManager::GetInstance(getenv("OPSREPO_SOC"));
    // Whoever watches the clock sends this signal, and only the guarded thread can say where it was.
    sigset_t outOfTime;
    sigemptyset(&outOfTime);
    sigaddset(&outOfTime, SIGXCPU);
    pthread_sigmask(SIG_BLOCK, &outOfTime, nullptr);

    Arguments arguments = {count, values};
    const Json fault = opsrepo::host::RunGuarded(RunMain, &arguments, NO_TIME_LIMIT);
    if (!fault.IsNull()) {
        opsrepo::program::Record("fault", fault);
    }
    _exit(EXIT_FAILURE);
}
