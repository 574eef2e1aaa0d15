#pragma once

#include <cmath>
#include <complex>
#include <sstream>

// CANN's copy of this header brings in Eigen. A kernel that does not use Eigen builds here without it.
#if __has_include(<Eigen/Core>)
#include <unsupported/Eigen/CXX11/Tensor>
#endif

#include "../cpu_context.h"
#include "../log.h"

namespace aicpu {

constexpr uint32_t kFirstInputIndex = 0, kSecondInputIndex = 1, kThirdInputIndex = 2, kFourthInputIndex = 3,
                   kFifthInputIndex = 4, kSixthInputIndex = 5, kSeventhInputIndex = 6, kEighthInputIndex = 7,
                   kNinthInputIndex = 8, kTenthInputIndex = 9, kEleventhInputIndex = 10, kTwelfthInputIndex = 11;
constexpr uint32_t kFirstOutputIndex = 0, kSecondOutputIndex = 1, kThirdOutputIndex = 2;
constexpr int32_t kDynamicInput = -1, kDynamicOutput = -2;
constexpr uint32_t kResvCpuNum = 2, kThreadNum = 32;
constexpr uint64_t kEigenAlignmentBytes = 16;
constexpr uint64_t kFormatNCHWIndexN = 0, kFormatNCHWIndexC = 1, kFormatNCHWIndexH = 2, kFormatNCHWIndexW = 3;
constexpr uint64_t kFormatNHWCIndexN = 0, kFormatNHWCIndexH = 1, kFormatNHWCIndexW = 2, kFormatNHWCIndexC = 3;
constexpr uint64_t kFormatCHWIndexC = 0, kFormatCHWIndexH = 1, kFormatCHWIndexW = 2;
constexpr uint64_t kFormatHWCIndexH = 0, kFormatHWCIndexW = 1, kFormatHWCIndexC = 2;
constexpr size_t INPUT_NUM0 = 0, INPUT_NUM1 = 1, INPUT_NUM2 = 2, INPUT_NUM3 = 3, INPUT_NUM4 = 4, INPUT_NUM5 = 5,
                 INPUT_NUM6 = 6, INPUT_NUM7 = 7, INPUT_NUM8 = 8, INPUT_NUM9 = 9, INPUT_NUM32 = 32;
constexpr int kRank1 = 1, kRank2 = 2, kRank3 = 3, kRank4 = 4, kRank5 = 5, kRank6 = 6, kRank7 = 7, kRank8 = 8;
constexpr int kShift8 = 8, kShift32 = 32;

// Whether the node has at least these numbers of inputs and outputs, and these attributes.
uint32_t NormalCheck(const CpuKernelContext& ctx, uint32_t inputs, uint32_t outputs,
                     const std::vector<std::string>& attributes = {});
// Whether it has two inputs of one dtype, and one output.
uint32_t NormalMathCheck(const CpuKernelContext& ctx);

std::string DTypeStr(DataType type);
DataType DType(const std::string& name);  // the reverse of DTypeStr, or DT_UNDEFINED
std::string FormatToSerialString(Format format);
int32_t GetSizeByDataType(DataType type);
int64_t CeilMultiple(int64_t value, int64_t unit);  // how many units hold the value

inline int64_t GetMaxCompilerCoreNum() { return 1; }  // threads for a kernel that runs on the host
inline bool IsScalar(const std::vector<int64_t>& shape) { return shape.empty(); }
inline bool IsVector(const std::vector<int64_t>& shape) { return shape.size() == 1; }
inline bool IsMatrix(const std::vector<int64_t>& shape) { return shape.size() == 2; }
inline bool IsVectorOrHigher(const std::vector<int64_t>& shape) { return !shape.empty(); }
inline bool IsSquareMatrix(const std::vector<int64_t>& shape) { return IsMatrix(shape) && shape[0] == shape[1]; }
inline bool IsEmptyTensor(const Tensor* tensor) { return tensor->NumElements() == 0; }

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xFFFF; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }

inline uint64_t AlignedTo(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }
inline bool AddrAlignedCheck(const void* address, uint64_t unit = kEigenAlignmentBytes)
{
    return reinterpret_cast<uintptr_t>(address) % unit == 0;
}

// These are true when the result fits.
inline bool AddWithoutOverflow(int64_t a, int64_t b, int64_t& sum) { return !__builtin_add_overflow(a, b, &sum); }
inline bool MulWithoutOverflow(int64_t a, int64_t b, int64_t& product)
{
    return a >= 0 && b >= 0 && !__builtin_mul_overflow(a, b, &product);
}
inline bool CheckInt32MulOverflow(int32_t a, int32_t b) { return !__builtin_mul_overflow(a, b, &a); }
inline bool CheckUint32MulOverflow(uint32_t a, uint32_t b) { return !__builtin_mul_overflow(a, b, &a); }
inline bool CheckInt64MulOverflow(int64_t a, int64_t b) { return !__builtin_mul_overflow(a, b, &a); }
inline bool CheckUint64MulOverflow(uint64_t a, uint64_t b) { return !__builtin_mul_overflow(a, b, &a); }
inline bool CheckFloatAddOverflow(float a, float b) { return std::isfinite(a + b); }

// These fail, and write nothing, unless the bytes fit.
bool BiggerMemCpy(void* destination, size_t capacity, const void* source, size_t size);
bool BiggerMemSet(void* destination, size_t capacity, int byte, size_t size);

template <typename From, typename To>
auto* PtrToPtr(From* pointer)
{
    return reinterpret_cast<To*>(pointer);
}

template <typename From, typename To>
auto* PtrToPtr(const From* pointer)
{
    return reinterpret_cast<const To*>(pointer);
}

template <typename T>
bool IsNanVal(T value)
{
    return value != value;
}

// Real floating-point values are equal within a relative tolerance.
template <typename T>
bool IsValueEqual(T left, T right)
{
    const auto within = [](auto a, auto b, auto tolerance) {
        return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
    };
    if constexpr (std::is_floating_point_v<T>) {
        return within(left, right, T(sizeof(T) == sizeof(float) ? 1e-5 : 1e-9));
#ifdef EIGEN_WORLD_VERSION
    } else if constexpr (std::is_same_v<T, Eigen::half>) {
        return within(float(left), float(right), 1e-3f);
#endif
    } else {
        return left == right;
    }
}

template <typename... Parts>
std::string ConcatString(const Parts&... parts)
{
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

template <typename T>
std::string FmtToStr(const T& value)
{
    return ConcatString("[", value, "]");
}

template <typename T>
std::string VectorToString(const std::vector<T>& items)
{
    std::ostringstream text;
    for (size_t i = 0; i < items.size(); ++i) {
        text << (i != 0 ? ", " : "") << items[i];
    }
    return text.str();
}

}  // namespace aicpu
