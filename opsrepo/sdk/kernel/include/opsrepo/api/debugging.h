// Printing and assertions. The device does the formatting (opsrepo/device/isa/scalar/debugging.py).
#pragma once

namespace AscendC {

template <class... Values>
void printf(const char* format, const Values&... values)
{
#ifdef OPSREPO_PROGRAM
    // After `using namespace AscendC`, a program's host code comes here too.
    if (!opsrepo::device) return void(__builtin_printf(format, values...));
#endif
    opsrepo::isa::Print(opsrepo::Site(nullptr, 0), format, values...);
}

template <class... Values>
void PRINTF(const char* format, const Values&... values)
{
    AscendC::printf(format, values...);
}

// As on the chip, it is off unless the build asks for it.
inline void PrintTimeStamp([[maybe_unused]] uint32_t label, [[maybe_unused]] opsrepo::Site site = opsrepo::Site())
{
#ifdef ASCENDC_TIME_STAMP_ON
    opsrepo::isa::PrintTimeStamp(label, site);
#endif
}

}  // namespace AscendC

namespace opsrepo {

template <class... Values>
void FailAssertion(Site site, bool stops, const char* condition, const char* format = "", const Values&... values)
{
#ifdef OPSREPO_PROGRAM
    if (!device) __builtin_printf("assertion failed: %s\n", condition), __builtin_abort();
#endif
    isa::AssertionFailed(site, stops, condition, format, values...);
}

}  // namespace opsrepo

#define OPSREPO_ASSERT(stops, condition, ...) \
    ((condition) ? void() : ::opsrepo::FailAssertion(::opsrepo::Site(__FILE__, __LINE__), stops, #condition, ##__VA_ARGS__))

// The chip stops at a failed ascendc_assert. Ordinary builds for it leave the other two out, so the kernel carries on.
#define ascendc_assert(condition, ...) OPSREPO_ASSERT(true, condition, ##__VA_ARGS__)
#ifdef OPSREPO_PROGRAM_MARKS  // only to look for host code
#define ASSERT(...) {}
#define ASCENDC_ASSERT(...) {}
#else
#define ASSERT(condition, ...) { OPSREPO_ASSERT(false, condition); }
#define ASCENDC_ASSERT(condition, ...) { OPSREPO_ASSERT(false, condition); }
#endif
#define KERNEL_LOG(level, format, ...) ::AscendC::printf("[" #level "] " format "\n", ##__VA_ARGS__)
#ifndef assert
#define assert(condition, ...) ascendc_assert(condition, ##__VA_ARGS__)
#endif
