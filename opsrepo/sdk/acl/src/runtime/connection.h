// What the parts of libascendcl share.
#pragma once

#include <functional>

#include "acl/acl.h"
#include "opsrepo/request.h"

#pragma GCC visibility push(hidden)
namespace opsrepo {

// connection.cpp

bool IsConnected();
// Device memory is out of the program's reach, but for launches and the CPU style. Calls may come before it exists.
void OpenDeviceMemory(bool is_open);

// launches.cpp

// The device asks for this in the middle of a launch. False if it has gone.
bool RunKernels(int socket, int memory_file);

// verdict.cpp

void NoteReply(const Json& reply);

// capture.cpp

using Task = std::function<aclError(aclrtStream)>;
// Runs the task, or keeps it if the stream is being captured.
aclError Queue(const char* function, aclrtStream stream, const Task& task);
bool MayBeCapturing();

}  // namespace opsrepo
#pragma GCC visibility pop
