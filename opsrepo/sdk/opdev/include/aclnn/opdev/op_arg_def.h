// The arguments of a launch.
#pragma once

#include <array>
#include <tuple>

#include "opdev/common_types.h"

namespace opsrepo::opdev {

struct Argument {
    Argument(std::nullptr_t) : kind(OPSREPO_TENSOR) {}
    Argument(const aclTensor* value) : kind(OPSREPO_TENSOR), object(value) {}
    Argument(const aclTensorList* value) : kind(OPSREPO_TENSOR_LIST), object(value) {}
    Argument(const aclScalar* value) : kind(OPSREPO_SCALAR), object(value) {}
    Argument(const aclScalarList* value) : kind(OPSREPO_SCALAR_LIST), object(value) {}
    Argument(const aclIntArray* value) : kind(OPSREPO_INT_ARRAY), object(value) {}
    Argument(const aclFloatArray* value) : kind(OPSREPO_FLOAT_ARRAY), object(value) {}
    Argument(const aclBoolArray* value) : kind(OPSREPO_BOOL_ARRAY), object(value) {}
    Argument(const char* value);
    Argument(const std::string& value);
    Argument(const std::string* value) : Argument(value != nullptr ? value->c_str() : nullptr) {}
    Argument(const op::Shape& value);
    Argument(const int64_t* values, size_t count);
    Argument(op::DataType value) : kind(OPSREPO_DATA_TYPE), integer(value) {}
    template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
    Argument(T value)
        : kind(std::is_same_v<T, bool> ? OPSREPO_BOOL : OPSREPO_INT), integer(int64_t(value)), flag(integer)
    {}
    Argument(double value) : kind(OPSREPO_FLOAT), real(value) {}
    Argument(const Argument&);
    ~Argument();

    OpsrepoRole role = OPSREPO_INPUT;
    OpsrepoKind kind;
    const void* object = nullptr;
    int64_t integer = 0;
    bool flag = false;
    double real = 0;
    std::string text;
    std::vector<int64_t> numbers;
};

struct OutputShape {
    template <typename Index>
    OutputShape(const aclTensor* tensor, Index index) : buffer(tensor), output(index) {}
    const aclTensor* buffer;
    size_t output;
};

class Arguments {
public:
    Arguments();
    Arguments(OpsrepoRole role, std::initializer_list<Argument> items);
    Arguments(const op::FVector<std::string>& attributeNames);
    Arguments(op::CoreType) : Arguments() {}  // an older spelling of the launch macros names it
    explicit Arguments(OutputShape shape);
    Arguments(const Arguments&);
    ~Arguments();

    void Add(OpsrepoRole role, const Argument& item);
    void Add(const Arguments& more);
    // It points into this object.
    std::vector<OpsrepoArgument> Marshal() const;

private:
    std::vector<Argument> items_;
};

Arguments* Join(std::initializer_list<Arguments> groups);

}  // namespace opsrepo::opdev

namespace op {

using OpArgContext = opsrepo::opdev::Arguments;

// The launcher that is given the result destroys it.
template <typename... Groups>
OpArgContext* GetOpArgContext(const Groups&... groups) { return opsrepo::opdev::Join({groups...}); }
void DestroyOpArgContext(OpArgContext* context);

}  // namespace op

#define OP_INPUT(...) ::opsrepo::opdev::Arguments(OPSREPO_INPUT, {__VA_ARGS__})
#define OP_OUTPUT(...) ::opsrepo::opdev::Arguments(OPSREPO_OUTPUT, {__VA_ARGS__})
#define OP_ATTR(...) ::opsrepo::opdev::Arguments(OPSREPO_ATTRIBUTE, {__VA_ARGS__})
#define OP_WORKSPACE(...) ::opsrepo::opdev::Arguments(OPSREPO_WORKSPACE, {__VA_ARGS__})
#define OP_OPTION(...) ::opsrepo::opdev::Arguments(OPSREPO_OPTION, {__VA_ARGS__})
#define OP_MODE(...) ::opsrepo::opdev::Arguments(OPSREPO_OPTION, {__VA_ARGS__})
#define OP_OUTSHAPE(...) ::opsrepo::opdev::Arguments(::opsrepo::opdev::OutputShape(__VA_ARGS__))
#define OP_ATTR_NAMES ::op::FVector<std::string>
#define OP_EMPTY_ARG ::opsrepo::opdev::Arguments()
