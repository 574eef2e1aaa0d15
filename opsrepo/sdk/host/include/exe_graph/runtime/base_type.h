#pragma once

typedef unsigned int UINT32;
typedef UINT32 KernelStatus;
