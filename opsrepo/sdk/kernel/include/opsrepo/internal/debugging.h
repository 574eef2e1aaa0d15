// The debugging functions that the toolkit declares outside AscendC.
#pragma once

#ifndef OPSREPO_PROGRAM
using AscendC::printf;
#endif

namespace AscendC {
// The toolkit's do nothing either: dumps need no preparing.
inline void InitDump(bool, uint32_t) {}
inline void InitDump(bool, GM_ADDR, uint32_t) {}
}

// A pointer's type does not say which memory it is in, but its value does.
template <class T>
void asc_dump(T* input, uint32_t label, uint32_t count, OPSREPO_SITE)
{
    const bool isLocal = reinterpret_cast<uint64_t>(input) - reinterpret_cast<uint64_t>(opsrepo::device->ub) < opsrepo::SpaceStart(AscendC::TPosition::A1) + ASC_L1_SIZE;
    isLocal ? asc_dump_ubuf(input, label, count, site) : asc_dump_gm(input, label, count, site);
}

inline void asc_time_stamp(uint32_t label, OPSREPO_SITE) { AscendC::PrintTimeStamp(label, site); }
inline void asc_prof_start() { AscendC::MetricsProfStart(); }
inline void asc_prof_stop() { AscendC::MetricsProfStop(); }

// Being a template, it yields to <ctime>.
template <class = void>
uint64_t clock(OPSREPO_SITE) { return AscendC::GetSystemCycle(site); }

// These mark the trace of the vendor's simulator, and only in a build for it.
#define TRACE_START(...)
#define TRACE_STOP(...)
