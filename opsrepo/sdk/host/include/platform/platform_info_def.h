#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Operators count on these leaking from the toolkit's header.
using std::map;
using std::string;
using std::vector;

// Only the figures that opsrepo knows. Code that reads another does not compile, and so never reads a false 0.
namespace fe {

struct StrInfo {
    std::string short_soc_version;
};

struct SoCInfo {
    uint32_t ai_core_cnt = 0, vector_core_cnt = 0;
    uint64_t memory_size = 0, l2_size = 0;
};

struct AiCoreSpec {
    double cube_freq = 0;
    uint64_t l0_a_size = 0, l0_b_size = 0, l0_c_size = 0, l1_size = 0, ub_size = 0, ubblock_size = 0;
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info;
    AiCoreSpec ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
};

}  // namespace fe
