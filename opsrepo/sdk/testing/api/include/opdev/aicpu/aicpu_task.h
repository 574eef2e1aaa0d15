// Hides a repository's stub of this name, which needs CANN's internals. src/no_launches.cpp does the stub's work.
#include "aclnn/opdev/aicpu/aicpu_task.h"
