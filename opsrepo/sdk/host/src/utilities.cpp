// Ops::Base: shapes, inference functions and 16-bit floats.
#include "op_common/op_host/infershape_broadcast_util.h"
#include "op_common/op_host/infershape_elewise_util.h"
#include "op_common/op_host/infershape_reduce_util.h"
#include "op_common/op_host/tiling_base_util.h"
#include "op_common/op_host/util/bfloat16.h"
#include "op_common/op_host/util/const_util.h"
#include "op_common/op_host/util/fp16.h"
#include "op_common/op_host/util/math_util.h"

namespace opsrepo::host {

template <typename T>
static bool ReadAs(const gert::Tensor& tensor, std::vector<int64_t>& values)
{
    for (int64_t i = 0; i < tensor.GetShapeSize(); ++i) {
        values.push_back(static_cast<int64_t>(tensor.GetData<T>()[i]));
    }
    return true;
}

bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values)
{
    if (tensor == nullptr || (tensor->GetAddr() == nullptr && tensor->GetShapeSize() != 0)) {
        return false;
    }
    switch (tensor->GetDataType()) {
        case ge::DT_INT32: return ReadAs<int32_t>(*tensor, values);
        case ge::DT_UINT32: return ReadAs<uint32_t>(*tensor, values);
        case ge::DT_INT64: return ReadAs<int64_t>(*tensor, values);
        case ge::DT_UINT64: return ReadAs<uint64_t>(*tensor, values);
        default: return false;
    }
}

ge::graphStatus ReduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keepDims,
                            gert::Shape& result)
{
    if (Ops::Base::IsUnknownRank(shape)) {
        result = shape;
        return ge::GRAPH_SUCCESS;
    }
    const int64_t rank = std::max<int64_t>(shape.GetDimNum(), 1);  // a scalar may be reduced along axis 0
    uint64_t reduced = 0;
    for (int64_t axis : axes) {
        OP_CHECK_IF(axis < -rank || axis >= rank,
                    OP_LOGE("", "the shape %s has no axis %ld", Ops::Base::ToString(shape).c_str(), axis),
                    return ge::GRAPH_FAILED);
        reduced |= uint64_t(1) << (axis + rank) % rank;
    }
    gert::Shape remaining;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        if ((reduced >> i & 1) == 0) {
            remaining.AppendDim(shape[i]);
        } else if (keepDims) {
            remaining.AppendDim(1);
        }
    }
    result = remaining;
    return ge::GRAPH_SUCCESS;
}

}  // namespace opsrepo::host

namespace Ops::Base {

template <typename Spell>
static std::string Listed(size_t count, Spell spell)
{
    std::string text = "[";
    for (size_t i = 0; i < count; ++i) {
        text.append(i == 0 ? "" : ", ").append(spell(i));
    }
    return text.append("]");
}

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape)
{
    return Listed(shape.GetDimNum(), [&](size_t i) { return std::to_string(shape.GetDim(i)); });
}

std::string ToString(const std::vector<int64_t>& dims)
{
    return Listed(dims.size(), [&](size_t i) { return std::to_string(dims[i]); });
}

std::string ToString(const std::vector<const gert::Shape*>& shapes)
{
    return Listed(shapes.size(), [&](size_t i) { return ToString(*shapes[i]); });
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape({ge::UNKNOWN_DIM_NUM}); }

void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    shape.SetDimNum(rank);
    for (int64_t i = 0; i < rank; ++i) {
        shape.SetDim(i, ge::UNKNOWN_DIM);
    }
}

bool IsUnknownShape(const gert::Shape& shape)
{
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        if (shape.GetDim(i) == ge::UNKNOWN_DIM) {
            return true;
        }
    }
    return false;
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape oneElement = {1};
    return shape.IsScalar() ? oneElement : shape;
}

static bool HasVectorRegisters(fe::PlatFormInfos* platform)
{
    return platform_ascendc::PlatformAscendC(platform).GetVecRegLen() != 0;
}

bool IsRegbaseSocVersion(const gert::TilingContext* context) { return HasVectorRegisters(context->GetPlatformInfo()); }

bool IsRegbaseSocVersion(const gert::TilingParseContext* context)
{
    return HasVectorRegisters(context->GetPlatformInfo());
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    const gert::Shape* input = context->GetInputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, input);
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
        *context->GetOutputShape(i) = *input;
    }
    return ge::GRAPH_SUCCESS;
}

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result)
{
    if (IsUnknownRank(*left) || IsUnknownRank(*right)) {
        SetUnknownRank(*result);
        return true;
    }
    const bool leftIsLonger = left->GetDimNum() >= right->GetDimNum();
    gert::Shape common = leftIsLonger ? *left : *right;
    const gert::Shape& shorter = leftIsLonger ? *right : *left;
    for (size_t i = 0; i < shorter.GetDimNum(); ++i) {
        int64_t& dim = common[common.GetDimNum() - shorter.GetDimNum() + i];
        const int64_t other = shorter[i];
        if (dim == 1 || (dim == ge::UNKNOWN_DIM && other != 1)) {
            dim = other;
        } else if (other != dim && other != 1 && other != ge::UNKNOWN_DIM) {
            return false;
        }
    }
    *result = common;
    return true;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    gert::Shape common;
    for (const gert::Shape* shape : shapes) {
        if (!BroadcastShape(&common, shape, &common)) {
            return false;
        }
    }
    *result = common;
    return !shapes.empty();
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputCount)
{
    std::vector<const gert::Shape*> shapes;
    for (size_t i = 0; i < inputCount; ++i) {
        const gert::Shape* input = context->GetInputShape(i);
        OP_CHECK_NULL_WITH_CONTEXT(context, input);
        shapes.push_back(input);
    }
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    OP_CHECK_IF(!BroadcastShape(shapes, output),
                OP_LOGE(context, "the shapes %s do not broadcast", ToString(shapes).c_str()), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Shape* input = context->GetInputShape(0);
    const bool* keepDims = context->GetAttrs()->GetBool(0);
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, input);
    OP_CHECK_NULL_WITH_CONTEXT(context, keepDims);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    std::vector<int64_t> axes;
    OP_CHECK_IF(!opsrepo::host::ReadIntegers(context->GetInputTensor(1), axes),
                OP_LOGE(context, "InferShape4Reduce needs the axes as the integer value of input 1"),
                return ge::GRAPH_FAILED);
    return opsrepo::host::ReduceShape(*input, axes, *keepDims, *output);
}

// MurmurHash3, the 32-bit form.
uint32_t MurmurHash(const void* bytes, uint32_t size, uint32_t seed)
{
    const auto rotated = [](uint32_t word, int by) { return word << by | word >> (32 - by); };
    uint32_t hash = seed;
    for (uint64_t at = 0; at < size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, static_cast<const char*>(bytes) + at, std::min<uint64_t>(size - at, 4));
        hash ^= rotated(word * 0xcc9e2d51, 15) * 0x1b873593;
        hash = size - at >= 4 ? rotated(hash, 13) * 5 + 0xe6546b64 : hash;
    }
    hash ^= size;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

static SplitResult Split(int64_t length, int64_t factor)
{
    const int64_t count = CeilDiv(length, factor);
    return {int32_t(count), factor, length - (count - 1) * factor};
}

bool SplitIntoEqualByParts(int64_t length, int32_t mostParts, SplitResult& result)
{
    if (length <= 0 || mostParts <= 0) {
        return false;
    }
    result = Split(length, CeilDiv<int64_t>(length, mostParts));
    return true;
}

bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult& result)
{
    if (length <= 0 || factor <= 0) {
        return false;
    }
    result = length <= factor ? SplitResult{1, 0, length} : Split(length, factor);
    return true;
}

float fp16_t::toFloat() const
{
    const int exponent = val >> 10 & 31;
    const int fraction = val & 1023;
    const float size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0 ? std::ldexp(float(fraction), -24)
                                       : std::ldexp(float(1024 + fraction), exponent - 25);
    return val & 0x8000 ? -size : size;
}

uint16_t fp16_t::Nearest(double value)
{
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const double size = std::fabs(value);
    if (!(size < 65536)) {
        return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
    }
    // Counted in units of the last place, so that a carry out of the fraction lands in the exponent.
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    return sign | (((exponent + 14) << 10) + int(std::nearbyint(std::ldexp(size, 10 - exponent))));
}

bfloat16::bfloat16(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof(bits));
    value = std::isnan(number) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

bfloat16::operator float() const
{
    const uint32_t bits = uint32_t(value) << 16;
    float number;
    memcpy(&number, &bits, sizeof(number));
    return number;
}

}  // namespace Ops::Base
