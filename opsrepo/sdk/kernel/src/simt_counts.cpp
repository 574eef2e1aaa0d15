// Counts, for the profiler, the calls of maths functions that take the chip many instructions.
//
// These stand in for the C library's, since a source that includes <cmath> calls those and not our templates. Each goes
// on to the same function, which that library also has under a name that ends in f32.
#include "opsrepo/record.h"

namespace {

// Above this, the chip's library reduces an angle by a long multiplication of integers.
constexpr float LARGE_ANGLE = 71476.0625f;

OPSREPO_INLINE void Count(float angle = 0)
{
    OpsrepoLink* link = opsrepo::device;
    if (link && link->log_thread) ++link->long_functions, link->large_angles += __builtin_isgreater(__builtin_fabsf(angle), LARGE_ANGLE);
}

}  // namespace

#define COUNTED(Result, name, parameters, arguments, angle)                                    \
    Result Library_##name parameters __asm__(#name "f32");                                     \
    __attribute__((weak, visibility("hidden"))) Result Own_##name parameters __asm__(#name "f"); \
    Result Own_##name parameters { return Count(angle), Library_##name arguments; }
#define OF_ANGLE(name) COUNTED(float, name, (float x), (x), x)
#define OF_NUMBER(name) COUNTED(float, name, (float x), (x), 0)

OF_ANGLE(sin) OF_ANGLE(cos) OF_ANGLE(tan)
OF_NUMBER(asin) OF_NUMBER(acos) OF_NUMBER(atan) OF_NUMBER(erf) OF_NUMBER(erfc) OF_NUMBER(lgamma) OF_NUMBER(tgamma)
COUNTED(float, atan2, (float y, float x), (y, x), 0)
COUNTED(void, sincos, (float x, float* sine, float* cosine), (x, sine, cosine), x)
