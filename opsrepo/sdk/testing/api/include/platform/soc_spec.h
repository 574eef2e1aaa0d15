// A repository's stub of opdev/platform.h may define NpuArch itself, under the guard that CANN's header has.
#ifndef __SOC_SPEC_H__
#define __SOC_SPEC_H__
#include_next "platform/soc_spec.h"
#endif
