// The values of a graph's Vars, as SetScalar packs them into tiling data.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

namespace opsrepo::atvoss {

template <class T>
void PackScalar(char* packed, size_t room, size_t& used, T value)
{
    if (used + sizeof(T) > room) throw std::length_error("SetScalar is given more than the " + std::to_string(room) + " bytes that it holds");
    std::memcpy(packed + used, &value, sizeof(T));
    used += sizeof(T);
}

}  // namespace opsrepo::atvoss
