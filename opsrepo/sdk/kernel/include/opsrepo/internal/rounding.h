// Undocumented, and seen only with the Matmul header. Other kernels have functions of these names of their own.
#pragma once

namespace AscendC {

constexpr uint16_t CeilDiv(uint16_t dividend, uint16_t divisor) { return Ceil(dividend, divisor); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return AlignUp(value, unit); }
template <class T>
constexpr T CeilAlign(T value, T unit) { return (value + unit - 1) / unit * unit; }

}  // namespace AscendC
