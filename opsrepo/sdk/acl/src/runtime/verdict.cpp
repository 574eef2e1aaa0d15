// Makes a program that holds kernels fail if the device found an error, whatever its own exit status.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "connection.h"

namespace {

uint64_t errors;
const char* lost;
pid_t witness;
bool hasPassed;

void Judge(int status, void*)
{
    if (getenv("OPSREPO_MEMORY_AUDIT") != nullptr && opsrepo::IsConnected()) {
        opsrepo::Request("the audit of memory", "memory.audit").Send();
    }
    hasPassed = errors == 0 && lost == nullptr;
    // Whoever reads the journal gives the verdict.
    const char* journal = getenv("OPSREPO_JOURNAL");
    if (hasPassed || witness != getpid() || (journal != nullptr && *journal != 0)) {
        return;
    }
    fflush(stdout);
    if (errors != 0) {
        fprintf(stderr, "opsrepo: FAILED: %llu error%s found.\n", static_cast<unsigned long long>(errors), errors > 1 ? "s" : "");
    } else {
        fprintf(stderr, "opsrepo: FAILED: %s\n", lost);
    }
    // glibc goes on with the handlers that remain, and ends with the later status.
    if ((status & 0xFF) == 0) exit(EXIT_FAILURE);
}

}  // namespace

void opsrepo::NoteReply(const Json& reply)
{
    witness = getpid();
    if (!reply["errors"].IsNull()) errors = reply["errors"].AsUnsigned();
    if (!reply["lost"].IsNull()) {
        const std::string& what = reply["lost"].AsString();
        lost = what.empty() ? nullptr : lost != nullptr ? lost : strdup(what.c_str());
    }
    // A destructor that runs after the verdict may still launch a kernel.
    if (hasPassed) hasPassed = false, on_exit(Judge, nullptr);
}

void OpsrepoJudgeAtExit() { [[maybe_unused]] static const int once = on_exit(Judge, nullptr); }
