// Undocumented, and seen only with the Matmul header. Other kernels have functions of these names of their own.
#pragma once

namespace AscendC {

constexpr uint16_t CeilDiv(uint16_t dividend, uint16_t divisor) { return Ceil(dividend, divisor); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return AlignUp(value, unit); }
template <class T>
constexpr T CeilAlign(T value, T unit) { return (value + unit - 1) / unit * unit; }
template <class T>
constexpr T Align(T value, T unit) { return unit ? CeilAlign<T>(value, unit) : 0; }
template <class T>
constexpr T AlignDown(T value, T unit) { return unit ? value / unit * unit : 0; }
template <class T>
constexpr T Ceil(T dividend, T divisor) { return (dividend + divisor - 1) / divisor; }
template <class T>
constexpr T CeilT(T dividend, T divisor) { return Ceil<T>(dividend, divisor); }
template <class T>
constexpr T CeilAlignT(T value, T unit) { return CeilAlign<T>(value, unit); }

template <class T>
constexpr int32_t GetBitSize() { return opsrepo::bitsOf<T>; }
template <class T>
constexpr int32_t AuxGetC0Size() { return 256 / opsrepo::bitsOf<T>; }
template <class A, class B>
constexpr bool IsSameTypeV = std::is_same<A, B>::value;
template <class T, class... Choices>
constexpr bool IsTypeOneOfV = SupportType<T, Choices...>();

}  // namespace AscendC
